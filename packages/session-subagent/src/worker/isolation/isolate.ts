// Moves a worker into its own worktree, and at its end brings its work back or says where it is.
import { mkdirSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import pLimit from "p-limit";
import { ISOLATION_TEXT } from "../../config/wording.ts";
import type { Crew, Isolation, Verdict, Worker } from "../crew.ts";
import { realPath } from "../files/paths.ts";
import { findRepository } from "../files/snapshots.ts";
import { filesOf, forgetFolder, releaseFiles } from "../files/watch.ts";
import { listFiles } from "../report.ts";
import { applyWork, fileAt } from "./apply.ts";
import { pathWithin, redirectPaths } from "./redirect.ts";
import { changesBetween, gitIn } from "./trees.ts";
import { openWorktree, removeBranch, removeFolder, saveWork, type Worktree } from "./worktree.ts";

/** git stumbles over a worktree that is half made or half removed. */
const inTurn = pLimit(1);
/** git sets them for its hooks. They would turn every command in the worktree on the user's own index and HEAD. */
const PINNING_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/** Leaves in the worker's log only what it wrote outside the worktree, and returns the files that it wrote inside. */
function moveOut(crew: Crew, worker: Worker, { folder }: Worktree, home: string): string[] {
  const { activity, cwd } = worker;
  releaseFiles(crew, worker);
  forgetFolder(crew, cwd);
  worker.cwd = home;
  const all = (activity.fileLog?.changes ?? []).map((change) => ({ ...change, path: resolve(cwd, change.path) }));
  const changes = all
    .filter(({ path }) => pathWithin(folder, path) === undefined)
    .map((change) => ({ ...change, path: relative(realPath(home), change.path) }));
  activity.fileLog = { changes };
  activity.files = [...new Set(changes.map(({ path }) => path))];
  const inside = all.flatMap(({ path }) => pathWithin(folder, path)?.replaceAll(sep, "/") ?? []);
  return inside.filter((path) => fileAt(folder, path) === path);
}

function land(crew: Crew, worker: Worker, worktree: Worktree, work: string): Promise<void> {
  const { locks, timeline } = filesOf(crew, worker.cwd);
  return timeline.record(worker, () =>
    applyWork(worktree, work, (file) => {
      const holder = locks.claim(file, worker);
      if (holder) throw new Error(ISOLATION_TEXT.held(listFiles([relative(worker.cwd, file)]), holder.start.worker));
    }),
  );
}

async function finish(crew: Crew, worker: Worker, worktree: Worktree, home: string, verdict: Verdict) {
  const { user, folder, branch, base } = worktree;
  const { notes } = worker.activity;
  const isDone = verdict.status === "done";
  let work: string | undefined;
  let isSettled = false;
  let failure: Verdict | undefined;
  try {
    work = await saveWork(worktree, moveOut(crew, worker, worktree, home));
    const isEmpty = (await changesBetween(user.root, base, work)).length === 0;
    if (isDone && !isEmpty) await land(crew, worker, worktree, work);
    isSettled = isDone || isEmpty;
  } catch (error) {
    if (isDone) failure = { status: "failed", cause: (error as Error).message };
  }
  if (!work) notes.push(ISOLATION_TEXT.inFolder(folder));
  else if (!isSettled) notes.push(ISOLATION_TEXT.onBranch(branch, worker.start.worker));
  try {
    if (work) await removeFolder(worktree);
    if (isSettled) await removeBranch(worktree);
  } catch {
    notes.push(ISOLATION_TEXT.notRemoved(branch, folder));
  }
  return failure ?? verdict;
}

export async function isolate(crew: Crew, worker: Worker, name: string): Promise<Isolation> {
  const pinned = PINNING_VARIABLES.find((variable) => process.env[variable]);
  if (pinned) throw new Error(ISOLATION_TEXT.pinned(pinned));
  const home = worker.cwd;
  const user = await findRepository(home);
  if (!user) throw new Error(ISOLATION_TEXT.needsGit);
  const subfolder = relative(user.root, realPath(home));
  if (subfolder && (await gitIn(home)(["check-ignore", "."]).catch(() => ""))) throw new Error(ISOLATION_TEXT.needsGit);
  const worktree = await inTurn(() => openWorktree(user, name));
  const cwd = join(worktree.folder, subfolder);
  // git keeps no empty folder.
  mkdirSync(cwd, { recursive: true });
  worker.cwd = cwd;
  const { folder, conflicts } = worktree;
  return {
    instructions: [
      ISOLATION_TEXT.notice(user.root, folder),
      ...(conflicts.length > 0 ? [ISOLATION_TEXT.resolve(listFiles(conflicts))] : []),
    ],
    redirect: (pi) => redirectPaths(pi, worktree),
    finish: (verdict) => inTurn(() => finish(crew, worker, worktree, home, verdict)),
  };
}
