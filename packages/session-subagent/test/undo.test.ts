import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { patchOf } from "../src/changes/patch.ts";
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
  ["the same line", (p) => p.sh(swap("worker", "user")), /changed since: a$/],
  ["a created file", (p) => p.sh("echo more >> n"), /changed since: n$/],
  ["a deleted file", (p) => p.sh("echo other > b"), /changed since: b$/],
  ["a folder in a file's place", (p) => p.sh("mkdir b; touch b/x"), /changed since: b$/],
  ["content that was cleaned up", (p) => p.sh("rm -r ../agent/snapshots/objects"), /no longer kept/],
  ["a store that cannot be written", (p) => p.sh("touch ../agent/snapshots/kept"), /EEXIST/],
])("undo refuses, and changes nothing: %s", async (_name, meddle, reason) => {
  const project = await afterWorker("", `${swap(2, "worker")}; rm b; echo n > n`);
  meddle(project);
  const before = project.state();
  await expect(project.undo()).rejects.toThrow(reason);
  expect(project.state()).toBe(before);
});

test.each([
  ["too large", { before: { mode: "100644", stamp: "1@1" } }, /too large.*: a$/],
  ["perhaps another's", { alsoRunning: ["w2"] }, /w2 may have changed them: a$/],
])("undo leaves a change that is %s, and says so", async (_name, mark, caveat) => {
  const { sh, undo, changes } = await afterWorker("", "echo x > a; rm b");
  Object.assign(
    changes.find(({ path }) => path === "a"),
    mark,
  );
  expect((await undo()).caveats).toEqual([expect.stringMatching(caveat)]);
  expect(sh("cat a b")).toBe("x\nb");
});

test.each([
  ["git mv d server", "server/local.db"],
  ["mv d/local.db mine", "mine"],
])("after %s, the only copy of an ignored file outlives undo", async (command, path) => {
  const { undo } = await afterWorker("echo d/local.db > .gitignore; echo data > d/local.db", command);
  expect(readFileSync(join((await undo()).keptIn, path), "utf8")).toBe("data\n");
});

test("without git, undo takes back edits, and says that it did not follow commands", async () => {
  const { run, sh, w1, undo } = project("echo old > a");
  await run(w1, "echo new > a", "a");
  await run(w1, "touch b");
  expect((await undo()).caveats).toEqual([expect.stringContaining("not a git repository")]);
  expect(sh("cat a; ls")).toBe("old\na\nb");
});

test("a write that fails half-way, as on a full disk, leaves every file as it was", async () => {
  const { undo, state, changes } = await afterWorker("", "echo x > a; rm b; echo n > n; rm d/c");
  // No file can be made under this name.
  changes.find(({ path }) => path === "d/c").path = `d/new/${"c".repeat(300)}`;
  changes.sort((a, b) => b.path.length - a.path.length);
  const before = state().replace("./d\n", "");
  await expect(undo()).rejects.toThrow(/ENAMETOOLONG.*just before are in/);
  expect(state().replace("./d\n", "")).toBe(before);
});

test("the patch is one that git can reverse", async () => {
  const { root, sh, patch, undo, state, before } = await afterWorker(
    "",
    `${swap(2, "中")}; rm b; echo n > n; chmod +x d/c`,
  );
  await expect(undo((file) => (file === join(root, "n") ? "w2" : undefined))).rejects.toThrow(
    "w2 is running, and holds: n",
  );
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
  ["an idle log", "echo run > run.log", "git clean -fdq"],
  ["a note beside a crowd", "mkdir data; (cd data; seq 2001 | xargs touch); echo n > notes", "rm notes"],
])("undo copes with %s", async (_name, setup, command) => {
  const { run, w1, undo, state } = project(`git init -q; echo A > a; echo B > b; ${COMMIT}; ${setup}`);
  const before = state();
  await run(w1, command);
  await undo();
  expect(state()).toBe(before);
});
