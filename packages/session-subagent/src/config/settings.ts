// A session's settings and roles: read once, and again after a decision about trust. Each problem is told once.

import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";
import type { Grant, Role, Saved, SettingsScope } from "../contract.ts";
import { host, notify } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { answerForThisRun, readTrust, type Trust } from "../host/trust.ts";
import { plain } from "../text/terminal.ts";
import { type AllSettings, type Configuration, loadConfiguration, loadSettings } from "./merge.ts";
import { foldersWithFiles, folderWith, type Places } from "./places.ts";
import { findUnknownRules, findUnmatched } from "./tools.ts";

export interface SettingsStore {
  (ctx: ExtensionContext): AllSettings;
  roles(ctx: ExtensionContext): Role[];
  saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved>;
  /** Trusts the project for good, with effect at once. Resolves to a line for the user. */
  trustProject(ctx: ExtensionContext): Promise<string>;
  /** Calls `listener` after each decision about trust, when the settings that follow from it are in force. */
  onTrustChange(listener: (ctx: ExtensionContext) => void): void;
  /** Warns of each problem that the user has not yet heard of. */
  tell(ctx: ExtensionContext, problems: string[]): void;
}

const consent = lazy(() => import("./consent.ts"));
const waiting = lazy(() => import("./waiting.ts"));

export function createSettingsStore(pi: ExtensionAPI): SettingsStore {
  const told = new Set<string>();
  const listeners: ((ctx: ExtensionContext) => void)[] = [];
  const sessionEnd = new AbortController();
  let loaded: Configuration | undefined;
  /** The line for a prompt that starts while the question is still open. */
  let whileAsking: string | undefined;

  function tell(ctx: ExtensionContext, problems: string[]): void {
    const news = problems.filter((problem) => !told.has(problem));
    for (const problem of news) told.add(problem);
    if (news.length > 0) notify(ctx, plain(news.join("\n")), "warning");
  }

  function trustOf(ctx: ExtensionContext, folder: string): Trust {
    try {
      // A "no" for the folder that pi runs in also covers the files above it.
      const here = readTrust(ctx, ctx.cwd);
      return here === "refused" || folder === ctx.cwd ? here : readTrust(ctx, folder);
    } catch (error) {
      tell(ctx, [(error as Error).message]);
      return "refused";
    }
  }

  function placesOf(ctx: ExtensionContext): Places {
    const trusted = new Map<string, boolean>();
    function isTrusted(folder: string): boolean {
      if (!trusted.has(folder)) trusted.set(folder, trustOf(ctx, folder) === "trusted");
      return trusted.get(folder) === true;
    }
    return { agentDir: getAgentDir(), cwd: ctx.cwd, isTrusted };
  }

  function configuration(ctx: ExtensionContext): Configuration {
    if (!loaded) {
      loaded = loadConfiguration(placesOf(ctx));
      tell(ctx, loaded.problems);
    }
    return loaded;
  }

  const settings = (ctx: ExtensionContext): AllSettings => configuration(ctx).settings;
  const roles = (ctx: ExtensionContext): Role[] => configuration(ctx).roles;
  const registered = (): string[] => pi.getAllTools().map(({ name }) => name);
  const unmatched = (ctx: ExtensionContext): string[] => [
    ...findUnmatched(settings(ctx).tools, registered()),
    ...findUnknownRules(settings(ctx).context.truncate, registered()),
  ];

  async function findWaiting(places: Places): Promise<string[]> {
    const ifTrusted = loadConfiguration({ ...places, isTrusted: () => true });
    return (await waiting()).describeWaiting(loadConfiguration(places), ifTrusted, registered());
  }

  async function decide(ctx: ExtensionContext, folder: string, isTrusted: boolean): Promise<string> {
    const line = (await consent()).keepAnswer(ctx.cwd, folder, isTrusted);
    whileAsking = undefined;
    loaded = undefined;
    configuration(ctx);
    for (const listener of listeners) listener(ctx);
    return line;
  }

  const trustProject = (ctx: ExtensionContext): Promise<string> =>
    decide(ctx, foldersWithFiles(placesOf(ctx))[0] ?? ctx.cwd, true);

  const canAsk = (ctx: ExtensionContext, folder: string): boolean => ctx.hasUI && trustOf(ctx, folder) === "undecided";

  /** Resolves to whether the user answered. */
  async function ask(ctx: ExtensionContext, folder: string, changes: string[]): Promise<boolean> {
    const answer = await (await consent()).askForTrust(ctx, folder, changes, sessionEnd.signal);
    if (answer === undefined) return false;
    notify(ctx, await decide(ctx, folder, answer));
    return true;
  }

  async function settleTrust(ctx: ExtensionContext): Promise<void> {
    const places = placesOf(ctx);
    const folder = foldersWithFiles(places).find((one) => !places.isTrusted(one));
    const changes = folder && !whileAsking ? await findWaiting(places) : [];
    if (!folder || changes.length === 0) return;
    const ignored = (await consent()).describeIgnored(pi, ctx, folder);
    if (!canAsk(ctx, folder)) return tell(ctx, [ignored]);

    whileAsking = ignored;
    const asking = ask(ctx, folder, changes).then((isAnswered) => {
      whileAsking = undefined;
      if (isAnswered || sessionEnd.signal.aborted || !canAsk(ctx, folder)) return;
      answerForThisRun(folder, false);
      tell(ctx, [ignored]);
    });
    // Over RPC, pi reads no answer until this event is over, and a client need never give one.
    if (host.outputMode(ctx) === "terminal") await asking;
    // It can only fail if the session has gone, with nobody left to tell.
    else asking.catch(() => {});
  }

  /** Throws unless the project's tools.json may give tools. */
  async function requireTrust(ctx: ExtensionContext): Promise<void> {
    const places = placesOf(ctx);
    const folder = folderWith("tools.json", places) ?? ctx.cwd;
    if (canAsk(ctx, folder))
      await ask(ctx, folder, ["Give the tools that you are saving", ...(await findWaiting(places))]);
    if (trustOf(ctx, folder) === "trusted") return;
    const advice = (await consent()).howToTrust(pi, ctx, folder);
    throw new Error(`This project is not trusted, so its tools.json can only take tools away. To trust it, ${advice}.`);
  }

  async function saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved> {
    if (scope === "project" && grants.some(({ isGiven }) => isGiven)) await requireTrust(ctx);
    const saved = (await import("./save-tools.ts")).saveTools(grants, scope, placesOf(ctx), registered());
    // The other settings wait for /reload, as ever.
    const { tools } = loadSettings(placesOf(ctx)).settings;
    loaded = { ...configuration(ctx), settings: { ...settings(ctx), tools } };
    return saved;
  }

  pi.on("session_start", async (_event, ctx) => {
    configuration(ctx);
    await settleTrust(ctx);
  });
  pi.on("session_shutdown", () => sessionEnd.abort());
  // Extensions may register tools as late as their own `session_start`, and MCP servers connect later still.
  pi.on("before_agent_start", (_event, ctx) => {
    const isAboutMcp = (warning: string): boolean => /"(mcp__|\w*_mcp_resource)/.test(warning);
    const warnings = unmatched(ctx).filter((warning) => !isAboutMcp(warning));
    tell(ctx, whileAsking ? [whileAsking, ...warnings] : warnings);
  });
  pi.on("agent_end", (_event, ctx) => tell(ctx, unmatched(ctx)));
  const onTrustChange: SettingsStore["onTrustChange"] = (listener) => void listeners.push(listener);
  return Object.assign(settings, { roles, saveTools, trustProject, onTrustChange, tell });
}
