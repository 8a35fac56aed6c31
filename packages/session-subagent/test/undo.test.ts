import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { patchOf } from "../src/files/patch.ts";
import { completeWorkers } from "../src/ui/workers-command.ts";
import { COMMIT, project } from "./project.ts";

// Enough files that those which git holds exactly are not copied.
const START = `git init -q; mkdir d many; seq 9 > a; echo b > b; echo c > d/c; (cd many; seq 25 | xargs touch); ${COMMIT}`;
const CRLF = "printf '%s\\r\\n' 1 2 3 4 5 6 7 8 9 > a";
const swap = (from, to) => `sed s/${from}/${to}/ a > t; cat t > a; rm t`;

/** A project in which one worker has run `command`. */
async function afterWorker(setup, command, folder = "") {
  const made = project(`${START}; ${setup}`, folder);
  const before = made.state();
  await made.run(made.w1, command);
  return {
    ...made,
    before,
    changes: made.w1.activity.fileLog.changes,
    patch: () => patchOf(made.w1.cwd, made.w1.activity),
  };
}

test.each([
  ["created, changed, deleted", "", "mkdir -p n/m; echo x > n/m/o; echo x > a; rm b"],
  ["renamed, mode", "echo x > run; chmod +x run", "mv d e; chmod +x a; rm run"],
  ["binary", "printf '\\0\\377\\n' > bin", "printf '\\0\\376' > bin"],
  ["dirty and staged", "echo 1 > b; git add b; echo 2 > b; echo 1 > u", "echo 3 > b; rm u"],
  ["CRLF", CRLF, swap(2, "x")],
  ["CRLF that git stores as LF", `git config core.autocrlf input; ${CRLF}`, swap(2, "x")],
  ["deleted, checked out as CRLF", `git config core.autocrlf true; ${CRLF}`, "rm a"],
  ["LF under autocrlf", "git config core.autocrlf true", swap(2, "x")],
  [
    "filtered",
    "git config filter.f.clean rev; git config filter.f.smudge rev; echo 'b filter=f' > .gitattributes; echo xy > b",
    "echo yz > b",
  ],
  [
    "committed through a filter",
    `git config filter.f.clean rev; echo 'b filter=f' > .gitattributes; echo xy > b; ${COMMIT}`,
    "echo yz > b",
  ],
  [
    "committed with mixed line endings",
    `echo '* text=auto' > .gitattributes; printf '1\\r\\n2\\n' > a; ${COMMIT}`,
    swap(2, "x"),
  ],
  ["private, and deleted", "chmod 600 a", "rm a; chmod 640 b"],
  ["a private folder, deleted", "mkdir -p d/e/f; chmod 700 d/e; echo x > d/e/f/key", "rm -r d"],
  ["written into the user's empty folder", "mkdir -m 700 empty; sleep 0.1", "mkdir empty/new; touch empty/new/x"],
  ["file to folder, folder to link", "", "rm -r a d; mkdir a; touch a/c; ln -s a d"],
  ["odd names, from a subfolder", "", `touch -- '日本 語' -x 'l\nm'; echo x > d/c`, "d"],
])("undo is exact: %s", async (_name, setup, command, folder) => {
  const { state, before, undo } = await afterWorker(setup, command, folder);
  expect(state()).not.toBe(before);
  await undo();
  expect(state()).toBe(before);
});

test.each([
  ["", "\n"],
  [`git config core.autocrlf input; ${CRLF}`, "\r\n"],
])("later changes to other lines stay: %s", async (setup, end) => {
  const { sh, undo } = await afterWorker(setup, swap(2, "worker"));
  sh(swap(3, "user"));
  await undo();
  expect(sh("cat a")).toBe([1, 2, "user", 4, 5, 6, 7, 8, 9].join(end));
});

test.each([
  ["the same line", (p) => p.sh(swap("worker", "user")), "a"],
  ["a created file", (p) => p.sh("echo more >> n"), "n"],
  ["a deleted file", (p) => p.sh("echo other > b"), "b"],
  ["a folder in a file's place", (p) => p.sh("mkdir b; touch b/x"), "b"],
])("undo leaves a file that changed since, names it, and reverts the rest: %s", async (_name, meddle, path) => {
  const project = await afterWorker("", `${swap(2, "worker")}; rm b; echo n > n; echo x > d/c`);
  meddle(project);
  const before = project.sh(`find ${path} -type f -exec cat {} +`);
  expect((await project.undo()).left).toEqual({ [path]: expect.stringContaining("changed since") });
  expect([project.sh(`find ${path} -type f -exec cat {} +`), project.sh("cat d/c")]).toEqual([before, "c"]);
});

test("undo changes nothing without its store", async () => {
  const { sh, state, undo } = await afterWorker("", "echo x > a; rm b");
  const before = state();
  sh("touch ../agent/snapshots/kept");
  await expect(undo()).rejects.toThrow(/EEXIST/);
  sh("rm -r ../agent/snapshots/objects");
  expect((await undo()).left).toEqual({ a: expect.stringContaining("no longer kept"), b: expect.any(String) });
  expect(state()).toBe(before);
});

test.each([
  ["too large", { before: { mode: "100644", stamp: "1@1" } }, /too large/],
  ["perhaps another's", { alsoRunning: ["w2"] }, /w2 may have changed them/],
])("undo leaves a change that is %s, and says so", async (_name, mark, reason) => {
  const { sh, undo, changes } = await afterWorker("", "echo x > a; rm b");
  Object.assign(
    changes.find(({ path }) => path === "a"),
    mark,
  );
  expect((await undo()).left).toEqual({ a: expect.stringMatching(reason) });
  expect(sh("cat a b")).toBe("x\nb");
});

