// Gets an order of the user's to its worker, whatever the trunk is doing.

import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { foldName } from "../../config/role-files.ts";
import { KINDS, PLACEMENT, type Placement, SPAWN_TOOLS } from "../../contract.ts";
import { callThroughHooks } from "../../host/hooks.ts";
import type { Start } from "../../store/format.ts";
import { higherKind, outcomesIn, roundsIn } from "../../store/reader.ts";
import { forkWorkspace } from "../../store/writer.ts";
import { textOf } from "../../text/content.ts";
import { askOrchestrator } from "../mode.ts";
import type { Pool } from "../pool/pool.ts";
import type { SpawnCall } from "../state.ts";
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
function placeByHand(pool: Pool, ctx: ExtensionContext, args: SpawnCall["args"]): Placement {
  const models = ctx.model ? [{ model: ctx.model }] : [];
  const placement = askOrchestrator(pool.trunkPi, ctx).place?.(args.task, args.tier);
  const hasRounds = roundsIn(ctx.sessionManager.getEntries(), args.resume ?? "").length > 0;
  const isApart = roundsIn(pool.ownTree.getEntries(), args.resume ?? "").length > 0 || (!placement && !hasRounds);
  return {
    ...(placement ?? { models, route: () => models }),
    workspace: isApart ? { tree: pool.ownTree, forkId: null } : forkWorkspace(ctx),
  };
}

/**
 * Starts the order in the background, beside whatever the trunk is doing. The user's hooks get it as the spawn call that
 * it would be if the trunk were idle. Throws if one of them blocks it. With `final`, its report does not wake the trunk.
 */
export async function sendBeside(
  pool: Pool,
  ctx: ExtensionContext,
  { kind, text, images, attachment, args: wanted }: Order,
  final = true,
): Promise<{ start: Start; result: string }> {
  // The last worker is likely to be the busy one.
  const resume = wanted.resume === "auto" ? undefined : wanted.resume;
  const input = { ...wanted, resume, task: text, final, background: true };
  let start: Start | undefined;
  async function execute(): Promise<unknown> {
    // A hook may have changed `input`.
    const args = { ...input, background: true, [PLACEMENT]: placeByHand(pool, ctx, input) };
    const result = await pool.spawn({ kind, args, ctx, isFromUser: true, attachment, images });
    if ("background" in result.details) start = result.details.background;
    return result;
  }
  const { content } = await callThroughHooks(ctx, { name: SPAWN_TOOLS[kind], execute }, input, {});
  if (!start) throw new Error(textOf(content));
  return { start, result: textOf(content) };
}
