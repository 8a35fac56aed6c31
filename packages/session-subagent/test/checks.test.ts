import { expect, test } from "vitest";
import { readChecks } from "../src/changes/verdicts.ts";
import { findHidden } from "../src/readonly/hidden.ts";

const verdicts = (...runs) =>
  runs
    .reduce((checks, [command, output]) => readChecks(checks, command, output, false), [])
    .map(({ passed }) => passed);

test.each([
  [
    "pytest | tail -15",
    "FAILED t.py::a - no\n==== 1 failed, 3 passed in 0.12s ====",
    "==== 4 passed, 1 xfailed in 0.10s ====",
  ],
  ["python -m pytest -q 2>&1 | tail -1", "2 passed, 1 error in 1.02s", "3 passed in 1.02s"],
  ["python -m unittest", "Ran 2 tests in 0.1s\n\nFAILED (failures=1)", "Ran 2 tests in 0.1s\n\nOK"],
  ["npm test | cat", "Tests:       1 failed, 2 passed, 3 total", "Tests:       1 skipped, 2 passed, 3 total"],
  [
    "npx vitest run",
    "\x1b[2m      Tests \x1b[22m \x1b[31m1 failed\x1b[39m | 2 passed (3)\r\n",
    "      Tests  3 passed (3)",
  ],
  ["node --test", "# pass 2\n# fail 1", "# pass 3\n# fail 0"],
  ["npx mocha", "  2 passing (4ms)\n  1 failing", "  3 passing (4ms)"],
  [
    "cargo test",
    "test result: FAILED. 1 passed; 1 failed\ntest result: ok. 2 passed; 0 failed",
    "test result: ok. 2 passed; 0 failed",
  ],
  ["go test ./...", "FAIL\tm/a\t0.1s\nok  \tm/b\t0.1s", "ok  \tm/a\t0.1s"],
  ["rspec", "3 examples, 1 failure", "3 examples, 0 failures"],
  ["mvn test", "[ERROR] Tests run: 3, Failures: 0, Errors: 1", "[INFO] Tests run: 3, Failures: 0, Errors: 0"],
  ["npx tsc | head", "a.ts(1,2): error TS2322: No.", ""],
  ["npm run typecheck | head", "a.ts(1,2): error TS2322: No.", "> tsc"],
  ["make || true", "a.c:3:1: error: expected ';'", "cc a.c"],
])("%s is red, then green", (command, red, green) => {
  expect(verdicts([command, red])).toEqual([false]);
  expect(verdicts([command, red], [command, green])).toEqual([true]);
});

test("a log that is only shown is no run, and one runner's pass does not mend another's failure", () => {
  expect(verdicts(["cd a && cat old.log | tail", "1 failed in 1s"], ["grep -E 'a|b' x", "1 failed in 1s"])).toEqual([]);
  expect(
    verdicts(["pytest", "1 failed in 1s"], ["mypy .", "Success: no issues found"], ["pytest | head -0", ""]),
  ).toEqual([false, true]);
  expect(verdicts(["pytest; sed -i s/a/b/ a.py; pytest", "1 failed in 1s\n1 passed in 1s"])).toEqual([true]);
});

test.each([
  ["ps aux | grep vite", "", "processes"],
  ["curl -s localhost:3000", "", "network"],
  ["python check.py", "ConnectionRefusedError: Connection refused", "network"],
  ["npm run build | tail", "EROFS: read-only file system", "write"],
  ["if curl -sf localhost; then echo up; fi", "", "network"],
  ["timeout 3 /usr/bin/curl localhost", "", "network"],
  ['echo "servers: $(pgrep -c node)"', "servers: 0", "processes"],
  ["pytest", "sqlite3.OperationalError: unable to open database file", "write"],
  ["pytest", "PermissionError: [Errno 1] Operation not permitted", "sockets"],
  ["grep -rn '$(docker ps)' scripts", "", "nothing"],
  ["npm test", "✓ retries when fetch failed", "nothing"],
  ["grep -r ECONNREFUSED src", "a.js: ECONNREFUSED", "nothing"],
])("in the sandbox, %s hides what it says", (command, output, what) => {
  expect(findHidden(command, output, false, false) ?? "nothing").toContain(what);
});

