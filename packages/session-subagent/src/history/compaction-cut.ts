// Where a history is cut, and what must outlast the cut word for word.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { COMPACTION_TEXT } from "../config/wording.ts";
import { identityOf } from "../host/compaction.ts";
import { textOf } from "./content.ts";
import { invocationIn } from "./skill-block.ts";
import { sizeOfAll } from "./tokenizer.ts";
import { estimateTokens } from "./tokens.ts";

/**
 * The index of the first message to keep: about `keepTokens` of them, and at least the newest step. 0 if there is none.
 * It is a request or a response, so no result loses its call, and `stored` holds its identity.
 */
export function findCut(messages: AgentMessage[], keepTokens: number, stored: { has(id: string): boolean }): number {
  const lastIndex = new Map(messages.map((message, index) => [identityOf(message), index]));
  let cut = 0;
  let kept = 0;
  for (const [index, message] of [...messages.entries()].reverse()) {
    kept += sizeOfAll([message]);
    if (cut > 0 && kept > keepTokens) break;
    const identity = identityOf(message);
    const canStart = message.role === "user" || message.role === "assistant";
    if (canStart && stored.has(identity) && lastIndex.get(identity) === index) cut = index;
  }
  return cut;
}

/** The newest text of each skill that the user invoked or the model loaded, by name or path. */
function skillsIn(messages: AgentMessage[]): Map<string, string> {
  const skills = new Map<string, string>();
  const loads = new Map<string, string>();
  for (const message of messages) {
    if (message.role === "user") {
      const { block, name } = invocationIn(message) ?? {};
      if (block && name) skills.set(name, block);
    } else if (message.role === "assistant") {
      for (const call of message.content.filter((block) => block.type === "toolCall")) {
        const { name, path, offset } = call.arguments ?? {};
        if (call.name === "get_skill_detail") loads.set(call.id, String(name));
        if (call.name === "read" && /(^|[\\/])SKILL\.md$/i.test(String(path)))
          loads.set(call.id, offset > 1 ? `${path}:${offset}` : path);
      }
    } else if (message.role === "toolResult" && !message.isError) {
      const name = loads.get(message.toolCallId);
      if (name) skills.set(name, textOf(message.content));
    }
  }
  return skills;
}

/** The dropped part of the latest request: what the user has said since the last answer before it, steering included. */
function requestIn(dropped: AgentMessage[], kept: AgentMessage[]): string[] {
  const all = [...dropped, ...kept];
  const latest = all.findLastIndex(({ role }) => role === "user");
  const answer = all.findLastIndex((m, index) => index < latest && m.role === "assistant" && m.stopReason === "stop");
  return dropped.slice(answer + 1).flatMap((message) => (message.role === "user" ? [textOf(message.content)] : []));
}

/** What follows a summary. A worker's `task`, or the trunk's newest words, is always whole; the rest shares `budget`. */
export function findPins(dropped: AgentMessage[], kept: AgentMessage[], budget: number, task?: string): string[] {
  let room = budget;
  function fits(text: string): boolean {
    const size = estimateTokens(text);
    if (size > room) return false;
    room -= size;
    return true;
  }
  const request = (task ? [] : requestIn(dropped, kept)).filter((text, i, all) => i === all.length - 1 || fits(text));
  const skills = [...skillsIn(dropped)]
    .reverse()
    .filter(([, text]) => !request.some((said) => said.includes(text)))
    .map(([name, text]) => (fits(text) ? COMPACTION_TEXT.skill(name, text) : COMPACTION_TEXT.skillLeftOut(name)));
  const keepsTask = kept.some((message) => message.role === "user" && textOf(message.content) === task);
  return [
    ...skills,
    ...(request.length > 0 ? [COMPACTION_TEXT.request(request.join("\n\n"))] : []),
    ...(task && !keepsTask ? [task] : []),
  ];
}
