// The git side of isolation: a worktree, a branch that keeps its work as one commit, and the merge into the user's files.

import {
  accessSync,
  constants,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import type { FileChange } from "../branch/format.ts";
import { outputOf } from "../host/git.ts";
import { listFiles } from "../text/content.ts";
import { worktreeFolder } from "./paths.ts";
import {
  askGit,
  canKeep,
  copyIndex,
  findRepository,
  parseChanges,
  quietGit,
  type Repository,
  statOf,
  versionOf,
} from "./store.ts";
import { ISOLATION_TEXT } from "./wording.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi",
  GIT_AUTHOR_EMAIL: "pi@localhost",
  GIT_COMMITTER_NAME: "pi",
  GIT_COMMITTER_EMAIL: "pi@localhost",
};

/** `paths` go to standard input. There is no time limit, since a checkout must not be cut short. */
type Git = (args: string[], paths?: string[]) => Promise<string>;

export function gitIn(cwd: string, env: Record<string, string> = {}): Git {
  return async (args, paths = []) => {
    const input = paths.map((path) => `${path}\0`).join("");
    return outputOf(await quietGit(args, { cwd, env: { ...IDENTITY, ...env }, input })).trimEnd();
  };
}

/** Calls `use` with a git whose private index holds the current files, and `alsoIgnored`, and with their tree. */
async function withFiles<T>(
  { root, index }: Repository,
  alsoIgnored: string[],
  use: (tree: string, run: Git) => T | Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "pi-subagent-index-"));
  try {
    copyIndex(index, join(folder, "index"));
    const run = gitIn(root, { GIT_INDEX_FILE: join(folder, "index") });
    // Without the option, a sparse checkout refuses or skips the files outside its folders.
    await run(["add", "--all", "--sparse"]);
    if (alsoIgnored.length > 0) await run(["update-index", "--add", "-z", "--stdin"], alsoIgnored);
    return await use(await run(["write-tree"]), run);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function commit(root: string, tree: string, parent: string, message: string): Promise<string> {
  return gitIn(root)(["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", message, tree]);
}

export async function changesBetween(root: string, from: string, to: string): Promise<FileChange[]> {
  return parseChanges(await gitIn(root)(["diff-tree", "-r", "-z", "--no-renames", from, to]));
}

/** Merges the commit `work` into the tree `files`. Both come from `base`. Conflicts in text get git's markers. */
async function mergeTrees(root: string, base: string, files: string, work: string) {
  const ours = await commit(root, files, base, "Current files");
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, work];
  const result = await quietGit(args, { cwd: root });
  const [tree = "", ...conflicts] = (result.bytes.toString() || outputOf(result)).split("\0").filter(Boolean);
  if (conflicts.length === 0) outputOf(result);
  return { tree, conflicts };
}

/** The files that hold a marker from `merge`, which names a commit by its whole id. */
async function markedIn(root: string, tree: string): Promise<string[]> {
  const args = ["grep", "--no-color", "--no-recurse-submodules", "-lzE", "^<{7,} [0-9a-f]{40}", tree];
  const result = await quietGit(args, { cwd: root });
  const found = result.exitCode === 1 ? "" : outputOf(result);
  return found.split("\0").flatMap((name) => name.slice(tree.length + 1) || []);
}

const BASE_MESSAGE = "Your files when the isolated worker started";
const WORK_MESSAGE = "The isolated worker's changes";
const SUBMODULE = "160000";

export interface Worktree {
  user: Repository;
  folder: string;
  branch: string;
  /** The commit of the user's files that the work stands on. */
  base: string;
  /** The files in which an earlier round's work clashes with the user's. */
  conflicts: string[];
}

/** Moves earlier work onto the user's current files, unless a conflict is one that markers cannot show. */
async function carryOver(user: Repository, files: string, oldBase: string, branch: string) {
  const { tree, conflicts } = await mergeTrees(user.root, oldBase, files, branch);
  const marked = await markedIn(user.root, tree);
  return conflicts.every((path) => marked.includes(path)) ? { tree, conflicts } : undefined;
}

/** Goes on from the folder or the branch that an earlier round left under `name`, if there is one. */
export async function openWorktree(user: Repository, name: string): Promise<Worktree> {
  const run = gitIn(user.root);
  const [folder, branch] = [worktreeFolder(name), `pi/${name}`];
  // git searches a message after turning it into the user's `i18n.logOutputEncoding`.
  const oldBase = await run([
    "rev-list",
    "-1",
    "--encoding=UTF-8",
    "--ignore-missing",
    `--grep=^${BASE_MESSAGE}`,
    branch,
    "--",
  ]);
  const worktree: Worktree = { user, folder, branch, base: oldBase, conflicts: [] };
  if (existsSync(folder)) {
    // git writes the index last. Without it, files that were never checked out would pass for deleted.
    if (oldBase && existsSync((await findRepository(folder))?.index ?? "")) return worktree;
    throw new Error(ISOLATION_TEXT.leftOver(folder));
  }
  const files = await withFiles(user, [], (tree) => tree);
  const start = oldBase ? await carryOver(user, files, oldBase, branch) : { tree: files, conflicts: [] };
  if (start) {
    const head = await run(["rev-list", "-1", "--ignore-missing", "HEAD", "--"]);
    worktree.base = await commit(user.root, files, head, BASE_MESSAGE);
    worktree.conflicts = start.conflicts;
    await run(["branch", "--force", branch, await commit(user.root, start.tree, worktree.base, WORK_MESSAGE)]);
  }
  // Detached, so that nothing the worker does with git moves the branch.
  await run(["worktree", "add", "--force", "--detach", folder, branch]);
  return worktree;
}

