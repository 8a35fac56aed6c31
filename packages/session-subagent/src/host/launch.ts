// How the user started pi. A resource loader knows nothing of the command line, so workers need it passed on.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AgentSession, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { capturedSession } from "./capture.ts";
import { newHost } from "./pi.ts";

export interface Launch {
  extensions: string[];
  noExtensions: boolean;
  skills: string[];
  noSkills: boolean;
  prompt: { noContextFiles?: boolean; systemPrompt?: string; appendSystemPrompt?: string[] };
  flags: Map<string, boolean | string>;
  /** Tools that pi still has, but that the user switched off. */
  withheldTools: string[];
}

const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];
export const SHELLS = ["bash", "powershell"];
export const BUILT_IN_TOOLS = [...DEFAULT_TOOLS, "grep", "find", "ls", "powershell"];

export function readLaunch(ctx: ExtensionContext): Launch {
  const session = capturedSession(ctx);
  return session ? readOldSession(session) : readArguments();
}

function readArguments(): Launch {
  const args = newHost?.parseArgs(process.argv.slice(2));
  const { noContextFiles, systemPrompt, appendSystemPrompt, tools = [] } = args ?? {};
  const isNamed = (name: string): boolean => tools.includes(name) || tools.includes(`+${name}`);
  const absolute = (source: string): string => (existsSync(source) ? resolve(source) : source);
  return {
    extensions: args?.extensions?.map(absolute) ?? [],
    noExtensions: args?.noExtensions ?? false,
    skills: args?.skills?.map(absolute) ?? [],
    noSkills: args?.noSkills ?? false,
    prompt: { noContextFiles, systemPrompt, appendSystemPrompt },
    flags: args?.unknownFlags ?? new Map(),
    withheldTools: [
      ...(args?.noBuiltinTools ? BUILT_IN_TOOLS.filter((name) => !isNamed(name)) : []),
      ...tools.filter((name) => name.startsWith("-")).map((name) => name.slice(1)),
    ],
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
  const { resourceLoader: loader, _initialActiveToolNames: initialTools } = session as unknown as OldSession;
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
    withheldTools: initialTools?.length === 0 ? BUILT_IN_TOOLS : [],
  };
}
