// Moves a worker into its own clone, and at its end brings its work back or says where it is.

import { existsSync, mkdirSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { pathWithin, realPath, targetOf } from "../../host/paths.ts";
import { EDITORS } from "../../host/tools.ts";
import type { FileChange, FileVersion, Outcome } from "../../store/format.ts";
import { listFiles } from "../../text/content.ts";
import { type Applied, carryOut, describeCopies, planChanges } from "../apply.ts";
import { askGit, findRoot } from "../git.ts";
import { ownFiles } from "../log.ts";
import { CONFLICT_MARKER } from "../merge.ts";
import { readKept } from "../store.ts";
import type { Author, Tracker } from "../tracking.ts";
import { retireOldWorktree } from "./old-worktrees.ts";
import {
  findWork,
  forgetWork,
  keepCommits,
  keepLeftovers,
  markApplied,
  openWorktree,
  removeFolder,
  saveWork,
  type Worktree,
} from "./worktree.ts";

export type Verdict = Pick<Outcome, "status" | "cause">;

/** A worker's own clone. */
export interface Isolation {
  instructions: string[];
  /** Rewrites a tool's path in the user's folder to the same path in the clone. */
  redirect(pi: ExtensionAPI): void;
  /** Applies the work, if the worker is done, or keeps it. Never rejects. */
  finish(verdict: Verdict): Promise<Verdict>;
}

const READERS = ["read", "grep", "find", "ls", "semble_search", "git_read", "diff"];

function redirectPaths(pi: ExtensionAPI, { root, folder }: Worktree): void {
  pi.on("tool_call", async ({ toolName, input }, { cwd }) => {
    if (![...EDITORS, ...READERS].includes(toolName) || !("path" in input) || typeof input.path !== "string") return;
    const file = await targetOf(toolName, input.path, cwd);
    const path = pathWithin(folder, file) === undefined ? pathWithin(root, file) : undefined;
    if (path === undefined) return;
    // What only the user has, such as dependencies, can still be read.
    if (EDITORS.includes(toolName) || existsSync(join(folder, path))) input.path = join(folder, path);
  });
}

/** One at a time, so that no clone is made while another worker's work is being applied. */
const inTurn = pLimit(1);
/**
 * git sets them for its hooks. With them, every git command in the clone would act on the user's own index and HEAD.
 */
const PINNING_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/** Leaves in the worker's log only what changed outside the clone, and returns the files that it edited inside. */
function moveOut(tracker: Tracker, author: Author, { folder }: Worktree, home: string): string[] {
  const { activity, cwd } = author;
  tracker.release(author);
  tracker.timelines.delete(cwd);
  author.cwd = home;
  const all = (activity.fileLog?.changes ?? []).map((change) => ({ ...change, path: resolve(cwd, change.path) }));
  const changes = all
    .filter(({ path }) => pathWithin(folder, path) === undefined)
    .map((change) => ({ ...change, path: relative(realPath(home), change.path) }));
  activity.fileLog = { changes, since: author.firstCallAt, gap: activity.fileLog?.gap };
  activity.files = ownFiles(changes);
  return all.flatMap(({ path, isObserved }) => (!isObserved && pathWithin(folder, path)?.replaceAll(sep, "/")) || []);
}

/** Merges the work into the user's files, or throws the reason and changes nothing. */
function applyWork(tracker: Tracker, author: Author, { root, name }: Worktree, work: FileChange[]): Promise<Applied> {
  return tracker.timelineOf(author.cwd).record(author, async () => {
    const plan = await planChanges(root, work);
    const isMarked = (version?: FileVersion): boolean =>
      Boolean(version && readKept(version)?.bytes.includes(CONFLICT_MARKER));
    const unresolved = work.flatMap(({ path, before, after }) => (isMarked(after) && !isMarked(before) ? path : []));
    const conflicts = [...plan.conflicts.keys(), ...unresolved];
    if (conflicts.length > 0) throw new Error(`conflict in ${listFiles(conflicts)}`);
    return carryOut(plan, `merge-${name}`);
  });
}

/** Removes the folder, once all that is only there has another place. */
async function cleanUp(worktree: Worktree, work: FileChange[], notes: string[]): Promise<void> {
  notes.push(...(await keepCommits(worktree)));
  const leftovers = await keepLeftovers(worktree, work);
  if (leftovers) notes.push(`Ignored files that it made (${listFiles(leftovers.paths)}) are in ${leftovers.keptIn}`);
  await removeFolder(worktree);
}

async function finish(
  tracker: Tracker,
  author: Author,
  worktree: Worktree,
  home: string,
  verdict: Verdict,
): Promise<Verdict> {
  const { folder } = worktree;
  const { notes } = author.activity;
  const isDone = verdict.status === "done";
  let result = verdict;
  const fail = (error: Error): undefined => {
    if (result.status === "done") result = { status: "failed", cause: error.message };
  };

  const work = await findWork(worktree, moveOut(tracker, author, worktree, home)).catch(fail);
  const applied = work && isDone ? await applyWork(tracker, author, worktree, work).catch(fail) : undefined;
  const isSettled = applied !== undefined || work?.length === 0;
  const saved = work && !isSettled && (await saveWork(worktree, work, author.start.worker).catch(fail));
  if (!work || !(isSettled || saved)) {
    notes.push(`Nothing was applied. The work is in ${folder}.`);
    return result;
  }

  if (applied?.keptIn) notes.push(describeCopies(applied.keptIn));
  if (saved) notes.push(saved);
  try {
    await cleanUp(worktree, work, notes);
    if (isSettled) await forgetWork(worktree);
  } catch (error) {
    notes.push(`Its clone stays in ${folder}: ${(error as Error).message}`);
    if (isSettled) markApplied(worktree);
  }
  return result;
}

const NEEDS_GIT = "isolate needs a folder that git tracks. Spawn a new worker without it";

const describeClone = (root: string, folder: string): string =>
  `# Isolated\nYou work in your own git clone, ${folder}, a copy of ${root}. Use it in every path and command; your changes are applied when you end. Ignored files (dependencies, .env) and submodules are not in it: install or copy what you need. It has no remote. The user's uncommitted changes, if any, are its last commit: do not amend that.`;

export async function isolate(tracker: Tracker, author: Author, name: string): Promise<Isolation> {
  const pinned = PINNING_VARIABLES.find((variable) => process.env[variable]);
  if (pinned) throw new Error(`isolate cannot work while ${pinned} is set. Spawn a new worker without it`);
  const home = author.cwd;
  const root = await findRoot(home);
  if (!root) throw new Error(NEEDS_GIT);
  const subfolder = relative(root, realPath(home));
  if (subfolder && (await askGit(["check-ignore", "."], home).catch(() => ""))) throw new Error(NEEDS_GIT);

  const worktree = await inTurn(async () => openWorktree(root, name, await retireOldWorktree(root, name)));
  const { folder, conflicts } = worktree;
  author.cwd = join(folder, subfolder);
  // git keeps no empty folder.
  mkdirSync(author.cwd, { recursive: true });
  return {
    instructions: [
      describeClone(root, folder),
      ...(conflicts.length > 0
        ? [`Your earlier work conflicts with the user's. Resolve the markers in: ${listFiles(conflicts)}`]
        : []),
    ],
    redirect: (pi) => redirectPaths(pi, worktree),
    finish: (verdict) => inTurn(() => finish(tracker, author, worktree, home, verdict)),
  };
}
