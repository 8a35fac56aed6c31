// Turns stored history into what is sent, as the stored batches say.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { MaskBatch } from "../../branch/format.ts";
import { foldPath } from "../../branch/path.ts";
import { maskIn } from "../../branch/reader.ts";
import { unsign } from "../thinking.ts";

/** All the batches on a path, as one. */
export interface Masks {
  latest?: MaskBatch;
  outputs: Map<string, string>;
  responses: Map<string, MaskBatch["responses"][string]>;
}

/** Messages have no ids, and some providers number their calls afresh in each response. */
export function keyOf(message: AgentMessage): string {
  if (message.role === "toolResult") return `${message.timestamp}:${message.toolCallId}`;
  if (message.role !== "assistant") return `${message.timestamp}:${message.role}`;
  return `${message.timestamp}>${message.content.find((block) => block.type === "toolCall")?.id ?? ""}`;
}

const noMasks = (): Masks => ({ outputs: new Map(), responses: new Map() });

function addBatch(masks: Masks, entry: SessionEntry): Masks {
  const batch = maskIn(entry);
  if (!batch) return masks;
  masks.latest = batch;
  for (const [key, text] of Object.entries(batch.outputs)) masks.outputs.set(key, text);
  for (const [key, edit] of Object.entries(batch.responses)) {
    masks.responses.set(key, { ...masks.responses.get(key), ...edit });
  }
  return masks;
}

export const masksOn = foldPath(noMasks, addBatch);
export const masksIn = (path: SessionEntry[]): Masks => path.reduce(addBatch, noMasks());

export function isMasked(message: AgentMessage, { outputs, responses }: Masks): boolean {
  const edit = responses.get(keyOf(message));
  return edit ? edit.thinking !== "text" || edit.calls !== undefined : outputs.has(keyOf(message));
}

function editResponse(
  message: AssistantMessage,
  { thinking, calls }: MaskBatch["responses"][string],
): AssistantMessage {
  const content = message.content
    .filter((block) => block.type !== "thinking" || thinking !== "dropped")
    .map((block) =>
      block.type === "toolCall" && calls?.[block.id] ? { ...block, arguments: { ...calls[block.id] } } : block,
    );
  return thinking === "text" ? unsign({ ...message, content }) : { ...message, content };
}

export function applyMasks(messages: AgentMessage[], { outputs, responses }: Masks): AgentMessage[] {
  return messages.map((message) => {
    if (message.role === "assistant") {
      const edit = responses.get(keyOf(message));
      return edit ? editResponse(message, edit) : message;
    }
    const text = outputs.get(keyOf(message));
    if (text === undefined) return message;
    if (message.role === "toolResult") return { ...message, content: [{ type: "text", text }] };
    return message.role === "bashExecution" ? { ...message, output: text } : message;
  });
}
