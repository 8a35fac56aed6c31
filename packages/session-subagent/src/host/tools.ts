// pi's tools: their names, their arguments, and those that the model is not shown.
import type { ToolInfo } from "@mariozechner/pi-coding-agent";
import type { Static, TObject } from "@sinclair/typebox";

export const DEFAULT_TOOLS = ["read", "bash", "edit", "write"];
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

/** pi's own tools that are off, given those that the user started it with. */
export function isSwitchedOff({ name, sourceInfo }: ToolInfo, initial: string[]): boolean {
  const switchable = initial.length === 0 ? BUILT_IN_TOOLS : DEFAULT_TOOLS;
  return sourceInfo.source === "builtin" && switchable.includes(name) && !initial.includes(name);
}

/** The call that made this one, if a tool did and not the model. The old types lack the field. */
export const parentCallOf = (event: object): string | undefined =>
  (event as { parentToolCallId?: string }).parentToolCallId;
