// Decides which old messages to replace with placeholders, and when. Changing old messages breaks the provider's cache,
// so they are masked in batches: when a batch saves more than it costs, or when the cache is lost anyway.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model, ToolCall, ToolResultMessage } from "@mariozechner/pi-ai";
import type { ContextSettings } from "../config/schemas.ts";
import { ASK_USER } from "../contract.ts";
import { profileOf, type Rates, vendorOf } from "../cost/cache/profile.ts";
import { FORMAT_VERSION, type MaskBatch } from "../store/format.ts";
import { isMasked, keyOf, type Masks, pairCalls } from "../store/history.ts";
import { handedOffBy, isSpawnTool, outcomeOfResult } from "../store/reader.ts";
import { oneLine, sliceText, textOf } from "../text/content.ts";
import { estimateTokens, sizeOf, sizeOfAll, thinkingTokens } from "../text/tokens.ts";
import type { SaveText } from "./outputs.ts";
import { compactionThreshold } from "./stage.ts";
import { hasThinking, isInherited, refusesSignature } from "./thinking.ts";

/**
 * About the size of a placeholder with a path. Text under twice that saves too little to risk the model asking for it
 * again.
 */
const PLACEHOLDER_TOKENS = 30;
const OPENING_LENGTH = 60;
const ABOUT_LENGTH = 100;
const BULK_ARGUMENTS = new Map([
  ["write", "content"],
  ["edit", "edits"],
  ["bash", "command"],
]);
const KEPT_REPORTS = 3;
const KEPT_TOOLS = ["task", "get_skill_detail", ASK_USER];

interface Candidate {
  index: number;
  /** The tokens that masking it saves. */
  saving: number;
  mask(batch: MaskBatch, save: SaveText): void;
}

const linesOf = (text: string): number => text.trimEnd().split("\n").length;
const isWorthMasking = (tokens: number): boolean => tokens > 2 * PLACEHOLDER_TOKENS;
const isReport = (message: AgentMessage): boolean => message.role === "toolResult" && isSpawnTool(message.toolName);

/**
 * The index of the first of the newest worker reports, which are never masked. Results of one response stay together.
 */
function findNewestReports(messages: AgentMessage[]): number {
  let index = messages.length;
  for (let found = 0; index > 0 && found < KEPT_REPORTS; ) if (isReport(messages[--index] as AgentMessage)) found++;
  while (messages[index - 1]?.role === "toolResult") index--;
  return index;
}

function outputCandidate(message: AgentMessage, size: number, describe: (save: SaveText) => string) {
  const mask: Candidate["mask"] = (batch, save) => {
    batch.outputs[keyOf(message)] = describe(save);
  };
  return isWorthMasking(size) ? [{ saving: size - PLACEHOLDER_TOKENS, mask }] : [];
}

const savedPlaceholder = (lines: number, path: string): string => `[Masked: ${lines} lines, saved in ${path}]`;

function resultCandidate(message: ToolResultMessage, call: ToolCall | undefined) {
  const text = textOf(message.content);
  // A skill may also be read through the shell.
  const source = String(call?.arguments.path ?? call?.arguments.command ?? "");
  if (KEPT_TOOLS.includes(message.toolName) || /\bSKILL\.md\b/i.test(source)) return [];
  if (message.toolName === "read")
    return outputCandidate(
      message,
      sizeOf(message),
      () => `[Masked: ${linesOf(text)} lines. Read it again if you need it.]`,
    );
  const outcome = outcomeOfResult(message);
  if (outcome) {
    const about = oneLine(outcome.task, ABOUT_LENGTH);
    const size = sizeOf(message) - estimateTokens(about);
    return outputCandidate(
      message,
      size,
      (save) => `[Masked report of ${outcome.worker}, saved in ${save(text)}] ${about}`,
    );
  }
  // Only text is saved to a file, so an image from any tool but `read` would be lost for good.
  if (message.content.some(({ type }) => type === "image")) return [];
  return outputCandidate(message, sizeOf(message), (save) => savedPlaceholder(linesOf(text), save(text)));
}

