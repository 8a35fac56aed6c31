// What a worker is told of the session that spawned it.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ImageContent, Message, TextContent, Usage } from "@mariozechner/pi-ai";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import { type Mode, OUR_PREFIX } from "../branch/format.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { blocksOf, textOf } from "../history/content.ts";

type Block = TextContent | ImageContent;

/** With the trunk's counts, a worker would take the trunk's size for its own, and compact. */
const NO_USAGE: Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

export function inherit(history: AgentMessage[], mode: Mode): Message[] {
  if (mode === "fresh") return [];
  return mode === "fork" ? retell(history) : replay(history);
}

/** One message that quotes the conversation. Given the trunk's turns as its own, a model carries on with them. */
function retell(history: AgentMessage[]): Message[] {
  // Other extensions add their messages again, inside the worker.
  const spoken = history.filter((message) => message.role !== "custom" || message.customType.startsWith(OUR_PREFIX));
  const blocks = convertToLlm(spoken).flatMap(quote);
  if (blocks.length === 0) return [];
  return [{ role: "user", content: [{ type: "text", text: BRIEF_TEXT.background }, ...blocks], timestamp: 0 }];
}

function quote(message: Message): Block[] {
  if (message.role === "toolResult") return [];
  const text = textOf(message.content).trim();
  const images = message.role === "user" ? blocksOf(message.content).filter((block) => block.type === "image") : [];
  return text || images.length > 0 ? [{ type: "text", text: BRIEF_TEXT[message.role] + text }, ...images] : [];
}

function replay(history: AgentMessage[]): Message[] {
  const messages = convertToLlm(history).map((message) => (message.role === "assistant" ? disown(message) : message));
  const last = messages.at(-1);
  const openCalls = last?.role === "assistant" ? last.content.filter((block) => block.type === "toolCall") : [];
  const answers = openCalls.map(({ id, name }): Message => {
    const content: Block[] = [{ type: "text", text: BRIEF_TEXT.delegated }];
    return { role: "toolResult", toolCallId: id, toolName: name, content, isError: false, timestamp: 0 };
  });
  return [...messages, ...answers];
}

/** Signed thinking would be refused under the worker's prompt. Under another model's name, pi drops all signatures. */
function disown(message: AssistantMessage): AssistantMessage {
  const content = message.content.flatMap((block): AssistantMessage["content"] => {
    if (block.type !== "thinking") return [block];
    return block.redacted || !block.thinking.trim() ? [] : [{ type: "text", text: block.thinking }];
  });
  return { ...message, content, model: `${message.model} (inherited)`, usage: NO_USAGE };
}
