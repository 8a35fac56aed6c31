// The sections of shortened context files that a worker gets in full.
import type { Message } from "@mariozechner/pi-ai";
import { PROMPT_TEXT } from "../../config/wording.ts";
import { estimateTokens } from "../../history/tokens.ts";
import type { ContextFile } from "../../host/system-prompt.ts";
import { type Fitted, type Fitting, fitContextFiles } from "./fit.ts";
import { outline, rangeOf, sectionsOf, textOf } from "./outline.ts";

const MAX_TOKENS = 6000;
/** One word of a heading is enough, or two words that no other section has, or more that are less rare. */
const ENOUGH = 2;
const SUFFIX = /(?<=...)(?:ions?|ments?|ing|e[ds]|[es])$/;
const FILLER = new Set(
  `a an as at be by do if in is it of on or to we the and for with this that from into are not all any you our use add
  new how why what when then make can has its`.split(/\s+/),
);

/** Stems, and pairs of characters for Chinese, which has no spaces. */
function termsOf(text: string): Set<string> {
  const words = text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/(?:(?!\p{sc=Han})[\p{L}\d]){2,40}/gu);
  const stems = (words ?? []).flatMap((word) => (FILLER.has(word) ? [] : word.replace(SUFFIX, "")));
  const pairs = [...text.matchAll(/(?=(\p{sc=Han}{2}))/gu)].flatMap((match) => match[1] ?? []);
  return new Set([...stems, ...pairs]);
}

export function relevantSections(files: Fitted[], task: string): string[] {
  const sections = files
    .filter(({ isDigest }) => isDigest)
    .flatMap(({ path, content }) =>
      sectionsOf(outline(content)).map((blocks) => {
        const body = blocks.map(textOf).join("\n\n");
        const headings = termsOf(blocks.flatMap((block) => (block.level ? textOf(block) : [])).join("\n"));
        return { text: PROMPT_TEXT.excerpt(path, rangeOf(blocks), body), headings, terms: termsOf(body), score: 0 };
      }),
    );
  for (const term of termsOf(task)) {
    const holders = sections.filter(({ terms }) => terms.has(term));
    for (const section of holders) section.score += section.headings.has(term) ? ENOUGH : 1 / holders.length;
  }
  let room = MAX_TOKENS;
  const chosen = new Set<object>();
  for (const section of sections.filter(({ score }) => score >= ENOUGH).sort((a, b) => b.score - a.score)) {
    const size = estimateTokens(section.text);
    if (size > room) continue;
    room -= size;
    chosen.add(section);
  }
  return sections.filter((section) => chosen.has(section)).map(({ text }) => text);
}

/** Makes a function that gives a message with a task's sections, less those that it has given before. */
export function prefaceWithSections(files: ContextFile[], fitting: Fitting): (task: string) => Message[] {
  const fitted = fitContextFiles(files, fitting);
  const given = new Set<string>();
  return (task) => {
    const sections = relevantSections(fitted, task).filter((section) => !given.has(section));
    for (const section of sections) given.add(section);
    return sections.length > 0
      ? [{ role: "user", content: [PROMPT_TEXT.excerpts, ...sections].join("\n\n"), timestamp: 0 }]
      : [];
  };
}
