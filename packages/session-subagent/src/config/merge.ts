// The user's files and the project's, merged into one set of settings.

import type { Static } from "@sinclair/typebox";
import type { Limits, Role, Settings, Sourced, Tier } from "../contract.ts";
import { type Layer, loadLayers } from "./loader.ts";
import type { Places } from "./places.ts";
import { loadRoles } from "./role-files.ts";
import {
  type ContextSettings,
  DEFAULT_LIMITS,
  mergeContext,
  ROUTING_SCHEMA,
  SUBAGENT_SCHEMA,
  TOOLS_SCHEMA,
} from "./schemas.ts";
import { mergeTools } from "./tools.ts";

type Safety = Pick<Settings, "limits" | "readOnly" | "sandboxNetwork" | "excludeExtensions">;

export function mergeSafety(layers: Layer<Static<typeof SUBAGENT_SCHEMA>>[]): { safety: Safety; problems: string[] } {
  const user = layers.find(({ scope }) => scope === "user");
  const project = layers.find(({ scope }) => scope === "project");
  const { limits, readOnly, sandboxNetwork = false, excludeExtensions = [] } = user?.value ?? {};
  const safety: Safety = {
    limits: { ...DEFAULT_LIMITS, ...limits },
    readOnly: { value: [readOnly ?? "auto"], files: user && readOnly ? [user.file] : [] },
    sandboxNetwork,
    excludeExtensions: excludeExtensions.map((name) => name.trim()),
  };
  if (!project) return { safety, problems: [] };

  const refused: string[] = [];
  const { value, file } = project;
  for (const name of Object.keys(DEFAULT_LIMITS) as (keyof Limits)[]) {
    const limit = value.limits?.[name] ?? safety.limits[name];
    if (limit > safety.limits[name]) refused.push(`limits.${name}`);
    else safety.limits[name] = limit;
  }
  if (value.readOnly && !safety.readOnly.value.includes(value.readOnly)) {
    if (value.readOnly === "prompt") refused.push("readOnly");
    else
      safety.readOnly = { value: [...safety.readOnly.value, value.readOnly], files: [...safety.readOnly.files, file] };
  }
  if (value.sandboxNetwork && !sandboxNetwork) refused.push("sandboxNetwork");
  safety.sandboxNetwork &&= value.sandboxNetwork ?? true;
  if (value.excludeExtensions) refused.push("excludeExtensions");
  const explain = (key: string): string => `${file}: "${key}" is ignored: only your own subagent.json can loosen it.`;
  return { safety, problems: refused.map(explain) };
}

/** The orchestrator has no use for these, so the contract leaves them out. */
export type AllSettings = Settings & { context: ContextSettings; checkFile?: string };

function mergeRouting(layers: Layer<Static<typeof ROUTING_SCHEMA>>[]): Settings["routing"] {
  function pick(tier: Tier): Sourced<string[]> {
    const winner = layers.filter(({ value }) => value[tier] !== undefined).at(-1);
    const models = [winner?.value[tier] ?? []].flat();
    return { value: models.map((model) => model.trim()), files: winner ? [winner.file] : [] };
  }
  return { low: pick("low"), medium: pick("medium"), high: pick("high") };
}

/**
 * What is read of an untrusted project's subagent.json: the keys that `mergeSafety` never lets a project loosen.
 * Every other key waits for trust.
 */
function keepRestrictions(layer: Layer<Static<typeof SUBAGENT_SCHEMA>>): typeof layer {
  const { limits, readOnly, sandboxNetwork, excludeExtensions } = layer.value;
  return layer.isUntrusted ? { ...layer, value: { limits, readOnly, sandboxNetwork, excludeExtensions } } : layer;
}

/** Never throws: what cannot be used is left out, with a message for the user in `problems`. */
export function loadSettings(places: Places): { settings: AllSettings; problems: string[] } {
  const tools = loadLayers("tools.json", TOOLS_SCHEMA, places);
  const routing = loadLayers("model-routing.json", ROUTING_SCHEMA, places);
  const subagent = loadLayers("subagent.json", SUBAGENT_SCHEMA, places);
  const layers = subagent.layers.map(keepRestrictions);
  const { safety, problems } = mergeSafety(layers);
  const context = mergeContext(layers.map(({ value }) => value.context));
  const withCheck = layers.findLast(({ value }) => value.check);
  const orchestrator = layers.findLast(({ value }) => value.orchestrator)?.value.orchestrator;
  return {
    settings: {
      tools: mergeTools(tools.layers),
      routing: mergeRouting(routing.layers.filter(({ isUntrusted }) => !isUntrusted)),
      ...safety,
      check: withCheck?.value.check?.trim(),
      checkFile: withCheck?.file,
      orchestrator: orchestrator === "on" ? "strict" : orchestrator,
      context,
    },
    problems: [...tools.problems, ...routing.problems, ...subagent.problems, ...problems],
  };
}

export interface Configuration {
  settings: AllSettings;
  roles: Role[];
  problems: string[];
}

export function loadConfiguration(places: Places): Configuration {
  const { settings, problems } = loadSettings(places);
  const found = loadRoles(places);
  return { settings, roles: found.roles, problems: [...problems, ...found.problems] };
}
