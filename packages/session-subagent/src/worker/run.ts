// Runs a round, from its first model to its outcome.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import { BY_THE_USER, FORMAT_VERSION, type Outcome } from "../branch/format.ts";
import { type Change, changesIn } from "../branch/shared-state.ts";
import type { Verdict } from "../changes/isolation.ts";
import type { ModelChoice, Placement } from "../contract.ts";
import { handOverSkills } from "../economy/skills.ts";
import { lazy } from "../host/lazy.ts";
import { blocksOf, oneLine, textOf } from "../text/content.ts";
import { estimateTokens } from "../text/tokens.ts";
import { isUntested } from "./checks.ts";
import { boundsFor, inherit, roomIn, tellOfCut } from "./inherit.ts";
import { secondsOf } from "./progress.ts";
import { findReport } from "./report.ts";
import type { Round } from "./round.ts";
import { attempt } from "./session.ts";
import type { Shared } from "./shared.ts";
import { BRIEF_TEXT, REPORT_TEXT } from "./wording.ts";

/** pi pastes a screenshot as the path of a file, in one of the formats that its `read` shows to a model. */
const IMAGE_PATH = /[^\s*]\.(png|jpe?g|gif|webp)\b/i;

/** pi keeps only the text of a provider's error. */
const NO_ACCESS =
  /\b(401|402|403|429)\b|api.?key|authenticat|unauthori[sz]ed|credential|quota|credit balance|billing|(rate|usage).?limit|resource.?exhausted|throttl/i;

const NO_MODEL =
  /\b404\b|^(?=.*model).*(not.supported|unsupported|not.found|not.available|not exist|is invalid|invalid model|not a valid)/is;
const NO_SERVER = /\b(502|503|504|529)\b|overloaded|connection error|ECONNREFUSED|ENOTFOUND|EHOSTUNREACH|fetch failed/i;

export const modelName = ({ model }: ModelChoice): string => `${model.provider}/${model.id}`;

/** Whether another model may do better. pi has used up its retries by now. */
export const lacksAccess = (cause: string): boolean =>
  [NO_ACCESS, NO_MODEL, NO_SERVER].some((sign) => sign.test(cause));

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

function chooseModels({ start, placement, activity, worker: { origin }, prompt }: Round): ModelChoice[] {
  const needsEyes = prompt.images.length > 0 || involvesImage(start.task, start.mode === "fresh" ? [] : origin.history);
  if (!needsEyes) return placement.models;
  const sighted = findSighted(placement, start.task);
  if (sighted.length === 0) activity.notes.push(REPORT_TEXT.blind);
  return sighted.length > 0 ? sighted : placement.models;
}

/** Long enough for a burst of spawns, and short enough for a quota or a server to come back. */
const FAILURE_MEMORY_MS = 10 * 60_000;

export function putFailedLast({ failedAt }: Shared, models: ModelChoice[]): ModelChoice[] {
  const hasFailed = (choice: ModelChoice): number =>
    Number(Date.now() - (failedAt.get(modelName(choice)) ?? 0) < FAILURE_MEMORY_MS);
  return models.toSorted((a, b) => hasFailed(a) - hasFailed(b));
}

function inheritFor(shared: Shared, round: Round, { model }: ModelChoice): Message[] {
  const {
    start,
    trunk,
    parent,
    worker: { origin },
  } = round;
  const isFresh = start.mode === "fresh" || parent?.start.mode === "fresh";
  // A skill that is part of the task need not come twice.
  const invoked = isFresh ? [] : origin.invoked.filter(({ block }) => !origin.task.includes(block));
  const { skills, rest, room } = handOverSkills(origin.history, invoked, roomIn(trunk, model));
  const bounds = boundsFor(shared, trunk, room - estimateTokens(origin.task));
  const onCut = start.round ? undefined : () => tellOfCut(trunk, start.worker, round.activity.notes);
  const briefing: Message[] = start.briefing ? [{ role: "user", content: start.briefing, timestamp: 0 }] : [];
  return [...skills, ...inherit(rest, start.mode, origin.task, { ...bounds, onCut }), ...briefing];
}

/** Tries each model until one is there, with credentials and quota. The next goes on where the last left off. */
async function work(shared: Shared, round: Round, messages: AgentMessage[]) {
  const { activity, signal, trunk } = round;
  let failure: string | undefined = "no model is selected";
  if (round.start.worktree) {
    signal.throwIfAborted();
    const { isolate } = await isolator();
    round.isolation = await isolate(round.tracker, round, round.start.worktree);
  }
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
    if (!result.failure || !lacksAccess(result.failure)) return result.failure;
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
  round.activity.notes.push(
    ...round.inbox.steeredBy.map((text) => REPORT_TEXT.read(oneLine(text, NOTE_LENGTH))),
    ...round.inbox.unread.map((text) => REPORT_TEXT.unread(oneLine(text, NOTE_LENGTH))),
  );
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
