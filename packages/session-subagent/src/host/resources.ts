// Finds and loads what a worker shares with the trunk: the user's settings, extensions, skills and context files.

import {
  DefaultPackageManager,
  DefaultResourceLoader,
  type ExtensionContext,
  type ExtensionFactory,
  getAgentDir,
  type ResolvedResource,
  type SettingsManager,
} from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";
import type { Launch } from "./host.ts";

export interface Resources {
  launch: Launch;
  extensions: ResolvedResource[];
  /** The paths of the extensions that the user keeps out of workers. */
  keptOut?: string[];
  skills: string[];
}

/** A copy, so that nothing in a worker can change the user's default model or other settings. */
export function copyPiSettings(ctx: ExtensionContext, shellPrefix?: string): SettingsManager {
  const stored = host.readSettings(ctx);
  const copy = host.settingsInMemory(stored.getGlobalSettings(), ctx);
  copy.applyOverrides(stored.getProjectSettings());
  if (shellPrefix)
    copy.applyOverrides({ shellCommandPrefix: [shellPrefix, copy.getShellCommandPrefix()].filter(Boolean).join("\n") });
  return copy;
}

/** The files that pi loaded for the trunk. This may run npm or git, so do it once. */
export async function findResources(ctx: ExtensionContext): Promise<Resources> {
  const launch = host.readLaunch(ctx);
  const settingsManager = host.readSettings(ctx);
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

interface LoadOptions {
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
    settingsManager: host.settingsInMemory({}, ctx),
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
    extensionFactories: [...host.builtInExtensions(builtInTools), ...factories, first],
    extensionsOverride: (all) => ({
      ...all,
      extensions: [...all.extensions.slice(-1), ...all.extensions.slice(0, -1)],
    }),
    appendSystemPromptOverride: (appended) => [...(home?.getAppendSystemPrompt() ?? appended), ...instructions],
  });
  await host.loadAfresh(loader, extensions.length > 0);

  const { errors, extensions: loaded, runtime } = loader.getExtensions();
  // It could be a gate, so the worker must not run without it.
  if (errors[0]) throw new Error(`The extension ${errors[0].path} did not load: ${errors[0].error}`);
  for (const [name, { type }] of loaded.flatMap(({ flags }) => [...flags])) {
    const value = launch.flags.get(name);
    if (value !== undefined) runtime.flagValues.set(name, type === "boolean" ? value !== false : value);
  }
  return loader;
}
