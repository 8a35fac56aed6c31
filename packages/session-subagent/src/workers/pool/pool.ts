// The pool owns a session's workers: their numbers, the queue, and those that are running.

import { EventEmitter } from "node:events";
import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import {
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
  SessionManager,
} from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import pLimit from "p-limit";
import type { SettingsStore } from "../../config/settings.ts";
import { saverFor } from "../../context/outputs.ts";
import type { Progress } from "../../contract.ts";
import type { FirstWrites } from "../../cost/cache/first-write.ts";
import type { Meter } from "../../cost/meter.ts";
import type { TrackerFor } from "../../files/session.ts";
import { lazy } from "../../host/lazy.ts";
import type { Launched, Outcome } from "../../store/format.ts";
import type { Notebook } from "../../store/notebook.ts";
import { highestWorkerNumber } from "../../store/reader.ts";
import { SideBySide } from "../check/side-by-side.ts";
import { Director } from "../directing/director.ts";
import { resultText } from "../footer.ts";
import { FailedModels } from "../models.ts";
import { announce } from "../progress.ts";
import type { Round, SpawnCall, SpawnDetails } from "../state.ts";
import type { Toolset } from "../toolset.ts";

/** One shared promise loads this, so that calls made together start in their order. */
const rounds = lazy(() => import("./lend.ts"));

/**
 * Runs `job` once, in the first of `queues` that has room. After an abort it runs at once, so that it can report that
 * it was stopped.
 */
