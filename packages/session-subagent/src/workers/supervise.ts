// Watches a running round: it counts its steps and dollars, holds it to its limits, and notices when its model falls silent.

import type { AgentEvent } from "@mariozechner/pi-agent-core";
import type { AgentSession, SessionEntry } from "@mariozechner/pi-coding-agent";
import { addToBill, chargeOf } from "../cost/ledger.ts";
import { lineage } from "../files/tracking.ts";
import { BY_THE_USER } from "../store/format.ts";
import { introduceCompany } from "./briefing/company.ts";
import { findNear, findReached } from "./limits.ts";
import type { Round, StepResult } from "./state.ts";

export const reportNow = (limit: string): string =>
  `You are near your ${limit}. Call no more tools. Report now, and say what is not done.`;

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

function follow(live: Round["live"], event: AgentEvent): void {
  live.updates++;
  const startedAt = "toolCallId" in event ? live.results.get(event.toolCallId)?.startedAt : undefined;
  if (event.type === "turn_start") live.results.clear();
  else if (event.type === "tool_execution_start")
    live.results.set(event.toolCallId, { content: [], isError: false, isPartial: true, startedAt: Date.now() });
  else if (event.type === "tool_execution_update")
    live.results.set(event.toolCallId, { ...event.partialResult, isError: false, isPartial: true, startedAt });
  else if (event.type === "tool_execution_end") {
    const durationMs = startedAt && Date.now() - startedAt;
    live.results.set(event.toolCallId, { ...event.result, isError: event.isError, durationMs });
  } else if (event.type === "message_start" && event.message.role === "toolResult") {
    const result: StepResult = event.message;
    result.durationMs ??= live.results.get(event.message.toolCallId)?.durationMs;
  } else if (event.type === "message_update" && event.message.role === "assistant") live.response = event.message;
}

/**
 * Applies `find` to the step limit of the round's role, then to those of the roles above it, and last to the shared
 * budget.
 */
export function findLimit(round: Round, find: typeof findNear): string | undefined {
  const { spent, limits } = round.budget;
  const steps = round.start.role?.maxSteps;
  const own = steps ? find({ ...spent, steps: round.stepsBegun }, { ...limits, steps }) : undefined;
  return own ?? (round.parent ? findLimit(round.parent, find) : find(spent, limits));
}

/** Our own stops give their cause as a string. An abort without one comes from pi, when the user presses Esc. */
export const causeOfStop = ({ reason }: AbortSignal): string => (typeof reason === "string" ? reason : BY_THE_USER);

interface Supervision {
  /** Aborted, with the cause, once the session has been silent for too long. */
  silence: AbortSignal;
  end(): void;
}

/** Listens to the agent itself, since the old host tells extensions of a step only after it has begun. */
export function supervise({ agent }: AgentSession, round: Round, running: ReadonlyMap<string, Round>): Supervision {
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
    if (!near || round.nearLimit || findLimit(round, findReached)) return;
    round.nearLimit = near;
    agent.steer({ role: "user", content: reportNow(near), timestamp: Date.now() });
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
