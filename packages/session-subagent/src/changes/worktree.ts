// An isolated worker's git worktree: an exact copy of the user's files on their HEAD, and a branch for work not applied.

import {
  constants,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import type { FileChange } from "../branch/format.ts";
import { sizeOnDisk, writeWhole } from "../host/files.ts";
import type { GitOptions } from "../host/git.ts";
import { worktreeFolder } from "../host/paths.ts";
import { listFiles } from "../text/content.ts";
import { carryOut, planChanges, refuse, sidesOf } from "./apply.ts";
import { askGit, findRoot, listOfGit, nulSeparated, quietGit } from "./git.ts";
import { mergeLines } from "./merge.ts";
import { type Seen, Snapshots, seenAs } from "./snapshots.ts";
import { isKept, keep, makeKeepingFolder, REPOSITORY, readKept, statOf, storePath } from "./store.ts";
import { type Copy, guardUsersWork, hideUsersWork } from "./users-work.ts";
import { ISOLATION_TEXT } from "./wording.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi",
  GIT_AUTHOR_EMAIL: "pi@localhost",
  GIT_COMMITTER_NAME: "pi",
  GIT_COMMITTER_EMAIL: "pi@localhost",
};
const WORK_MESSAGE = "The isolated worker's changes";
/** A larger untracked file is not copied, and larger leftovers stay in the worktree. */
const MAX_MOVED_BYTES = 500_000_000;
const RAW_DIFF = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;

export interface Worktree extends Copy {
  branch: string;
  /** The files in which an earlier round's work clashes with the user's. */
  conflicts: string[];
  /** All the files of that work. They count even if git ignores them. */
  carried: string[];
}

/** What outlasts pi, in our store: `base` while the folder exists, and `work` while the branch stays at `tip`. */
interface SavedWorktree {
  head?: string;
  base?: [string, Seen][];
  tip?: string;
  work?: FileChange[];
}

/** Ignored files, taken from a worktree to our store. */
interface Leftovers {
  paths: string[];
  keptIn: string;
}

const savedFile = (name: string): string => storePath("isolated", `${name}.json`);
const save = (name: string, saved: SavedWorktree): void => writeWhole(savedFile(name), JSON.stringify(saved));
const readSaved = (name: string): SavedWorktree =>
  existsSync(savedFile(name)) ? JSON.parse(readFileSync(savedFile(name), "utf8")) : {};

/** With no time limit, since a change to a repository must not be cut short. */
const git = (args: string[], cwd: string, { env, input }: Omit<GitOptions, "cwd"> = {}): Promise<string> =>
  askGit(args, cwd, { env: { ...IDENTITY, ...env }, input, signal: undefined });

const tipOf = (revision: string, cwd: string): Promise<string> =>
  git(["rev-list", "-1", "--ignore-missing", revision, "--"], cwd);

const commit = (cwd: string, tree: string, parent: string, message: string): Promise<string> =>
  git(["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", message, tree], cwd);

/** The work that an earlier round left on `branch`. The branch alone serves if it is from 0.1.0, or the user has moved it. */
async function findEarlierWork(root: string, name: string, branch: string): Promise<FileChange[]> {
  const [tip, saved] = [await tipOf(branch, root), readSaved(name)];
  const isWhole = saved.work?.every(({ before, after }) =>
    [before, after].every((side) => !side?.hash || readKept(side)),
  );
  if (!tip || (saved.tip === tip && isWhole)) return (tip && saved.work) || [];
  const diff = await git(["diff-tree", "-r", "-z", "--no-renames", `${tip}^`, tip], root);
  return [...diff.matchAll(RAW_DIFF)].map(([, oldMode = "", newMode = "", oldBlob, newBlob, path = ""]) => ({
    path,
    before: Number(oldMode) ? { mode: oldMode, blob: oldBlob } : undefined,
    after: Number(newMode) ? { mode: newMode, blob: newBlob } : undefined,
  }));
}

