// Splits Markdown into headings and passages, each of which can stand alone.

export interface MarkdownBlock {
  /** As written. A passage holds its lead-in, its list and its code. */
  lines: string[];
  /** The number of its first line in the file, from 1. */
  start: number;
  /** 1 to 6 for a heading, 7 for a bold line that serves as one, and 0 for a passage. */
  level: number;
  /** The headings above it, outermost first. */
  parents: MarkdownBlock[];
}

export const LIST_ITEM = /^(?:[-*+•]\s|\d+(?:[.)]\s|、))/;
export const LEAD_IN = /[:：][*_]{0,3}$/;
const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const BOLD_LEVEL = 7;

const markdownLines = (content: string): string[] => content.replace(/^\uFEFF/, "").split(/\r?\n/);
export const blockText = ({ lines }: MarkdownBlock): string => lines.join("\n").trimEnd();

export const titleOf = ({ lines: [line = ""] }: MarkdownBlock): string => line.replace(/^[#\s]+/, "").trim();

/** For each line, whether it is part of fenced code. */
export function markCode(lines: string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const [, fence, rest] = FENCE.exec(line) ?? [];
    const wasOpen = open !== undefined;
    if (open === undefined) open = fence;
    else if (fence?.startsWith(open) && !rest?.trim()) open = undefined;
    return wasOpen || open !== undefined;
  });
}

function levelOf(line: string, next: string, isAfterGap: boolean): number {
  const hashes = /^ {0,3}(#{1,6})(?:\s|$)/.exec(line)?.[1];
  if (hashes) return hashes.length;
  if (!isAfterGap || !/^\S/.test(line) || LIST_ITEM.test(line)) return 0;
  if (/^(?:=+|-{2,})\s*$/.test(next)) return next.startsWith("=") ? 1 : 2;
  return /^\*\*[^*]{1,60}(?<![.!。！])\*\*[:：]?\s*$/.test(line) ? BOLD_LEVEL : 0;
}

/** Every line of the file is in exactly one block, in order. */
export function outline(content: string): MarkdownBlock[] {
  const lines = markdownLines(content);
  const isCode = markCode(lines);
  const blocks: MarkdownBlock[] = [];
  let parents: MarkdownBlock[] = [];
  let lastText = "";
  for (const [index, line] of lines.entries()) {
    const last = blocks.at(-1);
    const isAfterGap = !lines[index - 1]?.trim();
    const level = isCode[index] ? 0 : levelOf(line, lines[index + 1] ?? "", isAfterGap);
    const isProse = !isCode[index] && /^[^\s|]/.test(line) && !LIST_ITEM.test(line);
    const isUnderline = !isAfterGap && /^[=-]+\s*$/.test(line);
    const starts = last?.level ? line.trim() && !isUnderline : isProse && isAfterGap && !LEAD_IN.test(lastText);
    if (last && !level && !starts) last.lines.push(line);
    else {
      if (level) parents = parents.filter((parent) => parent.level < level);
      const block = { lines: [line], start: index + 1, level, parents };
      blocks.push(block);
      if (level) parents = [...parents, block];
    }
    lastText = line.trim() || lastText;
  }
  return blocks;
}

/** The blocks from each `#` or `##` heading to the next. */
export function sectionsOf(blocks: MarkdownBlock[]): MarkdownBlock[][] {
  const sections: MarkdownBlock[][] = [];
  for (const block of blocks) {
    if (sections.length === 0 || block.level === 1 || block.level === 2) sections.push([]);
    sections.at(-1)?.push(block);
  }
  return sections;
}

/** Its first line, and its last that is not blank. */
export function rangeOf(section: MarkdownBlock[]): string {
  const start = section[0]?.start ?? 1;
  const last = section.flatMap(({ lines }) => lines).findLastIndex((line) => line.trim());
  return `${start}-${start + Math.max(last, 0)}`;
}
