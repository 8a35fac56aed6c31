// A user with plain pi, a small project, and nothing of the checkout.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { play, type Step } from "../provider/script.ts";
import type { Script } from "../provider/types.ts";
import { type Host, ROOT } from "../support/hosts.ts";
import type { Files } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

export const { clone: CLONE, server, npmCache } = inject("sources");
export const GIT_URL = `${server}/git/pi-orchestrator.git`;
export const NAMES = {
  search: "pi-extension-tool-semble",
  subagent: "pi-extension-session-subagent",
  orchestrator: "pi-extension-session-orchestrator",
};

/** What npm needs to reach the machine's own registry, for third-party packages. */
const NETWORK = /^(NODE_EXTRA_CA_CERTS|HTTPS?_PROXY)$/i;

export type User = Awaited<ReturnType<typeof createUser>>;

export async function createUser(host: Host, agent: Files = {}) {
  let script: Script;
  const pi = await setUp(host, {
    // Only a request for a summary has no tools.
    script: (request) => (request.tools.length === 0 ? { text: "The gist." } : script(request)),
    extensions: [],
    agent,
    // A first load can keep pi busy for so long that the provider closes an idle connection under it.
    settings: { retry: { enabled: true, baseDelayMs: 100 } },
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
      NO_PROXY: "127.0.0.1",
      PI_SEMBLE_ENGINE: "embedded",
      npm_config_registry: server,
      npm_config_cache: npmCache,
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    },
  });
  // The old host installs with `npm install -g`. A space in that path is common on Windows.
  pi.env.npm_config_prefix = join(pi.root, "npm global");
  cpSync(join(ROOT, "demo/sample"), pi.cwd, { recursive: true });
  pi.git("init");
  pi.git("add", "--all");
  pi.git("commit", "--message", "Start");

  return {
    ...pi,
    /** Runs `pi install`, `pi update` or the like, which must succeed. */
    async manage(...args: string[]) {
      // Offline, pi skips updates.
      const env = { ...pi.env, PI_OFFLINE: undefined, PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" };
      const { exitCode, stdout, stderr } = await pi.start(args, {
        stdin: "ignore",
        ...(args[0] === "update" && { env }),
      });
      expect(exitCode, stdout + stderr).toBe(0);
      return stdout;
    },
    /** Gives the model a new script, and forgets the requests so far. */
    willSay(next: Record<string, Step[]> | Script) {
      script = typeof next === "function" ? next : play(next);
      pi.provider.requests.length = 0;
    },
  };
}
