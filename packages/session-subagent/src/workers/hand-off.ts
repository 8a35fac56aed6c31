// The hand-off: a worker's report is the trunk's answer, so that nothing is said twice.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ToolResultMessage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Stage } from "../context/stage.ts";
import { answerInPlace } from "../host/answer.ts";
import { host, notify } from "../host/current.ts";
import { isSystemMessage } from "../host/tree.ts";
import { ENTRY, type HandedOff, type Launched, type Outcome } from "../store/format.ts";
import { handedOffBy, isSpawnTool, outcomeOfResult } from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import type { Director } from "./directing/director.ts";
import { findingsOf, footnotesOf, IGNORED_FILES, isAnswer } from "./footer.ts";

/** Whether a message can stay unread without a turn for the trunk: an update of the plan or the notes, or a notice. */
function canStayUnread(message: AgentMessage): boolean {
  if (message.role === "toolResult") return !message.isError && ["task", "scratchpad"].includes(message.toolName);
  return isSystemMessage(message) || (message.role === "custom" && message.customType === ENTRY.notice);
}

function moveIn({ toolName, details }: ToolResultMessage): Launched | undefined {
  return isSpawnTool(toolName) && details?.isMoved ? details : undefined;
}

/**
 * Whether the worker behind each result read this message of the user's. If one did not, the message may have been
 * meant for that one, so the trunk has to deal with it.
 */
function wasReadByAll(message: AgentMessage, results: ToolResultMessage[]): boolean {
  const hasRead = (result: ToolResultMessage): boolean | undefined =>
    (outcomeOfResult(result) ?? moveIn(result))?.corrections?.includes(message.timestamp);
  return message.role === "user" && results.every(hasRead);
}

/** The answer that the workers' reports give to a history. None if anything since the last response is for the trunk to deal with. */
export function findAnswer(history: AgentMessage[]): { outcomes: Outcome[]; text: string } | undefined {
  const last = history.findLastIndex(({ role }) => role === "assistant");
  const news = history.slice(last + 1).filter((one) => !canStayUnread(one));
  const all = news.filter((one) => one.role === "toolResult");
  if (all.length === 0 || !news.every((one) => one.role === "toolResult" || wasReadByAll(one, all))) return undefined;

  const moved = all.flatMap((one) => moveIn(one)?.background ?? []);
  const goOn = `${moved.map(({ worker }) => worker).join(", ")} ${moved.length > 1 ? "go" : "goes"} on in the background.`;
  // Such a worker's report will wake the trunk, which reads the other results then.
  if (moved.some(({ final }) => !final)) return { outcomes: [], text: goOn };

  const results = all.filter((one) => !moveIn(one));
  const outcomes = results.flatMap((one) => outcomeOfResult(one) ?? []);
  const isClean =
    outcomes.length === results.length && !results.some(({ isError }) => isError) && outcomes.every(isAnswer);
  // The user sent this task past the trunk, so they get its result whatever it is.
  const isOrdered = handedOffBy(history[last]) !== undefined;
  if (!isClean && !isOrdered) return undefined;
  const texts = results.map((result) => {
    const { worker, status, cause, report } = outcomeOfResult(result) ?? { report: textOf(result.content) };
    return [report, cause && `${worker} ${status}: ${cause}`].filter(Boolean).join("\n\n");
  });
  return { outcomes, text: [...texts, ...(moved.length > 0 ? [goOn] : [])].join("\n\n") };
}

/** Says in a spawn's result whether the user has seen its report. `stubs` keeps what earlier requests were sent. */
function sayWhetherSeen(
  result: ToolResultMessage,
  nextResponse: AgentMessage | undefined,
  stubs: Map<string, string>,
): void {
  const outcome = outcomeOfResult(result);
  if (!outcome?.final) return;
  // After a hand-off the next message holds the report, so the result keeps only the footer's notes.
  const key = `${result.timestamp} ${outcome.worker} ${outcome.round}`;
  const stub = stubs.get(key) ?? [`[${outcome.worker} answered the user]`, ...footnotesOf(outcome)].join("\n");
  stubs.set(key, stub);
  result.content = handedOffBy(nextResponse)?.length
    ? [{ type: "text", text: stub }]
    : [...result.content, { type: "text", text: "[The user has not seen this report.]" }];
}

/**
 * Shows footer lines as a notice, less those on what passed. The terminal needs none, since the spawn's row has the
 * footer.
 */
function show(outcome: Outcome, lines: string[], ctx: ExtensionContext): void {
  const passes = findingsOf(outcome).flatMap(({ text, level }) => (level === "pass" ? text : []));
  const news = lines.filter((line) => !passes.includes(line)).map((line) => `${outcome.worker}: ${line}`);
  if (news.length > 0 && host.outputMode(ctx) !== "terminal")
    notify(ctx, news.join("\n").replace(/(?!\n)\p{Cc}/gu, "?"));
}

/** Tells the user of failures that the trunk might pass over. The rest of the footer is shown only with an answer. */
export function showAlarms(outcome: Outcome, ctx: ExtensionContext): void {
  const findings = findingsOf(outcome);
  const isClean = findings.every(({ level }) => level === "pass" || level === "info");
  if (!isClean)
    show(
      outcome,
      findings.map(({ text }) => text),
      ctx,
    );
}

/** Lets final reports answer the user in place of a request to the trunk's model. Only the trunk has this stage. */
export function handOff(pi: ExtensionAPI, director: Director): Stage {
  answerInPlace(pi, (history, ctx) => {
    const call = director.takeCall(history);
    if (call) return { block: call, marks: { handedOffBy: [] } satisfies HandedOff };
    const answer = findAnswer(history);
    if (!answer) return undefined;
    const { outcomes, text } = answer;
    for (const outcome of outcomes) {
      // `showAlarms` has dealt with the findings. Ignored files are left out, as most test runs change some.
      const findings = findingsOf(outcome).map(({ text }) => text);
      show(
        outcome,
        footnotesOf(outcome).filter((line) => !findings.includes(line) && !line.startsWith(IGNORED_FILES)),
        ctx,
      );
    }
    const marks: HandedOff = { handedOffBy: outcomes.map(({ worker }) => worker) };
    return { block: { type: "text", text }, marks };
  });
  const stubs = new Map<string, string>();
  return {
    history(messages) {
      let nextResponse: AgentMessage | undefined;
      for (let index = messages.length - 1; index >= 0; index--) {
        const message = messages[index];
        if (message?.role === "assistant") nextResponse = message;
        else if (message?.role === "toolResult" && message.details?.final) sayWhetherSeen(message, nextResponse, stubs);
      }
      return undefined;
    },
  };
}
