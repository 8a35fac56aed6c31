import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import {
  type ModelChoice,
  type Router,
  type Settings,
  type Sourced,
  TIERS,
  type Tier,
} from "../../session-subagent/src/contract.ts";
import { type Detected, detectModel, isDearer } from "./detect.ts";
import { THINKING_LEVELS } from "./host/thinking.ts";
import { classifyTask } from "./tier.ts";

export interface Catalogue {
  trunk: Model<Api> | undefined;
  /** A file may name a model that has no credentials: the spawn tool falls back from it. */
  all: Model<Api>[];
  usable: Model<Api>[];
}

export interface TierModels {
  choices: ModelChoice[];
  by: "file" | "cap" | Detected["by"];
  /** One message for each name that was skipped. */
  problems: string[];
}

export type Tiers = Record<Tier, TierModels>;

export function nameModel(model: Model<Api>): string {
  return `${model.provider}/${model.id}`;
}

export function resolveTiers(routing: Settings["routing"], catalogue: Catalogue): Tiers {
  const resolve = (tier: Tier): TierModels => resolveTier(tier, routing[tier], catalogue);
  return { low: resolve("low"), medium: resolve("medium"), high: resolve("high") };
}

/** Gives each tier above `max` that tier's models. */
export function capTiers(tiers: Tiers, max: Tier = "high"): Tiers {
  const cap = (tier: Tier): TierModels =>
    TIERS.indexOf(tier) > TIERS.indexOf(max) ? { ...tiers[max], by: "cap", problems: [] } : tiers[tier];
  return { low: cap("low"), medium: cap("medium"), high: cap("high") };
}

/**
 * Routes to the tier's models, then to those of the tiers above, then to the trunk's, unless that is over the cap.
 * A tier that the user has `pinned` holds whatever the task or the trunk asks for.
 */
export function createRouter(tiers: Tiers, trunk: Model<Api> | undefined, pinned?: Tier): Router {
  const top = tiers.high.by === "cap" ? tiers.high.choices[0]?.model : undefined;
  const lastResort: ModelChoice[] = trunk && !(top && isDearer(trunk, top)) ? [{ model: trunk }] : [];
  return (task, tier) => {
    const ladder = TIERS.slice(TIERS.indexOf(pinned ?? tier ?? classifyTask(task))).flatMap((name) =>
      tiers[name].choices.map((choice): ModelChoice => ({ ...choice, tier: name })),
    );
    const choices = [...ladder, ...lastResort];
    const names = choices.map(({ model }) => nameModel(model));
    return choices.filter(({ model }, index) => names.indexOf(nameModel(model)) === index);
  };
}

/** Reads `provider/id[:thinking-level]`. Returns the model, or why there is none. */
export function parseModelName(name: string, models: Model<Api>[]): ModelChoice | string {
  const find = (wanted: string): Model<Api> | undefined =>
    models.find((model) => nameModel(model) === wanted) ??
    models.find((model) => nameModel(model).toLowerCase() === wanted.toLowerCase());
  const text = name.trim();
  // An id can hold a colon itself, as on Bedrock and OpenRouter.
  const whole = find(text);
  if (whole) return { model: whole };

  const [, head = "", suffix = ""] = /^(.*):([^:]*)$/.exec(text) ?? [];
  const model = find(head);
  const level = suffix.toLowerCase();
  if (model && THINKING_LEVELS.includes(level)) return { model, thinkingLevel: level as ThinkingLevel };
  if (model) return `the thinking level is not one of ${THINKING_LEVELS.join(", ")}`;
  if (!text.includes("/")) return "a model is written as provider/id";
  const [provider = ""] = text.toLowerCase().split("/");
  if (!models.some((known) => known.provider.toLowerCase() === provider)) return "pi knows no such provider";
  return "the provider has no such model (see pi --list-models)";
}

function resolveTier(tier: Tier, { value, files }: Sourced<string[]>, catalogue: Catalogue): TierModels {
  const choices: ModelChoice[] = [];
  const problems: string[] = [];
  for (const name of value) {
    const parsed = parseModelName(name, catalogue.all);
    if (typeof parsed !== "string") choices.push(parsed);
    else problems.push(`${files.at(-1)}: skipped ${JSON.stringify(name)} in "${tier}": ${parsed}.`);
  }
  if (choices.length > 0) return { choices, by: "file", problems };
  if (!catalogue.trunk) return { choices, by: "trunk", problems };
  const { model, by } = detectModel(tier, catalogue.trunk, catalogue.usable);
  return { choices: [{ model }], by, problems };
}
