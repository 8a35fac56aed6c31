// /undo, /redo and their like: chooses what to take back, does it, stores that it did, and says what came of it.

import { relative } from "node:path";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Kind } from "../../contract.ts";
import { realPath } from "../../host/paths.ts";
import { type FileChange, FORMAT_VERSION, type Outcome, REVERT_ENTRY, type Revert } from "../../store/format.ts";
import { messagesOfPrompt, pathTo } from "../../store/history.ts";
import { type Change, changesIn, moveFinishedSteps, type Notebook } from "../../store/notebook.ts";
import { roundOf, undoneIn } from "../../store/reader.ts";
import { listFiles } from "../../text/content.ts";
import { describeCopies } from "../apply.ts";
import { describeGap, MAIN_SESSION, netChanges, pathsOf, workerOf } from "../log.ts";
import type { Timeline } from "../tracking.ts";
import { fileLogsIn, findRedoable, findUndoable, inOrder, type Piece, piecesOn } from "./prompts.ts";
import { carryOutRedo, carryOutUndo, planReversal, type Reversal, type Reversed, reversed } from "./reversal.ts";

export interface RevertScope {
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  /** The entries of every session tree that may hold a worker. */
  entries: SessionEntry[];
  timeline: Timeline;
  /** Holds the plan, whose steps open and close with the work that finished them. */
  notebook: Notebook;
  /** The keys of the rounds that are running. */
  running: string[];
}

interface Changed {
  /** The files that changed. */
  files: string[];
  /** What else the user should know. */
  notes: string[];
}

export interface Result extends Changed {
  /** The steps of the plan that an undo reopened, or a redo finished again. The caller stores them in its notice. */
  stepChanges: Change[];
}

export interface PromptResult extends Result {
  pieces: Piece[];
}

/** It names the prompt that could not be undone. No file has changed. */
export class RevertError extends Error {
  readonly prompt: string;

  constructor(reason: string, pieces: Pick<Piece, "prompt">[]) {
    super(reason);
    this.prompt = pieces[0]?.prompt ?? "";
  }
}

/** Asks about the files that changed during commands. Undefined means cancel. */
export type Ask = (prompt: string, observed: string[]) => Promise<"all" | "edits" | undefined>;

type Part = Pick<Piece, "key" | "worker" | "fileLog">;

const changesOf = (pieces: Part[]): FileChange[] => inOrder(pieces.map(({ fileLog }) => fileLog));
const startOf = (pieces: Part[]): number => Math.min(...pieces.map(({ fileLog }) => fileLog?.since ?? 0));

function storeRevert(
  { pi }: RevertScope,
  direction: Revert["direction"],
  pieces: Part[],
  more: Partial<Revert> = {},
): void {
  const keys = pieces.map(({ key }) => key);
  if (keys.length > 0) pi.appendEntry<Revert>(REVERT_ENTRY, { version: FORMAT_VERSION, direction, keys, ...more });
}

function checkIdle({ ctx, running }: RevertScope, pieces: Piece[]): void {
  if (!ctx.isIdle()) throw new RevertError("pi is still working. Press Esc first", pieces);
  const worker = pieces.find(({ key }) => running.includes(key))?.worker;
  if (worker) throw new RevertError(`${worker} is still running`, pieces);
}

function describeLeft({ left }: Reversal): string[] {
  const byReason = new Map<string, string[]>();
  for (const [path, reason] of left) if (!byReason.get(reason)?.push(path)) byReason.set(reason, [path]);
  return [...byReason].map(
    ([reason, paths]) => `Left, as ${reason}: ${listFiles(paths.sort(), Number.POSITIVE_INFINITY)}`,
  );
}

function describeUnknown(pieces: Part[]): string[] {
  const lines = pieces.flatMap(({ worker, fileLog }) => [
    !fileLog && `There is no record of what ${worker} changed.`,
    fileLog?.gap && describeGap(fileLog.gap),
    fileLog?.hasArrivals && "What only a pull or a checkout changed stays.",
  ]);
  return [...new Set(lines.flatMap((line) => line || []))];
}

