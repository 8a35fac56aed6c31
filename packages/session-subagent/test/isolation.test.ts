import { chmodSync, existsSync, linkSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { isolate } from "../src/files/isolation/isolate.ts";
import { Snapshots } from "../src/files/snapshots.ts";
import { Tracker } from "../src/files/tracking.ts";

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
  const { finish } = await isolate(new Tracker(worker.cwd), worker, "w1-test");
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

test("only the worker's line changes: past a filter, with the mode and a hard link as they were", async () => {
  git("config", "filter.strip.clean", "grep -v output");
  writeFiles(root, { ".gitattributes": "book filter=strip", book: "code\noutput\nmore\n" });
  git("add", "--all");
  git("commit", "-m", "Book");
  chmodSync(join(root, "book"), 0o600);
  linkSync(join(root, "book"), join(top, "link"));
  await round((cwd) => execaSync("sed", ["-i", "s/code/CODE/", "book"], { cwd }));
  expect([read("book"), read("../link"), statSync(join(root, "book")).mode & 0o777]).toEqual([
    ...Array(2).fill("CODE\noutput\nmore\n"),
    0o600,
  ]);
});

test("what it moved into an ignored folder is kept, and the report says where", async () => {
  writeFiles(root, { download: "data" });
  const { notes } = await round((cwd) => execaSync("sh", ["-c", "mkdir out; mv download out"], { cwd }));
  const [replaced, ignored] = notes.map((note) => /are in (.*)/.exec(note)[1]);
  expect([join(replaced, "download"), join(ignored, "out/download")].map((file) => readFileSync(file, "utf8"))).toEqual(
    ["data", "data"],
  );
});

test.each([
  ["git switch -qc mine; ", /^Its commits are on git branch (mine)$/],
  ["", /^Its commits are on git branch (pi\/w1-test-\w{7})$/],
])("a commit after `%s` holds no untracked file of the user's, and is kept", async (first, note) => {
  writeFiles(root, { "my [notes]": "private" });
  const script = `${first}echo x > new; git add -A; git -c user.name=t -c user.email=t@t commit -qm x`;
  const { notes } = await round((cwd) => execaSync("sh", ["-c", script], { cwd }));
  expect(git("diff", "--name-only", "HEAD", note.exec(notes[0])[1])).toBe("new");
  expect(git("log", "--all", "--format=%s", "--", "my *")).toBe("");
});

test("a large untracked file, a repository with no commit and a branch named pi leave no trace and do no harm", async () => {
  execaSync("sh", ["-c", "truncate -s 60M large; git init -q nested; git branch pi; echo unsaved >> a"], { cwd: root });
  const objects = git("count-objects");
  expect((await round((cwd) => writeFiles(cwd, { new: "x" }))).files).toEqual(["new"]);
  expect(git("count-objects")).toBe(objects);

  await round((cwd) => [writeFiles(cwd, { a: "A\nunsaved\n" }), writeFiles(root, { a: "Z\nunsaved\n" })]);
  expect([git("diff", "--name-only", "HEAD", "pi-w1-test"), git("show", "pi-w1-test:a")]).toEqual(["a", "A"]);
});

test.each(["branch", "folder"])("work that 0.1.0 left in a %s is resumed", async (place) => {
  const folder = join(top, "agent/worktrees/w1-test");
  git("worktree", "add", "--detach", folder);
  git("-C", folder, "commit", "--allow-empty", "-m", "Your files when the isolated worker started");
  writeFiles(folder, { a: "A\n" });
  git(
    "-C",
    folder,
    "commit",
    ...(place === "branch" ? ["--all"] : ["--allow-empty"]),
    "-m",
    "The isolated worker's changes",
  );
  git("-C", folder, "branch", "pi/w1-test");
  if (place === "branch") git("worktree", "remove", folder);
  else writeFiles(folder, { "out/built": "x" });
  const { status } = await round((cwd) => expect(existsSync(join(cwd, "out/built"))).toBe(place === "folder"));
  expect([status, read("a"), git("branch", "--list", "pi/*")]).toEqual(["done", "A\n", ""]);
});

test("a worktree that 0.2.0 left is resumed, with its commits and its ignored files", async () => {
  const folder = join(top, "agent/worktrees/w1-test");
  git("worktree", "add", "--detach", folder);
  const base = new Snapshots(folder);
  await base.settle();
  writeFiles(top, {
    "agent/snapshots/isolated/w1-test.json": { head: git("rev-parse", "HEAD"), base: [...base.seen] },
  });
  writeFiles(folder, { a: "A\n", "out/built": "x" });
  git("-C", folder, "commit", "-am", "Its own");
  const { status } = await round((cwd) => expect(existsSync(join(cwd, "out/built"))).toBe(true));
  expect([status, read("a"), git("worktree", "list").split("\n").length]).toEqual(["done", "A\n", 1]);
  expect(git("log", "-1", "--format=%s", "--branches=pi/*")).toBe("Its own");
});

test("git behaves as in the user's folder, but has no remote, and ignored files stay on their side", async () => {
  writeFiles(top, { none: `[includeIf "gitdir:${root}/"]\npath = work`, work: "[user]\nemail = me@work" });
  writeFiles(root, { ".git/info/exclude": "*.tmp", ".git/hooks/pre-commit": "hook", "my.env": "secret" });
  git("remote", "add", "origin", join(top, "elsewhere"));
  const { files, notes } = await round((cwd) => {
    const script = "git config user.email; git remote; cat .git/hooks/pre-commit; ls my.env; touch x.tmp my.env";
    expect(execaSync("sh", ["-c", script], { cwd }).stdout).toBe("me@work\nhook");
  });
  expect([files, read("my.env")]).toEqual([[], "secret"]);
  expect(notes).toEqual([expect.stringContaining("Ignored files that it made (my.env, x.tmp)")]);
});

test.each([
  "cp notes copy && git add -A && git commit -qm x",
  "git mv notes moved && git commit -qm x",
  "sed -i /draft/d a && sed -i '1i draft' a && git commit -qam x",
  "echo x > new && git add -A && git commit -q --amend -m x",
])("after `%s`, no commit of the user's repository has their uncommitted work", async (script) => {
  git("config", "user.name", "t");
  git("config", "user.email", "t@t");
  writeFiles(root, { a: "a\nb\n" });
  git("commit", "-am", "Longer");
  writeFiles(root, { a: "a\nb\ndraft\n", notes: "private\n" });
  const objects = git("count-objects");
  const { status, notes } = await round((cwd) => execaSync("sh", ["-c", script], { cwd }));
  expect([status, git("count-objects"), read("a")]).toEqual(["done", objects, expect.stringContaining("draft")]);
  const command = /could not go on a branch.*`(.*)`/.exec(notes.join("\n"))[1];
  expect(execaSync("sh", ["-c", command]).stdout).toMatch(/^ {4}x$/m);
});

test.each(["--depth=1", "--filter=blob:none"])(
  "a clone with %s, on no branch, gets the worker's commit",
  async (option) => {
    writeFiles(root, { a: "second\n" });
    git("commit", "-am", "Second");
    git("config", "uploadpack.allowFilter", "true");
    git("clone", option, `file://${root}`, join(top, "thin"));
    root = join(top, "thin");
    git("switch", "--detach");
    writeFiles(root, { notes: "private\n" });
    const script = "git switch -qc mine; echo x > a; git -c user.name=t -c user.email=t@t commit -qam x";
    const { files } = await round((cwd) => execaSync("sh", ["-c", script], { cwd }));
    expect([files, git("diff", "--name-only", "HEAD", "mine")]).toEqual([["a"], "a"]);
  },
);

test("a reset past the user's uncommitted work does not remove it", async () => {
  writeFiles(root, { a: "a\ndraft\n", notes: "private\n" });
  const { files } = await round((cwd) => execaSync("sh", ["-c", "git reset --hard HEAD~; sed -i 1itop a"], { cwd }));
  expect([files, read("a"), read("notes")]).toEqual([["a"], "top\na\ndraft\n", "private\n"]);
});

test("a binary conflict keeps both sides, however often the worker is resumed", async () => {
  await round((cwd) => [writeFiles(cwd, { a: "\0theirs" }), writeFiles(root, { a: "\0mine" })]);
  const { status, notes } = await round(() => {});
  expect([status, read("a"), readFileSync(join(/ in (\S+): resume/.exec(notes[0])[1], "a"), "utf8")]).toEqual([
    "failed",
    "\0mine",
    "\0theirs",
  ]);
});

test("the command in the report applies the work, and only the work", async () => {
  writeFiles(root, { "sub/b": "unsaved\n" });
  const worker = { cwd: root, start: { worker: "w1" }, activity: { files: [], notes: [] } };
  const { finish } = await isolate(new Tracker(worker.cwd), worker, "w1-test");
  writeFiles(worker.cwd, { a: "A" });
  await finish({ status: "stopped" });
  expect(read("a")).toBe("a\n");
  git(.../`git (.*?)`/.exec(worker.activity.notes[0])[1].split(" "));
  expect([read("a"), read("sub/b")]).toEqual(["A", "unsaved\n"]);
});

test("a submodule is left alone, and work inside one keeps the clone", async () => {
  git("clone", ".", "inner");
  git("add", "inner");
  git("commit", "-m", "Inner");
  expect((await round((cwd) => writeFiles(cwd, { a: "A" }))).files).toEqual(["a"]);
  const { status, notes } = await round((cwd) => writeFiles(cwd, { "inner/x": "x" }));
  const folder = join(top, "agent/worktrees/w1-test");
  expect([status, notes[0].includes(folder), existsSync(join(folder, "inner/x"))]).toEqual(["failed", true, true]);
});
