// Merges two edits of one text by lines. Unlike git, it takes edits to neighbouring lines for no conflict.
import { diffArrays } from "diff";

/** Past this, two texts count as wholly different. */
const DIFF_MS = 2000;

/** Puts `lines` in place of the base's lines from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** One character for each byte, so that any encoding comes back as it was. */
const splitBytes = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksOf(base: string[], edited: string[]): Hunk[] {
  const parts = diffArrays(base, edited, { timeout: DIFF_MS });
  if (!parts) return [{ start: 0, end: base.length, lines: edited }];
  const hunks: Hunk[] = [];
  let [at, isOpen] = [0, false];
  for (const { added, removed, value } of parts) {
    if ((added || removed) && !isOpen) hunks.push({ start: at, end: at, lines: [] });
    isOpen = added || removed;
    if (!added) at += value.length;
    const hunk = hunks.at(-1);
    if (hunk && isOpen) Object.assign(hunk, { end: at, lines: added ? hunk.lines.concat(value) : hunk.lines });
  }
  return hunks;
}

export const CONFLICT_MARKER = "<<<<<<< the user's";

/** Conflicts get markers. Undefined for binary content. */
export function mergeLines(
  base: Buffer,
  mine: Buffer,
  theirs: Buffer,
): { bytes: Buffer; isClean: boolean } | undefined {
  if ([base, mine, theirs].some((bytes) => bytes.includes(0))) return undefined;
  const lines = splitBytes(base);
  const hunks = [mine, theirs]
    .flatMap((bytes, side) => hunksOf(lines, splitBytes(bytes)).map((hunk) => ({ ...hunk, side })))
    .sort((a, b) => a.start - b.start || a.end - b.end);

  const groups: { start: number; end: number; hunks: typeof hunks }[] = [];
  for (const hunk of hunks) {
    const last = groups.at(-1);
    // Two insertions at one place have no order.
    const overlaps = last && (hunk.start < last.end || (hunk.end === last.end && hunk.start === last.start));
    if (!overlaps) groups.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
    else Object.assign(last, { end: Math.max(last.end, hunk.end), hunks: [...last.hunks, hunk] });
  }

  let [text, at, isClean] = ["", 0, true];
  for (const { start, end, hunks } of groups) {
    const sides = [0, 1].flatMap((side) => {
      const own = hunks.filter((hunk) => hunk.side === side);
      const pieces = own.map(
        (hunk, index) => lines.slice(own[index - 1]?.end ?? start, hunk.start).join("") + hunk.lines.join(""),
      );
      return own.length > 0 ? pieces.join("") + lines.slice(own.at(-1)?.end, end).join("") : [];
    });
    const [first = "", second = first] = sides;
    const before = lines.slice(at, start).join("");
    // One side has taken away a last line's ending, and the other has added a line after it.
    isClean &&= first === second && !(first && /[^\n]$/.test(before || text.slice(-1)));
    const ended = (side: string): string => side.replace(/[^\n]$/, "$&\n");
    text +=
      before +
      (first === second ? first : `${CONFLICT_MARKER}\n${ended(first)}=======\n${ended(second)}>>>>>>> yours\n`);
    at = end;
  }
  return { bytes: Buffer.from(text + lines.slice(at).join(""), "latin1"), isClean };
}
