// Masks old history in what is sent, in batches.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import {
  convertToLlm,
  type ExtensionAPI,
  type ExtensionContext,
} from "@mariozechner/pi-coding-agent";
import { ENTRY, type MaskBatch } from "../../branch/format.ts";
import { foldPath } from "../../branch/path.ts";
import { MASK_TEXT } from "../../config/wording.ts";
import { cacheLifetimeMs, isWarming } from "../../host/cache.ts";
import type { Scope } from "../scope.ts";
import { isInherited } from "../thinking.ts";
import { sizeOf } from "../tokens.ts";
import { applyMasks, keyOf, type Masks, masksOn } from "./apply.ts";
import { MIN_STEPS_APART, paysToMask } from "./policy.ts";
import { type Candidate, findCandidates, hasThinking, makeBatch } from "./select.ts";

/** This close to compaction, in percent of the window, masking as much is the cheaper way to make room. */
const COMPACTION_MARGIN = 10;

interface Step {
  index: number;
  response: AssistantMessage;
}

/** pi does not send a response that failed. */
function findSteps(messages: AgentMessage[]): Step[] {
  const steps: Step[] = [];
  messages.forEach((response, index) => {
    if (response.role !== "assistant" || response.stopReason === "error" || response.stopReason === "aborted") return;
    steps.push({ index, response });
  });
  return steps;
}

const cacheEvents = foldPath(
  () => ({ compactedAt: 0, warmedAt: 0 }),
  (times, entry) => {
    if (entry.type === "compaction") times.compactedAt = Date.parse(entry.timestamp);
    if (isWarming(entry)) times.warmedAt = Date.parse(entry.timestamp);
  },
);

/** Whether the provider holds none of the history, so that changing it costs nothing. */
function isCold(last: AssistantMessage, model: Model<Api>, ctx: ExtensionContext): boolean {
  const { compactedAt, warmedAt } = cacheEvents(ctx.sessionManager);
  if (last.provider !== model.provider || last.model !== model.id || compactedAt > last.timestamp) return true;
  return Date.now() - Math.max(last.timestamp, warmedAt) > cacheLifetimeMs(model);
}

function weigh(messages: AgentMessage[], candidates: Candidate[], oldSteps: Step[], from: number) {
  const saving = candidates.reduce((sum, candidate) => sum + candidate.saving, 0);
  let age = 0;
  let waste = 0;
  for (const { index, saving: size } of [...candidates].reverse()) {
    while ((oldSteps.at(-1 - age)?.index ?? -1) > index) age++;
    waste += size * age;
  }
  const size = convertToLlm(messages.slice(from)).reduce((sum, message) => sum + sizeOf(message), 0);
  return { saving, waste, rewrite: size - saving };
}

/** `messages` is `stored` under `masks`. */
function planBatch(
  stored: AgentMessage[],
  messages: AgentMessage[],
  masks: Masks,
  ctx: ExtensionContext,
  scope: Scope,
): MaskBatch | undefined {
  const { masking, keepSteps, compactAt, breakpoints } = scope.settings(ctx);
  const steps = findSteps(messages);
  const [kept, last] = [steps.at(-keepSteps), steps.at(-1)?.response];
  if (!last || !ctx.model) return undefined;
  const { latest } = masks;
  const madeAfter = keyOf(last);
  if (wasSignatureRefused(messages)) return makeBatch(messages, [], { madeAfter, boundary: "", changedAt: 0 }, scope.saver(ctx));
  if (!masking || !kept || isInherited(last) || latest?.madeAfter === madeAfter) return undefined;

  const cold = isCold(last, ctx.model, ctx);
  const recent = steps.slice(-MIN_STEPS_APART).map(({ response }) => response);
  const isTooSoon = recent.length < MIN_STEPS_APART || recent.some((step) => isInherited(step) || keyOf(step) === latest?.madeAfter);
  if (isTooSoon && !cold) return undefined;

  const from = cold || !latest ? 0 : (steps.findLast(({ response }) => keyOf(response) === latest?.boundary)?.index ?? 0);
  const candidates = findCandidates(stored, [from, kept.index], masks);
  if (!candidates[0]) return undefined;
  if (!cold) {
    // With no mark at the last boundary, Anthropic writes all the history again.
    const staysCached = breakpoints || ctx.model.api !== "anthropic-messages";
    const weights = weigh(messages, candidates, steps.slice(0, -keepSteps), staysCached ? from : 0);
    const percent = ctx.model.contextWindow / 100;
    const isCrowded =
      last.usage.totalTokens > (compactAt - COMPACTION_MARGIN) * percent &&
      weights.saving > COMPACTION_MARGIN * percent;
    if (!isCrowded && !paysToMask({ ...weights, steps: steps.length }, ctx.model.cost)) return undefined;
  }
  const lastCall = messages.slice(0, kept.index).findLast((message) => message.role === "toolResult")?.toolCallId;
  const place = { madeAfter, boundary: keyOf(kept.response), lastCall, changedAt: candidates[0].index };
  return makeBatch(messages, candidates, place, scope.saver(ctx));
}

/** Something else changed the prompt. Left signed, the same thinking would be refused on every later try. */
function wasSignatureRefused(messages: AgentMessage[]): boolean {
  const newest = messages.findLast((message) => message.role === "assistant");
  return /signature/i.test(newest?.errorMessage ?? "") && messages.some(hasThinking);
}

export function maskHistory(pi: ExtensionAPI, scope: Scope): void {
  pi.on("context", (event, ctx) => {
    const masks = masksOn(ctx.sessionManager);
    const messages = masks.latest ? applyMasks(event.messages, masks) : event.messages;
    let batch: MaskBatch | undefined;
    try {
      batch = planBatch(event.messages, messages, masks, ctx, scope);
    } catch {
      // What cannot be saved to a file is not masked. Earlier batches must still apply.
    }
    if (!batch) return masks.latest && { messages };
    pi.appendEntry(ENTRY.mask, batch);
    return { messages: applyMasks(event.messages, masksOn(ctx.sessionManager)) };
  });
  // A model can take its own masked calls for the way to write one.
  pi.on("tool_call", ({ toolName, input }) => {
    const isCopy = (toolName === "write" || toolName === "edit") && MASK_TEXT.isArgument.test(JSON.stringify(input));
    return isCopy ? { block: true, reason: MASK_TEXT.copied } : undefined;
  });
}
