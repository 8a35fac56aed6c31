// The report, which the model writes: how it is found among a round's messages, read by section, and shortened.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { SaveText } from "../context/outputs.ts";
import type { Outcome } from "../store/format.ts";
import { STEERING } from "../store/history.ts";
import { oneLine, sliceText, textOf } from "../text/content.ts";
import { estimateTokens, lengthFor } from "../text/tokens.ts";

const CONCLUSION_LENGTH = 300;

/** A section's name alone on a line, or before a colon, as a Markdown heading, in bold or plain. */
const HEADING = /^[#*_ \t\d.]*(Conclusion|Findings|Risks|Open Questions|Next Steps)[*_ \t]*(?:[:：][*_ \t]*|\r?$)/gim;

interface Section {
  /** In lower case. Empty for the text before the first heading. */
  name: string;
  heading: string;
  body: string;
}

function splitSections(report: string): Section[] {
  const headings = [...report.matchAll(HEADING)];
  const sections = headings.map((match, index) => ({
    name: (match[1] ?? "").toLowerCase(),
    heading: match[0],
    body: report.slice(match.index + match[0].length, headings[index + 1]?.index),
  }));
  return [{ name: "", heading: "", body: report.slice(0, headings[0]?.index) }, ...sections];
}

/** A last message under this length may only point to the one before it. */
const POINTER_LENGTH = 120;
/** A message of this length counts as a report, even without headings. */
const REPORT_LENGTH = 360;
const SIGN_OFF = /^\W*((all )?done|finished|completed?|ok|that['’]s all|完成)\W*$/i;
const ANNOUNCES = /^(now|next|first|let me|i['’]ll|i will)\b|:$/i;
const POINTER =
  /\babove\b|\b(earlier|previous(ly)?|already) (\w+ )?(report|summar|answer|message|finding|respon|said|stated|g[ai]ve|provided|sent)|\b(report(ed)?|summary|answer(ed)?|said|stated|given|provided|sent|noted) (\w+ ){0,2}(earlier|previously|already)|如上|上述|见上/i;

/** What a run of responses reported. A model may write its report beside a last call, and then say "See above". */
function reportIn(responses: AssistantMessage[]): string {
  const texts = responses.map(({ content }) => textOf(content).trim());
  const last = texts.at(-1) ?? "";
  const isReport = (text: string): boolean => splitSections(text).length > 1;
  if (responses.at(-1)?.stopReason !== "stop" || last.length >= REPORT_LENGTH) return last;
  const [earlier, pointed] = [texts.slice(0, -1), POINTER.test(last)];
  const longer = isReport(last) ? [] : earlier.filter((text) => text.length > last.length);
  const near = last.length < POINTER_LENGTH ? earlier.slice(-2).filter((text) => longer.includes(text)) : [];
  const before =
    (pointed ? earlier : isReport(last) ? [] : earlier.slice(-2)).findLast(isReport) ??
    near.findLast((text) => text.length > REPORT_LENGTH || pointed || (SIGN_OFF.test(last) && !ANNOUNCES.test(text))) ??
    (pointed ? longer.findLast((text) => text.length > REPORT_LENGTH) : undefined);
  return before ? `${before}\n\n${last}`.trim() : last;
}

/** The report among a round's messages, and the response that ended it. What an extension asks afterwards does not replace it. */
export function findReport(messages: AgentMessage[]): { text: string; end?: AssistantMessage } {
  let [own, later]: [AssistantMessage[], AssistantMessage[]] = [[], []];
  for (const message of messages) {
    const hasReported = own.at(-1)?.stopReason === "stop" && reportIn(own) !== "";
    if (message.role === "assistant") (hasReported ? later : own).push(message);
    // A message from the user after a report asks for a new report.
    else if (hasReported && message.role === "user" && textOf(message.content).startsWith(STEERING))
      [own, later] = [[], []];
  }
  // What the worker says to an extension's follow-up is kept only if it made more calls, or wrote more than in its
  // report.
  const isNews =
    later.some(({ stopReason }) => stopReason === "toolUse") || reportIn(later).length > reportIn(own).length;
  const more = isNews ? reportIn(later) : "";
  return {
    text: [reportIn(own), more && `Then an extension asked for more, and it said:\n${more}`]
      .filter(Boolean)
      .join("\n\n"),
    end: own.at(-1),
  };
}

/** The body of a section, named in lower case. Empty if it only says that there is nothing. */
export function sectionOf(report: string, wanted: string): string {
  const body =
    splitSections(report)
      .find(({ name }) => name === wanted)
      ?.body.trim() ?? "";
  return /^[-*_ ]*(none|n\/a|nothing|no (open )?(risks|questions))?( found| known| identified)?[.*_ ]*$/i.test(body)
    ? ""
    : body;
}

/** The report's conclusion or, if it ignores the format, its start. */
export function conclusionOf({ report, cause }: Outcome): string {
  const conclusion = splitSections(report).find(({ name }) => name === "conclusion")?.body;
  return oneLine(conclusion?.trim() || report || (cause ?? ""), CONCLUSION_LENGTH);
}

const REPORT_TOKENS = 2000;
/** Each section keeps at least this many tokens. */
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
    return `${bounded.trim()}\n[Shortened. The user can read it whole; point to it, do not retype it: ${save(report)}]`;
  } catch {
    // With no file to hold the rest, nothing may be cut.
    return report;
  }
}
