import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { patchOf } from "../src/changes/store.ts";
import { Timeline } from "../src/changes/tracking.ts";
import { undoChanges } from "../src/changes/undo.ts";
import { completeWorkers } from "../src/ui/workers-command.ts";

vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
const COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm x";
const START = `git init -q; mkdir d; seq 9 > a; echo b > b; echo c > d/c; ${COMMIT}`;
const CRLF = "printf '%s\\r\\n' 1 2 3 4 5 6 7 8 9 > a";
const LIST = "find . -name .git -prune -o";
const STATE = `(${LIST} -print; ${LIST} -type f -exec cksum {} +; ${LIST} -perm -100 -print; ${LIST} -type l -print) | sort`;
const swap = (from, to) => `sed s/${from}/${to}/ a > t; cat t > a; rm t`;

/** A project in which one worker has run `command`. */
async function afterWorker(setup, command, folder = "") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "undo-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const sh = (line) => execaSync("sh", ["-c", line], { cwd: root }).stdout;
  const state = () => sh(`${STATE}; cksum .git/index`);
  sh(`${START}; ${setup}`);
  const before = state();
  const worker = { start: { worker: "w1" }, cwd: join(root, folder), activity: { files: [] } };
  const [timeline, call] = [new Timeline(), { worker }];
  await timeline.begin(call);
  sh(command);
  await timeline.end(call);
  timeline.leave(worker);
  const { changes } = worker.activity.fileLog;
  const undo = (holderOf = () => undefined) => undoChanges(worker.cwd, changes, holderOf);
  return { root, sh, state, before, changes, undo, patch: () => patchOf(worker.cwd, worker.activity) };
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
  sh(swap(8, "user"));
  await undo();
  expect(sh("cat a")).toBe([1, 2, 3, 4, 5, 6, 7, "user", 9].join(end));
});

test.each([
  ["the same line", (p) => p.sh(swap("worker", "user")), /changed since: a$/],
  ["a created file", (p) => p.sh("echo more >> n"), /changed since: n$/],
  ["a deleted file", (p) => p.sh("echo other > b"), /changed since: b$/],
  ["a folder in a file's place", (p) => p.sh("mkdir b; touch b/x"), /EISDIR/],
  ["pruned content", (p) => p.sh("git prune"), /not kept: n$/],
  ["a stamp", (p) => Object.assign(p.changes[0], { before: { mode: "100644", stamp: "1@1" } }), /not kept: a$/],
  ["another's", (p) => Object.assign(p.changes[0], { alsoRunning: ["w2"] }), /may be w2's: a$/],
  ["no repository", (p) => p.sh("mv .git/HEAD .git/gone"), /not a git repository/],
])("undo refuses, and changes nothing: %s", async (_name, meddle, reason) => {
  const project = await afterWorker("", `${swap(2, "worker")}; rm b; echo n > n`);
  meddle(project);
  const before = project.state();
  await expect(project.undo()).rejects.toThrow(reason);
  expect(project.state()).toBe(before);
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
  sh("git prune");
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
