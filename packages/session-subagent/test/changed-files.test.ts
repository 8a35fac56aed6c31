import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { netChanges } from "../src/files/log.ts";
import { Sight } from "../src/files/sight.ts";
import { readKept, versionOf } from "../src/files/store.ts";
import { lockKey, targetOf } from "../src/host/paths.ts";
import { fileCaveats } from "../src/workers/footer.ts";
import { COMMIT, project } from "./project.ts";

const START = `git init -q; mkdir d; for f in a b d/c; do echo $f > $f; done; echo '*.log' > .gitignore; ${COMMIT}`;
const caveats = ({ activity }) => fileCaveats(activity, (files) => files.join());

test.each([
  ["create, modify, delete", "", "echo x > n; echo x > a; rm b", ["a", "b", "n"]],
  ["rename and mode", "", "mv d e; chmod +x a", ["a", "d/c", "e/c"]],
  ["dirty before", "echo 1 > a; echo 1 > b; echo 1 > u", "echo 2 > a", ["a"]],
  ["committed", "echo 1 > b", `echo 2 > a; ${COMMIT}`, ["a"]],
  ["touched", "", "touch a", []],
  ["odd names", "", `touch -- '日本 語' '-x' ':(y)*' 'l\nm'`, ["-x", ":(y)*", "l\nm", "日本 語"]],
  ["file to folder, folder to link", "", "rm -r a d; mkdir a; touch a/c; ln -s a d", ["a", "a/c", "d", "d/c"]],
  ["no longer ignored", "echo x >> .gitignore; mkdir x; echo x > x/x", "rm .gitignore", [".gitignore"]],
  ["beside ignored files", "mkdir l; touch l/x.log", "touch l/n", ["l/n"]],
  ["no commit", "rm -rf .git; git init -q", "echo x > a", ["a"]],
  ["nested repository", "git init -q old", "touch old/x; git init -q new", ["new/.git", "old/x"]],
  ["split index", "git config core.splitIndex true; git update-index --split-index", "echo x > a", ["a"]],
  [
    "conflict",
    `echo 1 > a; git -c user.name=t -c user.email=t@t stash -q; echo 2 > a; ${COMMIT}; git stash pop || :`,
    "echo 3 > a",
    ["a"],
  ],
  ["assumed unchanged", "git update-index --assume-unchanged a", "echo x > a", ["a"]],
  ["no repository", "rm -rf .git", "echo x > a", ["a"]],
  ["a new repository", "rm -rf .git", "git init -q; touch n", ["n"]],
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
  const steps = netChanges(w1.activity.fileLog.changes).map(({ before, after }) => `${text(before)}>${text(after)}`);
  expect(steps).toEqual(["a>1", "user>3"]);
});

test("names a huge file, and stores none of it", async () => {
  const { run, w1 } = project(`${START}; truncate -s 50000001 big still`);
  await run(w1, "echo x >> big; cp still a");
  const stamp = { mode: "100644", permissions: 0o644, stamp: expect.any(String) };
  expect(w1.activity.fileLog.changes).toMatchObject([
    { path: "a", before: { mode: "100644", permissions: 0o644, hash: expect.any(String) }, after: stamp },
    { path: "big", before: stamp, after: stamp },
  ]);
  expect(caveats(w1)).toEqual(["No copy could be kept, so /undo will leave: a,big"]);
});

test("a private key gets no copy that others can read, and the repository gains nothing", async () => {
  const { run, sh, w1, agentDir } = project(`${START}; echo secret > key; chmod 600 key`);
  const objects = sh("git count-objects");
  await run(w1, "echo x > a");
  expect([sh("git count-objects"), sh("find snapshots -perm /077", agentDir)]).toEqual([objects, ""]);
});

test.each(["server.log", "server-output"])("a growing %s is stored once, and then only its new end", async (name) => {
  const { run, sh, w1, agentDir, undo } = project(`${START}; seq 99999 > ${name}`);
  await run(w1, "true");
  for (let step = 0; step < 5; step++) await run(w1, () => sh(`echo more >> ${name}; echo ${step} > a`));
  expect(Number(sh("cat snapshots/objects/* | wc -c", agentDir))).toBeLessThan(1.01 * Number(sh(`wc -c < ${name}`)));
  expect(readKept(w1.activity.fileLog.changes.find(({ path }) => path === name).after).bytes).toEqual(
    readFileSync(join(w1.cwd, name)),
  );
  sh(`echo later >> ${name}`);
  await undo();
  expect(sh("cat a")).toBe("a");
});

