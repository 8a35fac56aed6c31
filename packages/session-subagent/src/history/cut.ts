// Cuts a text to a size, in one pass, holding little more than what it keeps.
import type { Keep } from "../config/context.ts";
import { CUT_TEXT } from "../config/wording.ts";
import { sliceText } from "./content.ts";
import { FailureFinder, pickFailures } from "./failures.ts";

/** A longer line is searched in pieces, which bounds both memory and the patterns' time. */
const PIECE_CHARS = 2000;
const HEAD_SHARE = { head: 1, tail: 0, ends: 1 / 2, failures: 1 / 3 };

type Chunks = Iterable<string> | AsyncIterable<string>;

export interface Cut {
  keep: Exclude<Keep, "all">;
  chars: number;
  /** Source code is mixed into the text. */
  hasSource?: boolean;
  /** The file that holds the whole text. */
  path: string;
}

const countBreaks = (text: string): number => text.split("\n").length - 1;

async function scan(chunks: Chunks, chars: number, visit: (piece: string, line: number, start: number) => void) {
  let [first, last, pending] = ["", "", ""];
  let [length, line] = [0, 1];
  for await (const chunk of chunks) {
    first += chunk.slice(0, chars - first.length);
    last = (last + chunk).slice(-chars);
    length += chunk.length;
    pending += chunk;
    for (;;) {
      const lineEnd = pending.slice(0, PIECE_CHARS).indexOf("\n") + 1;
      if (!lineEnd && pending.length < PIECE_CHARS) break;
      const piece = pending.slice(0, lineEnd || PIECE_CHARS);
      visit(piece, line, length - pending.length);
      pending = pending.slice(piece.length);
      if (lineEnd) line++;
    }
  }
  visit(pending, line, length - pending.length);
  return { first, last, length, lastLine: line };
}

/** Whole lines, unless that would waste over half of the room. */
function headOf(text: string, room: number): string {
  const head = sliceText(text, 0, room);
  const end = head.lastIndexOf("\n") + 1;
  return end > room / 2 ? head.slice(0, end) : head;
}

function tailOf(text: string, room: number): string {
  const tail = sliceText(text, text.length - room);
  const start = tail.indexOf("\n") + 1;
  return start < room / 2 ? tail.slice(start) : tail;
}

/** The result is at most `chars` long, its notes included. */
export async function cutText(chunks: Chunks, { keep, chars, hasSource, path }: Cut): Promise<string> {
  const big = 999_999_999;
  const notes = [CUT_TEXT.gap(big, 2 * big, big, path), CUT_TEXT.failures, CUT_TEXT.moreFailures, CUT_TEXT.gapEnd];
  const room = Math.max(0, chars - notes.join("\n\n").length);
  const headRoom = (ends: number): number => Math.floor(ends * HEAD_SHARE[keep]);
  const tailRoom = (ends: number): number => Math.floor(ends) - headRoom(ends);

  // Failures may take half of the room. The head keeps this much however it is rounded to lines.
  const finder = new FailureFinder(hasSource);
  const surelyHead = headRoom(room / 2) / 2 - 1;
  const { first, last, length, lastLine } = await scan(chunks, chars, (piece, line, start) => {
    if (keep === "failures" && start + piece.length > surelyHead) finder.add(piece, line, start);
  });
  if (length <= chars) return first;

  const split = (ends: number) => {
    const [head, tail] = [headOf(first, headRoom(ends)), tailOf(last, tailRoom(ends))];
    const between = finder.found.filter(({ start, end }) => end > head.length && start < length - tail.length);
    return { head, tail, between };
  };
  const picked = pickFailures(split(room / 2).between, room / 2);
  const { head, tail, between } = split(room - picked.reduce((sum, { text }) => sum + text.length + 1, 0));
  const shown = picked.filter((failure) => between.includes(failure));
  const hasMore = shown.length < between.length || finder.firstDropped < length - tail.length;

  const lineBeforeTail = lastLine - countBreaks(last.slice(-tail.length - 1));
  const total = last.endsWith("\n") ? lastLine - 1 : lastLine;
  return [
    ...(head ? [head.replace(/\r?\n$/, "")] : []),
    CUT_TEXT.gap(countBreaks(head) + 1, lineBeforeTail, total, path),
    ...(shown.length > 0 ? [CUT_TEXT.failures, ...shown.map(({ text }) => text)] : []),
    ...(hasMore ? [CUT_TEXT.moreFailures] : shown.length > 0 ? [CUT_TEXT.gapEnd] : []),
    ...(tail ? [tail] : []),
  ].join("\n");
}
