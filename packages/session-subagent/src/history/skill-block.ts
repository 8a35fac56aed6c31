// The block that pi stores for `/skill:name`, and where a history holds one.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { foldPath } from "../branch/path.ts";

const OPENING = /^<skill name="([^"\n]+)" location="[^"\n]+">\n(?:References are relative to .*\n\n)?/;
const TAGS = /^<skill[ >]|^<\/skill>$/gm;
const CLOSING = "\n</skill>";

export interface Invocation {
  name: string;
  /** From tag to tag. What follows it in the message is the user's own. */
  block: string;
  body: string;
  timestamp: number;
}

/** pi's own parser stops at the first closing tag, which may belong to an example in the skill. */
function endOfBlock(text: string): number | undefined {
  let depth = 0;
  for (const { 0: tag, index } of text.matchAll(TAGS)) {
    depth += tag === "</skill>" ? -1 : 1;
    if (depth === 0) return index + tag.length;
  }
  return undefined;
}

export function invocationIn(message: AgentMessage): Invocation | undefined {
  if (message.role !== "user") return undefined;
  const { content, timestamp } = message;
  const text = typeof content === "string" ? content : content[0]?.type === "text" ? content[0].text : "";
  const [opening, name] = OPENING.exec(text) ?? [];
  const end = opening && endOfBlock(text);
  if (!opening || !name || !end) return undefined;
  return { name, block: text.slice(0, end), body: text.slice(opening.length, end - CLOSING.length), timestamp };
}

/** This runs at every step, and a call from another module for each message would be slow. */
export function invocationsIn(messages: AgentMessage[]): [AgentMessage, Invocation][] {
  const found: [AgentMessage, Invocation][] = [];
  for (const message of messages) {
    const invocation = invocationIn(message);
    if (invocation) found.push([message, invocation]);
  }
  return found;
}

/** Every invocation on a session's path, compacted or not, oldest first. */
export const invokedOn = foldPath<Invocation[]>(
  () => [],
  (invoked, entry) => {
    const invocation = entry.type === "message" && invocationIn(entry.message);
    if (invocation) invoked.push(invocation);
  },
);

/** A copy of an invocation's message, or of a summary, with `text` in place of `block`. */
export function replaceBlock(message: AgentMessage, block: string, text: string): AgentMessage {
  const swap = (whole: string): string => whole.split(block).join(text);
  if (message.role === "compactionSummary") return { ...message, summary: swap(message.summary) };
  if (message.role !== "user") return message;
  const { content } = message;
  if (typeof content === "string") return { ...message, content: swap(content) };
  return {
    ...message,
    content: content.map((part) => (part.type === "text" ? { ...part, text: swap(part.text) } : part)),
  };
}