/** The argument that holds the bulk of a call, if it is one that the model has no need to read again. */
function bulkOf({ name }: ToolCall): string | undefined {
  return isSpawnTool(name) ? "task" : BULK_ARGUMENTS.get(name);
}

function textOfBulk(call: ToolCall): string {
  const bulk = call.arguments[bulkOf(call) ?? ""] ?? "";
  return typeof bulk === "string" ? bulk : JSON.stringify(bulk);
}

function shortenArguments(call: ToolCall, save: SaveText): Record<string, unknown> {
  const text = textOfBulk(call);
  // `refuseMaskedCopies` in masking.ts recognises this placeholder by its wording.
  const placeholder = `[Masked argument: ${save(text)}]`;
  // Models take an empty `newText` for a deletion.
  if (call.name === "edit") return { ...call.arguments, edits: [{ oldText: "[Masked]", newText: placeholder }] };
  // A write's path shows what it was for. A command or a task has no path, so its first words are kept.
  const opening = call.name === "write" ? "" : sliceText(text, 0, OPENING_LENGTH);
  return { ...call.arguments, [bulkOf(call) ?? ""]: opening + placeholder };
}

/** Gemini signs a response's calls with their arguments. Each API keeps that signature in another place. */
const signsCalls = ({ api, provider, model, content }: AssistantMessage): boolean =>
  vendorOf(api, provider, model) === "gemini" ||
  content.some((block) => block.type === "toolCall" && block.thoughtSignature);

function responseCandidate(message: AssistantMessage, masks: Masks) {
  if (signsCalls(message)) return [];
  const sizeOfCall = (call: ToolCall): number => estimateTokens(textOfBulk(call).slice(OPENING_LENGTH));
  const all = message.content.filter((block) => block.type === "toolCall");
  const calls = all.filter(
    (call) => isWorthMasking(sizeOfCall(call)) && all.every((other) => other === call || other.id !== call.id),
  );
  const thinks = hasThinking(message) && !masks.responses.get(keyOf(message))?.thinking;
  const saving = calls.reduce(
    (sum, call) => sum + sizeOfCall(call) - PLACEHOLDER_TOKENS,
    thinks ? thinkingTokens(message) : 0,
  );
  const mask: Candidate["mask"] = (batch, save) => {
    batch.responses[keyOf(message)] = {
      ...(thinks && { thinking: "dropped" }),
      ...(calls.length > 0 && {
        calls: Object.fromEntries(calls.map((call) => [call.id, shortenArguments(call, save)])),
      }),
    };
  };
  return calls.length > 0 || thinks ? [{ saving, mask }] : [];
}

/** The messages from `start` up to `end` that masking would shrink. */
export function findCandidates(messages: AgentMessage[], [start, end]: [number, number], masks: Masks): Candidate[] {
  const newestReports = findNewestReports(messages);
  const calls = pairCalls(messages.slice(start, end));

  function candidatesOf(message: AgentMessage, index: number): Omit<Candidate, "index">[] {
    if (isMasked(message, masks) || (isReport(message) && index >= newestReports)) return [];
    if (message.role === "assistant") return responseCandidate(message, masks);
    if (message.role === "toolResult") return resultCandidate(message, calls.get(message));
    if (message.role !== "bashExecution" || message.excludeFromContext) return [];
    const { output } = message;
    return outputCandidate(message, estimateTokens(output), (save) => savedPlaceholder(linesOf(output), save(output)));
  }
  const found = messages
    .slice(start, end)
    .flatMap((message, offset) =>
      candidatesOf(message, start + offset).map((one) => ({ ...one, index: start + offset })),
    );
  // A batch names messages by key. Calls that share an id can share a key, and masking one would mask both.
  const times = new Set(found.map(({ index }) => messages[index]?.timestamp));
  const uses = new Map<string, number>();
  for (const message of messages.slice(start).filter(({ timestamp }) => times.has(timestamp)))
    uses.set(keyOf(message), (uses.get(keyOf(message)) ?? 0) + 1);
  return found.filter(({ index }) => uses.get(keyOf(messages[index] as AgentMessage)) === 1);
}

