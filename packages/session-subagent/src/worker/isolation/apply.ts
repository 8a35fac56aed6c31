// Brings a worker's commit into the user's work tree: all of it, or nothing.
import { accessSync, constants, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { FileChange } from "../../branch/format.ts";
import { ISOLATION_TEXT } from "../../config/wording.ts";
import { canKeep, quietGit, statOf, versionOf } from "../files/version.ts";
import { listFiles } from "../report.ts";
import { changesBetween, type Git, markedIn, merge, withFiles } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

/** The file at `path`, or the file or link that stands where one of its folders would be. */
export function fileAt(root: string, path: string): string | undefined {
  if (path === ".") return undefined;
  return fileAt(root, posix.dirname(path)) ?? (statOf(join(root, path))?.isDirectory() === false ? path : undefined);
}

function checkWritable(folder: string): void {
  if (statOf(folder)?.isDirectory()) accessSync(folder, constants.W_OK);
  else checkWritable(dirname(folder));
}

function readText(file: string): string {
  const stat = statOf(file);
  return stat?.isFile() && canKeep(file, stat) ? readFileSync(file, "utf8") : "";
}

const lineEndOf = (file: string): string | undefined => /\r?\n/.exec(readText(file))?.[0];

/** Where git normalises line ends, it checks out its own. The user's come back if git sees no difference. */
async function restoreLineEnds(root: string, { path, after }: FileChange, lineEnd?: string): Promise<void> {
  const file = join(root, path);
  if (!lineEnd || (lineEndOf(file) ?? lineEnd) === lineEnd) return;
  const text = readText(file).replace(/\r?\n/g, lineEnd);
  const blob = await quietGit(["hash-object", `--path=${path}`, "--stdin"], root, {}, text);
  if (blob.trim() === after?.blob) writeFileSync(file, text);
}

/** Takes back what a checkout wrote before it failed, and leaves alone what someone else has saved meanwhile. */
async function rollBack(root: string, run: Git, files: string, changes: FileChange[]): Promise<void> {
  const restored: string[] = [];
  for (const { path, before, after } of changes) {
    const now = await versionOf(join(root, path), root);
    if (now && now.blob !== after?.blob) continue;
    if (before) restored.push(path);
    else if (now) rmSync(join(root, path));
  }
  await run(["read-tree", files]);
  await run(["checkout-index", "--force", "-z", "--stdin"], restored);
}

/** Returns what changed, by absolute path. `claim` throws for a file that must not change. */
export async function applyWork(
  { user, base }: Worktree,
  work: string,
  claim: (file: string) => void,
): Promise<FileChange[]> {
  const { root } = user;
  const paths = new Set((await changesBetween(root, base, work)).map(({ path }) => path));
  const marked = (await markedIn(root, work)).filter((path) => paths.has(path));
  const old = marked.length > 0 ? await markedIn(root, base) : [];
  const unresolved = marked.filter((path) => !old.includes(path));
  if (unresolved.length > 0) throw new Error(ISOLATION_TEXT.conflict(listFiles(unresolved)));
  // git would write over an ignored file without a word.
  const inTheWay = [...paths].flatMap((path) => fileAt(root, path) ?? []);

  return withFiles(user, inTheWay, async (files, run) => {
    const { tree, conflicts } = await merge(root, base, files, work);
    if (conflicts.length > 0) throw new Error(ISOLATION_TEXT.conflict(listFiles(conflicts)));
    const changes = await changesBetween(root, files, tree);
    for (const { path, after } of changes) {
      const replacesFolder = after && statOf(join(root, path))?.isDirectory();
      if (replacesFolder && (await run(["--literal-pathspecs", "ls-files", "--others", "--", path]))) {
        throw new Error(ISOLATION_TEXT.conflict(listFiles([path])));
      }
      checkWritable(dirname(join(root, path)));
      claim(join(root, path));
    }
    const lineEnds = changes.map(({ path }) => lineEndOf(join(root, path)));
    try {
      await run(["read-tree", "-m", "-u", "--no-recurse-submodules", "--no-sparse-checkout", files, tree]);
    } catch (error) {
      await rollBack(root, run, files, changes);
      throw error;
    } finally {
      // The content is in place whether or not this works.
      for (const [index, change] of changes.entries()) {
        await restoreLineEnds(root, change, lineEnds[index]).catch(() => {});
      }
    }
    return changes.map((change) => ({ ...change, path: join(root, change.path) }));
  });
}
