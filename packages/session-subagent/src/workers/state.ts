// A spawn call, and the state of the round that it starts. A round is one task of a worker, with its own limits and report.

import type { AgentToolUpdateCallback } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ImageContent, ToolResultMessage } from "@mariozechner/pi-ai";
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
  /** If the model gave none, the user's latest request. Empty if there is none either. */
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
  /** That of the tool call, if there is one. */
  id?: string;
  kind: Kind;
  args: SpawnArgs;
  /** The context of the session that made the call: the trunk's, or `parent`'s. */
  ctx: ExtensionContext;
  parent?: Round;
  /** The models of a worker that takes over from `parent`, whose work kept failing the check. */
  stronger?: ModelChoice[];
  /** The user started the worker with a command, so there is no tool call. */
  isFromUser?: boolean;
  /** Goes to the worker with its task, and is never in the trunk. */
  attachment?: string;
  /** Those of a task that was no prompt of the trunk. */
  images?: ImageContent[];
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<{ progress: Progress }>;
}

export interface SpawnDetails extends Outcome {
  /** What the worker did to the notes and the plan. Without the orchestrator, nothing else stores it. */
  changes: Change[];
}

export type StepResult = Pick<ToolResultMessage, "content" | "details" | "isError"> & {
  isPartial?: boolean;
  /** When the call began. Only a call that is still running has it. */
  startedAt?: number;
  /** How long the call took. The new host stores this with each result, and `supervise` does so on the old one. */
  durationMs?: number;
};

/** What the screen shows of a running round, before it is stored on the worker's branch. */
interface Live {
  /** When it left the queue. */
  startedAt?: number;
  /** Its latest tool call, in a few words. */
  step?: string;
  /** What it has asked from the background, and waits for. */
  question?: string;
  response?: AssistantMessage;
  results: Map<string, StepResult>;
  check?: { command: string; result: StepResult };
  /** Counts the changes to all of this, so that the screen knows when to draw again. */
  updates: number;
}

interface RoundCheck {
  command: string;
  /** The spawn call named the command. */
  isNamedInCall: boolean;
  /** The spawn call named a command other than the one that the user has set. */
  isChosenByModel: boolean;
  /** The task as it was before any worker handed it over. */
  task: string;
}

/**
 * A running round. From `Author` it has its folder, its `activity`, and what is needed to track the files that it
 * changes.
 */
export interface Round extends Author {
  worker: Worker;
  /** The record that is stored when it begins. */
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

  /** The clone that it works in: its own, which is made when it leaves the queue, or that of a worker above it. */
  isolation?: Isolation;
  /**
   * `barred` are the tools in `shown` that it may not call. A worker's read and write rounds are shown the same tools,
   * so that they share a cache.
   */
  tools: { shown: string[]; barred: string[] };
  inbox: Inbox;
  branch: BranchWriter;
  witness: Witness;
  live: Live;

  /** Shared with the workers that it spawns. */
  budget: Budget;
  /** The steps that it and its workers have begun, which count against its role's `maxSteps`. */
  stepsBegun: number;
  /** The limit that it came near, once it has been asked to report for that reason. */
  nearLimit?: string;
  /** Aborted when it is stopped, for any cause. */
  signal: AbortSignal;
  stop(cause: string): void;
}
