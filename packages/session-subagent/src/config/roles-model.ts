// Which model a role's `model` means.
import type { Api, Model } from "@mariozechner/pi-ai";
import { type ModelChoice, TIERS, type Tier } from "../contract.ts";

const FAMILIES: Record<Tier, string> = { low: "haiku", medium: "sonnet", high: "opus" };
const WITH_LEVEL = /^(.+):(off|minimal|low|medium|high|xhigh)$/;

export interface Available {
  /** Of the session that spawns. */
  own?: Model<Api>;
  /** The tiers' models. */
  routed: ModelChoice[];
  usable: Model<Api>[];
}

export interface RoleModel {
  choice?: ModelChoice;
  /** To fall back to. */
  tier?: Tier;
  isMissing: boolean;
}

/** "4.5" for claude-sonnet-4-5-20250929. */
const versionOf = ({ id }: Model<Api>): string =>
  id
    .match(/\b\d\d?\b/g)
    ?.slice(0, 2)
    .join(".") ?? "";

/** An alias stays with the providers that the user works with, and with their region on Bedrock. */
function findByAlias(alias: string, { own, routed, usable }: Available): ModelChoice | undefined {
  const fits = usable.filter(({ id }) => id.toLowerCase().includes(alias));
  const chosen = routed.find(({ model }) =>
    fits.some(({ provider, id }) => provider === model.provider && id === model.id),
  );
  if (chosen) return chosen;
  const prefix = /^(.*)claude/.exec(own?.id ?? "")?.[1] ?? "";
  const [model] = fits
    .filter(({ provider, id }) => provider === own?.provider && id.startsWith(prefix))
    .sort((a, b) => versionOf(b).localeCompare(versionOf(a), "en", { numeric: true }) || a.id.length - b.id.length);
  return model && { model };
}

function findById(name: string, { own, usable }: Available): ModelChoice | undefined {
  const bare = usable.filter(({ id }) => id.toLowerCase() === name);
  const model =
    bare.find(({ provider }) => provider === own?.provider) ??
    usable.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === name) ??
    bare[0];
  return model && { model };
}

export function resolveRoleModel(written: string, available: Available): RoleModel {
  const name = written.toLowerCase();
  if (name === "inherit") return { choice: available.own && { model: available.own }, isMissing: false };
  const named = TIERS.find((tier) => tier === name);
  if (named) return { tier: named, isMissing: false };
  const [, id = name, level] = WITH_LEVEL.exec(name) ?? [];
  const tier = TIERS.find((one) => id.includes(FAMILIES[one]));
  const found = tier && FAMILIES[tier] === id ? findByAlias(id, available) : findById(id, available);
  const choice = found && level ? { ...found, thinkingLevel: level as ModelChoice["thinkingLevel"] } : found;
  return { choice, tier, isMissing: !choice };
}
