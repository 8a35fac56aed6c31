// Turns a spawn call into a worker with a number, a branch and a history, and runs it.
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import { FORMAT_VERSION, type MODES, type Start } from "../branch/format.ts";
import { highestWorkerNumber, outcomesIn } from "../branch/reader.ts";
import { BranchWriter } from "../branch/writer.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { type Kind, PLACEMENT, type Placement, type Tier } from "../contract.ts";
import { historyAt, writableTree } from "../host/tree.ts";
import { writeBriefing } from "../worker/briefing.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { inherit } from "../worker/inherit.ts";
import { runWorker, type SpawnDetails } from "../worker/run.ts";
import { workerTools } from "../worker/toolset.ts";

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

export async function spawnWorker(crew: Crew, call: SpawnCall): Promise<SpawnDetails> {
  const { kind, args, ctx, parent } = call;
  if (!args.task.trim()) throw new Error("task is empty. Say what the worker should do.");
  const trunk = parent?.trunk ?? ctx;
  const start = describe(crew, call, [...trunk.sessionManager.getEntries(), ...crew.ownTree.getEntries()]);
  const history = inherit(historyAt(writableTree(ctx), ctx.sessionManager.getLeafId()), start.mode);
  const placement = place(crew, call);
  const worker: Worker = {
    start,
    parent,
    trunk,
    cwd: ctx.cwd,
    placement,
    tools: workerTools(crew, kind, trunk, parent),
    branch: new BranchWriter(placement.workspace, start, BRIEF_TEXT.task(start.worker, start.task)),
    activity: { model: "", steps: 0, cost: 0, files: [] },
    signal: call.signal ?? new AbortController().signal,
  };
  crew.running.set(start.worker, worker);
  try {
    return await runWorker(crew, worker, history);
  } finally {
    crew.running.delete(start.worker);
  }
}
