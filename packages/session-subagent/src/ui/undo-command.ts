// Registers /undo and /redo, and the offer that follows a move in the tree. The rest loads on first use.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { host, notify } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { isLookingAtBranch } from "../store/visit.ts";
import { isPlain } from "../workers/mode.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { type Command, registerUnlessTaken } from "./commands.ts";
import type { Tell } from "./workers-list.ts";

const reverter = lazy(() => import("./revert.ts"));

const DESCRIPTIONS = { undo: "Take back the file changes of the last prompt", redo: "Restore what /undo took back" };

export function offerUndo(pi: ExtensionAPI, pool: Pool, tell: Tell): void {
  const commands = (["undo", "redo"] as const).map(
    (name): Command => ({
      name,
      description: DESCRIPTIONS[name],
      async run(scope, args) {
        const isSkip = name === "undo" && args.toLowerCase() === "skip";
        if (args && !isSkip)
          return notify(scope.ctx, "Usage: /undo, /undo skip or /redo. For one worker, use /workers undo w2.", "error");
        await (await reverter()).revertPrompt(scope, isSkip ? "skip" : name);
      },
    }),
  );
  registerUnlessTaken(pi, { pool, tell }, commands);

  /** A look at a worker's branch is no move. */
  let leftAt: string | undefined;
  pi.on("session_tree", async ({ oldLeafId }, ctx) => {
    leftAt ??= oldLeafId ?? "";
    if (isLookingAtBranch(ctx)) return;
    const from = leftAt;
    leftAt = undefined;
    if (host.outputMode(ctx) === "terminal" && !isPlain(pool.trunkPi, ctx))
      await (await reverter()).offerToMoveFiles({ pool, ctx, tell }, from);
  });
}
