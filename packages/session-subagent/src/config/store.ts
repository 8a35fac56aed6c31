import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";
import type { Grant, Role, Saved, SettingsScope } from "../contract.ts";
import { isProjectTrusted, notify } from "../host/pi.ts";
import type { Places } from "./loader.ts";
import { loadRoles } from "./roles.ts";
import { type AllSettings, loadSettings } from "./settings.ts";
import { findUnknownRules, findUnmatched } from "./tools-config.ts";

export interface SettingsStore {
  (ctx: ExtensionContext): AllSettings;
  roles(ctx: ExtensionContext): Role[];
  saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved>;
  /** Warns of each problem that the user has not yet heard of. */
  tell(ctx: ExtensionContext, problems: string[]): void;
}

function findPlaces(ctx: ExtensionContext): Places {
  return { agentDir: getAgentDir(), cwd: ctx.cwd, isProjectTrusted: isProjectTrusted(ctx) };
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
