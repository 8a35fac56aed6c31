// npm run bench:live. docs/reference/live-benchmark.md has the method.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../../test/support/hosts.ts";
import { writeFiles } from "../../test/support/scratch.ts";
import { type Attempt, attempt, type Setup, SIDES } from "./attempt.ts";
import { dollarsOf, findCutOff, formatAttempt, formatTotals, HEADER } from "./report.ts";
import { TASKS } from "./tasks/index.ts";
import type { Task } from "./tasks/task.ts";

const HELP = `npm run bench:live -- --model PROVIDER/ID --cap DOLLARS [options]
  --model PROVIDER/ID   as pi takes it, with an optional :thinking-level
  --cap DOLLARS|none    for the whole benchmark; none for a model without prices
  --tasks a,b           the tasks to run (default: all)
  --minutes N           the time limit of one task on one side (default: 10)
  --requests N          its limit of requests, workers included (default: 100)
  --hint TEXT           added to every task on both sides, for a model that needs it
  --out FOLDER          where the sessions go (default: a new folder in .cache/live/)
The model runs commands as you, with no sandbox.`;

const MAX_MINUTES = 24 * 60;

function positive(name: string, text: string, max = Number.MAX_VALUE): number {
  if (!(Number(text) > 0)) throw new Error(`--${name} must be a number above 0, not ${JSON.stringify(text)}.`);
  if (Number(text) > max) throw new Error(`--${name} is too large: ${text}.`);
  return Number(text);
}

function findTask(name: string): Task {
  const task = TASKS.find((one) => one.name === name.trim().toLowerCase());
  if (task) return task;
  throw new Error(`${JSON.stringify(name)} is not one of: ${TASKS.map((one) => one.name).join(", ")}`);
}

/** Adds to `attempts`. Returns why it stopped early, if it did. */
async function runAll(tasks: Task[], cap: number | undefined, setup: Setup, attempts: Attempt[]) {
  for (const [index, task] of tasks.entries()) {
    // The sides take turns to go first.
    for (const side of index % 2 === 0 ? SIDES : SIDES.toReversed()) {
      const result = await attempt(task, side, cap && cap - dollarsOf(attempts), setup);
      attempts.push(result);
      console.log(formatAttempt(result));
      const cutOff = findCutOff(result);
      if (cutOff) return cutOff;
    }
  }
  return undefined;
}

async function main(): Promise<void> {
  const { values: options } = parseArgs({
    options: {
      model: { type: "string" },
      cap: { type: "string" },
      tasks: { type: "string" },
      minutes: { type: "string", default: "10" },
      requests: { type: "string", default: "100" },
      hint: { type: "string", default: "" },
      out: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (options.help) return console.log(HELP);
  if (!options.model || !options.cap) throw new Error(`--model and --cap are needed.\n\n${HELP}`);
  const cap = options.cap.toLowerCase() === "none" ? undefined : positive("cap", options.cap);
  const tasks = options.tasks ? [...new Set(options.tasks.split(",").map(findTask))] : TASKS;
  const minutes = positive("minutes", options.minutes, MAX_MINUTES);
  const requests = positive("requests", options.requests);
  const newFolder = join(ROOT, ".cache/live", new Date().toISOString().replaceAll(":", "-"));
  const out = resolve(process.env.INIT_CWD ?? ".", options.out ?? newFolder);
  // Before anything is spent.
  writeFiles(out, {});

  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
  const temp = realpathSync(mkdtempSync(join(tmpdir(), "pi-live-")));
  const { model, hint } = options;
  const setup = { model, hint, minutes, requests, scratch: join(temp, "run"), out, signal: interrupt.signal };
  const attempts: Attempt[] = [];
  console.log(HEADER);
  try {
    const cutOff = await runAll(tasks, cap, setup, attempts);
    if (cutOff) throw new Error(cutOff);
  } finally {
    console.log(`\n${formatTotals(attempts)}\nSessions and results.json: ${out}`);
    writeFiles(out, { "results.json": { model, hint, cap, minutes, requests, attempts } });
    rmSync(temp, { recursive: true, force: true });
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
