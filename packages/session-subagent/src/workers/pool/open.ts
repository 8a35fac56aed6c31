// Turns a spawn call into a round: it checks the call, has a worker chosen, and writes the briefing.

import { randomBytes } from "node:crypto";
import { setImmediate as nextTurnOfEventLoop } from "node:timers/promises";
import type { ImageContent } from "@mariozechner/pi-ai";
import { foldName } from "../../config/role-files.ts";
import { type Kind, SPAWN_TOOLS } from "../../contract.ts";
import { FORMAT_VERSION, type Start } from "../../store/format.ts";
import { pathTo } from "../../store/history.ts";
import { beginStep, findStep } from "../../store/notebook.ts";
import { higherKind, roundOf } from "../../store/reader.ts";
import { BranchWriter } from "../../store/writer.ts";
import { blocksOf } from "../../text/content.ts";
import { writePrompt } from "../briefing/briefing.ts";
import { introduceCompany } from "../briefing/company.ts";
import { boundsFor, CUT_TO_FIT, roomIn, warnOnce, withOrWithoutSaving } from "../briefing/inherit.ts";
import { type Origin, readOrigin } from "../briefing/origin.ts";
import { findCheck } from "../check/check.ts";
import { Witness } from "../check/witness.ts";
import { retellNotices } from "../directing/notices.ts";
import { isPlanning, WHILE_PLANNING } from "../directing/plan.ts";
import { Inbox } from "../inbox.ts";
import { Budget, findNear } from "../limits.ts";
import { usableInTrunk } from "../mode.ts";
import type { Round, SpawnCall } from "../state.ts";
import { findLimit, reportNow } from "../supervise.ts";
import type { Worker } from "../worker.ts";
import { chooseWorker, isAuto, type Roster, workerToResume } from "./choose.ts";

/**
 * A worker resumed by name keeps its kind, unless only planning made it a reader. Under `auto` it takes the call's, and
 * `isShared` says that it may get both read and write rounds.
 */
