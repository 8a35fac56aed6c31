// What the user is asked and told by /undo and /redo, and what the trunk is told of them.

import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Ask, moveFiles, RevertError, type RevertScope, redoPrompt, undoPrompt } from "../files/undo/undo.ts";
import { answer, host, notify } from "../host/current.ts";
import { roundOf } from "../store/reader.ts";
import { canReceive } from "../store/visit.ts";
import { listFiles, oneLine } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import type { CommandScope } from "./workers-list.ts";

type Scope = Omit<CommandScope, "ctx"> & { ctx: ExtensionContext };

export const STEPS_REOPENED = "The steps that it had finished are open again.";

const PROMPT_LENGTH = 60;
const CHOICES = { "Undo all": "all", "Undo only the edits": "edits", Cancel: undefined } as const;

const quote = (prompt = ""): string => `"${plain(oneLine(prompt, PROMPT_LENGTH))}"`;

export const revertScopeOf = ({ pool, ctx }: Scope): RevertScope => ({
  pi: pool.trunkPi,
  ctx,
  entries: pool.entries(ctx),
  timeline: pool.trackerFor(ctx).home,
  notebook: pool.notebook,
  running: [...pool.running.values()].map(({ start }) => roundOf(start)),
});

const askWith =
  (ctx: ExtensionContext): Ask =>
  async (prompt, observed) => {
    const title = `Undo ${quote(prompt)}?\nThese files changed while its commands ran, so a save of your own may be among them:\n${plain(listFiles(observed))}`;
    const picked = await ctx.ui.select(title, Object.keys(CHOICES));
    return Object.entries(CHOICES).find(([label]) => label === picked)?.[1];
  };

export async function revertPrompt(scope: Scope, action: "undo" | "skip" | "redo"): Promise<void> {
  const { ctx, tell } = scope;
  const verb = action === "redo" ? "redo" : "undo";
  try {
    const ask = ctx.hasUI ? askWith(ctx) : undefined;
    const result = await (action === "redo"
      ? redoPrompt(revertScopeOf(scope))
      : undoPrompt(revertScopeOf(scope), ask, action === "skip"));
    if (result === "cancelled") return;
    if (!result) return await answer(ctx, `Nothing to ${verb}.`);
    const { pieces, files, notes, stepChanges: changes } = result;
    const prompt = quote(pieces[0]?.prompt);
    if (files.length === 0)
      return await answer(
        ctx,
        plain([`No file was touched for ${prompt}. /${verb} again goes further.`, ...notes].join("\n")),
      );

    // The terminal shows the notice to the trunk, so a summary for the user would say the same thing twice.
    const isDrawn = host.outputMode(ctx) === "terminal" && canReceive(ctx);
    const news = `The user ${verb === "undo" ? "undid" : "restored"} the changes made for ${prompt}, in: ${listFiles(files)}`;
    tell(ctx, verb === "undo" && changes.length > 0 ? `${news}\n${STEPS_REOPENED}` : news, { changes });
    const summary = `${verb === "undo" ? "Undid" : "Redid"} ${prompt}: ${listFiles(files, Number.POSITIVE_INFINITY)}`;
    const lines = isDrawn ? notes : [summary, ...notes];
    if (lines.length > 0) await answer(ctx, plain(lines.join("\n")));
  } catch (error) {
    const subject = error instanceof RevertError ? ` ${quote(error.prompt)}` : "";
    notify(ctx, plain(`Cannot ${verb}${subject}: ${(error as Error).message}`), "error");
  }
}

/** After a move in the tree from the entry `from`. */
export async function offerToMoveFiles(scope: Scope, from: string): Promise<void> {
  const { ctx } = scope;
  const confirm = (files: string[]): Promise<boolean> =>
    ctx.ui.confirm("Bring the files along?", `Change them to how they were at this point: ${plain(listFiles(files))}`);
  try {
    const moved = await moveFiles(revertScopeOf(scope), from, confirm);
    if (moved) notify(ctx, plain([`Brought along: ${listFiles(moved.files) || "no file"}`, ...moved.notes].join("\n")));
  } catch (error) {
    notify(ctx, plain(`Cannot bring the files along: ${(error as Error).message}`), "error");
  }
}
