import type { Static } from "@sinclair/typebox";
import type { Settings, Sourced, Tier } from "../contract.ts";
import { type ContextSettings, mergeContext } from "./context.ts";
import { type Layer, loadLayers, type Places } from "./loader.ts";
import { mergeSafety } from "./safety.ts";
import { ROUTING_SCHEMA, SUBAGENT_SCHEMA, TOOLS_SCHEMA } from "./schemas.ts";
import { mergeTools } from "./tools-config.ts";

/** The orchestrator has no use for `context`, so the contract leaves it out. */
export type AllSettings = Settings & { context: ContextSettings };

function mergeRouting(layers: Layer<Static<typeof ROUTING_SCHEMA>>[]): Settings["routing"] {
  function pick(tier: Tier): Sourced<string[]> {
    const winner = layers.filter(({ value }) => value[tier] !== undefined).at(-1);
    const models = [winner?.value[tier] ?? []].flat();
    return { value: models.map((model) => model.trim()), files: winner ? [winner.file] : [] };
  }
  return { low: pick("low"), medium: pick("medium"), high: pick("high") };
}

/** Never throws: what cannot be used is left out, with a message for the user in `problems`. */
export function loadSettings(places: Places): { settings: AllSettings; problems: string[] } {
  const tools = loadLayers("tools.json", TOOLS_SCHEMA, places);
  const routing = loadLayers("model-routing.json", ROUTING_SCHEMA, places);
  const subagent = loadLayers("subagent.json", SUBAGENT_SCHEMA, places);
  const { safety, problems } = mergeSafety(subagent.layers);
  const context = mergeContext(subagent.layers.map(({ value }) => value.context));
  const orchestrator = subagent.layers.findLast(({ value }) => value.orchestrator)?.value.orchestrator;
  return {
    settings: {
      tools: mergeTools(tools.layers),
      routing: mergeRouting(routing.layers),
      ...safety,
      orchestrator,
      context,
    },
    problems: [...tools.problems, ...routing.problems, ...subagent.problems, ...problems],
  };
}
