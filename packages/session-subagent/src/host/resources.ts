// Finds and loads what a worker shares with the trunk: the user's settings, extensions, skills and context files.
import {
  DefaultPackageManager,
  DefaultResourceLoader,
  type ExtensionContext,
  type ExtensionFactory,
  getAgentDir,
  type ResolvedResource,
  SettingsManager,
} from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { type Launch, readLaunch } from "./launch.ts";
import { isMcpTool } from "./mcp.ts";
import { isProjectTrusted, newHost } from "./pi.ts";

export interface Resources {
  launch: Launch;
  extensions: ResolvedResource[];
  /** The paths of the extensions that the user keeps out of workers. */
  keptOut?: string[];
  skills: string[];
}

/** The new host's factories take the project's trust as a last argument, and assume it if it is missing. */
const TrustAwareSettings = SettingsManager as unknown as {
  create(cwd: string, agentDir: string, options: { projectTrusted: boolean }): SettingsManager;
  inMemory(settings: object, options: { projectTrusted: boolean }): SettingsManager;
};

export function readPiSettings(ctx: ExtensionContext): SettingsManager {
  return TrustAwareSettings.create(ctx.cwd, getAgentDir(), { projectTrusted: isProjectTrusted(ctx) });
}

/** A copy, so that nothing in a worker can change the user's default model or other settings. */
export function copyPiSettings(ctx: ExtensionContext): SettingsManager {
  const stored = readPiSettings(ctx);
  const copy = TrustAwareSettings.inMemory(stored.getGlobalSettings(), { projectTrusted: isProjectTrusted(ctx) });
  copy.applyOverrides(stored.getProjectSettings());
  return copy;
}

/** The files that pi loaded for the trunk. This may run npm or git, so do it once. */
export async function findResources(ctx: ExtensionContext): Promise<Resources> {
  const launch = readLaunch(ctx);
  const settingsManager = readPiSettings(ctx);
  const packages = new DefaultPackageManager({ cwd: ctx.cwd, agentDir: getAgentDir(), settingsManager });
  const configured = await packages.resolve();
  const files = launch.extensions.filter((source) => !source.startsWith("builtin:"));
  const named = await packages.resolveExtensionSources(files, { temporary: true });
  const merge = (first: ResolvedResource[], second: ResolvedResource[]): ResolvedResource[] => [
    ...new Map([...first, ...second].filter(({ enabled }) => enabled).map((found) => [found.path, found])).values(),
  ];
  return {
    launch,
    extensions: merge(named.extensions, launch.noExtensions ? [] : configured.extensions),
    skills: [
      ...merge(named.skills, launch.noSkills ? [] : configured.skills).map(({ path }) => path),
      ...launch.skills,
    ],
  };
}

/** The MCP extension lists its servers in the prompt, and says to reach them through tools that a worker may lack. */
const dropMcpAdvice: ExtensionFactory = (pi) => {
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    // Only the new host's prompt has sections.
    delete (systemPromptOptions as { sections?: Record<string, string> }).sections?.mcp_servers;
  });
};

/** The new host's own extensions, only where needed: the MCP one starts its servers again. */
function builtInExtensions(tools: string[]): ExtensionFactory[] {
  if (!newHost) return [];
  const canDiscover = tools.includes("codemode") || tools.includes("tool_search");
  return [
    ...(tools.includes("codemode") ? [newHost.createCodemodeExtension()] : []),
    ...(tools.includes("tool_search") ? [newHost.createToolSearchExtension()] : []),
    ...(tools.some(isMcpTool) ? [newHost.createMcpExtension(), ...(canDiscover ? [] : [dropMcpAdvice])] : []),
  ];
}

const oneAtATime = pLimit(1);

/**
 * The new host caches modules, so a worker would overwrite the timer or context that the trunk's copy of an extension
 * keeps at module level. A loader that takes itself for `loaded`, a private field, empties that cache first.
 */
function loadAfresh(loader: DefaultResourceLoader): Promise<void> {
  return newHost ? oneAtATime(() => Object.assign(loader, { loaded: true } as object).reload()) : loader.reload();
}

export interface LoadOptions {
  cwd: string;
  /** The tools that pi's own extensions must supply. */
  builtInTools: string[];
  /** Its handlers run before all others. */
  first: ExtensionFactory;
  /** These load last, so the user's gates see a call before we change it. */
  factories: ExtensionFactory[];
  instructions: string[];
}

export async function loadResources(
  ctx: ExtensionContext,
  { launch, extensions, skills }: Resources,
  { cwd, builtInTools, first, factories, instructions }: LoadOptions,
): Promise<DefaultResourceLoader> {
  const shared = {
    agentDir: getAgentDir(),
    // Empty, so that the loader does not resolve the user's packages a second time.
    settingsManager: TrustAwareSettings.inMemory({}, { projectTrusted: isProjectTrusted(ctx) }),
    ...launch.prompt,
    noExtensions: true,
    noSkills: true,
    noThemes: true,
    noPromptTemplates: true,
  };
  // A worktree lacks the user's ignored files and parent folders, so the prompt comes from the trunk's folder.
  const home = cwd === ctx.cwd ? undefined : new DefaultResourceLoader({ ...shared, cwd: ctx.cwd });
  await home?.reload();
  const loader = new DefaultResourceLoader({
    ...shared,
    cwd,
    agentsFilesOverride: (found) => home?.getAgentsFiles() ?? found,
    systemPromptOverride: (found) => (home ? home.getSystemPrompt() : found),
    additionalExtensionPaths: extensions.map(({ path }) => path),
    additionalSkillPaths: skills,
    extensionFactories: [...builtInExtensions(builtInTools), ...factories, first],
    extensionsOverride: (all) => ({
      ...all,
      extensions: [...all.extensions.slice(-1), ...all.extensions.slice(0, -1)],
    }),
    appendSystemPromptOverride: (appended) => [...(home?.getAppendSystemPrompt() ?? appended), ...instructions],
  });
  await loadAfresh(loader);

  const { errors, extensions: loaded, runtime } = loader.getExtensions();
  // It could be a gate, so the worker must not run without it.
  if (errors[0]) throw new Error(`The extension ${errors[0].path} did not load: ${errors[0].error}`);
  for (const [name, { type }] of loaded.flatMap(({ flags }) => [...flags])) {
    const value = launch.flags.get(name);
    if (value !== undefined) runtime.flagValues.set(name, type === "boolean" ? value !== false : value);
  }
  return loader;
}
