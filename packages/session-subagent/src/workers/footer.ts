// The footer under a report. Our code writes it from what happened, so the model has no say in it.

import type { SaveText } from "../context/outputs.ts";
import { describeGap, isUnkept, netChanges, pathsOf } from "../files/log.ts";
import type { Activity, CheckResult, Denial, Failure, Outcome } from "../store/format.ts";
import { listFiles, oneLine } from "../text/content.ts";
import { shortenReport } from "./report.ts";

const CAUSE_LENGTH = 400;
const LISTED_DENIALS = 20;
const LISTED_FAILURES = 8;
const LISTED_IGNORED = 5;
const LISTED_UNTESTED = 5;
export const IGNORED_FILES = "Ignored files changed during its commands";

/** The failures after which no file has changed, so that they still hold. */
const standingFailures = ({ failures = [] }: Outcome): Failure[] => failures.filter(({ isOutdated }) => !isOutdated);

/**
 * The command that passed on the files as the round left them, which earns the round a tick. Undefined if anything
 * failed or was denied.
 */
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

export function findingsOf({ failures = [], check, passed, isUntested, untestedFiles }: Outcome): Finding[] {
  const listed = failures
    .map(describeFailure)
    .sort((a, b) => Number(b.level === "alarm") - Number(a.level === "alarm"));
  const rest = listed.splice(LISTED_FAILURES).length;
  return [
    ...listed,
    ...(rest > 0 ? [{ text: `${rest} more failures`, level: "info" as const }] : []),
    ...(passed && check?.status !== "passed" ? [{ text: `Passed: ${passed}`, level: "pass" as const }] : []),
    ...(isUntested
      ? [
          {
            text: `Files changed after its tests${untestedFiles?.length ? `: ${listFiles(untestedFiles, LISTED_UNTESTED)}` : "."}`,
            level: "warning" as const,
          },
        ]
      : []),
    ...(check ? describeCheck(check) : []),
  ];
}

function listDenials(denied: Denial[]): string[] {
  const lines = [...new Set(denied.map(({ call, reason }) => `Denied: ${call} (${reason})`))];
  const rest = lines.length - LISTED_DENIALS;
  return [...lines.slice(0, LISTED_DENIALS), ...(rest > 0 ? [`Denied: ${rest} more`] : [])];
}

export function footerOf(outcome: Outcome): string {
  const { worker, status, cause, model, steps, cost, files, denied, notes } = outcome;
  const state = cause ? `${status}: ${oneLine(cause, CAUSE_LENGTH)}` : status;
  const facts = [`${worker} ${state}`, model, `${steps} ${steps === 1 ? "step" : "steps"}`, `$${cost.toFixed(3)}`];
  // A weak model writes its call as text, and the trunk takes that for a change.
  const onlyTalked = outcome.kind !== "read" && status === "done" && steps === 1 && files.length === 0;
  return [
    `[${facts.filter(Boolean).join(" | ")}]`,
    ...notes,
    ...(outcome.isQuestion && !outcome.final
      ? [`That is a question for the user. Put it to them, and resume ${worker} with the answer.`]
      : []),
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
  return final === true && status === "done" && (outcome.isQuestion === true || (denied.length === 0 && !needsTrunk));
}

/** The footer's warnings that the list of changed files may be wrong or incomplete. */
export function fileCaveats({ fileLog }: Activity, list: (files: string[]) => string): string[] {
  const changes = netChanges(fileLog?.changes ?? []);
  const [ignored, others] = [
    // A new ignored file is a tool's cache or output, and took nothing of the user's away.
    changes.filter(({ isIgnored, before }) => isIgnored && before),
    changes.filter(({ isIgnored }) => !isIgnored),
  ];
  const unsure = others.filter(({ alsoRunning }) => alsoRunning);
  const suspects = [...new Set(unsure.flatMap(({ alsoRunning }) => alsoRunning ?? []))];
  // Rounds stored without `at` never had this line. Adding it now would change text that the provider has cached.
  const unkept = changes.filter((change) => change.at && change.before && isUnkept(change));
  return [
    unsure.length > 0 && `Maybe by ${suspects.join(" or ")}, running at once: ${list(pathsOf(unsure))}`,
    ignored.length > 0 && `${IGNORED_FILES}: ${listFiles(pathsOf(ignored), LISTED_IGNORED)}`,
    unkept.length > 0 && `No copy could be kept, so /undo will leave: ${list(pathsOf(unkept))}`,
    fileLog?.gap && describeGap(fileLog.gap),
  ].flatMap((line) => line || []);
}

/** What the trunk reads of a worker. */
export function resultText(outcome: Outcome, save: SaveText): string {
  return `${shortenReport(outcome.report, save)}\n\n${footerOf(outcome)}`.trim();
}
