// The test runners and compilers whose verdicts we can read.
import type { Check } from "../branch/format.ts";

export interface Runner {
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

export const RUNNERS = [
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
    /^[#ℹ] pass [1-9]\d*$|(?<!pass [1-9]\d*\n)^[#ℹ] fail 0$/m,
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

/** What a test runner prints when it never got to its tests. */
export const CRASH =
  /^[= ]*no tests ran.*|^(ImportError|ModuleNotFoundError|SyntaxError|INTERNALERROR|Segmentation fault).*|.*(command not found|No module named).*/m;
