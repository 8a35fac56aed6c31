// Token counts: a cheap estimate, the real tokenizer, and the provider's own last count.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, Message } from "@mariozechner/pi-ai";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import { lazy } from "../host/lazy.ts";
import { reasoningTokensOf } from "../host/models.ts";
import { blocksOf } from "./content.ts";

/** About what Anthropic and OpenAI charge for a screenshot. */
export const IMAGE_TOKENS = 1500;

/** Cheap, and rough. A token is about four ASCII characters, three Russian or Greek letters, or one Chinese character. */
export function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  const wide = extraBytes > 0 ? text.replace(/[^\u0800-\uffff]+/g, "").length : 0;
  return Math.ceil(text.length / 4 + wide / 1.75 + Math.max(0, extraBytes - 2 * wide) / 16);
}

type Block = Exclude<Message["content"], string>[number];

function sizeOfVisible(blocks: Block[], count: Count): number {
  return blocks.reduce((sum, block) => {
    if (block.type === "image") return sum + IMAGE_TOKENS;
    if (block.type === "toolCall") return sum + count(block.name + JSON.stringify(block.arguments));
    return block.type === "text" ? sum + count(block.text) : sum;
  }, 0);
}

/**
 * The tokens of a response's thinking, as billed. The response shows only a summary or nothing, but when it is sent
 * back, the provider restores the whole from its signature.
 */
export function thinkingTokens({ content, usage }: AssistantMessage, count: Count = estimateTokens): number {
  const thoughts = content.filter((block) => block.type === "thinking");
  if (thoughts.length === 0) return 0;
  const billed = reasoningTokensOf(usage) || (usage?.output ?? 0) - sizeOfVisible(content, count);
  return Math.max(billed, count(thoughts.map(({ thinking }) => thinking).join("")));
}

export function sizeOf(message: Message, count: Count = estimateTokens): number {
  return (
    sizeOfVisible(blocksOf<Block>(message.content), count) +
    (message.role === "assistant" ? thinkingTokens(message, count) : 0)
  );
}

/** How many characters of `text` make about `tokens` tokens. */
export function lengthFor(text: string, tokens: number): number {
  return Math.max(0, Math.floor((text.length * tokens) / Math.max(1, estimateTokens(text))));
}

const encoding = lazy(() => import("gpt-tokenizer/encoding/o200k_base"));

export type Count = (text: string) => number;

/** The tokenizer is quadratic in the length of a word, so it gets pieces, cut before a space where there is one. */
const PIECES = /.{1,400}(?= |$)|.{1,400}/gsu;
/** The true count lies between these multiples of the estimate: nearly 3 for base64, and 0.5 for indented text. */
const MOST_PER_ESTIMATE = 3;
const LEAST_PER_ESTIMATE = 0.5;

export async function loadTokenizer(): Promise<Count> {
  const { countTokens } = await encoding();
  const asPlainText = { disallowedSpecial: new Set<string>() };
  return (text) => (text.match(PIECES) ?? []).reduce((sum, piece) => sum + countTokens(piece, asPlainText), 0);
}

export function sizeOfAll(messages: AgentMessage[], count: Count = estimateTokens): number {
  return convertToLlm(messages).reduce((sum, message) => sum + sizeOf(message, count), 0);
}

/** The provider's count of a response and all before it. 0 if it gave none, or if pi will not send the response again. */
export function providerCount(message: AgentMessage): number {
  if (message.role !== "assistant" || message.stopReason === "error" || message.stopReason === "aborted") return 0;
  const { input, output, cacheRead, cacheWrite } = message.usage;
  return input + output + cacheRead + cacheWrite;
}

interface Counting {
  /** Counts in messages before this index are of a history that has since been compacted. */
  freshFrom: number;
  /** The system prompt and the tools, which matter only if the provider has counted nothing. */
  fixedText(): string;
  threshold: number;
  /** Called only if the estimate cannot tell on which side of the threshold the request is. */
  load(): Promise<Count>;
}

/** The size of a request with these messages. */
export async function countRequest(messages: AgentMessage[], counting: Counting): Promise<number> {
  const { freshFrom, threshold } = counting;
  const last = messages.findLastIndex((message, index) => index >= freshFrom && providerCount(message) > 0);
  const lastCounted = messages[last];
  const known = lastCounted ? providerCount(lastCounted) : 0;
  const fixed = lastCounted ? "" : counting.fixedText();
  const countNew = (count: Count): number => count(fixed) + sizeOfAll(messages.slice(last + 1), count);
  const estimate = countNew(estimateTokens);
  const isClear =
    known + estimate * MOST_PER_ESTIMATE < threshold || known + estimate * LEAST_PER_ESTIMATE >= threshold;
  return known + (isClear ? estimate : countNew(await counting.load()));
}
