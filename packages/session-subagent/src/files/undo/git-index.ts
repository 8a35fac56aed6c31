// Where git holds a change that is being undone: in the index, from which it is taken too, or in a commit, which stays.

import { dirname, join, relative, resolve, sep } from "node:path";
import type { FileChange } from "../../store/format.ts";
import { changedBy, type Plan, wouldChange } from "../apply.ts";
import { askGit, findRepository, listOfGit, nulSeparated, readBlobs, readStatus } from "../git.ts";

interface Staged {
  repository: string;
  /** Lines for `git update-index --index-info`. */
  inHead: string[];
  inIndex: string[];
}

/** Starting git for each file would take minutes over a large change, and reading all at once too much memory. */
const FILES_PER_READ = 200;

/** The blob of a version that is written as its mode and its blob. */
const blobOf = (version = ""): string => version.split(" ")[1] ?? "";

export const setIndex = (repository: string, lines: string[]): Promise<string> =>
  askGit(["update-index", "-z", "--index-info"], repository, { input: nulSeparated(lines) });

/** The changes to each file, by the nearest repository above it and then by git's name for the file. */
function groupByRepository(cwd: string, changes: FileChange[]): Map<string, Map<string, FileChange[]>> {
  const above = new Map<string, string | undefined>();
  const groups = new Map<string, Map<string, FileChange[]>>();
  for (const change of changes) {
    const file = resolve(cwd, change.path);
    const folder = dirname(file);
    if (!above.has(folder)) above.set(folder, findRepository(folder));
    const repository = above.get(folder);
    if (!repository) continue;
    const [files, name] = [groups.get(repository) ?? new Map(), relative(repository, file).replaceAll(sep, "/")];
    groups.set(repository, files.set(name, [...(files.get(name) ?? []), change]));
  }
  return groups;
}

/** The newest commit since `since` that changed each file. */
async function findRecentCommits(repository: string, since: number): Promise<Map<string, string>> {
  const options = ["-z", "--name-only", "--no-renames", "--no-show-signature", "--format=/%h", "-100"];
  const commits = new Map<string, string>();
  let commit = "";
  for (const item of await listOfGit(["log", ...options, `--since=${new Date(since).toISOString()}`], repository)) {
    // No path starts with a slash, and git puts a line break before a commit's first path.
    const path = item.replace(/^\n/, "");
    if (path.startsWith("/")) commit = path.slice(1);
    else if (!commits.has(path)) commits.set(path, commit);
  }
  return commits;
}

/** Call it before `plan` is carried out. `changes` are those that take the work back. */
export async function findInGit(
  plan: Plan,
  changes: FileChange[],
  since: number,
): Promise<{ staged: Staged[]; commits: string[] }> {
  const touched = new Set(changedBy(plan).map(({ file }) => file));
  const [staged, commits]: [Staged[], Set<string>] = [[], new Set()];
  for (const [repository, files] of groupByRepository(plan.cwd, changes)) {
    const { head, changed, untracked, ignored } = await readStatus(repository);
    const entries = new Map(changed.map((entry) => [entry.path, entry]));
    const unknownToGit = new Set([...untracked, ...ignored]);
    const recent = head ? await findRecentCommits(repository, since) : new Map<string, string>();
    const own: Staged = { repository, inHead: [], inIndex: [] };
    const all = [...files].map(([path, undoing]) => ({
      path,
      undoing,
      entry: entries.get(path),
      commit: recent.get(path),
    }));
    for (let from = 0; from < all.length; from += FILES_PER_READ) {
      const batch = all.slice(from, from + FILES_PER_READ);
      const versions = batch.flatMap(({ entry, commit }) => [
        entry?.isStaged && entry.isUnstaged ? entry.inIndex : undefined,
        commit && entry?.inHead,
      ]);
      const blobs = await readBlobs(versions.map(blobOf).filter(Boolean), repository);
      for (const { path, undoing, entry, commit } of batch) {
        const isTouched = touched.has(join(repository, path));
        async function holdsChange(version?: string): Promise<boolean> {
          const bytes = blobs.get(blobOf(version));
          return bytes !== undefined && wouldChange({ bytes, isLink: false }, undoing, plan.cwd);
        }
        if (entry?.isStaged && (entry.isUnstaged ? await holdsChange(entry.inIndex) : isTouched)) {
          own.inHead.push(`${entry.inHead}\t${path}`);
          own.inIndex.push(`${entry.inIndex}\t${path}`);
        }
        if (commit && (entry ? await holdsChange(entry.inHead) : isTouched && !unknownToGit.has(path)))
          commits.add(commit);
      }
    }
    if (own.inHead.length > 0) staged.push(own);
  }
  return { staged, commits: [...commits] };
}
