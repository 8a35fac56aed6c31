// Decides which worker takes a spawn call, and on which models: a new worker, the one that the call names or, under
// `resume: "auto"`, the last one if it is still cheap to go on with.

import { randomUUID } from "node:crypto";
import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import { foldName } from "../../config/role-files.ts";
import { resolveRoleModel } from "../../config/role-grants.ts";
import type { SettingsStore } from "../../config/settings.ts";
import { listSkills, loadSkill } from "../../context/skills.ts";
import { type Kind, PLACEMENT, type Placement, type Role, SPAWN_TOOLS } from "../../contract.ts";
import { cacheEventsIn, findLoss } from "../../cost/cache/profile.ts";
import { MAX_REUSED_TOKENS } from "../../cost/ours.ts";
import { isVirtual } from "../../host/models.ts";
import type { Start } from "../../store/format.ts";
import type { Notebook } from "../../store/notebook.ts";
import { findTranscript, higherKind, outcomeIn, outcomesIn, roundOf } from "../../store/reader.ts";
import { oneLine } from "../../text/content.ts";
import { plainLine } from "../../text/terminal.ts";
import { estimateTokens, providerCount, sizeOfAll } from "../../text/tokens.ts";
import { nearest } from "../../text/words.ts";
import { writeBriefing } from "../briefing/briefing.ts";
import { boundsFor, INHERITED_SHARE, inherit, roomIn } from "../briefing/inherit.ts";
import type { Origin } from "../briefing/origin.ts";
import { type FailedModels, modelName } from "../models.ts";
import type { Round, SpawnCall } from "../state.ts";
import { QUOTED_LENGTH } from "../toolset.ts";
import { type LastRound, readWorker, type Traits, type Worker } from "../worker.ts";

const RESUME_TEXT = {
  running: (worker: string): string => `${worker} is still running. Wait for its report.`,
  unknown: (worker: string, known: string[]): string =>
    `There is no worker ${JSON.stringify(worker)}. ${known.length > 0 ? `The latest are: ${known.join(", ")}. ` : ""}For a new worker, leave resume out.`,
  fileGone: (worker: string, file: string): string =>
    `${worker}'s transcript was in ${file}, which this session was forked from, and that is gone. Spawn a new worker.`,
  notStored: (worker: string): string =>
    `${worker}'s transcript was not stored: it ran without the orchestrator, or a session file. Spawn a new worker.`,
  otherKind: (worker: string, tool: string): string => `${worker} keeps its kind. Resume it with ${tool}.`,
};

const ROLE_TEXT = {
  unknown: (name: string, nearest?: string): string =>
    `There is no role ${JSON.stringify(name)}. ${nearest ? `The nearest is ${nearest}.` : "Leave role out."}`,
  kept: (worker: string): string => `${worker} keeps its role. Leave role out, or spawn a new worker.`,
  noModel: (model: string): string => `Fell back from its role's model, ${model}: none is usable.`,
};

/** What is needed of the pool to choose a worker and to open its round. */
export interface Roster {
  trunkPi: ExtensionAPI;
  settings: SettingsStore;
  notebook: Notebook;
  running: ReadonlyMap<string, Round>;
  ownTree: SessionManager;
  untold: string[];
  failedModels: FailedModels;
  entries(trunk: ExtensionContext): SessionEntry[];
  takeName(trunk: ExtensionContext): string;
}

/** The worker that the call names. Small models fill in every optional argument, so "none" and its like name nobody. */
export const workerToResume = ({ resume }: SpawnCall["args"]): string | undefined =>
  /^\s*(none|null|false|auto)?\s*$/i.test(resume ?? "") ? undefined : resume;

/** Whether the call leaves the choice to us. Only the trunk may: a worker gets a new worker unless it names one. */
export const isAuto = ({ args, parent }: SpawnCall): boolean => !parent && /^\s*auto\s*$/i.test(args.resume ?? "");

function place(pool: Roster, { args, ctx, parent, stronger }: SpawnCall): Placement {
  if (parent) {
    const { route } = parent.placement;
    return { route, models: stronger ?? route(args.task, args.tier), workspace: parent.branch.fork() };
  }
  const models = ctx.model ? [{ model: ctx.model }] : [];
  return args[PLACEMENT] ?? { models, route: () => models, workspace: { tree: pool.ownTree, forkId: null } };
}

/**
 * A resumed worker continues its own branch, if that is in this session tree. It keeps its model and thinking level,
 * whose cache may be warm, unless a tier was asked for or no tier has that model any more. Under `auto` it runs on what
 * a new worker would get.
 */
