// Real bash runs each command. What is read of it must be true, and what it prints must not change.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createLocalBashOperations } from "@mariozechner/pi-coding-agent";
import { afterAll, expect, test } from "vitest";
import { isTestRunner, onlyLooks } from "../src/workers/check/programs.ts";
import { findStages, isFailure, needsTracing } from "../src/workers/check/stages.ts";
import { traced } from "../src/workers/check/trace.ts";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "pi-stages $HOME-")));
afterAll(() => rmSync(cwd, { recursive: true }));
mkdirSync(join(cwd, "web"));
// It exits with the status that it is given.
writeFileSync(join(cwd, "pytest"), '#!/bin/sh\necho ran; exit "$1"\n', { mode: 0o755 });
writeFileSync(join(cwd, "users-env"), "GREETING=hello\n");

async function run(command, isTraced, env = {}) {
  let [output, notes] = ["", []];
  const plain = createLocalBashOperations({ shellPath: process.env.OTHER_BASH });
  const operations = isTraced && needsTracing(command) ? traced(plain, cwd, (found) => (notes = found)) : plain;
  const options = { env: { PATH: `${cwd}:${process.env.PATH}`, ...env }, onData: (data) => (output += data) };
  const { exitCode } = await operations.exec(command, cwd, options);
  const stages = findStages(command, cwd, exitCode, notes);
  const named = (stage) => `${relative(cwd, stage.folder)} ${stage.command}`.trim();
  return {
    printed: [output.split("\n").sort(), exitCode],
    failed: stages.filter(isFailure).map(named),
    passed: stages.filter(({ role, status }) => role === "test" && status === 0).map(named),
  };
}

test.each([
  ["pytest 0", [], ["pytest 0"]],
  ["pytest 1 2>&1 | tail -5", ["pytest 1"], []],
  ["pytest 0 | grep nothing", [], ["pytest 0"]],
  ["pytest 1 || true", ["pytest 1"], []],
  ["pytest 1; pytest 0; echo done", ["pytest 1"], ["pytest 0"]],
  ["pytest 1 && pytest 0 | cat", ["pytest 1"], []],
  ["cd web && X=1 pytest 2 > out.txt; cat out.txt", ["web X=1 pytest 2"], []],
  ["cd nowhere && pytest 0", ["cd nowhere"], []],
  ["timeout 0.1 sleep 5 | tail", ["timeout 0.1 sleep 5"], []],
  ["yes | head -1", [], []],
  ["ls nowhere; grep -q x /dev/null", [], []],
  ["for n in 1 0; do pytest $n | cat; done", ["pytest $n"], ["pytest $n"]],
  ["if pytest 3; then echo yes; fi", ["pytest 3"], []],
  ["! pytest 1", ["pytest 1"], []],
  ["{ pytest 1 | cat; } > /dev/null; echo $?", ["pytest 1"], []],
  ["(cd web && pytest 1) | tail", ["web pytest 1"], []],
  ["(cd web && pytest 0); echo $?", [], ["web pytest 0"]],
  ["(pytest 1 | tail)", [], []],
  ["pytest 1 | tail; (ls web)", [], []],
  ["ls | while read f; do echo $f; done > /dev/null; pytest 0", [], ["pytest 0"]],
  ["pytest 1 & wait; pytest 0", [], ["pytest 0"]],
  ["pytest 4 || exit 1", ["pytest 4"], []],
  ["[ -f nothing ] || exit 3", ["exit 3"], []],
  ["[[ -f nothing ]] && pytest 0", [], []],
  ["set -eux; pytest 5 | cat; echo $_ $LINENO\nnothing-here", ["pytest 5", "nothing-here"], []],
  ['pytest 6 | cat; echo "$PIPESTATUS $?"', ["pytest 6"], []],
  ["trap 'echo bye' EXIT; pytest 0 && pytest 7", ["pytest 7"], ["pytest 0"]],
  ["cat <<'A' | sh\nexit 8\nA\npytest 0", ["sh"], ["pytest 0"]],
  ["f() { pytest 9; }; f | cat; f", ["f", "f"], []],
  ["echo $(pytest 1) `pytest 2`; exec pytest 3", ["exec pytest 3"], []],
  ["true; env | grep -c 'BASH_ENV\\|PI_TRACE'; bash -c 'pytest 1 | cat'", [], []],
  ["pytest 1 && pytest 2; pytest 0", ["pytest 1"], ["pytest 0"]],
  ["for n in 1 2; do echo x; done; pytest 1 | cat; echo x", ["pytest 1"], []],
  ["for n in $(seq 1500); do :; done; pytest 3", ["pytest 3"], []],
  ["pytest 2 $'a\\tb' $(echo   c) | cat", ["pytest 2 $'a\\tb' $(echo   c)"], []],
  ["echo x > nowhere/file; ls web 2>/dev/null", ["echo x > nowhere/file"], []],
  ["echo x | tee nowhere/file", ["tee nowhere/file"], []],
  ["if true; then ls", ["if true; then ls"], []],
])("%s", async (command, failed, passed) => {
  const { printed } = await run(command, false);
  expect(await run(command, true)).toEqual({ printed, failed, passed });
});

test("the user's own BASH_ENV is still read, and passed on", async () => {
  const command = "echo $GREETING | cat; bash -c 'echo $GREETING'";
  const { printed } = await run(command, true, { BASH_ENV: join(cwd, "users-env").replace("$HOME", "\\$HOME") });
  expect(printed).toEqual([["", "hello", "hello"], 0]);
});

test.each([
  ["pytest 1 | tail", [], []],
  ["pytest 0 | tail", [], []],
  ["pytest 1 || true", [], []],
  ["true || pytest 0", [], []],
  ["pytest 1; echo done", [], []],
  ["cd web && pytest 0", [], ["web pytest 0"]],
  ["cd web && pytest 1 && ls", ["web pytest 1"], []],
  ["touch x && pytest 1", ["touch x && pytest 1"], []],
  ["ls | grep nothing", [], []],
])("with only the last status: %s", async (command, failed, passed) => {
  expect(await run(command, false)).toMatchObject({ failed, passed });
});

test.each([
  ["python3 -m pytest -q", "test"],
  ["timeout 60 .venv/bin/python -m unittest", "test"],
  ["npx vitest run", "test"],
  ["uv run pytest", "test"],
  ["node --test", "test"],
  ["npm run test:unit", "test"],
  ["pnpm test", "test"],
  ["./gradlew :app test", "test"],
  ["pytest --version", "other"],
  ["pip install pytest", "other"],
  ["node test.js", "other"],
  ["sed -i s/a/b/ f", "other"],
  ["git commit -m diff", "other"],
  ["find . -name x -delete", "other"],
  ["sed -n -i 1p f", "other"],
  ["echo pytest", "looks"],
  ["xargs -0 grep x", "looks"],
  ["git --no-pager diff --exit-code", "looks"],
])("%s is known as: %s", (command, role) => {
  const words = command.split(" ");
  expect([isTestRunner(words), onlyLooks(words)]).toEqual([role === "test", role === "looks"]);
});
