// The text that a summary is made from. pi's own has no bound, and cuts off the end of a result, where failures are.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import { COMPACTION_TEXT } from "../config/wording.ts";
import { SPAWN_TOOLS } from "../contract.ts";
import { blocksOf, sliceText, textOf } from "./content.ts";
import type { Count } from "./tokenizer.ts";
import { estimateTokens } from "./tokens.ts";

/** Shares of the window: what tool traffic may fill the request to, and what words may. */
const CHEAP_SHARE = 0.2;
const MOST_SHARE = 0.55;
/** Lengths in characters, tried in turn. */
const BULK_LENGTHS = [2000, 1000, 500, 250];
const LEAST_BULK = 120;
const WORD_LENGTHS = [Infinity, 16_000, 4000, 1000];
/** Tools whose results cannot be had again by looking at the files. */
const REPORTING_TOOLS: string[] = ["task", ...Object.values(SPAWN_TOOLS)];

interface Part {
  label: string;
  text: string;
  kind: "summary" | "words" | "bulk";
}

function partsOf(original: AgentMessage): Part[] {
  if (original.role === "compactionSummary") return [{ label: "summary", text: original.summary, kind: "summary" }];
  return convertToLlm([original]).flatMap((message): Part[] => {
    const text = textOf(message.content);
    if (message.role === "user") {
      return [{ label: original.role, text, kind: original.role === "bashExecution" ? "bulk" : "words" }];
    }
    if (message.role === "toolResult") {
      const kind = REPORTING_TOOLS.includes(message.toolName) ? "words" : "bulk";
      return [{ label: `${message.toolName} ${message.isError ? "error" : "result"}`, text, kind }];
    }
    return blocksOf(message.content).map((block): Part => {
      if (block.type === "text") return { label: "assistant", text: block.text, kind: "words" };
      if (block.type === "thinking") return { label: "thinking", text: block.thinking, kind: "bulk" };
      const kind = REPORTING_TOOLS.includes(block.name) ? "words" : "bulk";
      // The path first, so that no cut takes it.
      const text = JSON.stringify({ path: block.arguments?.path, ...block.arguments });
      return { label: `${block.name} call`, text, kind };
    });
  });
}

function keepEnds(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.ceil(length / 2);
  return sliceText(text, 0, half) + COMPACTION_TEXT.gap + sliceText(text, text.length - half);
}

function render(parts: Part[], bulk: number, words: number): string {
  const lengths = { summary: Infinity, words, bulk };
  return parts.map(({ label, text, kind }) => `[${label}] ${keepEnds(text, lengths[kind])}`).join("\n");
}

export const fullTranscript = (messages: AgentMessage[]): string =>
  render(messages.flatMap(partsOf), Infinity, Infinity);

/** Fits `window` however long the messages are. Tool traffic gives way first, then long words, then the middle. */
export function boundedTranscript(messages: AgentMessage[], window: number, count: Count): string {
  const parts = messages.flatMap(partsOf);
  // The estimate spares the tokenizer the texts that are far too long.
  const fits = (text: string, share: number): boolean =>
    estimateTokens(text) <= window * share && count(text) <= window * share;
  let text = "";
  for (const length of BULK_LENGTHS) {
    text = render(parts, length, Infinity);
    if (fits(text, CHEAP_SHARE)) return text;
  }
  for (const length of WORD_LENGTHS) {
    text = render(parts, LEAST_BULK, length);
    if (fits(text, MOST_SHARE)) return text;
  }
  const least = 4 * COMPACTION_TEXT.gap.length;
  while (text.length > least && !fits(text, MOST_SHARE)) text = keepEnds(text, text.length * 0.7);
  return text;
}
