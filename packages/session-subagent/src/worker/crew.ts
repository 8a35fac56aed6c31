import type { ExtensionAPI, ExtensionContext, SessionManager } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { Activity, Start } from "../branch/format.ts";
import type { BranchWriter } from "../branch/writer.ts";
import type { SettingsStore } from "../config/store.ts";
import type { Placement } from "../contract.ts";
import type { Resources } from "../host/resources.ts";
import type { SharedState } from "../tools/shared-state.ts";
import type { Budget } from "./budget.ts";
import type { CrewFiles } from "./files/watch.ts";

/** What the trunk and all its workers share. */
export interface Crew {
  /** The trunk's. */
  pi: ExtensionAPI;
  settings: SettingsStore;
  state: SharedState;
  /** Holds the branches when no orchestrator offers the session's own tree. */
  ownTree: SessionManager;
  running: Map<string, Worker>;
  lastNumber: number;
  /** Holds the workers beyond `limits.parallel`. */
  queue?: LimitFunction;
  files?: CrewFiles;
  resources?: Promise<Resources>;
  /** Sets this extension up inside a worker. */
  equip(pi: ExtensionAPI, worker: Worker): void;
}

export interface Worker {
  start: Start;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Worker;
  trunk: ExtensionContext;
  cwd: string;
  placement: Placement;
  tools: string[];
  branch: BranchWriter;
  activity: Activity;
  /** Shared with the workers that it spawns. */
  budget: Budget;
  /** The limit for whose sake it was asked to report. */
  hurriedBy?: string;
  /** Its own place in the queue, which it lends to a worker that it waits for. */
  ownSlot: LimitFunction;
  /** Aborted when it is stopped, for any cause. */
  signal: AbortSignal;
  stop(cause: string): void;
  /** Settles once its outcome is on its branch. */
  ended: Promise<unknown>;
}
