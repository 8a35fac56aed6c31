// Stops the workers before the trunk's session ends or moves, so that their branches and results are stored whole.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { BY_THE_USER } from "../config/wording.ts";
import { abortRun, forksInPlace, movesMidRun, stopBeforeDying } from "../host/run.ts";
import type { Crew } from "../worker/crew.ts";

/** Another extension's tool may ignore the abort, and must not keep pi from quitting. */
const PATIENCE_MS = 15_000;

async function stopWorkers(crew: Crew, ctx: ExtensionContext): Promise<void> {
  const workers = [...crew.running.values()];
  if (workers.length === 0) return;
  // The run goes first, or the trunk would answer the results with new spawns.
  const stored = abortRun(ctx);
  for (const worker of workers) worker.stop(BY_THE_USER);
  let timer: NodeJS.Timeout | undefined;
  const impatience = new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS);
  });
  await Promise.race([Promise.allSettled([stored, ...workers.map(({ ended }) => ended)]), impatience]);
  clearTimeout(timer);
}

export function stopWorkersWithSession(pi: ExtensionAPI, crew: Crew): void {
  let stopping: Promise<unknown> | undefined;
  let releaseSignals: (() => void) | undefined;
  /** A second call waits for the first too: its workers may be gone while their results are not yet stored. */
  async function stop(ctx: ExtensionContext): Promise<void> {
    stopping = Promise.all([stopping, stopWorkers(crew, ctx)]);
    await stopping;
  }

  pi.on("session_start", (_event, ctx) => {
    releaseSignals?.();
    releaseSignals = stopBeforeDying(ctx, () => stop(ctx));
  });
  pi.on("session_shutdown", async (_event, ctx) => {
    await stop(ctx);
    crew.stopWarming?.();
    releaseSignals?.();
  });
  pi.on("session_tree", () => crew.stopWarming?.());

  // A later extension can still cancel these three, so they stop workers only where the shutdown would come too late.
  pi.on("session_before_fork", (_event, ctx) => (forksInPlace(ctx) ? stop(ctx) : undefined));
  // pi reads the file to resume before it closes this session.
  pi.on("session_before_switch", ({ targetSessionFile: file }, ctx) =>
    file && file === ctx.sessionManager.getSessionFile() ? stop(ctx) : undefined,
  );
  // The old host moves during a run, and would store the results at the new place, where no call matches them.
  pi.on("session_before_tree", (_event, ctx) => (movesMidRun(ctx) ? stop(ctx) : undefined));
}
