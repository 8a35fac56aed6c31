import type { EventEmitter } from "node:events";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionManager } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { Activity, Outcome, Start } from "../branch/format.ts";
import type { BranchWriter } from "../branch/writer.ts";
import type { SettingsStore } from "../config/store.ts";
import type { Placement } from "../contract.ts";
import type { Resources } from "../host/resources.ts";
import type { SharedState } from "../tools/shared-state.ts";
import type { Budget } from "./budget.ts";
import type { CrewFiles } from "./files/watch.ts";
import type { Inbox } from "./inbox.ts";

/** A worker's own history, without what it inherited. */
export interface Past {
  own: Message[];
  /** A summary, which starts `own`, has taken the place of what was inherited. */
  isCompacted: boolean;
}

/** What the trunk and all its workers share. */
export interface Crew {
  /** The trunk's. */
  pi: ExtensionAPI;
  settings: SettingsStore;
  state: SharedState;
  /** Holds the branches when no orchestrator offers the session's own tree. */
  ownTree: SessionManager;
  running: Map<string, Worker>;
  events: EventEmitter<{ spawn: [Worker]; end: [Worker, Outcome] }>;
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
  /** The message that gives it its task. */
  prompt: string;
  /** The history of the session that spawned it. */
  history: AgentMessage[];
  /** Its earlier rounds, if it is resumed. */
  past?: Past;
  isBackground: boolean;
  inbox: Inbox;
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
