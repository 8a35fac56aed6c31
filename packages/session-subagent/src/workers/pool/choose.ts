// Who takes a call: a new worker, the one that it names or, under `auto`, whichever should cost less. And on which model.

import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import { foldName } from "../../config/role-files.ts";
import { resolveRoleModel } from "../../config/role-grants.ts";
import type { SettingsStore } from "../../config/settings.ts";
import { listSkills, loadSkill } from "../../context/skills.ts";
import { type Kind, type ModelChoice, PLACEMENT, type Placement, type Role, SPAWN_TOOLS } from "../../contract.ts";
import { cacheEventsIn, findLoss, profileOf, type Rates } from "../../cost/cache/profile.ts";
import { READ_AGAIN_TOKENS } from "../../cost/ledger.ts";
import { isVirtual } from "../../host/models.ts";
import type { Outcome, Start } from "../../store/format.ts";
import { messagesOn } from "../../store/history.ts";
import type { Notebook } from "../../store/notebook.ts";
import { findTranscript, higherKind, outcomeIn, outcomesIn, roundOf } from "../../store/reader.ts";
import { oneLine } from "../../text/content.ts";
import { plainLine } from "../../text/terminal.ts";
import { estimateTokens, providerCount, sizeOfAll } from "../../text/tokens.ts";
import { nearest } from "../../text/words.ts";
import { writeBriefing } from "../briefing/briefing.ts";
import { boundsFor, INHERITED_SHARE, inherit } from "../briefing/inherit.ts";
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
  failedModels: FailedModels;
  entries(trunk: ExtensionContext): SessionEntry[];
  takeName(trunk: ExtensionContext): string;
}

/** Small models fill in every optional argument. */
export const workerToResume = ({ resume }: SpawnCall["args"]): string | undefined =>
  /^\s*(none|null|false|auto)?\s*$/i.test(resume ?? "") ? undefined : resume;

/** The workers that a worker spawns are new, unless it names one. */
export const isAuto = ({ args, parent }: SpawnCall): boolean => !parent && /^\s*auto\s*$/i.test(args.resume ?? "");

function place(pool: Roster, { args, ctx, parent, stronger }: SpawnCall): Placement {
  if (parent) {
    const { route } = parent.placement;
    return { route, models: stronger ?? route(args.task, args.tier), workspace: parent.branch.fork() };
  }
  const models = ctx.model ? [{ model: ctx.model }] : [];
  return args[PLACEMENT] ?? { models, route: () => models, workspace: { tree: pool.ownTree, forkId: null } };
}

