// Says where a round stands: to its call's row, the widget, other extensions, and pi's headless modes.

import type { AgentToolUpdateCallback } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { PROGRESS_CHANNEL, type Progress } from "../contract.ts";
import { emitEvent, host } from "../host/current.ts";
import type { Outcome } from "../store/format.ts";
import type { Round } from "./state.ts";

/** How long the round has run, without its time in the queue. */
export const secondsOf = ({ live: { startedAt } }: Round): number =>
  startedAt ? Math.round((Date.now() - startedAt) / 100) / 10 : 0;

export function progressOf(round: Round): Progress {
  const { start, activity } = round;
  return {
    worker: start.worker,
    kind: start.kind,
    task: (start.takesOver && round.check?.task) || start.task,
    round: start.round,
    parent: round.parent?.start.worker,
    status: round.live.startedAt ? "running" : "queued",
    model: activity.model,
    step: round.live.step ?? "",
    question: round.live.question,
    steps: activity.steps,
    seconds: secondsOf(round),
    cost: activity.cost,
  };
}

/** Progress is polled, so that a worker's steps do not pay for it and the number of updates is bounded. */
const INTERVAL_MS = 200;
const LINE_LENGTH = 100;

function describe({ worker, kind, task, status, model, step, steps, seconds, cost }: Progress): string {
  const facts = [
    `${worker} ${kind} ${status}`,
    model,
    `${steps} ${steps === 1 ? "step" : "steps"}`,
    `${Math.round(seconds)}s`,
    `$${cost.toFixed(3)}`,
  ];
  const doing = (step || task).slice(0, LINE_LENGTH).replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ");
  return [...facts, doing].filter(Boolean).join(" | ");
}

/** Publishes the round's progress from now on. Call the function that it returns when the round has ended. */
export function announce(
  round: Round,
  pi: ExtensionAPI,
  onProgress: (progress: Progress) => void,
  onUpdate: AgentToolUpdateCallback<{ progress: Progress }> | undefined,
): (outcome?: Outcome) => void {
  const mode = host.outputMode(round.trunk);
  const isLogged = mode === "print" && (process.stderr.isTTY || process.argv.includes("--verbose"));
  let last = { news: "", frame: "" };

  function tell(status?: Outcome["status"]): void {
    const progress = { ...progressOf(round), ...(status && { status, step: "" }) };
    const now = {
      news: JSON.stringify({ ...progress, seconds: 0 }),
      frame: `${Math.round(progress.seconds)} ${round.live.updates}`,
    };
    const isNews = now.news !== last.news;
    // A terminal also redraws when the clock moves or a step streams. Other modes hear only of real changes.
    if (!isNews && (mode !== "terminal" || now.frame === last.frame)) return;
    last = now;
    // The row of its parent may be drawing its steps.
    if (round.parent) round.parent.live.updates++;
    onProgress(progress);
    if (!status && !round.isBackground && !round.parent) {
      onUpdate?.({ content: [{ type: "text", text: describe(progress) }], details: { progress } });
    }
    if (!isNews) return;
    emitEvent(mode, { type: "subagent_progress", ...progress });
    if (isLogged) process.stderr.write(`${describe(progress)}\n`);
    pi.events.emit(PROGRESS_CHANNEL, progress);
  }

  // A stopped worker can outlive its session, and `pi` throws from then on.
  const look = (): unknown => round.signal.aborted || tell();
  const timer = setInterval(look, INTERVAL_MS).unref();
  // Most workers leave the queue at once, and should not show as queued for a whole interval.
  const first = setImmediate(look);
  tell();
  return (outcome) => {
    clearInterval(timer);
    clearImmediate(first);
    tell(outcome?.status ?? "failed");
  };
}
