// How the user started pi. A resource loader knows nothing of the command line, so workers need it passed on.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  type AgentSession,
  type ExtensionAPI,
  type ExtensionContext,
  SettingsManager,
} from "@mariozechner/pi-coding-agent";
import { capturedSession } from "./capture.ts";
import { newHost } from "./pi.ts";

export interface Launch {
  extensions: string[];
  noExtensions: boolean;
  skills: string[];
  noSkills: boolean;
  prompt: { noContextFiles?: boolean; systemPrompt?: string; appendSystemPrompt?: string[] };
  flags: Map<string, boolean | string>;
}

const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];
export const EDITORS = ["edit", "write"];
export const SHELLS = ["bash", "powershell"];
export const BUILT_IN_TOOLS = [...DEFAULT_TOOLS, "grep", "find", "ls", "powershell"];

/** Undefined on the old host. */
const args = newHost?.parseArgs(process.argv.slice(2));

export function readLaunch(ctx: ExtensionContext): Launch {
  const session = capturedSession(ctx);
  return session ? readOldSession(session) : readArguments();
}

function readArguments(): Launch {
  const { noContextFiles, systemPrompt, appendSystemPrompt } = args ?? {};
  const absolute = (source: string): string => (existsSync(source) ? resolve(source) : source);
  return {
    extensions: args?.extensions?.map(absolute) ?? [],
    noExtensions: args?.noExtensions ?? false,
    skills: args?.skills?.map(absolute) ?? [],
    noSkills: args?.noSkills ?? false,
    prompt: { noContextFiles, systemPrompt, appendSystemPrompt },
    flags: args?.unknownFlags ?? new Map(),
  };
}

/** The old host does not export its argument parser. These private fields hold what it parsed. */
interface OldSession {
  _initialActiveToolNames?: string[];
  resourceLoader: {
    additionalExtensionPaths?: string[];
    noExtensions?: boolean;
    additionalSkillPaths?: string[];
    noSkills?: boolean;
    noContextFiles?: boolean;
    systemPromptSource?: string;
    appendSystemPromptSource?: string[];
  };
}

function readOldSession(session: AgentSession): Launch {
  const { resourceLoader: loader } = session as unknown as OldSession;
  return {
    extensions: loader.additionalExtensionPaths ?? [],
    noExtensions: loader.noExtensions ?? false,
    skills: loader.additionalSkillPaths ?? [],
    noSkills: loader.noSkills ?? false,
    prompt: {
      noContextFiles: loader.noContextFiles,
      systemPrompt: loader.systemPromptSource,
      appendSystemPrompt: loader.appendSystemPromptSource,
    },
    flags: session.resourceLoader.getExtensions().runtime.flagValues,
  };
}

/** Undefined unless pi's `defaultTools` is set. Only the new host has that setting, and these two methods. */
function readDefaultTools(pi: ExtensionAPI): string[] | undefined {
  const settings = SettingsManager.inMemory((pi as { getSettings?(): object }).getSettings?.());
  return (settings as { getDefaultTools?(): string[] | undefined }).getDefaultTools?.();
}

/** The tools that pi has and the user has not switched off. */
export function availableTools(pi: ExtensionAPI, ctx: ExtensionContext): string[] {
  const { tools = [], noBuiltinTools } = args ?? {};
  const old = capturedSession(ctx) as OldSession | undefined;
  const initial = old?._initialActiveToolNames ?? (noBuiltinTools ? [] : (readDefaultTools(pi) ?? DEFAULT_TOOLS));
  // Plain names override the rest, and pi then registers no other tool.
  const isListed = tools.some((name) => !/^[+-]/.test(name));
  const isOff = (name: string): boolean =>
    !isListed && !initial.includes(name) && (initial.length === 0 ? BUILT_IN_TOOLS : DEFAULT_TOOLS).includes(name);
  return pi.getAllTools().flatMap(({ name, sourceInfo }) => {
    const isWithheld = sourceInfo.source === "builtin" && isOff(name) && !tools.includes(`+${name}`);
    return isWithheld || tools.includes(`-${name}`) ? [] : [name];
  });
}
