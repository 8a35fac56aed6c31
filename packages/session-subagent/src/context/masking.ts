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

function maskOutput(message: AgentMessage, text: string): void {
  if (message.role === "toolResult") message.content = [{ type: "text", text }];
  else if (message.role === "bashExecution") message.output = text;
}

const isEmpty = ({ outputs, responses }: Masks): boolean => outputs.size + responses.size === 0;

/** Leaves `messages` as they are. */
export function applyMasks(messages: AgentMessage[], masks: Masks): AgentMessage[] {
  if (isEmpty(masks)) return messages;
  return createMasker()(
    messages.map((message) => (message.role === "assistant" ? message : { ...message })),
    masks,
  );
}

/** What the masks say of the message that has this role, time and call. */
interface Found {
  role: AgentMessage["role"];
  timestamp: number;
  callId: string | undefined;
  output: string | undefined;
  edit: MaskBatch["responses"][string] | undefined;
}

function callIdOf(message: AgentMessage): string | undefined {
  if (message.role === "toolResult") return message.toolCallId;
  if (message.role === "assistant") for (const block of message.content) if (block.type === "toolCall") return block.id;
  return undefined;
}

/**
 * Makes a function that masks one request after another. Each has a new copy of nearly the same history, so a message
 * is looked up only if another stood in its place the last time, or there is a new batch.
 * Outputs are replaced in place. Responses are copied, since the next batch is planned from their whole calls.
 */
function createMasker(): (messages: AgentMessage[], masks: Masks) => AgentMessage[] {
  let batch: MaskBatch | undefined;
  let places: Found[] = [];
  /** The times of the masked messages, with which their keys begin. */
  let times: Set<number> | undefined;
  return (messages, masks) => {
    if (masks.latest !== batch) [batch, places, times] = [masks.latest, [], undefined];
    if (isEmpty(masks)) return messages;
    times ??= new Set([...masks.outputs.keys(), ...masks.responses.keys()].map(Number.parseFloat));
    places.length = messages.length;
    let sent = messages;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index] as AgentMessage;
      const { role, timestamp } = message;
      if (!times.has(Number(timestamp))) continue;
      const callId = callIdOf(message);
      let found = places[index];
      if (found?.role !== role || found.timestamp !== timestamp || found.callId !== callId) {
        const key = keyOf(message);
        found = { role, timestamp, callId, output: masks.outputs.get(key), edit: masks.responses.get(key) };
        places[index] = found;
      }
      if (found.output !== undefined) maskOutput(message, found.output);
      if (!found.edit || message.role !== "assistant") continue;
      if (sent === messages) sent = messages.slice();
      sent[index] = editResponse(message, found.edit);
    }
    return sent;
  };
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
  const mask = createMasker();
  return {
    runsInPlain: true,
    async history(stored, ctx) {
      // Plain mode masks nothing, but must still drop thinking that the provider has refused.
      if (scope.isPlain(ctx) && !stored.some(refusesSignature)) return undefined;
      const masks = masksOn(ctx.sessionManager);
      const sent = mask(stored, masks);
      const batch = await findBatch(stored, sent, ctx, scope);
      if (!batch) return masks.latest && sent;
      pi.appendEntry(ENTRY.mask, batch);
      return mask(stored, masksOn(ctx.sessionManager));
    },
  };
}
