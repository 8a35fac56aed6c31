// An isolated worker's folder: how it is opened, what counts as its work, and where all that it holds goes at the end.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { sizeOnDisk, writeWhole } from "../../host/files.ts";
import { worktreeFolder } from "../../host/paths.ts";
import type { FileChange } from "../../store/format.ts";
import { listFiles } from "../../text/content.ts";
import { carryOut, planChanges, refuse, sidesOf } from "../apply.ts";
import { findRoot, nulSeparated, readStatus } from "../git.ts";
import { type Seen, Snapshots } from "../snapshots.ts";
import { contentOf, isChange, isKept, keep, makeKeepingFolder, readKept, statOf, storePath } from "../store.ts";
import { ISOLATION_TEXT } from "../wording.ts";
import {
  type Beginning,
  commit,
  git,
  isRepository,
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

/** What outlasts pi, in our store: `base` while the folder exists, and `work` while the branch, if any, stays at `tip`. */
interface Saved extends Partial<Beginning> {
  base?: [string, Seen][];
  tip?: string;
  work?: FileChange[];
}

const savedFile = (name: string): string => storePath("isolated", `${name}.json`);
const readSaved = (name: string): Saved =>
  existsSync(savedFile(name)) ? JSON.parse(readFileSync(savedFile(name), "utf8")) : {};
const save = (name: string, news: Saved): void =>
  writeWhole(savedFile(name), JSON.stringify({ ...readSaved(name), ...news }));

const keptSides = (change: FileChange, cwd: string): ReturnType<typeof sidesOf> =>
  sidesOf({ ...change, before: isKept(change.before) ? change.before : undefined }, cwd);

/** The work that an earlier round left. The branch alone serves if it is from 0.1.0, or the user has moved it. */
async function findEarlierWork({ root, name, branch }: Worktree): Promise<FileChange[]> {
  const [tip, { tip: savedTip = "", work }] = [await tipOf(branch, root), readSaved(name)];
  const isWhole = work?.every(({ before, after }) => [before, after].every((side) => !side?.hash || readKept(side)));
  if (work && savedTip === tip && (isWhole || !tip)) return work;
  return tip ? diffTrees(root, `${tip}^`, tip) : [];
}

/** 0.1.0 and 0.2.0 used a git worktree. Its work becomes an earlier round's. Returns the folder with its ignored files. */
async function retireOldFolder(worktree: Worktree, hasBase: boolean): Promise<string | undefined> {
  const { root, name, folder, branch, head } = worktree;
  let work: FileChange[];
  if (hasBase) {
    work = await findWork(worktree, []);
    const visited = linesOf(await git(["rev-list", "--walk-reflogs", "HEAD", "--"], folder));
    const loose = linesOf(await git(["rev-list", "HEAD", ...visited, "--not", head, "--branches", "--"], folder));
    for (const id of loose.length > 0 ? linesOf(await git(["merge-base", "--independent", ...loose], folder)) : [])
      await git(["branch", `${branch}-${id.slice(0, 7)}`, id], root);
  } else {
    // 0.1.0 kept the starting point on the branch. git writes the index last: without it, the checkout was cut short.
    const base = await tipOf(`${branch}^`, root);
    const index = await git(["rev-parse", "--path-format=absolute", "--git-path", "index"], folder);
    if (!base || !existsSync(index)) throw new Error(ISOLATION_TEXT.leftOver(folder));
    await git(["add", "--all", "--sparse"], folder);
    work = await diffTrees(root, base, await git(["write-tree"], folder));
  }
  save(name, { tip: await tipOf(branch, root), work });
  const leftovers = await keepLeftovers(worktree, work);
  await removeFolder(worktree);
  await git(["worktree", "remove", "--force", folder], root);
  return leftovers?.keptIn;
}

/** Goes on from the folder or the work that an earlier round left under `name`, if there is any. */
export async function openWorktree(root: string, name: string): Promise<Worktree> {
  const folder = worktreeFolder(name);
  // A branch named `pi` leaves no room for `pi/…`.
  const branch = (await tipOf("refs/heads/pi", root)) ? `pi-${name}` : `pi/${name}`;
  const open = ({ head = "", start = head, refs = [], base }: Saved, conflicts: string[] = []): Worktree => {
    const snapshots = new Snapshots(folder, new Map(base), { isSkipped: isRepository });
    return { root, name, folder, branch, head, start, refs, base: snapshots, conflicts };
  };
  const saved = readSaved(name);
  let leftovers: string | undefined;
  if (existsSync(folder)) {
    if (saved.base && saved.start) return open(saved);
    if (!statOf(join(folder, ".git"))?.isFile()) throw new Error(ISOLATION_TEXT.leftOver(folder));
    leftovers = await retireOldFolder(open(saved), saved.base !== undefined);
  }

  // It gets its name only when it is whole, so that a kill never leaves half a copy to pass for work.
  const draft = `${folder}.part`;
  await rm(draft, { recursive: true, force: true });
  try {
    const clone = await makeClone(root, draft);
    const seen = new Map(clone.base);
    const work = await findEarlierWork(open(saved));
    const conflicts = await carryOver(draft, seen, work);
    if (leftovers) cpSync(leftovers, draft, { recursive: true, force: false, verbatimSymlinks: true });
    save(name, { ...clone, base: [...seen], work, tip: await tipOf(branch, root) });
    renameSync(draft, folder);
    return open({ ...clone, base: [...seen] }, conflicts);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Puts earlier work on the user's current files, and returns those with markers. Any other conflict stays on its old base. */
async function carryOver(folder: string, seen: Map<string, Seen>, earlier: FileChange[]): Promise<string[]> {
  const plan = await planChanges(folder, earlier);
  for (const change of earlier.filter(({ path }) => (plan.conflicts.get(path) ?? "marked") !== "marked")) {
    const [before, after] = await keptSides(change, folder);
    const file = join(folder, change.path);
    if (!plan.wanted.has(file)) throw new Error(ISOLATION_TEXT.mergeYourself(change.path));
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

/** What the worker changed, by the path from the top. A new file that git ignores counts only if it is among `written`. */
export async function findWork(worktree: Worktree, written: string[]): Promise<FileChange[]> {
  const { name, folder, base } = worktree;
  if ((await findRoot(folder)) !== folder) throw new Error(ISOLATION_TEXT.broken);
  const carried = (readSaved(name).work ?? []).map(({ path }) => path);
  const named = new Set([...written, ...carried].filter((path) => !path.split("/").includes(".git")));
  const work: FileChange[] = [];
  for (const { path: file, before, after, isIgnored } of await base.look([...named])) {
    const path = relative(folder, file).replaceAll(sep, "/");
    if (isIgnored && !before && !named.has(path)) base.seen.delete(path);
    else work.push({ path, before, after });
  }
  refuse(
    ISOLATION_TEXT.badName,
    [...base.untracked].filter((path) => path.includes("\ufffd") && !statOf(join(folder, path))),
  );
  // Work inside a repository of its own would go with the folder. git says nothing of one in a folder that it tracks.
  const folders = new Set([...base.seen.keys()].map((path) => dirname(path)));
  for (const path of folders) folders.add(dirname(path));
  const isFilled = (path: string): boolean =>
    existsSync(join(folder, path)) && readdirSync(join(folder, path)).length > 0;
  const inner =
    [...folders].find((path) => path !== "." && isRepository(join(folder, path))) ??
    (await readStatus(folder)).untracked.find((path) => path.endsWith("/")) ??
    (await listSubmodules(folder)).find(isFilled);
  if (inner) throw new Error(ISOLATION_TEXT.inner(inner));
  refuse(
    ISOLATION_TEXT.tooLarge,
    work.flatMap(({ path, after }) => (isKept(after) ? [] : path)),
  );
  return (await spareUsersWork(worktree, work)).sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function writePatch({ folder }: Worktree, file: string, from: string, to: string): Promise<string> {
  await git(["diff-tree", "-p", "--binary", `--output=${file}`, from, to], folder);
  return file;
}

/** Keeps work that is not applied: as plain files and a patch, which need nothing else, and on a branch if it may go there. */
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
  return ISOLATION_TEXT.unapplied(tip && branch, join(keptIn, "after"), worker, root, patch);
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
  const notes = published.size > 0 ? [ISOLATION_TEXT.commits(listFiles([...published.keys()]))] : [];
  if (!hasOtherRefs && !(await ownCommits(["--all", "--reflog", "--not", ...published.values()]))) return notes;

  const keptIn = makeKeepingFolder(`commits-${name}`);
  cpSync(join(folder, ".git"), join(keptIn, "repository.git"), { recursive: true, verbatimSymlinks: true });
  notes.push(ISOLATION_TEXT.repository(join(keptIn, "repository.git"), held.length > 0));
  // The commits that the folder ended on are part of its work already.
  for (const id of held.filter((one) => one !== last)) {
    const fork = await git(["merge-base", start, id], folder).catch(() => head);
    notes.push(ISOLATION_TEXT.aside("branch", root, await writePatch(worktree, join(keptIn, `${id}.patch`), fork, id)));
  }
  for (const id of linesOf(await git(["stash", "list", "--format=%H"], folder))) {
    const patch = join(keptIn, `${id}.patch`);
    const plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];
    await git(["stash", "show", "--include-untracked", "--binary", ...plain, `--output=${patch}`, id], folder);
    notes.push(ISOLATION_TEXT.aside("stash", root, patch));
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
  if (size > MAX_MOVED_BYTES) throw new Error(ISOLATION_TEXT.tooLarge);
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
  // It goes first, since on a full disk nothing else can be written.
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
