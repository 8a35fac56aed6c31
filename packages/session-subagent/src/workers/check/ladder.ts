// What follows a worker's report: the check, retries, and then the higher tiers. The same worker climbs to a tier that
// only thinks more, and a fresh one to a tier on another model.

import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, SessionEntry } from "@mariozechner/pi-coding-agent";
import { type ModelChoice, TIERS } from "../../contract.ts";
import { identityOf, netChanges } from "../../files/log.ts";
import { lineage, type Timeline } from "../../files/tracking.ts";
import { type CheckResult, type CheckRun, FORMAT_VERSION, type Outcome } from "../../store/format.ts";
import { listFiles, oneLine, sliceText } from "../../text/content.ts";
import { noteDenial } from "../denials.ts";
import { findNear } from "../limits.ts";
import { modelName, thinksMore } from "../models.ts";
import type { Round } from "../state.ts";
import { causeOfStop, findLimit } from "../supervise.ts";
import { isGivenUp, runCheck } from "./check.ts";
import type { SideBySide } from "./side-by-side.ts";

/** What a round has to say so far. */
export type Reply = Pick<Outcome, "status" | "cause" | "report" | "isQuestion">;

/** What the ladder needs from outside. */
export interface Ladder {
  trunkPi: ExtensionAPI;
  /** The record of changes in the user's own folder. */
  timeline: Timeline;
  sideBySide: SideBySide;
  /** All that the session has stored. */
  entries(): SessionEntry[];
  /** The model that the worker is on. */
  model(): ModelChoice | undefined;
  thinkingLevelOf(choice: ModelChoice): ThinkingLevel;
  /** Gives the worker a message, and awaits its next report. `harder` is its own model on a higher tier. */
  retry(message: string, harder?: ModelChoice): Promise<Reply>;
  /** Gives the work to a fresh worker on `models`, which draws on the same limits. */
  handOver(task: string, models: ModelChoice[]): Promise<Outcome>;
}

const RETRIES = { first: 2, stronger: 1 };
/** This many characters from the end of a failed check's output are kept in the outcome. */
const OUTPUT_LENGTH = 1500;
const STEP_LENGTH = 100;

const quoteFailure = ({ command, output }: CheckRun): string => `The check failed.\n$ ${command}\n${output}`;

const IF_NOT_ITS_FAULT = "If the failure is meant, or not from this work, change nothing and say so.";

const askForRetry = (run: CheckRun): string =>
  `${quoteFailure(run)}\n\nMend it. ${IF_NOT_ITS_FAULT} Then report on the whole task: no one has seen your last report.`;

const askForTakeOver = (task: string, files: string[], run: CheckRun): string =>
  `${task}\n\n# State of the work\nAnother worker has tried this. Its changes are still in: ${listFiles(files)}\n${quoteFailure(run)}\n\nFinish the task, keeping or replacing its work. ${IF_NOT_ITS_FAULT}`;

function shorten({ command, status, output }: CheckRun): Pick<CheckResult, "command" | "status" | "output"> {
  const end =
    output.length > OUTPUT_LENGTH ? `…${sliceText(output, output.length - OUTPUT_LENGTH, output.length)}` : output;
  return { command, status, output: status === "passed" ? "" : end };
}

/** Runs the check as one of the round's own commands, unless it has passed on these very files. */
async function check(round: Round, ladder: Ladder, command: string): Promise<CheckRun> {
  const { witness, trunk, signal, live } = round;
  if (await witness.hasPassed(command)) return { version: FORMAT_VERSION, command, status: "passed", output: "" };

  const call = { author: round };
  let start = ladder.timeline.history.length;
  round.live.step = `check ${oneLine(command, STEP_LENGTH)}`;
  const { run, stages } = await runCheck(ladder.trunkPi, trunk, command, {
    signal,
    whileAsking: (answer) => round.budget.pause(answer),
    async onStart() {
      await ladder.timeline.begin(call);
      start = ladder.timeline.history.length;
    },
    onUpdate(result) {
      const startedAt = live.check?.result.startedAt ?? Date.now();
      live.check = { command, result: { ...result, isError: false, isPartial: true, startedAt } };
      live.updates++;
    },
  });
  await ladder.timeline.end(call);
  live.check = undefined;
  for (const one of lineage(round)) one.witness.noteCommand(command, trunk.cwd, stages, start, true);
  // Someone else may have changed the files while it ran.
  const isStale = run.status === "passed" && !witness.evidence.hasPassed(command);
  const result = isStale ? { ...run, status: "unproven" as const } : run;
  round.branch.recordCheck(result);
  if (run.status === "blocked") noteDenial(round, "check", { command }, run.output);
  return result;
}

/** The models of higher tiers, with the worker's own only where it thinks more. None if the user has pinned the tier. */
function findStronger({ placement }: Round, ladder: Ladder): ModelChoice[] {
  const choice = ladder.model();
  if (placement.isPinned || !choice?.tier) return [];
  const rank = ({ tier }: ModelChoice): number => (tier ? TIERS.indexOf(tier) : -1);
  const isAbler = (one: ModelChoice): boolean =>
    modelName(one) !== modelName(choice) ||
    (one.model.reasoning && thinksMore(ladder.thinkingLevelOf(one), ladder.thinkingLevelOf(choice)));
  return placement.models.filter((one) => rank(one) > rank(choice) && isAbler(one));
}

