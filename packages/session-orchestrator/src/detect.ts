// Picks a model for a tier that model-routing.json leaves empty.
import type { Api, Model } from "@mariozechner/pi-ai";
import { TIERS, type Tier } from "../../session-subagent/src/contract.ts";

export interface Detected {
  model: Model<Api>;
  by: "name" | "price" | "trunk";
}

const NAMES: Record<Tier, RegExp> = { high: /\bopus\b/, medium: /\bsonnet\b/, low: /\bhaiku\b/ };

/** OpenRouter's "anthropic/", or Bedrock's region and vendor, "eu.anthropic.". */
const PREFIX = /^(?:.*\/|(?:[a-z-]+\.)+)/;
const FREE_OR_BATCH = /:(?:free|batch)$|-batch$/;
/** Tells vendors apart where a provider lists several with no prefix. Versions compare only within a family. */
const FAMILY =
  /^o(?=\d)|\b(?:claude|gpt|gemini|gemma|grok|deepseek|qwen|kimi|glm|minimax|llama|mistral|nova|mimo|hy(?=\d))/;
const DATE = /[-@](?:20\d\d-\d\d-\d\d|\d\d-20\d\d|\d\d-\d\d(?!\w)|\d{4,})/g;
/** "4-5", "4.5" or "4", but not a parameter count such as "70b". */
const VERSION = /(?<![\d.])(\d{1,2})(?:[.-](\d{1,2}))?(?![\db]|\.\d)/;

/** Cheap for a reason other than size: made for another job, a passing preview, or paid for with the user's data. */
const SPECIAL =
  /preview-\d|audio|image|banana|tts|live|realtime|omni|vision|embed|search|robotics|computer|guard|moderation|cyber|healthcare|legal|customtools|contributor|voxtral|pixtral|\b(?:vl|[\d.]+v|chat|exp|oss|auto|router)\b/;
/** Under 20 billion parameters. */
const TINY = /-[er]?1?\d(?:\.\d)?b\b/;
const SMALL = /\b(?:mini|nano|micro|lite|small|luna)\b/;
const MIN_WINDOW = 128_000;

/** A step down must save enough to be worth a weaker model, as from an opus to a sonnet. */
const MAX_STEP_SHARE = 0.6;
/** Far below the trunk's price, a model is too weak for ordinary work. */
const MIN_MEDIUM_SHARE = 0.1;

/**
 * Picks among the models of the trunk's provider, vendor and region: by name, then by price, and otherwise the trunk's
 * own. It never picks one that costs more than the trunk's.
 */
export function detectModel(tier: Tier, trunk: Model<Api>, usable: Model<Api>[]): Detected {
  // A router makes its own choice.
  if (isRouter(trunk)) return { model: trunk, by: "trunk" };
  const relatives = usable.filter((model) => isRelative(model, trunk) && !isRouter(model));
  const named = pickByName(tier, trunk, relatives);
  // A subscription lists no prices, and there the name alone says which model uses more of it.
  const isAbove = TIERS.slice(0, TIERS.indexOf(tier)).some((lower) => NAMES[lower].test(readName(trunk)));
  if (named && (isAbove || isDearer(named, trunk))) return { model: trunk, by: "trunk" };
  if (named && !(tier === "high" && isDearer(trunk, named))) return { model: named, by: "name" };
  const priced = pickByPrice(tier, trunk, relatives);
  return priced ? { model: priced, by: "price" } : { model: trunk, by: "trunk" };
}

export function isDearer(a: Model<Api>, b: Model<Api>): boolean {
  return sumPrice(a) > sumPrice(b);
}

const isRouter = ({ api }: Model<Api>): boolean => api === "pi-virtual";

function isRelative(model: Model<Api>, trunk: Model<Api>): boolean {
  if (model.provider !== trunk.provider || FREE_OR_BATCH.test(model.id)) return false;
  return readPrefix(model) === readPrefix(trunk) && readVariant(model) === readVariant(trunk);
}

function pickByName(tier: Tier, trunk: Model<Api>, relatives: Model<Api>[]): Model<Api> | undefined {
  if (!["claude", ""].includes(readFamily(trunk))) return undefined;
  const named = relatives.filter((model) => NAMES[tier].test(readName(model)));
  // Among equals, the shortest id is the plain model, not a dated snapshot or a "-fast" edition.
  const [newest] = named.sort((a, b) => readVersion(b) - readVersion(a) || a.id.length - b.id.length);
  const trunkFits = NAMES[tier].test(readName(trunk)) && (!newest || readVersion(trunk) >= readVersion(newest));
  return trunkFits ? trunk : newest;
}

function pickByPrice(tier: Tier, trunk: Model<Api>, relatives: Model<Api>[]): Model<Api> | undefined {
  // The high tier may cost neither less nor more than the trunk's model, so price has nothing to choose.
  if (tier === "high") return undefined;
  const family = relatives.filter((model) => readFamily(model) === readFamily(trunk));
  // A name with no version, such as gemini-flash-latest, stands for a current model.
  const generation = Math.floor(readVersion(trunk) || (readFamily(trunk) ? Math.max(...family.map(readVersion)) : 0));
  const fit = family.filter((model) => readVersion(model) >= generation && canStandIn(model, trunk));
  const strong = fit.filter(
    (model) => !SMALL.test(readName(model)) && sumPrice(model) >= sumPrice(trunk) * MIN_MEDIUM_SHARE,
  );
  const medium = stepDown(trunk, strong);
  return tier === "medium" ? medium : (stepDown(medium ?? trunk, fit) ?? medium);
}

function canStandIn(model: Model<Api>, trunk: Model<Api>): boolean {
  const name = readName(model);
  return (
    model.cost.input > 0 &&
    model.cost.input <= trunk.cost.input &&
    model.cost.output <= trunk.cost.output &&
    model.contextWindow >= Math.min(MIN_WINDOW, trunk.contextWindow) &&
    (model.reasoning || !trunk.reasoning) &&
    trunk.input.every((kind) => model.input.includes(kind)) &&
    !SPECIAL.test(name) &&
    !TINY.test(name)
  );
}

/** The newest model that is clearly cheaper than `from`; of one version, the nearest in price. */
function stepDown(from: Model<Api>, models: Model<Api>[]): Model<Api> | undefined {
  return models
    .filter((model) => sumPrice(model) <= sumPrice(from) * MAX_STEP_SHARE)
    .sort((a, b) => readVersion(b) - readVersion(a) || sumPrice(b) - sumPrice(a) || a.id.length - b.id.length)[0];
}

/** A router lists a negative price where it has none. */
export function sumPrice(model: Model<Api>): number {
  return Math.max(0, model.cost.input + model.cost.output);
}

function readPrefix(model: Model<Api>): string {
  return PREFIX.exec(model.id)?.[0] ?? "";
}

function readName(model: Model<Api>): string {
  return model.id.replace(PREFIX, "").toLowerCase();
}

/** A way of serving that the user chose, such as ":tee" or ":thinking". */
function readVariant(model: Model<Api>): string {
  return /:[a-z]+$/.exec(model.id.replace(FREE_OR_BATCH, ""))?.[0] ?? "";
}

function readFamily(model: Model<Api>): string {
  return FAMILY.exec(readName(model))?.[0] ?? "";
}

/** 4.5 reads as 4.05, so that 4.10 follows 4.9. An id such as deepseek-flash has its version only in its name. */
function readVersion(model: Model<Api>): number {
  const [, major = 0, minor = 0] =
    VERSION.exec(readName(model).replace(DATE, "")) ?? VERSION.exec(model.name ?? "") ?? [];
  return Number(major) + Number(minor) / 100;
}
