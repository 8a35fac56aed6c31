// Fits AGENTS.md and CLAUDE.md files into a budget, and picks the sections that a worker gets in full.

import type { Message } from "@mariozechner/pi-ai";
import type { ContextFile } from "../host/prompt.ts";
import {
  blockText,
  LEAD_IN,
  LIST_ITEM,
  type MarkdownBlock,
  markCode,
  outline,
  rangeOf,
  sectionsOf,
  titleOf,
} from "../text/outline.ts";
import { estimateTokens } from "../text/tokens.ts";
import { stem } from "../text/words.ts";

/** Wide on purpose: a false match costs a few tokens, and a miss loses a rule. */
const ENGLISH_BAN =
  /(?<![a-z])(?:never|not|no|none|nothing|nobody|neither|cannot|don['’]?ts?|[a-z]{2,6}n['’]t|avoid\w*|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned|s)?|refrain|off[- ]limits|hands[- ]off|only|unless|without|untouched|alone|stay (?:out|away)|keep (?:out|away)|anti-?patterns?)(?![a-z])/i;
const ENGLISH_ORDER =
  /(?<![a-z])(?:always|must|should|shall|ensure|make sure|be sure|remember|required?|mandatory|important|prefer|need to|have to)(?![a-z])|(?:^|[.:,] )[\s>*_\d.+-]*(?:run|use|keep|add|write|check|follow|update|put|call|ask|commit|test|read|include|name|format|set|create|remove|start|document)\b/im;
/** We cannot tell a rule in these scripts from the rest. */
const OTHER_SCRIPTS =
  /[\p{sc=Cyrillic}\p{sc=Hiragana}\p{sc=Hangul}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thai}\p{sc=Devanagari}]/u;
const CHINESE_RULE =
  /必须|必須|务必|務必|始终|总是|一定|确保|应该|请|[不禁勿别別莫]|避免|杜绝|杜絕|切忌|只能|只许|只允许|仅限|僅限|❌|🚫|⛔/u;

const isRule = (text: string): boolean =>
  [ENGLISH_BAN, ENGLISH_ORDER, CHINESE_RULE, OTHER_SCRIPTS].some((sign) => sign.test(text));

