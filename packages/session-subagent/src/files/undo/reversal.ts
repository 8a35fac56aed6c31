// Takes changes back out of the folder, or makes them again. What others have done since stays, and what it leaves is
// named.

import { relative, resolve } from "node:path";
import type { FileChange } from "../../store/format.ts";
import { carryOut, changedBy, type Plan, planChanges } from "../apply.ts";
import { isUnkept, netChanges, pathsOf } from "../log.ts";
import { findInGit, setIndex } from "./git-index.ts";

const AS_WANTED = "they are already as they were";
const CHANGED_SINCE = "those lines have changed since";

/** The changes that take `changes` back, in the order in which to make them. */
export const reversed = (changes: FileChange[]): FileChange[] =>
  changes.map((change) => ({ ...change, before: change.after, after: change.before })).reverse();

export interface Reversal {
  plan: Plan;
  /** The changes that the plan can make. */
  changes: FileChange[];
  /** The files that it would change. */
  files: string[];
  /** Each file that it would leave, with the reason. */
  left: Map<string, string>;
  /** Some of those could be changed later, as when the user is back on another git branch. */
  mayGoLater: boolean;
}

/**
 * Works out which of the `wanted` changes can be made. One that another author may have made is left, unless `mayShare`
 * accepts that author.
 */
export async function planReversal(
  cwd: string,
  wanted: FileChange[],
  mayShare: (other: string) => boolean,
): Promise<Reversal> {
  const left = new Map<string, string>();
  const unkept = new Set(pathsOf(wanted.filter(isUnkept)));
  for (const path of unkept) left.set(path, "no copy could be kept (too large, unreadable, or a repository)");
  const changes = wanted.filter(({ path, alsoRunning = [] }) => {
    const others = alsoRunning.filter((other) => !mayShare(other));
    if (others.length > 0) left.set(path, `${others.join(" or ")} may have changed them`);
    return others.length === 0 && !unkept.has(path);
  });

  const plan = await planChanges(cwd, changes, { leavesConflicts: true });
  for (const [path, conflict] of plan.conflicts)
    left.set(path, conflict === "lost" ? "their content is no longer kept" : CHANGED_SINCE);
  const touched = new Set(changedBy(plan).map(({ file }) => file));
  for (const { path } of netChanges(changes))
    if (!left.has(path) && !touched.has(resolve(plan.cwd, path))) left.set(path, AS_WANTED);
  return {
    plan,
    changes: changes.filter(({ path }) => !plan.conflicts.has(path)),
    files: [...touched].map((file) => relative(plan.cwd, file)).sort(),
    left,
    mayGoLater: [...left.values()].some((reason) => reason === AS_WANTED || reason === CHANGED_SINCE),
  };
}

export interface Reversed {
  /** By absolute path. */
  changes: FileChange[];
  /** The folder with a copy of each file that was removed or replaced. */
  keptIn?: string;
  /** What git's index had for the files that were unstaged, by repository. */
  unstaged: Record<string, string[]>;
  /** The commits that hold some of what was taken back. */
  commits: string[];
  /** Why git's index could not be read or changed. */
  gitError?: string;
}

/** Changes every file of the plan, or throws the reason and changes none. `since` is when the changes began. */
export async function carryOutUndo({ plan, changes }: Reversal, label: string, since: number): Promise<Reversed> {
  let gitError: string | undefined;
  const noteError = ({ message }: Error): undefined => {
    gitError = message.split("\n", 1)[0];
  };
  const { staged = [], commits = [] } = (await findInGit(plan, changes, since).catch(noteError)) ?? {};
  const applied = carryOut(plan, label, since);
  const unstaged: Reversed["unstaged"] = {};
  for (const { repository, inHead, inIndex } of staged) {
    await setIndex(repository, inHead).then(() => Object.assign(unstaged, { [repository]: inIndex }), noteError);
  }
  return { ...applied, unstaged, commits, gitError };
}

/** Puts back in the index, too, what the undo had `unstaged`, for the files that come back. */
export async function carryOutRedo({ plan }: Reversal, unstaged: Reversed["unstaged"] = {}): Promise<Reversed> {
  const done: Reversed = { ...carryOut(plan, "redo"), unstaged: {}, commits: [] };
  for (const [repository, lines] of Object.entries(unstaged)) {
    const restored = lines.filter((line) => plan.wanted.has(resolve(repository, line.slice(line.indexOf("\t") + 1))));
    await setIndex(repository, restored).catch(({ message }: Error) =>
      Object.assign(done, { gitError: message.split("\n", 1)[0] }),
    );
  }
  return done;
}
