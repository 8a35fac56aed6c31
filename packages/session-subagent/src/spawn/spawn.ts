// Turns a spawn call into a worker with a number, a branch and a history, and runs it.
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { FORMAT_VERSION, type MODES, type Start } from "../branch/format.ts";
import { highestWorkerNumber, outcomesIn } from "../branch/reader.ts";
import { BranchWriter } from "../branch/writer.ts";
import { BRIEF_TEXT, LIMIT_TEXT } from "../config/wording.ts";
import { type Kind, PLACEMENT, type Placement, type Tier } from "../contract.ts";
import { applyMasks, masksOn } from "../history/masking/apply.ts";
import { historyAt, writableTree } from "../host/tree.ts";
import { writeBriefing } from "../worker/briefing.ts";
import { Budget, findNear } from "../worker/budget.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { runWorker, type SpawnDetails } from "../worker/run.ts";
import { workerTools } from "../worker/toolset.ts";
import { runQueued } from "./queue.ts";

export interface SpawnArgs {
  task: string;
  mode?: (typeof MODES)[number];
  tier?: Tier;
  [PLACEMENT]?: Placement;
}

export interface SpawnCall {
  kind: Kind;
  args: SpawnArgs;
  /** Of the session that made the call: the trunk's, or `parent`'s. */
  ctx: ExtensionContext;
  parent?: Worker;
  signal?: AbortSignal;
}

function place(crew: Crew, { args, ctx, parent }: SpawnCall): Placement {
  if (parent) {
    const { route } = parent.placement;
    return { route, models: route(args.task, args.tier), workspace: parent.branch.fork() };
  }
  const models = ctx.model ? [{ model: ctx.model }] : [];
  return args[PLACEMENT] ?? { models, route: () => models, workspace: { tree: crew.ownTree, forkId: null } };
}

function describe(crew: Crew, { kind, args, ctx }: SpawnCall, entries: SessionEntry[]): Start {
  crew.lastNumber = Math.max(crew.lastNumber, highestWorkerNumber(entries)) + 1;
  const { task, mode = "auto" } = args;
  const earlier = mode === "auto" || mode === "fork" ? [...outcomesIn(ctx.sessionManager.getBranch()).values()] : [];
  return {
    version: FORMAT_VERSION,
    worker: `w${crew.lastNumber}`,
    kind,
    task,
    mode: mode === "auto" ? "fork" : mode,
    briefing: writeBriefing(
      task,
      earlier.flatMap((outcome) => outcome ?? []),
      outcomesIn(entries),
    ),
  };
}

function createWorker(crew: Crew, call: SpawnCall): Worker {
  const { kind, ctx, parent } = call;
  const trunk = parent?.trunk ?? ctx;
  const start = describe(crew, call, [...trunk.sessionManager.getEntries(), ...crew.ownTree.getEntries()]);
  const placement = place(crew, call);
  const budget = parent?.budget ?? new Budget(crew.settings(trunk).limits);
  const stopper = new AbortController();
  return {
    start,
    parent,
    trunk,
    cwd: ctx.cwd,
    placement,
    tools: workerTools(crew, kind, trunk, parent),
    branch: new BranchWriter(placement.workspace, start, BRIEF_TEXT.task(start.worker, start.task)),
    activity: { model: "", steps: 0, cost: 0, files: [], denied: [], notes: [] },
    budget,
    ownSlot: pLimit(1),
    signal: AbortSignal.any([stopper.signal, budget.signal, parent?.signal ?? [], call.signal ?? []].flat()),
    stop: (cause) => stopper.abort(cause),
    ended: Promise.resolve(),
  };
}

export async function spawnWorker(crew: Crew, call: SpawnCall): Promise<SpawnDetails> {
  const { args, ctx, parent } = call;
  if (!args.task.trim()) throw new Error("task is empty. Say what the worker should do.");
  const near = parent && findNear(parent.budget.spent, parent.budget.limits);
  if (near) throw new Error(LIMIT_TEXT.reportNow(near));

  const stored = historyAt(writableTree(ctx), ctx.sessionManager.getLeafId());
  const history = applyMasks(stored, masksOn(ctx.sessionManager));
  const worker = createWorker(crew, call);
  const { budget, signal, start } = worker;
  const run = (): Promise<SpawnDetails> => runWorker(crew, worker, history);
  crew.queue ??= pLimit(budget.limits.parallel);
  // Parents that fill the queue would wait for ever for their children, but for their own slots.
  const details = parent
    ? runQueued([parent.ownSlot, crew.queue], signal, run)
    : runQueued([crew.queue], signal, () => budget.time(run));
  worker.ended = details.catch(() => {});
  crew.running.set(start.worker, worker);
  try {
    return await details;
  } finally {
    crew.running.delete(start.worker);
  }
}
