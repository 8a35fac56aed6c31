// Runs a round, from its first model to its outcome.

import { resolve } from "node:path";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { type AssistantMessage, isContextOverflow, type Message } from "@mariozechner/pi-ai";
import { BY_THE_USER, FORMAT_VERSION, type Outcome } from "../branch/format.ts";
import { endsBranch, outcomeIn } from "../branch/reader.ts";
import { type Change, changesIn, endStep } from "../branch/shared-state.ts";
import type { Verdict } from "../changes/isolation.ts";
import { Sight } from "../changes/sight.ts";
import type { ModelChoice, Placement } from "../contract.ts";
import { handOverSkills } from "../economy/skills.ts";
import { lazy } from "../host/lazy.ts";
import { realPath } from "../host/paths.ts";
import { blocksOf, oneLine, textOf } from "../text/content.ts";
import { estimateTokens } from "../text/tokens.ts";
import { isUntested } from "./checks.ts";
import { boundsFor, inherit, roomIn, warnOnce } from "./inherit.ts";
import { secondsOf } from "./progress.ts";
import { findReport } from "./report.ts";
import type { Round } from "./round.ts";
import { attempt } from "./session.ts";
import type { Shared } from "./shared.ts";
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

const patcher = lazy(() => import("../changes/patch.ts"));
const isolator = lazy(() => import("../changes/isolation.ts"));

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

/** Tries each model until one answers. The next goes on where the last left off. */
async function work(shared: Shared, round: Round, messages: AgentMessage[]) {
  const { activity, signal, trunk } = round;
  let failure: string | undefined = "no model is selected";
  if (round.start.worktree) {
    signal.throwIfAborted();
    const { isolate } = await isolator();
    round.isolation = await isolate(round.tracker, round, round.start.worktree);
  }
  if (round.start.kind !== "read") round.sight = sightOf(round);
  for (const choice of putFailedLast(shared, chooseModels(round))) {
    signal.throwIfAborted();
    if (activity.model) activity.notes.push(REPORT_TEXT.fellBack(activity.model, oneLine(failure, NOTE_LENGTH)));
    activity.model = modelName(choice);
    failure = "no credentials";
    if (!trunk.modelRegistry.hasConfiguredAuth(choice.model)) continue;
    const hasBegun = messages.some(({ role }) => role === "user");
    const past = [...round.worker.past, ...(hasBegun ? round.branch.entries : [])];
    const prompt = hasBegun ? { text: BRIEF_TEXT.goOn, images: [] } : round.prompt;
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
  const { aborted, reason } = round.signal;
  // pi's own signal, which Esc aborts, gives no cause.
  if (failure && aborted) return { status: "stopped", cause: typeof reason === "string" ? reason : BY_THE_USER };
  if (failure) return { status: "failed", cause: failure };
  if (round.hurriedBy) return { status: "partial", cause: `asked to report near its ${round.hurriedBy}` };
  return isCut ? { status: "partial", cause: "the report hit the model's output limit" } : { status: "done" };
}

/** Never throws: whatever happens becomes the outcome. */
export async function runRound(shared: Shared, round: Round): Promise<SpawnDetails> {
  round.startedAt = Date.now();
  const messages: AgentMessage[] = [];
  const failure = await work(shared, round, messages).catch((error) => String(error?.message ?? error));
  const { text: report, end: last } = findReport(messages);
  const { worker, kind, task, final } = round.start;
  round.activity.notes.push(...round.inbox.notes);
  const judged = judge(round, failure, last?.stopReason === "length");
  const untested = isUntested(round) || undefined;
  const verdict = round.start.worktree && round.isolation ? await round.isolation.finish(judged) : judged;
  const outcome: Outcome = {
    version: FORMAT_VERSION,
    worker,
    kind,
    task,
    round: round.start.round,
    final,
    step: round.start.step && endStep(shared.state, round.start.step, verdict.status === "done"),
    ...verdict,
    seconds: secondsOf(round),
    report,
    isUntested: untested,
    lines: round.activity.files.length > 0 ? await (await patcher()).countLines(round.cwd, round.activity) : undefined,
    ...round.activity,
  };
  round.tracker.release(round);
  round.branch.end(outcome);
  return { ...outcome, changes: changesIn(messages) };
}
