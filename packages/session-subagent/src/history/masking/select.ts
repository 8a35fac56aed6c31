// What may be masked, and what takes its place.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ToolCall, ToolResultMessage } from "@mariozechner/pi-ai";
import { FORMAT_VERSION, type MaskBatch } from "../../branch/format.ts";
import { isSpawnTool, outcomeOfResult } from "../../branch/reader.ts";
import { MASK_TEXT } from "../../config/wording.ts";
import { oneLine, sliceText, textOf } from "../content.ts";
import type { SaveText } from "../outputs.ts";
import { bindsThinking } from "../thinking.ts";
import { estimateTokens, sizeOf } from "../tokens.ts";
import { isMasked, keyOf, type Masks } from "./apply.ts";

/** About the size of a placeholder with a path. Text under twice that is not worth the risk of a second look. */
const PLACEHOLDER_TOKENS = 30;
const OPENING_LENGTH = 60;
const ABOUT_LENGTH = 100;
const BULK_ARGUMENTS = new Map([
  ["write", "content"],
  ["edit", "edits"],
  ["bash", "command"],
]);
const KEPT_REPORTS = 3;
const KEPT_TOOLS = ["task", "get_skill_detail"];

export interface Candidate {
  index: number;
  /** The tokens that masking it saves. */
  saving: number;
  mask(batch: MaskBatch, save: SaveText): void;
}

const linesOf = (text: string): number => text.trimEnd().split("\n").length;
const isWorthMasking = (tokens: number): boolean => tokens > 2 * PLACEHOLDER_TOKENS;
const isReport = (message: AgentMessage): boolean => message.role === "toolResult" && isSpawnTool(message.toolName);
export const hasThinking = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && bindsThinking(message) && message.content.some(({ type }) => type === "thinking");

/** Where the newest reports start. Those that came back together stay together. */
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

function resultCandidate(message: ToolResultMessage, call: ToolCall | undefined) {
  const text = textOf(message.content);
  // A skill may also be read through the shell.
  const source = String(call?.arguments.path ?? call?.arguments.command ?? "");
  if (KEPT_TOOLS.includes(message.toolName) || /\bSKILL\.md\b/i.test(source)) return [];
  if (message.toolName === "read")
    return outputCandidate(message, sizeOf(message), () => MASK_TEXT.read(linesOf(text)));
  const outcome = outcomeOfResult(message);
  if (outcome) {
    const about = oneLine(outcome.task, ABOUT_LENGTH);
    const size = sizeOf(message) - estimateTokens(about);
    return outputCandidate(message, size, (save) => MASK_TEXT.report(outcome.worker, about, save(text)));
  }
  // Another tool's image could not be had again.
  if (message.content.some(({ type }) => type === "image")) return [];
  return outputCandidate(message, sizeOf(message), (save) => MASK_TEXT.saved(linesOf(text), save(text)));
}

/** The argument that holds the bulk of a call, if it is one that the model has no need to read again. */
function bulkOf({ name, thoughtSignature }: ToolCall): string | undefined {
  // Gemini signs a call together with its arguments.
  if (thoughtSignature) return undefined;
  return isSpawnTool(name) ? "task" : BULK_ARGUMENTS.get(name);
}

function textOfBulk(call: ToolCall): string {
  const bulk = call.arguments[bulkOf(call) ?? ""] ?? "";
  return typeof bulk === "string" ? bulk : JSON.stringify(bulk);
}

function shortenArguments(call: ToolCall, save: SaveText): Record<string, unknown> {
  const text = textOfBulk(call);
  const placeholder = MASK_TEXT.argument(save(text));
  // Models take an empty `newText` for a deletion.
  if (call.name === "edit") return { ...call.arguments, edits: [{ oldText: MASK_TEXT.oldText, newText: placeholder }] };
  // A path says what a write was for. Only its opening says so of a command or a task.
  const opening = call.name === "write" ? "" : sliceText(text, 0, OPENING_LENGTH);
  return { ...call.arguments, [bulkOf(call) ?? ""]: opening + placeholder };
}

function responseCandidate(message: AssistantMessage) {
  const sizeOfCall = (call: ToolCall): number => estimateTokens(textOfBulk(call).slice(OPENING_LENGTH));
  const calls = message.content
    .filter((block) => block.type === "toolCall")
    .filter((call) => isWorthMasking(sizeOfCall(call)));
  const thoughts = hasThinking(message) ? message.content.filter((block) => block.type === "thinking") : [];
  const saving =
    calls.reduce((sum, call) => sum + sizeOfCall(call) - PLACEHOLDER_TOKENS, 0) +
    thoughts.reduce((sum, { thinking }) => sum + estimateTokens(thinking), 0);
  const mask: Candidate["mask"] = (batch, save) => {
    batch.responses[keyOf(message)] = {
      ...(thoughts.length > 0 && { thinking: "dropped" }),
      ...(calls.length > 0 && {
        calls: Object.fromEntries(calls.map((call) => [call.id, shortenArguments(call, save)])),
      }),
    };
  };
  return calls.length + thoughts.length > 0 ? [{ saving, mask }] : [];
}

/** The messages from `start` up to `end` that masking would shrink. */
export function findCandidates(messages: AgentMessage[], [start, end]: [number, number], masks: Masks): Candidate[] {
  const newestReports = findNewestReports(messages);
  const calls = new Map<string, ToolCall>();
  function candidatesOf(message: AgentMessage, index: number): Omit<Candidate, "index">[] {
    if (message.role === "assistant") {
      for (const block of message.content) if (block.type === "toolCall") calls.set(block.id, block);
    }
    if (isMasked(message, masks) || (isReport(message) && index >= newestReports)) return [];
    if (message.role === "assistant") return responseCandidate(message);
    if (message.role === "toolResult") return resultCandidate(message, calls.get(message.toolCallId));
    if (message.role !== "bashExecution" || message.excludeFromContext) return [];
    const { output } = message;
    return outputCandidate(message, estimateTokens(output), (save) => MASK_TEXT.saved(linesOf(output), save(output)));
  }
  return messages
    .slice(start, end)
    .flatMap((message, offset) =>
      candidatesOf(message, start + offset).map((one) => ({ ...one, index: start + offset })),
    );
}

/** Masks `candidates`. Thinking from `changedAt` on loses its signature, which no longer fits what precedes it. */
export function makeBatch(
  messages: AgentMessage[],
  candidates: Candidate[],
  { changedAt, ...keys }: Pick<MaskBatch, "madeAfter" | "boundary" | "lastCall"> & { changedAt: number },
  save: SaveText,
): MaskBatch {
  const batch: MaskBatch = { version: FORMAT_VERSION, ...keys, outputs: {}, responses: {} };
  for (const message of messages.slice(changedAt).filter(hasThinking))
    batch.responses[keyOf(message)] = { thinking: "text" };
  for (const { mask } of candidates) mask(batch, save);
  return batch;
}

/** A batch that masks nothing, for a history whose signatures no longer hold. */
export function unsignAll(messages: AgentMessage[]): MaskBatch {
  const last = messages.findLast((message) => message.role === "assistant");
  return makeBatch(messages, [], { madeAfter: last ? keyOf(last) : "", boundary: "", changedAt: 0 }, String);
}
