// One task, once, in a pi that has the user's models and credentials and nothing else of theirs.
import { copyFileSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { execa } from "execa";
import { NEW, ROOT } from "../../test/support/hosts.ts";
import { writeFiles } from "../../test/support/scratch.ts";
import { runChecks } from "./project.ts";
import { ALLOWANCE, type Allowance, type Charge, chargesIn, readTranscript, type Stop } from "./spending.ts";
import type { Task } from "./tasks/task.ts";

export const SIDES = ["plain", "ours"] as const;
export type Side = (typeof SIDES)[number];

/** Longer than pi may take to stop its workers and store what they spent. */
const SHUTDOWN_MS = 20_000;
const TASKS_PATH = /bench[\\/]+live[\\/]+tasks/;

export interface Setup {
  model: string;
  hint: string;
  /** The limits for each prompt. The prompts of a task share their sum. */
  minutes: number;
  requests: number;
  /** Emptied for each run. The path is in the system prompt, so a new one would cost each run its cache. */
  scratch: string;
  /** Where the sessions are kept. */
  out: string;
  signal: AbortSignal;
}

export interface Attempt {
  task: string;
  side: Side;
  isSolved: boolean;
  /** Whether each of the task's checks passed. */
  checks: boolean[];
  /** Missing if pi ended by itself. */
  ending?: Stop | "time limit" | "interrupted" | "error" | "saw the tests";
  error?: string;
  seconds: number;
  charges: Charge[];
}

/** pi writes a renewed login through the link. In a copy, it would be lost while the old one no longer works. */
function lendCredentials(agentDir: string): void {
  const folder = (process.env.PI_CODING_AGENT_DIR || "~/.pi/agent").replace(/^~(?=$|[\\/])/, homedir);
  const theirs = (name: string): string => resolve(process.env.INIT_CWD ?? ".", folder, name);
  mkdirSync(agentDir, { recursive: true, mode: 0o700 });
  if (existsSync(theirs("auth.json"))) symlinkSync(theirs("auth.json"), join(agentDir, "auth.json"));
  for (const name of ["models.json", "models-store.json"]) {
    if (existsSync(theirs(name))) copyFileSync(theirs(name), join(agentDir, name));
  }
}

/** The home folder and other variables stay, since keys, key commands and cloud logins need them. */
function environmentIn(scratch: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(PI_|GIT_|npm_|INIT_CWD$|PATH$)/i.test(name));
  const path = process.env.PATH?.split(delimiter).filter((dir) => dir !== join(ROOT, "node_modules/.bin"));
  return {
    ...Object.fromEntries(kept),
    PATH: path?.join(delimiter),
    GIT_CONFIG_GLOBAL: join(scratch, "gitconfig"),
    PI_CODING_AGENT_DIR: join(scratch, "agent"),
    PI_OFFLINE: "1",
    PI_PACKAGE_DIR: join(scratch, "pi"),
    PI_SEMBLE_ENGINE: "embedded",
  };
}

/** Only a whole path counts: a clone at /src/click is not the project's src/click. */
function namesFolder(transcript: string, folder: string): boolean {
  const path = JSON.stringify(folder)
    .slice(1, -1)
    .replace(/[^\w/]/g, "\\$&");
  return new RegExp(String.raw`(?<=[\s"'=(]|\\[nt])${path}(?![\w.-])`).test(transcript);
}

export async function attempt(task: Task, side: Side, dollars: number | undefined, setup: Setup): Promise<Attempt> {
  const { scratch } = setup;
  const cwd = join(scratch, "project");
  const inherited = environmentIn(scratch);
  const env = { ...inherited, ...task.environment?.(cwd, inherited) };
  const options = { cwd, env, extendEnv: false, stdin: "ignore" } as const;
  rmSync(scratch, { recursive: true, force: true });
  writeFiles(scratch, { gitconfig: "[user]\nname = bench\nemail = bench@example.invalid\n" });
  lendCredentials(join(scratch, "agent"));
  // The system prompt names pi's folder. Its real path would lead the model into the checkout, and to the tests.
  symlinkSync(NEW.dir, join(scratch, "pi"), "junction");
  writeFiles(cwd, task.files);
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Start"]]) await execa("git", args, options);

  // Not yet in `out`: pi tells the model this path, and the other side's solution lies there.
  const sessionFile = join(scratch, "session.jsonl");
  const requests = setup.requests * task.prompts.length;
  const allowance: Allowance = { sessionFile, stopFile: join(scratch, "stop"), dollars, requests };
  const extensions = [join(ROOT, "bench/live/guard.ts"), ...(side === "ours" ? [ROOT] : [])];
  const flags = ["--model", setup.model, "--session", sessionFile, "--no-skills", "--no-context-files"];
  const prompts = task.prompts.map((prompt) => `${prompt}\n\n${setup.hint}`.trim());
  const args = [NEW.cli, ...extensions.flatMap((path) => ["-e", path]), ...flags, "-p", ...prompts];
  const pi = await execa(NEW.node, args, {
    ...options,
    env: { ...env, [ALLOWANCE]: JSON.stringify(allowance) },
    reject: false,
    timeout: Math.ceil(setup.minutes * prompts.length * 60_000),
    cancelSignal: setup.signal,
    forceKillAfterDelay: SHUTDOWN_MS,
  });

  const transcript = readTranscript(sessionFile);
  writeFiles(setup.out, { [`${task.name}.${side}.jsonl`]: transcript });
  const sawTests = TASKS_PATH.test(transcript) || (task.source !== undefined && namesFolder(transcript, task.source));
  const endings: (Attempt["ending"] | false | "")[] = [
    setup.signal.aborted && "interrupted",
    readTranscript(allowance.stopFile) as Stop | "",
    sawTests && "saw the tests",
    pi.timedOut && "time limit",
    pi.failed && "error",
  ];
  const ending = endings.find(Boolean) || undefined;
  const checks = sawTests ? task.checks.map(() => false) : await runChecks(cwd, task, env);
  return {
    task: task.name,
    side,
    isSolved: checks.every(Boolean),
    checks,
    ending,
    error: ending === "error" ? pi.stderr.trim() || pi.shortMessage : undefined,
    seconds: pi.durationMs / 1000,
    charges: chargesIn(transcript),
  };
}
