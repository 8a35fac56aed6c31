// Cuts a long report down for the trunk.
import type { Outcome } from "../branch/format.ts";
import { REPORT_TEXT } from "../config/wording.ts";
import { sliceText } from "../history/content.ts";
import type { SaveText } from "../history/outputs.ts";
import { estimateTokens, lengthFor } from "../history/tokens.ts";
import { footerOf, type Section, splitSections } from "./report.ts";

const REPORT_TOKENS = 2000;
/** So much of each section stays, for as long as another can give way. */
const OPENING_TOKENS = 100;
const CUT_ORDER = ["findings", "", "next steps", "conclusion", "open questions", "risks"];

function cutBody(body: string, tokens: number): string {
  const head = sliceText(body, 0, lengthFor(body, tokens));
  const lineEnd = head.lastIndexOf("\n");
  return `${lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head} […]\n`;
}

export function shortenReport(report: string, save: SaveText): string {
  let excess = estimateTokens(report) - REPORT_TOKENS;
  if (excess <= 0) return report;
  const sections = splitSections(report);
  const rank = ({ name }: Section): number => CUT_ORDER.indexOf(name);
  for (const section of [...sections].reverse().sort((a, b) => rank(a) - rank(b))) {
    const size = estimateTokens(section.body);
    if (excess <= 0 || size <= OPENING_TOKENS) continue;
    const tokens = Math.max(OPENING_TOKENS, size - excess);
    section.body = cutBody(section.body, tokens);
    excess -= size - tokens;
  }
  const text = sections.map(({ heading, body }) => heading + body).join("");
  // Hundreds of headings are too long even with nothing under them.
  const bounded = excess > OPENING_TOKENS ? cutBody(text, REPORT_TOKENS) : text;
  try {
    return `${bounded.trim()}\n${REPORT_TEXT.shortened(save(report))}`;
  } catch {
    // With no file to hold the rest, nothing may be cut.
    return report;
  }
}

/** What the trunk reads of a worker. */
export function resultText(outcome: Outcome, save: SaveText): string {
  return `${shortenReport(outcome.report, save)}\n\n${footerOf(outcome)}`.trim();
}