function describeDone({ commits, unstaged, gitError, keptIn }: Reversed): string[] {
  return [
    commits.length > 0 &&
      `The change was committed. It is reverted in the files, and the commit stays: ${commits.join(", ")}`,
    Object.keys(unstaged).length > 0 && "What was staged of it is unstaged.",
    gitError && `git's index was left as it is: ${gitError}`,
    keptIn && describeCopies(keptIn),
  ].flatMap((line) => line || []);
}

/**
 * Plans the changes and carries them out with `act`, while no worker's call begins or ends.
 * Throws if no file can be changed now but some might be later, so that the work is not marked undone.
 */
function changeFiles(
  { ctx, timeline }: RevertScope,
  wanted: FileChange[],
  mayShare: (other: string) => boolean,
  act: (reversal: Reversal) => Promise<Reversed>,
  advice = "",
): Promise<Reversed & { reversal: Reversal; files: string[]; notes: string[] }> {
  return timeline.record(undefined, async () => {
    const reversal = await planReversal(ctx.cwd, wanted, mayShare);
    const left = describeLeft(reversal);
    if (reversal.files.length === 0 && reversal.mayGoLater)
      throw new Error(["no file can be changed.", ...left, advice].join("\n").trim());
    const done = await act(reversal);
    return { ...done, reversal, files: reversal.files, notes: [...left, ...describeDone(done)] };
  });
}

async function undo(
  scope: RevertScope,
  pieces: Part[],
  changes: FileChange[],
  mayShare: (other: string) => boolean,
  worker?: string,
): Promise<Changed> {
  const act = (reversal: Reversal): Promise<Reversed> => {
    if (worker && reversal.files.length === 0)
      throw new Error(["no change is known to be its own.", ...describeLeft(reversal)].join("\n"));
    return carryOutUndo(reversal, worker ? `undo-${worker}` : "undo", startOf(pieces));
  };
  const advice = worker ? "" : "To leave them so, and go on to earlier prompts: /undo skip";
  const done = await changeFiles(scope, reversed(changes), mayShare, act, advice);
  const cwd = realPath(scope.ctx.cwd);
  storeRevert(scope, "undo", pieces, {
    changes: done.changes.map((one) => ({ ...one, path: relative(cwd, one.path) })),
    left: [...done.reversal.left.keys()],
    unstaged: done.unstaged,
    isOfWorker: worker ? true : undefined,
  });
  return { files: done.files, notes: [...describeUnknown(pieces), ...done.notes] };
}

/**
 * Makes the test of whether another author worked for this prompt too. If so, a change that either may have made can be
 * undone.
 */
function findPartners(pieces: Piece[], all: Piece[]): (other: string) => boolean {
  const has = (among: Piece[], name: string): boolean => among.some(({ worker }) => worker === name);
  return (other) => (/^w\d+$/.test(other) ? has(pieces, other) || !has(all, other) : other === MAIN_SESSION);
}

const rethrowFor =
  (pieces: Piece[]) =>
  (error: Error): never => {
    throw new RevertError(error.message, pieces);
  };

/** Gives `status` to the plan's steps that a prompt had finished. If no file changed, the plan stays as it is. */
function moveStepsOfPrompt(
  { ctx, notebook }: RevertScope,
  pieces: Piece[],
  files: string[],
  status: "pending" | "done",
): Change[] {
  if (files.length === 0) return [];
  const keys = pieces.map(({ key }) => key);
  const messages = messagesOfPrompt(ctx.sessionManager.getBranch(), pieces[0]?.promptId ?? "", keys);
  return moveFinishedSteps(notebook, changesIn(messages), status);
}

/** Undoes the latest prompt that changed files or, with `isSkip`, only marks it undone. Undefined if there is none. */
export async function undoPrompt(
  scope: RevertScope,
  ask?: Ask,
  isSkip = false,
): Promise<PromptResult | "cancelled" | undefined> {
  const { ctx, entries } = scope;
  const all = piecesOn(ctx.sessionManager.getBranch(), entries);
  for (const { pieces, isRetry } of findUndoable(all, entries)) {
    const [changes, mayShare] = [changesOf(pieces), findPartners(pieces, all)];
    if (isRetry && (isSkip || (await planReversal(ctx.cwd, reversed(changes), mayShare)).files.length === 0)) continue;
    checkIdle(scope, pieces);
    const changed = new Set(pathsOf(netChanges(changes)));
    const observed = pathsOf(changes.filter(({ isObserved, path }) => isObserved && changed.has(path)));
    const choice = ask && !isSkip && observed.length > 0 ? await ask(pieces[0]?.prompt ?? "", observed.sort()) : "all";
    if (!choice) return "cancelled";
    checkIdle(scope, pieces);
    const chosen = isSkip ? [] : changes.filter(({ isObserved }) => choice === "all" || !isObserved);
    const { files, notes } = await undo(scope, pieces, chosen, mayShare).catch(rethrowFor(pieces));
    const spared = isSkip ? [...changed] : choice === "edits" ? observed : [];
    return {
      pieces,
      files,
      stepChanges: moveStepsOfPrompt(scope, pieces, files, "pending"),
      notes: [...(spared.length > 0 ? [`Left, as you chose: ${listFiles(spared)}`] : []), ...notes],
    };
  }
  return undefined;
}

