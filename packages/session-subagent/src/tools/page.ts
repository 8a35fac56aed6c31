import { truncateHead } from "@mariozechner/pi-coding-agent";

/** In characters, so that a piece fits a page even at four bytes each. */
const PIECE_LENGTH = 10_000;
const PIECES = new RegExp(`[^]{1,${PIECE_LENGTH}}`, "gu");

/** A line too long for a page is broken up, or no offset could reach its end. */
function breakLine(line: string): string[] {
  if (line.length <= PIECE_LENGTH) return [line];
  const pieces = line.match(PIECES) ?? [];
  return pieces.map((piece, index) => (index < pieces.length - 1 ? `${piece}[line continues]` : piece));
}

/** The part of `output` that starts at line `offset` and fits a tool result, with the way to the rest. */
export function cutPage(output: string, offset = 1, maxLines?: number): string {
  if (!Number.isInteger(offset) || offset < 0) throw new Error(`offset must be a line number, not ${offset}.`);
  const lines = output.replace(/\n$/, "").split("\n").flatMap(breakLine);
  if (offset > lines.length) throw new Error(`offset ${offset} is past the last line, ${lines.length}.`);
  const first = Math.max(offset, 1);
  const page = truncateHead(lines.slice(first - 1).join("\n"), { maxLines });
  if (!page.truncated) return page.content.trim() ? page.content : "(blank)";
  return `${page.content}\n[More follows: repeat with offset=${first + page.outputLines}.]`;
}
