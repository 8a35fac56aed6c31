// Where a worker stands, for the screen and for whoever follows pi's events.
import type { Progress } from "../contract.ts";
import type { Worker } from "./crew.ts";

export type { Progress };

/** Its time in the queue does not count. */
export const secondsOf = ({ startedAt }: Worker): number =>
  startedAt ? Math.round((Date.now() - startedAt) / 100) / 10 : 0;

export function progressOf(worker: Worker): Progress {
  const { start, activity } = worker;
  return {
    worker: start.worker,
    kind: start.kind,
    task: start.task,
    round: start.round,
    parent: worker.parent?.start.worker,
    status: worker.startedAt ? "running" : "queued",
    model: activity.model,
    step: worker.step ?? "",
    steps: activity.steps,
    seconds: secondsOf(worker),
    cost: activity.cost,
  };
}
