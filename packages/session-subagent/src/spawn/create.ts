// Turns a spawn call into a worker with a number, a branch and a history.
import { randomBytes, randomUUID } from "node:crypto";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ImageContent } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { FORMAT_VERSION, type Start } from "../branch/format.ts";
import { highestWorkerNumber } from "../branch/reader.ts";
import { BranchWriter } from "../branch/writer.ts";
import { PLACEMENT, type Placement, SPAWN_TOOLS } from "../contract.ts";
import { blocksOf } from "../history/content.ts";
import { applyMasks, masksIn } from "../history/masking/apply.ts";
import { invocationsIn, invokedOn } from "../history/skill-block.ts";
import { historyAt } from "../host/tree.ts";
import { writeBriefing } from "../worker/briefing.ts";
import { Budget } from "../worker/budget.ts";
import type { Crew, Origin, Worker } from "../worker/crew.ts";
import { Inbox } from "../worker/inbox.ts";
import { boundsFor, INHERITED_SHARE, tellOfCut } from "../worker/inherit.ts";
import { nameOf } from "../worker/models.ts";
import type { SpawnCall } from "./call.ts";
import { chooseWorker } from "./choose.ts";
import { writePrompt } from "./prompt.ts";
import { findResumed, type Resumed } from "./resume.ts";
import { findRole, placeRole } from "./role.ts";

/** Small models fill in every optional argument. */
export const workerToResume = ({ resume }: SpawnCall["args"]): string | undefined =>
  /^\s*(none|null|false|auto)?\s*$/i.test(resume ?? "") ? undefined : resume;

/** The workers that a worker spawns are new, unless it names one. */
const isAuto = ({ args, parent }: SpawnCall): boolean => !parent && /^\s*auto\s*$/i.test(args.resume ?? "");

function place(crew: Crew, { args, ctx, parent }: SpawnCall): Placement {
  if (parent) {
    const { route } = parent.placement;
    return { route, models: route(args.task, args.tier), workspace: parent.branch.fork() };
  }
  const models = ctx.model ? [{ model: ctx.model }] : [];
  return args[PLACEMENT] ?? { models, route: () => models, workspace: { tree: crew.ownTree, forkId: null } };
}

/** On its own branch, if this tree has it, and on its own model, whose cache may be warm, unless a tier says otherwise. */
function placeAgain(placement: Placement, { tip, lastResponse }: Resumed, call: SpawnCall): Placement {
  const { tree, forkId } = placement.workspace;
  const ladder = isAuto(call) ? placement.models : call.args.tier ? [] : placement.route(call.args.task, "low");
  const rung = ladder.findIndex((choice) => nameOf(choice) === `${lastResponse?.provider}/${lastResponse?.model}`);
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
  const briefing = writeBriefing(task, mode === "fork" ? ctx.sessionManager.getBranch() : [], entries);
  return {
    version: FORMAT_VERSION,
    worker: `w${crew.lastNumber}`,
    kind,
    task,
    mode,
    briefing,
    lane: findFreeLane(crew),
    session: randomUUID(),
    from: ctx.sessionManager.getLeafId() ?? undefined,
  };
}

/** Under `auto`, a worker takes each call's kind. By name, it keeps its own. */
function kindOf(crew: Crew, call: SpawnCall, resumed: Resumed | undefined): Pick<Start, "kind" | "isShared"> {
  const { kind } = call;
  if (!isAuto(call)) return { kind: resumed?.kind ?? kind, isShared: undefined };
  const mayAlternate = [SPAWN_TOOLS.read, SPAWN_TOOLS.write].every((tool) => crew.pi.getActiveTools().includes(tool));
  const isShared = resumed ? resumed.start.isShared || resumed.start.kind !== kind : mayAlternate && kind !== "full";
  return { kind, isShared: isShared || undefined };
}

const historyOn = (path: SessionEntry[]): AgentMessage[] =>
  applyMasks(historyAt(path, path.at(-1)?.id ?? null), masksIn(path));

function originOf({ first, origin }: Resumed): Origin | undefined {
  if (origin.length === 0) return undefined;
  const messages = origin.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  return { task: first.task, history: historyOn(origin), invoked: invocationsIn(messages).map(([, one]) => one) };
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
  const history = historyOn(ctx.sessionManager.getBranch());
  const name = workerToResume(args);
  const named = name ? findResumed(crew, trunk, name, call.kind) : undefined;
  const role = findRole(crew, call, named?.start);
  const notes: string[] = [];
  const first = placeRole(place(crew, call), call, role, notes);
  const resumed = isAuto(call) ? chooseWorker(crew, call, { role, models: first.models, history }) : named;
  const placement = resumed ? placeAgain(first, resumed, call) : first;
  // A worker's parent has to wait for it: nothing could wake it later.
  const isBackground = args.background === true && !parent;
  const start: Start = {
    ...(resumed
      ? { ...resumed.start, task: args.task, round: (resumed.start.round ?? 1) + 1 }
      : { ...describe(crew, call, entries), role }),
    ...kindOf(crew, call, resumed),
    // Only the trunk has a user to answer, and only while it waits.
    final: (args.final === true && !parent && !isBackground) || undefined,
  };
  Object.assign(start, isolationOf(start, call));
  const room = (placement.models[0]?.model.contextWindow || Number.POSITIVE_INFINITY) * INHERITED_SHARE;
  const bounds = { ...boundsFor(crew, trunk, room), onCut: () => tellOfCut(trunk, start.worker, notes) };
  const prompt = writePrompt(call, { start, resumed, history, entries, bounds });
  const content = prompt.images.length > 0 ? [...blocksOf<ImageContent>(prompt.text), ...prompt.images] : prompt.text;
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
    origin: (resumed && originOf(resumed)) ?? {
      task: args.task,
      history,
      invoked: [...invokedOn(trunk.sessionManager)],
    },
    past: resumed?.past ?? [],
    isAuto: isAuto(call),
    isBackground,
    tools: [],
    barred: [],
    branch: new BranchWriter(placement.workspace, start, content, resumed?.past[0]?.id),
    activity: { model: "", steps: 0, cost: 0, files: [], denied: [], notes },
    inbox: new Inbox(),
    budget,
    ownSlot: pLimit(1),
    signal: AbortSignal.any([stopper.signal, budget.signal, parent?.signal ?? [], call.signal ?? []].flat()),
    stop: (cause) => stopper.abort(cause),
    ended: Promise.resolve(),
  };
}
