// Says where a worker stands: to its call's row, the widget, other extensions, and pi's headless modes.
import type { Outcome } from "../branch/format.ts";
import { PROGRESS_CHANNEL, type Progress } from "../contract.ts";
import { emitEvent, outputMode } from "../host/output.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { progressOf } from "../worker/progress.ts";
import type { SpawnCall } from "./call.ts";

/** Looking at intervals keeps a step free of this work, and bounds the number of updates. */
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

/** Returns the function to call when the worker has ended. */
export function announce(crew: Crew, worker: Worker, onUpdate: SpawnCall["onUpdate"]): (outcome?: Outcome) => void {
  const mode = outputMode(worker.trunk);
  const isLogged = mode === "print" && (process.stderr.isTTY || process.argv.includes("--verbose"));
  let last = { news: "", second: 0 };

  function tell(status?: Outcome["status"]): void {
    const progress = { ...progressOf(worker), ...(status && { status, step: "" }) };
    const now = { news: JSON.stringify({ ...progress, seconds: 0 }), second: Math.round(progress.seconds) };
    const isNews = now.news !== last.news;
    // Only a screen has a clock to move.
    if (!isNews && (mode !== "terminal" || now.second === last.second)) return;
    last = now;
    crew.events.emit("progress", progress);
    if (!status && !worker.isBackground && !worker.parent) {
      onUpdate?.({ content: [{ type: "text", text: describe(progress) }], details: { progress } });
    }
    if (!isNews) return;
    emitEvent({ type: "subagent_progress", ...progress });
    if (isLogged) process.stderr.write(`${describe(progress)}\n`);
    crew.pi.events.emit(PROGRESS_CHANNEL, progress);
  }

  // A stopped worker can outlive its session, and `crew.pi` throws from then on.
  const look = (): unknown => worker.signal.aborted || tell();
  const timer = setInterval(look, INTERVAL_MS).unref();
  // Most workers leave the queue at once.
  const first = setImmediate(look);
  tell();
  return (outcome) => {
    clearInterval(timer);
    clearImmediate(first);
    tell(outcome?.status ?? "failed");
  };
}
