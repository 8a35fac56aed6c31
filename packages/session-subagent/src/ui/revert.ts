// Takes back the file changes of a prompt or a worker, or makes them again, and tells the trunk.

import { relative, resolve } from "node:path";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type FileLog, FORMAT_VERSION, REVERT_ENTRY, type Revert } from "../branch/format.ts";
import { pathTo } from "../branch/history.ts";
import { roundOf, undoneIn } from "../branch/reader.ts";
import { canReceive } from "../branch/visit.ts";
import { nextToRevert, type Piece, piecesOn } from "../changes/prompts.ts";
import { isRevertible } from "../changes/store.ts";
import { FILE_TEXT } from "../changes/wording.ts";
import { answer, host, notify } from "../host/current.ts";
import { lockKey, realPath } from "../host/paths.ts";
import { listFiles, oneLine } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import { allEntries, trackerOf } from "../worker/shared.ts";
import type { CommandScope } from "./workers-list.ts";

type RevertScope = Omit<CommandScope, "ctx"> & { ctx: ExtensionContext };

const PROMPT_LENGTH = 60;

/** Resolves to the files that changed, and what else the user should know. Throws, and changes nothing, if it cannot. */
export async function revertFiles(
  { shared, ctx }: RevertScope,
  label: string,
  back: FileLog[],
  again: FileLog[] = [],
): Promise<{ files: string; notes: string[] }> {
  function holderOf(file: string): string | undefined {
    return [...shared.running.values()].find(({ cwd, activity }) => {
      const folder = realPath(cwd);
      return activity.files.some((path) => lockKey(resolve(folder, path)) === lockKey(file));
    })?.start.worker;
  }
  const { undoChanges } = await import("../changes/undo.ts");
  const timeline = trackerOf(shared, ctx).timelineOf(ctx.cwd);
  const { changes, keptIn, caveats } = await timeline.record(undefined, () =>
    undoChanges(ctx.cwd, back, label, holderOf, again),
  );
  const files =
    listFiles(changes.map(({ path }) => relative(realPath(ctx.cwd), path)).sort()) || "nothing was left to change";
  return { files, notes: [...caveats, ...(keptIn ? [FILE_TEXT.keptIn(keptIn)] : [])] };
}

function logsOf({ shared }: RevertScope, pieces: Piece[]): FileLog[] {
  const running = [...shared.running.values()].find(({ start }) => pieces.some(({ key }) => key === roundOf(start)));
  if (running) throw new Error(`${running.start.worker} is still running`);
  return pieces.flatMap(({ fileLog }) => fileLog ?? []);
}

function store({ shared }: RevertScope, direction: Revert["direction"], pieces: Piece[], isMove?: boolean): void {
  const keys = pieces.map(({ key }) => key);
  if (keys.length > 0)
    shared.pi.appendEntry<Revert>(REVERT_ENTRY, { version: FORMAT_VERSION, direction, keys, isMove });
}

/** /undo and /redo. */
export async function revertPrompt(scope: RevertScope, direction: Revert["direction"]): Promise<void> {
  const { shared, ctx, tell } = scope;
  const entries = allEntries(shared, ctx);
  const pieces = nextToRevert(piecesOn(ctx.sessionManager.getBranch(), entries), undoneIn(entries), direction);
  if (!pieces[0]) return answer(ctx, `Nothing to ${direction}.`);
  const prompt = `"${plain(oneLine(pieces[0].prompt, PROMPT_LENGTH))}"`;
  try {
    if (!ctx.isIdle()) throw new Error("pi is still working. Press Esc first");
    const logs = logsOf(scope, pieces);
    const [back, again] = direction === "undo" ? [logs, []] : [[], logs];
    // Or a prompt of which nothing can be taken back would bar the way to those before it.
    if (!logs.some(({ changes }) => changes.some(isRevertible))) {
      store(scope, direction, pieces);
      const why = logs.some((log) => log.hasUnfollowed) ? `\n${FILE_TEXT.unfollowed}` : "";
      return await answer(
        ctx,
        `No file was touched: no change is known to come from ${prompt}. Repeat to go further.${why}`,
      );
    }
    const { files, notes } = await revertFiles(scope, direction, back, again);
    store(scope, direction, pieces);
    // The terminal draws what the trunk is told.
    const isDrawn = host.outputMode(ctx) === "terminal" && canReceive(ctx);
    tell(ctx, `The user ${direction === "undo" ? "undid" : "restored"} the changes made for ${prompt}, in: ${files}`);
    const lines = isDrawn ? notes : [`${direction === "undo" ? "Undid" : "Redid"} ${prompt}: ${files}`, ...notes];
    if (lines.length > 0) await answer(ctx, plain(lines.join("\n")));
  } catch (error) {
    notify(ctx, plain(`Cannot ${direction} ${prompt}: ${(error as Error).message}`), "error");
  }
}

/** After a move in the tree from the entry `from`. */
export async function offerToMoveFiles(scope: RevertScope, from: string): Promise<void> {
  const { shared, ctx } = scope;
  const entries = allEntries(shared, ctx);
  const undone = undoneIn(entries);
  const [left, here] = [piecesOn(pathTo(entries, from), entries), piecesOn(ctx.sessionManager.getBranch(), entries)];
  const back = left.filter(({ key }) => !undone.has(key) && !here.some((piece) => piece.key === key));
  const again = here.filter(({ key }) => undone.get(key)?.isMove);
  const paths = [...back, ...again].flatMap(
    ({ fileLog }) => fileLog?.changes.filter(isRevertible).map(({ path }) => path) ?? [],
  );
  if (paths.length === 0) return;
  const question = `Change them to how they were at this point: ${plain(listFiles([...new Set(paths)]))}`;
  if (!(await ctx.ui.confirm("Bring the files along?", question))) return;
  try {
    const { files, notes } = await revertFiles(scope, "move", logsOf(scope, back), logsOf(scope, again));
    store(scope, "undo", back, true);
    store(scope, "redo", again, true);
    notify(ctx, plain([`Brought along: ${files}`, ...notes].join("\n")));
  } catch (error) {
    notify(ctx, plain(`Cannot bring the files along: ${(error as Error).message}`), "error");
  }
}
