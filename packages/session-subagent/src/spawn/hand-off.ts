// The hand-off: a worker's report is the trunk's answer, so that nothing is said twice.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ToolResultMessage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { ENTRY, type HandedOff, type Outcome } from "../branch/format.ts";
import { handedOffBy, outcomeOfResult } from "../branch/reader.ts";
import { HAND_OFF_TEXT } from "../config/wording.ts";
import { providerCount } from "../history/tokenizer.ts";
import { answerInPlace } from "../host/answer.ts";
import { outputMode } from "../host/output.ts";
import { notify } from "../host/pi.ts";
import { isSystemMessage } from "../host/tree.ts";
import { idleWarmingFor, onWarmingDecision } from "../host/warming.ts";
import { footnotesOf, isAnswer } from "../worker/report.ts";

/** The trunk need not read these before it answers. */
function isAside(message: AgentMessage): boolean {
  if (message.role === "toolResult") return !message.isError && ["task", "scratchpad"].includes(message.toolName);
  return isSystemMessage(message) || (message.role === "custom" && message.customType === ENTRY.notice);
}

/** The reports that answer a history. None if anything since the last response is for the trunk to deal with. */
export function findAnswers(history: AgentMessage[]): Outcome[] {
  const news = history
    .slice(history.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter((one) => !isAside(one));
  const outcomes = news.flatMap((one) => (one.role === "toolResult" && !one.isError && outcomeOfResult(one)) || []);
  return outcomes.length === news.length && outcomes.every(isAnswer) ? outcomes : [];
}

/** Edits the request's own copies in place: given new objects, the new host would rewrite its system messages. */
function present(result: ToolResultMessage, nextResponse: AgentMessage | undefined): void {
  const outcome = outcomeOfResult(result);
  if (!outcome?.final) return;
  // The answer that follows has the report.
  const stub = [HAND_OFF_TEXT.answered(outcome.worker), ...footnotesOf(outcome)].join("\n");
  result.content = handedOffBy(nextResponse)
    ? [{ type: "text", text: stub }]
    : [...result.content, { type: "text", text: HAND_OFF_TEXT.unseen }];
}

/** The terminal has the footer in the spawn's row. */
function showFootnotes(outcomes: Outcome[], ctx: ExtensionContext): void {
  const lines = outcomes.flatMap((outcome) => footnotesOf(outcome).map((line) => `${outcome.worker}: ${line}`));
  if (lines.length > 0 && outputMode(ctx) !== "terminal") notify(ctx, lines.join("\n").replace(/(?!\n)\p{Cc}/gu, "?"));
}

/** For the trunk. Register it before the context economy, which weighs what is sent. */
export function handOff(pi: ExtensionAPI): void {
  answerInPlace(pi, (history, ctx) => {
    const outcomes = findAnswers(history);
    if (outcomes.length === 0) return undefined;
    showFootnotes(outcomes, ctx);
    const marks: HandedOff = { handedOffBy: outcomes.map(({ worker }) => worker) };
    return { text: outcomes.map(({ report }) => report).join("\n\n"), marks };
  });
  pi.on("context", ({ messages }) => {
    let nextResponse: AgentMessage | undefined;
    for (const message of messages.toReversed()) {
      if (message.role === "assistant") nextResponse = message;
      else if (message.role === "toolResult" && message.details?.final) present(message, nextResponse);
    }
  });
  // pi sizes the trunk by its last response, and one that was handed off has no usage.
  onWarmingDecision(pi, (ctx) => {
    const responses = ctx.sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? entry.message : []));
    const asked = responses.at(-2);
    return ctx.model && asked && handedOffBy(responses.at(-1))
      ? idleWarmingFor(ctx.model, providerCount(asked))
      : undefined;
  });
}
