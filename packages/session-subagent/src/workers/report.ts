// Turns an outcome into what the trunk reads: the report, cut to size, and a footer of what really happened.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { SaveText } from "../context/outputs.ts";
import { isUnkept, netChanges, pathsOf } from "../files/log.ts";
import { FILE_TEXT } from "../files/wording.ts";
import type { Activity, CheckResult, Denial, Failure, Outcome } from "../store/format.ts";
import { STEERING } from "../store/history.ts";
import { listFiles, oneLine, sliceText, textOf } from "../text/content.ts";
import { estimateTokens, lengthFor } from "../text/tokens.ts";
import { REPORT_TEXT } from "./wording.ts";

const CONCLUSION_LENGTH = 300;
const CAUSE_LENGTH = 400;
const LISTED_DENIALS = 20;
const LISTED_FAILURES = 8;
const LISTED_IGNORED = 5;
export const IGNORED_FILES = "Ignored files changed during its commands";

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
/** From this length, a message stands by itself. */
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
    // The user's word after a report asks for a new one.
    else if (hasReported && message.role === "user" && textOf(message.content).startsWith(STEERING))
      [own, later] = [[], []];
  }
  // The answer to a follow-up is news only if it came with more work, or says more than the report.
  const isNews =
    later.some(({ stopReason }) => stopReason === "toolUse") || reportIn(later).length > reportIn(own).length;
  const more = isNews ? reportIn(later) : "";
  return {
    text: [reportIn(own), more && `${REPORT_TEXT.afterFollowUp}\n${more}`].filter(Boolean).join("\n\n"),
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

export const asksQuestion = ({ report }: Outcome): boolean =>
  sectionOf(report, "open questions") !== "" || report.endsWith("?");

/** The failures that no later change to the files has put in doubt. */
export const standingFailures = ({ failures = [] }: Outcome): Failure[] =>
  failures.filter(({ isOutdated }) => !isOutdated);

/** What earns a tick: the command that passed on the files as the round left them, if nothing speaks against it. */
export function proofOf(outcome: Outcome): string | undefined {
  const { status, check, passed, denied } = outcome;
  if (status !== "done" || standingFailures(outcome).length > 0 || denied.length > 0 || check?.status === "failed")
    return undefined;
  return check?.status === "passed" ? check.command : passed;
}

/** A line of the footer on what was tested. An `alarm` or a `warning` is for the user's eyes, in every mode. */
export interface Finding {
  text: string;
  level: "alarm" | "warning" | "info" | "pass";
}

function describeFailure({ kind, command, status, isOutdated }: Failure): Finding {
  const how = typeof status === "number" ? `exited with code ${status}` : status;
  if (kind === "edit") return { text: `Change failed: ${command}`, level: "alarm" };
  if (isOutdated) return { text: `Not run again since it ${how}: ${command}`, level: "info" };
  const subject = { test: "Test run", "last command": "Last command", command: "Command" }[kind];
  return { text: `${subject} ${how}: ${command}`, level: "alarm" };
}

function describeCheck({ command, status, output, tries, wasGivenUp, isGivenUp }: CheckResult): Finding[] {
  const name = oneLine(command, CAUSE_LENGTH);
  const after = tries.length > 1 ? ` after ${tries.length} tries` : "";
  if (status === "passed") return [{ text: `Check passed${after}: ${name}`, level: "pass" }];
  if (status === "deferred") return [{ text: "The check runs after the last worker.", level: "info" }];
  if (status === "unproven")
    return [
      {
        text: `The check proves nothing, as a stage's status is unknown or files changed while it ran: ${name}`,
        level: "warning",
      },
    ];
  if (status !== "failed") return [];
  const quoted = output
    .trimEnd()
    .split("\n")
    .map((line): Finding => ({ text: `  ${line}`, level: "info" }));
  const note = "It is not retried again until it has passed once.";
  return [
    { text: `Check ${wasGivenUp ? "still fails" : `failed${after}`}: ${name}`, level: "alarm" },
    ...quoted,
    ...(isGivenUp ? [{ text: note, level: "info" as const }] : []),
  ];
}

export function findingsOf({ failures = [], check, passed, isUntested }: Outcome): Finding[] {
  const listed = failures
    .map(describeFailure)
    .sort((a, b) => Number(b.level === "alarm") - Number(a.level === "alarm"));
  const rest = listed.splice(LISTED_FAILURES).length;
  return [
    ...listed,
    ...(rest > 0 ? [{ text: `${rest} more failures`, level: "info" as const }] : []),
    ...(passed && check?.status !== "passed" ? [{ text: `Passed: ${passed}`, level: "pass" as const }] : []),
    ...(isUntested ? [{ text: "Files changed after its tests.", level: "warning" as const }] : []),
    ...(check ? describeCheck(check) : []),
  ];
}

/** The report's conclusion or, if it ignores the format, its start. */
export function conclusionOf({ report, cause }: Outcome): string {
  const conclusion = splitSections(report).find(({ name }) => name === "conclusion")?.body;
  return oneLine(conclusion?.trim() || report || (cause ?? ""), CONCLUSION_LENGTH);
}

function listDenials(denied: Denial[]): string[] {
  const lines = [...new Set(denied.map(({ call, reason }) => `Denied: ${call} (${reason})`))];
  const rest = lines.length - LISTED_DENIALS;
  return [...lines.slice(0, LISTED_DENIALS), ...(rest > 0 ? [`Denied: ${rest} more`] : [])];
}

/** Written by the code, from what happened. The model has no say in it. */
export function footerOf(outcome: Outcome): string {
  const { worker, status, cause, model, steps, cost, files, denied, notes } = outcome;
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
    ...findingsOf(outcome).map(({ text }) => text),
  ].join("\n");
}

/** The footer's lines below its first. */
export const footnotesOf = (outcome: Outcome): string[] => footerOf(outcome).split("\n").slice(1);

/** Whether a report can go to the user with no word from the trunk. */
export function isAnswer(outcome: Outcome): boolean {
  const { final, status, denied, check } = outcome;
  const needsTrunk =
    standingFailures(outcome).some(({ kind }) => kind !== "command") ||
    (check?.status === "failed" && !check.wasGivenUp);
  return final === true && status === "done" && denied.length === 0 && !needsTrunk;
}

/** The footer's lines on where `files` may say too much or too little. */
export function fileCaveats({ fileLog }: Activity, list: (files: string[]) => string): string[] {
  const changes = netChanges(fileLog?.changes ?? []);
  const [ignored, others] = [
    changes.filter(({ isIgnored }) => isIgnored),
    changes.filter(({ isIgnored }) => !isIgnored),
  ];
  const unsure = others.filter(({ alsoRunning }) => alsoRunning);
  const suspects = [...new Set(unsure.flatMap(({ alsoRunning }) => alsoRunning ?? []))];
  // Only since `at` is stored, so that the footer of an older round stays as it was sent.
  const unkept = changes.filter((change) => change.at && change.before && isUnkept(change));
  return [
    unsure.length > 0 && FILE_TEXT.unsure(suspects, list(pathsOf(unsure))),
    ignored.length > 0 && `${IGNORED_FILES}: ${listFiles(pathsOf(ignored), LISTED_IGNORED)}`,
    unkept.length > 0 && `No copy could be kept, so /undo will leave: ${list(pathsOf(unkept))}`,
    fileLog?.gap && FILE_TEXT.gap(fileLog.gap),
  ].flatMap((line) => line || []);
}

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
