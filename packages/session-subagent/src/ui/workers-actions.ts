// What the user can do to one worker. Each gives a line for the user, or throws the reason why not.

import { saverFor } from "../context/outputs.ts";
import { undoWorker } from "../files/undo/undo.ts";
import { expandPrompt, passInputHooks } from "../host/session.ts";
import { BY_THE_USER } from "../store/format.ts";
import { outcomesIn, roundsIn } from "../store/reader.ts";
import { listFiles } from "../text/content.ts";
import { sendBeside } from "../workers/directing/send.ts";
import { resultText } from "../workers/footer.ts";
import { revertScopeOf, STEPS_REOPENED } from "./revert.ts";
import { told, writeTo } from "./run-actions.ts";
import type { CommandScope, WorkerRow } from "./workers-list.ts";

async function stop({ pool }: CommandScope, { worker }: WorkerRow): Promise<string> {
  const running = pool.running.get(worker);
  if (!running) throw new Error("it is not running");
  running.stop(BY_THE_USER);
  return `Stopped ${worker}.`;
}

async function send(scope: CommandScope, { worker, kind }: WorkerRow, typed: string): Promise<string> {
  const { pool, ctx, tell, images } = scope;
  if (!typed.trim()) throw new Error("the message is empty");
  const words = await passInputHooks(ctx, { text: await expandPrompt(ctx, typed), images });
  const running = pool.running.get(worker);
  if (running) return writeTo(scope, running, words);

  const { start, result } = await sendBeside(pool, ctx, { ...words, kind, args: { resume: worker } }, !ctx.hasUI);
  const news = told(worker, words.text);
  tell(ctx, ctx.hasUI ? `${news}\n${result}` : news, { launched: [start] });
  if (ctx.hasUI) return `${worker} goes on, in the background.`;
  // `pi -p` would end before a report came from the background.
  const round = pool.running.get(worker);
  if (round) await pool.ended(round);
  const outcome = outcomesIn(pool.entries(ctx)).get(worker);
  if (!outcome) throw new Error("it ended with no report");
  return resultText(outcome, saverFor(ctx));
}

async function undo(scope: CommandScope, row: WorkerRow): Promise<string> {
  const { files, notes, stepChanges: changes } = await undoWorker(revertScopeOf(scope), row);
  const news = `The user undid ${row.worker}'s changes to: ${listFiles(files)}`;
  scope.tell(scope.ctx, changes.length > 0 ? `${news}\n${STEPS_REOPENED}` : news, { changes });
  return [`Undid ${row.worker}: ${listFiles(files, Number.POSITIVE_INFINITY)}`, ...notes].join("\n");
}

async function jump({ pool, ctx }: CommandScope, { worker }: WorkerRow): Promise<string> {
  const tip = roundsIn(ctx.sessionManager.getEntries(), worker).at(-1)?.entries.at(-1);
  if (!tip) throw new Error("its branch is not in this session's tree");
  // Moving would stop them, or bring their reports to the wrong branch.
  if (!ctx.isIdle() || pool.running.size > 0) throw new Error("the main session or a worker is still running");
  const { cancelled } = await ctx.navigateTree(tip.id, { summarize: false });
  if (cancelled) throw new Error("another extension cancelled the move");
  return `You are on ${worker}'s branch. /tree leads back.`;
}

const ACTIONS = { stop, send, undo, jump };
const PHRASES = { stop: "stop", send: "message", undo: "undo", jump: "jump to" };
export type Verb = keyof typeof ACTIONS;

/** Never rejects. */
export async function act(
  scope: CommandScope,
  verb: Verb,
  row: WorkerRow,
  text = "",
): Promise<{ line: string; failed?: boolean }> {
  try {
    return { line: await ACTIONS[verb](scope, row, text) };
  } catch (error) {
    return { line: `Cannot ${PHRASES[verb]} ${row.worker}: ${(error as Error).message}`, failed: true };
  }
}
