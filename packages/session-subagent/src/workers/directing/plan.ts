// Planning, during which nothing writes, and the approved plan, which every later request holds whole.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Stage } from "../../context/stage.ts";
import { GATEWAY_TOOLS, ONLY_ASKED } from "../../contract.ts";
import { SHELLS } from "../../host/tools.ts";
import { isSystemMessage } from "../../host/tree.ts";
import { FORMAT_VERSION, PLAN_ENTRY, type PlanState } from "../../store/format.ts";
import { currentPath, foldPath, messagesOn } from "../../store/history.ts";
import { isSpawnTool, readStored } from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import { isPlain } from "../mode.ts";

const foldPlan = foldPath<{ latest?: PlanState & { id: string; at: number } }>(
  () => ({}),
  (fold, entry) => {
    const stored = entry.type === "custom" && entry.customType === PLAN_ENTRY && readStored<PlanState>(entry.data);
    if (stored) fold.latest = { ...stored, id: entry.id, at: Date.parse(entry.timestamp) };
  },
);

/** Where planning stands at the trunk's place in the tree. */
export const planOf = (trunk: ExtensionContext): ReturnType<typeof foldPlan>["latest"] =>
  foldPlan(trunk.sessionManager).latest;

export const isPlanning = (trunk: ExtensionContext): boolean => planOf(trunk)?.state === "planning";

export function storePlan(pi: ExtensionAPI, state: PlanState["state"], text?: string): void {
  pi.appendEntry<PlanState>(PLAN_ENTRY, { version: FORMAT_VERSION, state, text });
}

/** The trunk's latest whole answer. While planning, that is the plan on offer, even if it came just before. */
export function findLatestAnswer(trunk: ExtensionContext): string | undefined {
  const last = messagesOn(currentPath(trunk.sessionManager)).findLast(({ role }) => role === "assistant");
  return (last?.role === "assistant" && last.stopReason === "stop" && textOf(last.content).trim()) || undefined;
}

export const PLANNING_BEGINS =
  "The user has begun planning. Until they end it, nothing can be changed: investigate, and answer a request for work with a plan of numbered steps.";
export const PLANNING_ENDS = "The user has ended planning, and no plan is in force.";
export const WHILE_PLANNING = "The user is planning, so nothing may be changed yet.";

/** The prompt that starts the work. `edited` is the plan, if the user has changed it. */
export const askToCarryOut = (edited?: string): string =>
  edited
    ? `Planning is over. Carry out the plan, as I have edited it:\n\n${edited}`
    : "Planning is over. I approve that plan: carry it out.";

/** In `light` and `off` mode the trunk can write too. Its shell has no sandbox, so it is refused whole. */
export function keepTrunkFromWriting(pi: ExtensionAPI, readersTools: (ctx: ExtensionContext) => string[]): void {
  pi.on("tool_call", (call, ctx) => {
    const { toolName } = call;
    if (ONLY_ASKED in call || !isPlanning(ctx) || isPlain(pi, ctx)) return undefined;
    const onlyLooks = !SHELLS.includes(toolName) && [...readersTools(ctx), ...GATEWAY_TOOLS].includes(toolName);
    if (onlyLooks || isSpawnTool(toolName)) return undefined;
    return { block: true, reason: `${WHILE_PLANNING} To look with a shell, use a read worker.` };
  });
}

const textIn = (message: AgentMessage): string =>
  "summary" in message ? message.summary : "content" in message ? textOf(message.content) : "";

/**
 * Adds the approved plan to a history that does not hold it, as after a compaction or for a `fresh` worker.
 * It goes before the first message since the approval. That place never moves, so the cache holds.
 */
export function pinPlan(trunkOf: (ctx: ExtensionContext) => ExtensionContext): Stage {
  return {
    history(messages, ctx) {
      const { text, at = 0 } = planOf(trunkOf(ctx)) ?? {};
      if (!text || messages.some((one) => one.role !== "toolResult" && textIn(one).includes(text))) return undefined;
      const place = messages.findIndex(
        (one) => one.timestamp >= at && one.role !== "toolResult" && !isSystemMessage(one),
      );
      const pinned: AgentMessage = {
        role: "user",
        content: `# The plan that the user approved\n${text}`,
        timestamp: at,
      };
      return messages.toSpliced(place < 0 ? messages.length : place, 0, pinned);
    },
  };
}
