import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";
import { isProjectTrusted, notify } from "../host/pi.ts";
import { type AllSettings, loadSettings } from "./settings.ts";
import { findUnmatched } from "./tools-config.ts";

export type SettingsStore = (ctx: ExtensionContext) => AllSettings;

/** Reads the settings once for a session, and tells the user of each problem once. */
export function createSettingsStore(pi: ExtensionAPI): SettingsStore {
  const told = new Set<string>();
  let loaded: AllSettings | undefined;

  function tell(ctx: ExtensionContext, problems: string[]): void {
    const news = problems.filter((problem) => !told.has(problem));
    for (const problem of news) told.add(problem);
    if (news.length > 0) notify(ctx, news.join("\n"), "warning");
  }

  function settings(ctx: ExtensionContext): AllSettings {
    if (!loaded) {
      const result = loadSettings({ agentDir: getAgentDir(), cwd: ctx.cwd, isProjectTrusted: isProjectTrusted(ctx) });
      loaded = result.settings;
      tell(ctx, result.problems);
    }
    return loaded;
  }

  function unmatched(ctx: ExtensionContext): string[] {
    const registered = pi.getAllTools().map(({ name }) => name);
    return findUnmatched(settings(ctx).tools, registered);
  }

  pi.on("session_start", (_event, ctx) => void settings(ctx));
  // Extensions may register tools as late as their own `session_start`, and MCP servers connect later still.
  pi.on("before_agent_start", (_event, ctx) => {
    const isAboutMcp = (warning: string): boolean => warning.includes('"mcp__');
    tell(
      ctx,
      unmatched(ctx).filter((warning) => !isAboutMcp(warning)),
    );
  });
  pi.on("agent_end", (_event, ctx) => tell(ctx, unmatched(ctx)));
  return settings;
}
