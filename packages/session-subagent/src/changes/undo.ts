// Takes a worker's changes back out of the work tree, all of them or none, and keeps what others have done since.

import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { FileChange, FileVersion } from "../branch/format.ts";
import { listFiles } from "../text/content.ts";
import { realPath } from "./paths.ts";
import { findRepository, isKept, quietGit, statOf } from "./store.ts";

interface Content {
  /** A link's are its target. */
  bytes: Buffer;
  isLink: boolean;
  permissions?: number;
}

/** By absolute path. Undefined where there is no file. */
type Contents = Map<string, Content | undefined>;

/** The recorded paths have no links in them, so what lies behind one is another file. */
const isBehindLink = (file: string): boolean => realPath(dirname(file)) !== dirname(file);

function contentOf(file: string): Content | undefined {
  const stat = isBehindLink(file) ? undefined : statOf(file);
  if (stat?.isSymbolicLink()) return { bytes: readlinkSync(file, "buffer"), isLink: true };
  return stat?.isFile() ? { bytes: readFileSync(file), isLink: false, permissions: stat.mode & 0o7777 } : undefined;
}

const isSame = (a?: Content, b?: Content): boolean =>
  a && b ? a.isLink === b.isLink && a.bytes.equals(b.bytes) : a === b;

/** Removes the folders that this leaves empty too, as git does. */
function remove(file: string, cwd: string): void {
  unlinkSync(file);
  try {
    for (let folder = dirname(file); folder !== cwd; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // That one is not empty.
  }
}

function write(file: string, { bytes, isLink, permissions }: Content): void {
  if (isBehindLink(file)) throw new Error(`${dirname(file)} is now behind a link`);
  mkdirSync(dirname(file), { recursive: true });
  if (isLink) symlinkSync(bytes, file);
  else writeFileSync(file, bytes);
  if (!isLink && permissions !== undefined) chmodSync(file, permissions);
}

function put(contents: Contents, cwd: string): void {
  // Removals go first: a file may take the place of a folder.
  for (const [file, content] of contents) {
    const now = contentOf(file);
    if (now && (!content || content.isLink || now.isLink)) remove(file, cwd);
  }
  for (const [file, content] of contents) {
    const now = contentOf(file);
    if (content && !(isSame(now, content) && now?.permissions === content.permissions)) write(file, content);
  }
}

/** Synchronous, so that no worker's edit comes between two files. */
export function replaceAll(present: Contents, wanted: Contents, cwd: string): void {
  try {
    put(wanted, cwd);
  } catch (error) {
    put(present, cwd);
    throw error;
  }
}

const CONFLICT = Symbol("conflict");
const NOT_KEPT = "the content was not kept";
const CHANGED = "those lines have changed since";

type Side = Content | undefined;

function refuse(reason: string, changes: FileChange[]): void {
  if (changes.length > 0) throw new Error(`${reason}: ${listFiles(changes.map(({ path }) => path))}`);
}

async function gitBytes(args: string[], cwd: string): Promise<Buffer | undefined> {
  const { exitCode, bytes } = await quietGit(args, { cwd });
  return exitCode === 0 ? bytes : undefined;
}

async function merge(now: Buffer, after: Buffer, before: Buffer): Promise<Buffer | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "pi-subagent-undo-"));
  try {
    for (const [name, bytes] of Object.entries({ now, after, before })) writeFileSync(join(folder, name), bytes);
    return await gitBytes(["merge-file", "--stdout", "now", "after", "before"], folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The file before and after the change, in the form that it has on disk: git may have stored it cleaned. */
async function sidesOf(change: FileChange, file: string, root: string, now: Side): Promise<[Side, Side]> {
  async function load(version: FileVersion | undefined, isFiltered: boolean): Promise<Side> {
    if (!version) return undefined;
    const isLink = version.mode === "120000";
    const form = isFiltered && !isLink ? ["--filters", `--path=${relative(root, file)}`] : ["blob"];
    const bytes = await gitBytes(["cat-file", ...form, version.blob ?? ""], root);
    if (!bytes) refuse(NOT_KEPT, [change]);
    return bytes && { bytes, isLink };
  }
  const both = (isFiltered: boolean): Promise<[Side, Side]> =>
    Promise.all([load(change.before, isFiltered), load(change.after, isFiltered)]);
  const [before, after] = await both(false);
  if (now && isSame(now, after)) return [before, after];
  const checkedOut = await both(true);
  if (!now || !after || isSame(now, checkedOut[1])) return checkedOut;
  const lostCrlf = now.bytes.includes("\r\n") && !after.bytes.includes("\r\n") && !now.bytes.includes(0);
  const withCrlf = (side: Side): Side =>
    side && { ...side, bytes: Buffer.from(side.bytes.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1") };
  return lostCrlf ? [withCrlf(before), withCrlf(after)] : [before, after];
}

/** Git records only whether a file may be run. The other permissions stay as they are. */
function permissionsFor({ before, after }: FileChange, now: Side): number | undefined {
  if (now && before?.mode === after?.mode) return now.permissions;
  const present = now?.permissions;
  if (before?.mode !== "100755") return present && present & ~0o111;
  return present ? present | ((present & 0o444) >> 2) : 0o755;
}

async function revert(change: FileChange, file: string, root: string, now: Side): Promise<Side | typeof CONFLICT> {
  const [before, after] = await sidesOf(change, file, root, now);
  const permissions = permissionsFor(change, now);
  if (isSame(now, after) || isSame(now, before)) return before && { ...before, permissions };
  if (!now || !before || !after || now.isLink || before.isLink || after.isLink) return CONFLICT;
  const bytes = isSame(before, after) ? now.bytes : await merge(now.bytes, after.bytes, before.bytes);
  return bytes ? { bytes, isLink: false, permissions } : CONFLICT;
}

/** Reverts `changes`, which are oldest first, or throws the reason and changes nothing. */
export async function undoChanges(
  folder: string,
  changes: FileChange[],
  holderOf: (file: string) => string | undefined,
): Promise<void> {
  const cwd = realPath(folder);
  const root = (await findRepository(cwd))?.root;
  if (!root) throw new Error("this is not a git repository");
  const fileOf = ({ path }: FileChange): string => resolve(cwd, path);
  const unsure = changes.filter(({ alsoRunning }) => alsoRunning?.length);
  const others = new Set(unsure.flatMap(({ alsoRunning }) => alsoRunning ?? []));
  refuse(`the change may be ${[...others].join("'s or ")}'s`, unsure);
  const unkept = changes.filter(({ before, after }) => !isKept(before) || !isKept(after));
  refuse(NOT_KEPT, unkept);

  const present: Contents = new Map(changes.map(fileOf).map((file) => [file, contentOf(file)]));
  const wanted = new Map(present);
  const conflicts: FileChange[] = [];
  for (const change of changes.toReversed()) {
    const reverted = await revert(change, fileOf(change), root, wanted.get(fileOf(change)));
    if (reverted === CONFLICT) conflicts.unshift(change);
    else wanted.set(fileOf(change), reverted);
  }

  const held = changes.filter((change) => holderOf(fileOf(change)));
  refuse(`${[...new Set(held.map(fileOf).map(holderOf))].join(" or ")} is running, and holds`, held);
  const overtaken = changes.filter((change) => !isSame(contentOf(fileOf(change)), present.get(fileOf(change))));
  refuse(CHANGED, [...conflicts, ...overtaken]);
  replaceAll(present, wanted, cwd);
}
