// When to mask. A batch breaks the cache, so it waits until it pays, or until there is no cache to break.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import type { MaskBatch } from "../../branch/format.ts";
import { handedOffBy } from "../../branch/reader.ts";
import type { ContextSettings } from "../../config/context.ts";
import { cachesOnlyAtMarks, type Rates, ratesOf } from "../../host/cache.ts";
import type { SaveText } from "../outputs.ts";
import { isInherited, refusesSignature } from "../thinking.ts";
import { sizeOf } from "../tokens.ts";
import { keyOf, type Masks } from "./apply.ts";
import { findCandidates, hasThinking, makeBatch, unsignAll } from "./select.ts";

const MIN_STEPS_APART = 10;
/** This close to compaction, in percent of the window, masking as much is the cheaper way to make room. */
const COMPACTION_MARGIN = 10;
/** A run that has taken many steps tends to take more. This share of them paid best, over the recorded sessions. */
const STEPS_TO_COME = 0.4;

export interface Situation {
  stored: AgentMessage[];
  /** `stored` under `masks`. */
  sent: AgentMessage[];
  masks: Masks;
  model: Model<Api>;
  settings: ContextSettings;
  isWorker: boolean;
  /** Whether the provider holds nothing of the request that got this response. */
  isCold(last: AssistantMessage): boolean;
  save: SaveText;
}

/** Whether taking `saving` tokens out of `steps` more requests earns back the caching of `rewrite` tokens. */
export function paysToMask(saving: number, rewrite: number, steps: number, { read, write }: Rates): boolean {
  return saving * read * steps >= rewrite * (write - read);
}

/** pi does not send a response that failed, and no request was made for one that was handed off. */
const isStep = (message?: AgentMessage): message is AssistantMessage =>
  message?.role === "assistant" &&
  message.stopReason !== "error" &&
  message.stopReason !== "aborted" &&
  !handedOffBy(message);

/** A worker's history may end with its round, and the trunk's lasts as long as the session. */
export function estimateStepsToCome(messages: AgentMessage[], isWorker: boolean): number {
  const lastReport = isWorker
    ? messages.findLastIndex((message) => isStep(message) && message.stopReason === "stop")
    : -1;
  const taken = messages.slice(lastReport + 1).filter((message) => isStep(message) && !isInherited(message));
  return taken.length * STEPS_TO_COME;
}

/** The last `count` steps, the newest first. */
function findSteps(messages: AgentMessage[], count: number): { index: number; response: AssistantMessage }[] {
  const steps = [];
  for (let index = messages.length - 1; index >= 0 && steps.length < count; index--) {
    const response = messages[index];
    if (isStep(response)) steps.push({ index, response });
  }
  return steps;
}

function isWorthIt(
  { sent, model, settings, isWorker }: Situation,
  last: AssistantMessage,
  from: number,
  saving: number,
) {
  const percent = model.contextWindow / 100;
  const isCrowded = last.usage.totalTokens > (settings.compactAt - COMPACTION_MARGIN) * percent;
  if (isCrowded && saving > COMPACTION_MARGIN * percent) return true;
  // Only Anthropic's requests get a mark at the last boundary. A cache that needs one writes all the history again.
  const isMarked = settings.breakpoints && model.api === "anthropic-messages";
  const changed = isMarked || !cachesOnlyAtMarks(model) ? sent.slice(from) : sent;
  const size = convertToLlm(changed).reduce((sum, message) => sum + sizeOf(message), 0);
  return paysToMask(saving, size - saving, estimateStepsToCome(sent, isWorker), ratesOf(model));
}

/** Something else changed the prompt. Left signed, the same thinking would be refused on every later try. */
function wasSignatureRefused(messages: AgentMessage[]): boolean {
  const newest = messages.findLast((message) => message.role === "assistant");
  return refusesSignature(newest) && messages.some(hasThinking);
}

export function planBatch(situation: Situation): MaskBatch | undefined {
  const { stored, sent, masks, settings, save } = situation;
  const { latest } = masks;
  const steps = findSteps(sent, Math.max(settings.keepSteps, MIN_STEPS_APART));
  const [last, kept] = [steps[0]?.response, steps[settings.keepSteps - 1]];
  if (!last) return undefined;
  const madeAfter = keyOf(last);
  if (wasSignatureRefused(sent)) return unsignAll(sent);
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
