// Whether a response missed the cache, why, and at what price. The usage shows a miss, so no history is compared.

import { createHash } from "node:crypto";
import type { Api, AssistantMessage, Model, Usage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, SessionEntry } from "@mariozechner/pi-coding-agent";
import { headOf, onFinalPayload } from "../../host/payload.ts";
import { keepsCacheThroughEffort } from "../../host/session.ts";
import { type Activity, type CacheNote, ENTRY, FORMAT_VERSION, type Head, type Miss } from "../../store/format.ts";
import { foldPath } from "../../store/history.ts";
import { cacheNoteIn, maskIn, outcomeIn } from "../../store/reader.ts";
import { findLoss, isWarming, profileOf } from "./profile.ts";

/** A smaller shortfall is no miss, since providers round down what they cache. */
const MIN_TOKENS = 1024;
/** A cache that reports no writes grows in steps: GPT-5.5's are 2,048 tokens, and Gemini Pro's first is 4,096. */
const STEP_TOKENS = 4096;

/** What a path of the session has left in the cache. */
interface Cached {
  last?: AssistantMessage;
  head?: Head;
  renewedAt: number;
  /** What was done to the history since `last`. */
  edit?: "compaction" | "masking";
  /** The thinking level now, and when `last` was requested. */
  level?: string;
  lastLevel?: string;
  /** The providers that have reported caching. */
  providers: Set<string>;
}

export const nothingCached = (): Cached => ({ renewedAt: 0, providers: new Set() });

const sentIn = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

/** A refused request has no usage, and nor has a response that a worker inherited. */
function usesCache({ provider, usage }: AssistantMessage, { providers }: Cached): boolean {
  return usage.cacheRead + usage.cacheWrite > 0 || (usage.input > 0 && providers.has(provider));
}

export function noteEntry(cached: Cached, entry: SessionEntry): void {
  if (entry.type === "message") {
    const { message } = entry;
    if (message.role !== "assistant" || !message.usage || sentIn(message.usage) === 0) return;
    if (usesCache(message, cached)) cached.providers.add(message.provider);
    Object.assign(cached, { last: message, renewedAt: message.timestamp, edit: undefined, lastLevel: cached.level });
  } else if (entry.type === "compaction") cached.edit = "compaction";
  else if (entry.type === "thinking_level_change") cached.level = entry.thinkingLevel;
  else if (isWarming(entry)) cached.renewedAt = Date.parse(entry.timestamp);
  else if (maskIn(entry)) cached.edit ??= "masking";
  else cached.head = cacheNoteIn(entry)?.head ?? cached.head;
}

/** If several causes apply, names the one that loses the most, since the others then make no difference. */
function causeOf(cached: Cached, reply: AssistantMessage, head: Head | undefined, model: Model<Api>): Miss["cause"] {
  const loss =
    cached.last && findLoss(cached.last, { compactedAt: 0, warmedAt: cached.renewedAt }, model, reply.timestamp);
  if (loss) return loss;
  const changed = (["tools", "system"] as const).find(
    (part) => head && cached.head && head[part] !== cached.head[part],
  );
  const isNewLevel = cached.level !== cached.lastLevel && !keepsCacheThroughEffort(model);
  return changed ?? (isNewLevel ? "thinking" : cached.edit) ?? "history";
}

/** What a miss cost beyond a hit. Missed tokens come first in the prompt, so they are priced as cache writes first. */
function priceOf(tokens: number, { input, cacheRead, cacheWrite, cost }: Usage, model: Model<Api>): number {
  const written = Math.min(tokens, cacheWrite);
  const paid = (written * cost.cacheWrite) / (cacheWrite || 1) + ((tokens - written) * cost.input) / (input || 1);
  const hitPrice = cacheRead > 0 ? cost.cacheRead / cacheRead : profileOf(model).ratesAt(input + cacheWrite).read / 1e6;
  return Math.max(0, paid - tokens * hitPrice);
}

export function findMiss(
  cached: Cached,
  reply: AssistantMessage,
  head: Head | undefined,
  model: Model<Api>,
): Omit<Miss, "session"> | undefined {
  const { last, providers } = cached;
  if (!last || !providers.has(last.provider) || !usesCache(reply, cached)) return undefined;
  // A provider that reports its writes has cached nothing beyond them.
  const held = sentIn(last.usage) - (last.usage.cacheWrite > 0 ? last.usage.input : 0);
  const tokens = Math.min(held, sentIn(reply.usage)) - reply.usage.cacheRead;
  if (tokens < MIN_TOKENS || held < profileOf(model).minPrefix) return undefined;
  const [cause, cost] = [causeOf(cached, reply, head, model), priceOf(tokens, reply.usage, model)];
  if (cause === "history" && last.usage.cacheWrite + reply.usage.cacheWrite === 0 && tokens < STEP_TOKENS)
    return undefined;
  return { at: reply.timestamp, model: `${reply.provider}/${reply.model}`, cause, tokens, cost };
}

/** Oldest first. A worker's are on its branch, in its result, or both. */
export function listMisses(entries: SessionEntry[], live: { activity: Activity }[]): Miss[] {
  const all = [
    ...entries.flatMap((entry) => cacheNoteIn(entry)?.miss ?? outcomeIn(entry)?.misses ?? []),
    ...live.flatMap(({ activity }) => activity.misses ?? []),
  ];
  return [...new Map(all.map((miss) => [`${miss.session} ${miss.at}`, miss])).values()].sort((a, b) => a.at - b.at);
}

const DIGEST_LENGTH = 12;
/**
 * Cache marks are cut from the text before it is hashed, since they can move without causing a miss. Dropping them with
 * a replacer function would make `stringify` several times slower.
 */
const MARK = /,"cache_control":\{[^{}]*\}/g;

interface Watched {
  start: { worker: string };
  activity: Activity;
  parent?: Watched;
}

function digest(part: unknown): string {
  const text = JSON.stringify(part ?? null).replace(MARK, "");
  return createHash("sha256").update(text).digest("base64url").slice(0, DIGEST_LENGTH);
}

export function digestHead(payload: unknown): Head {
  const { tools, system } = headOf(payload);
  return { tools: digest(tools), system: digest(system) };
}

const cachedOn = foldPath(nothingCached, noteEntry);

export function watchMisses(pi: ExtensionAPI, round?: Watched): void {
  let head: Head | undefined;
  onFinalPayload(pi, (payload) => {
    head = digestHead(payload);
  });
  // pi stores the response after this hook, so the path still ends with the one before.
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    const cached = cachedOn(ctx.sessionManager);
    if (!usesCache(message, cached)) return;
    const model = ctx.model?.id === message.model ? ctx.model : ctx.modelRegistry.find(message.provider, message.model);
    const found = model && findMiss(cached, message, head, model);
    const miss = found && { ...found, session: round?.start.worker ?? "trunk" };
    const isNewHead = head && (head.tools !== cached.head?.tools || head.system !== cached.head.system);
    if (miss || isNewHead) pi.appendEntry<CacheNote>(ENTRY.cache, { version: FORMAT_VERSION, head, miss });
    for (let holder = round; miss && holder; holder = holder.parent) {
      holder.activity.misses = [...(holder.activity.misses ?? []), miss];
    }
  });
}
