// A round is one task of a worker, with its own limits and report. This is its state while it runs.

import type { Agent } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ImageContent, ToolResultMessage, UserMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { Activity, FileChange, Start } from "../branch/format.ts";
import { STEERING } from "../branch/history.ts";
import type { BranchWriter } from "../branch/writer.ts";
import type { Isolation } from "../changes/isolation.ts";
import type { Tracker } from "../changes/tracking.ts";
import type { Placement } from "../contract.ts";
import type { Prompt } from "../host/session.ts";
import type { Budget } from "./limits.ts";
import type { Worker } from "./worker.ts";

export type StepResult = Pick<ToolResultMessage, "content" | "details" | "isError"> & { isPartial?: boolean };

export interface Round {
  worker: Worker;
  /** What is stored of it as it begins. */
  start: Start;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Round;
  trunk: ExtensionContext;
  cwd: string;
  /** Its own once it has left the queue, or that of a worker above it. */
  isolation?: Isolation;
  placement: Placement;
  /** The message that gives it its task. */
  prompt: Prompt;
  /** It was spawned with `resume: "auto"`, so the next such spawn may well go on with it. */
  isAuto: boolean;
  isBackground: boolean;
  /** The user began it, with /workers. */
  isFromUser: boolean;
  inbox: Inbox;
  /** Chosen when it leaves the queue. */
  tools: string[];
  /** Those of `tools` that it is only shown, for the sake of its cache. */
  barred: string[];
  branch: BranchWriter;
  activity: Activity;
  tracker: Tracker;
  /** When it left the queue. */
  startedAt?: number;
  /** Its latest tool call, in a few words. */
  step?: string;
  /** What is not on its branch yet, for the screen. `updates` counts its changes. */
  live: { response?: AssistantMessage; results: Map<string, StepResult>; updates: number };
  /** Its changes to files as of its last test run. */
  tested?: FileChange[] | "now";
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

/** The user's messages to a running worker. Each waits here until the worker is about to read it, so it can be taken back. */
export class Inbox {
  private readonly waiting = new Map<UserMessage, { text: string; isSteering: boolean }>();
  /** The steering that the worker has read. The trunk gets it too, and must not have it done twice. */
  readonly steeredBy: string[] = [];

  /** The texts that came too late for the worker's last step. */
  get unread(): string[] {
    return [...this.waiting.values()].map(({ text }) => text);
  }

  /** The worker reads it before its next step, or its first if it is still queued. */
  send(text: string, images: ImageContent[] = [], isSteering = false): void {
    const content = [{ type: "text" as const, text: STEERING + text }, ...images];
    this.waiting.set({ role: "user", content, timestamp: Date.now() }, { text, isSteering });
  }

  withdrawSteering(): void {
    for (const [message, { isSteering }] of this.waiting) if (isSteering) this.waiting.delete(message);
  }

  private markRead(message: UserMessage): void {
    const read = this.waiting.get(message);
    if (read?.isSteering) this.steeredBy.push(read.text);
    this.waiting.delete(message);
  }

  /** Delivers to `agent` until the function that it returns is called. */
  connect(agent: Agent): () => void {
    const given = new Set<UserMessage>();
    agent.steeringMode = "all";
    return agent.subscribe((event) => {
      if (event.type === "message_start" && event.message.role === "user") this.markRead(event.message);
      // pi looks for steering after each of these.
      if (event.type !== "agent_start" && event.type !== "turn_end") return;
      for (const message of this.waiting.keys()) {
        if (!given.has(message)) agent.steer(message);
        given.add(message);
      }
    });
  }
}