/**
 * Undoes every round of a worker that is not undone yet. `outcomes` has an item for each round, undefined if it never
 * ended.
 */
export async function undoWorker(
  scope: RevertScope,
  { worker, kind, outcomes }: { worker: string; kind: Kind; outcomes: (Outcome | undefined)[] },
): Promise<Result> {
  if (scope.running.some((key) => workerOf(key) === worker)) throw new Error("it is still running");
  const [undone, logs] = [undoneIn(scope.entries), fileLogsIn(scope.entries)];
  const rounds = outcomes
    .map((outcome, index) => ({ outcome, key: roundOf({ worker, round: index + 1 }) }))
    .filter(({ key }) => !undone.has(key));
  if (kind !== "read" && rounds.some(({ outcome, key }) => !outcome && !logs.get(key)))
    throw new Error("this session has no record of all its changes");
  if (rounds.length === 0) throw new Error("it is already undone");

  const parts = rounds.map(({ key }) => ({ key, worker, fileLog: logs.get(key) ?? { changes: [] } }));
  const changed = await undo(scope, parts, changesOf(parts), () => false, worker);
  const endedSteps = rounds.flatMap(({ outcome }) => outcome?.step ?? []);
  return { ...changed, stepChanges: moveFinishedSteps(scope.notebook, endedSteps, "pending") };
}

/** Reverses what the latest undo did. Undefined if there is none. */
export async function redoPrompt(scope: RevertScope): Promise<PromptResult | undefined> {
  const { ctx, entries } = scope;
  const found = findRedoable(piecesOn(ctx.sessionManager.getBranch(), entries), entries);
  if (!found) return undefined;
  const { undo: last, pieces, isOver } = found;
  if (isOver) throw new RevertError("a later prompt has changed files. Undo that one first", pieces);
  checkIdle(scope, pieces);
  const wanted = last.changes ? reversed(last.changes) : changesOf(pieces);
  const { files, notes } = await changeFiles(
    scope,
    wanted,
    () => false,
    (reversal) => carryOutRedo(reversal, last.unstaged),
  ).catch(rethrowFor(pieces));
  storeRevert(scope, "redo", pieces, { reverses: last.id });
  return { pieces, files, notes, stepChanges: moveStepsOfPrompt(scope, pieces, files, "done") };
}

/** After a move in the tree from the entry `from`, brings the files along if `confirm` agrees. */
export async function moveFiles(
  scope: RevertScope,
  from: string,
  confirm: (files: string[]) => Promise<boolean>,
): Promise<Changed | undefined> {
  const { ctx, entries } = scope;
  const undone = undoneIn(entries);
  const [there, here] = [piecesOn(pathTo(entries, from), entries), piecesOn(ctx.sessionManager.getBranch(), entries)];
  const back = there.filter(({ key }) => !undone.has(key) && !here.some((piece) => piece.key === key));
  const again = here.filter(({ key }) => undone.get(key)?.isMove);
  const wanted = [...reversed(changesOf(back)), ...changesOf(again)];
  if (wanted.length === 0 || !(await confirm(pathsOf(wanted)))) return undefined;
  const pieces = [...back, ...again];
  checkIdle(scope, pieces);
  const done = await changeFiles(scope, wanted, findPartners(pieces, [...there, ...here]), (reversal) =>
    carryOutUndo(reversal, "move", startOf(pieces)),
  );
  storeRevert(scope, "undo", back, { isMove: true });
  storeRevert(scope, "redo", again, { isMove: true });
  return done;
}
