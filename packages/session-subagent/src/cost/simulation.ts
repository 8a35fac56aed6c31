// A session that never ran, billed by its provider's cache rules. Both estimates are built on it.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { messagesOn } from "../store/history.ts";
import { profileOf } from "./cache/profile.ts";

export type FindModel = (provider: string, id: string) => Model<Api> | undefined;

/** An estimate's dollars, with the entry of the request that they stand for. */
export type OnStep = (entry: SessionEntry, dollars: number) => void;

/** pi's defaults: it compacts this far from the window's end, and keeps this much. */
const RESERVE_TOKENS = 16_384;
const KEPT_TOKENS = 20_000;
const SUMMARY_TOKENS = 1500;
/** pi cuts each tool result for the summary's request. */
const SUMMARISED_SHARE = 0.3;
const HEAD_TOKENS = 2000;
/** What a worker's tools and instructions add to plain pi's. */
export const WORKER_EXTRA_TOKENS = 400;

export const promptOf = ({ usage }: AssistantMessage): number => usage.input + usage.cacheRead + usage.cacheWrite;
export const isBilled = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && promptOf(message) > 0;

export const hasCached = (entries: SessionEntry[]): boolean =>
  messagesOn(entries).some((one) => isBilled(one) && one.usage.cacheRead + one.usage.cacheWrite > 0);

/** One session's history, and what the provider holds of it. */
export class CachedSession {
  size = 0;
  private cached = 0;
  private sentAt = 0;
  private model?: Model<Api>;
  /** False for a provider that has never cached a token of the session. */
  private readonly caches: boolean;

  constructor(caches: boolean) {
    this.caches = caches;
  }

  isWarm(model: Model<Api>, at: number): boolean {
    return this.model?.id === model.id && at - this.sentAt <= profileOf(model).lifetimeMs;
  }

  /** The dollars of a request with the whole history. Its response joins the history. */
  send(model: Model<Api>, at: number, output: number): number {
    const { ratesAt, minPrefix } = profileOf(model);
    const rates = { ...ratesAt(this.size), ...(!this.caches && { read: model.cost.input, write: model.cost.input }) };
    let dollars = 0;
    if (this.size > model.contextWindow - RESERVE_TOKENS && this.size > 2 * KEPT_TOKENS) {
      dollars += SUMMARISED_SHARE * (this.size - KEPT_TOKENS) * model.cost.input + SUMMARY_TOKENS * rates.output;
      [this.size, this.cached] = [HEAD_TOKENS + KEPT_TOKENS + SUMMARY_TOKENS, 0];
    }
    const read = this.isWarm(model, at) && this.cached >= minPrefix ? Math.min(this.cached, this.size) : 0;
    dollars += read * rates.read + (this.size - read) * rates.write + output * rates.output;
    [this.cached, this.sentAt, this.model] = [this.size, at, model];
    this.size += output;
    return model.cost.input > 0 ? dollars / 1e6 : 0;
  }

  /** The dollars of keeping the cache warm once. */
  refresh(at: number): number {
    if (!this.model || !this.isWarm(this.model, at)) return 0;
    this.sentAt = at;
    return (this.cached * profileOf(this.model).ratesAt(this.cached).read) / 1e6;
  }
}
