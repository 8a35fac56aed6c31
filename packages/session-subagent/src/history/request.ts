// The user's latest request, which is the task of a spawn that names none.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ImageContent, UserMessage } from "@mariozechner/pi-ai";
import { isSpawnTool } from "../branch/reader.ts";
import { blocksOf, textOf } from "./content.ts";

export interface Request {
  messages: UserMessage[];
  text: string;
  images: ImageContent[];
}

/** What came before this was answered, called off or delegated. */
function endsRequest(message: AgentMessage): boolean {
  if (message.role === "assistant") return message.stopReason !== "toolUse";
  return message.role === "toolResult" && isSpawnTool(message.toolName);
}

/** The user's last message, with those that it adds to: steering is part of the request that it steers. */
export function findRequest(history: AgentMessage[]): Request | undefined {
  const upToLast = history.slice(0, history.findLastIndex(({ role }) => role === "user") + 1);
  const messages = upToLast.slice(upToLast.findLastIndex(endsRequest) + 1).filter((message) => message.role === "user");
  if (messages.length === 0) return undefined;
  return {
    messages,
    text: messages.map(({ content }) => textOf(content)).join("\n\n"),
    images: messages.flatMap(({ content }) => blocksOf(content).filter((block) => block.type === "image")),
  };
}
