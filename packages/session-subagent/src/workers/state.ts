// A spawn call, and the state of the round that it starts. A round is one task of a worker, with its own limits and report.

import type { AgentToolUpdateCallback } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ToolResultMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Kind, ModelChoice, PLACEMENT, Placement, Progress, Tier } from "../contract.ts";
import type { Isolation } from "../files/isolation/isolate.ts";
import type { Author } from "../files/tracking.ts";
import type { Prompt } from "../host/session.ts";
import type { MODES, Outcome, Start } from "../store/format.ts";
import type { Change } from "../store/notebook.ts";
import type { BranchWriter } from "../store/writer.ts";
import type { Origin } from "./briefing/origin.ts";
import type { Witness } from "./check/witness.ts";
import type { Inbox } from "./inbox.ts";
import type { Budget } from "./limits.ts";
import type { Worker } from "./worker.ts";

interface SpawnArgs {
  /** Empty only if there is no request to stand in for it. */
  task: string;
  final?: boolean;
  mode?: (typeof MODES)[number];
  tier?: Tier;
  role?: string;
  resume?: string;
  background?: boolean;
  isolate?: boolean;
  step?: number;
  check?: string;
  [PLACEMENT]?: Placement;
}

export interface SpawnCall {
  kind: Kind;
  args: SpawnArgs;
  /** Of the session that made the call: the trunk's, or `parent`'s. */
  ctx: ExtensionContext;
  parent?: Round;
  /** The models of a worker that takes over from `parent`, whose work kept failing the check. */
  stronger?: ModelChoice[];
  /** No model made the call. */
  isFromUser?: boolean;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<{ progress: Progress }>;
}

export interface SpawnDetails extends Outcome {
  /** What the worker did to the notes and the plan. Without the orchestrator, nothing else stores it. */
  changes: Change[];
}

export type StepResult = Pick<ToolResultMessage, "content" | "details" | "isError"> & { isPartial?: boolean };

/** What the screen shows of a round that is not on its branch yet. */
export interface Live {
  /** When it left the queue. */
  startedAt?: number;
  /** Its latest tool call, in a few words. */
  step?: string;
  response?: AssistantMessage;
  results: Map<string, StepResult>;
  check?: { command: string; result: StepResult };
  /** Counts the changes to all of this, so that the screen knows when to draw again. */
  updates: number;
}

export interface RoundCheck {
  command: string;
  /** The spawn call named it. */
  isAsked: boolean;
  /** A model chose it, and the user has not set it anywhere. */
  isModels: boolean;
  /** The task as it was before any worker handed it over. */
  task: string;
}

/** `Author` brings its folder, its `activity`, and what is needed to follow its files. */
export interface Round extends Author {
  worker: Worker;
  /** What is stored of it as it begins. */
  start: Start;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Round;
  trunk: ExtensionContext;
  /** The conversation as this round begins. The worker's own origin is that of its first round. */
  origin: Origin;
  /** The message that gives it its task. */
  prompt: Prompt;
  placement: Placement;
  check?: RoundCheck;
  /** It was spawned with `resume: "auto"`, so the next such spawn may well go on with it. */
  isAuto: boolean;
  isBackground: boolean;
  /** The user began it with a command. */
  isFromUser: boolean;

  /** Its own once it has left the queue, or that of a worker above it. */
  isolation?: Isolation;
  /** `barred` are those of `shown` that it may not call. It sees them so that its read and write rounds share a cache. */
  tools: { shown: string[]; barred: string[] };
  inbox: Inbox;
  branch: BranchWriter;
  witness: Witness;
  live: Live;

  /** Shared with the workers that it spawns. */
  budget: Budget;
  /** Its own and its workers', for its role's limit. */
  stepsBegun: number;
  /** The limit for whose sake it was asked to report. */
  hurriedBy?: string;
  /** Aborted when it is stopped, for any cause. */
  signal: AbortSignal;
  stop(cause: string): void;
}
