// Fits AGENTS.md and CLAUDE.md files into a budget. pi lists them from the farthest to the nearest.
import { PROMPT_TEXT } from "../../config/wording.ts";
import { estimateTokens } from "../../history/tokens.ts";
import type { ContextFile } from "../../host/system-prompt.ts";
import { type Block, outline, rangeOf, sectionsOf, textOf } from "./outline.ts";
import { prohibitionsIn, prohibits } from "./prohibitions.ts";

export interface Fitted extends ContextFile {
  /** What the model gets in place of `content`. */
  sent: string;
  isDigest: boolean;
}

export interface Fitting {
  dedupeContextFiles: boolean;
  digestContextFiles: boolean;
  contextFileTokens: number;
}

/** A file's one `#` heading only names it, unless it forbids. */
function findTitle(blocks: Block[]): Block | undefined {
  const [title, ...others] = blocks.filter(({ level }) => level === 1);
  return title && others.length === 0 && !prohibits(textOf(title)) ? title : undefined;
}

function meaningOf(passage: Block, title: Block | undefined): string {
  const headings = passage.parents.filter((heading) => heading !== title);
  const names = headings.map(({ lines: [line = ""] }) => line.replace(/^[#\s]+/, "").trim());
  return JSON.stringify([names.join("\n").toLowerCase(), textOf(passage)]);
}

/** The nearest copy stays, since it overrides what stands between, and is the last to be shortened. */
function findRepeats(files: Block[][]): Set<Block> {
  const seen = new Set<string>();
  const repeats = new Set<Block>();
  for (const blocks of files.toReversed()) {
    const title = findTitle(blocks);
    const passages = blocks.filter((block) => !block.level && textOf(block).length > PROMPT_TEXT.repeated.length);
    for (const passage of passages) if (seen.has(meaningOf(passage, title))) repeats.add(passage);
    for (const passage of passages) seen.add(meaningOf(passage, title));
  }
  return repeats;
}

function withoutRepeats(blocks: Block[], repeats: Set<Block>): string {
  const mark = (before?: Block): string[] => (before && repeats.has(before) ? [] : [PROMPT_TEXT.repeated, ""]);
  return blocks.flatMap((block, index) => (repeats.has(block) ? mark(blocks[index - 1]) : block.lines)).join("\n");
}

function digestSection(section: Block[], repeats: Set<Block>): string {
  const [first] = section;
  const lines = [PROMPT_TEXT.section(first?.level ? (first.lines[0] ?? "") : "", rangeOf(section))];
  const rules = new Map(
    section.map((block) => [block, block.level || repeats.has(block) ? "" : prohibitionsIn(block)]),
  );
  const needed = new Set(section.flatMap((block) => (rules.get(block) ? block.parents : [])));
  for (const block of section) {
    const rule = rules.get(block);
    // A heading can be a rule by itself.
    const isKeptHeading = block.level > 0 && block !== first && (needed.has(block) || prohibits(textOf(block)));
    if (rule || isKeptHeading) lines.push(rule ? `${rule}\n` : textOf(block));
  }
  return lines.join("\n");
}

export function fitContextFiles(files: ContextFile[], fitting: Fitting): Fitted[] {
  const outlines = files.map(({ content }) => outline(content));
  const repeats = fitting.dedupeContextFiles ? findRepeats(outlines) : new Set<Block>();
  const fitted = files.map((file, index): Fitted => {
    const blocks = outlines[index] ?? [];
    const sent = blocks.some((block) => repeats.has(block)) ? withoutRepeats(blocks, repeats) : file.content;
    return { ...file, sent, isDigest: false };
  });
  let excess = fitted.reduce((sum, { sent }) => sum + estimateTokens(sent), -fitting.contextFileTokens);
  return fitted.map((file, index) => {
    if (excess <= 0 || !fitting.digestContextFiles) return file;
    const sections = sectionsOf(outlines[index] ?? []).map((section) => digestSection(section, repeats));
    const sent = [PROMPT_TEXT.digest(file.path), ...sections].join("\n");
    const saved = estimateTokens(file.sent) - estimateTokens(sent);
    if (saved <= 0) return file;
    excess -= saved;
    return { ...file, sent, isDigest: true };
  });
}
