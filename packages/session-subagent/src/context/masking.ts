// Replaces old messages in each request with placeholders. masking-plan.ts picks them in batches, and each batch is
// stored as a session entry. The stored messages themselves never change.

import { createHash } from "node:crypto";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import { convertToLlm, type ExtensionAPI, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import { takesMarks } from "../cost/cache/marks.ts";
import { cacheEventsOn, findLoss } from "../cost/cache/profile.ts";
import { lazy } from "../host/lazy.ts";
import { answeringModel } from "../host/models.ts";
import { ENTRY, type MaskBatch, type Sent } from "../store/format.ts";
import { keyOf, type Masks, masksOn } from "../store/history.ts";
import { blocksOf } from "../text/content.ts";
import { fixedText, type Scope, type Stage } from "./stage.ts";
import { hasThinking, refusesSignature, withoutThinking } from "./thinking.ts";

function editResponse(
  message: AssistantMessage,
  { thinking, calls }: MaskBatch["responses"][string],
): AssistantMessage {
  const content = (thinking ? withoutThinking(message) : message).content.map((block) =>
    block.type === "toolCall" && calls?.[block.id] ? { ...block, arguments: { ...calls[block.id] } } : block,
  );
  return { ...message, content };
}

export function applyMasks(messages: AgentMessage[], { outputs, responses }: Masks): AgentMessage[] {
  return messages.map((message) => {
    if (message.role === "assistant") {
      const edit = responses.get(keyOf(message));
      return edit ? editResponse(message, edit) : message;
    }
    const text = outputs.get(keyOf(message));
    if (text === undefined) return message;
    if (message.role === "toolResult") return { ...message, content: [{ type: "text", text }] };
    return message.role === "bashExecution" ? { ...message, output: text } : message;
  });
}

const DIGEST_LENGTH = 16;

/** A hash of a request. `heads` holds the system prompt and tools of a round's first request, and those of its last. */
function fingerprint(heads: string[], messages: AgentMessage[]): Sent {
  const hash = createHash("sha256").update(JSON.stringify(heads));
  for (const { role, content } of convertToLlm(messages)) {
    hash.update(JSON.stringify([role, typeof content === "string" ? blocksOf(content) : content]));
  }
  return { messages: messages.length, digest: hash.digest("base64url").slice(0, DIGEST_LENGTH) };
}

/**
 * Claude refuses old thinking once anything before it has changed. So if a resumed worker's first request does not
 * continue the last one of its previous round, the thinking is dropped.
 */
export function checkContinuity(pi: ExtensionAPI, scope: Scope): Stage {
  const { round } = scope;
  if (!round) return {};
  const { lastSent, activity } = round;
  let firstHead: string | undefined;
  let last: Parameters<typeof fingerprint> | undefined;

  pi.on("agent_end", () => {
    activity.sent = last && fingerprint(...last);
  });
  return {
    async history(messages, ctx) {
      const head = fixedText(pi, scope, ctx);
      if (firstHead === undefined && messages.some(hasThinking)) {
        const { digest } = fingerprint([head, head], messages.slice(0, lastSent?.messages));
        if (digest !== lastSent?.digest) pi.appendEntry(ENTRY.mask, (await planner()).dropAllThinking(messages));
      }
      firstHead ??= head;
      // Copies, since masking goes on to edit these.
      last = [[firstHead, head], messages.map((message) => ({ ...message }))];
      return undefined;
    },
  };
}

const planner = lazy(() => import("./masking-plan.ts"));

async function findBatch(
  stored: AgentMessage[],
  sent: AgentMessage[],
  ctx: ExtensionContext,
  scope: Scope,
): Promise<MaskBatch | undefined> {
  const { sessionManager } = ctx;
  const model = answeringModel(ctx);
  if (!model || !sent.some(({ role }) => role === "assistant") || scope.isAnswered(stored)) return undefined;
  const { planBatch } = await planner();
  const isCold = (last: AssistantMessage): boolean =>
    findLoss(last, cacheEventsOn(sessionManager), model) !== undefined;
  const masks = masksOn(sessionManager);
  try {
    const settings = { ...scope.settings(ctx), ...(scope.isPlain(ctx) && { masking: false }) };
    return planBatch({
      stored,
      sent,
      masks,
      model,
      isCold,
      isMarked: takesMarks(ctx, model, settings),
      settings,
      isWorker: scope.round !== undefined,
      save: scope.saver(ctx),
    });
  } catch {
    // What cannot be saved to a file is not masked. Earlier batches must still apply.
    return undefined;
  }
}

/** What `shortenArguments` in masking-plan.ts puts in place of a long argument. */
const ARGUMENT_PLACEHOLDER = /\[Masked argument: [^\]]*\d{15}\.txt\]/;

/** Blocks a call that contains a placeholder. A model that sees its old calls masked may imitate them. */
export function refuseMaskedCopies(pi: ExtensionAPI, scope: Scope): void {
  pi.on("tool_call", ({ input }, ctx) =>
    !scope.isPlain(ctx) && ARGUMENT_PLACEHOLDER.test(JSON.stringify(input))
      ? { block: true, reason: "That is a placeholder from old history. Send the real text." }
      : undefined,
  );
}

export function maskHistory(pi: ExtensionAPI, scope: Scope): Stage {
  return {
    runsInPlain: true,
    async history(stored, ctx) {
      // Plain mode masks nothing, but must still drop thinking that the provider has refused.
      if (scope.isPlain(ctx) && !stored.some(refusesSignature)) return undefined;
      const masks = masksOn(ctx.sessionManager);
      const sent = masks.latest ? applyMasks(stored, masks) : stored;
      const batch = await findBatch(stored, sent, ctx, scope);
      if (!batch) return masks.latest && sent;
      pi.appendEntry(ENTRY.mask, batch);
      return applyMasks(stored, masksOn(ctx.sessionManager));
    },
  };
}
