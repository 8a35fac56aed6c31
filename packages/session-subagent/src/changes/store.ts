// Our private store: the exact bytes of files that workers changed, and whatever undo or isolation took away.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import type { FileChange, FileLog, FileVersion } from "../branch/format.ts";
import { sweep, writeOnce } from "../host/files.ts";
import { realPath } from "../host/paths.ts";

export const MAX_FILE_BYTES = 50_000_000;
const MAX_STORE_BYTES = 2_000_000_000;
export const LINK = "120000";
export const REPOSITORY = "160000";

export const storePath = (...parts: string[]): string => join(getAgentDir(), "snapshots", ...parts);

export const sweepStore = (): Promise<void> =>
  sweep(
    ["objects", "kept", "isolated"].map((name) => storePath(name)),
    MAX_STORE_BYTES,
  );

export interface Content {
  /** A link's are its target. */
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

export function keep({ bytes, isLink, permissions, isShared }: Content): FileVersion {
  const hash = hashOf(bytes);
  writeOnce(storePath("objects", hash), bytes);
  return isLink ? { mode: LINK, hash } : { mode: modeOf(permissions), hash, permissions, isShared };
}

/** Stands in for content that is not kept. A folder here is a repository of its own. */
export function stampOf(stat: Stats): FileVersion {
  if (stat.isDirectory()) return { mode: REPOSITORY, stamp: "repository" };
  return { mode: modeOf(stat.mode), permissions: stat.mode & 0o7777, stamp: `${stat.size}@${stat.mtimeMs}` };
}

/** Keeps the file's content if it can. Never throws. */
export function versionOf(file: string, stat = statOf(file)): FileVersion | undefined {
  if (!stat) return undefined;
  try {
    const content = stat.size <= MAX_FILE_BYTES ? contentOf(file, stat) : undefined;
    return content ? keep(content) : stampOf(stat);
  } catch {
    return stampOf(stat);
  }
}

/** Undefined once the store has cleaned it up. */
export function readKept({ hash = "", mode, permissions, isShared, folders }: FileVersion): Content | undefined {
  const file = storePath("objects", basename(hash));
  return hash && existsSync(file)
    ? { bytes: readFileSync(file), isLink: mode === LINK, permissions, isShared, folders }
    : undefined;
}

/** A submodule's id names a commit of another repository. */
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

export const isRevertible = ({ before, after, alsoRunning }: FileChange): boolean =>
  !alsoRunning?.length && isKept(before) && isKept(after);

/** Whether undo has something to take back, or to say that it could not follow. */
export const concernsUndo = (log: FileLog): boolean => log.changes.length > 0 || log.hasUnfollowed === true;
