// The folders that come and go with files. git knows nothing of them.

import { chmodSync, mkdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { FileVersion } from "../store/format.ts";
import { statOf } from "./store.ts";

const USUAL_PERMISSIONS = 0o755;
/** The clock that dates files lags by up to this much. */
export const CLOCK_LAG_MS = 20;

/** The folders between `file` and `top`, innermost first. */
export function foldersOf(file: string, top: string): string[] {
  const folder = dirname(file);
  return folder.length > top.length ? [folder, ...foldersOf(folder, top)] : [];
}

export function permissionsOf(folder: string): number | undefined {
  const stat = statOf(folder);
  return stat?.isDirectory() ? stat.mode & 0o7777 : undefined;
}

export function withFolders(version: FileVersion, permissions: (number | undefined)[]): FileVersion {
  const folders = permissions.map((one) => one ?? USUAL_PERMISSIONS);
  return folders.every((one) => one === USUAL_PERMISSIONS) ? version : { ...version, folders };
}

export function makeFolder(folder: string, [own, ...outer]: number[] = []): void {
  if (statOf(folder)) return;
  makeFolder(dirname(folder), outer);
  mkdirSync(folder);
  // The owner keeps full access, because the files are still to be written into it.
  if (own !== undefined) chmodSync(folder, own | 0o700);
}

/** Removes the folders of `file` that have become empty, unless they were there before `since`. */
export function pruneFolders(file: string, top: string, since = 0): void {
  try {
    for (const folder of foldersOf(file, top)) {
      if ((statOf(folder)?.birthtimeMs ?? since) < since - CLOCK_LAG_MS) return;
      rmdirSync(folder);
    }
  } catch {
    // That one is not empty.
  }
}
