import type { EventEmitter } from "node:events";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { Activity, Outcome, Start } from "../branch/format.ts";
import type { BranchWriter } from "../branch/writer.ts";
import type { SettingsStore } from "../config/store.ts";
import type { Placement, Progress } from "../contract.ts";
import type { Invocation } from "../history/skill-block.ts";
import type { Resources } from "../host/resources.ts";
import type { Prompt } from "../host/session.ts";
import type { SharedState } from "../tools/shared-state.ts";
import type { Budget } from "./budget.ts";
import type { Inbox } from "./inbox.ts";

/** What a worker's first round started from. Each later round derives the same opening from it, byte for byte. */
export interface Origin {
  task: string;
  /** The history of the session that spawned it. */
  history: AgentMessage[];
  /** The skills that the user had invoked. */
  invoked: Invocation[];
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
  events: EventEmitter<{ spawn: [Worker]; end: [Worker, Outcome]; progress: [Progress] }>;
  lastNumber: number;
  /** Holds the workers beyond `limits.parallel`. */
  queue?: LimitFunction;
  resources?: Promise<Resources>;
  /** The user has switched all three packages off. */
  isPlain(trunk: ExtensionContext): boolean;
  /** Closes the session of the last worker, which is left open while pi keeps its cache warm. */
  stopWarming?(): void;
  /** Sets this extension up inside a worker. */
  equip(pi: ExtensionAPI, worker: Worker): void;
}

export type Verdict = Pick<Outcome, "status" | "cause">;

/** A worker's git worktree. */
export interface Isolation {
  instructions: string[];
  /** Turns paths into the user's tree towards the worktree. */
  redirect(pi: ExtensionAPI): void;
  /** Applies the work, if the worker is done, or keeps it. Never rejects. */
  finish(verdict: Verdict): Promise<Verdict>;
}

export interface Worker {
  start: Start;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Worker;
  trunk: ExtensionContext;
  cwd: string;
  /** Its own once it has left the queue, or that of a worker above it. */
  isolation?: Isolation;
  placement: Placement;
  /** The message that gives it its task. */
  prompt: Prompt;
  origin: Origin;
  /** The entries of its earlier rounds. */
  past: SessionEntry[];
  /** It was spawned with `resume: "auto"`, so the next such spawn may well go on with it. */
  isAuto: boolean;
  isBackground: boolean;
  inbox: Inbox;
  /** Chosen when it leaves the queue. */
  tools: string[];
  /** Those of `tools` that it is only shown, for the sake of its cache. */
  barred: string[];
  branch: BranchWriter;
  activity: Activity;
  /** When it left the queue. */
  startedAt?: number;
  /** Its latest tool call, in a few words. */
  step?: string;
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

/** The worker, its parent, and so on. */
export function lineage(worker: Worker): Worker[] {
  return [worker, ...(worker.parent ? lineage(worker.parent) : [])];
}
