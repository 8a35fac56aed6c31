// Makes recorded changes in a folder, for undo and for isolation: in every file or in none, and destroying nothing.

import {
  chmodSync,
  lstatSync,
  readdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathWithin, realPath } from "../host/paths.ts";
import type { FileChange, FileVersion } from "../store/format.ts";
import { listFiles } from "../text/content.ts";
import { foldersOf, makeFolder, permissionsOf, pruneFolders, withFolders } from "./folders.ts";
import { findRoot, quietGit } from "./git.ts";
import { mergeLines } from "./merge.ts";
import {
  type Content,
  contentOf,
  isBehindLink,
  keep,
  LINK,
  MAX_FILE_BYTES,
  makeKeepingFolder,
  readKept,
  stampOf,
  statOf,
} from "./store.ts";

type Side = Content | undefined;
/** By absolute path. Undefined where there is no file. */
type Contents = Map<string, Side>;

export const isSame = (a: Side, b: Side): boolean =>
  a && b ? a.isLink === b.isLink && a.bytes.equals(b.bytes) : a === b;

const isIdentical = (a: Side, b: Side): boolean => isSame(a, b) && a?.permissions === b?.permissions;

export function refuse(reason: string, paths: string[]): void {
  if (paths.length > 0) throw new Error(`${reason}: ${listFiles(paths)}`);
}

/**
 * The file's content before and after a change. A git blob may differ from the file on disk by git's filters and line
 * endings, so it is given the form that matches `now`, the file as it is.
 */