test("an ignored file is named apart from the project's, and an ignored folder is not followed", async () => {
  const { run, w1 } = project(`${START}; echo out >> .gitignore; touch x.log`);
  await run(w1, "echo x > x.log; touch new.log; mkdir out; touch out/x");
  expect([w1.activity.files, caveats(w1)]).toEqual([[], ["Ignored files changed during its commands: x.log"]]);
});

test("a folder that its repository ignores is followed by itself, and the home folder is not", async () => {
  const { run, w1 } = project(`${START}; echo d2 >> .gitignore; mkdir d2`, "d2");
  await run(w1, "touch d2/n");
  expect(w1.activity.files).toEqual(["n"]);

  const home = project(":");
  vi.stubEnv("HOME", join(home.root, "me"));
  onTestFinished(() => vi.unstubAllEnvs());
  await home.run(home.w1, "touch n");
  expect([home.w1.activity.files, caveats(home.w1)]).toEqual([[], [expect.stringContaining("home folder")]]);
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
])("says when it cannot know (%#)", async (setup, command, reason) => {
  const { run, w1 } = project(setup);
  await run(w1, command);
  await run(w1, "echo x > a", "a");
  expect([w1.activity.files, caveats(w1)]).toEqual([["a"], [expect.stringMatching(reason)]]);
});

test("every spelling of a file is one file", async () => {
  const { root } = project("mkdir d; ln -s d link; ln -s d/new dangling; ln -s loop loop");
  for (const path of ["@d/new", "./link/new", "dangling", `${root}/d/new`]) {
    for (const tool of ["write", "edit"]) expect(await targetOf(tool, path, root)).toBe(join(root, "d/new"));
  }
  expect(await targetOf("write", "~/no-such-file", root)).toBe(join(realpathSync(homedir()), "no-such-file"));
  expect(await targetOf("edit", "loop", root)).toBe(join(root, "loop"));
  expect(["darwin", "win32", "linux"].map((os) => lockKey("/A", os))).toEqual(["/a", "/a", "/A"]);
});

test("two workers' edits of one file are told apart, however they overlap", async () => {
  const { run, sh, hire, w1 } = project(START);
  const w2 = hire("w2");
  const slowly = (line) => () => sleep(20).then(() => sh(`echo ${line} >> a`));
  await Promise.all([run(w1, slowly(1), "a"), run(w2, slowly(2), "a")]);
  const sides = ({ activity }) =>
    activity.fileLog.changes.flatMap(({ before, after }) =>
      [before, after].map((side) => String(readKept(side).bytes)),
    );
  expect([sides(w1), sides(w2)]).toEqual([
    ["a\n", "a\n1\n"],
    ["a\n1\n", "a\n1\n2\n"],
  ]);
});

test.each([
  ["its own edit", true, ["own edit"], false],
  ["another's edit", true, ["other edit"], true],
  ["another's edit, and then its own", true, ["other edit", "own edit"], true],
  ["the user's save, and then its own edit", true, ["save", "own edit"], true],
  ["a change during its command", true, ["own command"], true],
  ["its own command, of a file that it never read", false, ["own command"], false],
  ["another's edit and its own, of a file that it never read", false, ["other edit", "own edit"], true],
  ["the user's save of a file that it never read", false, ["save"], true],
])("whether a worker's sight is out of date after %s", async (_name, hasRead, steps, isOutOfDate) => {
  const { run, sh, hire, w1, root, tracker } = project(`${START}; touch -d yesterday a`);
  const file = join(root, "a");
  w1.sight = new Sight(Date.now() - 1000);
  tracker.home.authors.add(w1);
  if (hasRead) w1.sight.noteRead(file);
  for (const step of steps) {
    if (step === "save") sh("echo user >> a");
    else await run(step.startsWith("own") ? w1 : hire("w2"), "echo x >> a", step.endsWith("edit") ? "a" : undefined);
  }
  expect(w1.sight.isOutOfDate(file, versionOf(file))).toBe(isOutOfDate);
});
