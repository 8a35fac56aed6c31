// A round is one task of a worker, with its own limits and report. This is its state while it runs.

import type { AssistantMessage, ToolResultMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { Recalled } from "../context/stage.ts";
import type { ModelChoice, Placement } from "../contract.ts";
import type { Isolation } from "../files/isolation/isolate.ts";
import type { Sight } from "../files/sight.ts";
import type { Tracker } from "../files/tracking.ts";
import type { Prompt } from "../host/session.ts";
import type { Activity, Outcome, Start } from "../store/format.ts";
import type { BranchWriter } from "../store/writer.ts";
import type { Origin } from "./briefing/origin.ts";
import type { Witness } from "./check/witness.ts";
import type { Inbox } from "./inbox.ts";
import type { Budget } from "./limits.ts";
import type { Worker } from "./worker.ts";

export type StepResult = Pick<ToolResultMessage, "content" | "details" | "isError"> & { isPartial?: boolean };

export interface Round {
  worker: Worker;
  /** What is stored of it as it begins. */
  start: Start;
  /** The conversation as this round begins. The worker's own origin is that of its first round. */
  origin: Origin;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Round;
  trunk: ExtensionContext;
  cwd: string;
  /** Its own once it has left the queue, or that of a worker above it. */
  isolation?: Isolation;
  placement: Placement;
  /** What outlasts a compaction of its session `ctx`. */
  recall(ctx: ExtensionContext, time?: string): Recalled;
  /** The message that gives it its task. */
  prompt: Prompt;
  /** It was spawned with `resume: "auto"`, so the next such spawn may well go on with it. */
  isAuto: boolean;
  isBackground: boolean;
  /** The user began it, with /workers. */
  isFromUser: boolean;
  inbox: Inbox;
  /** The rounds beside it that it has been told of. */
  company: WeakSet<Round>;
  /** Chosen when it leaves the queue. */
  tools: string[];
  /** Those of `tools` that it is only shown, for the sake of its cache. */
  barred: string[];
  branch: BranchWriter;
  activity: Activity;
  tracker: Tracker;
  /** Made when its folder is ready. */
  sight?: Sight;
  /** When it left the queue. */
  startedAt?: number;
  /** Its latest tool call, in a few words. */
  step?: string;
  /** What is not on its branch yet, for the screen. `updates` counts its changes. */
  live: {
    response?: AssistantMessage;
    results: Map<string, StepResult>;
    check?: { command: string; result: StepResult };
    updates: number;
  };
  witness: Witness;
  /** The model that it is on. */
  choice?: ModelChoice;
  check?: {
    command: string;
    /** The spawn call named it. */
    isAsked: boolean;
    /** The user has not set it anywhere. */
    isModels: boolean;
    /** As it was before any worker handed it over. */
    task: string;
  };
  /** Another of the trunk's workers that can write has run beside it. */
  hasCompany?: boolean;
  hasReported?: boolean;
  /** Gives its work to a fresh worker on `models`, which draws on its limits. */
  handOver(task: string, models: ModelChoice[]): Promise<Outcome>;
  /** Shared with the workers that it spawns. */
  budget: Budget;
  /** Its own and its workers', for its role's limit. */
  stepsBegun: number;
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
