import { chmodSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { isolate } from "../src/changes/isolation.ts";
import { Tracker } from "../src/changes/tracking.ts";

let top: string;
let root: string;
const git = (...args) => execaSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: root }).stdout;
const read = (path) => readFileSync(join(root, path), "utf8");

beforeEach(() => {
  top = realpathSync(mkdtempSync(join(tmpdir(), "pi-isolation-")));
  root = join(top, "project");
  vi.stubEnv("PI_CODING_AGENT_DIR", join(top, "agent"));
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(top, "none"));
  writeFiles(root, { a: "a\n", "sub/b": "b\n", ".gitignore": "*.env\nout\n" });
  git("init");
  git("add", "--all");
  git("commit", "-m", "Start");
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(top, { recursive: true, force: true });
});

/** One round of a worker in `cwd`, whose work is `act`. */
async function round(act, cwd = root) {
  const worker = { cwd, start: { worker: "w1" }, activity: { files: [], notes: [] } };
  const { finish } = await isolate(new Tracker(), worker, "w1-test");
  act(worker.cwd);
  return { ...(await finish({ status: "done" })), ...worker.activity };
}

test("from a subfolder of a linked worktree, without running a hook", async () => {
  git("worktree", "add", join(top, "linked"));
  for (const hook of ["post-checkout", "post-index-change", "reference-transaction"]) {
    writeFiles(root, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${top}/hooked\n` });
    chmodSync(join(root, ".git/hooks", hook), 0o755);
  }
  const { files } = await round((cwd) => writeFiles(cwd, { b: "B", "../a": "A" }), join(top, "linked/sub"));
  expect(files).toEqual(["../a", "b"]);
  expect([read("../linked/sub/b"), read("sub/b"), existsSync(join(top, "hooked"))]).toEqual(["B", "b\n", false]);
});

test.each(["false", "input", "true"])("line ends stay as they were, with autocrlf %s", async (setting) => {
  git("config", "core.autocrlf", setting);
  writeFiles(root, { dos: "1\r\n2\r\n", unix: "1\n2\n" });
  const change = (cwd, path) => writeFiles(cwd, { [path]: readFileSync(join(cwd, path), "utf8").replace("1", "x") });
  await round((cwd) => ["dos", "unix"].map((path) => change(cwd, path)));
  expect([read("dos"), read("unix")]).toEqual(["x\r\n2\r\n", "x\n2\n"]);
});

test.each([
  ["an ignored file", { "my.env": "mine" }, { ".gitignore": "", "my.env": "theirs" }],
  ["an ignored file where a folder goes", { out: "mine" }, { ".gitignore": "", "out/x": "theirs" }],
  ["a folder with an ignored file", { "new/my.env": "mine" }, { new: "theirs" }],
])("%s is not written over", async (_name, mine, theirs) => {
  writeFiles(root, mine);
  const { status, cause } = await round((cwd) => writeFiles(cwd, { a: "A", ...theirs }));
  expect([status, read("a"), read(Object.keys(mine)[0])]).toEqual(["failed", "a\n", "mine"]);
  expect(cause).toMatch(/conflict/);
});

test.each([
  "sparse-checkout set elsewhere",
  "sparse-checkout set --sparse-index elsewhere",
  "config core.ignoreStat true",
])("all the work arrives after git %s", async (command) => {
  git(...command.split(" "));
  writeFiles(root, { "own/file": "mine" });
  const work = { a: "A", "new/c": "C", "sub/b": "B" };
  expect((await round((cwd) => writeFiles(cwd, work))).files).toEqual(Object.keys(work));
  expect([...Object.keys(work), "own/file"].map(read)).toEqual([...Object.values(work), "mine"]);
});

test("inside a git hook it is refused, and stages nothing", async () => {
  writeFiles(root, { a: "unsaved" });
  vi.stubEnv("GIT_INDEX_FILE", join(root, ".git/index"));
  await expect(round(() => {})).rejects.toThrow("while GIT_INDEX_FILE is set");
  expect(git("status", "--short")).toBe(" M a");
});

test("a checkout that fails half-way is taken back", async () => {
  git("config", "filter.broken.clean", "cat");
  git("config", "filter.broken.smudge", "false");
  git("config", "filter.broken.required", "true");
  writeFiles(root, { ".gitattributes": "z filter=broken" });
  const { status } = await round((cwd) => writeFiles(cwd, { a: "A", new: "", z: "z" }));
  expect([status, read("a"), existsSync(join(root, "new"))]).toEqual(["failed", "a\n", false]);
  expect(git("show", "pi/w1-test:a")).toBe("A");
});

test("a binary conflict keeps both sides, however often the worker is resumed", async () => {
  await round((cwd) => [writeFiles(cwd, { a: "\0theirs" }), writeFiles(root, { a: "\0mine" })]);
  const { status } = await round(() => {});
  expect([status, read("a"), git("show", "pi/w1-test:a")]).toEqual(["failed", "\0mine", "\0theirs"]);
});

test("the command in the report applies the work, and only the work", async () => {
  writeFiles(root, { "sub/b": "unsaved\n" });
  const worker = { cwd: root, start: { worker: "w1" }, activity: { files: [], notes: [] } };
  const { finish } = await isolate(new Tracker(), worker, "w1-test");
  writeFiles(worker.cwd, { a: "A" });
  await finish({ status: "stopped" });
  expect(read("a")).toBe("a\n");
  git(.../`git (.*?)`/.exec(worker.activity.notes[0])[1].split(" "));
  expect([read("a"), read("sub/b")]).toEqual(["A", "unsaved\n"]);
});

test("a submodule is left alone, and work inside one keeps the worktree", async () => {
  git("clone", ".", "inner");
  expect((await round((cwd) => writeFiles(cwd, { a: "A" }))).files).toEqual(["a"]);
  const { status, notes } = await round((cwd) => writeFiles(cwd, { "inner/x": "x" }));
  const folder = join(top, "agent/worktrees/w1-test");
  expect([status, notes[0].includes(folder), existsSync(join(folder, "inner/x"))]).toEqual(["failed", true, true]);
});
