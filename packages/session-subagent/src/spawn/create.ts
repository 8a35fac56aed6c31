// Turns a spawn call into a worker with a number, a branch and a history.
import { randomBytes } from "node:crypto";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { FORMAT_VERSION, type Start } from "../branch/format.ts";
import { highestWorkerNumber, outcomesIn, undoneRounds } from "../branch/reader.ts";
import { BranchWriter } from "../branch/writer.ts";
import { BRIEF_TEXT, ISOLATION_TEXT, ROLE_TEXT, WORKERS_TEXT } from "../config/wording.ts";
import { PLACEMENT, type Placement } from "../contract.ts";
import { applyMasks, masksOn } from "../history/masking/apply.ts";
import { saverFor } from "../history/outputs.ts";
import { historyAt } from "../host/tree.ts";
import { writeBriefing } from "../worker/briefing.ts";
import { Budget } from "../worker/budget.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { Inbox } from "../worker/inbox.ts";
import { retellRequests } from "../worker/inherit.ts";
import { nameOf } from "../worker/models.ts";
import type { SpawnCall } from "./call.ts";
import { findResumed, type Resumed } from "./resume.ts";
import { findRole, placeRole } from "./role.ts";

/** Small models fill in every optional argument. */
export const workerToResume = ({ resume }: SpawnCall["args"]): string | undefined =>
  /^\s*(none|null|false)?\s*$/i.test(resume ?? "") ? undefined : resume;

function place(crew: Crew, { args, ctx, parent }: SpawnCall): Placement {
  if (parent) {
    const { route } = parent.placement;
    return { route, models: route(args.task, args.tier), workspace: parent.branch.fork() };
  }
  const models = ctx.model ? [{ model: ctx.model }] : [];
  return args[PLACEMENT] ?? { models, route: () => models, workspace: { tree: crew.ownTree, forkId: null } };
}

/** On its own branch, if this tree has it, and on its own model, whose cache may be warm, unless a tier is named. */
function placeAgain(placement: Placement, { tip, model }: Resumed, { args }: SpawnCall): Placement {
  const { tree, forkId } = placement.workspace;
  const ladder = placement.route(args.task, "low");
  const rung = args.tier ? -1 : ladder.findIndex((choice) => nameOf(choice) === model);
  return {
    ...placement,
    models: rung < 0 ? placement.models : ladder.slice(rung),
    workspace: { tree, forkId: tree.getEntry(tip.id) === tip ? tip.id : forkId },
  };
}

/** Past about 15 requests a minute, OpenAI spreads one key over machines that do not hold its cache. */
function findFreeLane({ running }: Crew): number {
  const taken = new Set([...running.values()].map(({ start }) => start.lane));
  let lane = 0;
  while (taken.has(lane)) lane++;
  return lane;
}

function describe(crew: Crew, { kind, args, ctx }: SpawnCall, entries: SessionEntry[]): Start {
  crew.lastNumber = Math.max(crew.lastNumber, highestWorkerNumber(entries)) + 1;
  const { task } = args;
  const mode = !args.mode || args.mode === "auto" ? "fork" : args.mode;
  const earlier = mode === "fork" ? [...outcomesIn(ctx.sessionManager.getBranch()).values()] : [];
  const briefing = writeBriefing(
    task,
    earlier.flatMap((outcome) => outcome ?? []),
    outcomesIn(entries),
  );
  return {
    version: FORMAT_VERSION,
    worker: `w${crew.lastNumber}`,
    kind,
    task,
    mode,
    briefing,
    lane: findFreeLane(crew),
  };
}

/** What a resumed worker has missed: what the user has said since, and the reports that its new task names. */
function catchUp(
  { start, tip }: Resumed,
  { args, ctx, parent }: SpawnCall,
  history: AgentMessage[],
  entries: SessionEntry[],
): string[] {
  const others = outcomesIn(entries);
  others.delete(start.worker);
  const since = start.mode === "fresh" ? [] : history.filter(({ timestamp }) => timestamp > Date.parse(tip.timestamp));
  const undo = undoneRounds(entries).get(start.worker) === (start.round ?? 1) ? WORKERS_TEXT.yoursUndone : "";
  const requests = retellRequests(since, saverFor(parent?.trunk ?? ctx));
  return [undo, requests, writeBriefing(args.task, [], others)].filter(Boolean);
}

/** A worker that has a worktree keeps it when it is resumed, so the paths in its history stay true. */
function isolationOf({ worker, kind, worktree }: Start, { args, parent }: SpawnCall): Partial<Start> {
  if (worktree) return {};
  if (parent?.isolation) return { isGuest: true };
  const isWanted = args.isolate === true && kind !== "read";
  return { isGuest: undefined, worktree: isWanted ? `${worker}-${randomBytes(4).toString("hex")}` : undefined };
}

export function createWorker(crew: Crew, call: SpawnCall): Worker {
  const { args, ctx, parent } = call;
  const trunk = parent?.trunk ?? ctx;
  const entries = [...trunk.sessionManager.getEntries(), ...crew.ownTree.getEntries()];
  const { sessionManager: tree } = ctx;
  const history = applyMasks(historyAt(tree.getEntries(), tree.getLeafId()), masksOn(tree));
  const name = workerToResume(args);
  const resumed = name ? findResumed(crew, trunk, name, call.kind) : undefined;
  const role = findRole(crew, call, resumed?.start);
  const start = resumed
    ? { ...resumed.start, task: args.task, round: (resumed.start.round ?? 1) + 1 }
    : { ...describe(crew, call, entries), role };
  Object.assign(start, isolationOf(start, call));
  const notes: string[] = [];
  const first = placeRole(place(crew, call), call, role, notes);
  const placement = resumed ? placeAgain(first, resumed, call) : first;
  const news = resumed ? catchUp(resumed, call, history, entries) : [];
  if (resumed?.start.isGuest && !start.isGuest && !start.worktree) news.push(ISOLATION_TEXT.movedOut(ctx.cwd));
  const prompt = [
    ...news,
    ROLE_TEXT.before(BRIEF_TEXT.task(start.worker, start.task), resumed ? undefined : role),
  ].join("\n\n");
  const budget = parent?.budget ?? new Budget(crew.settings(trunk).limits);
  const stopper = new AbortController();
  return {
    start,
    parent,
    trunk,
    cwd: ctx.cwd,
    isolation: start.isGuest ? parent?.isolation : undefined,
    placement,
    prompt,
    history: resumed?.history ?? history,
    past: resumed?.past,
    // A worker's parent has to wait for it: nothing could wake it later.
    isBackground: args.background === true && !parent,
    tools: [],
    branch: new BranchWriter(placement.workspace, start, prompt, resumed?.originId),
    activity: { model: "", steps: 0, cost: 0, files: [], denied: [], notes },
    inbox: new Inbox(),
    budget,
    ownSlot: pLimit(1),
    signal: AbortSignal.any([stopper.signal, budget.signal, parent?.signal ?? [], call.signal ?? []].flat()),
    stop: (cause) => stopper.abort(cause),
    ended: Promise.resolve(),
  };
}
