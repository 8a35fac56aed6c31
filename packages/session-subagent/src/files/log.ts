// A list of changes to files: how two of them join, and what the whole comes to.

import type { FileChange, FileLog, FileVersion } from "../store/format.ts";
import { hasSameContent, isChange, isKept } from "./store.ts";

/** The names that `alsoRunning` can hold besides those of this session's workers. */
export const MAIN_SESSION = "the main session";
export const OTHER_PI = "another pi";
export const AFTER_THE_KILL = "someone after pi was killed";

/** The worker in a key such as `w1#2`. Undefined for the key of a step of the trunk. */
export const workerOf = (key: string): string | undefined => /^(w\d+)#/.exec(key)?.[1];

function chain(first: FileChange, next: FileChange): FileChange {
  // A mode that `next` left alone may have been set by someone else in between.
  const keepsMode = next.before?.mode === next.after?.mode && next.before?.permissions === next.after?.permissions;
  const after =
    keepsMode && first.after && next.after
      ? { ...next.after, mode: first.after.mode, permissions: first.after.permissions, folders: first.after.folders }
      : next.after;
  const before = first.before && { ...first.before, folders: next.before?.folders ?? first.before.folders };
  return {
    ...next,
    before,
    after,
    isObserved: first.isObserved && next.isObserved,
    isIgnored: first.isIgnored && next.isIgnored,
  };
}

function join(changes: FileChange[], mayJoin: (first: FileChange, next: FileChange) => boolean): FileChange[] {
  const joined: FileChange[] = [];
  const latest = new Map<string, number>();
  for (const next of changes) {
    const at = latest.get(next.path) ?? -1;
    const last = joined[at];
    const isCertain = !last?.alsoRunning && !next.alsoRunning;
    if (last && isCertain && hasSameContent(last.after, next.before) && mayJoin(last, next))
      joined[at] = chain(last, next);
    else latest.set(next.path, joined.push(next) - 1);
  }
  return joined.filter(isChange);
}

/**
 * Joins changes for storing. An edit stays apart from a change during a command, so that undo can take back the edits
 * alone.
 */
export const addChanges = (earlier: FileChange[], added: FileChange[]): FileChange[] =>
  join([...earlier, ...added], (first, next) => first.isObserved === next.isObserved);

/** One change for each file, unless someone else changed it in between. It counts as an edit if any part of it was. */
export const netChanges = (changes: FileChange[]): FileChange[] => join(changes, () => true);

export const pathsOf = (changes: FileChange[]): string[] => [...new Set(changes.map(({ path }) => path))];

/** The project's files that changed by a worker's edits, or while only its commands ran. */
export const ownFiles = (changes: FileChange[]): string[] =>
  pathsOf(netChanges(changes).filter(({ alsoRunning, isIgnored }) => !alsoRunning && !isIgnored));

export const isUnkept = ({ before, after }: FileChange): boolean => !isKept(before) || !isKept(after);

export const identityOf = (version?: FileVersion): string => version?.hash ?? version?.stamp ?? "absent";

export const describeGap = (reason: string): string => `The list of changed files may be incomplete: ${reason}`;

/** Whether undo has something to take back, or something to say. */
export const concernsUndo = ({ changes, gap, hasArrivals }: FileLog): boolean =>
  Boolean(netChanges(changes).length > 0 || gap || hasArrivals);
