// How a provider keeps a prompt: for how long, at what price, and when pi last renewed it.
import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI, SessionEntry } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";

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

/** The old host bills a write that lasts an hour at the price of five minutes. */
export function priceHourWrites(pi: ExtensionAPI): void {
  if (newHost) return;
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || !message.usage.cacheWrite) return undefined;
    const model = ctx.modelRegistry.find(message.provider, message.model);
    if (!model || pricesOf(model) === model.cost) return undefined;
    const { usage } = message;
    const cacheWrite = (usage.cacheWrite * pricesOf(model).cacheWrite) / 1e6;
    const cost = { ...usage.cost, cacheWrite, total: usage.cost.total - usage.cost.cacheWrite + cacheWrite };
    return { message: { ...message, usage: { ...usage, cost } } };
  });
}

/** The new host stores each request that kept the cache warm, in an entry that the old types lack. */
export function isWarming(entry: SessionEntry): boolean {
  return (entry as { kind?: string }).kind === "cache_warm";
}

/** The latest refresh of a worker's cache between its rounds. Such an entry has the worker's name for its note. */
export function findWarming(entries: SessionEntry[], worker: string): SessionEntry | undefined {
  return entries.findLast((entry) => isWarming(entry) && (entry as { note?: string }).note === worker);
}
