// When to mask. A batch breaks the cache, so it waits until it pays, or until there is no cache to break.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import type { MaskBatch } from "../../branch/format.ts";
import type { ContextSettings } from "../../config/context.ts";
import { cachesOnlyAtMarks, pricesOf } from "../../host/cache.ts";
import type { SaveText } from "../outputs.ts";
import { isInherited } from "../thinking.ts";
import { sizeOf } from "../tokens.ts";
import { keyOf, type Masks } from "./apply.ts";
import { findCandidates, hasThinking, makeBatch } from "./select.ts";

const MIN_STEPS_APART = 10;
/** This close to compaction, in percent of the window, masking as much is the cheaper way to make room. */
const COMPACTION_MARGIN = 10;
/** Anthropic's, against the input price. They stand in for a model with no prices. */
const DEFAULT_RATIOS = { read: 0.1, write: 1.25 };

export interface Situation {
  stored: AgentMessage[];
  /** `stored` under `masks`. */
  sent: AgentMessage[];
  masks: Masks;
  model: Model<Api>;
  settings: ContextSettings;
  /** Whether the provider holds nothing of the request that got this response. */
  isCold(last: AssistantMessage): boolean;
  save: SaveText;
}

/** Whether taking `saving` tokens out earns back the caching of `rewrite` tokens before the next batch can come. */
export function paysToMask(saving: number, rewrite: number, prices: Model<Api>["cost"]): boolean {
  const { input, cacheRead, cacheWrite } = prices;
  const { read, write } = input > 0 ? { read: cacheRead || input, write: Math.max(cacheWrite, input) } : DEFAULT_RATIOS;
  return saving * read * MIN_STEPS_APART >= rewrite * (write - read);
}

/** The last `count` responses, the newest first. pi does not send one that failed. */
function findSteps(messages: AgentMessage[], count: number): { index: number; response: AssistantMessage }[] {
  const steps = [];
  for (let index = messages.length - 1; index >= 0 && steps.length < count; index--) {
    const response = messages[index];
    if (response?.role !== "assistant" || response.stopReason === "error" || response.stopReason === "aborted")
      continue;
    steps.push({ index, response });
  }
  return steps;
}

function isWorthIt({ sent, model, settings }: Situation, last: AssistantMessage, from: number, saving: number) {
  const percent = model.contextWindow / 100;
  const isCrowded = last.usage.totalTokens > (settings.compactAt - COMPACTION_MARGIN) * percent;
  if (isCrowded && saving > COMPACTION_MARGIN * percent) return true;
  // Only Anthropic's requests get a mark at the last boundary. A cache that needs one writes all the history again.
  const isMarked = settings.breakpoints && model.api === "anthropic-messages";
  const changed = isMarked || !cachesOnlyAtMarks(model) ? sent.slice(from) : sent;
  const size = convertToLlm(changed).reduce((sum, message) => sum + sizeOf(message), 0);
  return paysToMask(saving, size - saving, pricesOf(model));
}

/** Something else changed the prompt. Left signed, the same thinking would be refused on every later try. */
function wasSignatureRefused(messages: AgentMessage[]): boolean {
  const newest = messages.findLast((message) => message.role === "assistant");
  return /signature/i.test(newest?.errorMessage ?? "") && messages.some(hasThinking);
}

export function planBatch(situation: Situation): MaskBatch | undefined {
  const { stored, sent, masks, settings, save } = situation;
  const { latest } = masks;
  const steps = findSteps(sent, Math.max(settings.keepSteps, MIN_STEPS_APART));
  const [last, kept] = [steps[0]?.response, steps[settings.keepSteps - 1]];
  if (!last) return undefined;
  const madeAfter = keyOf(last);
  if (wasSignatureRefused(sent)) return makeBatch(sent, [], { madeAfter, boundary: "", changedAt: 0 }, save);
  if (!settings.masking || !kept || isInherited(last) || latest?.madeAfter === madeAfter) return undefined;

  const isCold = situation.isCold(last);
  const since = steps.findIndex(({ response }) => isInherited(response) || keyOf(response) === latest?.madeAfter);
  if (!isCold && (since < 0 ? steps.length : since) < MIN_STEPS_APART) return undefined;

  const from =
    isCold || !latest
      ? 0
      : Math.max(
          0,
          sent.findLastIndex((message) => keyOf(message) === latest.boundary),
        );
  const candidates = findCandidates(stored, [from, kept.index], masks);
  const saving = candidates.reduce((sum, candidate) => sum + candidate.saving, 0);
  if (!candidates[0] || !(isCold || isWorthIt(situation, last, from, saving))) return undefined;
  const lastCall = sent.slice(0, kept.index).findLast((message) => message.role === "toolResult")?.toolCallId;
  const place = { madeAfter, boundary: keyOf(kept.response), lastCall, changedAt: candidates[0].index };
  return makeBatch(sent, candidates, place, save);
}