/** Masks `candidates`. Thinking from `changedAt` on goes too, since its signature no longer fits what precedes it. */
function makeBatch(
  messages: AgentMessage[],
  candidates: Candidate[],
  { changedAt, ...keys }: Pick<MaskBatch, "madeAfter" | "boundary" | "lastCall"> & { changedAt: number },
  save: SaveText,
): MaskBatch {
  const batch: MaskBatch = { version: FORMAT_VERSION, ...keys, outputs: {}, responses: {} };
  for (const message of messages.slice(changedAt).filter(hasThinking))
    batch.responses[keyOf(message)] = { thinking: "dropped" };
  for (const { mask } of candidates) mask(batch, save);
  return batch;
}

/** A batch that only drops thinking, for when the provider would refuse the thinking's signatures. */
export function dropAllThinking(messages: AgentMessage[]): MaskBatch {
  const last = messages.findLast((message) => message.role === "assistant");
  return makeBatch(messages, [], { madeAfter: last ? keyOf(last) : "", boundary: "", changedAt: 0 }, String);
}

const MIN_STEPS_APART = 10;
/**
 * Within this share of the compaction threshold, a batch that frees as much is always made: it is cheaper than a
 * summary.
 */
const COMPACTION_MARGIN = 1 / 7;
/**
 * The steps still to come are guessed as this share of those taken so far. It gave the lowest bill on the recorded
 * sessions.
 */
const STEPS_TO_COME = 0.4;

/** A batch must pay for itself this many steps early, since the model may have to read something again. */
const SPARE_STEPS = 1;

interface Situation {
  stored: AgentMessage[];
  /** `stored` with the placeholders of `masks` put in. */
  sent: AgentMessage[];
  masks: Masks;
  model: Model<Api>;
  settings: ContextSettings;
  isWorker: boolean;
  /** Whether requests carry a cache mark at the point where the last batch ended. */
  isMarked: boolean;
  /** Whether the provider's cache has lost the request that got this response. */
  isCold(last: AssistantMessage): boolean;
  save: SaveText;
}

/**
 * Whether taking `saving` tokens out of `steps` more requests earns back the caching of `rewrite` tokens, and the
 * model's writing `rethink` tokens of reasoning again.
 */
export function paysToMask(saving: number, rewrite: number, steps: number, rates: Rates, rethink = 0): boolean {
  const { read, write, output } = rates;
  return saving * read * steps >= rewrite * (write - read) + rethink * output;
}

/** From GPT-6.2 on, OpenAI silently discards all reasoning that follows an edited item. */
const DISCARDS_REASONING = /\bgpt-(6\.[2-9]|[7-9])/i;

/** The tokens of reasoning that a batch would cost the newest `keepSteps` steps, on which the model is still working. */
function reasoningAtStake({ sent, model, settings }: Situation): number {
  const steps = DISCARDS_REASONING.test(model.id) ? findSteps(sent, settings.keepSteps) : [];
  return steps
    .filter(({ response }) => response.content.some(({ type }) => type === "thinking"))
    .reduce((sum, { response }) => sum + thinkingTokens(response), 0);
}

/**
 * A step is a response that cost a request. pi does not resend a failed one, and a hand-off's answer was written by us.
 */
const isStep = (message?: AgentMessage): message is AssistantMessage =>
  message?.role === "assistant" &&
  message.stopReason !== "error" &&
  message.stopReason !== "aborted" &&
  !handedOffBy(message);

