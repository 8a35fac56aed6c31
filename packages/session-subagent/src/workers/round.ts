// One round, from its briefing to its report. `runRound` tells it, and each step follows below in the same order.

import { resolve } from "node:path";
import type { AgentMessage, ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { ModelChoice } from "../contract.ts";
import type { Isolation, Verdict } from "../files/isolation/isolate.ts";
import { Sight } from "../files/sight.ts";
import type { Tracker } from "../files/tracking.ts";
import { lazy } from "../host/lazy.ts";
import { realPath } from "../host/paths.ts";
import { type Prompt, raiseEffort } from "../host/session.ts";
import { FORMAT_VERSION, type Outcome } from "../store/format.ts";
import { changesIn, endStep, type Notebook } from "../store/notebook.ts";
import { endsBranch, handedOffBy, outcomeIn } from "../store/reader.ts";
import { oneLine, textOf } from "../text/content.ts";
import { describeMoveOut } from "./briefing/briefing.ts";
import { climb, type Ladder, type Reply } from "./check/ladder.ts";
import { isPlanning } from "./directing/plan.ts";
import { chooseModels, type FailedModels, isProvidersFault, modelName } from "./models.ts";
import { secondsOf } from "./progress.ts";
import { findReport } from "./report.ts";
import type { Attempt } from "./session.ts";
import type { Round, SpawnDetails } from "./state.ts";
import { causeOfStop } from "./supervise.ts";

const patcher = lazy(() => import("../files/patch.ts"));
const isolator = lazy(() => import("../files/isolation/isolate.ts"));

const NOTE_LENGTH = 120;

/** What a round needs from outside. */
export interface Needs {
  /** Runs a pi session on one model until it stops. `isContinuation` says that the round's own entries so far belong in it. */
  attempt(choice: ModelChoice, prompt: Prompt, isContinuation: boolean): Promise<Attempt>;
  thinkingLevelOf(choice: ModelChoice): ThinkingLevel;
  failedModels: FailedModels;
  tracker: Tracker;
  notebook: Notebook;
  ladder: Omit<Ladder, "retry" | "model" | "thinkingLevelOf">;
}

/** Never throws: whatever happens becomes the outcome. */
export async function runRound(round: Round, needs: Needs): Promise<SpawnDetails> {
  round.live.startedAt = Date.now();
  const talk: Talk = { messages: [] };

  // The worker does its task, in a clone of the project if it is isolated, and reports.
  const first = await awaitReport(round, talk, async (heard) => {
    if (round.start.worktree) await enterIsolation(round, round.start.worktree, needs.tracker);
    // The models are ordered only now, since one may have failed while the round waited in the queue.
    return ask(round, needs, talk, heard, round.prompt, needs.failedModels.putLast(chooseModels(round)));
  });
  const reported = isPlanning(needs.ladder.trunkPi, round.trunk) ? yieldToPlanning(round, first) : first;
  const applied =
    round.start.worktree && round.isolation
      ? await leaveIsolation(round, round.isolation, reported, needs.tracker)
      : reported;

  // The check runs on what the worker changed. A failure goes back to the worker, and then to a stronger model.
  const reply = await climb(round, applied, {
    ...needs.ladder,
    model: () => talk.choice,
    thinkingLevelOf: needs.thinkingLevelOf,
    retry(message, choice) {
      const text = round.start.worktree ? `${describeMoveOut(round.cwd)}\n${message}` : message;
      return awaitReport(round, talk, (heard) =>
        ask(round, needs, talk, heard, { text, images: [] }, modelsForRetry(round, needs, talk, choice)),
      );
    },
  });

  // Our code, not the model, says what happened.
  const outcome = await sumUp(round, reply, needs.notebook);
  needs.tracker.release(round);
  round.branch.end(outcome);
  return { ...outcome, changes: changesIn(talk.messages) };
}

/** The round's conversation so far, over all its sessions. */
interface Talk {
  messages: AgentMessage[];
  /** The model that was last tried. */
  choice?: ModelChoice;
}

/**
 * Runs `work`, and reads the report from the messages that it adds to `heard`. `work` resolves to the failure, if
 * there is one.
 */
async function awaitReport(
  round: Round,
  talk: Talk,
  work: (heard: AgentMessage[]) => Promise<string | undefined>,
): Promise<Reply> {
  const heard: AgentMessage[] = [];
  const failure = await work(heard).catch((error) => String(error?.message ?? error));
  talk.messages.push(...heard);
  const { text: report, end } = findReport(heard);
  // In a worker, the only response that no model writes is its unanswered question.
  const question = handedOffBy(end) && end && { report: textOf(end.content), isQuestion: true };
  return { ...judge(round, failure, end?.stopReason === "length"), report, ...question };
}

/** Planning may begin while a worker writes. Its clone is then not applied and its check not run, as both change files. */
function yieldToPlanning(round: Round, reply: Reply): Reply {
  if (round.start.kind === "read" || reply.status === "failed" || reply.status === "stopped") return reply;
  round.check = undefined;
  return { ...reply, status: "stopped", cause: "the user began planning" };
}

async function enterIsolation(round: Round, name: string, tracker: Tracker): Promise<void> {
  round.signal.throwIfAborted();
  round.isolation = await (await isolator()).isolate(tracker, round, name);
}

/** Tries each model until one answers. The next goes on where the last left off. Resolves to the failure, if none does. */
async function ask(
  round: Round,
  needs: Needs,
  talk: Talk,
  heard: AgentMessage[],
  prompt: Prompt,
  models: ModelChoice[],
): Promise<string | undefined> {
  const { activity, signal, trunk } = round;
  if (round.start.kind !== "read") round.sight ??= sightOf(round);
  let failure = "no model is selected";
  for (const [tried, choice] of models.entries()) {
    signal.throwIfAborted();
    if (tried > 0) activity.notes.push(`Fell back from ${activity.model}: ${oneLine(failure, NOTE_LENGTH)}`);
    activity.model = modelName(choice);
    activity.thinkingLevel = choice.thinkingLevel;
    talk.choice = choice;
    failure = "no credentials";
    if (!trunk.modelRegistry.hasConfiguredAuth(choice.model)) continue;

    const hasPrompt = heard.some(({ role }) => role === "user");
    const next = hasPrompt ? { text: "Go on with your task.", images: [] } : prompt;
    const result = await needs.attempt(choice, next, hasPrompt || talk.messages.length > 0);
    heard.push(...result.messages);
    if (!result.failure || signal.aborted || !isProvidersFault(result.failure, findReport(result.messages).end))
      return result.failure;
    failure = result.failure;
    needs.failedModels.add(choice);
  }
  return failure;
}

/**
 * What the worker knows of the files' contents, for refusing stale writes. A resumed worker knows what it wrote
 * before, unless it is in a clone.
 */
function sightOf({ worker: { past }, isolation, cwd }: Round): Sight {
  const earlier = isolation ? [] : past;
  const sight = new Sight(earlier[0] ? Date.parse(earlier[0].timestamp) : Date.now());
  const changes = earlier.flatMap((entry) => (endsBranch(entry) && outcomeIn(entry)?.fileLog?.changes) || []);
  for (const change of changes)
    sight.noteChange({ ...change, path: resolve(realPath(cwd), change.path) }, !change.alsoRunning);
  return sight;
}

function judge(round: Round, failure: string | undefined, isCut: boolean): Verdict {
  if (failure && round.signal.aborted) return { status: "stopped", cause: causeOfStop(round.signal) };
  if (failure) return { status: "failed", cause: failure };
  if (round.nearLimit) return { status: "partial", cause: `asked to report near its ${round.nearLimit}` };
  return isCut ? { status: "partial", cause: "the report hit the model's output limit" } : { status: "done" };
}

/** Applies an isolated worker's work. The check, and any retry, then run in the user's folder, which has the ignored files. */
async function leaveIsolation(
  round: Round,
  isolation: Isolation,
  { report, isQuestion, ...verdict }: Reply,
  tracker: Tracker,
): Promise<Reply> {
  const { witness } = round;
  await witness.sumUp(round.cwd);
  witness.evidence.leaveFiles();
  // A worker that waits for an answer is not done, so its work is kept for its next round.
  const finished = await isolation.finish(isQuestion ? { status: "partial" } : verdict);
  const result = isQuestion ? verdict : finished;
  // Work that was not applied is not there to be checked.
  if (finished.status !== "done") round.check = undefined;
  round.isolation = undefined;
  round.sight = undefined;
  tracker.home.authors.add(round);
  witness.follow(tracker.home);
  return { ...result, report, isQuestion };
}

/** The worker's own model with more effort (as `harder` has it, if given), and then those that it would fall back on. */
function modelsForRetry(round: Round, needs: Needs, { choice }: Talk, harder?: ModelChoice): ModelChoice[] {
  if (!choice) return [];
  const raised = { ...choice, thinkingLevel: raiseEffort(choice.model, needs.thinkingLevelOf(choice)) };
  return [
    harder ?? raised,
    ...needs.failedModels.putLast(chooseModels(round)).filter((one) => modelName(one) !== modelName(choice)),
  ];
}

async function sumUp(round: Round, reply: Reply & Pick<Outcome, "check">, notebook: Notebook): Promise<Outcome> {
  const { start, activity } = round;
  const proof = await round.witness.sumUp(round.cwd);
  const isDone = reply.status === "done" && !reply.isQuestion && reply.check?.status !== "failed";
  activity.notes.push(...round.inbox.notes);
  return {
    version: FORMAT_VERSION,
    worker: start.worker,
    kind: start.kind,
    task: start.task,
    round: start.round,
    final: start.final,
    corrections: round.inbox.corrections,
    step: start.step && endStep(notebook, start.step, isDone),
    ...reply,
    ...proof,
    isUntested: reply.check?.status === "passed" ? undefined : proof.isUntested,
    seconds: secondsOf(round),
    lines: activity.files.length > 0 ? await (await patcher()).countLines(round.cwd, activity) : undefined,
    ...activity,
  };
}