test.each([
  ["all of it", "echo x > a; rm b; echo n > n; git add -A"],
  ["an earlier state of it", `${swap(2, "x")}; git add a; ${swap(8, "y")}`],
  ["a rename", "git mv d e"],
])("undo unstages what it takes back: %s", async (_name, command) => {
  const { sh, undo } = await afterWorker("echo mine > mine; git add mine", command);
  await undo();
  expect(sh("git status --short")).toBe("A  mine");
});

test.each([
  ["", `${swap(2, "x")}; ${COMMIT}`, true],
  ["", `rm b; ${COMMIT}`, true],
  ["", `${swap(2, "x")}; ${COMMIT}; ${swap(8, "y")}`, false],
  ["", swap(2, "x"), false],
  ["echo u > u", "rm u", false],
])("undo names the commit that holds the whole change, and leaves it (%#)", async (setup, command, isCommitted) => {
  const { sh, undo } = await afterWorker(setup, command);
  const head = sh("git rev-parse --short HEAD");
  if (isCommitted || !command.includes("commit")) expect((await undo()).commits).toEqual(isCommitted ? [head] : []);
  else await undo();
  expect([sh("git rev-parse --short HEAD"), sh("cat a b | tr -d '\\n'")]).toEqual([head, "123456789b"]);
});

const UPSTREAM = `git clone -q . ../up; (cd ../up; ${swap(1, "pulled")}; echo p > p; rm b; ${COMMIT})`;
test.each([
  ["a pull", "git pull -q ../up; echo x > d/c"],
  ["a pull and an edit of a pulled file", `git pull -q ../up; ${swap(5, "own")}; echo x > d/c`],
  ["a checkout and a commit", `git fetch -q ../up HEAD:up; git checkout -q up; echo x > d/c; ${COMMIT}`],
])("undo leaves what arrived with %s", async (_name, command) => {
  const { sh, undo, w1 } = await afterWorker(UPSTREAM, command);
  await undo();
  expect([sh("cat a d/c p | tr -d '\\n'; ls b || :"), w1.activity.fileLog.hasArrivals]).toEqual([
    "pulled23456789cp",
    true,
  ]);
});

test.each([
  ["git mv d server", "server/local.db"],
  ["mv d/local.db mine", "mine"],
])("after %s, the only copy of an ignored file outlives undo", async (command, path) => {
  const { undo } = await afterWorker("echo d/local.db > .gitignore; echo data > d/local.db", command);
  expect(readFileSync(join((await undo()).keptIn, path), "utf8")).toBe("data\n");
});

test("without git, undo takes back edits and commands, and leaves no repository behind", async () => {
  const { run, state, w1, undo } = project("echo old > a; echo old > b; echo out > .gitignore");
  const before = state();
  await run(w1, "echo new > a", "a");
  await run(w1, "sed -i s/old/new/ b; touch c");
  await undo();
  expect(state()).toBe(before);
});

test("a write that fails half-way, as on a full disk, leaves every file as it was", async () => {
  const { undo, state, changes } = await afterWorker("", "echo x > a; rm b; echo n > n; rm d/c");
  // No file can be made under this name.
  changes.find(({ path }) => path === "d/c").path = `d/new/${"c".repeat(300)}`;
  changes.sort((a, b) => b.path.length - a.path.length);
  const before = state().replace("./d\n", "");
  await expect(undo()).rejects.toThrow(/ENAMETOOLONG.*were replaced are in/);
  expect(state().replace("./d\n", "")).toBe(before);
});

test("the patch is one that git can reverse", async () => {
  const { root, sh, patch, state, before } = await afterWorker("", `${swap(2, "中")}; rm b; echo n > n; chmod +x d/c`);
  writeFileSync(join(root, ".git/patch"), await patch());
  sh("git apply --reverse .git/patch");
  expect(state()).toBe(before);
  sh("rm -r ../agent/snapshots/objects");
  expect(await patch()).toContain("No diff of a: its content was not kept.");
});

test.each([
  ["s", ["stop ", "send "]],
  ["stop ", ["stop w12"]],
  ["UNDO w", ["undo w1"]],
  ["w1", []],
  ["send w1 hello", []],
])("/workers %s completes", (typed, forms) => {
  expect(completeWorkers(typed, ["w12", "w1"], ["w12"])).toEqual(forms);
});

test.each([
  ["a hard link", "", "ln -f a b"],
  ["an ignored file", "echo .env > .gitignore; echo secret > .env; chmod 600 .env", "cp a .env"],
  ["a nested repository", `git init -q in; (cd in; echo i > i; ${COMMIT})`, "echo x > in/i; touch in/n"],
  [
    "an ignored repository",
    `echo in > .gitignore; git init -q in; (cd in; seq 201 | xargs -I@ sh -c 'echo @ > @'; ${COMMIT})`,
    "sed -i s/1/x/ in/1*",
  ],
  ["an append to an untracked file", "seq 99 > prices.csv", "echo 100 >> prices.csv"],
  ["2,500 files", `mkdir m; (cd m; for n in $(seq 2500); do echo 1$n > $n; done); ${COMMIT}`, "sed -i s/1/x/ m/*"],
  ["an idle log", "echo run > run.log", "git clean -fdq"],
  ["a note beside a crowd", "mkdir data; (cd data; seq 2001 | xargs touch); echo n > notes", "rm notes"],
])("undo copes with %s", async (_name, setup, command) => {
  const { run, w1, undo, state } = project(`git init -q; echo A > a; echo B > b; ${COMMIT}; ${setup}`);
  const before = state();
  await run(w1, command);
  await undo();
  expect(state()).toBe(before);
});
