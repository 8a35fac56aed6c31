import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Script } from "../test/provider/types.ts";
import { type Host, ROOT } from "../test/support/hosts.ts";
import { createScratch, model, type Scratch } from "../test/support/scratch.ts";
import { readSession } from "../test/support/session-file.ts";
import { demoScript, TEST_ARGS, TYPED } from "./script.ts";
import { clip, describeCall, drawSizes, drawTree, flatten } from "./tree.ts";

const NOTICE = `Demo: a scripted model drives the real pi and its real tools, in a scratch copy
of demo/sample. No provider is called, and the prices on screen are made up.`;
const PAUSE_MS = 900;
/** The terminal's colours, and how Windows finds programs. pi looks for Git Bash in the last two. */
const PASSED_ON = ["TERM", "COLORTERM", "PATHEXT", "ComSpec", "ProgramFiles", "ProgramFiles(x86)"];

/** Plays the demo, and returns whether it turned a failing test into a passing one. */
export async function runDemo(host: Host): Promise<boolean> {
  const onTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const pi = await createScratch(host, {
    script: (onTerminal ? slowed : narrated)(demoScript()),
    models: [model("scripted-model")],
    extensions: onTerminal ? [ROOT, join(ROOT, "demo/screen.ts")] : [ROOT],
    settings: { quietStartup: true },
    env: {
      PI_SEMBLE_ENGINE: "embedded",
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

  console.log(NOTICE);
  const before = await runSampleTests(pi);
  show("Tests before", before.summary);
  show("The user types", `${TYPED.join("\n")}\n`);
  if (onTerminal) await sleep(3 * PAUSE_MS);
  const paced = [...TYPED.flatMap((line) => [line, "/demo pause"]), "/demo end"];
  const run = await (onTerminal ? pi.start(paced, { stdio: "inherit" }) : pi.run(...TYPED));
  if (!onTerminal) show("pi prints", [run.stdout, run.stderr].join("\n").trim());
  pi.provider.close();

  const after = await runSampleTests(pi);
  show("Tests after", after.summary);
  if (run.failed || pi.provider.problems.length > 0 || before.passed || !after.passed) {
    console.error(["\nThe demo did not reach its end.", ...pi.provider.problems, run.stderr ?? ""].join("\n"));
    return false;
  }
  const session = readSession(pi.agentDir);
  show("Session tree, from pi's session file (the model was scripted)", drawTree(session));
  show("Sizes (o200k tokens of each one's own messages)", drawSizes(session));
  return true;
}

function show(heading: string, body: string): void {
  console.log(`\n${heading}\n${body}`);
}

async function runSampleTests({ cwd, env }: Scratch): Promise<{ passed: boolean; summary: string }> {
  const { failed, stdout } = await execa(process.execPath, TEST_ARGS, { cwd, env, extendEnv: false, reject: false });
  const verdicts = [...stdout.matchAll(/^\s*(not )?ok \d+ - (.*)/gm)];
  return {
    passed: !failed,
    summary: verdicts.map(([, not, name]) => `  ${not ? "FAIL" : "pass"}  ${name}`).join("\n"),
  };
}

/** Leaves time to read pi's screen. */
function slowed(script: Script): Script {
  return async (request) => sleep(PAUSE_MS, await script(request));
}

/** Prints each step, for when there is no screen to watch. */
function narrated(script: Script): Script {
  return async (request) => {
    const reply = await script(request);
    const steps = [flatten(reply.text ?? ""), ...(reply.calls ?? []).map(({ name, args }) => describeCall(name, args))];
    for (const step of steps.filter(Boolean)) console.log(clip(`${(request.worker?.id ?? "trunk").padEnd(6)} ${step}`));
    return reply;
  };
}
