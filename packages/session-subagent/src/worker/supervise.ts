// Holds one session of a worker to its limits.
import type { AgentSession } from "@mariozechner/pi-coding-agent";
import { LIMIT_TEXT } from "../config/wording.ts";
import { findNear, findReached } from "./budget.ts";
import type { Worker } from "./crew.ts";

export interface Supervision {
  /** Aborted, with the cause, once the session has been silent for too long. */
  silence: AbortSignal;
  end(): void;
}

/** Listens to the agent itself, since the old host tells extensions of a step only after it has begun. */
export function supervise({ agent }: AgentSession, worker: Worker): Supervision {
  const { budget } = worker;
  const { limits } = budget;
  const silence = new AbortController();
  const watchdog: NodeJS.Timeout = setTimeout(() => {
    if (agent.state.pendingToolCalls.size > 0 || budget.isPaused) watchdog.refresh();
    else silence.abort(`no answer for ${limits.silence} minutes`);
  }, limits.silence * 60_000);

  function startStep(): void {
    const reached = findReached(budget.spent, limits);
    if (reached) worker.stop(`at its ${reached}`);
    else budget.countStep();
  }

  function askForReport(): void {
    const near = findNear(budget.spent, limits);
    if (!near || worker.hurriedBy || findReached(budget.spent, limits)) return;
    worker.hurriedBy = near;
    agent.steer({ role: "user", content: LIMIT_TEXT.reportNow(near), timestamp: Date.now() });
  }

  const unsubscribe = agent.subscribe((event) => {
    watchdog.refresh();
    if (event.type === "turn_start") startStep();
    if (event.type === "turn_end" && event.toolResults.length > 0) askForReport();
  });
  return {
    silence: silence.signal,
    end() {
      unsubscribe();
      clearTimeout(watchdog);
    },
  };
}
