import { type Block, LEAD_IN, LIST_ITEM, markCode, textOf } from "./outline.ts";

/** Wide on purpose: a false match costs a few tokens, and a miss loses a rule. */
const ENGLISH =
  /(?<![a-z])(?:never|not|no|none|nothing|nobody|neither|cannot|don['’]?ts?|[a-z]{2,6}n['’]t|avoid\w*|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned|s)?|refrain|off[- ]limits|hands[- ]off|only|unless|without|untouched|alone|stay (?:out|away)|keep (?:out|away)|anti-?patterns?)(?![a-z])/i;
const CHINESE = /[不禁勿别別莫]|避免|杜绝|杜絕|切忌|只能|只许|只允许|仅限|僅限|❌|🚫|⛔/u;

export const prohibits = (text: string): boolean => ENGLISH.test(text) || CHINESE.test(text);

/** A passage's lead-in and its top-level items, each with all that is nested in it. */
function piecesOf({ lines }: Block): string[][] {
  const isCode = markCode(lines);
  const pieces: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index === 0 || (!isCode[index] && LIST_ITEM.test(line))) pieces.push([]);
    pieces.at(-1)?.push(line);
  }
  return pieces;
}

function leadsIn(piece: string[]): boolean {
  const last = piece.findLast((line) => line.trim()) ?? "";
  const isProse = (line: string): boolean => /^[^\s`~]/.test(line) && !LIST_ITEM.test(line);
  return piece.some(isProse) || LEAD_IN.test(last.trimEnd());
}

/** What a passage forbids, word for word, with the lead-ins that give it its meaning. Empty if it forbids nothing. */
export function prohibitionsIn(passage: Block): string {
  if (passage.parents.some((heading) => prohibits(textOf(heading)))) return textOf(passage);
  const pieces = piecesOf(passage).map((lines) => ({ text: lines.join("\n"), isLeadIn: leadsIn(lines) }));
  const ban = pieces.findIndex(({ text, isLeadIn }) => isLeadIn && prohibits(text));
  const forbids = pieces.map(({ text }, index) => prohibits(text) || (ban >= 0 && index > ban));
  const last = forbids.lastIndexOf(true);
  const kept = pieces.filter(({ isLeadIn }, index) => forbids[index] || (isLeadIn && index < last));
  return kept
    .map(({ text }) => text)
    .join("\n")
    .trimEnd();
}