/** A commit holds only the id of a repository inside it, so work there would go with the folder. */
async function findInnerWork({ folder, user, base }: Worktree, tree: string): Promise<string | undefined> {
  const changed = (await changesBetween(user.root, base, tree)).find(({ after }) => after?.mode === SUBMODULE);
  if (changed) return changed.path;
  const entries = (await gitIn(folder)(["ls-tree", "-r", "-d", "-z", tree])).split("\0");
  for (const entry of entries.filter((entry) => entry.startsWith(SUBMODULE))) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    const names = readdirSync(join(folder, path));
    if (names.includes(".git") ? await gitIn(join(folder, path))(["status", "--porcelain"]) : names[0]) return path;
  }
  return undefined;
}

/** Commits the folder's files to the branch. Throws if the branch does not then hold all the work. */
export async function saveWork(worktree: Worktree, written: string[]): Promise<string> {
  const { user, folder, branch, base } = worktree;
  const own = await findRepository(folder);
  if (own?.root !== folder) throw new Error(ISOLATION_TEXT.broken);
  const tree = await withFiles(own, written, (tree) => tree);
  const work = await commit(user.root, tree, base, WORK_MESSAGE);
  await gitIn(user.root)(["branch", "--force", branch, work]);
  const inner = await findInnerWork(worktree, tree);
  if (inner) throw new Error(ISOLATION_TEXT.inner(inner));
  return work;
}

export async function removeFolder({ user, folder }: Worktree): Promise<void> {
  // Renamed first, so that a resumed worker never finds half of it.
  const doomed = `${folder}.${Date.now()}.removed`;
  renameSync(folder, doomed);
  await gitIn(user.root)(["worktree", "remove", "--force", folder]);
  await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
}

export async function removeBranch({ user, branch }: Worktree): Promise<void> {
  await gitIn(user.root)(["branch", "-D", branch]);
}

/** The file at `path`, or the file or link that stands where one of its folders would be. */
export function fileAt(root: string, path: string): string | undefined {
  if (path === ".") return undefined;
  return fileAt(root, posix.dirname(path)) ?? (statOf(join(root, path))?.isDirectory() === false ? path : undefined);
}

function checkWritable(folder: string): void {
  if (statOf(folder)?.isDirectory()) accessSync(folder, constants.W_OK);
  else checkWritable(dirname(folder));
}

function readText(file: string): string {
  const stat = statOf(file);
  return stat?.isFile() && canKeep(file, stat) ? readFileSync(file, "utf8") : "";
}

const lineEndOf = (file: string): string | undefined => /\r?\n/.exec(readText(file))?.[0];

/** Where git normalises line ends, it checks out its own. The user's come back if git sees no difference. */
async function restoreLineEnds(root: string, { path, after }: FileChange, lineEnd?: string): Promise<void> {
  const file = join(root, path);
  if (!lineEnd || (lineEndOf(file) ?? lineEnd) === lineEnd) return;
  const text = readText(file).replace(/\r?\n/g, lineEnd);
  const blob = await askGit(["hash-object", `--path=${path}`, "--stdin"], root, {}, text);
  if (blob.trim() === after?.blob) writeFileSync(file, text);
}

/** Takes back what a checkout wrote before it failed, and leaves alone what someone else has saved meanwhile. */
async function rollBack(root: string, run: Git, files: string, changes: FileChange[]): Promise<void> {
  const restored: string[] = [];
  for (const { path, before, after } of changes) {
    const now = await versionOf(join(root, path), root);
    if (now && now.blob !== after?.blob) continue;
    if (before) restored.push(path);
    else if (now) rmSync(join(root, path));
  }
  await run(["read-tree", files]);
  await run(["checkout-index", "--force", "-z", "--stdin"], restored);
}

/** Returns what changed, by absolute path. `claim` throws for a file that must not change. */
export async function applyWork(
  { user, base }: Worktree,
  work: string,
  claim: (file: string) => void,
): Promise<FileChange[]> {
  const { root } = user;
  const paths = new Set((await changesBetween(root, base, work)).map(({ path }) => path));
  const marked = (await markedIn(root, work)).filter((path) => paths.has(path));
  const old = marked.length > 0 ? await markedIn(root, base) : [];
  const unresolved = marked.filter((path) => !old.includes(path));
  if (unresolved.length > 0) throw new Error(ISOLATION_TEXT.conflict(listFiles(unresolved)));
  // git would write over an ignored file without a word.
  const inTheWay = [...paths].flatMap((path) => fileAt(root, path) ?? []);

  return withFiles(user, inTheWay, async (files, run) => {
    const { tree, conflicts } = await mergeTrees(root, base, files, work);
    if (conflicts.length > 0) throw new Error(ISOLATION_TEXT.conflict(listFiles(conflicts)));
    const changes = await changesBetween(root, files, tree);
    for (const { path, after } of changes) {
      const replacesFolder = after && statOf(join(root, path))?.isDirectory();
      if (replacesFolder && (await run(["--literal-pathspecs", "ls-files", "--others", "--", path]))) {
        throw new Error(ISOLATION_TEXT.conflict(listFiles([path])));
      }
      checkWritable(dirname(join(root, path)));
      claim(join(root, path));
    }
    const lineEnds = changes.map(({ path }) => lineEndOf(join(root, path)));
    try {
      await run(["read-tree", "-m", "-u", "--no-recurse-submodules", "--no-sparse-checkout", files, tree]);
    } catch (error) {
      await rollBack(root, run, files, changes);
      throw error;
    } finally {
      // The content is in place whether or not this works.
      for (const [index, change] of changes.entries()) {
        await restoreLineEnds(root, change, lineEnds[index]).catch(() => {});
      }
    }
    return changes.map((change) => ({ ...change, path: join(root, change.path) }));
  });
}
