// Runs a round, from its first model to its outcome.

import { resolve } from "node:path";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { type AssistantMessage, isContextOverflow, type Message } from "@mariozechner/pi-ai";
import { handOverSkills } from "../context/skills.ts";
import type { ModelChoice, Placement } from "../contract.ts";
import type { Isolation, Verdict } from "../files/isolation/isolate.ts";
import { Sight } from "../files/sight.ts";
import { ISOLATION_TEXT } from "../files/wording.ts";
import { lazy } from "../host/lazy.ts";
import { realPath } from "../host/paths.ts";
import { type Prompt, raiseEffort } from "../host/session.ts";
import { FORMAT_VERSION, type Outcome } from "../store/format.ts";
import { type Change, changesIn, endStep } from "../store/notebook.ts";
import { endsBranch, outcomeIn } from "../store/reader.ts";
import { blocksOf, oneLine, textOf } from "../text/content.ts";
import { estimateTokens } from "../text/tokens.ts";
import { boundsFor, inherit, roomIn, warnOnce } from "./briefing/inherit.ts";
import { climb, type Reply } from "./check/ladder.ts";
import type { Shared } from "./mode.ts";
import { secondsOf } from "./progress.ts";
import { findReport } from "./report.ts";
import { attempt, thinkingLevelOf } from "./session.ts";
import type { Round } from "./state.ts";
import { causeOfStop } from "./supervise.ts";
import { BRIEF_TEXT, REPORT_TEXT } from "./wording.ts";

/** pi pastes a screenshot as the path of a file, in one of the formats that its `read` shows to a model. */
const IMAGE_PATH = /[^\s*]\.(png|jpe?g|gif|webp)\b/i;

export const modelName = ({ model }: ModelChoice): string => `${model.provider}/${model.id}`;

/** The reasons for stopping by which providers decline to answer. */
const DECLINED = /refusal|sensitive|content_filter|SAFETY|PROHIBITED_CONTENT/;

/**
 * Whether the provider is to blame for `failure`, so that another model may do better. pi has used up its retries by now.
 * A history that is too long, or a request that was declined, is the task's fault and says nothing of the model.
 */
export function isProvidersFault(failure: string, last: AssistantMessage | undefined): boolean {
  if (last?.stopReason === "aborted") return failure.startsWith("no answer for");
  if (last?.stopReason !== "error" || isContextOverflow(last)) return false;
  // The old host keeps a reason for stopping only in the error's text.
  const reason = "rawStopReason" in last ? last.rawStopReason : last.errorMessage?.split("finish_reason:")[1];
  return !DECLINED.test(String(reason));
}

/** Whether the task or the user's latest request names an image, or the worker inherits one. */
export function involvesImage(task: string, inherited: AgentMessage[]): boolean {
  const request = inherited.findLast((message) => message.role === "user");
  const hasImage = (message: AgentMessage): boolean =>
    message.role === "user" && blocksOf(message.content).some(({ type }) => type === "image");
  return IMAGE_PATH.test(`${task}\n${textOf(request?.content ?? "")}`) || inherited.some(hasImage);
}

/** The task's models that can see or, failing those, any tier's, the cheapest first. */
function findSighted({ models, route }: Placement, task: string): ModelChoice[] {
  const canSee = ({ model }: ModelChoice): boolean => model.input.includes("image");
  return models.some(canSee) ? models.filter(canSee) : route(task, "low").filter(canSee);
}

const NOTE_LENGTH = 120;

const patcher = lazy(() => import("../files/patch.ts"));
const isolator = lazy(() => import("../files/isolation/isolate.ts"));

export interface SpawnDetails extends Outcome {
  /** What the worker did to the notes and the plan. Without the orchestrator, nothing else stores it. */
  changes: Change[];
}

function chooseModels({ start, placement, activity, worker: { origin }, prompt, inbox }: Round): ModelChoice[] {
  const inherited = start.mode === "fresh" ? [] : origin.history;
  const needsEyes = prompt.images.length > 0 || inbox.hasImages || involvesImage(start.task, inherited);
  if (!needsEyes) return placement.models;
  const sighted = findSighted(placement, start.task);
  if (sighted.length === 0) activity.notes.push(REPORT_TEXT.blind);
  return sighted.length > 0 ? sighted : placement.models;
}

/** Long enough for a burst of spawns, and short enough for a quota or a server to come back. */
const FAILURE_MEMORY_MS = 10 * 60_000;

export const hasFailed = ({ failedAt }: Shared, choice: ModelChoice): boolean =>
  Date.now() - (failedAt.get(modelName(choice)) ?? 0) < FAILURE_MEMORY_MS;

/** Done as a round leaves the queue, since a model may fail while it waits. */
const putFailedLast = (shared: Shared, models: ModelChoice[]): ModelChoice[] =>
  models.toSorted((a, b) => Number(hasFailed(shared, a)) - Number(hasFailed(shared, b)));

function inheritFor(shared: Shared, { start, trunk, worker, activity }: Round, { model }: ModelChoice): Message[] {
  const { history, invoked, task, sentFrom } = worker.origin;
  const bounds = boundsFor(shared, trunk, roomIn(trunk, model));
  const { skills, rest, room } = handOverSkills(history, start.mode === "fresh" ? [] : invoked, task, bounds.room);
  const onCut = start.round ? undefined : () => warnOnce(trunk, start.worker, activity.notes, REPORT_TEXT.cutToFit);
  const within = { ...bounds, room: Math.max(0, room - estimateTokens(task)), onCut };
  const briefing: Message[] = start.briefing ? [{ role: "user", content: start.briefing, timestamp: 0 }] : [];
  return [...skills, ...inherit(rest, start.mode, task, within, sentFrom), ...briefing];
}

