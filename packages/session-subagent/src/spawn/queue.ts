import type { LimitFunction } from "p-limit";

/** Runs `job` once: in the first of `queues` that has room or, after an abort, at once, so that it can say so. */
export function runQueued<T>(queues: LimitFunction[], signal: AbortSignal, job: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let pending: typeof job | undefined = job;
    async function start(): Promise<void> {
      const claimed = pending;
      pending = undefined;
      signal.removeEventListener("abort", start);
      await claimed?.().then(resolve, reject);
    }
    signal.addEventListener("abort", start);
    if (signal.aborted) void start();
    for (const queue of queues) void queue(start);
  });
}
