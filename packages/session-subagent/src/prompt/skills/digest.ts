// What a skill is for and what it covers, in about 200 tokens.
import { SKILL_TEXT } from "../../config/wording.ts";
import { sliceText } from "../../history/content.ts";
import type { Invocation } from "../../history/skill-block.ts";
import { estimateTokens, lengthFor } from "../../history/tokens.ts";

const DIGEST_TOKENS = 200;
/** Below this, a digest saves less than one call for the whole would cost. */
const LONG_TOKENS = 500;
const OPENING_TOKENS = 50;
const FENCE = /^\s*(`{3,}|~{3,})/;
const HEADING = /^(#{1,3}) +(?=\S)/;

export const isLong = ({ body }: Invocation): boolean => estimateTokens(body) > LONG_TOKENS;

function linesOutsideCode(body: string): string[] {
  let fence: string | undefined;
  return body.split(/\r?\n/).filter((line) => {
    const mark = FENCE.exec(line)?.[1];
    if (fence && mark?.startsWith(fence)) fence = undefined;
    else fence ??= mark;
    return !fence && !mark && line.trim() !== "";
  });
}

function clip(text: string, tokens: number): string {
  if (estimateTokens(text) <= tokens) return text;
  return `${sliceText(text, 0, lengthFor(text, tokens)).replace(/\s\S{0,30}$/, "")}…`;
}

/** The deepest outline that fits, so that the late sections are named too. */
function outline(lines: string[], tokens: number): string {
  const upTo = (depth: number): string =>
    lines
      .flatMap((line) => ((HEADING.exec(line)?.[1]?.length ?? 9) <= depth ? [line.replace(HEADING, "")] : []))
      .join("; ");
  const all = upTo(3);
  const main = upTo(2);
  return clip(estimateTokens(all) > tokens && main.includes(";") ? main : all, tokens);
}

/** Made from the stored block alone, so that it is the same after the file has changed. */
export function digestOf({ block, body }: Invocation, note: string): string {
  const tag = block.slice(0, block.indexOf("\n"));
  const room = Math.max(2 * OPENING_TOKENS, DIGEST_TOKENS - estimateTokens(tag + note));
  const lines = linesOutsideCode(body);
  const sections = outline(lines, room - OPENING_TOKENS);
  const opening = clip(lines.filter((line) => !HEADING.test(line)).join("\n"), room - estimateTokens(sections));
  return [tag, note, opening, sections && SKILL_TEXT.sections(sections), "</skill>"].filter(Boolean).join("\n");
}
