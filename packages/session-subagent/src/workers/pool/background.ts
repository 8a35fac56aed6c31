// Brings each background worker's report to the trunk, once.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { saverFor } from "../../context/outputs.ts";
import { host } from "../../host/current.ts";
import { worktreeFolder } from "../../host/paths.ts";
import { BY_THE_USER, ENTRY, type Outcome, type Start } from "../../store/format.ts";
import { findTranscript, launchedIn, noticeIn, outcomeIn, roundOf } from "../../store/reader.ts";
import { canReceive } from "../../store/visit.ts";
import { isAnswer, resultText } from "../footer.ts";
import type { Round } from "../state.ts";
import type { Pool } from "./pool.ts";

/** The cause in the outcome of a round that was still running when pi was killed, or the session was forked. */
export const SESSION_ENDED = "its session ended first";

const headingOf = (worker: string): string => `# Report of ${worker}, from the background`;

function interrupted({ version, worker, kind, task, round, worktree, step }: Start): Outcome {
  const folder = worktree && worktreeFolder(worktree);
  const notes = [
    "Its steps, cost and changes are not known here.",
    ...(folder && existsSync(folder) ? [`Nothing was applied. The work is in ${folder}.`] : []),
  ];
  const nothing = { report: "", model: "", steps: 0, cost: 0, files: [], denied: [] };
  const cause = SESSION_ENDED;
  // The plan is not loaded yet, so the failure is numbered right after the change that began the step.
  const failed: Outcome["step"] = step && { ...step, seq: step.seq + 1, status: "failed" };
  return { version, worker, kind, task, round, step: failed, status: "stopped", cause, notes, ...nothing };
}

/**
 * The outcome of a round that never reported here. After `/fork` it is in the parent session's file. After a kill
 * there is none.
 */
function recoverOutcome(start: Start, tree: ExtensionContext["sessionManager"]): Outcome {
  const { rounds } = findTranscript(start.worker, [tree]);
  const end = rounds.find((round) => roundOf(round.start) === roundOf(start))?.entries.at(-1);
  return (end && outcomeIn(end)) ?? interrupted(start);
}

const POLL_MS = 50;

/** The outcomes that the trunk was still waiting for when pi was killed, or the session was forked. */
function findUndelivered({ sessionManager: tree }: ExtensionContext): Outcome[] {
  const starts = tree.getBranch().flatMap((entry) => launchedIn(entry) ?? noticeIn(entry)?.launched ?? []);
  const awaited = new Map(starts.map((start) => [roundOf(start), start]));
  for (const entry of awaited.size > 0 ? tree.getEntries() : []) {
    const report = entry.type === "custom_message" && outcomeIn(entry);
    if (report) awaited.delete(roundOf(report));
  }
  return [...awaited.values()].map((start) => recoverOutcome(start, tree));
}

export function deliverReports(pi: ExtensionAPI, pool: Pool): void {
  const due = pool.undelivered;
  let isClosed = false;
  const inBackground = (): Round[] => [...pool.running.values()].filter(({ isBackground }) => isBackground);
  /** A `final` report is shown to the user as their answer. */
  const wantsAnswer = (): boolean => due.some(({ cause, final }) => cause !== BY_THE_USER && !final);

  function send(ctx: ExtensionContext, options: (isLast: boolean) => Parameters<ExtensionAPI["sendMessage"]>[1]): void {
    for (let outcome = due.shift(); outcome; outcome = due.shift()) {
      const content = `${headingOf(outcome.worker)}\n${resultText(outcome, saverFor(ctx))}`;
      pi.sendMessage({ customType: ENTRY.report, content, display: true, details: outcome }, options(due.length === 0));
      pool.events.emit("delivered", outcome, ctx);
    }
  }

  async function sendWhenAtRest(ctx: ExtensionContext): Promise<void> {
    const isWaiting = (): boolean => !isClosed && due.length > 0;
    while (isWaiting() && !canReceive(ctx)) await sleep(POLL_MS);
    if (isWaiting() && wantsAnswer()) await host.preparePrompt(ctx, headingOf(due[0]?.worker ?? ""));
    if (!isWaiting()) return;
    if (!canReceive(ctx)) return sendWhenAtRest(ctx);
    const wakes = wantsAnswer();
    send(ctx, (isLast) => ({ triggerTurn: wakes && isLast }));
  }

  pool.events.on("end", (round, outcome) => {
    if (!round.isBackground) return;
    // As in the foreground, a hand-off that had trouble is for the trunk to deal with, unless the user ordered it.
    const final = (outcome.final && (round.isFromUser || isAnswer(outcome))) || undefined;
    due.push({ ...outcome, final });
    void sendWhenAtRest(round.trunk);
  });
  host.beforeRunEnds(pi, async (ctx) => {
    // `pi -p` exits when the run ends, so without a UI the run waits for its background workers.
    while (!ctx.hasUI && !wantsAnswer() && inBackground().length > 0) {
      await Promise.race(inBackground().map((round) => pool.ended(round)));
    }
    if (wantsAnswer()) send(ctx, () => ({ deliverAs: "followUp" }));
  });
  pi.on("session_start", (_event, ctx) => {
    due.push(...findUndelivered(ctx));
    send(ctx, () => ({ triggerTurn: false }));
  });
  pi.on("session_shutdown", (_event, ctx) => {
    // What cannot be stored now is found when the session is next opened.
    if (canReceive(ctx)) send(ctx, () => ({ triggerTurn: false }));
    isClosed = true;
  });
}
