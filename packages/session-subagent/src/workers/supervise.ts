// Watches a running round: its steps and dollars, its limits, and the calls that its footer must name.

import { resolve } from "node:path";
import type { AgentEvent } from "@mariozechner/pi-agent-core";
import type { AgentSession, ExtensionAPI, SessionEntry, ToolCallEvent } from "@mariozechner/pi-coding-agent";
import { addToBill, chargeOf } from "../cost/ledger.ts";
import { OUT_OF_DATE } from "../files/hooks.ts";
import { lineage } from "../files/tracking.ts";
import { realPath } from "../host/paths.ts";
import { EDITORS, parentCallOf } from "../host/tools.ts";
import { BY_THE_USER } from "../store/format.ts";
import { oneLine, textOf } from "../text/content.ts";
import { introduceCompany } from "./briefing/company.ts";
import { findNear, findReached } from "./limits.ts";
import type { Round } from "./state.ts";
import { LIMIT_TEXT } from "./wording.ts";

/** The arguments that say most about a call, best first. */
const SUBJECTS = ["command", "query", "pattern", "path", "file_path", "task", "id", "action", "name"];
const CALL_LENGTH = 120;
const REASON_LENGTH = 200;

export function countEntry(round: Round, entry: SessionEntry): void {
  const charge = chargeOf(entry, round.activity.model);
  const dollars = charge?.cost ?? 0;
  const message = entry.type === "message" ? entry.message : undefined;
  // A request that was refused or called off is no step.
  const isStep = message?.role === "assistant" && (message.content.length > 0 || message.usage.totalTokens > 0);
  round.budget.charge(dollars);
  for (const { activity } of lineage(round)) {
    activity.cost += dollars;
    if (charge) activity.bill = addToBill(activity.bill ?? [], { ...charge, worker: round.start.worker });
    if (isStep) activity.steps++;
  }
}

export function describeCall(tool: string, args: Record<string, unknown>): string {
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === "string") ?? "";
  return oneLine(`${tool} ${subject}`, CALL_LENGTH);
}

export function noteDenial(round: Round, tool: string, input: Record<string, unknown>, reason: string): void {
  const call = oneLine(`${tool} ${input.command ?? input.path ?? ""}`, CALL_LENGTH);
  for (const { activity } of lineage(round)) activity.denied.push({ call, reason: oneLine(reason, REASON_LENGTH) });
}

/** Notes the latest call, those that were denied, and the edits that failed. Register it first. */
export function watchCalls(pi: ExtensionAPI, round: Round): void {
  /** No event names a refusal. It is a call that reached the gates, and ended with no result. */
  const atGates = new Map<string, ToolCallEvent>();
  const edits = new Map<string, { path: string; call: string }>();

  pi.on("tool_execution_start", (event) => {
    if (parentCallOf(event)) return;
    const { toolName, toolCallId, args } = event;
    round.step = describeCall(toolName, Object(args));
    const active = pi.getActiveTools();
    const reached = toolName === "execute_tool" && typeof args?.id === "string" ? args.id : toolName;
    if (!active.includes(toolName)) noteDenial(round, toolName, args ?? {}, LIMIT_TEXT.notItsTool);
    else if (!active.includes(reached)) noteDenial(round, reached, Object(args.params), LIMIT_TEXT.notItsTool);
    else if (EDITORS.includes(toolName)) edits.set(toolCallId, { path: String(args?.path ?? ""), call: round.step });
  });
  pi.on("tool_call", (call) => void atGates.set(call.toolCallId, call));
  pi.on("tool_result", ({ toolCallId }) => void atGates.delete(toolCallId));

  pi.on("tool_execution_end", ({ toolCallId: id, isError, result }) => {
    const [text, edit] = [textOf(result?.content ?? []), edits.get(id)];
    edits.delete(id);
    // On the old host, a call through the gateway has no end of its own.
    const refused = [...atGates.values()].find((call) => call.toolCallId === id || parentCallOf(call) === id);
    if (refused) atGates.delete(refused.toolCallId);
    // Our own request to read a file again denies nothing.
    if (refused && text !== OUT_OF_DATE) {
      if (text !== "Operation aborted") noteDenial(round, refused.toolName, refused.input, text);
    } else if (edit && text !== "Operation aborted") {
      const file = realPath(resolve(round.cwd, edit.path));
      for (const { witness } of lineage(round)) witness.evidence.noteEdit(file, isError ? edit.call : undefined);
    }
  });
}

function follow(live: Round["live"], event: AgentEvent): void {
  live.updates++;
  if (event.type === "turn_start") live.results.clear();
  else if (event.type === "tool_execution_update")
    live.results.set(event.toolCallId, { ...event.partialResult, isError: false, isPartial: true });
  else if (event.type === "tool_execution_end")
    live.results.set(event.toolCallId, { ...event.result, isError: event.isError });
  else if (event.type === "message_update" && event.message.role === "assistant") live.response = event.message;
}

/** The first limit that `find` objects to: of the budget, or of the steps that its role, or a parent's, allows. */
export function findLimit(round: Round, find: typeof findNear): string | undefined {
  const { spent, limits } = round.budget;
  const steps = round.start.role?.maxSteps;
  const own = steps ? find({ ...spent, steps: round.stepsBegun }, { ...limits, steps }) : undefined;
  return own ?? (round.parent ? findLimit(round.parent, find) : find(spent, limits));
}

/** pi's own signal, which Esc aborts, gives no cause. */
export const causeOfStop = ({ reason }: AbortSignal): string => (typeof reason === "string" ? reason : BY_THE_USER);

interface Supervision {
  /** Aborted, with the cause, once the session has been silent for too long. */
  silence: AbortSignal;
  end(): void;
}

/** Listens to the agent itself, since the old host tells extensions of a step only after it has begun. */
export function supervise({ agent }: AgentSession, round: Round, running: Map<string, Round>): Supervision {
  const { budget } = round;
  const { limits } = budget;
  const silence = new AbortController();
  const watchdog: NodeJS.Timeout = setTimeout(() => {
    if (agent.state.pendingToolCalls.size > 0 || budget.isPaused) watchdog.refresh();
    else silence.abort(`no answer for ${limits.silence} minutes`);
  }, limits.silence * 60_000);

  function startStep(): void {
    const reached = findLimit(round, findReached);
    if (reached) {
      round.stop(`at its ${reached}`);
      return;
    }
    budget.countStep();
    for (const one of lineage(round)) one.stepsBegun++;
  }

  function askForReport(): void {
    const near = findLimit(round, findNear);
    if (!near || round.hurriedBy || findLimit(round, findReached)) return;
    round.hurriedBy = near;
    agent.steer({ role: "user", content: LIMIT_TEXT.reportNow(near), timestamp: Date.now() });
  }

  function tellOfNewcomers(): void {
    // pi hands over one queued message at each step, and one that is left over would cost a step after the report.
    const news = agent.hasQueuedMessages() ? "" : introduceCompany(round, running.values());
    if (news) agent.steer({ role: "user", content: news, timestamp: Date.now() });
  }

  const unsubscribe = agent.subscribe((event) => {
    watchdog.refresh();
    follow(round.live, event);
    if (event.type === "turn_start") startStep();
    if (event.type !== "turn_end" || event.toolResults.length === 0) return;
    askForReport();
    tellOfNewcomers();
  });
  return {
    silence: silence.signal,
    end() {
      unsubscribe();
      clearTimeout(watchdog);
    },
  };
}
