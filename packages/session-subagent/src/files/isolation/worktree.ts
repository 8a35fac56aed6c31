// An isolated worker's folder: how it is opened, what counts as its work, and where all that it holds goes at the end.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { sizeOnDisk, writeWhole } from "../../host/files.ts";
import { worktreeFolder } from "../../host/paths.ts";
import type { FileChange } from "../../store/format.ts";
import { listFiles } from "../../text/content.ts";
import { carryOut, planChanges, refuse, sidesOf } from "../apply.ts";
import { findRoot, isRepository, nulSeparated, readStatus } from "../git.ts";
import { type Seen, Snapshots } from "../snapshots.ts";
import { contentOf, isChange, isKept, keep, makeKeepingFolder, readKept, statOf, storePath } from "../store.ts";
import {
  type Beginning,
  commit,
  git,
  linesOf,
  listRefs,
  listSubmodules,
  MAX_MOVED_BYTES,
  makeClone,
  tipOf,
} from "./clone.ts";
import { type Clone, diffTrees, notBefore, publish, scratchIndex } from "./replay.ts";

export interface Worktree extends Clone {
  name: string;
  /** The user's branch for work that is not applied. */
  branch: string;
  /** Its files as they were before the work. */
  base: Snapshots;
  /** The files in which an earlier round's work clashes with the user's. */
  conflicts: string[];
}

/**
 * Saved in our store for the next round. `base` is valid while the folder exists, and `work` while the branch is still
 * at `tip`.
 */
interface Saved extends Partial<Beginning> {
  base?: [string, Seen][];
  tip?: string;
  work?: FileChange[];
}

const TOO_LARGE = "too large to move";

const savedFile = (name: string): string => storePath("isolated", `${name}.json`);
export const readSaved = (name: string): Saved =>
  existsSync(savedFile(name)) ? JSON.parse(readFileSync(savedFile(name), "utf8")) : {};
export const save = (name: string, news: Saved): void =>
  writeWhole(savedFile(name), JSON.stringify({ ...readSaved(name), ...news }));

const keptSides = (change: FileChange, cwd: string): ReturnType<typeof sidesOf> =>
  sidesOf({ ...change, before: isKept(change.before) ? change.before : undefined }, cwd);

/**
 * The work that an earlier round left. It is read from the branch if our store lacks it, or the user has moved the
 * branch.
 */
async function findEarlierWork({ root, name, branch }: Worktree): Promise<FileChange[]> {
  const [tip, { tip: savedTip = "", work }] = [await tipOf(branch, root), readSaved(name)];
  const isWhole = work?.every(({ before, after }) => [before, after].every((side) => !side?.hash || readKept(side)));
  if (work && savedTip === tip && (isWhole || !tip)) return work;
  return tip ? diffTrees(root, `${tip}^`, tip) : [];
}

/** Builds the description of a worker's folder from what was saved of it. Nothing on disk changes. */
export async function worktreeFrom(root: string, name: string, saved: Saved): Promise<Worktree> {
  const { head = "", start = head, refs = [] } = saved;
  const folder = worktreeFolder(name);
  // git cannot have both a branch named `pi` and branches under `pi/`.
  const branch = (await tipOf("refs/heads/pi", root)) ? `pi-${name}` : `pi/${name}`;
  const base = new Snapshots(folder, new Map(saved.base), { isSkipped: isRepository });
  return { root, name, folder, branch, head, start, refs, base, conflicts: [] };
}

export const incompleteFolderError = (folder: string): Error =>
  new Error(`${folder} is left from an earlier round, and is not whole. Spawn a new worker`);

/**
 * Goes on from the folder or the work that an earlier round left under `name`, if there is any.
 * The files in the folder `leftovers` are added to a new clone.
 */
