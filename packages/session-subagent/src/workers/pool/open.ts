// One spawn call, from its arguments through the queue to its result.

import { randomBytes } from "node:crypto";
import { setImmediate as nextTurnOfEventLoop } from "node:timers/promises";
import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import type { ImageContent } from "@mariozechner/pi-ai";
import pLimit, { type LimitFunction } from "p-limit";
import { foldName } from "../../config/role-files.ts";
import { saverFor } from "../../context/outputs.ts";
import { type Kind, SPAWN_TOOLS } from "../../contract.ts";
import { FORMAT_VERSION, type Launched, type Start } from "../../store/format.ts";
import { pathTo } from "../../store/history.ts";
import { beginStep, findStep } from "../../store/notebook.ts";
import { roundOf } from "../../store/reader.ts";
import { BranchWriter } from "../../store/writer.ts";
import { blocksOf } from "../../text/content.ts";
import { writePrompt } from "../briefing/briefing.ts";
import { introduceCompany } from "../briefing/company.ts";
import { boundsFor, roomIn, warnOnce, withOrWithoutSaving } from "../briefing/inherit.ts";
import { type Origin, readOrigin } from "../briefing/origin.ts";
import { recall } from "../briefing/recall.ts";
import { findCheck } from "../check/check.ts";
import { Witness } from "../check/witness.ts";
import { Inbox } from "../inbox.ts";
import { Budget, findNear } from "../limits.ts";
import { allEntries, type Shared, trackerOf, usableInTrunk } from "../mode.ts";
import { announce } from "../progress.ts";
import { resultText } from "../report.ts";
import { runRound, type SpawnDetails } from "../round.ts";
import type { Round } from "../state.ts";
import { findLimit } from "../supervise.ts";
import { awaitTools } from "../toolset.ts";
import { LIMIT_TEXT, REPORT_TEXT } from "../wording.ts";
import type { Worker } from "../worker.ts";
import { chooseWorker, isAuto, type SpawnCall, workerToResume } from "./choose.ts";
import { BACKGROUND_TEXT, STEP_TEXT } from "./wording.ts";

/** Runs `job` once: in the first of `queues` that has room or, after an abort, at once, so that it can say so. */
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

/** Under `auto`, a worker takes each call's kind. By name, it keeps its own. */
function kindOf(shared: Shared, call: SpawnCall, { kind: own, last }: Worker): Pick<Start, "kind" | "isShared"> {
  const { kind } = call;
  if (!isAuto(call)) return { kind: own };
  const usable = usableInTrunk(shared, shared.pi.getActiveTools(), call.parent?.trunk ?? call.ctx);
  const mayAlternate = [SPAWN_TOOLS.read, SPAWN_TOOLS.write].every((tool) => usable.includes(tool));
  const isShared = last ? last.start.isShared || last.start.kind !== kind : mayAlternate && kind !== "full";
  return { kind, isShared: isShared || undefined };
}

/** A worker that has a worktree keeps it when it is resumed, so the paths in its history stay true. */
function isolationOf({ name, traits }: Worker, kind: Kind, { args, parent }: SpawnCall): Partial<Start> {
  if (traits.worktree) return {};
  if (parent?.isolation) return { isGuest: true };
  return args.isolate === true && kind !== "read" ? { worktree: `${name}-${randomBytes(4).toString("hex")}` } : {};
}

/** A worker's worker starts from the conversation that its parent started from, and from its parent's work so far. */
function originOf({ args, ctx, parent, stronger }: SpawnCall): Origin {
  if (!parent) return readOrigin(args.task, ctx.sessionManager.getBranch(), []);
  // A stronger model does better, and for less, without the transcript of the attempt that failed.
  if (stronger) return readOrigin(args.task, parent.origin.path, []);
  const { tree, forkId } = parent.branch.fork();
  return readOrigin(args.task, parent.origin.path, pathTo(tree.getEntries(), forkId ?? ""));
}

