// What is sent in place of an invocation. It depends on nothing that comes later in the history.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { SKILL_TEXT } from "../../config/wording.ts";
import { type Invocation, invocationsIn, replaceBlock } from "../../history/skill-block.ts";

/** In characters. A shorter body could be in the system prompt by chance. */
const LEAST_PRELOADED = 80;

export interface Shortening {
  /** The session's invocations, of which a summary may quote the compacted ones. */
  invoked: Invocation[];
  systemPrompt: string;
  /** Gives the block itself for a skill that is to be sent whole. */
  digest(invocation: Invocation): string;
}

/** Edits the request's own copies in place: given new objects, the new host would rewrite its system messages. */
export function shortenSkills(messages: AgentMessage[], { invoked, systemPrompt, digest }: Shortening): void {
  function firstForm(invocation: Invocation): string {
    const { name, body } = invocation;
    const isPreloaded = body.length >= LEAST_PRELOADED && systemPrompt.includes(body);
    return isPreloaded ? SKILL_TEXT.preloaded(name) : digest(invocation);
  }
  function send(message: AgentMessage, { block }: Invocation, text: string): void {
    if (text !== block) Object.assign(message, replaceBlock(message, block, text));
  }

  const summary = messages.find(({ role }) => role === "compactionSummary");
  for (const invocation of invoked) {
    if (summary && invocation.timestamp <= summary.timestamp) send(summary, invocation, firstForm(invocation));
  }
  const latest = new Map<string, string>();
  for (const [message, invocation] of invocationsIn(messages)) {
    const { name, block } = invocation;
    send(message, invocation, latest.get(name) === block ? SKILL_TEXT.above(name) : firstForm(invocation));
    latest.set(name, block);
  }
}
