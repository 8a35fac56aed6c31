// Moves a worker into its own worktree, and at its end brings its work back or says where it is.

import { existsSync, mkdirSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import type { Outcome } from "../branch/format.ts";
import { EDITORS } from "../host/tools.ts";
import { listFiles } from "../text/content.ts";
import { pathWithin, realPath, targetOf } from "./paths.ts";
import { findRepository } from "./store.ts";
import type { Author, Tracker } from "./tracking.ts";
import { ISOLATION_TEXT } from "./wording.ts";
import {
  applyWork,
  changesBetween,
  fileAt,
  gitIn,
  openWorktree,
  removeBranch,
  removeFolder,
  saveWork,
  type Worktree,
} from "./worktree.ts";

export type Verdict = Pick<Outcome, "status" | "cause">;

/** A worker's git worktree. */
export interface Isolation {
  instructions: string[];
  /** Turns paths into the user's tree towards the worktree. */
  redirect(pi: ExtensionAPI): void;
  /** Applies the work, if the worker is done, or keeps it. Never rejects. */
  finish(verdict: Verdict): Promise<Verdict>;
}

const READERS = ["read", "grep", "find", "ls", "semble_search", "git_read", "diff"];

function redirectPaths(pi: ExtensionAPI, { user, folder }: Worktree): void {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    if (![...EDITORS, ...READERS].includes(toolName) || !("path" in input) || typeof input.path !== "string") return;
    const file = targetOf(input.path, cwd);
    const path = pathWithin(folder, file) === undefined ? pathWithin(user.root, file) : undefined;
    if (path === undefined) return;
    // What only the user has, such as dependencies, can still be read.
    if (EDITORS.includes(toolName) || existsSync(join(folder, path))) input.path = join(folder, path);
  });
}

/** git stumbles over a worktree that is half made or half removed. */
const inTurn = pLimit(1);
/** git sets them for its hooks. They would turn every command in the worktree on the user's own index and HEAD. */
const PINNING_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/** Leaves in the worker's log only what it wrote outside the worktree, and returns the files that it wrote inside. */
function moveOut(tracker: Tracker, author: Author, { folder }: Worktree, home: string): string[] {
  const { activity, cwd } = author;
  tracker.release(author);
  tracker.timelines.delete(cwd);
  author.cwd = home;
  const all = (activity.fileLog?.changes ?? []).map((change) => ({ ...change, path: resolve(cwd, change.path) }));
  const changes = all
    .filter(({ path }) => pathWithin(folder, path) === undefined)
    .map((change) => ({ ...change, path: relative(realPath(home), change.path) }));
  activity.fileLog = { changes };
  activity.files = [...new Set(changes.map(({ path }) => path))];
  const inside = all.flatMap(({ path }) => pathWithin(folder, path)?.replaceAll(sep, "/") ?? []);
  return inside.filter((path) => fileAt(folder, path) === path);
}

function land(tracker: Tracker, author: Author, worktree: Worktree, work: string): Promise<void> {
  return tracker.timelineOf(author.cwd).record(author, () =>
    applyWork(worktree, work, (file) => {
      const holder = tracker.locks.claim(file, author);
      if (holder) throw new Error(ISOLATION_TEXT.held(listFiles([relative(author.cwd, file)]), holder.start.worker));
    }),
  );
}

async function finish(tracker: Tracker, author: Author, worktree: Worktree, home: string, verdict: Verdict) {
  const { user, folder, branch, base } = worktree;
  const { notes } = author.activity;
  const isDone = verdict.status === "done";
  let work: string | undefined;
  let isSettled = false;
  let failure: Verdict | undefined;
  try {
    work = await saveWork(worktree, moveOut(tracker, author, worktree, home));
    const isEmpty = (await changesBetween(user.root, base, work)).length === 0;
    if (isDone && !isEmpty) await land(tracker, author, worktree, work);
    isSettled = isDone || isEmpty;
  } catch (error) {
    if (isDone) failure = { status: "failed", cause: (error as Error).message };
  }
  if (!work) notes.push(ISOLATION_TEXT.inFolder(folder));
  else if (!isSettled) notes.push(ISOLATION_TEXT.onBranch(branch, author.start.worker));
  try {
    if (work) await removeFolder(worktree);
    if (isSettled) await removeBranch(worktree);
  } catch {
    notes.push(ISOLATION_TEXT.notRemoved(branch, folder));
  }
  return failure ?? verdict;
}

export async function isolate(tracker: Tracker, author: Author, name: string): Promise<Isolation> {
  const pinned = PINNING_VARIABLES.find((variable) => process.env[variable]);
  if (pinned) throw new Error(ISOLATION_TEXT.pinned(pinned));
  const home = author.cwd;
  const user = await findRepository(home);
  if (!user) throw new Error(ISOLATION_TEXT.needsGit);
  const subfolder = relative(user.root, realPath(home));
  if (subfolder && (await gitIn(home)(["check-ignore", "."]).catch(() => ""))) throw new Error(ISOLATION_TEXT.needsGit);
  const worktree = await inTurn(() => openWorktree(user, name));
  const cwd = join(worktree.folder, subfolder);
  // git keeps no empty folder.
  mkdirSync(cwd, { recursive: true });
  author.cwd = cwd;
  const { folder, conflicts } = worktree;
  return {
    instructions: [
      ISOLATION_TEXT.notice(user.root, folder),
      ...(conflicts.length > 0 ? [ISOLATION_TEXT.resolve(listFiles(conflicts))] : []),
    ],
    redirect: (pi) => redirectPaths(pi, worktree),
    finish: (verdict) => inTurn(() => finish(tracker, author, worktree, home, verdict)),
  };
}
