// A scratch copy of the sample project, and a pi whose three models are all played by a script.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Script } from "../test/provider/types.ts";
import { type Host, ROOT } from "../test/support/hosts.ts";
import { createScratch, model, type Scratch } from "../test/support/scratch.ts";

const PAUSE_MS = 700;
/** The terminal's colours, and how Windows finds programs. pi looks for Git Bash in the last two. */
const PASSED_ON = ["TERM", "COLORTERM", "PATHEXT", "ComSpec", "ProgramFiles", "ProgramFiles(x86)"];

export async function setStage(host: Host, script: Script, extensions: string[], settings = {}): Promise<Scratch> {
  const pi = await createScratch(host, {
    script,
    extensions,
    models: [model("strong", 5), model("standard", 3), model("cheap", 1)],
    agent: { "model-routing.json": { high: "scripted/strong", medium: "scripted/standard", low: "scripted/cheap" } },
    settings: { quietStartup: true, ...settings },
    env: {
      PI_SEMBLE_ENGINE: "embedded",
      npm_config_update_notifier: "false",
      ...Object.fromEntries(PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
    },
  });
  // Windows' name for the home folder.
  pi.env.USERPROFILE = pi.env.HOME;
  process.once("exit", pi.dispose);
  process.once("SIGINT", () => process.exit(130));
  cpSync(join(ROOT, "demo/sample"), pi.cwd, { recursive: true });
  pi.git("init");
  pi.git("add", "--all");
  pi.git("commit", "--message", "Add the sample project");
  return pi;
}

/** Leaves time to read pi's screen. */
export function slowed(script: Script): Script {
  return async (request) => sleep(PAUSE_MS, await script(request));
}