function placeResumed(placement: Placement, { tip, model, thinkingLevel }: LastRound, call: SpawnCall): Placement {
  const { tree, forkId } = placement.workspace;
  // The task's own models come first, since they carry the role's thinking level.
  const allowed = [...placement.models, ...placement.route(call.args.task, "low")];
  const mayKeep = !placement.isPinned && !call.args.tier;
  const same = mayKeep ? allowed.filter((choice) => modelName(choice) === model) : [];
  const own = same.find((choice) => !isAuto(call) && choice.thinkingLevel === thinkingLevel) ?? same[0];
  return {
    ...placement,
    models: own ? [own, ...placement.models.filter((choice) => choice !== own)] : placement.models,
    workspace: { tree, forkId: tree.getEntry(tip.id) === tip ? tip.id : forkId },
  };
}

/** A worker keeps a copy of its role, so its skills are put into the instructions. */
function withSkills(pool: Roster, trunk: ExtensionContext, role: Role): Role {
  const blocks = (role.skills ?? []).flatMap((name) => {
    const skill = listSkills(pool.trunkPi).find((one) => foldName(one.name) === foldName(name));
    if (!skill)
      pool.settings.tell(trunk, [`The role "${role.name}" names a skill that pi does not have: ${plainLine(name)}.`]);
    return skill ? loadSkill(skill).block : [];
  });
  return { ...role, instructions: [role.instructions, ...blocks].filter(Boolean).join("\n\n") };
}

/** Throws if there is no such role, or if `named` started with another. */
function findRole(pool: Roster, { args, ctx, parent }: SpawnCall, named?: Worker): Role | undefined {
  const name = foldName(oneLine(args.role ?? "", QUOTED_LENGTH));
  if (named && name && name !== named.traits.role?.name) throw new Error(ROLE_TEXT.kept(named.name));
  if (named || !name) return named?.traits.role;
  const roles = pool.settings.roles(parent?.trunk ?? ctx);
  const role = roles.find((one) => one.name === name);
  if (role) return withSkills(pool, parent?.trunk ?? ctx, role);
  const names = roles.map((one) => one.name);
  throw new Error(ROLE_TEXT.unknown(name, nearest(name, names)));
}

/** Puts the role's model first, unless the call names a tier. If that model is missing, says so in `notes`. */
function placeRole(
  placement: Placement,
  { args, ctx, stronger }: SpawnCall,
  role: Role | undefined,
  notes: string[],
): Placement {
  if (!role?.model || args.tier || stronger) return placement;
  const available = {
    own: ctx.model,
    routed: placement.route(args.task, "low"),
    usable: ctx.modelRegistry.getAvailable(),
  };
  const { choice, tier, thinkingLevel, isMissing } = resolveRoleModel(role.model, available);
  if (isMissing) notes.push(ROLE_TEXT.noModel(oneLine(role.model, QUOTED_LENGTH)));
  const rest = placement.route(args.task, tier).map((one) => (thinkingLevel ? { ...one, thinkingLevel } : one));
  return {
    ...placement,
    models: choice ? [choice, ...rest.filter((one) => modelName(one) !== modelName(choice))] : rest,
  };
}

/** Throws, with the reason, if `name` cannot be resumed through the spawn tool of `kind`. */
function findNamed(pool: Roster, trunk: ExtensionContext, name: string, kind: Kind, here: Origin): Worker {
  if (pool.running.has(name)) throw new Error(RESUME_TEXT.running(name));
  const { rounds, missingFile } = findTranscript(name, [trunk.sessionManager, pool.ownTree]);
  const worker = readWorker(rounds, trunk, here);
  if (!worker) {
    const known = [...outcomesIn(pool.entries(trunk)).keys()];
    if (!known.includes(name)) throw new Error(RESUME_TEXT.unknown(name, known.slice(-10)));
    throw new Error(missingFile ? RESUME_TEXT.fileGone(name, missingFile) : RESUME_TEXT.notStored(name));
  }
  // The answer to its question continues its last task, which may have been a read task of a worker that also writes.
  if (worker.last?.start.kind === kind && outcomesIn(worker.past).get(name)?.isQuestion) return { ...worker, kind };
  // Otherwise a read spawn could resume a write worker, and so get past an extension that blocks the write spawn tool.
  if (higherKind(kind, worker.kind) !== kind) throw new Error(RESUME_TEXT.otherKind(name, SPAWN_TOOLS[worker.kind]));
  return worker;
}

/**
 * Workers that run at the same time each get a lane, which is a cache key of their own. Past about 15 requests a
 * minute, OpenAI spreads one key over machines that do not hold its cache.
 */
function findFreeLane({ running }: Roster): number {
  const taken = new Set([...running.values()].map(({ start }) => start.lane));
  let lane = 0;
  while (taken.has(lane)) lane++;
  return lane;
}

