// npm run bench:live. docs/reference/live-benchmark.md has the method.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../../test/support/hosts.ts";
import { writeFiles } from "../../test/support/scratch.ts";
import { type Attempt, attempt, type Setup, SIDES } from "./attempt.ts";
import { dollarsOf, findCutOff, formatAttempt, formatTotals, HEADER } from "./report.ts";
import { CLICK, HOW_TO_GET_CLICK, prepareClick } from "./tasks/click.ts";
import { EXERCISES } from "./tasks/index.ts";
import { type Task, toTask } from "./tasks/task.ts";

const HELP = `npm run bench:live -- --model PROVIDER/ID --cap DOLLARS [options]
  --model PROVIDER/ID   as pi takes it, with an optional :thinking-level
  --cap DOLLARS|none    for the whole benchmark; none for a model without prices
  --tasks a,b           the tasks to run (default: all)
  --click FOLDER        your clone of pallets/click, for the task "click": a session of six prompts
  --minutes N           the time limit of one task on one side, for each prompt it has (default: 10)
  --requests N          its limit of requests for each prompt, workers included (default: 100)
  --hint TEXT           added to every prompt on both sides, for a model that needs it
  --out FOLDER          where the sessions go (default: a new folder in .cache/live/)
The model runs commands as you, with no sandbox.`;

const MAX_MINUTES = 24 * 60;
const NAMES = [...EXERCISES.map(({ name }) => name), CLICK];

function positive(name: string, text: string, max = Number.MAX_VALUE): number {
  if (!(Number(text) > 0)) throw new Error(`--${name} must be a number above 0, not ${JSON.stringify(text)}.`);
  if (Number(text) > max) throw new Error(`--${name} is too large: ${text}.`);
  return Number(text);
}

/** npm starts a script in the checkout, wherever the user was. */
const fromUser = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

function findName(text: string): string {
  const name = text.trim().toLowerCase();
  if (NAMES.includes(name)) return name;
  throw new Error(`${JSON.stringify(text)} is not one of: ${NAMES.join(", ")}`);
}

async function prepareTasks(list: string | undefined, clone: string | undefined, venv: string): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const name of list ? new Set(list.split(",").map(findName)) : NAMES) {
    const exercise = EXERCISES.find((one) => one.name === name);
    if (exercise) tasks.push(toTask(exercise));
    else if (clone) tasks.push(await prepareClick(fromUser(clone), venv));
    else if (list) throw new Error(`The click session needs a clone. ${HOW_TO_GET_CLICK}`);
    else console.log(`The click session is left out. ${HOW_TO_GET_CLICK}\n`);
  }
  return tasks;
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
      click: { type: "string" },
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
  const minutes = positive("minutes", options.minutes, MAX_MINUTES);
  const requests = positive("requests", options.requests);
  const newFolder = join(ROOT, ".cache/live", new Date().toISOString().replaceAll(":", "-"));
  const out = fromUser(options.out ?? newFolder);

  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());
  const temp = realpathSync(mkdtempSync(join(tmpdir(), "pi-live-")));
  process.on("exit", () => rmSync(temp, { recursive: true, force: true }));
  // Before anything is spent.
  const tasks = await prepareTasks(options.tasks, options.click, join(temp, "venv")).finally(() => {
    // Ctrl+C also ends git and pip, whose errors would mislead.
    if (interrupt.signal.aborted) throw new Error("Interrupted.");
  });
  writeFiles(out, {});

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
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
