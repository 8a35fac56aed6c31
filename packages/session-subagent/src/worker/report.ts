// Turns an outcome into the words that the trunk reads.
import type { Denial, Outcome } from "../branch/format.ts";
import { oneLine } from "../history/content.ts";
import { fileCaveats } from "./files/log.ts";

const CONCLUSION_LENGTH = 300;
const CAUSE_LENGTH = 400;
const LISTED_FILES = 20;
const LISTED_DENIALS = 20;

/** A section's name alone on a line, or before a colon, as a Markdown heading, in bold or plain. */
const HEADING = /^[#*_ \t\d.]*(Conclusion|Findings|Risks|Open Questions|Next Steps)[*_ \t]*(?:[:：][*_ \t]*|\r?$)/gim;

export interface Section {
  /** In lower case. Empty for the text before the first heading. */
  name: string;
  heading: string;
  body: string;
}

export function splitSections(report: string): Section[] {
  const headings = [...report.matchAll(HEADING)];
  const sections = headings.map((match, index) => ({
    name: (match[1] ?? "").toLowerCase(),
    heading: match[0],
    body: report.slice(match.index + match[0].length, headings[index + 1]?.index),
  }));
  return [{ name: "", heading: "", body: report.slice(0, headings[0]?.index) }, ...sections];
}

/** The report's conclusion or, if it ignores the format, its start. */
export function conclusionOf({ report, cause }: Outcome): string {
  const conclusion = splitSections(report).find(({ name }) => name === "conclusion")?.body;
  return oneLine(conclusion?.trim() || report || (cause ?? ""), CONCLUSION_LENGTH);
}

export function listFiles(paths: string[]): string {
  const files = [...new Set(paths)];
  const rest = files.length - LISTED_FILES;
  // Unquoted, a name with a line break could pass for a line of the footer.
  const names = files.slice(0, LISTED_FILES).map((file) => (/\p{Cc}/u.test(file) ? JSON.stringify(file) : file));
  return `${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

function listDenials(denied: Denial[]): string[] {
  const lines = [...new Set(denied.map(({ call, reason }) => `Denied: ${call} (${reason})`))];
  const rest = lines.length - LISTED_DENIALS;
  return [...lines.slice(0, LISTED_DENIALS), ...(rest > 0 ? [`Denied: ${rest} more`] : [])];
}

/** Written by the code, from what happened. The model has no say in it. */
export function footerOf(outcome: Outcome): string {
  const { worker, status, cause, model, steps, cost, files, denied, failedCommand, failedEdit, notes } = outcome;
  const state = cause ? `${status}: ${oneLine(cause, CAUSE_LENGTH)}` : status;
  const facts = [`${worker} ${state}`, model, `${steps} ${steps === 1 ? "step" : "steps"}`, `$${cost.toFixed(3)}`];
  // A weak model writes its call as text, and the trunk takes that for a change.
  const onlyTalked = outcome.kind !== "read" && status === "done" && steps === 1 && files.length === 0;
  return [
    `[${facts.filter(Boolean).join(" | ")}]`,
    ...notes,
    ...(files.length > 0 ? [`Changed: ${listFiles(files)}`] : []),
    ...(onlyTalked ? ["It called no tool, so it changed nothing."] : []),
    ...fileCaveats(outcome, listFiles),
    ...listDenials(denied),
    ...(failedEdit ? [`Last change failed: ${failedEdit}`] : []),
    ...(failedCommand ? [`Last command ${failedCommand.exit}: ${failedCommand.command}`] : []),
  ].join("\n");
}

/** The footer's lines below its first. */
export const footnotesOf = (outcome: Outcome): string[] => footerOf(outcome).split("\n").slice(1);

/** Whether a report can go to the user with no word from the trunk. */
export function isAnswer({ final, status, denied, failedEdit, failedCommand }: Outcome): boolean {
  return final === true && status === "done" && denied.length === 0 && !failedEdit && !failedCommand;
}
