// Adds changes up, and says what is not certain about them.
import type { Activity, FileChange, FileVersion } from "../../branch/format.ts";
import { FILE_TEXT } from "../../config/wording.ts";

function hasSameContent(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.blob === b?.blob && a?.stamp === b?.stamp;
}

export function isChange({ before, after }: FileChange): boolean {
  return !hasSameContent(before, after) || before?.mode !== after?.mode;
}

function chain(first: FileChange, next: FileChange): FileChange {
  // A mode that `next` left alone may have been set by someone else in between.
  const keepsMode = first.after && next.after && next.before?.mode === next.after.mode;
  const after = keepsMode ? { ...next.after, mode: first.after?.mode ?? "" } : next.after;
  const alsoRunning = [...new Set([...(first.alsoRunning ?? []), ...(next.alsoRunning ?? [])])];
  return { ...first, after, ...(alsoRunning.length > 0 && { alsoRunning }) };
}

/** Joins a file's changes into one, unless someone else changed it in between. `added` names each path once. */
export function addChanges(earlier: FileChange[], added: FileChange[]): FileChange[] {
  const all = [...earlier];
  const latest = new Map(all.map((change, index) => [change.path, { change, index }]));
  for (const next of added) {
    const last = latest.get(next.path);
    if (last && hasSameContent(last.change.after, next.before)) all[last.index] = chain(last.change, next);
    else all.push(next);
  }
  return all.filter(isChange);
}

/** The footer's lines on where `files` may say too much or too little. */
export function fileCaveats({ fileLog }: Activity, list: (files: string[]) => string): string[] {
  const { changes = [], gap } = fileLog ?? {};
  const certain = new Set(changes.flatMap(({ path, alsoRunning }) => (alsoRunning ? [] : path)));
  const unsure = changes.filter(({ path }) => !certain.has(path));
  const others = [...new Set(unsure.flatMap(({ alsoRunning }) => alsoRunning ?? []))];
  const paths = [...new Set(unsure.map(({ path }) => path))];
  return [...(paths.length > 0 ? [FILE_TEXT.unsure(others, list(paths))] : []), ...(gap ? [FILE_TEXT.gap(gap)] : [])];
}