/** Throws if no worker can take the call's step. A worker may have a plan of its own, so only the trunk's calls count. */
function stepOf({ state, running }: Shared, { args: { step }, parent }: SpawnCall): number | undefined {
  if (step === undefined || parent) return undefined;
  try {
    findStep(state, step);
  } catch (error) {
    throw new Error(STEP_TEXT.unknown((error as Error).message));
  }
  const holder = [...running.values()].find(
    ({ start }) => start.step?.plan === state.planSeq() && start.step.step === step,
  );
  if (holder) throw new Error(STEP_TEXT.taken(step, holder.start.worker));
  return step;
}

/** A worker's own workers have no check, since their parent's work is checked as a whole. */
function checkOf(shared: Shared, { args, ctx, parent, stronger }: SpawnCall, kind: Kind): Round["check"] {
  if (parent || kind === "read") return stronger && parent?.check;
  const asked = args.check?.trim();
  const usual = findCheck(ctx.sessionManager.getEntries(), shared.settings(ctx).check);
  const command = asked || usual;
  return command ? { command, isAsked: Boolean(asked), isModels: command !== usual, task: args.task } : undefined;
}

/** Chooses a worker, and opens a round of its. */
function openRound(shared: Shared, call: SpawnCall): Round {
  const { args, ctx, parent } = call;
  const trunk = parent?.trunk ?? ctx;
  const step = stepOf(shared, call);
  const origin = originOf(call);
  const notes: string[] = [];
  const { worker, placement } = chooseWorker(shared, call, origin, notes);

  // A worker's parent has to wait for it: nothing could wake it later.
  const isBackground = args.background === true && !parent;
  const { kind, isShared } = kindOf(shared, call, worker);
  const start: Start = {
    version: FORMAT_VERSION,
    worker: worker.name,
    kind,
    task: args.task,
    ...worker.traits,
    from: origin.path.at(-1)?.id,
    round: worker.last && (worker.last.start.round ?? 1) + 1,
    isShared,
    // Only the trunk has a user to answer, and only while it waits.
    final: call.stronger ? parent?.start.final : (args.final === true && !parent && !isBackground) || undefined,
    takesOver: call.stronger && parent && roundOf(parent.start),
    ...isolationOf(worker, kind, call),
  };

  const room = roomIn(ctx, placement.models[0]?.model);
  const warn = (warning: string): void => warnOnce(trunk, worker.name, notes, warning);
  const bounds = { ...boundsFor(shared, trunk, room), onCut: () => warn(REPORT_TEXT.cutToFit) };
  const entries = allEntries(shared, trunk);
  const check = checkOf(shared, call, kind);
  const prompt = withOrWithoutSaving(bounds, (within) =>
    writePrompt(worker, start, { origin, cwd: ctx.cwd, entries, bounds: within, check: check?.command }),
  );
  const budget = parent?.budget ?? new Budget(shared.settings(trunk).limits);
  const stopper = new AbortController();
  const round: Round = {
    worker,
    start,
    origin,
    tracker: trackerOf(shared, trunk),
    parent,
    trunk,
    cwd: ctx.cwd,
    isolation: start.isGuest ? parent?.isolation : undefined,
    placement,
    prompt,
    recall: (own, time) => recall(shared, round, own, time),
    isAuto: isAuto(call),
    isBackground,
    isFromUser: call.isFromUser === true,
    tools: [],
    barred: [],
    branch: new BranchWriter(placement.workspace, worker.past[0]?.id),
    activity: { model: "", steps: 0, cost: 0, files: [], denied: [], notes },
    live: { results: new Map(), updates: 0 },
    inbox: new Inbox(trunk, warn),
    company: new WeakSet(),
    witness: new Witness(),
    check,
    handOver(task, stronger) {
      const { mode, role } = worker.traits;
      return begin(shared, { kind, args: { task, mode, role: role?.name }, ctx: trunk, parent: round, stronger }).ended;
    },
    budget,
    stepsBegun: 0,
    ownSlot: pLimit(1),
    signal: AbortSignal.any(
      [stopper.signal, budget.signal, parent?.signal ?? [], (!isBackground && call.signal) || []].flat(),
    ),
    stop: (cause) => stopper.abort(cause),
    ended: Promise.resolve(),
  };
  if (step !== undefined) start.step = beginStep(shared.state, step, worker.name);
  return round;
}