/** A passage's lead-in and its top-level items, each with all that is nested in it. */
function piecesOf({ lines }: MarkdownBlock): string[][] {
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

/** What a passage orders or forbids, word for word, with the lead-ins that give it its meaning. Empty if it has no rule. */
function rulesIn(passage: MarkdownBlock): string {
  if (passage.parents.some((heading) => isRule(blockText(heading)))) return blockText(passage);
  const pieces = piecesOf(passage).map((lines) => ({ text: lines.join("\n"), isLeadIn: leadsIn(lines) }));
  const ruleLeadIn = pieces.findIndex(({ text, isLeadIn }) => isLeadIn && isRule(text));
  const hasRule = pieces.map(({ text }, index) => isRule(text) || (ruleLeadIn >= 0 && index > ruleLeadIn));
  const last = hasRule.lastIndexOf(true);
  const kept = pieces.filter(({ isLeadIn }, index) => hasRule[index] || (isLeadIn && index < last));
  return kept
    .map(({ text }) => text)
    .join("\n")
    .trimEnd();
}

interface Fitted extends ContextFile {
  /** What the model gets in place of `content`. */
  sent: string;
  isDigest: boolean;
}

export interface Fitting {
  dedupeContextFiles: boolean;
  digestContextFiles: boolean;
  contextFileTokens: number;
}

/** A file's one `#` heading only names it, unless it is a rule. */
function findTitle(blocks: MarkdownBlock[]): MarkdownBlock | undefined {
  const [title, ...others] = blocks.filter(({ level }) => level === 1);
  return title && others.length === 0 && !isRule(blockText(title)) ? title : undefined;
}

function identityOf(passage: MarkdownBlock, title: MarkdownBlock | undefined): string {
  const headings = passage.parents.filter((heading) => heading !== title);
  const names = headings.map(titleOf);
  return JSON.stringify([names.join("\n").toLowerCase(), blockText(passage)]);
}

const REPEATED = "[Repeated below]";

/**
 * Finds passages that a later file repeats. The later copy stays: its file is nearer the working folder, so it
 * overrides the others and is the last to be shortened.
 */
function findRepeats(files: MarkdownBlock[][]): Set<MarkdownBlock> {
  const seen = new Set<string>();
  const repeats = new Set<MarkdownBlock>();
  for (const blocks of files.toReversed()) {
    const title = findTitle(blocks);
    const passages = blocks.filter((block) => !block.level && blockText(block).length > REPEATED.length);
    for (const passage of passages) if (seen.has(identityOf(passage, title))) repeats.add(passage);
    for (const passage of passages) seen.add(identityOf(passage, title));
  }
  return repeats;
}

function withoutRepeats(blocks: MarkdownBlock[], repeats: Set<MarkdownBlock>): string {
  const mark = (before?: MarkdownBlock): string[] => (before && repeats.has(before) ? [] : [REPEATED, ""]);
  return blocks.flatMap((block, index) => (repeats.has(block) ? mark(blocks[index - 1]) : block.lines)).join("\n");
}

function digestSection(section: MarkdownBlock[], repeats: Set<MarkdownBlock>): string {
  const [first] = section;
  const heading = first?.level ? (first.lines[0] ?? "") : "";
  const lines = [`${heading} [lines ${rangeOf(section)}]`.trim()];
  const rules = new Map(section.map((block) => [block, block.level || repeats.has(block) ? "" : rulesIn(block)]));
  const needed = new Set(section.flatMap((block) => (rules.get(block) ? block.parents : [])));
  for (const block of section) {
    const rule = rules.get(block);
    // A heading can be a rule by itself.
    const isKeptHeading = block.level > 0 && block !== first && (needed.has(block) || isRule(blockText(block)));
    if (rule || isKeptHeading) lines.push(rule ? `${rule}\n` : blockText(block));
  }
  return lines.join("\n");
}

const digestNote = (path: string): string =>
  `[Only headings and rules are shown. Before work that a section bears on, read its lines in ${path}]`;

export function fitContextFiles(files: ContextFile[], fitting: Fitting): Fitted[] {
  const outlines = files.map(({ content }) => outline(content));
  const repeats = fitting.dedupeContextFiles ? findRepeats(outlines) : new Set<MarkdownBlock>();
  const fitted = files.map((file, index): Fitted => {
    const blocks = outlines[index] ?? [];
    const sent = blocks.some((block) => repeats.has(block)) ? withoutRepeats(blocks, repeats) : file.content;
    return { ...file, sent, isDigest: false };
  });
  let excess = fitted.reduce((sum, { sent }) => sum + estimateTokens(sent), -fitting.contextFileTokens);
  return fitted.map((file, index) => {
    if (excess <= 0 || !fitting.digestContextFiles) return file;
    const sections = sectionsOf(outlines[index] ?? []).map((section) => digestSection(section, repeats));
    const sent = [digestNote(file.path), ...sections].join("\n");
    const saved = estimateTokens(file.sent) - estimateTokens(sent);
    if (saved <= 0) return file;
    excess -= saved;
    return { ...file, sent, isDigest: true };
  });
}

const MAX_TOKENS = 6000;
/**
 * A section reaches this score if the task shares one word with its headings, two words that no other section has, or
 * more words that are less rare.
 */
const MIN_SCORE = 2;
const FILLER = new Set(
  `a an as at be by do if in is it of on or to we the and for with this that from into are not all any you our use add
  new how why what when then make can has its`.split(/\s+/),
);

/** Stems, and pairs of characters for Chinese, which has no spaces. */
function topicsOf(text: string): Set<string> {
  const words = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/(?:(?!\p{sc=Han})[\p{L}\d]){2,40}/gu);
  const stems = (words ?? []).flatMap((word) => (FILLER.has(word) ? [] : stem(word)));
  const pairs = [...text.matchAll(/(?=(\p{sc=Han}{2}))/gu)].flatMap((match) => match[1] ?? []);
  return new Set([...stems, ...pairs]);
}

export function relevantSections(files: Fitted[], task: string): string[] {
  const sections = files
    .filter(({ isDigest }) => isDigest)
    .flatMap(({ path, content }) =>
      sectionsOf(outline(content)).map((blocks) => {
        const body = blocks.map(blockText).join("\n\n");
        const headings = topicsOf(blocks.flatMap((block) => (block.level ? blockText(block) : [])).join("\n"));
        return { text: `[${path}:${rangeOf(blocks)}]\n${body}`, headings, terms: topicsOf(body), score: 0 };
      }),
    );
  for (const term of topicsOf(task)) {
    const holders = sections.filter(({ terms }) => terms.has(term));
    for (const section of holders) section.score += section.headings.has(term) ? MIN_SCORE : 1 / holders.length;
  }
  let room = MAX_TOKENS;
  const chosen = new Set<object>();
  for (const section of sections.filter(({ score }) => score >= MIN_SCORE).sort((a, b) => b.score - a.score)) {
    const size = estimateTokens(section.text);
    if (size > room) continue;
    room -= size;
    chosen.add(section);
  }
  return sections.filter((section) => chosen.has(section)).map(({ text }) => text);
}

/**
 * Makes a function that returns a message with the sections relevant to a task, leaving out those that it returned
 * before.
 */
export function prefaceWithSections(files: ContextFile[], fitting: Fitting): (task: string) => Message[] {
  const fitted = fitContextFiles(files, fitting);
  const given = new Set<string>();
  return (task) => {
    const sections = relevantSections(fitted, task).filter((section) => !given.has(section));
    for (const section of sections) given.add(section);
    return sections.length > 0
      ? [{ role: "user", content: ["# Project instructions for your task", ...sections].join("\n\n"), timestamp: 0 }]
      : [];
  };
}
