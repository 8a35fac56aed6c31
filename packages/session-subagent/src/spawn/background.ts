// Brings each background worker's report to the trunk, once.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { ENTRY, type Outcome } from "../branch/format.ts";
import { launchedIn, noticeIn, outcomeIn, roundOf } from "../branch/reader.ts";
import { canReceive } from "../branch/visit.ts";
import { BACKGROUND_TEXT, BY_THE_USER } from "../config/wording.ts";
import { saverFor } from "../history/outputs.ts";
import { beforeRunEnds, preparePrompt } from "../host/wake.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { resultText } from "../worker/shorten.ts";

const POLL_MS = 50;

/** The outcomes that the trunk was still waiting for when pi was killed, or the session was forked. */
async function findUndelivered({ sessionManager: tree }: ExtensionContext): Promise<Outcome[]> {
  const starts = tree.getBranch().flatMap((entry) => launchedIn(entry) ?? noticeIn(entry)?.launched ?? []);
  const awaited = new Map(starts.map((start) => [roundOf(start), start]));
  for (const entry of awaited.size > 0 ? tree.getEntries() : []) {
    const report = entry.type === "custom_message" && outcomeIn(entry);
    if (report) awaited.delete(roundOf(report));
  }
  if (awaited.size === 0) return [];
  const { recoverOutcome } = await import("./recover.ts");
  return [...awaited.values()].map((start) => recoverOutcome(start, tree));
}

export function deliverReports(pi: ExtensionAPI, crew: Crew): void {
  /** Held here, not in pi's queue, which Esc empties. */
  const due: Outcome[] = [];
  let isClosed = false;
  const inBackground = (): Worker[] => [...crew.running.values()].filter(({ isBackground }) => isBackground);
  const wantsAnswer = (): boolean => due.some(({ cause }) => cause !== BY_THE_USER);

  function send(ctx: ExtensionContext, options: (isLast: boolean) => Parameters<ExtensionAPI["sendMessage"]>[1]): void {
    for (let outcome = due.shift(); outcome; outcome = due.shift()) {
      const content = `${BACKGROUND_TEXT.heading(outcome.worker)}\n${resultText(outcome, saverFor(ctx))}`;
      pi.sendMessage({ customType: ENTRY.report, content, display: true, details: outcome }, options(due.length === 0));
    }
  }

  async function sendWhenAtRest(ctx: ExtensionContext): Promise<void> {
    const isWaiting = (): boolean => !isClosed && due.length > 0;
    while (isWaiting() && !canReceive(ctx)) await sleep(POLL_MS);
    if (isWaiting() && wantsAnswer()) await preparePrompt(ctx, BACKGROUND_TEXT.heading(due[0]?.worker ?? ""));
    if (!isWaiting()) return;
    if (!canReceive(ctx)) return sendWhenAtRest(ctx);
    const wakes = wantsAnswer();
    send(ctx, (isLast) => ({ triggerTurn: wakes && isLast }));
  }

  crew.events.on("end", (worker, outcome) => {
    if (!worker.isBackground) return;
    due.push(outcome);
    void sendWhenAtRest(worker.trunk);
  });
  beforeRunEnds(pi, async (ctx) => {
    // `pi -p` ends with the run.
    while (!ctx.hasUI && !wantsAnswer() && inBackground().length > 0) {
      await Promise.race(inBackground().map(({ ended }) => ended));
    }
    if (wantsAnswer()) send(ctx, () => ({ deliverAs: "followUp" }));
  });
  pi.on("agent_start", (_event, { signal }) => {
    signal?.addEventListener("abort", () => {
      for (const worker of inBackground()) worker.stop(BY_THE_USER);
    });
  });
  pi.on("session_start", async (_event, ctx) => {
    due.push(...(await findUndelivered(ctx)));
    send(ctx, () => ({ triggerTurn: false }));
  });
  pi.on("session_shutdown", (_event, ctx) => {
    // What cannot be stored now is found when the session is next opened.
    if (canReceive(ctx)) send(ctx, () => ({ triggerTurn: false }));
    isClosed = true;
  });
}
