// Turns the settings into each tier's models, and a task into the models to try for it.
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
import { classifyTask } from "./tier.ts";

export interface Catalogue {
  trunk: Model<Api> | undefined;
  /** Finds any model that pi knows, or says why not. If the model has no credentials, the spawn tool tries the next. */
  findModel(name: string): ModelChoice | string;
  /** The models that have credentials. */
  usable: Model<Api>[];
}

export interface TierModels {
  choices: ModelChoice[];
  /** Where the choices come from. */
  by: "file" | "cap" | Detected["by"];
  /** One message for each name that was skipped. */
  problems: string[];
}

export type Tiers = Record<Tier, TierModels>;

export function nameModel(model: Model<Api>): string {
  return `${model.provider}/${model.id}`;
}

/** Two tiers may differ by their thinking level alone. */
export const nameChoice = ({ model, thinkingLevel }: ModelChoice): string =>
  `${nameModel(model)}:${thinkingLevel ?? ""}`;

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
    const names = ladder.map(nameChoice);
    const isNew = ({ model }: ModelChoice): boolean => ladder.every((one) => nameModel(one.model) !== nameModel(model));
    return [
      ...ladder.filter((choice, index) => names.indexOf(nameChoice(choice)) === index),
      ...lastResort.filter(isNew),
    ];
  };
}

function resolveTier(tier: Tier, { value, files }: Sourced<string[]>, catalogue: Catalogue): TierModels {
  const choices: ModelChoice[] = [];
  const problems: string[] = [];
  for (const name of value) {
    const parsed = catalogue.findModel(name);
    if (typeof parsed !== "string") choices.push(parsed);
    else problems.push(`${files.at(-1)}: skipped ${JSON.stringify(name)} in "${tier}": ${parsed}.`);
  }
  if (choices.length > 0) return { choices, by: "file", problems };
  if (!catalogue.trunk) return { choices, by: "trunk", problems };
  const { model, by } = detectModel(tier, catalogue.trunk, catalogue.usable);
  return { choices: [{ model }], by, problems };
}