/** Stores the task on the worker's branch, once the other calls of the same response have opened their rounds too. */
async function brief(shared: Shared, round: Round): Promise<void> {
  await nextTurnOfEventLoop();
  const { start, prompt, branch } = round;
  start.company = introduceCompany(round, shared.running.values()) || undefined;
  // It goes with the task, after all that workers share in the cache.
  if (start.company) prompt.text = `${start.company}\n\n${prompt.text}`;
  const { text, images } = prompt;
  branch.begin(start, images.length > 0 ? [...blocksOf<ImageContent>(text), ...images] : text);
}

function enqueue(shared: Shared, round: Round, briefed: Promise<void>): Promise<SpawnDetails> {
  const { budget, signal, parent } = round;
  const run = (): Promise<SpawnDetails> =>
    briefed.then(() => awaitTools(shared, round)).then(() => runRound(shared, round));
  if (!parent) shared.stopWarming?.();
  shared.running.set(round.start.worker, round);
  const writers = [...shared.running.values()].filter(
    (one) => !one.parent && one.start.kind !== "read" && !one.hasReported,
  );
  if (writers.length > 1) for (const writer of writers) writer.hasCompany = true;
  shared.events.emit("spawn", round);
  shared.queue ??= pLimit(budget.limits.parallel);
  // Parents that fill the queue would wait for ever for their children, but for their own slots.
  const details = parent
    ? runQueued([parent.ownSlot, shared.queue], signal, run)
    : runQueued([shared.queue], signal, () => budget.time(run));
  const ended = details
    .finally(() => shared.running.delete(round.start.worker))
    .then((outcome) => {
      shared.events.emit("end", round, outcome);
      return outcome;
    });
  round.ended = ended.catch(() => {});
  return ended;
}

/** A model that gets no report at once may repeat its call, again and again. */
function findTwin(shared: Shared, { kind, args, parent }: SpawnCall): Round | undefined {
  if (parent || workerToResume(args)) return undefined;
  return [...shared.running.values()].find(
    ({ start, isBackground, signal }) =>
      isBackground &&
      !signal.aborted &&
      start.kind === kind &&
      start.task === args.task &&
      (start.role?.name ?? "") === foldName(args.role ?? ""),
  );
}

function begin(
  shared: Shared,
  call: SpawnCall,
): { round: Round; briefed: Promise<void>; ended: Promise<SpawnDetails> } {
  const round = openRound(shared, call);
  const announceEnd = announce(shared, round, call.onUpdate);
  const briefed = brief(shared, round);
  const ended = enqueue(shared, round, briefed);
  // By then the session may be gone, with nobody left to tell.
  ended.then(announceEnd, () => announceEnd()).catch(() => {});
  return { round, briefed, ended };
}

export async function spawnWorker(shared: Shared, call: SpawnCall): Promise<AgentToolResult<SpawnDetails | Launched>> {
  const { args, parent } = call;
  if (!args.task.trim()) throw new Error("task is empty. Say what the worker should do.");
  const near = parent && findLimit(parent, findNear);
  if (near) throw new Error(LIMIT_TEXT.reportNow(near));
  const twin = findTwin(shared, call);
  if (twin) throw new Error(BACKGROUND_TEXT.twin(twin.start.worker));

  const { round, briefed, ended } = begin(shared, call);
  await briefed;
  if (round.isBackground) {
    const text = BACKGROUND_TEXT.started(round.start.worker);
    return { content: [{ type: "text", text }], details: { background: round.start } };
  }
  const details = await ended;
  return { content: [{ type: "text", text: resultText(details, saverFor(round.trunk)) }], details };
}
