// `resume: "auto"`: goes on with the last worker, or starts a new one, whichever should cost less.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Outcome, Start } from "../branch/format.ts";
import { outcomeIn, roundOf } from "../branch/reader.ts";
import { findTranscript } from "../branch/transcript.ts";
import type { ModelChoice, Role } from "../contract.ts";
import { providerCount, sizeOfAll } from "../history/tokenizer.ts";
import { estimateTokens } from "../history/tokens.ts";
import { cacheLifetimeMs, isWarming, type Rates, ratesOf } from "../host/cache.ts";
import type { Crew } from "../worker/crew.ts";
import { boundsFor, INHERITED_SHARE, inherit } from "../worker/inherit.ts";
import { nameOf } from "../worker/models.ts";
import type { SpawnCall } from "./call.ts";
import { type Resumed, readRounds } from "./resume.ts";

/** What a new worker reads to find its bearings. A capable model took this much, on everyday requests. */
const READ_AGAIN_TOKENS = 2500;
/** What one step adds. */
const STEP = { output: 250, result: 750 };
/** A session's first rounds say little, so they are averaged with one of this many steps. */
const USUAL_STEPS = 4;
/** The worker that is chosen tends to get the next round too. */
const ROUNDS_AHEAD = 2;
/** A worker's tools. Its system prompt is about the size of the trunk's. */
const TOOL_TOKENS = 900;

export interface Option {
  rates: Rates;
  /** The tokens of its first request that the provider still holds, and those that it does not. */
  cached: number;
  uncached: number;
  steps: number;
}

export function priceOf({ rates, cached, uncached, steps }: Option): number {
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
function findLast(crew: Crew, { ctx }: SpawnCall, outcome: Outcome | undefined): Resumed | undefined {
  if (!outcome || outcome.status === "failed" || crew.running.has(outcome.worker)) return undefined;
  const { rounds } = findTranscript(outcome.worker, [ctx.sessionManager, crew.ownTree]);
  const [first, last] = [rounds[0], rounds.at(-1)];
  return first && last && !first.start.round && roundOf(last.start) === roundOf(outcome)
    ? readRounds(rounds, ctx)
    : undefined;
}

/** The worker to go on with, if any. `models` are those that a new one would get, and `history` what it would inherit. */
export function chooseWorker(
  crew: Crew,
  call: SpawnCall,
  { role, models, history }: { role?: Role; models: ModelChoice[]; history: AgentMessage[] },
): Resumed | undefined {
  const { ctx, args } = call;
  const outcomes = ctx.sessionManager.getBranch().flatMap((entry) => outcomeIn(entry) ?? []);
  const last = findLast(crew, call, outcomes.at(-1));
  if (!last || !suits(last.start, call, role)) return undefined;

  const usable = models.filter(({ model }) => ctx.modelRegistry.hasConfiguredAuth(model));
  const [wanted, own] = [usable[0]?.model, usable.find((one) => nameOf(one) === outcomes.at(-1)?.model)?.model];
  // The models to fall back on end with the trunk's, which may be weaker than the task needs.
  if (!wanted || !own || ratesOf(own).output < ratesOf(wanted).output) return undefined;

  const messages = last.past.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const head = estimateTokens(ctx.getSystemPrompt()) + TOOL_TOKENS;
  const counted = messages.findLast((message) => providerCount(message) > 0);
  const size = counted ? providerCount(counted) : head + sizeOfAll(messages);
  if (size + estimateTokens(args.task) > own.contextWindow * INHERITED_SHARE) return undefined;
  const warmedAt = Date.parse(last.past.findLast(isWarming)?.timestamp ?? "") || 0;
  const isWarm = Date.now() - Math.max(last.lastResponse?.timestamp ?? 0, warmedAt) < cacheLifetimeMs(own);

  const steps =
    (ROUNDS_AHEAD * outcomes.reduce((sum, outcome) => sum + outcome.steps, USUAL_STEPS)) / (outcomes.length + 1);
  const bounds = { ...boundsFor(crew, ctx, wanted.contextWindow * INHERITED_SHARE), save: () => "" };
  const briefing = sizeOfAll(inherit(history, "fork", args.task, bounds)) + READ_AGAIN_TOKENS;
  const sharedHead = isWarm && own === wanted ? head : 0;
  const goingOn = { rates: ratesOf(own), cached: isWarm ? size : 0, uncached: isWarm ? 0 : size, steps };
  const anew = { rates: ratesOf(wanted), cached: sharedHead, uncached: head - sharedHead + briefing, steps: steps + 1 };
  return priceOf(goingOn) <= priceOf(anew) ? last : undefined;
}
