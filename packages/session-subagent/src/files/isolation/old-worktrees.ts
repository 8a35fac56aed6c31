// Releases 0.1.0 and 0.2.0 isolated a worker in a git worktree, where today it gets a clone. Only this file knows that.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { worktreeFolder } from "../../host/paths.ts";
import type { FileChange } from "../../store/format.ts";
import { statOf } from "../store.ts";
import { git, linesOf, tipOf } from "./clone.ts";
import { diffTrees } from "./replay.ts";
import {
  findWork,
  incompleteFolderError,
  keepLeftovers,
  readSaved,
  removeFolder,
  save,
  worktreeFrom,
} from "./worktree.ts";

/**
 * If such a worktree is left under `name`, saves its work as an earlier round's and removes it.
 * Returns the folder to which its ignored files were moved, if it had any.
 */
export async function retireOldWorktree(root: string, name: string): Promise<string | undefined> {
  // In a git worktree `.git` is a file. In a clone it is a folder.
  if (!statOf(join(worktreeFolder(name), ".git"))?.isFile()) return undefined;
  const saved = readSaved(name);
  if (saved.base && saved.start) return undefined;
  const worktree = await worktreeFrom(root, name, saved);
  const { folder, branch, head } = worktree;
  let work: FileChange[];
  if (saved.base) {
    work = await findWork(worktree, []);
    const visited = linesOf(await git(["rev-list", "--walk-reflogs", "HEAD", "--"], folder));
    const loose = linesOf(await git(["rev-list", "HEAD", ...visited, "--not", head, "--branches", "--"], folder));
    for (const id of loose.length > 0 ? linesOf(await git(["merge-base", "--independent", ...loose], folder)) : [])
      await git(["branch", `${branch}-${id.slice(0, 7)}`, id], root);
  } else {
    // 0.1.0 kept the starting point on the branch. git writes the index last: without it, the checkout was cut short.
    const base = await tipOf(`${branch}^`, root);
    const index = await git(["rev-parse", "--path-format=absolute", "--git-path", "index"], folder);
    if (!base || !existsSync(index)) throw incompleteFolderError(folder);
    await git(["add", "--all", "--sparse"], folder);
    work = await diffTrees(root, base, await git(["write-tree"], folder));
  }
  save(name, { tip: await tipOf(branch, root), work });
  const leftovers = await keepLeftovers(worktree, work);
  await removeFolder(worktree);
  await git(["worktree", "remove", "--force", folder], root);
  return leftovers?.keptIn;
}
