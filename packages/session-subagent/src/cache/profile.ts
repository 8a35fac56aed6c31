// What a provider's cache does: how long it holds a prompt, where it can be found again, at what price, and
// whether it still holds what a session last sent.
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { foldPath } from "../branch/history.ts";
import { receiptOf } from "../host/tree.ts";

/** In seconds. Claude's are exact, and OpenAI's the least that its guide gives. The rest promise none. */
const LIFETIMES = {
  claude: { short: 300, long: 3600 },
  gpt: { short: 1800, long: 1800 },
  /** Before GPT-5.6, pi can ask for a day. */
  olderGpt: { short: 1800, long: 86_400 },
  other: { short: 600, long: 600 },
};
/** Against the input price. */
const HOUR_WRITE_RATIO = 2;

/** The old host's types lack some of these. */
interface CacheTraits {
  promptCache?: Record<string, number>;
  compat?: { supportsLongCacheRetention?: boolean; supportsExplicitPromptCacheMode?: boolean };
}

const traitsOf = (model: Model<Api>): CacheTraits => model as CacheTraits;
const isClaude = ({ id }: Model<Api>): boolean => /claude/i.test(id);
/** Such a cache holds a prefix only where a request marked its end. The others hold every prefix. */
const chargesForWrites = ({ cost }: Model<Api>): boolean => cost.cacheWrite > cost.input;

function retentionOf(model: Model<Api>): "short" | "long" {
  const canBeLong = traitsOf(model).compat?.supportsLongCacheRetention !== false;
  return canBeLong && process.env.PI_CACHE_RETENTION === "long" ? "long" : "short";
}

function familyOf(model: Model<Api>): keyof typeof LIFETIMES {
  if (model.api === "anthropic-messages" || isClaude(model)) return "claude";
  if (!/\bgpt-\d/i.test(model.id)) return "other";
  return chargesForWrites(model) ? "gpt" : "olderGpt";
}

export function cacheLifetimeMs(model: Model<Api>): number {
  const retention = retentionOf(model);
  return 1000 * (traitsOf(model).promptCache?.[retention] ?? LIFETIMES[familyOf(model)][retention]);
}

export const cachesOnlyAtMarks = (model: Model<Api>): boolean =>
  model.api === "anthropic-messages" || chargesForWrites(model);

/** GPT-5.6 and later, on OpenAI's own API. Any other model refuses the request. */
export const takesOpenAiMarks = (model: Model<Api>): boolean =>
  model.api === "openai-responses" && traitsOf(model).compat?.supportsExplicitPromptCacheMode === true;

/** pi lists the price of a write that lasts five minutes. */
export function pricesOf(model: Model<Api>): Model<Api>["cost"] {
  const { cost } = model;
  return isClaude(model) && retentionOf(model) === "long"
    ? { ...cost, cacheWrite: cost.input * HOUR_WRITE_RATIO }
    : cost;
}

/** Anthropic's ratios, at next to nothing, stand in for a model with no prices. */
const UNPRICED: Rates = { read: 0.1e-6, write: 1.25e-6, output: 5e-6 };

/** The dollars for a million tokens that are sent again, sent for the first time, or written by the model. */
export interface Rates {
  read: number;
  write: number;
  output: number;
}

export function ratesOf(model: Model<Api>): Rates {
  const { input, output, cacheRead, cacheWrite } = pricesOf(model);
  return input > 0 ? { read: cacheRead || input, write: Math.max(cacheWrite, input), output } : UNPRICED;
}

/** The new host stores each request that kept a cache warm. */
export const isWarming = (entry: SessionEntry): boolean => receiptOf(entry).kind === "cache_warm";

/** The latest refresh of a worker's cache between its rounds. Such an entry has the worker's name for its note. */
export function findWarming(entries: SessionEntry[], worker: string): SessionEntry | undefined {
  return entries.findLast((entry) => isWarming(entry) && receiptOf(entry).note === worker);
}

/** When a session's history was last compacted, and its cache last refreshed. */
interface CacheEvents {
  compactedAt: number;
  warmedAt: number;
}

const noEvents = (): CacheEvents => ({ compactedAt: 0, warmedAt: 0 });

function addEvent(events: CacheEvents, entry: SessionEntry): CacheEvents {
  if (entry.type === "compaction") events.compactedAt = Date.parse(entry.timestamp);
  if (isWarming(entry)) events.warmedAt = Date.parse(entry.timestamp);
  return events;
}

export const cacheEventsOn = foldPath(noEvents, addEvent);
export const cacheEventsIn = (path: SessionEntry[]): CacheEvents => path.reduce(addEvent, noEvents());

/** Why `model` holds nothing, at the time `now`, of the request that got the response `last`. Undefined if it is warm. */
export function findLoss(
  last: AssistantMessage,
  { compactedAt, warmedAt }: CacheEvents,
  model: Model<Api>,
  now = Date.now(),
): "model" | "expired" | "compaction" | undefined {
  if (last.provider !== model.provider || last.model !== model.id) return "model";
  if (now - Math.max(last.timestamp, warmedAt) > cacheLifetimeMs(model)) return "expired";
  return compactedAt > last.timestamp ? "compaction" : undefined;
}
