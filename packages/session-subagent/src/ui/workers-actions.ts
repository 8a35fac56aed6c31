// What the user can do to one worker. Each gives a line for the user, or throws the reason why not.

import { PLACEMENT } from "../contract.ts";
import { undoWorker } from "../files/undo/undo.ts";
import { passInputHooks } from "../host/session.ts";
import { BY_THE_USER } from "../store/format.ts";
import { roundsIn } from "../store/reader.ts";
import { listFiles, textOf } from "../text/content.ts";
import { placeByHand } from "../workers/directing/send.ts";
import { revertScopeOf, STEPS_REOPENED } from "./revert.ts";
import type { CommandScope, WorkerRow } from "./workers-list.ts";

async function stop({ pool }: CommandScope, { worker }: WorkerRow): Promise<string> {
  const running = pool.running.get(worker);
  if (!running) throw new Error("it is not running");
  running.stop(BY_THE_USER);
  return `Stopped ${worker}.`;
}

async function send(scope: CommandScope, row: WorkerRow, typed: string): Promise<string> {
  const { pool, ctx, tell } = scope;
  const { worker, kind } = row;
  if (!typed.trim()) throw new Error("the message is empty");
  const text = await passInputHooks(ctx, typed);
  const news = `The user told ${worker} directly: ${text}`;
  const running = pool.running.get(worker);
  if (running) {
    running.inbox.send(text);
    tell(ctx, news);
    return `${worker} will read it before its next step.`;
  }
  // `pi -p` would end before a report came from the background.
  const args = {
    task: text,
    resume: worker,
    background: ctx.hasUI,
    [PLACEMENT]: placeByHand(pool, ctx, { text, args: { resume: worker } }),
  };
  const { content, details } = await pool.spawn({ kind, args, ctx, isFromUser: true });
  const result = textOf(content);
  tell(ctx, `${news}\n${result}`, {
    launched: "background" in details ? [details.background] : [],
  });
  return ctx.hasUI ? `${worker} goes on, in the background.` : result;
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
