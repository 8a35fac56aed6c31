// A session's settings: the user's and the project's merged, read once, with each problem told once.

import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";
import type { Static } from "@sinclair/typebox";
import type { Grant, Limits, Role, Saved, Settings, SettingsScope, Sourced, Tier } from "../contract.ts";
import { host, notify } from "../host/current.ts";
import { type Layer, loadLayers, type Places } from "./loader.ts";
import { loadRoles } from "./role-files.ts";
import {
  type ContextSettings,
  DEFAULT_LIMITS,
  mergeContext,
  ROUTING_SCHEMA,
  SUBAGENT_SCHEMA,
  TOOLS_SCHEMA,
} from "./schemas.ts";
import { findUnknownRules, findUnmatched, mergeTools } from "./tools.ts";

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

/** The orchestrator has no use for `context`, so the contract leaves it out. */
type AllSettings = Settings & { context: ContextSettings };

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
      orchestrator: orchestrator === "on" ? "strict" : orchestrator,
      context,
    },
    problems: [...tools.problems, ...routing.problems, ...subagent.problems, ...problems],
  };
}

export interface SettingsStore {
  (ctx: ExtensionContext): AllSettings;
  roles(ctx: ExtensionContext): Role[];
  saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved>;
  /** Warns of each problem that the user has not yet heard of. */
  tell(ctx: ExtensionContext, problems: string[]): void;
}

function findPlaces(ctx: ExtensionContext): Places {
  return { agentDir: getAgentDir(), cwd: ctx.cwd, isProjectTrusted: host.isProjectTrusted(ctx) };
}

/** Reads the settings once for a session, and tells the user of each problem once. */
export function createSettingsStore(pi: ExtensionAPI): SettingsStore {
  const told = new Set<string>();
  let loaded: AllSettings | undefined;
  let found: Role[] | undefined;

  function tell(ctx: ExtensionContext, problems: string[]): void {
    const news = problems.filter((problem) => !told.has(problem));
    for (const problem of news) told.add(problem);
    if (news.length > 0) notify(ctx, news.join("\n"), "warning");
  }

  function settings(ctx: ExtensionContext): AllSettings {
    if (!loaded) {
      const result = loadSettings(findPlaces(ctx));
      loaded = result.settings;
      tell(ctx, result.problems);
    }
    return loaded;
  }

  function roles(ctx: ExtensionContext): Role[] {
    if (!found) {
      const result = loadRoles(findPlaces(ctx));
      found = result.roles;
      tell(ctx, result.problems);
    }
    return found;
  }

  const registered = (): string[] => pi.getAllTools().map(({ name }) => name);
  const unmatched = (ctx: ExtensionContext): string[] => [
    ...findUnmatched(settings(ctx).tools, registered()),
    ...findUnknownRules(settings(ctx).context.truncate, registered()),
  ];

  async function saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved> {
    const saved = (await import("./save-tools.ts")).saveTools(grants, scope, findPlaces(ctx), registered());
    // The other settings wait for /reload, as ever.
    loaded = { ...settings(ctx), tools: loadSettings(findPlaces(ctx)).settings.tools };
    return saved;
  }

  pi.on("session_start", (_event, ctx) => {
    settings(ctx);
    roles(ctx);
  });
  // Extensions may register tools as late as their own `session_start`, and MCP servers connect later still.
  pi.on("before_agent_start", (_event, ctx) => {
    const isAboutMcp = (warning: string): boolean => /"(mcp__|\w*_mcp_resource)/.test(warning);
    tell(
      ctx,
      unmatched(ctx).filter((warning) => !isAboutMcp(warning)),
    );
  });
  pi.on("agent_end", (_event, ctx) => tell(ctx, unmatched(ctx)));
  return Object.assign(settings, { roles, saveTools, tell });
}
