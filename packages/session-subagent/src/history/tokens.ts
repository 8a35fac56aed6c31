import type { Message } from "@mariozechner/pi-ai";
import { blocksOf } from "./content.ts";

/** About what Anthropic and OpenAI charge for a screenshot. */
export const IMAGE_TOKENS = 1500;

/** Cheap, and rough. A token is about four ASCII characters, or one Chinese character of three bytes. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4 + (Buffer.byteLength(text) - text.length) / 3.5);
}

export function sizeOf(message: Message, count: (text: string) => number = estimateTokens): number {
  return blocksOf<Exclude<Message["content"], string>[number]>(message.content).reduce((sum, block) => {
    if (block.type === "image") return sum + IMAGE_TOKENS;
    if (block.type === "toolCall") return sum + count(block.name + JSON.stringify(block.arguments));
    return sum + count(block.type === "text" ? block.text : block.thinking);
  }, 0);
}

/** How many characters of `text` make about `tokens` tokens. */
export function lengthFor(text: string, tokens: number): number {
  return Math.max(0, Math.floor((text.length * tokens) / Math.max(1, estimateTokens(text))));
}
