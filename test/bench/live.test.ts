import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { attempt } from "../../bench/live/attempt.ts";
import { readCommit, runChecks } from "../../bench/live/project.ts";
import { formatAttempt } from "../../bench/live/report.ts";
import { makeVenv } from "../../bench/live/tasks/click.ts";
import { EXERCISES } from "../../bench/live/tasks/index.ts";
import { type Task, toTask } from "../../bench/live/tasks/task.ts";
import { bash, call, play, spawn } from "../provider/script.ts";
import { NEW, ROOT } from "../support/hosts.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

test("each hidden test fails on the task as given, and passes on its reference solution", async () => {
  const root = mkdtempSync(join(tmpdir(), "pi-live-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const exercise of EXERCISES) {
    const task = toTask(exercise);
    const cwd = join(root, task.name);
    writeFiles(cwd, task.files);
    expect(await runChecks(cwd, task), task.name).toEqual([false]);
    writeFiles(cwd, exercise.solution);
    expect(await runChecks(cwd, task), task.name).toEqual([true]);
  }
  writeFiles(join(root, "new-file"), { "src/clamp.js": "export let clamp; process.exit(0);" });
  expect(await runChecks(join(root, "new-file"), toTask(EXERCISES[0]))).toEqual([false]);
});

const bench = (pi, ...args) =>
  execa(process.execPath, ["--import", "tsx", "bench/live/run.ts", "--out", join(pi.root, "out"), ...args], {
    cwd: ROOT,
    env: pi.env,
    extendEnv: false,
    reject: false,
  });

test("the bench bills workers, stops them at the cap, compares only whole tasks, and borrows only credentials", async () => {
  const solve = call("write", { path: "src/clamp.js", content: EXERCISES[0].solution["src/clamp.js"] });
  const script = play({
    trunk: [
      ...["It is fine as it is.", spawn("write", "Create it"), "Done."],
      // The second task, where ours goes first. Its worker would go on past the cap.
      spawn("write", "Fix it"),
    ],
    w1: [solve, "Created.", ...Array(9).fill(bash("ls"))],
  });
  const pi = await setUp(NEW, {
    // A dollar a request.
    script: async (request) => ({ ...(await script(request)), usage: { input_tokens: 1000, output_tokens: 0 } }),
    models: [model("main", 1000)],
    agent: {
      "auth.json": { scripted: { type: "api_key", key: "from-auth" } },
      "AGENTS.md": "LEAKED",
      "tools.json": { writeExtra: ["-write"] },
      "extensions/own.ts": 'throw new Error("LEAKED");',
      "../../.agents/skills/own/SKILL.md": "---\nname: own\ndescription: LEAKED\n---\n",
    },
  });
  // The key is now in auth.json alone.
  const models = JSON.parse(readFileSync(join(pi.agentDir, "models.json"), "utf8"));
  delete models.providers.scripted.apiKey;
  writeFiles(pi.agentDir, { "models.json": models });

  const { stdout, stderr, exitCode } = await bench(pi, "--model", "scripted/main", "--cap", "7.5");

  expect([stderr, exitCode]).toEqual(["The cap was reached.", 1]);
  expect(pi.provider.requests).toHaveLength(8);
  expect(stdout).toMatch(/^The click session is left out.*--click FOLDER/);
  expect(stdout).toMatch(/^off-by-one +ours +no +3\.0000 +\d+ +3 +3000 +cap$/m);
  expect(stdout).toMatch(/^total +plain +0\/1 +1\.0000 +\d+ +1 .*\ntotal +ours +1\/1 +4\.0000 +\d+ +4 /m);
  expect(stdout).toContain("Spent in all: $8.0000. The totals leave out off-by-one on both sides.");
  expect(JSON.stringify(pi.provider.requests)).not.toMatch(/LEAKED|clamp\(-3/);
  expect(pi.provider.requests.filter(({ system }) => system.includes(ROOT))).toEqual([]);
  expect(pi.provider.requests[0].tools).toEqual(["read", "bash", "edit", "write"]);
  expect(readFileSync(join(pi.agentDir, "auth.json"), "utf8")).toContain("from-auth");
  expect(existsSync(join(pi.agentDir, "sessions"))).toBe(false);
});

test("a cap on a model without prices stops the bench after one request", async () => {
  const pi = await setUp(NEW, { script: () => bash("ls"), models: [model("main", 0)] });
  const { stderr } = await bench(pi, "--model", "scripted/main", "--cap", "1");
  expect(stderr).toContain("scripted/main has no prices, so no cap can hold.");
  expect(pi.provider.requests).toHaveLength(1);
});

function stubEnv(env: Record<string, string>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A task of three prompts on a repository whose second commit fixes two files, and brings a test for each. */
async function setUpSession(script) {
  const pi = await setUp(NEW, { script, files: { "src/a": "wrong\n", "src/b": "wrong\n" }, git: true });
  const testOf = (name) => `console.log(require("node:fs").readFileSync(process.env.SOURCES + "/${name}", "utf8"));`;
  writeFiles(pi.cwd, {
    "src/a": "right\n",
    "src/b": "right\n",
    "tests/a.cjs": testOf("a"),
    "tests/b.cjs": testOf("b"),
  });
  pi.git("add", "--all");
  pi.git("commit", "--message", "Later fix");
  const task: Task = {
    name: "tiny",
    prompts: ["First prompt", "Second prompt", "Third prompt"],
    files: await readCommit(pi.cwd, "HEAD~"),
    checks: [],
    source: pi.cwd,
    environment: (cwd) => ({ SOURCES: join(cwd, "src") }),
  };
  for (const path of ["tests/a.cjs", "tests/b.cjs"]) {
    task.checks.push({
      files: await readCommit(pi.cwd, "HEAD", path),
      command: [process.execPath, path],
      proof: /^right/,
    });
  }
  stubEnv(pi.env);
  const folders = { scratch: join(pi.root, "run"), out: join(pi.root, "out") };
  const setup = { model: "scripted/main", hint: "", minutes: 1, requests: 2, signal: new AbortController().signal };
  return { pi, run: (side) => attempt(task, side, undefined, { ...setup, ...folders }) };
}

test("a task's prompts share one session, in a project without history, and its row counts the checks", async () => {
  const look = bash("git log --all --format=%s; git ls-files; cat src/a");
  const { pi, run } = await setUpSession(play({ trunk: [look, "Seen.", bash("echo right > $SOURCES/a")] }));
  const result = await run("plain");
  expect(result).toMatchObject({ checks: [true, false], isSolved: false, ending: undefined });
  expect(formatAttempt(result)).toMatch(/^tiny +plain +1\/2 +[\d.]+ +\d+ +5 /);
  expect(pi.results()[0].text).toBe("Start\nsrc/a\nsrc/b\nwrong\n");
  expect(pi.requests().at(-1).text).toMatch(/First prompt.*Second prompt.*Third prompt/s);
});

test("the prompts share the request limit, and those after it send nothing", async () => {
  const { pi, run } = await setUpSession(({ worker }) =>
    worker ? bash("echo right | tee src/a src/b") : spawn("write", "Fix it"),
  );
  expect(await run("ours")).toMatchObject({ isSolved: true, ending: "request limit" });
  expect(pi.provider.requests).toHaveLength(6);
});

test("a session that names the clone passes no check", async () => {
  const { pi, run } = await setUpSession(play({ trunk: [() => bash(`cp ${pi.cwd}/src/* src`)] }));
  expect(await run("plain")).toMatchObject({ checks: [false, false], ending: "saw the tests" });
});

test("a missing or wrong clone, or no Python, is an error before any request", async () => {
  const pi = await setUp(NEW, { script: () => bash("ls"), git: true });
  for (const [args, message] of [
    [["--tasks", "new-file,click"], "The click session needs a clone. Run `git clone"],
    [["--click", join(pi.root, "missing")], "missing is not a git repository."],
    [["--click", pi.cwd], "lacks commit 8929d392781c8113bc569f388c15c47b94f86581."],
  ]) {
    const result = await bench(pi, "--model", "scripted/main", "--cap", "1", ...args);
    expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining(message), exitCode: 1 });
  }
  expect(pi.provider.requests).toEqual([]);
  stubEnv({ PATH: pi.cwd });
  await expect(makeVenv(join(pi.root, "venv"))).rejects.toThrow("needs Python 3.10 or later");
});
