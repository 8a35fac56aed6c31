// /run and /review.

import { SPAWN_TOOLS } from "../contract.ts";
import { answer, notify } from "../host/current.ts";
import { expandPrompt, passInputHooks, type Words } from "../host/session.ts";
import { isPromptStarting } from "../host/user-input.ts";
import { canReceive } from "../store/visit.ts";
import { plain } from "../text/terminal.ts";
import type { Order } from "../workers/directing/director.ts";
import { orderReview } from "../workers/directing/review.ts";
import { parseOrder, sendBeside } from "../workers/directing/send.ts";
import { isPlain, usableInTrunk } from "../workers/mode.ts";
import type { Round } from "../workers/state.ts";
import { detach } from "./commands.ts";
import type { CommandScope } from "./workers-list.ts";

export const told = (worker: string, text: string): string => `The user told ${worker} directly: ${text}`;

/** Gives a running worker words that have passed the input hooks. Returns a line for the user. */
export function writeTo({ ctx, tell }: CommandScope, { start, inbox, live }: Round, { text, images }: Words): string {
  const isAnswer = live.question !== undefined;
  inbox.send(text, images);
  // The trunk is told of an answer together with its question.
  if (isAnswer) return `${start.worker} has your answer.`;
  tell(ctx, told(start.worker, text));
  return `${start.worker} will read it before its next step.`;
}

async function send(scope: CommandScope, typed: Order): Promise<void> {
  const { pool, ctx, tell } = scope;
  const name = typed.args.resume ?? "";
  if (!pool.running.has(name) && canReceive(ctx) && !isPromptStarting(ctx))
    return detach(ctx, pool.director.send(typed, ctx));

  const order = { ...typed, ...(await passInputHooks(ctx, typed)) };
  // It is looked up only now, since it may have ended while the hooks ran.
  const running = pool.running.get(name);
  if (running) return answer(ctx, writeTo(scope, running, order));
  const tool = SPAWN_TOOLS[order.kind];
  if (!usableInTrunk(pool.trunkPi, pool.trunkPi.getActiveTools(), ctx).includes(tool))
    throw new Error(`${tool} is switched off`);
  const { start } = await sendBeside(pool, ctx, order);
  tell(ctx, told(start.worker, order.text), { launched: [start] });
  await answer(ctx, `${start.worker} runs beside the other work.`);
}

const NO_ORDER = {
  run: "Usage: /run [w2|read|write|ROLE] text",
  review: "There are no recorded changes to review.",
};

async function direct(
  scope: CommandScope,
  verb: keyof typeof NO_ORDER,
  findOrder: () => Promise<Order | undefined>,
): Promise<void> {
  const { pool, ctx } = scope;
  try {
    if (isPlain(pool.trunkPi, ctx)) throw new Error("there are no workers in plain mode");
    const order = await findOrder();
    if (order) await send(scope, { ...order, images: scope.images });
    else notify(ctx, NO_ORDER[verb], "warning");
  } catch (error) {
    notify(ctx, plain(`Cannot ${verb}: ${(error as Error).message}`), "error");
  }
}

export const runTask = (scope: CommandScope, args: string): Promise<void> =>
  direct(scope, "run", async () => {
    const order = parseOrder(scope.pool, scope.ctx, args);
    return order && { ...order, text: await expandPrompt(scope.ctx, order.text) };
  });

export const runReview = (scope: CommandScope, focus: string): Promise<void> =>
  direct(scope, "review", () => orderReview(scope.pool, scope.ctx, focus));
