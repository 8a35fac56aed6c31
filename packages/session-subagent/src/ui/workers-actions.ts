// What the user can do to one worker. Each gives a line for the user, or throws the reason why not.

import { PLACEMENT, type Placement } from "../contract.ts";
import { fileLogsIn } from "../files/undo/prompts.ts";
import { undoWorker } from "../files/undo/undo.ts";
import { BY_THE_USER } from "../store/format.ts";
import { moveFinishedSteps } from "../store/notebook.ts";
import { roundOf, roundsIn, undoneIn } from "../store/reader.ts";
import { forkWorkspace } from "../store/writer.ts";
import { listFiles, textOf } from "../text/content.ts";
import { askOrchestrator } from "../workers/mode.ts";
import { revertScopeOf } from "./revert.ts";
import type { CommandScope, WorkerRow } from "./workers-list.ts";

const WORKERS_TEXT = {
  messaged: (worker: string, text: string): string => `The user told ${worker} directly: ${text}`,
  undone: (worker: string, files: string): string => `The user undid ${worker}'s changes to: ${files}`,
  reopened: "The steps that it had finished are open again.",
};

async function stop({ pool }: CommandScope, { worker }: WorkerRow): Promise<string> {
  const running = pool.running.get(worker);
  if (!running) throw new Error("it is not running");
  running.stop(BY_THE_USER);
  return `Stopped ${worker}.`;
}

/** No tool call brings a placement here. The worker stays in the tree that it was in, on the models that a spawn would get. */
function placeAsBefore({ pool, ctx }: CommandScope, { worker }: WorkerRow, task: string): Placement {
  const models = ctx.model ? [{ model: ctx.model }] : [];
  const isApart = roundsIn(pool.ownTree.getEntries(), worker).length > 0;
  return {
    ...(askOrchestrator(pool.trunkPi, ctx).place?.(task) ?? { models, route: () => models }),
    workspace: isApart ? { tree: pool.ownTree, forkId: null } : forkWorkspace(ctx),
  };
}

async function send(scope: CommandScope, row: WorkerRow, text: string): Promise<string> {
  const { pool, ctx, tell } = scope;
  const { worker, kind } = row;
  if (!text.trim()) throw new Error("the message is empty");
  const running = pool.running.get(worker);
  if (running) {
    running.inbox.send(text);
    tell(ctx, WORKERS_TEXT.messaged(worker, text));
    return `${worker} will read it before its next step.`;
  }
  // `pi -p` would end before a report came from the background.
  const args = { task: text, resume: worker, background: ctx.hasUI, [PLACEMENT]: placeAsBefore(scope, row, text) };
  const { content, details } = await pool.spawn({ kind, args, ctx, isFromUser: true });
  const result = textOf(content);
  tell(ctx, `${WORKERS_TEXT.messaged(worker, text)}\n${result}`, {
    launched: "background" in details ? [details.background] : [],
  });
  return ctx.hasUI ? `${worker} goes on, in the background.` : result;
}

async function undo(scope: CommandScope, { worker, kind, outcomes }: WorkerRow): Promise<string> {
  const { pool, ctx, tell } = scope;
  if (pool.running.has(worker)) throw new Error("it is still running");
  const entries = pool.entries(ctx);
  const [undone, logs] = [undoneIn(entries), fileLogsIn(entries)];
  const keys = outcomes.map((_, at) => roundOf({ worker, round: at + 1 }));
  const isUnknown = (key: string, at: number): boolean => !undone.has(key) && !outcomes[at] && !logs.get(key);
  if (kind !== "read" && keys.some(isUnknown)) throw new Error("this session has no record of all its changes");
  const rounds = keys.flatMap((key) =>
    undone.has(key) ? [] : { key, worker, fileLog: logs.get(key) ?? { changes: [] } },
  );
  if (rounds.length === 0) throw new Error("it is already undone");

  const { files, notes } = await undoWorker(revertScopeOf(scope), worker, rounds);
  const ends = outcomes.flatMap((outcome) => (outcome?.step && !undone.has(roundOf(outcome)) ? outcome.step : []));
  const changes = moveFinishedSteps(pool.notebook, ends, "pending");
  const news = [WORKERS_TEXT.undone(worker, listFiles(files)), ...(changes.length > 0 ? [WORKERS_TEXT.reopened] : [])];
  tell(ctx, news.join("\n"), { changes });
  return [`Undid ${worker}: ${listFiles(files, Number.POSITIVE_INFINITY)}`, ...notes].join("\n");
}

async function jump({ pool, ctx }: CommandScope, { worker }: WorkerRow): Promise<string> {
  const tip = roundsIn(ctx.sessionManager.getEntries(), worker).at(-1)?.entries.at(-1);
  if (!tip) throw new Error("its branch is not in this session's tree");
  // Moving would stop them, or bring their reports to the wrong branch.
  if (!ctx.isIdle() || pool.running.size > 0) throw new Error("the trunk or a worker is still running");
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
