// A worker's changes as a unified diff, from the contents that the repository keeps.
import { sep } from "node:path";
import pLimit from "p-limit";
import type { FileChange, FileVersion, Outcome } from "../../branch/format.ts";
import { findRepository } from "./snapshots.ts";
import { quietGit } from "./version.ts";

const MAX_FILES = 200;
const AT_ONCE = 4;
const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv"];

/** A submodule's id names a commit of another repository. */
export const isKept = (version?: FileVersion): boolean =>
  !version || (version.blob !== undefined && version.mode !== "160000");

function modeLines({ before, after }: FileChange): string[] {
  if (!before) return [`new file mode ${after?.mode}`];
  if (!after) return [`deleted file mode ${before.mode}`];
  return before.mode === after.mode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`];
}

async function diffOf(change: FileChange, root: string, emptyBlob: string): Promise<string> {
  const { before, after } = change;
  const path = change.path.replaceAll(sep, "/");
  const blobs = [before?.blob ?? emptyBlob, after?.blob ?? emptyBlob];
  const canDiff = isKept(before) && isKept(after);
  const diff = canDiff ? await quietGit([...DIFF, ...blobs, "--"], root).catch(() => undefined) : undefined;
  if (diff === undefined) return `No diff of ${path}: its content was not kept.\n`;
  const [from, to] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const head = [`diff --git a/${path} b/${path}`, ...modeLines(change), ""].join("\n");
  const hunks = diff.indexOf("\n@@ ");
  if (hunks >= 0) return `${head}--- ${from}\n+++ ${to}${diff.slice(hunks)}`;
  return diff ? `${head}Binary files ${from} and ${to} differ\n` : head;
}

/** The diff, or a line on why there is none. Never rejects. */
export async function patchOf(cwd: string, { fileLog }: Pick<Outcome, "fileLog">): Promise<string> {
  const changes = fileLog?.changes ?? [];
  if (changes.length === 0) return "No diff: no change was recorded.";
  try {
    const root = (await findRepository(cwd))?.root;
    if (!root) return "No diff: this is not a git repository.";
    const emptyBlob = (await quietGit(["hash-object", "-w", "--stdin"], root)).trim();
    const diffs = await pLimit(AT_ONCE).map(changes.slice(0, MAX_FILES), (change) => diffOf(change, root, emptyBlob));
    const rest = changes.length - diffs.length;
    return diffs.join("") + (rest > 0 ? `No diff of ${rest} more files: ${MAX_FILES} are shown.\n` : "");
  } catch (error) {
    return `No diff: ${(error as Error).message.split("\n")[0]}`;
  }
}