/** A worker's history may end with its round, and the trunk's lasts as long as the session. */
export function estimateStepsToCome(messages: AgentMessage[], isWorker: boolean): number {
  const lastReport = isWorker
    ? messages.findLastIndex((message) => isStep(message) && message.stopReason === "stop")
    : -1;
  const taken = messages.filter((message, index) => index > lastReport && isStep(message) && !isInherited(message));
  return taken.length * STEPS_TO_COME;
}

/** The last `count` steps, the newest first. */
function findSteps(messages: AgentMessage[], count: number): { index: number; response: AssistantMessage }[] {
  const steps = [];
  for (let index = messages.length - 1; index >= 0 && steps.length < count; index--) {
    const response = messages[index];
    if (isStep(response)) steps.push({ index, response });
  }
  return steps;
}

function isWorthIt(situation: Situation, last: AssistantMessage, from: number, saving: number) {
  const { sent, model, settings, isWorker, isMarked } = situation;
  const threshold = compactionThreshold(model, settings);
  const margin = threshold * COMPACTION_MARGIN;
  if (margin > 0 && last.usage.totalTokens > threshold - margin && saving > margin) return true;

  const { needsMarks, minPrefix, ratesAt } = profileOf(model);
  const changed = sizeOfAll(sent.slice(from));
  // The part before the change is read from the cache only if it is long enough and, with some providers, ends at a
  // cache mark.
  const isPrefixCached = (isMarked || !needsMarks) && (from === 0 || last.usage.totalTokens - changed >= minPrefix);
  const rewrite = (isPrefixCached ? changed : sizeOfAll(sent)) - saving;
  return paysToMask(
    saving,
    rewrite,
    estimateStepsToCome(sent, isWorker) - SPARE_STEPS,
    ratesAt(last.usage.totalTokens),
    reasoningAtStake(situation),
  );
}

/**
 * The provider refused a thinking signature, since something else changed the prompt. It would refuse every retry too.
 */
function wasSignatureRefused(messages: AgentMessage[]): boolean {
  const newest = messages.findLast((message) => message.role === "assistant");
  return refusesSignature(newest) && messages.some(hasThinking);
}

/** The batch to apply before the next request, if one is due. The newest `keepSteps` steps are never masked. */
export function planBatch(situation: Situation): MaskBatch | undefined {
  const { stored, sent, masks, settings, save } = situation;
  const { latest } = masks;
  const steps = findSteps(sent, Math.max(settings.keepSteps, MIN_STEPS_APART));
  const [last, kept] = [steps[0]?.response, steps[settings.keepSteps - 1]];
  if (!last) return undefined;
  const madeAfter = keyOf(last);
  if (wasSignatureRefused(sent)) return dropAllThinking(sent);
  if (!settings.masking || !kept || isInherited(last) || latest?.madeAfter === madeAfter) return undefined;

  const isCold = situation.isCold(last);
  const stepsSinceBatch = steps.findIndex(
    ({ response }) => isInherited(response) || keyOf(response) === latest?.madeAfter,
  );
  if (!isCold && (stepsSinceBatch < 0 ? steps.length : stepsSinceBatch) < MIN_STEPS_APART) return undefined;

  const from =
    isCold || !latest
      ? 0
      : Math.max(
          0,
          sent.findLastIndex((message) => keyOf(message) === latest.boundary),
        );
  const candidates = findCandidates(stored, [from, kept.index], masks);
  const saving = candidates.reduce((sum, candidate) => sum + candidate.saving, 0);
  if (!candidates[0] || !(isCold || isWorthIt(situation, last, from, saving))) return undefined;
  const lastCall = sent.slice(0, kept.index).findLast((message) => message.role === "toolResult")?.toolCallId;
  const place = { madeAfter, boundary: keyOf(kept.response), lastCall, changedAt: candidates[0].index };
  return makeBatch(sent, candidates, place, save);
}
