import type { Definition } from "./outline.ts";

/** Lines count from 1, and both ends are included. */
export interface Span {
  start: number;
  end: number;
}

const MIN_LINES = 15;
const USUAL_LINES = 30;
const MAX_LINES = 40;
const MAX_CHARACTERS = 3000;

/** Comments, decorators and attributes, which belong to the definition below them. */
const PREAMBLE = /^\s*(?:\/[/*]|\*|#|--|;|@|\[|template\b)/;

const isBlank = (line: string | undefined): boolean => !line?.trim();
const indentOf = (line: string | undefined): number => Math.max(0, line?.search(/\S/) ?? 0);

/** The index of the first line of each definition, its preamble included. */
function definitionStarts(lines: string[], definitions: Definition[]): Set<number> {
  const starts = new Set<number>();
  let previous = 0;
  for (const { line } of definitions) {
    let start = line - 1;
    while (start > previous && PREAMBLE.test(lines[start - 1] ?? "")) start--;
    starts.add(start);
    previous = line;
  }
  return starts;
}

/** The index of the first line that does not fit in a chunk that begins at `from`. */
function limitFrom(lines: string[], from: number): number {
  let limit = from;
  let size = 0;
  for (const line of lines.slice(from, from + MAX_LINES)) {
    size += line.length;
    if (size > MAX_CHARACTERS) break;
    limit++;
  }
  return Math.max(limit, from + 1);
}

/** Cuts at a definition if it can, else after a blank line; the less indented and the nearer the usual size, the better. */
function nextCut(lines: string[], starts: Set<number>, from: number): number {
  const limit = limitFrom(lines, from);
  if (limit === lines.length) return limit;
  let best = { cut: limit, cost: Number.POSITIVE_INFINITY };
  for (let cut = from + MIN_LINES; cut <= limit; cut++) {
    const tier = starts.has(cut) ? 0 : isBlank(lines[cut - 1]) ? 1 : 2;
    const cost = 1000 * tier + 4 * indentOf(lines[cut]) + Math.abs(cut - from - USUAL_LINES);
    if (cost < best.cost) best = { cut, cost };
  }
  return best.cut;
}

/** Every line that is not blank lies in exactly one chunk. */
export function cutIntoChunks(lines: string[], definitions: Definition[]): Span[] {
  const starts = definitionStarts(lines, definitions);
  const chunks: Span[] = [];
  let from = 0;
  while (from < lines.length) {
    if (isBlank(lines[from])) {
      from++;
      continue;
    }
    let end = nextCut(lines, starts, from);
    while (isBlank(lines[end - 1])) end--;
    chunks.push({ start: from + 1, end });
    from = end;
  }
  return chunks;
}

/** The text of a chunk as a hit shows it. Only a chunk of one very long line is cut short. */
export function codeOf(lines: string[], { start, end }: Span): string {
  return lines
    .slice(start - 1, end)
    .map((line) => (line.length > MAX_CHARACTERS ? `${line.slice(0, MAX_CHARACTERS).replace(/\p{Cs}$/u, "")}…` : line))
    .join("\n");
}
