// What a provider's cache does: how long it holds a prompt, where it can be found again, at what price, and
// whether it still holds what a session last sent.
import type { Api, AssistantMessage, Model } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { cacheRetentionOf, dataOfModel } from "../../host/models.ts";
import { receiptOf } from "../../host/tree.ts";
import { foldPath } from "../../store/history.ts";

type Family = "claude" | "gpt" | "gemini" | "deepseek" | "local" | "unknown";

/** The dollars for a million tokens that are sent again, sent for the first time, or written by the model. */
export interface Rates {
  read: number;
  write: number;
  output: number;
}

interface Profile {
  family: Family;
  /** For a request of so many tokens. */
  ratesAt(tokens: number): Rates;
  /** The size of a request past which it costs at least twice as much. */
  dearAbove: number;
  /** In tokens. No shorter prefix is cached. */
  minPrefix: number;
  lifetimeMs: number;
  /** It holds a prefix only where a request ended or had a mark. Other caches hold every prefix. */
  needsMarks: boolean;
  /** The protocol of the marks that it takes from us. */
  marks?: "anthropic" | "openai";
}

/**
 * For what pi's model data does not say. Lifetimes are in seconds, as usual and with `PI_CACHE_RETENTION=long`.
 * Claude's are exact, and OpenAI's and DeepSeek's the least that their guides give. Google promises none.
 */
const FAMILIES: Record<Family, { minPrefix: number; short: number; long?: number }> = {
  claude: { minPrefix: 512, short: 300, long: 3600 },
  gpt: { minPrefix: 1024, short: 1800 },
  gemini: { minPrefix: 4096, short: 600 },
  deepseek: { minPrefix: 0, short: 7200 },
  // It keeps a prompt until another needs the room.
  local: { minPrefix: 0, short: Number.POSITIVE_INFINITY },
  unknown: { minPrefix: 1024, short: 600 },
};
/** Before GPT-5.6, pi can ask for a day. */
const OLDER_GPT_LONG = 86_400;
/** OpenAI's in-memory cache lasts 5 to 10 minutes. It is Azure's default up to GPT-5.4, and some models have no other. */
const IN_MEMORY_SECONDS = 600;
const UP_TO_GPT_5_4 = /\bgpt-(4|5(?!\.[5-9]))/i;
const ONLY_IN_MEMORY = /\bgpt-(4o|[45](\.[1-4])?-(mini|nano))/i;
/** The smallest prefixes of the Claude models that need more than the newest do. The first match counts. */
const CLAUDE_MIN_PREFIXES: [RegExp, number][] = [
  [/claude-(haiku-4|opus-4[-.][56]\b)/i, 4096],
  [/claude-(opus-4[-.]7\b|mythos-preview|3.*haiku)/i, 2048],
  [/claude-(3|(opus|sonnet)-4|sonnet-5(?![-.][1-9]\b))/i, 1024],
];
/** A cache write that lasts an hour costs this many times the input price. */
const HOUR_WRITE_RATIO = 2;
/**
 * For a model with no prices. These keep Anthropic's ratios, so choices can still be compared, but add up to nothing.
 */
const UNPRICED: Rates = { read: 0.1e-6, write: 1.25e-6, output: 5e-6 };
/** A price rise below this many tokens is ignored: staying under it would leave too little history to work with. */
const LEAST_DEAR_SIZE = 100_000;

const CLAUDE_APIS = ["anthropic-messages", "bedrock-converse-stream"];
/** Gateways serve these over Anthropic's protocol too. */
const OTHER_VENDORS = /kimi|moonshot|minimax|glm|qwen|mimo|grok|llama|mistral|nova|gemma|gpt-oss/i;
const LOCAL_ADDRESS = /^\w+:\/\/(localhost|127\.|10\.|192\.168\.|\[::1\]|[^/:]+\.local\b)/;