/** On its own branch, if this tree has it. It keeps its model, whose cache may be warm, if a new worker could get that too. */
function placeAgain(placement: Placement, { tip, model }: LastRound, call: SpawnCall): Placement {
  const { tree, forkId } = placement.workspace;
  // The task's own models come first, since they carry the role's thinking level.
  const allowed = isAuto(call) ? placement.models : [...placement.models, ...placement.route(call.args.task, "low")];
  const mayKeep = !placement.isPinned && (isAuto(call) || !call.args.tier);
  const own = mayKeep ? allowed.find((choice) => modelName(choice) === model) : undefined;
  return {
    ...placement,
    models: own ? [own, ...placement.models.filter((choice) => modelName(choice) !== model)] : placement.models,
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

/** Puts the role's model first, unless the call names a tier. Adds to `notes` if it cannot. */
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
  // Or a read tool would get past a gate on the tools that write.
  if (higherKind(kind, worker.kind) !== kind) throw new Error(RESUME_TEXT.otherKind(name, SPAWN_TOOLS[worker.kind]));
  return worker;
}

/** Past about 15 requests a minute, OpenAI spreads one key over machines that do not hold its cache. */
function findFreeLane({ running }: Roster): number {
  const taken = new Set([...running.values()].map(({ start }) => start.lane));
  let lane = 0;
  while (taken.has(lane)) lane++;
  return lane;
}

/** Takes the next number. */
function newWorker(pool: Roster, { kind, args, ctx, parent }: SpawnCall, origin: Origin, role?: Role): Worker {
  const entries = pool.entries(parent?.trunk ?? ctx);
  const mode = !args.mode || args.mode === "auto" ? "fork" : args.mode;
  const briefing = writeBriefing(args.task, mode === "fork" ? ctx.sessionManager.getBranch() : [], entries);
  const traits: Traits = { mode, briefing, role, lane: findFreeLane(pool), session: randomUUID() };
  return { name: pool.takeName(parent?.trunk ?? ctx), kind, traits, origin, past: [] };
}

/** What one step adds. */
const STEP = { output: 250, result: 750 };
/** A session's first rounds say little, so they are averaged with one of this many steps. */
const USUAL_STEPS = 4;
/** The worker that is chosen tends to get the next round too. */
const ROUNDS_AHEAD = 2;
/** A worker's tools. Its system prompt is about the size of the trunk's. */
const TOOL_TOKENS = 900;

interface Option {
  rates: Rates;
  /** The tokens of its first request that the provider still holds, and those that it does not. */
  cached: number;
  uncached: number;
  steps: number;
}

function priceOfOption({ rates, cached, uncached, steps }: Option): number {
  const work = steps * (STEP.output * rates.output + (STEP.output + STEP.result) * rates.write);
  return work + uncached * (rates.write - rates.read) + (cached + uncached) * steps * rates.read;
}

/** Whether a call asks for nothing that the worker of `start` lacks, or must not have. */
function suits(start: Start, { kind, args }: SpawnCall, role: Role | undefined): boolean {
  const isKind =
    start.kind === kind || (kind === "read" && start.kind === "write") || (start.isShared && kind === "write");
  const mode = args.mode === "auto" ? undefined : args.mode;
  const isInformed = start.mode !== "fresh" && (mode ?? "fork") === "fork";
  return Boolean(isKind) && isInformed && !start.worktree && !args.isolate && start.role?.name === role?.name;
}

/** The worker whose report is the last on this path, unless it has done anything since. */
function findLast(pool: Roster, { ctx }: SpawnCall, outcome: Outcome | undefined, here: Origin): Worker | undefined {
  // A worker knows nothing of what another did in its place.
  const wasReplaced = outcome?.check?.tries.some(({ worker }) => worker !== outcome.worker);
  if (!outcome || wasReplaced || outcome.status === "failed" || pool.running.has(outcome.worker)) return undefined;
  const worker = readWorker(findTranscript(outcome.worker, [ctx.sessionManager, pool.ownTree]).rounds, ctx, here);
  return worker?.last && roundOf(worker.last.start) === roundOf(outcome) ? worker : undefined;
}

/** The worker to go on with, if that should cost less. `models` are those that a new one would get. */
function findCheaper(
  pool: Roster,
  call: SpawnCall,
  here: Origin,
  models: ModelChoice[],
  role?: Role,
): Worker | undefined {
  const { ctx, args } = call;
  const outcomes = ctx.sessionManager.getBranch().flatMap((entry) => outcomeIn(entry) ?? []);
  const worker = findLast(pool, call, outcomes.at(-1), here);
  if (!worker?.last || !suits(worker.last.start, call, role)) return undefined;

  const usable = models.filter((one) => ctx.modelRegistry.hasConfiguredAuth(one.model) && !pool.failedModels.has(one));
  const { response } = worker.last;
  const answered = response && ctx.modelRegistry.find(response.provider, response.model);
  const [wanted, own] = [usable[0], usable.find((one) => modelName(one) === outcomes.at(-1)?.model)].map((choice) =>
    choice && isVirtual(choice.model) ? answered : choice?.model,
  );
  // The models to fall back on end with the trunk's, which may be weaker than the task needs.
  if (!wanted || !own || profileOf(own).ratesAt(0).output < profileOf(wanted).ratesAt(0).output) return undefined;

  const messages = messagesOn(worker.past);
  const head = estimateTokens(ctx.getSystemPrompt()) + TOOL_TOKENS;
  const counted = messages.findLast((message) => providerCount(message) > 0);
  const size = counted ? providerCount(counted) : head + sizeOfAll(messages);
  if (size + estimateTokens(args.task) > own.contextWindow * INHERITED_SHARE) return undefined;
  const isWarm = response !== undefined && !findLoss(response, cacheEventsIn(worker.past), own);
  const steps =
    (ROUNDS_AHEAD * outcomes.reduce((sum, outcome) => sum + outcome.steps, USUAL_STEPS)) / (outcomes.length + 1);
  const bounds = {
    ...boundsFor(pool.settings(ctx).context, ctx, wanted.contextWindow * INHERITED_SHARE),
    save: () => "",
  };
  const briefing = sizeOfAll(inherit(here.history, "fork", args.task, bounds)) + READ_AGAIN_TOKENS;
  const sharedHead = isWarm && own === wanted && head >= profileOf(own).minPrefix ? head : 0;
  const goingOn = {
    rates: profileOf(own).ratesAt(size),
    cached: isWarm ? size : 0,
    uncached: isWarm ? 0 : size,
    steps,
  };
  const anew = {
    rates: profileOf(wanted).ratesAt(head + briefing),
    cached: sharedHead,
    uncached: head - sharedHead + briefing,
    steps: steps + 1,
  };
  return priceOfOption(goingOn) <= priceOfOption(anew) ? worker : undefined;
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
  const earlier = isAuto(call)
    ? findCheaper(pool, call, here, placement.models.slice(0, placement.isPinned ? 1 : undefined), role)
    : named;
  const worker = earlier ?? newWorker(pool, call, here, role);
  return {
    worker,
    placement: worker.last ? placeAgain(placement, worker.last, call) : placement,
  };
}
