// Lets a worker read what an earlier one, or its own last round, left in OpenAI's cache.
// It is off by default: it edits the request, and has met only scripted servers.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { BRIEF_TEXT } from "../config/wording.ts";
import type { Scope } from "../history/scope.ts";
import { isSubscription } from "../host/billing.ts";
import { takesOpenAiMarks } from "../host/cache.ts";
import { asOpenAiPayload, type OpenAiItem } from "../host/payload.ts";

const MAX_KEY_LENGTH = 64;

function markEnd(item: OpenAiItem | undefined): void {
  if (typeof item?.content === "string") item.content = [{ type: "input_text", text: item.content }];
  const last = item?.content?.at(-1);
  if (typeof last === "object") last.prompt_cache_breakpoint = { mode: "explicit" };
}

/** By itself, GPT-5.6 and later keeps only a whole request. This adds the system prompt and inherited history. */
function markSharedStart(input: OpenAiItem[]): void {
  const firstTurn = input.findIndex(({ role }) => role !== "developer" && role !== "system");
  markEnd(input.slice(0, firstTurn).findLast(({ content }) => content));
  markEnd(input.find(({ content }) => Array.isArray(content) && content[0]?.text?.startsWith(BRIEF_TEXT.background)));
}

interface Sharer {
  trunk: ExtensionContext;
  start: { lane?: number };
}

export function shareOpenAiCache(pi: ExtensionAPI, scope: Scope, worker?: Sharer): void {
  pi.on("before_provider_request", (event, ctx) => {
    const { model } = ctx;
    const payload = asOpenAiPayload(event.payload, model);
    if (!model || !payload || !scope.settings(ctx).openAiCache) return undefined;
    // OpenAI keeps the caches of different keys apart, and pi's key is the session's id, which is new in every round.
    if (worker && payload.prompt_cache_key === ctx.sessionManager.getSessionId()) {
      const key = `${worker.start.lane ?? 0}-${worker.trunk.sessionManager.getSessionId()}`;
      payload.prompt_cache_key = key.slice(0, MAX_KEY_LENGTH);
    }
    // With a ChatGPT login, a mark is refused.
    if (payload.input && takesOpenAiMarks(model) && !isSubscription(ctx, model.provider))
      markSharedStart(payload.input);
    return payload;
  });
}
