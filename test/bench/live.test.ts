import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { passesTest, writeProject } from "../../bench/live/project.ts";
import { TASKS } from "../../bench/live/tasks/index.ts";
import { bash, call, play, spawn } from "../provider/script.ts";
import { NEW, ROOT } from "../support/hosts.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

test("each hidden test fails on the task as given, and passes on its reference solution", async () => {
  const root = mkdtempSync(join(tmpdir(), "pi-live-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const task of TASKS) {
    const cwd = join(root, task.name);
    writeProject(cwd, task);
    expect(await passesTest(cwd, task), task.name).toBe(false);
    writeFiles(cwd, task.solution);
    expect(await passesTest(cwd, task), task.name).toBe(true);
  }
  writeFiles(join(root, "new-file"), { "src/clamp.js": "export let clamp; process.exit(0);" });
  expect(await passesTest(join(root, "new-file"), TASKS[0])).toBe(false);
});

const bench = (pi, ...args) =>
  execa(process.execPath, ["--import", "tsx", "bench/live/run.ts", "--out", join(pi.root, "out"), ...args], {
    cwd: ROOT,
    env: pi.env,
    extendEnv: false,
    reject: false,
  });

test("the bench bills workers, stops them at the cap, compares only whole tasks, and borrows only credentials", async () => {
  const solve = call("write", { path: "src/clamp.js", content: TASKS[0].solution["src/clamp.js"] });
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