/** Uses up the pool's next worker name. */
function newWorker(pool: Roster, { kind, args, ctx, parent }: SpawnCall, origin: Origin, role?: Role): Worker {
  const entries = pool.entries(parent?.trunk ?? ctx);
  const mode = !args.mode || args.mode === "auto" ? "fork" : args.mode;
  const briefing = writeBriefing(args.task, mode === "fork" ? ctx.sessionManager.getBranch() : [], entries);
  const traits: Traits = { mode, briefing, role, lane: findFreeLane(pool), session: randomUUID() };
  return { name: pool.takeName(parent?.trunk ?? ctx), kind, traits, origin, past: [] };
}

/** Whether the worker that began with `start` has the tools, the inherited conversation and the role for this call. */
function suits(start: Start, { kind, args }: SpawnCall, role: Role | undefined): boolean {
  const isKind =
    start.kind === kind || (kind === "read" && start.kind === "write") || (start.isShared && kind === "write");
  const mode = args.mode === "auto" ? undefined : args.mode;
  const isInformed = start.mode !== "fresh" && (mode ?? "fork") === "fork";
  return Boolean(isKind) && isInformed && !start.worktree && !args.isolate && start.role?.name === role?.name;
}

/** The worker that reported last on this path of the session, unless it failed or has run another round since. */
function findLast(pool: Roster, { ctx }: SpawnCall, here: Origin): Worker | undefined {
  const outcome = ctx.sessionManager
    .getBranch()
    .flatMap((entry) => outcomeIn(entry) ?? [])
    .at(-1);
  // If a stronger worker took over after a failed check, this one does not know what was changed.
  const wasReplaced = outcome?.check?.tries.some(({ worker }) => worker !== outcome.worker);
  if (!outcome || wasReplaced || outcome.status === "failed" || pool.running.has(outcome.worker)) return undefined;
  const worker = readWorker(findTranscript(outcome.worker, [ctx.sessionManager, pool.ownTree]).rounds, ctx, here);
  return worker?.last && roundOf(worker.last.start) === roundOf(outcome) ? worker : undefined;
}

/** The tokens that a new worker would inherit of what was said up to `time`. A recent paste may be most of them. */
function sizeOfInherited(
  pool: Roster,
  { args, ctx }: SpawnCall,
  here: Origin,
  model: Model<Api>,
  time: number,
): number {
  const bounds = { ...boundsFor(pool.settings(ctx).context, ctx, roomIn(ctx, model)), save: () => "" };
  const history = here.history.filter((message) => message.role !== "bashExecution" || message.timestamp <= time);
  return sizeOfAll(inherit(history, "fork", args.task, bounds));
}

/**
 * The rule of `resume: "auto"`: the last worker goes on if it has the model that a new worker would get, at any
 * thinking level, the provider still caches its history, and little of that history is more than a new worker would get.
 */
function findReusable(
  pool: Roster,
  call: SpawnCall,
  here: Origin,
  { models }: Placement,
  role?: Role,
): Worker | undefined {
  const { modelRegistry } = call.ctx;
  const worker = findLast(pool, call, here);
  if (!worker?.last?.response || !suits(worker.last.start, call, role)) return undefined;

  const { response } = worker.last;
  const wanted = pool.failedModels.putLast(models).find(({ model }) => modelRegistry.hasConfiguredAuth(model));
  if (!wanted || modelName(wanted) !== worker.last.model) return undefined;
  // A virtual model passes each request on to a real one, which has the cache and the window.
  const model = isVirtual(wanted.model) ? modelRegistry.find(response.provider, response.model) : wanted.model;
  if (!model || findLoss(response, cacheEventsIn(worker.past), model)) return undefined;
  const size = providerCount(response);
  if (size + estimateTokens(call.args.task) > model.contextWindow * INHERITED_SHARE) return undefined;
  const isSmall =
    size <= MAX_REUSED_TOKENS ||
    size - sizeOfInherited(pool, call, here, model, response.timestamp) <= MAX_REUSED_TOKENS;
  return isSmall ? worker : undefined;
}

/** Who takes the call, and where it runs. `here` is what a new worker would start from. May add to the footer's `notes`. */
export function chooseWorker(
  pool: Roster,
  call: SpawnCall,
  here: Origin,
  notes: string[],
): { worker: Worker; placement: Placement } {
  const name = workerToResume(call.args)?.trim().toLowerCase();
  const named = name ? findNamed(pool, call.parent?.trunk ?? call.ctx, name, call.kind, here) : undefined;
  const role = findRole(pool, call, named);
  const placement = placeRole(place(pool, call), call, role, notes);
  const earlier = isAuto(call) ? findReusable(pool, call, here, placement, role) : named;
  const worker = earlier ?? newWorker(pool, call, here, role);
  return {
    worker,
    placement: worker.last ? placeResumed(placement, worker.last, call) : placement,
  };
}
