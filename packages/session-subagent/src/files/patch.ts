// Recorded changes as a unified diff.

import { sep } from "node:path";
import { createTwoFilesPatch, diffLines } from "diff";
import type { FileChange, FileLog, Outcome } from "../store/format.ts";
import { isSame, sidesOf } from "./apply.ts";
import { netChanges } from "./log.ts";

const MAX_FILES = 200;
const PATCH_MS = 1000;
/** A diff takes some twenty times a file's size in memory. */
const MAX_BYTES = 5_000_000;

const isTooLarge = (sides: ({ bytes: Buffer } | undefined)[]): boolean =>
  sides.some((side) => side && side.bytes.length > MAX_BYTES);

/** What a command did to an ignored file may be a secret, and is seldom the work. */
const shownChanges = (log?: FileLog): FileChange[] =>
  netChanges(log?.changes ?? []).filter(({ isIgnored }) => !isIgnored);

function modeLines({ before, after }: FileChange): string[] {
  if (!before) return [`new file mode ${after?.mode}`];
  if (!after) return [`deleted file mode ${before.mode}`];
  return before.mode === after.mode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`];
}

export async function diffOf(change: FileChange, cwd: string): Promise<string> {
  const path = change.path.replaceAll(sep, "/");
  const sides = await sidesOf(change, cwd).catch(() => undefined);
  if (!sides) return `No diff of ${path}: its content was not kept.\n`;
  if (isTooLarge(sides)) return `No diff of ${path}: it is too large.\n`;

  const [before = "", after = ""] = sides.map((side) => side?.bytes.toString());
  const [from, to] = [change.before ? `a/${path}` : "/dev/null", change.after ? `b/${path}` : "/dev/null"];
  const head = [`diff --git a/${path} b/${path}`, ...modeLines(change), ""].join("\n");
  if (isSame(...sides)) return head;
  if (before.includes("\0") || after.includes("\0")) return `${head}Binary files ${from} and ${to} differ\n`;
  const patch = createTwoFilesPatch("", "", before, after, "", "", { context: 3, timeout: PATCH_MS });
  if (!patch) return `No diff of ${path}: too much of it changed.\n`;
  return patch.includes("\n@@ ") ? `${head}--- ${from}\n+++ ${to}${patch.slice(patch.indexOf("\n@@ "))}` : head;
}

/** The diff, or a line on why there is none. Never rejects. */
export async function patchOf(cwd: string, { fileLog }: Pick<Outcome, "fileLog">): Promise<string> {
  const changes = shownChanges(fileLog);
  if (changes.length === 0) return "No diff: no change was recorded.";
  let patch = "";
  for (const change of changes.slice(0, MAX_FILES)) patch += await diffOf(change, cwd);
  const rest = changes.length - MAX_FILES;
  return patch + (rest > 0 ? `No diff of ${rest} more files: ${MAX_FILES} are shown.\n` : "");
}

/** The lines added and removed, for the files that are text and can be counted in time. Never rejects. */
export async function countLines(cwd: string, { fileLog }: Pick<Outcome, "fileLog">): Promise<Outcome["lines"]> {
  const lines = new Map<string, [number, number]>();
  const deadline = Date.now() + PATCH_MS;
  for (const change of shownChanges(fileLog).slice(0, MAX_FILES)) {
    if (Date.now() >= deadline) break;
    const sides = await sidesOf(change, cwd).catch(() => undefined);
    if (!sides || isTooLarge(sides) || sides.some((side) => side?.bytes.includes(0))) continue;
    const [before = "", after = ""] = sides.map((side) => side?.bytes.toString());
    const parts = diffLines(before, after, { timeout: PATCH_MS });
    if (!parts) continue;
    const sum = (side: "added" | "removed"): number =>
      parts.reduce((total, part) => total + (part[side] ? part.count : 0), 0);
    const [added, removed] = lines.get(change.path) ?? [0, 0];
    lines.set(change.path, [added + sum("added"), removed + sum("removed")]);
  }
  return Object.fromEntries(lines);
}