/** By the model's vendor, whoever serves it. A proxy may give Claude any name. */
export function vendorOf(api: string, provider: string, id: string): Exclude<Family, "local"> {
  if (/claude/i.test(id)) return "claude";
  if (/\bgpt-\d/i.test(id)) return "gpt";
  if (/gemini/i.test(id) || api.startsWith("google-")) return "gemini";
  if (/deepseek/i.test(`${provider}/${id}`)) return "deepseek";
  // A gateway puts the vendor's name before the id.
  return CLAUDE_APIS.includes(api) && !/^[\w-]+\//.test(id) && !OTHER_VENDORS.test(`${provider}/${id}`)
    ? "claude"
    : "unknown";
}

const keepsLong = (model: Model<Api>): boolean =>
  cacheRetentionOf(model) === "long" && dataOfModel(model).compat?.supportsLongCacheRetention !== false;

/** pi lists the price of a write that lasts five minutes. Undefined unless this model's last an hour. */
export function hourWritePrice(model: Model<Api>, input = model.cost.input): number | undefined {
  return /claude/i.test(model.id) && keepsLong(model) ? input * HOUR_WRITE_RATIO : undefined;
}

export function profileOf(model: Model<Api>): Profile {
  const { api, provider, id, cost } = model;
  const {
    promptCache,
    compat,
    cost: { tiers = [] },
  } = dataOfModel(model);
  const vendor = vendorOf(api, provider, id);
  const family = cost.input === 0 && vendor !== "claude" && LOCAL_ADDRESS.test(model.baseUrl) ? "local" : vendor;
  const chargesForWrites = cost.cacheWrite > cost.input;
  const facts = { ...FAMILIES[family] };
  if (ONLY_IN_MEMORY.test(id)) facts.short = facts.long = IN_MEMORY_SECONDS;
  else if (api.startsWith("azure-") && UP_TO_GPT_5_4.test(id)) facts.short = IN_MEMORY_SECONDS;
  const { minPrefix, short, long = family === "gpt" && !chargesForWrites ? OLDER_GPT_LONG : short } = facts;
  const ascending = tiers.toSorted((a, b) => a.inputTokensAbove - b.inputTokensAbove);
  const dear = ascending.find(
    ({ inputTokensAbove, input }) => inputTokensAbove >= LEAST_DEAR_SIZE && input >= 2 * cost.input,
  );
  // Only GPT-5.6 and later take OpenAI's marks, and only on its own API. Any other model refuses the request.
  const takesOpenAiMarks = api === "openai-responses" && compat?.supportsExplicitPromptCacheMode === true;
  return {
    family,
    ratesAt(tokens) {
      const { input, output, cacheRead, cacheWrite } =
        ascending.findLast((tier) => tokens > tier.inputTokensAbove) ?? cost;
      const write = hourWritePrice(model, input) ?? Math.max(cacheWrite, input);
      return input > 0 ? { read: cacheRead || input, write, output } : UNPRICED;
    },
    dearAbove: dear?.inputTokensAbove ?? Number.POSITIVE_INFINITY,
    minPrefix: CLAUDE_MIN_PREFIXES.find(([name]) => name.test(id))?.[1] ?? minPrefix,
    lifetimeMs: 1000 * (keepsLong(model) ? (promptCache?.long ?? long) : (promptCache?.short ?? short)),
    needsMarks: family === "claude" || chargesForWrites,
    marks: api === "anthropic-messages" ? "anthropic" : takesOpenAiMarks ? "openai" : undefined,
  };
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
  if (now - Math.max(last.timestamp, warmedAt) > profileOf(model).lifetimeMs) return "expired";
  return compactedAt > last.timestamp ? "compaction" : undefined;
}

/** A model's context window, or the size past which its price doubles if that is smaller. */
export const affordableWindow = (model: Model<Api>): number =>
  Math.min(model.contextWindow || Number.POSITIVE_INFINITY, profileOf(model).dearAbove);
