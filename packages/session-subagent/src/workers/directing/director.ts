// Makes a spawn call in the trunk's place, so that the user's words reach a worker with no request to the trunk's model.
// The call is stored as if the model had made it, so it is drawn, billed and undone like any other.

import { randomUUID } from "node:crypto";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ToolCall } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Kind, SPAWN_TOOLS } from "../../contract.ts";
import { promptTrunk, type Words } from "../../host/session.ts";
import { isSystemMessage } from "../../host/tree.ts";
import { ENTRY } from "../../store/format.ts";
import { handedOffBy, outcomeOfResult } from "../../store/reader.ts";
import type { SpawnCall } from "../state.ts";

/** A task that the user sends to a worker of their choice. Its words stand in the session as the user's prompt. */
export interface Order extends Words {
  kind: Kind;
  args: Pick<SpawnCall["args"], "resume" | "role" | "mode" | "tier">;
  /** Goes to the worker with its task. The trunk never pays for it. */
  attachment?: string;
}

/** The messages since the trunk's last response. */
const newsIn = (history: AgentMessage[]): AgentMessage[] =>
  history.slice(history.findLastIndex(({ role }) => role === "assistant") + 1).filter((one) => !isSystemMessage(one));

/** If the trunk's last answer was one worker's question, the user's next prompt is for that worker. */
function findReply(history: AgentMessage[]): Pick<Order, "kind" | "args"> | undefined {
  const [worker, ...others] = handedOffBy(history.findLast(({ role }) => role === "assistant")) ?? [];
  // After a command such as /plan or /undo, the user has turned to something else, so the trunk decides.
  const hasMovedOn = newsIn(history).some((one) => one.role === "custom" && one.customType === ENTRY.notice);
  if (!worker || others.length > 0 || hasMovedOn) return undefined;
  const result = history.findLast((one) => one.role === "toolResult" && outcomeOfResult(one));
  const outcome = result?.role === "toolResult" ? outcomeOfResult(result) : undefined;
  return outcome?.isQuestion ? { kind: outcome.kind, args: { resume: worker } } : undefined;
}

export class Director {
  private waiting?: Order;
  /** By the id of their call, until it runs. */
  private readonly sent = new Map<string, Pick<Order, "attachment">>();

  /** Call it while the trunk is idle. Resolves once the worker has answered. */
  async send(order: Order, ctx: ExtensionContext): Promise<void> {
    this.waiting = order;
    // Another extension may swallow the prompt, and the order must not then catch the next one.
    await promptTrunk(ctx, order).finally(() => {
      if (this.waiting === order) this.waiting = undefined;
    });
  }

  private findOrder(history: AgentMessage[]): Omit<Order, "text"> | undefined {
    return newsIn(history).some(({ role }) => role === "user") ? (this.waiting ?? findReply(history)) : undefined;
  }

  /** Whether the trunk's next response to `history` will be a call of ours. */
  willCall(history: AgentMessage[]): boolean {
    return this.findOrder(history) !== undefined;
  }

  /** The call that answers `history`, if the user has ordered one. */
  takeCall(history: AgentMessage[]): ToolCall | undefined {
    const order = this.findOrder(history);
    if (!order) return undefined;
    this.waiting = undefined;
    const id = `run_${randomUUID().replaceAll("-", "")}`;
    this.sent.set(id, order);
    // Gemini wants a signature only on the calls since the user last spoke, and the trunk is not asked before they speak again.
    return { type: "toolCall", id, name: SPAWN_TOOLS[order.kind], arguments: { final: true, ...order.args } };
  }

  /** Adds to a spawn call what only the order behind it knows. */
  complete(call: SpawnCall): SpawnCall {
    const order = this.sent.get(call.id ?? "");
    this.sent.delete(call.id ?? "");
    return order ? { ...call, isFromUser: true, attachment: order.attachment } : call;
  }
}