test("only a run of what failed mends it, and a crash is a failure", () => {
  const red = ["pytest | tail", "FAILED tests/a.py::x - no\n1 failed, 2 subtests passed in 1s"];
  expect(verdicts(red, ["pytest tests/b.py", "1 passed in 1s"])).toEqual([false, true]);
  expect(verdicts(red, ["pytest tests/a.py", "ERROR a.py:1 is a log\n1 passed in 1s"])).toEqual([true]);
  expect(verdicts(["pytest", "1 passed in 1s"], ["pytest | tail", "ImportError while loading conftest"])).toEqual([
    false,
  ]);
  expect(verdicts(["tsc", "a.ts(1,1): error TS1: No."], ["npm run types", "> tsc -p ."])).toEqual([true]);
});

test("node's passing run is summed up by its passes, unless a pipe cut them off", () => {
  const summaryOf = (output) => readChecks([], "node --test", output, false)[0].summary;
  expect(["ℹ pass 8\nℹ fail 0", "ℹ fail 0\nℹ todo 0"].map(summaryOf)).toEqual(["ℹ pass 8", "ℹ fail 0"]);
});

const [RED, GREEN] = ["FAILED tests/test_a.py::test_bad\n1 failed in 1s", "1 passed in 1s"];

test.each([
  [false, [["pytest tests/test_a.py | tail; pytest tests/test_b.py", `${RED}\n${GREEN}`]]],
  [
    false,
    [
      ["pytest", RED],
      ["pytest --ignore=tests/test_a.py", GREEN],
    ],
  ],
  [
    false,
    [
      ["pytest", RED],
      ["pytest -k 'not test_bad'", GREEN],
    ],
  ],
  [
    false,
    [
      ["pytest", RED],
      ["git stash -q && pytest | tail; git stash pop -q", GREEN],
    ],
  ],
  [
    false,
    [
      ["pytest", RED],
      ["pytest tests/test_b.py", "1 failed in 1s"],
      ["pytest tests/test_b.py", GREEN],
    ],
  ],
  [
    false,
    [
      ["go test ./...", "FAIL\tm/api\t1s"],
      ["go test ./db", "ok  \tm/db\t1s"],
    ],
  ],
  [
    false,
    [
      ["cargo test", "test result: FAILED. 1 failed"],
      ["cargo test -q good", "test result: ok. 1 passed"],
    ],
  ],
  [
    true,
    [
      ["cargo test", "test result: FAILED. 1 failed"],
      ["cargo test 2>&1", "test result: ok. 1 passed"],
    ],
  ],
  [
    true,
    [
      ["pytest", RED],
      ["pytest --ignore=tests/slow", GREEN],
    ],
  ],
  [
    true,
    [
      ["pytest", RED],
      ["pytest $PWD/tests/test_a.py", GREEN],
    ],
  ],
  [
    true,
    [
      ["pytest", GREEN],
      ["git stash; pytest; git stash pop", RED],
    ],
  ],
  [
    true,
    [
      ["pytest", "pytest: command not found"],
      ["python -m pytest tests/test_a.py", GREEN],
    ],
  ],
  [
    true,
    [
      ["pytest", `${RED} None`],
      ["cat > a.py <<E\nif x is not None\nE\npytest", GREEN],
    ],
  ],
  [
    true,
    [
      ["pytest", RED],
      ["pytest tests/test_a.py tests/test_b.py", GREEN],
    ],
  ],
  [
    true,
    [
      ["go test ./...", "FAIL\tm/api\t1s"],
      ["go test ./api/", "ok  \tm/api\t1s"],
    ],
  ],
  [
    true,
    [
      ["cargo test", "test result: FAILED. 1 failed"],
      ["cargo test -p one", "test result: ok. 1 passed"],
    ],
  ],
])("all is well is %s after %j", (isWell, runs) => {
  expect(verdicts(...runs).every(Boolean)).toBe(isWell);
});