export async function sidesOf(change: FileChange, cwd: string, now?: Content): Promise<[Side, Side]> {
  async function readBlob({ mode, blob = "" }: FileVersion, isFiltered: boolean): Promise<Side> {
    const isLink = mode === LINK;
    const root = (await findRoot(cwd)) ?? cwd;
    const form =
      isFiltered && !isLink ? ["--filters", `--path=${relative(root, resolve(cwd, change.path))}`] : ["blob"];
    const { exitCode, bytes } = await quietGit(["cat-file", ...form, blob], { cwd: root });
    // git records only whether a file is executable, so the other permissions come from the file as it is.
    const rest = (now?.permissions ?? 0o644) & ~0o111;
    const permissions = isLink ? undefined : mode === "100755" ? rest | ((rest & 0o444) >> 2) : rest;
    return exitCode === 0 ? { bytes, isLink, permissions } : undefined;
  }
  async function load(version: FileVersion | undefined, isFiltered: boolean): Promise<Side> {
    const content = version && (version.blob ? await readBlob(version, isFiltered) : readKept(version));
    if (version && !content) refuse("the content is no longer kept", [change.path]);
    return content;
  }
  const both = (isFiltered: boolean): Promise<[Side, Side]> =>
    Promise.all([load(change.before, isFiltered), load(change.after, isFiltered)]);

  const [before, after] = await both(false);
  if (!(change.before?.blob ?? change.after?.blob) || (now && isSame(now, before))) return [before, after];
  const checkedOut = await both(true);
  if (!now || !before || isSame(now, checkedOut[0])) return checkedOut;
  const lostCrlf = now.bytes.includes("\r\n") && !before.bytes.includes("\r\n") && !now.bytes.includes(0);
  const withCrlf = (side: Side): Side =>
    side && { ...side, bytes: Buffer.from(side.bytes.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1") };
  return lostCrlf ? [withCrlf(before), withCrlf(after)] : [before, after];
}

/**
 * Makes the change from `before` to `after` in `now`. On a conflict the content gets markers if it can, or else stays
 * as it is.
 */
function mergeChange(before: Side, after: Side, now: Side): { content: Side; conflict?: "marked" | "unmarked" } {
  const permissions =
    now && after && !now.isLink && !after.isLink && before?.permissions === after.permissions
      ? now.permissions
      : after?.permissions;
  const isShared = before?.isShared === after?.isShared ? now?.isShared : after?.isShared;
  if (isSame(now, before) || isSame(now, after)) return { content: after && { ...after, permissions, isShared } };
  if (!now || !after || now.isLink || before?.isLink || after.isLink) return { content: now, conflict: "unmarked" };
  const merged = isSame(before, after)
    ? { bytes: now.bytes, isClean: true }
    : mergeLines(before?.bytes ?? Buffer.alloc(0), now.bytes, after.bytes);
  if (!merged || (!before && merged.isClean)) return { content: now, conflict: "unmarked" };
  return {
    content: { bytes: merged.bytes, isLink: false, permissions, isShared },
    conflict: merged.isClean ? undefined : "marked",
  };
}

export interface Plan {
  cwd: string;
  present: Contents;
  wanted: Contents;
  /** By the paths of the changes. A `lost` one needs content that is no longer kept. */
  conflicts: Map<string, "marked" | "unmarked" | "lost">;
}

const readNow = (file: string): Side => (isBehindLink(file) ? undefined : contentOf(file));

/** Whether something that stays stands where `file`, or one of its folders, must go. */
function isBlocked(file: string, wanted: Contents): boolean {
  const stays = (path: string): boolean => !wanted.has(path) || wanted.get(path) !== undefined;
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if (statOf(folder)?.isDirectory() === false && stays(folder)) return true;
  }
  const holdsAny = (folder: string): boolean =>
    readdirSync(folder, { withFileTypes: true }).some((one) =>
      (one.isDirectory() ? holdsAny : stays)(join(folder, one.name)),
    );
  const stat = isBehindLink(file) ? undefined : statOf(file);
  return stat !== undefined && !stat.isFile() && !stat.isSymbolicLink() && (!stat.isDirectory() || holdsAny(file));
}

/** Whether any of `changes` can be made in `content`, and would alter it. */
export async function wouldChange(content: Content, changes: FileChange[], cwd: string): Promise<boolean> {
  for (const change of changes) {
    const merged = mergeChange(...(await sidesOf(change, cwd, content)), content);
    if (!merged.conflict && !isSame(merged.content, content)) return true;
  }
  return false;
}

/**
 * What `changes`, made in their order, would do to the files as they are now. A file in conflict gets markers, or is
 * left.
 */
export async function planChanges(
  folder: string,
  changes: FileChange[],
  { leavesConflicts = false } = {},
): Promise<Plan> {
  const cwd = realPath(folder);
  const plan: Plan = { cwd, present: new Map(), wanted: new Map(), conflicts: new Map() };
  for (const change of changes) {
    const file = resolve(cwd, change.path);
    const stat = statOf(file);
    // With only a stamp there is no content to merge, so the change applies only if the file still matches that stamp.
    const isAsStamped = stat && change.before?.stamp === stampOf(stat).stamp;
    if ((stat?.size ?? 0) > MAX_FILE_BYTES || (change.before?.stamp && !isAsStamped)) {
      plan.conflicts.set(change.path, "unmarked");
      continue;
    }
    if (!plan.present.has(file)) plan.present.set(file, readNow(file));
    const now = plan.wanted.has(file) ? plan.wanted.get(file) : plan.present.get(file);
    const sides = await sidesOf(isAsStamped ? { ...change, before: undefined } : change, cwd, now).catch(
      () => undefined,
    );
    if (!sides) {
      plan.conflicts.set(change.path, "lost");
      continue;
    }
    const { content, conflict } = mergeChange(isAsStamped ? now : sides[0], sides[1], now);
    plan.wanted.set(file, content);
    if (conflict) plan.conflicts.set(change.path, conflict);
  }
  for (const path of leavesConflicts ? plan.conflicts.keys() : []) plan.wanted.delete(resolve(cwd, path));
  for (const { path } of changes) {
    const file = resolve(cwd, path);
    if (!plan.wanted.get(file) || !isBlocked(file, plan.wanted)) continue;
    plan.conflicts.set(path, "unmarked");
    plan.wanted.delete(file);
  }
  return plan;
}

function create(file: string, { bytes, isLink, permissions = 0o644, folders }: Content): void {
  // Only empty folders can be left here.
  if (statOf(file)?.isDirectory()) rmSync(file, { recursive: true });
  makeFolder(dirname(file), folders);
  if (isLink) symlinkSync(bytes, file);
  else writeFileSync(file, bytes, { mode: permissions, flag: "wx" });
  if (!isLink) chmodSync(file, permissions);
}

/**
 * Writes in place, so that the owner and hard links stay. It shortens the file only if `isFinal`, so that a rollback
 * finds room on a full disk.
 */
function overwrite(file: string, { bytes, permissions = 0o644 }: Content, isFinal: boolean): void {
  const mode = lstatSync(file).mode & 0o7777;
  if (!(mode & 0o200)) chmodSync(file, mode | 0o200);
  writeFileSync(file, bytes, { flag: "r+" });
  if (isFinal) truncateSync(file, bytes.length);
  if ((lstatSync(file).mode & 0o7777) !== permissions) chmodSync(file, permissions);
}

/** Synchronous, so that no worker's edit comes between two files. */
function write(edits: { file: string; from: Side; to: Side }[], cwd: string, since?: number): void {
  const startedAt = Date.now();
  // A hard link that the change made must be broken, or the file's other name would change too.
  const isInPlace = ({ from, to }: (typeof edits)[number]): boolean =>
    Boolean(from && to && !from.isLink && !to.isLink && (to.isShared || !from.isShared));
  const [inPlace, others] = [edits.filter(isInPlace), edits.filter((edit) => !isInPlace(edit))];
  // A renamed folder keeps its creation time, so its age cannot show whether the user had it before.
  const mayBeRenamed = others.some(({ file, to }) => to && !statOf(dirname(file)));
  const rollbacks: (() => void)[] = [];
  try {
    // Removals go first: a file may take the place of a folder.
    for (const { file, from } of others) {
      if (!from) continue;
      unlinkSync(file);
      rollbacks.push(() => create(file, from));
    }
    for (const { file, to } of others) {
      if (!to) continue;
      rollbacks.push(() => {
        if (statOf(file)?.isDirectory() === false) unlinkSync(file);
        pruneFolders(file, cwd, startedAt);
      });
      create(file, to);
    }
    for (const { file, from, to } of inPlace) {
      if (from) rollbacks.push(() => void (isIdentical(contentOf(file), from) || overwrite(file, from, true)));
      if (to) overwrite(file, to, false);
    }
    for (const { file, to } of inPlace) if (to && lstatSync(file).size > to.bytes.length) overwrite(file, to, true);
  } catch (error) {
    for (const rollBack of rollbacks.reverse()) rollBack();
    throw error;
  }
  for (const { file, to } of others) if (!to) pruneFolders(file, cwd, mayBeRenamed ? 0 : since);
}

/** The files that a plan would really change. */
export const changedBy = ({ present, wanted }: Plan): { file: string; from: Side; to: Side }[] =>
  [...wanted]
    .map(([file, to]) => ({ file, from: present.get(file), to }))
    .filter(({ from, to }) => !isIdentical(from, to));

export const describeCopies = (folder: string): string => `Copies of the files that were replaced are in ${folder}`;

export interface Applied {
  /** By absolute path. */
  changes: FileChange[];
  /** The folder with a copy of each file that was removed or replaced. */
  keptIn?: string;
}

/**
 * Carries out a plan, conflicts' markers included. `label` names the folder for the copies: with none, none are made.
 * A folder from before `since` stays when its last file goes.
 */
export function carryOut(plan: Plan, label?: string, since?: number): Applied {
  const [cwd, edits] = [plan.cwd, changedBy(plan)];
  refuse(
    "these changed just now",
    edits.flatMap(({ file, from }) => (isSame(readNow(file), from) ? [] : relative(cwd, file))),
  );

  const changes = edits.map(({ file, from, to }) => ({
    path: file,
    before: from && withFolders(keep(from), to ? [] : foldersOf(file, cwd).map(permissionsOf)),
    after: to && keep(to),
  }));
  const keptIn = label && edits.some(({ from }) => from) ? makeKeepingFolder(label) : undefined;
  for (const { file, from } of edits) {
    if (keptIn && from) create(join(keptIn, pathWithin(cwd, file) ?? join("outside", file.replace(":", ""))), from);
  }
  try {
    write(edits, cwd, since);
  } catch (error) {
    throw new Error(`${(error as Error).message}${keptIn ? `. ${describeCopies(keptIn)}` : ""}`);
  }
  return { changes, keptIn };
}
