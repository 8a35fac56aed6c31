// Planning, during which nothing writes, and the approved plan, which every later request holds whole.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Stage } from "../../context/stage.ts";
import { bindsThinking, withoutThinking } from "../../context/thinking.ts";
import { GATEWAY_TOOLS, ONLY_ASKED } from "../../contract.ts";
import { SHELLS } from "../../host/tools.ts";
import { isSystemMessage } from "../../host/tree.ts";
import { FORMAT_VERSION, type Outcome, PLAN_ENTRY, type PlanState } from "../../store/format.ts";
import { currentPath, foldPath, messagesOn } from "../../store/history.ts";
import {
  handedOffBy,
  isSpawnTool,
  launchedIn,
  outcomeIn,
  outcomeOfResult,
  readStored,
  roundOf,
} from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import { isPlain } from "../mode.ts";

/** A `PlanState`, and the time from which it held. */
type Period = PlanState & { since: number };

const periodsOn = foldPath<Period[]>(
  () => [],
  (periods, entry) => {
    const stored = entry.type === "custom" && entry.customType === PLAN_ENTRY && readStored<PlanState>(entry.data);
    if (stored) periods.push({ ...stored, since: Date.parse(entry.timestamp) });
  },
);

/** Where planning stands at the trunk's place in the tree. */
export const planStateOf = (trunk: ExtensionContext): PlanState["state"] =>
  periodsOn(trunk.sessionManager).at(-1)?.state ?? "off";

/** Whether nothing may write. `pi` is the trunk's. */
export const isPlanning = (pi: ExtensionAPI, trunk: ExtensionContext): boolean =>
  planStateOf(trunk) === "planning" && !isPlain(pi, trunk);

export function storePlan(pi: ExtensionAPI, state: PlanState["state"], text?: string): void {
  pi.appendEntry<PlanState>(PLAN_ENTRY, { version: FORMAT_VERSION, state, text });
}

/** The answer of a planner that the user moved to the background, if it came after the trunk's last response. */
function findLateAnswer(path: SessionEntry[]): Outcome | undefined {
  const planners = path.flatMap((entry) => launchedIn(entry) ?? []).filter(({ isPlanned }) => isPlanned);
  return path
    .slice(path.findLastIndex((entry) => entry.type === "message" && entry.message.role === "assistant") + 1)
    .flatMap((entry) => outcomeIn(entry) ?? [])
    .findLast((outcome) => outcome.final && planners.some((start) => roundOf(start) === roundOf(outcome)));
}

/**
 * The trunk's latest answer, even if it came just before planning began. An answer that was cut off is no plan, and
 * neither is a worker's question or failure that was passed on.
 */
export function findPlanOnOffer(trunk: ExtensionContext): string | undefined {
  const path = currentPath(trunk.sessionManager);
  const late = findLateAnswer(path);
  if (late) return (!late.isQuestion && !late.cause && late.report.trim()) || undefined;
  const messages = messagesOn(path);
  const last = messages.findLast(({ role }) => role === "assistant");
  if (last?.role !== "assistant" || last.stopReason !== "stop") return undefined;
  const outcomes = messages.flatMap((one) => (one.role === "toolResult" && outcomeOfResult(one)) || []);
  const passedOn = handedOffBy(last)?.map((worker) => outcomes.findLast((one) => one.worker === worker));
  const isFinished = !passedOn || (passedOn.length > 0 && passedOn.every((one) => !one?.isQuestion && !one?.cause));
  return (isFinished && textOf(last.content).trim()) || undefined;
}

export const PLANNING_BEGINS =
  "Planning has begun. Until /plan go or /plan off, nothing can be changed, and a request for work is investigated and answered with a plan of numbered steps.";
export const PLANNING_ENDS = "Planning is over, and no plan is in force.";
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
    if (ONLY_ASKED in call || !isPlanning(pi, ctx)) return undefined;
    const onlyLooks = !SHELLS.includes(toolName) && [...readersTools(ctx), ...GATEWAY_TOOLS].includes(toolName);
    if (onlyLooks || isSpawnTool(toolName)) return undefined;
    return { block: true, reason: `${WHILE_PLANNING} To look with a shell, use a read worker.` };
  });
}

const textIn = (message: AgentMessage): string =>
  "summary" in message ? message.summary : "content" in message ? textOf(message.content) : "";

/**
 * The index at which a history needs the plan of `period`, if it does not hold it already. That is before the first
 * message since the approval. Later messages have no say, so the pin never moves and the cache holds.
 */
function findPlace(messages: AgentMessage[], { text, since }: Period): number | undefined {
  if (!text) return undefined;
  const first = messages.findIndex(
    (one) => one.timestamp >= since && one.role !== "toolResult" && !isSystemMessage(one),
  );
  const place = first < 0 ? messages.length : first;
  const known = messages.slice(0, messages[place]?.role === "assistant" ? place : place + 1);
  return known.some((one) => one.role !== "toolResult" && textIn(one).includes(text)) ? undefined : place;
}

/** Some models' thinking is signed together with all before it, so it must go when a pin that it followed does. */
function dropThinkingAfterPin(messages: AgentMessage[], ended: Period, until: number): void {
  for (const message of messages.slice(findPlace(messages, ended) ?? messages.length)) {
    if (message.role === "assistant" && message.timestamp < until && bindsThinking(message))
      message.content = withoutThinking(message).content;
  }
}

/** Adds the approved plan to a history that does not hold it, as after a compaction or for a `fresh` worker. */
export function pinPlan(trunkOf: (ctx: ExtensionContext) => ExtensionContext): Stage {
  return {
    history(messages, ctx) {
      let current: Period | undefined;
      for (const next of periodsOn(trunkOf(ctx).sessionManager)) {
        if (current) dropThinkingAfterPin(messages, current, next.since);
        current = next;
      }
      if (!current) return undefined;
      const place = findPlace(messages, current);
      const content = `# The plan that the user approved\n${current.text}`;
      return place === undefined
        ? messages
        : messages.toSpliced(place, 0, { role: "user", content, timestamp: current.since });
    },
  };
}
