// Every pi that runs our extensions leaves a mark when it edits a file, so that another does not take the edit for its
// own.

import { readFileSync } from "node:fs";
import { writeWhole } from "../host/files.ts";
import { lockKey } from "../host/paths.ts";
import { CLOCK_LAG_MS } from "./folders.ts";
import { hashOf, statOf, storePath } from "./store.ts";

const markOf = (file: string): string => storePath("edits", hashOf(Buffer.from(lockKey(file))));

export function markEdit(file: string): void {
  try {
    writeWhole(markOf(file), String(process.pid));
  } catch {
    // A store that cannot be written is reported where it costs this session its undo.
  }
}

export function wasEditedByAnotherPi(file: string, since: number): boolean {
  const isFresh = (statOf(markOf(file))?.mtimeMs ?? 0) >= since - CLOCK_LAG_MS;
  return isFresh && readFileSync(markOf(file), "utf8") !== String(process.pid);
}
