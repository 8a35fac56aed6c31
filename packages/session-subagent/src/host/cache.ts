// How long a provider keeps a prompt, and when pi last renewed it.
import type { Api, Model } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";

/** In seconds. Anthropic's are exact; OpenAI keeps a prompt for five to ten minutes, or on request for a day. */
const LIFETIMES = { anthropic: { short: 300, long: 3600 }, other: { short: 600, long: 86_400 } };

export function cacheLifetimeMs(model: Model<Api>): number {
  const retention = process.env.PI_CACHE_RETENTION === "long" ? "long" : "short";
  const isAnthropic = model.api === "anthropic-messages" || /claude/i.test(model.id);
  // Only the new host's models declare it.
  const declared = (model as { promptCache?: Record<string, number> }).promptCache?.[retention];
  return 1000 * (declared ?? LIFETIMES[isAnthropic ? "anthropic" : "other"][retention]);
}

/** The new host stores each request that kept the cache warm, in an entry that the old types lack. */
export function isWarming(entry: SessionEntry): boolean {
  return (entry as { kind?: string }).kind === "cache_warm";
}
