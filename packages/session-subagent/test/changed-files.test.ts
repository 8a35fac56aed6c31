import { mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { readKept } from "../src/changes/store.ts";
import { Locks } from "../src/changes/tracking.ts";
import { lockKey, targetOf } from "../src/host/paths.ts";
import { fileCaveats } from "../src/worker/report.ts";
import { COMMIT, project } from "./project.ts";

const START = `git init -q; mkdir d; for f in a b d/c; do echo $f > $f; done; echo '*.log' > .gitignore; ${COMMIT}`;
const caveats = ({ activity }) => fileCaveats(activity, (files) => files.join());

test.each([
  ["create, modify, delete", "", "echo x > n; echo x > a; rm b; echo x > x.log", ["a", "b", "n"]],
  ["rename and mode", "", "mv d e; chmod +x a", ["a", "d/c", "e/c"]],
  ["dirty before", "echo 1 > a; echo 1 > b; echo 1 > u", "echo 2 > a", ["a"]],
  ["committed", "echo 1 > b", `echo 2 > a; ${COMMIT}`, ["a"]],
  ["touched", "", "touch a", []],
  ["odd names", "", `touch -- '日本 語' '-x' ':(y)*' 'l\nm'`, ["-x", ":(y)*", "l\nm", "日本 語"]],
  ["file to folder, folder to link", "", "rm -r a d; mkdir a; touch a/c; ln -s a d", ["a", "a/c", "d", "d/c"]],
  ["no longer ignored", "echo x >> .gitignore; echo x > x", "rm .gitignore", [".gitignore"]],
  ["beside ignored files", "mkdir l; touch l/x.log", "touch l/n", ["l/n"]],
  ["no commit", "rm -rf .git; git init -q", "echo x > a", ["a"]],
  ["nested repository", "git init -q old", "git init -q new", ["new"]],
  ["split index", "git config core.splitIndex true; git update-index --split-index", "echo x > a", ["a"]],
  [
    "conflict",
    `echo 1 > a; git -c user.name=t -c user.email=t@t stash -q; echo 2 > a; ${COMMIT}; git stash pop || :`,
    "echo 3 > a",
    ["a"],
  ],
  ["assumed unchanged", "git update-index --assume-unchanged a", "echo x > a", ["a"]],
  ["no repository", "rm -rf .git", "echo x > a", []],
])("a command: %s", async (_name, setup, command, files) => {
  const { run, w1 } = project(`${START}; ${setup}`);
  await run(w1, command);
  expect([w1.activity.files.toSorted(), caveats(w1)]).toEqual([files, []]);
});

test("keeps content, splits it around the user's change, and drops what was changed back", async () => {
  const { run, sh, w1 } = project(START, "d");
  await run(w1, "echo 1 > a; echo 1 > b");
  await run(w1, "echo b > b", "b");
  sh("echo user > a; touch mine");
  await run(w1, "echo 2 > a", "a");
  await run(w1, "echo 3 > a");
  const text = (version) => readKept(version).bytes.toString().trim();
  expect(w1.activity.files).toEqual(["../a"]);
  const steps = w1.activity.fileLog.changes.map(({ before, after }) => `${text(before)}>${text(after)}`);
  expect(steps).toEqual(["a>1", "user>3"]);
});

test("follows huge and surplus files without storing them", async () => {
  const { run, root, w1 } = project(`${START}; truncate -s 50000001 big still`);
  await run(w1, "echo x >> big; cp still a");
  const stamp = { mode: "100644", permissions: 0o644, stamp: expect.any(String) };
  expect(w1.activity.fileLog.changes).toEqual([
    { path: "a", before: { mode: "100644", permissions: 0o644, hash: expect.any(String) }, after: stamp },
    { path: "big", before: stamp, after: stamp },
  ]);
  mkdirSync(join(root, "many"));
  await run(w1, "cd many; seq 2005 | xargs touch");
  expect(w1.activity.fileLog.changes.filter(({ after }) => after.hash)).toHaveLength(2000);
  await run(w1, "rm -r many");
  expect(w1.activity.files).toEqual(["a", "big"]);
});

test("a private key gets no copy that others can read, and the repository gains nothing", async () => {
  const { run, sh, w1, agentDir } = project(`${START}; echo secret > key; chmod 600 key`);
  const objects = sh("git count-objects");
  await run(w1, "echo x > a");
  expect([sh("git count-objects"), sh("find snapshots -perm /077", agentDir)]).toEqual([objects, ""]);
});

test.each(["server.log", "server-output"])(
  "a growing %s is not the worker's, and is not stored again",
  async (name) => {
    const { run, sh, w1, agentDir } = project(`${START}; : > .gitignore; seq 999 > ${name}`);
    await run(w1, "true");
    const stored = readdirSync(join(agentDir, "snapshots/objects"));
    for (let step = 0; step < 3; step++) await run(w1, () => sh(`echo more >> ${name}`));
    expect([w1.activity.files, readdirSync(join(agentDir, "snapshots/objects"))]).toEqual([[], stored]);
  },
);

test("what another pi was writing is not the worker's, and what its command may have is in doubt", async () => {
  const { run, sh, w1, root, agentDir } = project(START);
  const otherPiRuns = (name, args) => {
    const message = { role: "assistant", content: [{ type: "toolCall", id: "a", name, arguments: args }] };
    const lines = [
      { type: "session", cwd: root },
      { type: "message", message },
    ].map((line) => JSON.stringify(line));
    writeFiles(agentDir, { [`sessions/-${root.replaceAll("/", "-")}--/other.jsonl`]: lines.join("\n") });
  };
  otherPiRuns("write", { path: "theirs" });
  await run(w1, () => sh("touch theirs mine"));
  otherPiRuns("bash", { command: "make" });
  await run(w1, "touch named $(echo whose | rev)");
  expect([w1.activity.files, caveats(w1)]).toEqual([
    ["mine", "named"],
    ["Maybe by another pi, running at once: esohw"],
  ]);
});

test("leaves the user's index and hooks alone, even while the index is locked", async () => {
  const hook = ".git/hooks/post-index-change";
  const { run, root, sh, w1 } = project(
    `${START}; echo 'touch ran' > ${hook}; chmod +x ${hook}; touch .git/index.lock`,
  );
  const index = readFileSync(join(root, ".git/index"));
  await run(w1, "echo x > a");
  expect([w1.activity.files, sh("ls"), readFileSync(join(root, ".git/index"))]).toEqual([["a"], "a\nb\nd", index]);
});

test("overlapping commands share the doubt; an edit and a parent have none", async () => {
  const { run, sh, hire, w1 } = project(START);
  const [w2, w3, w4] = [hire("w2", w1), hire("w3", w1), hire("w4")];
  await run(w2, async () => {
    sh("touch alone");
    await run(w4, "echo x > a", "a");
    await run(w3, () => sh("touch both"));
  });
  expect([w1, w2, w3, w4].map((worker) => [worker.activity.files.join(), ...caveats(worker)])).toEqual([
    ["alone,both"],
    ["alone", expect.stringMatching(/w3.*: both$/)],
    ["", expect.stringMatching(/w2.*: both$/)],
    ["a"],
  ]);
});

test.each([
  [`${START}; echo broken > .git/index`, "touch n", /incomplete.*index/],
  [START, "rm -rf .git", /incomplete.*not a git/],
  [":", "git init -q; touch n", /incomplete.*new/],
])("says when it cannot know (%#)", async (setup, command, reason) => {
  const { run, w1 } = project(setup);
  await run(w1, command);
  await run(w1, "echo x > a", "a");
  expect([w1.activity.files, caveats(w1)]).toEqual([["a"], [expect.stringMatching(reason)]]);
});

test("every spelling of a file is one lock", async () => {
  const { root } = project("mkdir d; ln -s d link; ln -s d/new dangling; ln -s loop loop");
  for (const path of ["@d/new", "./link/new", "dangling", `${root}/d/new`]) {
    for (const tool of ["write", "edit"]) expect(await targetOf(tool, path, root)).toBe(join(root, "d/new"));
  }
  expect(await targetOf("write", "~/no-such-file", root)).toBe(join(realpathSync(homedir()), "no-such-file"));
  expect(await targetOf("edit", "loop", root)).toBe(join(root, "loop"));
  expect(["darwin", "win32", "linux"].map((os) => lockKey("/A", os))).toEqual(["/a", "/a", "/A"]);
});

test("a child may edit what its parent holds, but not what its sibling does", () => {
  const [locks, parent, stranger] = [new Locks(), {}, {}];
  const [child, sibling] = [{ parent }, { parent }];
  for (const worker of [parent, parent, child]) expect(locks.claim("/a", worker)).toBeUndefined();
  expect(locks.claim("/a", sibling)).toBe(child);
  locks.release(child);
  locks.withdraw("/a", parent);
  expect(locks.claim("/a", stranger)).toBe(parent);
  locks.release(parent);
  expect(locks.claim("/a", stranger)).toBeUndefined();
});
