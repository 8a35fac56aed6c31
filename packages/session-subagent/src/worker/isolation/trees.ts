// A folder's files as git objects, made without the user's index, HEAD, hooks or identity.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FileChange } from "../../branch/format.ts";
import { git, outputOf, tryGit } from "../../host/git.ts";
import { copyIndex, parseChanges, type Repository } from "../files/snapshots.ts";
import { QUIET } from "../files/version.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi",
  GIT_AUTHOR_EMAIL: "pi@localhost",
  GIT_COMMITTER_NAME: "pi",
  GIT_COMMITTER_EMAIL: "pi@localhost",
};

/** `paths` go to standard input. There is no time limit, since a checkout must not be cut short. */
export type Git = (args: string[], paths?: string[]) => Promise<string>;

export function gitIn(cwd: string, env: Record<string, string> = {}): Git {
  return async (args, paths = []) => {
    const input = paths.map((path) => `${path}\0`).join("");
    return (await git([...QUIET, ...args], { cwd, env: { ...IDENTITY, ...env }, input })).trimEnd();
  };
}

/** Calls `use` with a git whose private index holds the current files, and `alsoIgnored`, and with their tree. */
export async function withFiles<T>(
  { root, index }: Repository,
  alsoIgnored: string[],
  use: (tree: string, run: Git) => T | Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "pi-subagent-index-"));
  try {
    copyIndex(index, join(folder, "index"));
    const run = gitIn(root, { GIT_INDEX_FILE: join(folder, "index") });
    // Without the option, a sparse checkout refuses or skips the files outside its folders.
    await run(["add", "--all", "--sparse"]);
    if (alsoIgnored.length > 0) await run(["update-index", "--add", "-z", "--stdin"], alsoIgnored);
    return await use(await run(["write-tree"]), run);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function commit(root: string, tree: string, parent: string, message: string): Promise<string> {
  return gitIn(root)(["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", message, tree]);
}

export async function changesBetween(root: string, from: string, to: string): Promise<FileChange[]> {
  return parseChanges(await gitIn(root)(["diff-tree", "-r", "-z", "--no-renames", from, to]));
}

/** Merges the commit `work` into the tree `files`. Both come from `base`. Conflicts in text get git's markers. */
export async function merge(root: string, base: string, files: string, work: string) {
  const ours = await commit(root, files, base, "Current files");
  const args = [...QUIET, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, work];
  const result = await tryGit(args, { cwd: root });
  const [tree = "", ...conflicts] = (result.stdout || outputOf(result)).split("\0").filter(Boolean);
  if (conflicts.length === 0) outputOf(result);
  return { tree, conflicts };
}

/** The files that hold a marker from `merge`, which names a commit by its whole id. */
export async function markedIn(root: string, tree: string): Promise<string[]> {
  const args = ["grep", "--no-color", "--no-recurse-submodules", "-lzE", "^<{7,} [0-9a-f]{40}", tree];
  const result = await tryGit(args, { cwd: root });
  const found = result.exitCode === 1 ? "" : outputOf(result);
  return found.split("\0").flatMap((name) => name.slice(tree.length + 1) || []);
}
