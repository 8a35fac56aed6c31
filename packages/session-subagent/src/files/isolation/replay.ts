// Brings an isolated worker's commits into the user's repository, without the user's uncommitted work.

import { join } from "node:path";
import type { FileChange, FileVersion } from "../../store/format.ts";
import { nulSeparated, quietGit, readBlobs } from "../git.ts";
import { mergeLines } from "../merge.ts";
import { type Beginning, git, linesOf } from "./clone.ts";

export interface Clone extends Beginning {
  /** The top of the user's work tree. */
  root: string;
  folder: string;
}

/** An index of ours, so that the worker's stays as it is. */
export const scratchIndex = (folder: string): Record<string, string> => ({
  GIT_INDEX_FILE: join(folder, ".git/pi-index"),
});

export async function diffTrees(cwd: string, from: string, to: string): Promise<FileChange[]> {
  const diff = await git(["diff-tree", "-r", "-z", "--no-renames", from, to], cwd);
  const side = (mode = "", blob = ""): FileVersion | undefined => (Number(mode) ? { mode, blob } : undefined);
  return [...diff.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldBlob, newBlob, path = ""]) => ({
      path,
      before: side(oldMode, oldBlob),
      after: side(newMode, newBlob),
    }),
  );
}

/** Revisions for `--stdin` that leave out every commit which the worker did not make. */
export const notBefore = ({ start, refs }: Beginning): string =>
  [start, ...refs].map((ref) => `^${ref.split(" ")[0]}\n`).join("");

/**
 * The tree of commit `id` with `users`, the uncommitted changes, taken back out. Undefined if they do not come apart.
 */
async function treeWithout({ folder, start }: Clone, id: string, users: FileChange[]): Promise<string | undefined> {
  const workers = new Map((await diffTrees(folder, start, id)).map(({ path, after }) => [path, after]));
  const entries: string[] = [];
  for (const { path, before: committed, after: uncommitted } of users) {
    let entry = committed;
    if (workers.has(path) && workers.get(path)?.blob !== committed?.blob) {
      const sides = [uncommitted, committed, workers.get(path)];
      const ids = sides.flatMap((side) => (side?.mode.startsWith("100") && side.blob) || []);
      const blobs = await readBlobs(ids, folder);
      const [base, mine, theirs] = ids.map((blob) => blobs.get(blob));
      const merged = base && mine && theirs && mergeLines(base, mine, theirs);
      if (!merged?.isClean) return undefined;
      const blob = await git(["hash-object", "-w", "--stdin"], folder, { input: merged.bytes });
      entry = { mode: (sides[2]?.mode === uncommitted?.mode ? committed : sides[2])?.mode ?? "", blob };
    }
    entries.push(entry ? `${entry.mode} ${entry.blob}\t${path}` : `0 ${"0".repeat(id.length)}\t${path}`);
  }
  const env = scratchIndex(folder);
  await git(["read-tree", id], folder, { env });
  await git(["update-index", "-z", "--index-info"], folder, { env, input: nulSeparated(entries) });
  return git(["write-tree", "--missing-ok"], folder, { env });
}

/**
 * The lines that `commits` add, less their indentation. Lines of only punctuation are left out, as anyone may have
 * written them.
 */
async function linesAddedBy(folder: string, commits: string[]): Promise<Set<string>> {
  const show = ["diff-tree", "--stdin", "--root", "-m", "-p", "-U0", "--text", "--output-indicator-new=>"];
  const patch = await git(show, folder, { input: `${commits.join("\n")}\n` });
  const added = linesOf(patch).flatMap((line) => (line.startsWith(">") ? line.slice(1).trim() : []));
  return new Set(added.filter((line) => /[^\s\p{P}\p{S}]|\ufffd/u.test(line)));
}

/** Whether `commits` hold a line that only the user's uncommitted work had, as after a file is copied or moved. */
async function holdUsersLines({ folder, head, start }: Clone, commits: string[]): Promise<boolean> {
  const [users, added] = await Promise.all([linesAddedBy(folder, [start]), linesAddedBy(folder, commits)]);
  const shared = [...added].filter((line) => users.has(line));
  if (shared.length === 0) return false;
  const grep = ["grep", "-h", "--no-line-number", "--no-column", "--no-color", "-IF", "-f", "-", head];
  const { bytes } = await quietGit(grep, { cwd: folder, input: shared.join("\n") });
  const committed = new Set(linesOf(bytes.toString()).map((line) => line.trim()));
  return shared.some((line) => !committed.has(line));
}

/**
 * The commits up to `tip` as if they had been made on the user's last commit. Returns the new tip, if that can be done.
 */
async function replay(clone: Clone, tip: string): Promise<string | undefined> {
  const { folder, head, start } = clone;
  if (start === head) return tip;
  const users = await diffTrees(folder, head, start);
  const usersPaths = new Set(users.map(({ path }) => path));
  const list = ["rev-list", "--reverse", "--topo-order", "--parents", "--stdin", tip];
  const commits = linesOf(await git(list, folder, { input: notBefore(clone) })).map((line) => line.split(" "));
  const replayed = new Map([[start, head]]);
  const newId = (id: string): string => replayed.get(id) ?? id;
  for (const [id = "", ...parents] of commits) {
    if (!parents.some((parent) => replayed.has(parent))) {
      // It was made on another branch, or it amends the private commit. Whose changes it holds is not known.
      if ((await diffTrees(folder, parents[0] ?? head, id)).some(({ path }) => usersPaths.has(path))) return undefined;
      continue;
    }
    const tree = await treeWithout(clone, id, users);
    if (!tree) return undefined;
    const original = (await readBlobs([id], folder)).get(id)?.toString("latin1") ?? "";
    // A signature would no longer hold.
    const text = original.replace(/^.*?\n\n/s, (header) =>
      header
        .replace(/^tree \w+/, `tree ${tree}`)
        .replace(/(?<=^parent )\w+/gm, newId)
        .replace(/^gpgsig.*\n( .*\n)*/gm, ""),
    );
    const input = Buffer.from(text, "latin1");
    replayed.set(id, await git(["hash-object", "-w", "-t", "commit", "--stdin"], folder, { input }));
  }
  const made = commits.map(([id = ""]) => newId(id));
  return (await holdUsersLines(clone, made)) ? undefined : newId(tip);
}

/** Sets the user's `branch` to the commits up to `tip`. Returns its new tip, or nothing if they must stay out. */
export async function publish(clone: Clone, tip: string, branch: string): Promise<string | undefined> {
  const { root, folder } = clone;
  const replayed = await replay(clone, tip);
  if (!replayed) return undefined;
  await git(["update-ref", "refs/pi/replayed", replayed], folder);
  try {
    const only = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    const fetch = ["fetch", "--quiet", ...only, folder, `+refs/pi/replayed:refs/heads/${branch}`];
    await git(["-c", "protocol.file.allow=always", ...fetch], root);
  } finally {
    await git(["update-ref", "-d", "refs/pi/replayed"], folder);
  }
  return replayed;
}