export async function openWorktree(root: string, name: string, leftovers?: string): Promise<Worktree> {
  const saved = readSaved(name);
  const earlier = await worktreeFrom(root, name, saved);
  const { folder, branch } = earlier;
  if (existsSync(folder)) {
    if (saved.base && saved.start) return earlier;
    throw incompleteFolderError(folder);
  }

  // The clone is built under another name. If pi is killed meanwhile, half a copy is then never taken for the worker's
  // work.
  const draft = `${folder}.part`;
  await rm(draft, { recursive: true, force: true });
  try {
    const clone = await makeClone(root, draft);
    const seen = new Map(clone.base);
    const work = await findEarlierWork(earlier);
    const conflicts = await carryOver(draft, seen, work);
    if (leftovers) cpSync(leftovers, draft, { recursive: true, force: false, verbatimSymlinks: true });
    save(name, { ...clone, base: [...seen], work, tip: await tipOf(branch, root) });
    renameSync(draft, folder);
    return { ...(await worktreeFrom(root, name, { ...clone, base: [...seen] })), conflicts };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Merges earlier work into a new clone, and returns the files with conflict markers. One that cannot take markers keeps
 * the worker's version.
 */
async function carryOver(folder: string, seen: Map<string, Seen>, earlier: FileChange[]): Promise<string[]> {
  const plan = await planChanges(folder, earlier);
  for (const change of earlier.filter(({ path }) => (plan.conflicts.get(path) ?? "marked") !== "marked")) {
    const [before, after] = await keptSides(change, folder);
    const file = join(folder, change.path);
    if (!plan.wanted.has(file))
      throw new Error(`its earlier work on ${change.path} cannot be carried over. Its last report says where that is`);
    plan.wanted.set(file, after);
    if (before) seen.set(change.path, { version: keep(before), size: 0, mtimeMs: 0, ctimeMs: 0 });
    else seen.delete(change.path);
  }
  carryOut(plan);
  return [...plan.conflicts].flatMap(([path, kind]) => (kind === "marked" ? path : []));
}

/**
 * A checkout or a reset that leaves the private commit takes the user's uncommitted work out of the folder.
 * That is not the worker's change, so those files are then compared with the user's last commit.
 */
async function spareUsersWork({ folder, head, start }: Worktree, work: FileChange[]): Promise<FileChange[]> {
  if (start === head || !(await git(["rev-list", "-1", "--ignore-missing", start, "^HEAD", "--"], folder))) return work;
  const users = new Map((await diffTrees(folder, head, start)).map(({ path, before }) => [path, before]));
  for (const change of work.filter(({ path }) => users.has(path))) {
    const { path } = change;
    const [committed] = await sidesOf({ path, before: users.get(path) }, folder, contentOf(join(folder, path)));
    change.before = committed && keep(committed);
  }
  return work.filter(isChange);
}

/**
 * What the worker changed, by the path from the top. A new file that git ignores counts only if it is among `written`.
 */
export async function findWork(worktree: Worktree, written: string[]): Promise<FileChange[]> {
  const { name, folder, base } = worktree;
  if ((await findRoot(folder)) !== folder) throw new Error("its folder is no longer a git repository");
  const carried = (readSaved(name).work ?? []).map(({ path }) => path);
  const named = new Set([...written, ...carried].filter((path) => !path.split("/").includes(".git")));
  const work: FileChange[] = [];
  for (const { path: file, before, after, isIgnored } of await base.scan([...named])) {
    const path = relative(folder, file).replaceAll(sep, "/");
    if (isIgnored && !before && !named.has(path)) base.seen.delete(path);
    else work.push({ path, before, after });
  }
  refuse(
    "the name is not UTF-8",
    [...base.untracked].filter((path) => path.includes("\ufffd") && !statOf(join(folder, path))),
  );
  // Work in a nested repository would be lost with the clone. git does not report one in a tracked folder, so we look
  // ourselves.
  const folders = new Set([...base.seen.keys()].map((path) => dirname(path)));
  for (const path of folders) folders.add(dirname(path));
  const isFilled = (path: string): boolean =>
    existsSync(join(folder, path)) && readdirSync(join(folder, path)).length > 0;
  const inner =
    [...folders].find((path) => path !== "." && isRepository(join(folder, path))) ??
    (await readStatus(folder)).untracked.find((path) => path.endsWith("/")) ??
    (await listSubmodules(folder)).find(isFilled);
  if (inner) throw new Error(`it changed ${inner}, which is a repository of its own`);
  refuse(
    TOO_LARGE,
    work.flatMap(({ path, after }) => (isKept(after) ? [] : path)),
  );
  return (await spareUsersWork(worktree, work)).sort((a, b) => (a.path < b.path ? -1 : 1));
}

const quote = (path: string): string => (/^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

/**
 * Unlike a cherry-pick, this command works on files with uncommitted changes. What no longer fits goes to `.rej` files.
 */
const applyCommand = (root: string, patch: string): string =>
  `\`git -C ${quote(root)} apply --reject --whitespace=nowarn ${quote(patch)}\``;

const describeUnapplied = (kind: "branch" | "stash", root: string, patch: string): string =>
  `It left a ${kind} that was not applied. To apply it: ${applyCommand(root, patch)}`;

async function writePatch({ folder }: Worktree, file: string, from: string, to: string): Promise<string> {
  await git(["diff-tree", "-p", "--binary", `--output=${file}`, from, to], folder);
  return file;
}

/**
 * Keeps work that is not applied: as plain files and a patch, which need nothing else, and on a branch if it may go
 * there.
 */
export async function saveWork(worktree: Worktree, work: FileChange[], worker: string): Promise<string> {
  const { root, name, folder, branch, start } = worktree;
  const keptIn = makeKeepingFolder(`unapplied-${name}`);
  async function treeOf(side: "before" | "after"): Promise<string> {
    const [files, env] = [join(keptIn, side), scratchIndex(folder)];
    mkdirSync(files);
    carryOut(
      await planChanges(
        files,
        work.flatMap(({ path, [side]: after }) => (after?.hash ? { path, after } : [])),
      ),
    );
    const pathsWhere = (isThere: boolean): string =>
      nulSeparated(work.flatMap((change) => (Boolean(change[side]?.hash) === isThere ? change.path : [])));
    await git(["read-tree", start], folder, { env });
    await git(["update-index", "--force-remove", "-z", "--stdin"], folder, { env, input: pathsWhere(false) });
    const there = { ...env, GIT_DIR: join(folder, ".git"), GIT_WORK_TREE: files };
    await git(["update-index", "--add", "--replace", "-z", "--stdin"], files, { env: there, input: pathsWhere(true) });
    return git(["write-tree", "--missing-ok"], folder, { env });
  }
  const [before, after] = [await treeOf("before"), await treeOf("after")];
  const patch = await writePatch(worktree, join(keptIn, "work.patch"), before, after);
  // The patch has it all, so a branch that cannot be made loses nothing.
  const made = await commit(folder, after, start, "The isolated worker's changes");
  const tip = await publish(worktree, made, branch).catch(() => undefined);
  if (!tip && (await tipOf(branch, root))) await git(["branch", "-D", branch], root);
  save(name, { tip, work });
  const places = `${tip ? `on git branch ${branch}, and ` : ""}in ${join(keptIn, "after")}`;
  return `Nothing was applied. The work is ${places}: resume ${worker} to finish and apply it, or ${applyCommand(root, patch)}`;
}

/**
 * Gives each of the worker's branches one in the user's repository, if it may go there. If anything else is left, such as
 * a stash, the whole repository is copied to our store. Returns notes on where it all is.
 */
export async function keepCommits(worktree: Worktree): Promise<string[]> {
  const { root, name, folder, branch, head, start, refs } = worktree;
  const ownCommits = (revisions: string[]): Promise<string> =>
    git(["rev-list", "-1", "--stdin", ...revisions], folder, { input: notBefore(worktree) });
  const last = await tipOf("HEAD", folder);
  const moved = (await listRefs(folder)).filter((ref) => !refs.includes(ref)).map((ref) => ref.split(" "));
  const tips = moved.filter(([, ref]) => ref?.startsWith("refs/heads/"));
  const hasOtherRefs = moved.length > tips.length;
  if (last && !tips.some(([id]) => id === last)) tips.push([last]);

  const published = new Map<string, string>();
  const held: string[] = [];
  for (const [id = "", ref] of tips) {
    if (!(await ownCommits([id]))) continue;
    const isFree = ref && !(await tipOf(ref, root)) && !refs.some((one) => one.endsWith(` ${ref}`));
    const target = isFree ? ref.slice("refs/heads/".length) : `${branch}-${id.slice(0, 7)}`;
    if (await publish(worktree, id, target).catch(() => undefined)) published.set(target, id);
    else held.push(id);
  }
  const notes = published.size > 0 ? [`Its commits are on git branch ${listFiles([...published.keys()])}`] : [];
  if (!hasOtherRefs && !(await ownCommits(["--all", "--reflog", "--not", ...published.values()]))) return notes;

  const keptIn = makeKeepingFolder(`commits-${name}`);
  cpSync(join(folder, ".git"), join(keptIn, "repository.git"), { recursive: true, verbatimSymlinks: true });
  const why =
    held.length > 0 ? "Some of its commits could not go on a branch without the user's uncommitted work. " : "";
  notes.push(
    `${why}Its repository is kept: \`git --git-dir ${quote(join(keptIn, "repository.git"))} log --all --reflog\``,
  );
  // The commits that the folder ended on are part of its work already.
  for (const id of held.filter((one) => one !== last)) {
    const fork = await git(["merge-base", start, id], folder).catch(() => head);
    notes.push(describeUnapplied("branch", root, await writePatch(worktree, join(keptIn, `${id}.patch`), fork, id)));
  }
  for (const id of linesOf(await git(["stash", "list", "--format=%H"], folder))) {
    const patch = join(keptIn, `${id}.patch`);
    const plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
    await git(["stash", "show", "--include-untracked", "--binary", ...plain, `--output=${patch}`, id], folder);
    notes.push(describeUnapplied("stash", root, patch));
  }
  return notes;
}

/** Moves what git ignores, and is not part of `work`, to our store. Throws, and moves nothing, if that is too much. */
export async function keepLeftovers(
  { name, folder }: Worktree,
  work: FileChange[],
): Promise<{ paths: string[]; keptIn: string } | undefined> {
  const known = new Set(work.map(({ path }) => path));
  const paths = (await readStatus(folder)).ignored.filter((path) => !known.has(path));
  if (paths.length === 0) return undefined;
  let size = 0;
  for (const path of paths) size += await sizeOnDisk(join(folder, path));
  if (size > MAX_MOVED_BYTES) throw new Error(TOO_LARGE);
  const keptIn = makeKeepingFolder(`ignored-${name}`);
  for (const path of paths) {
    mkdirSync(dirname(join(keptIn, path)), { recursive: true });
    renameSync(join(folder, path), join(keptIn, path));
  }
  return { paths, keptIn };
}

export async function removeFolder({ name, folder }: Worktree): Promise<void> {
  // Renamed first, so that a resumed worker never finds half of it.
  const doomed = `${folder}.${Date.now()}.removed`;
  renameSync(folder, doomed);
  // The folder is removed before the save, because on a full disk the save needs the room.
  await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
  save(name, { base: undefined, refs: undefined });
}

/** Forgets work that has been applied. */
export async function forgetWork({ root, name, branch }: Worktree): Promise<void> {
  if (await tipOf(branch, root)) await git(["branch", "-D", branch], root);
  rmSync(savedFile(name), { force: true });
}

/** For a folder that stays: its next round starts from what it holds now. */
export const markApplied = ({ name, base }: Worktree): void => save(name, { base: [...base.seen], work: undefined });
