// pi's tools: their names, their arguments, and those that the model is not shown.
import type { AgentSession, ExtensionAPI, ExtensionContext, ToolInfo } from "@mariozechner/pi-coding-agent";
import type { Static, TObject } from "@sinclair/typebox";
import { sessionOf } from "./reach.ts";

const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];
export const EDITORS = ["edit", "write"];
export const SHELLS = ["bash", "powershell"];
export const BUILT_IN_TOOLS = [...DEFAULT_TOOLS, "grep", "find", "ls", "powershell"];

/** Only the new host fills in `exposure` and `promptGuidelines`. */
export type Tool = Omit<ToolInfo, "sourceInfo"> & { exposure?: string; promptGuidelines?: string[] };

/** What the model sees of the active tools. The names are those of the new host's `prepareLoadout`. */
export type View = (active: string[]) => { hiddenDeclarations: string[]; descriptions?: Record<string, string> };

export const DISCOVERY_TOOLS = ["codemode", "tool_search"];

export const isMcpTool = (name: string): boolean => /^mcp__|^(list|read)_mcp_resource/.test(name);

/**
 * A tool's `prepareArguments`. Some models fill each optional argument with null or "". pi would refuse the call or,
 * on the old host, read null as the word "null".
 */
export function dropBlanks<P extends TObject>({ required }: P): (args: unknown) => Static<P> {
  const isGiven = ([key, value]: [string, unknown]): boolean =>
    value !== null && (value !== "" || required?.includes(key) === true);
  // pi checks the result against the schema.
  return (args) => Object.fromEntries(Object.entries(Object(args)).filter(isGiven)) as Static<P>;
}

/** For a tool's definition. The new host asks each active tool what to hide, and the old host ignores it. */
export const viewHook = (view: View): object => ({
  prepareLoadout: ({ declared }: { declared: { name: string }[] }) => view(declared.map(({ name }) => name)),
});

/**
 * The tools that the user's pi may use now: the active ones, and those that pi leaves off until someone asks for them.
 * Any other tool is inactive because the user, or one of their extensions, has switched it off.
 */
export function availableTools(pi: ExtensionAPI, ctx: ExtensionContext): string[] {
  const active = new Set(pi.getActiveTools());
  function isOptional({ name, sourceInfo, exposure }: ToolInfo & Tool): boolean {
    if (sourceInfo.source === "builtin" && BUILT_IN_TOOLS.includes(name))
      return !DEFAULT_TOOLS.includes(name) && active.has(SHELLS.includes(name) ? "bash" : "read");
    // Only the new host has `defaultActive`.
    const { defaultActive } = Object(sessionOf(ctx)?.getToolDefinition(name));
    return exposure === "codemode" || exposure === "deferred" || defaultActive === false;
  }
  return pi.getAllTools().flatMap((tool) => (active.has(tool.name) || isOptional(tool) ? tool.name : []));
}

/** Has a worker's session look again at its extensions' tools, and switches `names` on. */
export function activateTools(session: AgentSession, names: string[]): void {
  session.resourceLoader.getExtensions().runtime.refreshTools();
  session.setActiveToolsByName([...new Set([...session.getActiveToolNames(), ...names])]);
}

/** The call that made this one, if a tool did and not the model. The old types lack the field. */
export const parentCallOf = (event: object): string | undefined =>
  (event as { parentToolCallId?: string }).parentToolCallId;

export const originOfBash = (pi: ExtensionAPI): ToolInfo["sourceInfo"] | undefined =>
  pi.getAllTools().find(({ name }) => name === "bash")?.sourceInfo;
