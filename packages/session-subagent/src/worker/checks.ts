// Reads the verdicts of test runners and compilers from their output. A pipe hides the exit code, and a model may not look.

import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Check, FileChange } from "../branch/format.ts";
import { lineage } from "../changes/tracking.ts";
import { SHELLS } from "../host/tools.ts";
import { oneLine, textOf } from "../text/content.ts";
import { runningParts } from "../text/shell.ts";
import type { Round } from "./round.ts";

interface Runner {
  name: string;
  kind: Check["kind"];
  /** Finds it in a command. */
  call: RegExp;
  failed: RegExp;
  /** Missing if it says nothing when all is well. */
  passed?: RegExp;
}

const tests = (name: string, call: RegExp, failed: RegExp, passed: RegExp): Runner => ({
  name,
  kind: "test",
  call,
  failed,
  passed,
});
const compiler = (name: string, call: RegExp, failed: RegExp, passed?: RegExp): Runner => ({
  name,
  kind: "build",
  call,
  failed,
  passed,
});

const RUNNERS = [
  tests(
    "pytest",
    /\bpy\.?test\b/,
    /^[= ]*(\d+ [a-z ]+, )*[1-9]\d* (failed|errors?)\b(, \d+ \w+(?: passed| failed)?)*( in [\d.]+ ?s.*)?[= ]*$|^(FAILED|ERROR) \S+\.py(::.*| - .*|$)/m,
    /^[= ]*\d+ passed(, \d+ \w+(?: passed)?)*( in [\d.]+ ?s.*)?[= ]*$/m,
  ),
  tests("unittest", /\bunittest\b/, /^FAILED \((failures|errors)=.*/m, /^Ran [1-9]\d* tests? in .*\n+OK\b/m),
  tests(
    "jest or vitest",
    /\b(jest|vitest)\b/,
    /^ *(Tests|Test Files|Test Suites):? +[1-9]\d* failed.*|^ *Errors +[1-9]\d* errors?$/m,
    /^ *Tests:? +(\d+ \w+, )*\d+ passed.*/m,
  ),
  tests(
    "node",
    /\bnode\b.* --test\b/,
    /^[#ℹ] fail [1-9]\d*$|^✖ failing tests:|^not ok \d+ (?!.*# TODO).*/m,
    /^[#ℹ] (pass [1-9]\d*|fail 0)$/m,
  ),
  tests("mocha", /\bmocha\b/, /^ *[1-9]\d* failing$/m, /^ *\d+ passing \(.*/m),
  tests("bun", /\bbun test\b/, /^ *[1-9]\d* fail$/m, /^ *[1-9]\d* pass$/m),
  tests(
    "cargo or deno",
    /\b(cargo|deno) test\b/,
    /^(test result: FAILED\.|FAILED \| |error: test failed).*/m,
    /^(test result: ok\.|ok \| )(?! ?0 passed).*/m,
  ),
  tests("go", /\bgo test\b/, /^(--- FAIL: |FAIL\t|panic: test).*|^FAIL$/m, /^ok +\t\S+\t.*|^PASS$/m),
  tests(
    "rspec or ExUnit",
    /\brspec\b|\bmix test\b/,
    /^(\d+ doctests?, )?\d+ (examples?|tests?), ([1-9]\d* failures?|0 failures, [1-9]\d* errors?).*/m,
    /^(\d+ doctests?, )?\d+ (examples?|tests?), 0 failures.*/m,
  ),
  tests(
    "minitest",
    /\b(rake|rails) test\b/,
    /^\d+ runs, \d+ assertions, (?!0 failures, 0 errors).*/m,
    /^\d+ runs, \d+ assertions, 0 failures, 0 errors.*/m,
  ),
  tests(
    "phpunit",
    /\bphpunit\b/,
    /^Tests: \d+, Assertions: \d+, (Errors|Failures): .*/m,
    /^OK(?: \(\d+ tests?|, but).*/m,
  ),
  tests(
    "JUnit",
    /\b(mvnw?|gradlew?)\b.* (test|verify|check)\b/,
    /Tests run: \d+, Failures: (?!0, Errors: 0).*|^\d+ tests completed, \d+ failed.*/m,
    /Tests run: \d+, Failures: 0, Errors: 0.*/m,
  ),
  tests("dotnet", /\bdotnet test\b/, /^Failed! +- Failed: .*/m, /^Passed! +- Failed: .*/m),
  tests("ctest", /\bctest\b/, /^\d+% tests passed, [1-9].*/m, /^100% tests passed.*/m),
  compiler("tsc", /\btsc\b/, /^(\S.*[: ])?error TS\d+: .*/m),
  compiler(
    "mypy or pyright",
    /\b(mypy|pyright)\b/,
    /^Found \d+ errors? in \d+ files? \(.*|^[1-9]\d* errors?, \d+ warnings?, .*/m,
    /^Success: no issues found.*|^0 errors, \d+ warnings?, .*/m,
  ),
  compiler("rustc", /\bcargo (build|check|clippy|run|test)\b|\brustc\b/, /^error(\[E\d+\]: |: could not compile).*/m),
  compiler("go build", /\bgo (build|vet|run|test)\b/, /^(vet: )?[\w./-]+\.go:\d+:\d+: .*/m),
  compiler(
    "cc or javac",
    /\b(gcc|g\+\+|clang|cc|make|ninja|cmake|javac|swiftc?)\b/,
    /^\S+\.(c|cc|cpp|h|hpp|java|swift):\d+(:\d+)?: (fatal )?error: .*|^make(\[\d+\])?: \*\*\* (?!\[.*(test|check)).*Error \d+$/m,
  ),
  compiler(
    "build tool",
    /\b(mvnw?|gradlew?|dotnet)\b/,
    /^(\[\w+\] )?(BUILD FAIL(ED|URE)|Build FAILED).*/m,
    /^(\[\w+\] )?(BUILD SUCCESS|Build succeeded).*/m,
  ),
];

/** Of the output: a verdict is at one end. */
const EDGE_LENGTH = 30_000;
const LINE_LENGTH = 300;
const SUMMARY_LENGTH = 120;
const COVERS_LENGTH = 2000;
const CRASH =
  /^[= ]*no tests ran.*|^(ImportError|ModuleNotFoundError|SyntaxError|INTERNALERROR|Segmentation fault).*|.*(command not found|No module named).*/m;

/** The latest verdict of each runner, oldest first, after one more command. */
export function readChecks(before: Check[], command: string, output: string, hasFailed: boolean): Check[] {
  const parts = runningParts(command);
  if (parts.length === 0) return before;
  const edges =
    output.length > 2 * EDGE_LENGTH ? `${output.slice(0, EDGE_LENGTH)}\n${output.slice(-EDGE_LENGTH)}` : output;
  const lines = stripVTControlCharacters(edges)
    .split(/\r?\n/)
    .map((line) => line.slice(0, LINE_LENGTH));
  const text = lines.join("\n");
  const lastMatch = (pattern: RegExp): RegExpMatchArray | undefined =>
    [...text.matchAll(new RegExp(pattern, "gm"))].at(-1);
  const shown = oneLine(command, SUMMARY_LENGTH);
  const isRepeated = ({ command: earlier }: Check): boolean =>
    runningParts(earlier).some((part) => parts.includes(part));

  // A package manager echoes the script that it runs.
  const called = [...parts, ...lines.filter((line) => /^[>$] /.test(line))];
  const targets = targetsOf(command);

  let checks = before;
  for (const { name, kind, call, failed, passed } of RUNNERS) {
    const calls = called.filter(
      (part) => call.test(part) && !/ --?(help|version|collect-only|co|list)\b/.test(part),
    ).length;
    const good = passed && lastMatch(passed);
    const bad = lastMatch(failed) ?? (kind === "test" && calls > 0 && !good ? lastMatch(CRASH) : undefined);
    const earlier = before.filter(({ runner }) => runner === name);
    // One command may run red, mend the code, and run green.
    const failure = calls > 1 && bad && good && (good.index ?? 0) > (bad.index ?? 0) ? undefined : bad;
    const isAgain = earlier.length > 0 && (calls > 0 || earlier.some(isRepeated));
    // A failed build is mended by a run that gets past it. Silence says nothing of tests.
    const isQuietPass =
      isAgain && (kind === "build" ? !hasFailed || calls > 0 : name === "JUnit" && /BUILD SUCCESS/.test(text));
    const summary = (failure ?? good)?.[0] ?? (isQuietPass ? "no errors" : undefined);
    if (summary === undefined) {
      if (isAgain) checks = checks.filter((check) => check.runner !== name || !check.passed);
      continue;
    }
    // A pass of other tests mends nothing.
    const stands = (check: Check): boolean =>
      !failure && !check.passed && kind === "test" && !targets.every((target) => check.covers?.includes(target));
    const named = lines.filter((line) => /fail|error|not ok|[✖×●]/i.test(line));
    const covers = failure && [command, ...named].join(" ").slice(0, COVERS_LENGTH);
    const check = {
      runner: name,
      kind,
      command: shown,
      passed: !failure,
      summary: oneLine(summary.replace(/^[= ]+|[= ]+$/g, ""), SUMMARY_LENGTH),
      covers,
    };
    checks = [...checks.filter((one) => one.runner !== name || stands(one)), check];
  }
  return checks;
}

/** What narrows a run: its folder, the files and tests that it names, and its filter. */
function targetsOf(command: string): string[] {
  const filters = [...command.matchAll(/(?:\bcd| -[kt]| -run| --filter) +["']?([^\s"';&]+)/g)].map(
    (match) => match[1] ?? "",
  );
  const paths = runningParts(command).flatMap((part) =>
    part
      .replace(/ >.*/, "")
      .split(/\s+/)
      .slice(1)
      .filter((word) => /^[^-].*(test|spec).*[./:]|^(tests?|spec)\/./i.test(word)),
  );
  return [...filters.filter((one) => !one.startsWith("/")), ...paths].map((one) => one.replace(/^\.\//, ""));
}

const PROSE = /\.(md|mdx|rst|txt|adoc|png|jpe?g|gif|svg)$|(^|[\\/])(README|CHANGE(LOG|S)|LICENSE|NEWS|\.gitignore)$/i;

/** Register it first, so that it reads each output before it is cut. */
export function watchChecks(pi: ExtensionAPI, round: Round): void {
  const { activity } = round;
  /** The command that wrote each file. To show that file is to show the command's output. */
  const logs = new Map<string, string>();
  pi.on("tool_result", ({ toolName, input, content, isError }) => {
    if (!SHELLS.includes(toolName)) return;
    const before = activity.checks ?? [];
    const command = String(input.command);
    for (const [, file = ""] of command.matchAll(/(?:>|\btee) *([\w./-]{3,})/g))
      if (runningParts(command).length > 0 && file !== "/dev/null") logs.set(file, command);
    const logged =
      runningParts(command).length === 0 ? [...logs].find(([file]) => command.includes(file))?.[1] : undefined;
    const checks = readChecks(before, logged ?? command, textOf(content), isError);
    if (checks === before) return;
    for (const one of lineage(round)) one.activity.checks = checks;
    if (!logged && checks.some((check) => check.kind === "test" && !before.includes(check))) round.tested = "now";
  });
  // By then the run's own changes are in the log.
  pi.on("tool_call", () => {
    if (round.tested === "now") round.tested = activity.fileLog?.changes ?? [];
  });
}

/** Whether the round changed code after its last test run. */
export function isUntested({ tested, activity }: Round): boolean {
  if (!Array.isArray(tested)) return false;
  const versions = (changes: FileChange[]): Map<string, string | undefined> =>
    new Map(
      changes.flatMap(({ path, after }) => (PROSE.test(path) ? [] : [[path, after?.hash ?? after?.stamp ?? "gone"]])),
    );
  const then = versions(tested);
  return [...versions(activity.fileLog?.changes ?? [])].some(([path, version]) => then.get(path) !== version);
}
