// One worker's life, from its first model to its outcome.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import { FORMAT_VERSION, type Outcome } from "../branch/format.ts";
import { BRIEF_TEXT, BY_THE_USER, REPORT_TEXT } from "../config/wording.ts";
import type { ModelChoice } from "../contract.ts";
import { oneLine, textOf } from "../history/content.ts";
import { estimateTokens } from "../history/tokens.ts";
import { lazy } from "../host/lazy.ts";
import { handOverSkills } from "../prompt/skills/handover.ts";
import { type Change, changesIn } from "../tools/shared-state.ts";
import { attempt } from "./attempt.ts";
import type { Crew, Verdict, Worker } from "./crew.ts";
import { releaseFiles } from "./files/watch.ts";
import { boundsFor, INHERITED_SHARE, inherit, tellOfCut } from "./inherit.ts";
import { findSighted, involvesImage, lacksAccess, nameOf } from "./models.ts";
import { secondsOf } from "./progress.ts";

const NOTE_LENGTH = 120;

const isolator = lazy(() => import("./isolation/isolate.ts"));

export interface SpawnDetails extends Outcome {
  /** What the worker did to the notes and the plan. Without the orchestrator, nothing else stores it. */
  changes: Change[];
}

function chooseModels({ start, placement, activity, origin, prompt }: Worker): ModelChoice[] {
  const needsEyes = prompt.images.length > 0 || involvesImage(start.task, start.mode === "fresh" ? [] : origin.history);
  if (!needsEyes) return placement.models;
  const sighted = findSighted(placement, start.task);
  if (sighted.length === 0) activity.notes.push(REPORT_TEXT.blind);
  return sighted.length > 0 ? sighted : placement.models;
}

function inheritFor(crew: Crew, worker: Worker, { model }: ModelChoice): Message[] {
  const { start, trunk, parent, origin } = worker;
  const isFresh = start.mode === "fresh" || parent?.start.mode === "fresh";
  // A skill that is part of the task need not come twice.
  const invoked = isFresh ? [] : origin.invoked.filter(({ block }) => !origin.task.includes(block));
  const { skills, rest, room } = handOverSkills(origin.history, invoked, model.contextWindow * INHERITED_SHARE);
  const bounds = boundsFor(crew, trunk, room - estimateTokens(origin.task));
  const onCut = start.round ? undefined : () => tellOfCut(trunk, start.worker, worker.activity.notes);
  const briefing: Message[] = start.briefing ? [{ role: "user", content: start.briefing, timestamp: 0 }] : [];
  return [...skills, ...inherit(rest, start.mode, origin.task, { ...bounds, onCut }), ...briefing];
}

/** Tries each model until one has credentials and quota. The next goes on where the last left off. */
async function work(crew: Crew, worker: Worker, messages: AgentMessage[]) {
  const { activity, signal, trunk } = worker;
  let failure: string | undefined = "no model is selected";
  if (worker.start.worktree) {
    signal.throwIfAborted();
    const { isolate } = await isolator();
    worker.isolation = await isolate(crew, worker, worker.start.worktree);
  }
  for (const choice of chooseModels(worker)) {
    signal.throwIfAborted();
    if (activity.model) activity.notes.push(REPORT_TEXT.fellBack(activity.model, oneLine(failure, NOTE_LENGTH)));
    activity.model = nameOf(choice);
    failure = "no credentials";
    if (!trunk.modelRegistry.hasConfiguredAuth(choice.model)) continue;
    const hasBegun = messages.some(({ role }) => role === "user");
    const past = [...worker.past, ...(hasBegun ? worker.branch.entries : [])];
    const prompt = hasBegun ? { text: BRIEF_TEXT.goOn, images: [] } : worker.prompt;
    const result = await attempt(crew, worker, choice, { inherited: inheritFor(crew, worker, choice), past }, prompt);
    messages.push(...result.messages);
    if (!result.failure || !lacksAccess(result.failure)) return result.failure;
    failure = result.failure;
  }
  return failure;
}

function judge(worker: Worker, failure: string | undefined, isCut: boolean): Verdict {
  const { aborted, reason } = worker.signal;
  // pi's own signal, which Esc aborts, gives no cause.
  if (failure && aborted) return { status: "stopped", cause: typeof reason === "string" ? reason : BY_THE_USER };
  if (failure) return { status: "failed", cause: failure };
  if (worker.hurriedBy) return { status: "partial", cause: `asked to report near its ${worker.hurriedBy}` };
  return isCut ? { status: "partial", cause: "the report hit the model's output limit" } : { status: "done" };
}

/** Never throws: whatever happens becomes the outcome. */
export async function runWorker(crew: Crew, worker: Worker): Promise<SpawnDetails> {
  worker.startedAt = Date.now();
  const messages: AgentMessage[] = [];
  const failure = await work(crew, worker, messages).catch((error) => String(error?.message ?? error));
  const last = messages.findLast((message) => message.role === "assistant");
  const { worker: id, kind, task, round, final } = worker.start;
  worker.activity.notes.push(...worker.inbox.unread.map((text) => REPORT_TEXT.unread(oneLine(text, NOTE_LENGTH))));
  const judged = judge(worker, failure, last?.stopReason === "length");
  const verdict = worker.start.worktree && worker.isolation ? await worker.isolation.finish(judged) : judged;
  const outcome: Outcome = {
    version: FORMAT_VERSION,
    worker: id,
    kind,
    task,
    round,
    final,
    ...verdict,
    seconds: secondsOf(worker),
    report: textOf(last?.content ?? "").trim(),
    ...worker.activity,
  };
  releaseFiles(crew, worker);
  worker.branch.end(outcome);
  return { ...outcome, changes: changesIn(messages) };
}
