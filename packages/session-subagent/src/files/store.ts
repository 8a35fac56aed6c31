// Our private store: the exact bytes of files that workers changed, and whatever undo or isolation took away.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, rmSync, type Stats } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { sweep, writeOnce } from "../host/files.ts";
import { realPath } from "../host/paths.ts";
import type { FileChange, FileVersion } from "../store/format.ts";

export const MAX_FILE_BYTES = 50_000_000;
const MAX_STORE_BYTES = 2_000_000_000;
export const LINK = "120000";
export const REPOSITORY = "160000";

export const storePath = (...parts: string[]): string => join(getAgentDir(), "snapshots", ...parts);

/** Where a pi that saves no session keeps its copies. Nothing can point to them once it has ended. */
const unsavedFolder = (pid: number | string = process.pid): string => storePath("unsaved", String(pid));
const removeUnsaved = (): void => void (statOf(unsavedFolder()) && rmSync(unsavedFolder(), { recursive: true }));
let isSessionSaved = true;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return Object(error).code === "EPERM";
  }
}

/** Readies the store for a session, and clears out in the background what has expired. */
export function openStore(isSaved: boolean): void {
  isSessionSaved = isSaved;
  process.off("exit", removeUnsaved);
  if (!isSaved) process.once("exit", removeUnsaved);
  void sweep(
    ["objects", "kept", "isolated", "journals", "edits"].map((name) => storePath(name)),
    MAX_STORE_BYTES,
  );
  void readdir(storePath("unsaved"))
    .then((pids) =>
      Promise.all(
        pids.filter((pid) => !isRunning(Number(pid))).map((pid) => rm(unsavedFolder(pid), { recursive: true })),
      ),
    )
    .catch(() => {});
}

/** Removes the copies of a session that is not saved, since nothing can be undone in it once it ends. */
export function closeStore(): void {
  process.off("exit", removeUnsaved);
  removeUnsaved();
}

/** An object with this ending holds the hash of an earlier content, and then the bytes that were added to it. */
const GROWN = ".grown";
const HASH_LENGTH = 64;

const objectPath = (name: string, isSaved = isSessionSaved): string =>
  join(isSaved ? storePath("objects") : unsavedFolder(), basename(name));

function readObject(hash: string): Buffer | undefined {
  const find = (name: string): string | undefined => [objectPath(name), objectPath(name, true)].find(existsSync);
  const tails: Buffer[] = [];
  for (let name = hash; ; ) {
    const [whole, grown] = [find(name), find(name + GROWN)];
    if (whole) return Buffer.concat([readFileSync(whole), ...tails.reverse()]);
    if (!grown) return undefined;
    const bytes = readFileSync(grown);
    tails.push(bytes.subarray(HASH_LENGTH));
    name = bytes.toString("latin1", 0, HASH_LENGTH);
  }
}

export interface Content {
  /** For a symbolic link, the path that it points to. */
  bytes: Buffer;
  isLink: boolean;
  permissions?: number;
  isShared?: boolean;
  folders?: number[];
}

export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Recorded paths have no links in them, so what lies behind one is another file. */
export const isBehindLink = (file: string): boolean => realPath(dirname(file)) !== dirname(file);

export function contentOf(file: string, stat = statOf(file)): Content | undefined {
  if (stat?.isSymbolicLink()) return { bytes: readlinkSync(file, "buffer"), isLink: true };
  return stat?.isFile()
    ? {
        bytes: readFileSync(file),
        isLink: false,
        permissions: stat.mode & 0o7777,
        isShared: stat.nlink > 1 || undefined,
      }
    : undefined;
}

export const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

const modeOf = (permissions = 0): string => (permissions & 0o100 ? "100755" : "100644");

/** A file as it was last kept. */
interface Earlier {
  version: FileVersion;
  size: number;
}

/**
 * If the file has only grown since `earlier`, as a log does, only its new end is stored. Throws if the store cannot be
 * written.
 */
export function keep({ bytes, isLink, permissions, isShared }: Content, earlier?: Earlier): FileVersion {
  const hash = hashOf(bytes);
  const [base, size] = [earlier?.version.hash, earlier?.size ?? 0];
  if (base && size > HASH_LENGTH && size < bytes.length && hashOf(bytes.subarray(0, size)) === base)
    writeOnce(objectPath(hash + GROWN), Buffer.concat([Buffer.from(base), bytes.subarray(size)]));
  else writeOnce(objectPath(hash), bytes);
  return isLink ? { mode: LINK, hash } : { mode: modeOf(permissions), hash, permissions, isShared };
}

/** Stands in for content that is not kept. A folder here is a repository of its own. */
export function stampOf(stat: Stats): FileVersion {
  if (stat.isDirectory()) return { mode: REPOSITORY, stamp: "repository" };
  return { mode: modeOf(stat.mode), permissions: stat.mode & 0o7777, stamp: `${stat.size}@${stat.mtimeMs}` };
}

/** Keeps the file's content if it can. Never throws. */
export function versionOf(file: string, stat = statOf(file), earlier?: Earlier): FileVersion | undefined {
  if (!stat) return undefined;
  try {
    const content = stat.size <= MAX_FILE_BYTES ? contentOf(file, stat) : undefined;
    return content ? keep(content, earlier) : stampOf(stat);
  } catch {
    return stampOf(stat);
  }
}

/** Undefined once the store has cleaned it up. */
export function readKept({ hash = "", mode, permissions, isShared, folders }: FileVersion): Content | undefined {
  const bytes = hash ? readObject(hash) : undefined;
  return bytes && { bytes, isLink: mode === LINK, permissions, isShared, folders };
}

/** Whether the content can be restored. A submodule's cannot: its id names a commit of another repository. */
export const isKept = (version?: FileVersion): boolean =>
  !version || ((version.hash ?? version.blob) !== undefined && version.mode !== REPOSITORY);

export const hasSameContent = (a?: FileVersion, b?: FileVersion): boolean =>
  a?.hash === b?.hash && a?.blob === b?.blob && a?.stamp === b?.stamp;

export const isChange = ({ before, after }: FileChange): boolean =>
  !hasSameContent(before, after) || before?.mode !== after?.mode || before?.permissions !== after?.permissions;

/** Makes a folder in which the user finds, under their own names, files that we took away. */
export function makeKeepingFolder(label: string): string {
  mkdirSync(storePath("kept"), { recursive: true, mode: 0o700 });
  return mkdtempSync(storePath("kept", `${label}-`));
}
