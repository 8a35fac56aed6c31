import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa, execaSync } from "execa";
import { type Provider, startProvider } from "../provider/server.ts";
import type { Script } from "../provider/types.ts";
import { type Host, ROOT } from "./hosts.ts";

/** Paths and their contents. An object is written as JSON. */
export type Files = Record<string, string | Buffer | object>;

export interface ScratchOptions {
  script: Script;
  /** Files of the project. */
  files?: Files;
  /** Files of pi's agent folder, such as `tools.json` or `extensions/gate.ts`. */
  agent?: Files;
  /** Merged into pi's `settings.json`. */
  settings?: object;
  /** `false` leaves the project as a fresh clone is, with no stored answer about trust. */
  trusted?: boolean;
  /** The `-e` paths. The default is the checkout, with all three packages. */
  extensions?: string[];
  /** The provider's models. pi starts on the first. */
  models?: object[];
  /** Commit `files` to a new git repository. */
  git?: boolean;
  env?: Record<string, string>;
  keepRequests?: boolean;
}

/** A model of the scripted provider, at `price` dollars per million input tokens, with Anthropic's ratios. */
export function model(id: string, price = 5, extra: object = {}) {
  const cost = { input: price, output: price * 5, cacheRead: price / 10, cacheWrite: price * 1.25 };
  return {
    id,
    name: id,
    reasoning: false,
    input: ["text", "image"],
    contextWindow: 200_000,
    maxTokens: 16_000,
    cost,
    ...extra,
  };
}

export function writeFiles(dir: string, files: Files): void {
  mkdirSync(dir, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(dir, path), isRaw ? content : JSON.stringify(content));
  }
}

export type Scratch = Awaited<ReturnType<typeof createScratch>>;

/** A project, a home folder and a scripted provider, in which the real pi runs with a clean environment. */
export async function createScratch(host: Host, options: ScratchOptions) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-scratch-")));
  const cwd = join(root, "project");
  const agentDir = join(root, "home/.pi/agent");
  const provider: Provider = await startProvider(options.script, { keepRequests: options.keepRequests });
  const models = (options.models ?? [model("main")]) as { id: string }[];
  const env: Record<string, string> = {
    PATH: process.env.PATH ?? "",
    HOME: join(root, "home"),
    PI_CODING_AGENT_DIR: agentDir,
    PI_OFFLINE: "1",
    LANG: "C.UTF-8",
    NODE_COMPILE_CACHE: join(ROOT, "node_modules/.cache/node"),
    ...options.env,
  };
  const command = [host.cli, ...(options.extensions ?? [ROOT]).flatMap((path) => ["-e", path])];
  const git = (...args: string[]) => execaSync("git", args, { cwd, env, extendEnv: false }).stdout;
  const running = new Set<{ kill(signal: "SIGKILL"): boolean }>();

  const settings = {
    defaultProvider: "scripted",
    defaultModel: models[0].id,
    retry: { enabled: false, provider: { maxRetries: 0 } },
    ...options.settings,
  };

  writeFiles(cwd, options.files ?? {});
  writeFiles(env.HOME, {
    ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
  });
  writeFiles(agentDir, {
    "models.json": {
      providers: { scripted: { baseUrl: provider.url, api: "anthropic-messages", apiKey: "key", models } },
    },
    "settings.json": settings,
    ...(options.trusted !== false && { "trust.json": { [cwd]: true } }),
    ...options.agent,
  });
  if (options.git) {
    git("init");
    git("add", "--all");
    git("commit", "--allow-empty", "--message", "Start");
  }

  /** Starts pi. Await the result for its output and exit code. */
  function start(args: string[], stdio: object = { stdin: "ignore" }) {
    const child = execa(host.node, [...command, ...args], { cwd, env, extendEnv: false, reject: false, ...stdio });
    running.add(child);
    child.on("exit", () => running.delete(child));
    return child;
  }

  return {
    host,
    root,
    cwd,
    agentDir,
    env,
    settings,
    command,
    provider,
    git,
    start,
    /** Runs `pi -p` to its end. */
    run: (...args: string[]) => start(["-p", ...args]),
    read: (path: string) => readFileSync(join(cwd, path), "utf8"),
    /** The content of a recorded version of a file. */
    readKept: ({ hash }: { hash: string }) => readFileSync(join(agentDir, "snapshots/objects", hash), "utf8"),
    /** The requests of `trunk`, or of a worker such as `w1`. */
    requests: (session = "trunk") => provider.requests.filter(({ worker }) => (worker?.id ?? "trunk") === session),
    /** The tool results that a session's model was sent, in order. */
    results(session = "trunk") {
      return this.requests(session).flatMap(({ results }) => results);
    },
    dispose() {
      for (const child of running) child.kill("SIGKILL");
      provider.close();
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