/** The next tier, if it is the worker's own model with more thinking. */
function findHarder(round: Round, ladder: Ladder): ModelChoice | undefined {
  const [next] = findStronger(round, ladder);
  return next && modelName(next) === round.activity.model ? next : undefined;
}

const stateOfFiles = ({ activity }: Round): string =>
  JSON.stringify(
    netChanges(activity.fileLog?.changes ?? []).flatMap(({ path, after, isIgnored }) =>
      isIgnored ? [] : [path, identityOf(after), after?.mode],
    ),
  );

/** One check for all the workers that ran side by side, after the last of them. Nobody is retried, since nobody is known to be at fault. */
async function checkTogether(round: Round, ladder: Ladder, own: string | undefined): Promise<CheckResult | undefined> {
  const due = ladder.sideBySide.takeDue(own);
  if (!due) return own ? { command: own, status: "deferred", output: "", tries: [] } : undefined;
  const commands = round.signal.aborted ? [] : due;
  let result: CheckResult | undefined;
  for (const command of commands) {
    const wasGivenUp = isGivenUp(ladder.entries(), command) || undefined;
    result = { ...shorten(await check(round, ladder, command)), tries: [], wasGivenUp };
    if (result.status !== "passed") break;
  }
  return result;
}

/**
 * Runs the check after the worker's `first` report. While it fails, the worker is asked to mend its work, and then a
 * stronger one is.
 */
export async function climb(round: Round, first: Reply, ladder: Ladder): Promise<Reply & { check?: CheckResult }> {
  const { start, activity, signal } = round;
  const hasReported = ({ status, isQuestion }: Reply): boolean =>
    !isQuestion && (status === "done" || status === "partial");
  // Otherwise a model could use the check to run commands that the user's settings keep from this worker.
  const mayRun = !round.check?.isChosenByModel || (round.tools.shown.includes("bash") && !start.role?.isReadOnly);
  if (!mayRun) activity.notes.push("The check was not run, as this worker may not run commands.");
  const command = mayRun && hasReported(first) && activity.files.length > 0 ? round.check?.command : undefined;
  if (ladder.sideBySide.leave(round)) return { ...first, check: await checkTogether(round, ladder, command) };
  if (!command) return first;

  // A check that retries could not mend before gets no more of them, unless this call names it: then the user is
  // asking for it again.
  const wasGivenUp = (!round.check?.isNamedInCall && isGivenUp(ladder.entries(), command)) || undefined;
  const mayGoOn = (): boolean => !wasGivenUp && !signal.aborted && !findLimit(round, findNear);
  const tries: CheckResult["tries"] = [];
  let reply = first;
  let run: CheckRun;
  const end = (isGivenUp?: true): Reply & { check: CheckResult } => ({
    ...reply,
    check: { ...shorten(run), tries, wasGivenUp, isGivenUp },
  });

  for (let retries = round.parent ? RETRIES.stronger : RETRIES.first; ; retries--) {
    run = await check(round, ladder, command);
    if (run.status === "stopped") reply = { ...reply, status: "stopped", cause: causeOfStop(signal) };
    if (run.status !== "passed" && run.status !== "failed") return end();
    tries.push({
      worker: start.worker,
      model: activity.model,
      tier: ladder.model()?.tier,
      hasPassed: run.status === "passed",
    });
    if (run.status === "passed" || !mayGoOn()) return end();
    const harder = retries === 0 ? findHarder(round, ladder) : undefined;
    if (harder) {
      activity.notes.push(`It went on with thinking ${ladder.thinkingLevelOf(harder)}, as the check kept failing.`);
      // A tier gets a first try, and then its retries.
      retries = 1 + RETRIES.stronger;
    } else if (retries === 0) break;
    const before = stateOfFiles(round);
    const next = await ladder.retry(askForRetry(run), harder);
    reply = { ...next, report: next.report || reply.report };
    if (!hasReported(next)) return end();
    if (stateOfFiles(round) === before) return end(true);
  }

  const models = findStronger(round, ladder);
  if (models.length === 0) return end(true);
  round.live.step = "waiting for a stronger model";
  const stronger = await ladder.handOver(askForTakeOver(round.check?.task ?? start.task, activity.files, run), models);
  activity.notes.push(
    `${stronger.worker} took over on ${stronger.model}, as the check kept failing.`,
    ...stronger.notes,
  );
  reply = {
    status: stronger.status,
    cause: stronger.cause,
    isQuestion: stronger.isQuestion,
    report: stronger.report || reply.report,
  };
  // The stronger worker ran no check if it changed nothing or never reported. The last failure then stands.
  if (!stronger.check) return end(hasReported(stronger) || undefined);
  return { ...reply, check: { ...stronger.check, tries: [...tries, ...stronger.check.tries] } };
}