function runQueued<T>(queues: LimitFunction[], signal: AbortSignal, job: () => Promise<T>): Promise<T> {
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

/** Stops the round when its call is aborted, as by Esc. Returns a function that ends this. */
function stopWithCall(round: Round, call: SpawnCall): () => void {
  // A signal of its own, since Node warns of a leak when many calls listen to the one that they share.
  const signal = AbortSignal.any(call.signal && !round.isBackground ? [call.signal] : []);
  const stop = (): void => round.stop(signal.reason);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  return () => signal.removeEventListener("abort", stop);
}

/** The result of a call whose worker has not reported yet. */
function launchResult({ start, inbox }: Round, isMoved: boolean): AgentToolResult<Launched> {
  const state = isMoved ? `The user moved ${start.worker} to` : `${start.worker} runs in`;
  const text = [`${state} the background. Its report will come by itself: do not wait.`, ...inbox.notesSoFar].join(
    "\n",
  );
  const moved = isMoved && { isMoved, corrections: inbox.corrections };
  return { content: [{ type: "text", text }], details: { background: start, ...moved } };
}

export class Pool {
  readonly events = new EventEmitter<{
    spawn: [Round];
    end: [Round, Outcome];
    progress: [Progress];
    /** A background report has entered the trunk. */
    delivered: [Outcome, ExtensionContext];
    /** The user has answered a worker's question. The text holds both. */
    answered: [string, ExtensionContext];
  }>();
  /** Holds the branches when no orchestrator offers the session's own tree. */
  readonly ownTree = SessionManager.inMemory();
  readonly failedModels = new FailedModels();
  /** The background reports that wait for the trunk. They are not put in pi's own queue, since Esc empties that. */
  readonly undelivered: Outcome[] = [];
  /** The notices of what the user did or said, which wait for the trunk too. */
  readonly untold: string[] = [];
  readonly director = new Director();
  readonly sideBySide = new SideBySide();
  readonly firstWrites: FirstWrites = new Map();
  private readonly rounds = new Map<string, Round>();
  /** A round's `slot` is its own place in the queue, which it lends to a worker that it waits for. */
  private readonly tickets = new WeakMap<Round, { slot: LimitFunction; ended?: Promise<unknown> }>();
  /** The rounds that a call of the trunk waits for, each with the function that ends the wait. */
  private readonly awaited = new Map<Round, () => void>();
  /** Holds the workers beyond `limits.parallel`. */
  private queue?: LimitFunction;
  private lastNumber = 0;
  private closeWarmSession?: () => void;

  readonly trunkPi: ExtensionAPI;
  readonly settings: SettingsStore;
  readonly notebook: Notebook;
  readonly toolset: Toolset;
  readonly meter: Meter;
  readonly trackerFor: TrackerFor;

  constructor(parts: Pick<Pool, "trunkPi" | "settings" | "notebook" | "toolset" | "meter" | "trackerFor">) {
    this.trunkPi = parts.trunkPi;
    this.settings = parts.settings;
    this.notebook = parts.notebook;
    this.toolset = parts.toolset;
    this.meter = parts.meter;
    this.trackerFor = parts.trackerFor;
  }

  /** The rounds that are running or queued, by their worker. */
  get running(): ReadonlyMap<string, Round> {
    return this.rounds;
  }

  /** Every entry that may hold a worker. */
  entries(trunk: ExtensionContext): SessionEntry[] {
    return [...trunk.sessionManager.getEntries(), ...this.ownTree.getEntries()];
  }

  takeName(trunk: ExtensionContext): string {
    this.lastNumber = Math.max(this.lastNumber, highestWorkerNumber(this.entries(trunk))) + 1;
    return `w${this.lastNumber}`;
  }

  /** Answers a spawn call: with the worker's report or, for a background worker, at once. */
  readonly spawn = async (call: SpawnCall): Promise<AgentToolResult<SpawnDetails | Launched>> => {
    const { round, ended, moved } = await this.start(this.director.complete(call));
    const details = await (call.args.background === true && round.isBackground
      ? undefined
      : Promise.race([moved, ended]));
    if (!details) return launchResult(round, call.args.background !== true);
    return { content: [{ type: "text", text: resultText(details, saverFor(round.trunk)) }], details };
  };

  get canMoveToBackground(): boolean {
    return [...this.awaited.keys()].some(({ signal }) => !signal.aborted);
  }

  /** The trunk stops waiting for its workers, which go on as if they had been spawned in the background. */
  moveToBackground(): void {
    for (const [round, move] of this.awaited) if (!round.signal.aborted) move();
  }

  async run(call: SpawnCall): Promise<SpawnDetails> {
    return (await this.start(call)).ended;
  }

  /** Settles once the round's outcome is on its branch. */
  async ended(round: Round): Promise<void> {
    await this.tickets.get(round)?.ended;
  }

  /** One worker's session at a time is left open, for pi to keep its cache warm. With no argument, that one is closed. */
  readonly keepWarm = (close?: () => void): void => {
    this.closeWarmSession?.();
    this.closeWarmSession = close;
  };

  /** Resolves once the round's task is on its branch. `moved` resolves if the user moves it to the background. */
  private async start(call: SpawnCall): Promise<{ round: Round; ended: Promise<SpawnDetails>; moved: Promise<void> }> {
    const { openRound, brief, lendAndRun } = await rounds();
    const round = openRound(this, call);
    const untie = stopWithCall(round, call);
    const release = (): void => {
      untie();
      this.awaited.delete(round);
    };
    const moved = new Promise<void>((resolve) => {
      if (round.isBackground || round.parent) return;
      this.awaited.set(round, () => {
        release();
        round.isBackground = true;
        resolve();
      });
    });
    const announceEnd = announce(
      round,
      this.trunkPi,
      (progress) => this.events.emit("progress", progress),
      call.onUpdate,
    );
    const briefed = brief(this, round);
    const ended = this.enqueue(round, () => briefed.then(() => lendAndRun(this, round)).finally(release));
    // By then the session may be gone, with nobody left to tell.
    ended.then(announceEnd, () => announceEnd()).catch(() => {});
    await briefed;
    return { round, ended, moved };
  }

  private enqueue(round: Round, run: () => Promise<SpawnDetails>): Promise<SpawnDetails> {
    const { start, budget, signal, parent } = round;
    if (!parent) this.keepWarm();
    if (!parent && start.kind !== "read") this.sideBySide.enter(round);
    this.rounds.set(start.worker, round);
    this.events.emit("spawn", round);
    this.queue ??= pLimit(budget.limits.parallel);
    // A child may use its parent's slot. Otherwise parents that fill the queue would wait for ever for their children.
    const parentsSlot = parent && this.tickets.get(parent)?.slot;
    const details = parentsSlot
      ? runQueued([parentsSlot, this.queue], signal, run)
      : runQueued([this.queue], signal, () => budget.time(run));
    const ended = details
      .finally(() => {
        this.rounds.delete(start.worker);
        this.sideBySide.leave(round);
      })
      .then((outcome) => {
        this.events.emit("end", round, outcome);
        return outcome;
      });
    this.tickets.set(round, { slot: pLimit(1), ended: ended.catch(() => {}) });
    return ended;
  }
}