function kindOf(pool: Roster, call: SpawnCall, { kind: own, last }: Worker): Pick<Start, "kind" | "isShared"> {
  const { kind } = call;
  if (!isAuto(call)) {
    const named = last?.start.isPlanned ? higherKind(own, kind) : own;
    return { kind: named, isShared: (last?.start.isShared && named !== "full") || undefined };
  }
  const usable = usableInTrunk(pool.trunkPi, pool.trunkPi.getActiveTools(), call.parent?.trunk ?? call.ctx);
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

/**
 * The plan step that the call names. Throws if it is unknown or taken. Only the trunk's calls count, since a worker
 * may have a plan of its own.
 */
function stepOf({ notebook, running }: Roster, { args: { step }, parent }: SpawnCall): number | undefined {
  if (step === undefined || parent) return undefined;
  try {
    findStep(notebook, step);
  } catch (error) {
    throw new Error(`${(error as Error).message} No worker was started. Leave step out, or name a step of the plan.`);
  }
  const holder = [...running.values()].find(
    ({ start }) => start.step?.plan === notebook.planSeq() && start.step.step === step,
  );
  if (holder)
    throw new Error(`${holder.start.worker} is still on step ${step}. A second worker needs another step, or none.`);
  return step;
}

/** A worker's own workers have no check, since their parent's work is checked as a whole. */
function checkOf(pool: Roster, { args, ctx, parent, stronger }: SpawnCall, kind: Kind): Round["check"] {
  if (parent || kind === "read") return stronger && parent?.check;
  const asked = args.check?.trim();
  const usual = findCheck(ctx, pool.settings(ctx)).command;
  const command = asked || usual;
  return command
    ? { command, isNamedInCall: Boolean(asked), isChosenByModel: command !== usual, task: args.task }
    : undefined;
}

/** Throws, with words for the model that made the call, if no worker should start. */
function checkCall(pool: Roster, call: SpawnCall): void {
  if (!call.args.task.trim()) throw new Error("task is empty. Say what the worker should do.");
  const near = call.parent && findLimit(call.parent, findNear);
  if (near) throw new Error(reportNow(near));
  const duplicate = findDuplicate(pool, call);
  if (duplicate)
    throw new Error(
      `${duplicate.start.worker} is already on this task, and its report will come by itself. A second worker needs another task.`,
    );
}

export function openRound(pool: Roster, call: SpawnCall): Round {
  checkCall(pool, call);
  const { args, ctx, parent } = call;
  const trunk = parent?.trunk ?? ctx;
  const step = stepOf(pool, call);
  const origin = originOf(call);
  const notes: string[] = [];
  const { worker, placement } = chooseWorker(pool, call, origin, notes);

  // A worker's parent has to wait for it: nothing could wake it later.
  const isBackground = args.background === true && !parent;
  const usual = kindOf(pool, call, worker);
  if (usual.kind === "read" && call.kind !== "read")
    notes.push(`${worker.name} is a read worker, and stays one. For changes, name it in a new write worker's task.`);
  const isPlanned = isPlanning(pool.trunkPi, trunk) || undefined;
  // Every round of an isolated worker ends by applying its work.
  if (isPlanned && worker.traits.worktree)
    throw new Error(`${WHILE_PLANNING} ${worker.name} is isolated, and cannot go on meanwhile. Spawn a new worker.`);
  const kind = isPlanned ? "read" : usual.kind;
  // A writer that plans is shown its tools all along, so that its cache lasts into the work.
  const isShared = usual.isShared || (isPlanned && usual.kind === "write") || undefined;
  const start: Start = {
    version: FORMAT_VERSION,
    worker: worker.name,
    kind,
    task: args.task,
    ...worker.traits,
    from: origin.path.at(-1)?.id,
    round: worker.last && (worker.last.start.round ?? 1) + 1,
    isShared,
    isPlanned,
    // Only the trunk has a user to answer, and only while it waits.
    final: call.stronger
      ? parent?.start.final
      : (args.final === true && !parent && (!isBackground || call.isFromUser)) || undefined,
    takesOver: call.stronger && parent && roundOf(parent.start),
    ...isolationOf(worker, kind, call),
  };

  const room = roomIn(ctx, placement.models[0]?.model);
  const warn = (warning: string): void => warnOnce(trunk, worker.name, notes, warning);
  const bounds = { ...boundsFor(pool.settings(trunk).context, trunk, room), onCut: () => warn(CUT_TO_FIT) };
  const entries = pool.entries(trunk);
  const check = checkOf(pool, call, kind);
  const prompt = withOrWithoutSaving(bounds, (within) =>
    writePrompt(worker, start, {
      origin,
      cwd: ctx.cwd,
      entries,
      bounds: within,
      check: check?.command,
      attachment: call.attachment,
    }),
  );
  prompt.images.push(...(call.images ?? []));
  const budget = parent?.budget ?? new Budget(pool.settings(trunk).limits);
  const stopper = new AbortController();
  const round: Round = {
    worker,
    start,
    origin,
    parent,
    trunk,
    cwd: ctx.cwd,
    isolation: start.isGuest ? parent?.isolation : undefined,
    placement,
    prompt,
    isAuto: isAuto(call),
    isBackground,
    isFromUser: call.isFromUser === true,
    tools: { shown: [], barred: [] },
    branch: new BranchWriter(placement.workspace, worker.past[0]?.id),
    activity: { model: "", steps: 0, cost: 0, files: [], denied: [], notes },
    live: { results: new Map(), updates: 0 },
    inbox: new Inbox(trunk, warn),
    witness: new Witness(),
    check,
    budget,
    stepsBegun: 0,
    signal: AbortSignal.any([stopper.signal, budget.signal, parent?.signal ?? []].flat()),
    stop: (cause) => stopper.abort(cause),
  };
  if (step !== undefined) start.step = beginStep(pool.notebook, step, worker.name);
  return round;
}

/** Stores the task on the worker's branch, once the other calls of the same response have opened their rounds too. */
export async function brief(pool: Roster, round: Round): Promise<void> {
  await nextTurnOfEventLoop();
  const { start, prompt, branch } = round;
  const preface = [retellNotices(round, pool.untold), introduceCompany(round, pool.running.values())];
  start.preface = preface.filter(Boolean).join("\n\n") || undefined;
  // This differs for each worker, so it goes with the task, after the messages that workers share in the cache.
  if (start.preface) prompt.text = `${start.preface}\n\n${prompt.text}`;
  const { text, images } = prompt;
  branch.begin(start, images.length > 0 ? [...blocksOf<ImageContent>(text), ...images] : text);
}

/**
 * The background round that already has this call's task. A model that gets no report at once may repeat its call
 * again and again.
 */
function findDuplicate(pool: Roster, { kind, args, parent }: SpawnCall): Round | undefined {
  if (parent || workerToResume(args)) return undefined;
  return [...pool.running.values()].find(
    ({ start, isBackground, signal }) =>
      isBackground &&
      !signal.aborted &&
      start.kind === kind &&
      start.task === args.task &&
      (start.role?.name ?? "") === foldName(args.role ?? ""),
  );
}
