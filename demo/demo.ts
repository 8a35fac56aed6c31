import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Script } from "../test/provider/types.ts";
import { type Host, ROOT } from "../test/support/hosts.ts";
import type { Scratch } from "../test/support/scratch.ts";
import { DAY, demoScript } from "./script.ts";
import { setStage, slowed } from "./stage.ts";

const NOTICE = `Demo: a scripted model drives the real pi and its real tools, in a scratch copy
of demo/sample. No provider is called, and the prices on screen are made up.`;
const SCREEN = join(ROOT, "demo/screen.ts");
const READING_TIME_MS = 3000;
const WIDTH = 100;

/** Plays the guide's day with the extensions in `product`, and returns whether it went as the script says. */
export async function runDemo(host: Host, product = ROOT): Promise<boolean> {
  const onTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const script = (onTerminal ? slowed : narrated)(demoScript());
  const pi = await setStage(host, script, onTerminal ? [product, SCREEN] : [product]);

  console.log(NOTICE);
  show("Tests before", (await runSampleTests(pi)).summary);
  show("The user types", `${DAY.map((line) => `  ${line}`).join("\n")}\n`);
  if (onTerminal) await sleep(READING_TIME_MS);
  const paced = [...DAY.flatMap((line) => [`/demo next ${line}`, line]), "/demo end"];
  const run = await (onTerminal ? pi.start(paced, { stdio: "inherit" }) : pi.run(...DAY));
  if (!onTerminal) show("pi prints", [run.stderr, run.stdout].join("\n").trim());
  pi.provider.close();

  const after = await runSampleTests(pi);
  show("Tests after", after.summary);
  if (run.failed || pi.provider.problems.length > 0 || !after.passed) {
    console.error(["\nThe demo did not reach its end.", ...pi.provider.problems].join("\n"));
    return false;
  }
  console.log("\nTo type it yourself, follow docs/guide.md with: npm run demo -- --type-it");
  return true;
}

/** Opens pi on the sample project and the scripted model, and leaves the typing to the user. */
export async function openDemo(host: Host, product = ROOT): Promise<boolean> {
  const pi = await setStage(host, slowed(demoScript()), [product, SCREEN]);
  // pi clears the screen, so the demo's own line there names the copy.
  if (product !== ROOT) pi.env.DEMO_PRODUCT = product;
  console.log(`${NOTICE}\nType the lines of docs/guide.md. Ctrl+D leaves.`);
  const { failed } = await pi.start([], { stdio: "inherit" });
  pi.provider.close();
  // pi has just printed how to resume the session.
  console.log("The demo's folder is thrown away, so this session cannot be resumed.");
  return !failed;
}

function show(heading: string, body: string): void {
  console.log(`\n${heading}\n${body}`);
}

async function runSampleTests({ cwd, env }: Scratch): Promise<{ passed: boolean; summary: string }> {
  const options = { cwd, env, extendEnv: false, reject: false };
  const { failed, stdout } = await execa(process.execPath, ["--test", "--test-reporter=tap"], options);
  const verdicts = [...stdout.matchAll(/^\s*(not )?ok \d+ - (.*)/gm)];
  return {
    passed: !failed,
    summary: verdicts.map(([, not, name]) => `  ${not ? "FAIL" : "pass"}  ${name}`).join("\n"),
  };
}

/** Prints each step, for when there is no screen to watch. */
function narrated(script: Script): Script {
  return async (request) => {
    const reply = await script(request);
    const speaker = request.worker ? `${request.worker.id} (${request.model})` : "main session";
    const calls = (reply.calls ?? []).map(
      ({ name, args }) => `${name} ${args.task ?? args.path ?? args.command ?? args.query ?? ""}`,
    );
    for (const step of [...(reply.text ?? "").split("\n"), ...calls].filter(Boolean))
      console.log(`${speaker.padEnd(13)} ${step}`.slice(0, WIDTH).trimEnd());
    return reply;
  };
}
