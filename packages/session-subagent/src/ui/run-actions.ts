// /run and /review.

import { answer, notify } from "../host/current.ts";
import { expandPrompt, passInputHooks } from "../host/session.ts";
import { canReceive } from "../store/visit.ts";
import { plain } from "../text/terminal.ts";
import type { Order } from "../workers/directing/director.ts";
import { orderReview } from "../workers/directing/review.ts";
import { parseOrder, sendBeside } from "../workers/directing/send.ts";
import { isPlain } from "../workers/mode.ts";
import { detach } from "./commands.ts";
import type { CommandScope } from "./workers-list.ts";

async function send({ pool, ctx, tell }: CommandScope, order: Order): Promise<void> {
  const running = pool.running.get(order.args.resume ?? "");
  if (!running && canReceive(ctx)) return detach(ctx, pool.director.send(order, ctx));

  const text = await passInputHooks(ctx, order.text);
  const told = (worker: string): string => `The user told ${worker} directly: ${text}`;
  if (running) {
    running.inbox.send(text);
    tell(ctx, told(running.start.worker));
    return answer(ctx, `${running.start.worker} will read it before its next step.`);
  }
  const start = await sendBeside(pool, ctx, { ...order, text });
  tell(ctx, told(start.worker), { launched: [start] });
  await answer(ctx, `${start.worker} runs beside the other work.`);
}

const NO_ORDER = {
  run: "Usage: /run [w2|read|write|ROLE] text",
  review: "This session has changed nothing to review.",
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
    if (order) await send(scope, order);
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