/** Copies the user's files byte for byte, past git's filters. Returns the copies, as they are seen now. */
async function copyFiles(user: Snapshots, folder: string): Promise<Map<string, Seen>> {
  const copies = new Map<string, Seen>();
  let failure: unknown;
  await pLimit(16).map([...user.seen], async ([path, { version, size }]) => {
    const [from, to] = [join(user.root, path), join(folder, path)];
    if (failure || version.mode === REPOSITORY || (size > MAX_MOVED_BYTES && user.untracked.has(path))) return;
    try {
      await mkdir(dirname(to), { recursive: true });
      if (statOf(from)?.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
      else await copyFile(from, to, constants.COPYFILE_FICLONE);
      copies.set(path, seenAs({ ...version, isShared: undefined }, lstatSync(to)));
    } catch (error) {
      // The worker does without a file that is unreadable, or gone.
      if (!/EACCES|EPERM|ENOENT/.test(String(error))) failure ??= error;
    }
  });
  // Only now has every copy ended, so that none makes the folder again once it is removed.
  if (failure) throw failure;
  return copies;
}

/** 0.1.0 kept a folder's starting point on its branch, and nothing in our store. Its work goes to that branch. */
async function adoptOldFolder(worktree: Worktree): Promise<Leftovers | undefined> {
  const { root, folder, branch } = worktree;
  const base = await tipOf(`${branch}^`, root);
  const index =
    (await findRoot(folder)) === folder && resolve(folder, await git(["rev-parse", "--git-path", "index"], folder));
  // git writes the index last. Without it, files that were never checked out would pass for deleted.
  if (!base || !index || !existsSync(index)) throw new Error(ISOLATION_TEXT.leftOver(folder));
  await git(["add", "--all", "--sparse"], folder);
  await git(
    ["branch", "--force", branch, await commit(root, await git(["write-tree"], folder), base, WORK_MESSAGE)],
    root,
  );
  await worktree.base.settle();
  const leftovers = await keepLeftovers(worktree, []);
  await removeFolder(worktree);
  return leftovers;
}

/** Goes on from the folder or the branch that an earlier round left under `name`, if there is one. */
export async function openWorktree(root: string, name: string): Promise<Worktree> {
  const folder = worktreeFolder(name);
  // A branch named `pi` leaves no room for `pi/…`.
  const branch = (await tipOf("refs/heads/pi", root)) ? `pi-${name}` : `pi/${name}`;
  const saved = readSaved(name);
  const worktree: Worktree = {
    root,
    name,
    folder,
    branch,
    head: saved.head ?? "",
    base: new Snapshots(folder, new Map(saved.base)),
    conflicts: [],
    carried: [],
    users: new Map(),
    origins: new Map(),
  };
  if (existsSync(folder) && saved.base) return worktree;
  const leftovers = existsSync(folder) ? await adoptOldFolder(worktree) : undefined;

  const earlier = await findEarlierWork(root, name, branch);
  const user = new Snapshots(root);
  await user.settle();
  worktree.head = (await tipOf("HEAD", root)) || (await commit(root, await git(["mktree"], root), "", "No files"));
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  // Detached, so that nothing the worker does with git moves a branch.
  await git(["worktree", "add", "--force", "--detach", "--no-checkout", folder, worktree.head], root);
  try {
    await git(["read-tree", "--no-sparse-checkout", worktree.head], folder);
    worktree.base = new Snapshots(folder, await copyFiles(user, folder));
    await hideUsersWork(worktree);
    await carryOver(worktree, earlier);
    if (leftovers) cpSync(leftovers.keptIn, folder, { recursive: true, force: false, verbatimSymlinks: true });
    await guardUsersWork(worktree);
    save(name, { ...saved, head: worktree.head, base: [...worktree.base.seen] });
  } catch (error) {
    await removeFolder(worktree);
    throw error;
  }
  return worktree;
}

/** Puts earlier work on the user's current files. Where markers cannot show a conflict, it stays on its old base. */
async function carryOver(worktree: Worktree, earlier: FileChange[]): Promise<void> {
  const { folder, base } = worktree;
  const plan = await planChanges(folder, earlier);
  worktree.carried = earlier.map(({ path }) => path);
  worktree.conflicts = [...plan.conflicts].flatMap(([path, kind]) => (kind === "marked" ? path : []));
  for (const change of earlier.filter(({ path }) => plan.conflicts.get(path) === "unmarked")) {
    const [before, after] = await sidesOf(
      { ...change, before: isKept(change.before) ? change.before : undefined },
      folder,
    );
    const file = join(folder, change.path);
    if (!plan.wanted.has(file)) throw new Error(ISOLATION_TEXT.mergeYourself(change.path, worktree.branch));
    plan.wanted.set(file, after);
    if (before) base.seen.set(change.path, { version: keep(before), size: 0, mtimeMs: 0, ctimeMs: 0 });
    else base.seen.delete(change.path);
  }
  carryOut(plan);
}

/** What the worker changed, by the path from the top. `written` count even if git ignores them. */
export async function findWork({ folder, base, carried }: Worktree, written: string[]): Promise<FileChange[]> {
  if ((await findRoot(folder)) !== folder) throw new Error(ISOLATION_TEXT.broken);
  const changes = await base.look([...new Set([...written, ...carried])]);
  const work = changes.map((change) => ({ ...change, path: relative(folder, change.path).replaceAll(sep, "/") }));
  refuse(
    ISOLATION_TEXT.badName,
    [...base.untracked].filter((path) => path.includes("\ufffd") && !statOf(join(folder, path))),
  );
  // Work inside a repository of its own would go with the folder.
  const links = (await listOfGit(["ls-files", "--stage", "-z"], folder)).flatMap((line) =>
    line.startsWith(REPOSITORY) ? line.slice(line.indexOf("\t") + 1) : [],
  );
  // git says nothing of one that was made in a folder which it tracks.
  const folders = new Set([...base.seen.keys(), ...work.map(({ path }) => path)].map((path) => dirname(path)));
  for (const path of folders) folders.add(dirname(path));
  const inner =
    [...folders].find((path) => path !== "." && existsSync(join(folder, path, ".git"))) ??
    work.find(({ after }) => after?.mode === REPOSITORY)?.path ??
    links.find((path) => existsSync(join(folder, path)) && readdirSync(join(folder, path)).length > 0);
  if (inner) throw new Error(ISOLATION_TEXT.inner(inner));
  refuse(
    ISOLATION_TEXT.tooLarge,
    work.flatMap(({ path, after }) => (isKept(after) ? [] : path)),
  );
  return work.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/**
 * Puts the work on the branch, as one commit on `head`. The user's uncommitted lines stay out of it where they can,
 * and their untracked files always. Returns a note on where those are.
 */
export async function saveWork({ root, name, folder, branch, head }: Worktree, work: FileChange[]): Promise<string[]> {
  const scratch = mkdtempSync(join(tmpdir(), "pi-subagent-index-"));
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  try {
    await git(["read-tree", "--no-sparse-checkout", head], folder, { env });
    const tracked = new Set(await listOfGit(["ls-tree", "-r", "--name-only", "-z", head], folder));
    const usersOwn = work.filter(({ path, before, after }) => before && after && !tracked.has(path));
    const lines: string[] = [];
    for (const change of work.filter((one) => !usersOwn.includes(one))) {
      const { path } = change;
      const [before, after] = await sidesOf(
        { ...change, before: isKept(change.before) ? change.before : undefined },
        folder,
      );
      if (!after) {
        lines.unshift(`0 ${"0".repeat(head.length)}\t${path}`);
        continue;
      }
      const committed = await quietGit(["cat-file", "--filters", `${head}:${path}`], { cwd: folder });
      const merged =
        before && !after.isLink && committed.exitCode === 0
          ? mergeLines(before.bytes, committed.bytes, after.bytes)
          : undefined;
      writeFileSync(join(scratch, "file"), merged?.isClean ? merged.bytes : after.bytes);
      const blob = await git(
        ["hash-object", "-w", after.isLink ? "--no-filters" : `--path=${path}`, join(scratch, "file")],
        folder,
      );
      lines.push(`${change.after?.mode} ${blob}\t${path}`);
    }
    await git(["update-index", "--add", "--replace", "-z", "--index-info"], folder, {
      env,
      input: nulSeparated(lines),
    });
    const tip = await commit(root, await git(["write-tree"], folder, { env }), head, WORK_MESSAGE);
    await git(["branch", "--force", branch, tip], root);
    save(name, { ...readSaved(name), tip, work });
    if (usersOwn.length === 0) return [];
    const [paths, keptIn] = [usersOwn.map(({ path }) => path), makeKeepingFolder(`untracked-${name}`)];
    for (const path of paths) cpSync(join(folder, path), join(keptIn, path), { verbatimSymlinks: true });
    return [ISOLATION_TEXT.offBranch(listFiles(paths), keptIn)];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives a branch to each of the worker's commits that has none. Returns the branches that hold its commits. */
export async function keepCommits({ root, folder, branch, head }: Worktree): Promise<string[]> {
  const visited = await git(["log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--"], folder).catch(() => "");
  const made = [...visited.matchAll(/^(\w+) (?:commit|cherry-pick|revert|merge|rebase)\b/gm)].flatMap(
    (match) => match[1] ?? [],
  );
  const commits = [...new Set([...made, await tipOf("HEAD", folder)])].filter((id) => id && id !== head);
  const branches = new Set<string>();
  for (const id of commits) {
    const holders = await git(
      ["for-each-ref", "--format=%(refname:short)", `--contains=${id}`, "refs/heads", "refs/remotes", "refs/tags"],
      root,
    );
    const name = holders.split("\n")[0] || `${branch}-${id.slice(0, 7)}`;
    if (!holders) await git(["branch", name, id], root);
    if (!holders || made.includes(id)) branches.add(name);
  }
  return [...branches];
}

/** Moves what git ignores, and is not part of `work`, to our store. Throws, and moves nothing, if that is too much. */
export async function keepLeftovers(
  { name, folder, base }: Worktree,
  work: FileChange[],
): Promise<Leftovers | undefined> {
  const known = new Set([...base.seen.keys(), ...work.map(({ path }) => path)]);
  const paths = [...base.ignored].filter((path) => !known.has(path));
  if (paths.length === 0) return undefined;
  let size = 0;
  for (const path of paths) size += await sizeOnDisk(join(folder, path));
  if (size > MAX_MOVED_BYTES) throw new Error(ISOLATION_TEXT.tooLarge);
  const keptIn = makeKeepingFolder(`ignored-${name}`);
  for (const path of paths) {
    mkdirSync(dirname(join(keptIn, path)), { recursive: true });
    renameSync(join(folder, path), join(keptIn, path));
  }
  return { paths, keptIn };
}

export async function removeFolder({ root, name, folder }: Worktree): Promise<void> {
  // Renamed first, so that a resumed worker never finds half of it.
  const doomed = `${folder}.${Date.now()}.removed`;
  renameSync(folder, doomed);
  // It goes first, since on a full disk nothing else can be written.
  try {
    await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    save(name, { ...readSaved(name), base: undefined });
    await git(["worktree", "remove", "--force", folder], root);
  }
}

/** Forgets work that has been applied. */
export async function removeBranch({ root, name, branch }: Worktree): Promise<void> {
  if (await tipOf(branch, root)) await git(["branch", "-D", branch], root);
  for (const file of readdirSync(storePath("isolated")))
    if (file.startsWith(`${name}.`)) rmSync(storePath("isolated", file), { force: true });
}

/** For a folder that stays: its next round starts from what it holds now. */
export const markApplied = ({ name, head, base }: Worktree): void => save(name, { head, base: [...base.seen] });
