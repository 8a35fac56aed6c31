// The skills that a worker inherits. In messages of their own, no budget cuts them and its compactions keep them.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import { COMPACTION_TEXT, SKILL_TEXT } from "../../config/wording.ts";
import { type Invocation, invocationIn, invocationsIn, replaceBlock } from "../../history/skill-block.ts";
import { estimateTokens } from "../../history/tokens.ts";
import { isLong } from "./digest.ts";

/** Of the room for all that a worker inherits. */
const SKILL_SHARE = 0.75;

export interface Handover {
  skills: Message[];
  /** The history, with pointers to `skills`. */
  rest: AgentMessage[];
  /** The tokens left for it. */
  room: number;
}

/** Takes out the latest text of each skill that is long, or that `history` has lost to a compaction. */
export function handOverSkills(history: AgentMessage[], invoked: Invocation[], room: number): Handover {
  const present = new Set(invocationsIn(history).map(([, { block }]) => block));
  const newestFirst = invoked
    .toReversed()
    .filter(({ name }, at, all) => all.findIndex((one) => one.name === name) === at);
  const moved = new Set<string>();
  const skills: Message[] = [];
  let used = 0;
  for (const invocation of newestFirst.filter((one) => isLong(one) || !present.has(one.block))) {
    const { name, block } = invocation;
    const fits = used + estimateTokens(block) <= room * SKILL_SHARE;
    const content = fits ? `${block}\n\n${SKILL_TEXT.inherited}` : COMPACTION_TEXT.skillLeftOut(name);
    if (fits) moved.add(name);
    used += estimateTokens(content);
    skills.unshift({ role: "user", content, timestamp: 0 });
  }
  const point = (message: AgentMessage, { name, block }: Invocation): AgentMessage =>
    moved.has(name) ? replaceBlock(message, block, SKILL_TEXT.above(name)) : message;
  const rest = history.map((message) => {
    if (message.role === "compactionSummary") return invoked.reduce(point, message);
    const invocation = invocationIn(message);
    return invocation ? point(message, invocation) : message;
  });
  return { skills, rest, room: room - used };
}
