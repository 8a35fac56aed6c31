// What a footer says of a worker's commands and edits, with real test runners.
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { findingsOf, proofOf } from "../../packages/session-subagent/src/workers/footer.ts";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, ROOT } from "../support/hosts.ts";
import { needPytest, PYTEST_ENV } from "../support/pytest.ts";
import { writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const write = (path, content = "new") => call("write", { path, content });
const badEdit = (path) => call("edit", { path, edits: [{ oldText: "absent", newText: "x" }] });
const nodeTest = (body) => `require("node:test")("it", () => { ${body} });`;
const FILES = {
  ".gitignore": "*.cache\n",
  "good.test.cjs": nodeTest(""),
  "bad.test.cjs": nodeTest("throw new Error()"),
  "messy.test.cjs": nodeTest('require("fs").writeFileSync("left-behind", String(Math.random()))'),
  "cart.py": "PRICE = 1\n",
};
const [GOOD, BAD, MESSY] = ["good", "bad", "messy"].map((name) => `node --test ${name}.test.cjs`);
const changed = (file) => `Files changed after its tests: ${file}`;

/**
 * Gives each row a prompt and a worker of its own, all in one pi. A row has the worker's calls (a string is a command),
 * the findings in its footer, and what follows: a `tick`, a turn for the `trunk`, or `nothing`.
 */
async function expectRows(host, rows, { kind = "write", files = {}, prepare = (_pi) => {}, ...options } = {}) {
  const prompts = rows.map((_, at) => `Task ${at + 1}.`);
  const workers = play(
    Object.fromEntries(
      rows.map(([calls, , , report = "Done."], at) => [
        `w${at + 1}`,
        [...calls.map((one) => together(typeof one === "string" ? bash(one) : one)), report],
      ]),
    ),
  );
  const toTrunk = new Set();
  let started = 0;
  const script = (request) => {
    if (request.worker) return workers(request);
    if (started < rows.length && request.text.includes(prompts[started]))
      return spawn(kind, prompts[started++], { final: true, mode: "fresh" });
    toTrunk.add(`w${started}`);
    return { text: "Seen." };
  };
  const pi = await setUp(host, { git: true, files: { ...FILES, ...files }, script, ...options });
  prepare(pi);
  const { stderr } = await pi.run(...prompts);

  const outcomes = readSession(pi.agentDir).entries.filter(({ customType }) => customType === "subagent-end");
  const seen = outcomes.map(({ data }, at) => [
    rows[at][0],
    findingsOf(data).map(({ text }) => text),
    toTrunk.has(data.worker) ? "trunk" : proofOf(data) ? "tick" : "nothing",
  ]);
  expect(seen).toEqual(rows.map((row) => row.slice(0, 3)));
  return { pi, stderr };
}

describe.each(ANY_HOST)("evidence on the $name host", (host) => {
  test("node's test runner: failures are shown in every mode, and only some cost the trunk a turn", async () => {
    const { pi, stderr } = await expectRows(
      host,
      [
        [[`${GOOD} 2>&1 | tail -3`], [`Passed: ${GOOD}`], "tick"],
        [[`${BAD} | tail -3`], [`Test run exited with code 1: ${BAD}`], "trunk"],
        [[`${BAD} || true`, GOOD], [`Test run exited with code 1: ${BAD}`, `Passed: ${GOOD}`], "trunk"],
        [[GOOD, write("cart.py")], [changed("cart.py")], "nothing"],
        [[BAD, write("other")], [`Not run again since it exited with code 1: ${BAD}`], "nothing"],
        [["node -e 'process.exit(3)'", "ls"], ["Command exited with code 3: node -e 'process.exit(3)'"], "nothing"],
        [["cat > nowhere/file < cart.py"], ["Last command exited with code 1: cat > nowhere/file"], "trunk"],
        [[badEdit("cart.py"), write("another")], ["Change failed: edit cart.py"], "trunk"],
        [[badEdit("cart.py"), "echo mended > cart.py"], [], "nothing"],
        [["pwd && cat ci.log"], [], "nothing"],
        [["grep absent cart.py"], [], "nothing"],
        [["yes | head -1"], [], "nothing"],
        [[write("cart.py", "untested")], [], "nothing", "Which version? 1. The old one 2. The new one"],
        [[call("bash", { command: "sleep 30 | tail", timeout: 1 })], ["Last command timed out: sleep 30"], "trunk"],
      ],
      { files: { "ci.log": "# fail 1\nFAILED test_cart.py\nconnect ECONNREFUSED\nPermission denied\n" } },
    );

    expect(stderr.split("\n").filter((line) => !line.includes(": Changed: "))).toEqual([
      `w2: Test run exited with code 1: ${BAD}`,
      `w3: Test run exited with code 1: ${BAD}`,
      `w4: ${changed("cart.py")}`,
      "w6: Command exited with code 3: node -e 'process.exit(3)'",
      "w7: Last command exited with code 1: cat > nowhere/file",
      "w8: Change failed: edit cart.py",
      "w14: Last command timed out: sleep 30",
    ]);
    expect(pi.results()[0].text).toContain(`\nTest run exited with code 1: ${BAD}`);
  });

  test("what counts as a change after the tests", async () => {
    const passed = [[`Passed: ${MESSY}`], "tick"];
    const { pi } = await expectRows(host, [
      [[`${MESSY} | tee run.log`, "rm left-behind run.log"], ...passed],
      [[`echo 1 >> cart.py && ${MESSY}`, "echo x > a.cache", write("b.cache"), write("../outside")], ...passed],
      [[BAD, MESSY, write("c.cache")], [`Test run exited with code 1: ${BAD}`, `Passed: ${MESSY}`], "trunk"],
      [
        [`${GOOD} && find . -name run.log -o -name left-behind -delete`],
        [expect.stringContaining("Files changed after its tests")],
        "nothing",
      ],
      [[`${GOOD} && { echo 2; } > cart.py`], [changed("cart.py")], "nothing"],
      [[`cd . && (${GOOD} && echo 3 > cart.py)`], [changed("cart.py")], "nothing"],
      // bash does not tell how a stage inside a subshell ended.
      [[GOOD, `(${BAD} | tail)`], [], "nothing"],
      [[`${BAD}; (${GOOD})`], [], "nothing"],
    ]);
    expect(existsSync(join(pi.root, "outside"))).toBe(true);
  });

  test("pytest", async (context) => {
    needPytest(context);
    const files = {
      "pytest.ini": "[pytest]\nmarkers = slow\n",
      "test_cart.py": "import pytest\ndef test_quick(): pass\n@pytest.mark.slow\ndef test_slow(): assert False\n",
      "hangs.py": "import time\ndef test_hangs(): time.sleep(30)\n",
    };
    const quick = "pytest -m 'not slow'";
    await expectRows(
      host,
      [
        [[`${quick} | tail -1`], [`Passed: ${quick}`], "tick"],
        [["timeout 1 pytest hangs.py | tail"], ["Test run exited with code 124: timeout 1 pytest hangs.py"], "trunk"],
        [["pytest --no-such 2>&1 | tail"], ["Test run exited with code 4: pytest --no-such"], "trunk"],
        [["pytest | tail", quick], ["Test run exited with code 1: pytest", `Passed: ${quick}`], "trunk"],
        [[`${quick} && sed -i.old s/1/2/ cart.py`], [expect.stringMatching(/after its tests: .*cart.py/)], "nothing"],
      ],
      { files, env: PYTEST_ENV },
    );
  });

  test("vitest, and runners that are known only by name and status", async () => {
    const files = {
      "sum.spec.mjs": 'import sum from "./sum.mjs";\ntest("sum", () => expect(sum).toBe(2));',
      "sum.mjs": "export default 1;",
    };
    const standIns = {
      jest: 'test "$1" = --shard=2/2',
      go: `echo '{"Action":"fail"}'; exit 1`,
      playwright: "grep -q mended cart.py",
    };
    const prepare = (pi) => {
      for (const [name, body] of Object.entries(standIns)) {
        writeFiles(pi.root, { [`bin/${name}`]: `#!/bin/sh\n${body}\n` });
        chmodSync(join(pi.root, "bin", name), 0o755);
      }
      pi.env.PATH = [join(pi.root, "bin"), join(ROOT, "node_modules/.bin"), pi.env.PATH].join(delimiter);
    };
    const vitest = "vitest run --globals sum.spec";
    await expectRows(
      host,
      [
        [[`${vitest} 2>&1 | tail -5`], [`Test run exited with code 1: ${vitest}`], "trunk"],
        [[write("sum.mjs", "export default 2;"), `${vitest} | grep Tests`], [`Passed: ${vitest}`], "tick"],
        [
          ["jest --shard=1/2", "jest --shard=2/2"],
          ["Test run exited with code 1: jest --shard=1/2", "Passed: jest --shard=2/2"],
          "trunk",
        ],
        [["go test -json | tail"], ["Test run exited with code 1: go test -json"], "trunk"],
        [
          ["playwright test | tail", write("cart.py", "mended"), "playwright test"],
          ["Passed: playwright test"],
          "tick",
        ],
      ],
      { files, prepare },
    );
  });

  test("an extension's bash gives only the last status, and its files cannot be seen", async () => {
    const remote = `import { createBashTool, createLocalBashOperations } from "@mariozechner/pi-coding-agent";
const exec = (command, _cwd, options) => createLocalBashOperations().exec(command, process.env.HOME + "/remote", options);
export default (pi) => pi.registerTool(createBashTool(process.cwd(), { operations: { exec } }));`;
    await expectRows(
      host,
      [
        [[GOOD], [`Passed: ${GOOD}`], "tick"],
        [[`${GOOD} | tail`], [], "nothing"],
        [[`${BAD} | tail`], [], "nothing"],
        [[`cd . && ${BAD}`], [`Test run exited with code 1: ${BAD}`], "trunk"],
        [[`${GOOD} && echo 2 > cart.py`], [], "nothing"],
        [[call("bash", { command: "sleep 30", timeout: 1 })], ["Last command timed out: sleep 30"], "trunk"],
      ],
      { agent: { "extensions/remote.ts": remote }, prepare: (pi) => writeFiles(join(pi.env.HOME, "remote"), FILES) },
    );
  });

  test.runIf(process.platform === "linux")("in the sandbox, after the user's prefix", async () => {
    const { pi } = await expectRows(
      host,
      [
        [[`${GOOD} | tail -1; echo $greeting`], [`Passed: ${GOOD}`], "tick"],
        [[`${BAD} | tail -1; export other=1`], [`Test run exited with code 1: ${BAD}`], "trunk"],
        [[`(${BAD}); ls`], [`Test run exited with code 1: ${BAD}`], "trunk"],
        [["cat ci.log"], [], "nothing"],
        [["touch cart.py; ls"], ["Last command exited with code 1: touch cart.py"], "trunk"],
      ],
      {
        kind: "read",
        files: { "ci.log": "connect ECONNREFUSED\nRead-only file system\n" },
        agent: { "subagent.json": { readOnly: "sandbox" } },
        settings: { shellCommandPrefix: "export greeting=hello\nfalse" },
      },
    );
    expect(pi.results("w1")[0].text).toMatch(/duration_ms.*\nhello/);
  });
});
