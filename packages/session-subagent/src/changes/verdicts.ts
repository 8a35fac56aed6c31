// Reads the verdicts of test runners and compilers from their output. A pipe hides the exit code, and a model may not look.
import { stripVTControlCharacters } from "node:util";
import type { Check } from "../branch/format.ts";
import { oneLine } from "../text/content.ts";
import { runningParts } from "../text/shell.ts";
import { CRASH, RUNNERS, type Runner } from "./runners.ts";

/** Of the output: a verdict is at one end. */
const EDGE_LENGTH = 30_000;
const LINE_LENGTH = 300;
const SUMMARY_LENGTH = 120;
const COVERS_LENGTH = 2000;
const STASHED = /\bgit stash\b(?! (?:pop|apply|list|show|drop)).*?\bgit stash (?:pop|apply)\b[^;&|\n]*/gs;
const RUNS_NOTHING = / --?(help|version|collect-only|co|list)\b/;

interface Run {
  command: string;
  /** The parts of the command that do more than show something. */
  parts: string[];
  output: string;
  hasFailed: boolean;
}

interface Verdict {
  passed: boolean;
  line: string;
}

function edgesOf(output: string): string {
  const edges =
    output.length > 2 * EDGE_LENGTH ? `${output.slice(0, EDGE_LENGTH)}\n${output.slice(-EDGE_LENGTH)}` : output;
  return stripVTControlCharacters(edges)
    .split(/\r?\n/)
    .map((line) => line.slice(0, LINE_LENGTH))
    .join("\n");
}

/** The parts of a command that call a runner. A package manager echoes the script that it runs. */
function callsOf({ call }: Runner, { parts, output }: Run): string[] {
  return [...parts, ...(output.match(/^[>$] .*/gm) ?? [])].filter(
    (part) => call.test(part) && !RUNS_NOTHING.test(part),
  );
}

function findVerdict({ kind, failed, passed }: Runner, { output }: Run, calls: string[]): Verdict | undefined {
  const lastMatch = (pattern: RegExp): RegExpExecArray | undefined =>
    [...output.matchAll(new RegExp(pattern, "gm"))].at(-1);
  const good = passed && lastMatch(passed);
  const bad = lastMatch(failed) ?? (kind === "test" && calls.length > 0 && !good ? lastMatch(CRASH) : undefined);
  // One command may run red, mend the code, and run the same tests green.
  const isAgain = calls.length > 1 && reruns(calls.at(-1) ?? "", calls.slice(0, -1).join(" "));
  const isMended = isAgain && bad && good && good.index > bad.index;
  return bad && !isMended ? { passed: false, line: bad[0] } : good && { passed: true, line: good[0] };
}

/** A failed build is mended by a run that gets past it. Silence says nothing of tests. */
const passesQuietly = ({ kind, name }: Runner, { output, hasFailed }: Run, calls: string[]): boolean =>
  kind === "build" ? !hasFailed || calls.length > 0 : name === "JUnit" && output.includes("BUILD SUCCESS");

const FILTER =
  /(?:\bcd| -[kt]| -run| --filter|\bcargo test(?: -q| --(?:quiet|offline|release|lib))*(?= [a-z_])) +["']?([^\s"';&]+)/g;
const TEST_PATH = /^[^-].*(test|spec).*[./:]|^(tests?|spec)\/.|^\.\/\w[\w/-]*$/i;
const LEFT_OUT = / (?:--(?:ignore|deselect|exclude|skip)[= ]|-k ["']not )["']?([^\s"';&]+)/g;

/** Whether `command` runs the tests that `earlier` names, as far as its folder, filters and paths show. */
function reruns(command: string, earlier: string): boolean {
  const isNamed = (target: string): boolean => earlier.includes(target.replace(/^\.\/|^["']?[$/].*\/|["'/]$/g, ""));
  const run = runningParts(command).join(";");
  const leftOut = [...run.matchAll(LEFT_OUT)].flatMap(([whole, one = ""]) => (earlier.includes(whole) ? [] : one));
  const rest = command.replace(LEFT_OUT, "");
  const filters = [...rest.matchAll(FILTER)].flatMap(([, one = "/"]) => (one.startsWith("/") ? [] : one));
  const paths = runningParts(rest)
    .flatMap((part) => part.replace(/ >.*/, "").split(/\s+/).slice(1))
    .filter((word) => TEST_PATH.test(word));
  return filters.every(isNamed) && (paths.length === 0 || paths.some(isNamed)) && !leftOut.some(isNamed);
}

/** The command of a failed run, and the lines that may name its failing tests. */
const coverageOf = ({ command, output }: Run): string =>
  [command, ...output.split("\n").filter((line) => /fail|error|not ok|[✖×●]/i.test(line))]
    .join(" ")
    .slice(0, COVERS_LENGTH);

const MISTYPED = /no tests ran|command not found|No module named '?pytest/;

/** A pass of other tests mends nothing. */
const outlasts = (check: Check, { command }: Run): boolean =>
  check.kind === "test" && !check.passed && !MISTYPED.test(check.summary) && !reruns(command, check.covers ?? "");

function update(checks: Check[], runner: Runner, run: Run): Check[] {
  const calls = callsOf(runner, run);
  const isOwn = (check: Check): boolean => check.runner === runner.name;
  const isRepeated = ({ command }: Check): boolean => runningParts(command).some((part) => run.parts.includes(part));
  const isAgain = checks.some((check) => isOwn(check) && (calls.length > 0 || isRepeated(check)));
  const verdict =
    findVerdict(runner, run, calls) ??
    (isAgain && passesQuietly(runner, run, calls) ? { passed: true, line: "no errors" } : undefined);
  // A run with no verdict leaves a failure standing, and an earlier pass in doubt.
  if (!verdict) return isAgain ? checks.filter((check) => !isOwn(check) || !check.passed) : checks;

  const latest: Check = {
    runner: runner.name,
    kind: runner.kind,
    command: oneLine(run.command, SUMMARY_LENGTH),
    passed: verdict.passed,
    summary: oneLine(verdict.line.replace(/^[= ]+|[= ]+$/g, ""), SUMMARY_LENGTH),
    covers: verdict.passed ? undefined : coverageOf(run),
  };
  return [...checks.filter((check) => !isOwn(check) || outlasts(check, run)), latest];
}

/** The latest verdict of each runner, oldest first, after one more command. */
export function readChecks(before: Check[], command: string, output: string, hasFailed: boolean): Check[] {
  const parts = runningParts(command);
  // A run with the work stashed away says nothing of the work.
  if (runningParts(command.replace(STASHED, ";")).length === 0) return before;
  const run = { command, parts, output: edgesOf(output), hasFailed };
  return RUNNERS.reduce((checks, runner) => update(checks, runner, run), before);
}