/** A resumed worker knows what it wrote before. In an isolated copy, every file is new. */
function sightOf({ worker: { past }, isolation, cwd }: Round): Sight {
  const earlier = isolation ? [] : past;
  const sight = new Sight(earlier[0] ? Date.parse(earlier[0].timestamp) : Date.now());
  const changes = earlier.flatMap((entry) => (endsBranch(entry) && outcomeIn(entry)?.fileLog?.changes) || []);
  for (const change of changes)
    sight.noteChange({ ...change, path: resolve(realPath(cwd), change.path) }, !change.alsoRunning);
  return sight;
}

/** What the worker is told after it has reported, and the models to go on with. */
interface Retry {
  prompt: Prompt;
  models: ModelChoice[];
}

/** Tries each model until one answers. The next goes on where the last left off. */
async function work(shared: Shared, round: Round, messages: AgentMessage[], retry?: Retry) {
  const { activity, signal, trunk } = round;
  let failure: string | undefined = "no model is selected";
  if (round.start.worktree && !retry) {
    signal.throwIfAborted();
    const { isolate } = await isolator();
    round.isolation = await isolate(round.tracker, round, round.start.worktree);
  }
  if (round.start.kind !== "read") round.sight ??= sightOf(round);
  let previous: string | undefined;
  for (const choice of retry?.models ?? putFailedLast(shared, chooseModels(round))) {
    signal.throwIfAborted();
    if (previous) activity.notes.push(REPORT_TEXT.fellBack(previous, oneLine(failure, NOTE_LENGTH)));
    previous = modelName(choice);
    activity.model = previous;
    round.choice = choice;
    failure = "no credentials";
    if (!trunk.modelRegistry.hasConfiguredAuth(choice.model)) continue;
    const hasBegun = messages.some(({ role }) => role === "user");
    const past = [...round.worker.past, ...(hasBegun || retry ? round.branch.entries : [])];
    const prompt = hasBegun ? { text: BRIEF_TEXT.goOn, images: [] } : (retry?.prompt ?? round.prompt);
    const result = await attempt(shared, round, choice, { inherited: inheritFor(shared, round, choice), past }, prompt);
    messages.push(...result.messages);
    const { end } = findReport(result.messages);
    if (!result.failure || signal.aborted || !isProvidersFault(result.failure, end)) return result.failure;
    failure = result.failure;
    shared.failedAt.set(activity.model, Date.now());
  }
  return failure;
}

function judge(round: Round, failure: string | undefined, isCut: boolean): Verdict {
  if (failure && round.signal.aborted) return { status: "stopped", cause: causeOfStop(round.signal) };
  if (failure) return { status: "failed", cause: failure };
  if (round.hurriedBy) return { status: "partial", cause: `asked to report near its ${round.hurriedBy}` };
  return isCut ? { status: "partial", cause: "the report hit the model's output limit" } : { status: "done" };
}

/** The worker's own model with more effort, and then those that it would fall back on. */
function modelsForRetry(shared: Shared, round: Round): ModelChoice[] {
  const { choice } = round;
  if (!choice) return [];
  const raised = { ...choice, thinkingLevel: raiseEffort(choice.model, thinkingLevelOf(shared, round, choice)) };
  return [raised, ...putFailedLast(shared, chooseModels(round)).filter((one) => modelName(one) !== modelName(choice))];
}

/** Applies an isolated worker's work. The check, and any retry, then run in the user's folder, which has the ignored files. */
async function leaveIsolation(round: Round, isolation: Isolation, verdict: Verdict): Promise<Verdict> {
  const { witness, tracker } = round;
  await witness.sumUp();
  witness.evidence.leaveFiles();
  const result = await isolation.finish(verdict);
  // Work that was not applied is not there to be checked.
  if (result.status !== "done") round.check = undefined;
  round.isolation = undefined;
  round.sight = undefined;
  tracker.home.authors.add(round);
  witness.follow(tracker.home);
  return result;
}

/** Never throws: whatever happens becomes the outcome. */
export async function runRound(shared: Shared, round: Round): Promise<SpawnDetails> {
  round.startedAt = Date.now();
  const { worker, kind, task, final, worktree } = round.start;
  const allMessages: AgentMessage[] = [];
  async function awaitReport(retry?: Retry): Promise<Reply> {
    const messages: AgentMessage[] = [];
    const failure = await work(shared, round, messages, retry).catch((error) => String(error?.message ?? error));
    allMessages.push(...messages);
    const { text: report, end } = findReport(messages);
    return { ...judge(round, failure, end?.stopReason === "length"), report };
  }

  const { report, ...judged } = await awaitReport();
  const verdict = worktree && round.isolation ? await leaveIsolation(round, round.isolation, judged) : judged;
  const reply = await climb(shared, round, { ...verdict, report }, (message) => {
    const text = worktree ? `${ISOLATION_TEXT.movedOut(round.cwd)}\n${message}` : message;
    return awaitReport({ prompt: { text, images: [] }, models: modelsForRetry(shared, round) });
  });
  const proof = await round.witness.sumUp();
  round.activity.notes.push(...round.inbox.notes);
  const outcome: Outcome = {
    version: FORMAT_VERSION,
    worker,
    kind,
    task,
    round: round.start.round,
    final,
    step:
      round.start.step &&
      endStep(shared.state, round.start.step, reply.status === "done" && reply.check?.status !== "failed"),
    ...reply,
    ...proof,
    isUntested: reply.check?.status === "passed" ? undefined : proof.isUntested,
    seconds: secondsOf(round),
    lines: round.activity.files.length > 0 ? await (await patcher()).countLines(round.cwd, round.activity) : undefined,
    ...round.activity,
  };
  round.tracker.release(round);
  round.branch.end(outcome);
  return { ...outcome, changes: changesIn(allMessages) };
}
