// Gets an order of the user's to its worker, whatever the trunk is doing.

import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { foldName } from "../../config/role-files.ts";
import { KINDS, PLACEMENT, type Placement } from "../../contract.ts";
import type { Start } from "../../store/format.ts";
import { higherKind, outcomesIn, roundsIn } from "../../store/reader.ts";
import { forkWorkspace } from "../../store/writer.ts";
import { askOrchestrator } from "../mode.ts";
import type { Pool } from "../pool/pool.ts";
import type { Order } from "./director.ts";

/** The words that may open the arguments of /run. */
export function listTargets(pool: Pool, ctx: ExtensionContext): string[] {
  const workers = [...outcomesIn(pool.entries(ctx)).keys()].reverse();
  return ["read", "write", ...pool.settings.roles(ctx).map(({ name }) => name), ...workers];
}

/** Reads `[w2|read|write|ROLE] text`. Undefined if there is no text. Throws if it names a worker that does not exist. */
export function parseOrder(pool: Pool, ctx: ExtensionContext, args: string): Order | undefined {
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  const name = foldName(word);
  const withText = (order: Omit<Order, "text">, text = rest): Order | undefined =>
    text ? { ...order, text } : undefined;
  if (name === "read" || name === "write") return withText({ kind: name, args: {} });
  const role = pool.settings.roles(ctx).find((one) => one.name === name);
  if (role) return withText({ kind: role.isReadOnly ? "read" : "write", args: { role: name } });
  if (!/^w\d+$/.test(name)) return withText({ kind: "write", args: { resume: "auto" } }, args);

  const entries = pool.entries(ctx);
  if (!outcomesIn(entries).has(name)) throw new Error(`there is no worker ${name}. /workers lists them`);
  const kinds = [
    ...roundsIn(entries, name).map(({ start }) => start.kind),
    outcomesIn(entries).get(name)?.kind ?? KINDS[0],
  ];
  return withText({ kind: kinds.reduce(higherKind), args: { resume: name } });
}

/** No tool call brings a placement here. A worker stays in the tree that it was in, on the models that a spawn would get. */
export function placeByHand(
  pool: Pool,
  ctx: ExtensionContext,
  { text, args }: Pick<Order, "text" | "args">,
): Placement {
  const models = ctx.model ? [{ model: ctx.model }] : [];
  const placement = askOrchestrator(pool.trunkPi, ctx).place?.(text, args.tier);
  const hasRounds = roundsIn(ctx.sessionManager.getEntries(), args.resume ?? "").length > 0;
  const isApart = roundsIn(pool.ownTree.getEntries(), args.resume ?? "").length > 0 || (!placement && !hasRounds);
  return {
    ...(placement ?? { models, route: () => models }),
    workspace: isApart ? { tree: pool.ownTree, forkId: null } : forkWorkspace(ctx),
  };
}

/** Starts the order in the background, beside whatever the trunk is doing. */
export async function sendBeside(pool: Pool, ctx: ExtensionContext, order: Order): Promise<Start> {
  const { kind, text, attachment } = order;
  // The last worker is likely to be the busy one.
  const resume = order.args.resume === "auto" ? undefined : order.args.resume;
  const args = {
    ...order.args,
    resume,
    task: text,
    final: true,
    background: true,
    [PLACEMENT]: placeByHand(pool, ctx, order),
  };
  const { details } = await pool.spawn({ kind, args, ctx, isFromUser: true, attachment });
  if (!("background" in details)) throw new Error("it could not start in the background");
  return details.background;
}
