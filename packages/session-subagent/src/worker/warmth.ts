// Keeps the last worker's cache warm while the user thinks. pi's own warmer does it, for as long as its session is open.
import type { AgentSession, ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { recordWarming } from "../branch/writer.ts";
import { isWarming } from "../host/cache.ts";
import { watchEntries } from "../host/tree.ts";
import { mayWarm, onWarmingDecision, warmsWhenIdle } from "../host/warming.ts";
import type { Crew, Worker } from "./crew.ts";

export function closeOrKeepWarm(crew: Crew, worker: Worker, session: AgentSession): void {
  const { start, trunk, branch } = worker;
  if (!worker.isAuto || start.worktree || worker.signal.aborted || !mayWarm(session)) {
    session.dispose();
    return;
  }
  crew.stopWarming?.();
  watchEntries(session.sessionManager, (entry) => {
    if (isWarming(entry)) recordWarming(trunk, start.worker, branch.entries, entry);
  });
  crew.stopWarming = () => {
    crew.stopWarming = undefined;
    session.dispose();
  };
}

/** A worker has a copy of pi's settings, which misses a later change. */
export function obeyWarmingSetting(pi: ExtensionAPI, crew: Crew, { trunk }: Worker): void {
  onWarmingDecision(pi, (ctx) =>
    ctx.isIdle() && (!warmsWhenIdle(crew.pi) || crew.isPlain(trunk)) ? "stop" : undefined,
  );
}
