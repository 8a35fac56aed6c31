// A worker's git worktree, and the branch that keeps its work as one commit on top of the user's files.
import { existsSync, readdirSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { ISOLATION_TEXT } from "../../config/wording.ts";
import { realPath } from "../files/paths.ts";
import { findRepository, type Repository } from "../files/snapshots.ts";
import { changesBetween, commit, gitIn, markedIn, merge, withFiles } from "./trees.ts";

const BASE_MESSAGE = "Your files when the isolated worker started";
const WORK_MESSAGE = "The isolated worker's changes";
const SUBMODULE = "160000";

export interface Worktree {
  user: Repository;
  folder: string;
  branch: string;
  /** The commit of the user's files that the work stands on. */
  base: string;
  /** The files in which an earlier round's work clashes with the user's. */
  conflicts: string[];
}

export const worktreeFolder = (name: string): string => realPath(join(getAgentDir(), "worktrees", name));

/** Moves earlier work onto the user's current files, unless a conflict is one that markers cannot show. */
async function carryOver(user: Repository, files: string, oldBase: string, branch: string) {
  const { tree, conflicts } = await merge(user.root, oldBase, files, branch);
  const marked = await markedIn(user.root, tree);
  return conflicts.every((path) => marked.includes(path)) ? { tree, conflicts } : undefined;
}

/** Goes on from the folder or the branch that an earlier round left under `name`, if there is one. */
export async function openWorktree(user: Repository, name: string): Promise<Worktree> {
  const run = gitIn(user.root);
  const [folder, branch] = [worktreeFolder(name), `pi/${name}`];
  // git searches a message after turning it into the user's `i18n.logOutputEncoding`.
  const oldBase = await run([
    "rev-list",
    "-1",
    "--encoding=UTF-8",
    "--ignore-missing",
    `--grep=^${BASE_MESSAGE}`,
    branch,
    "--",
  ]);
  const worktree: Worktree = { user, folder, branch, base: oldBase, conflicts: [] };
  if (existsSync(folder)) {
    // git writes the index last. Without it, files that were never checked out would pass for deleted.
    if (oldBase && existsSync((await findRepository(folder))?.index ?? "")) return worktree;
    throw new Error(ISOLATION_TEXT.leftOver(folder));
  }
  const files = await withFiles(user, [], (tree) => tree);
  const start = oldBase ? await carryOver(user, files, oldBase, branch) : { tree: files, conflicts: [] };
  if (start) {
    const head = await run(["rev-list", "-1", "--ignore-missing", "HEAD", "--"]);
    worktree.base = await commit(user.root, files, head, BASE_MESSAGE);
    worktree.conflicts = start.conflicts;
    await run(["branch", "--force", branch, await commit(user.root, start.tree, worktree.base, WORK_MESSAGE)]);
  }
  // Detached, so that nothing the worker does with git moves the branch.
  await run(["worktree", "add", "--force", "--detach", folder, branch]);
  return worktree;
}

/** A commit holds only the id of a repository inside it, so work there would go with the folder. */
async function findInnerWork({ folder, user, base }: Worktree, tree: string): Promise<string | undefined> {
  const changed = (await changesBetween(user.root, base, tree)).find(({ after }) => after?.mode === SUBMODULE);
  if (changed) return changed.path;
  const entries = (await gitIn(folder)(["ls-tree", "-r", "-d", "-z", tree])).split("\0");
  for (const entry of entries.filter((entry) => entry.startsWith(SUBMODULE))) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    const names = readdirSync(join(folder, path));
    if (names.includes(".git") ? await gitIn(join(folder, path))(["status", "--porcelain"]) : names[0]) return path;
  }
  return undefined;
}

/** Commits the folder's files to the branch. Throws if the branch does not then hold all the work. */
export async function saveWork(worktree: Worktree, written: string[]): Promise<string> {
  const { user, folder, branch, base } = worktree;
  const own = await findRepository(folder);
  if (own?.root !== folder) throw new Error(ISOLATION_TEXT.broken);
  const tree = await withFiles(own, written, (tree) => tree);
  const work = await commit(user.root, tree, base, WORK_MESSAGE);
  await gitIn(user.root)(["branch", "--force", branch, work]);
  const inner = await findInnerWork(worktree, tree);
  if (inner) throw new Error(ISOLATION_TEXT.inner(inner));
  return work;
}

export async function removeFolder({ user, folder }: Worktree): Promise<void> {
  // Renamed first, so that a resumed worker never finds half of it.
  const doomed = `${folder}.${Date.now()}.removed`;
  renameSync(folder, doomed);
  await gitIn(user.root)(["worktree", "remove", "--force", folder]);
  await rm(doomed, { recursive: true, force: true, maxRetries: 3 });
}

export async function removeBranch({ user, branch }: Worktree): Promise<void> {
  await gitIn(user.root)(["branch", "-D", branch]);
}
