import type { ExtensionAPI, ToolCallEvent } from "@mariozechner/pi-coding-agent";

/**
 * Whether another extension has replaced one of pi's tools. It may then run on another machine, as in pi's ssh example.
 * Replacements from an inline extension are our own.
 */
export function isReplaced(pi: ExtensionAPI, tool: string): boolean {
  const origin = pi.getAllTools().find(({ name }) => name === tool)?.sourceInfo;
  return origin !== undefined && origin.source !== "builtin" && !origin.path.startsWith("<inline");
}

/**
 * Whether the model itself called a tool that works on this machine's files. A script's call is left alone, since the
 * script parses the output.
 */
export function isLocalCall(pi: ExtensionAPI, event: ToolCallEvent): boolean {
  return !("parentToolCallId" in event) && !isReplaced(pi, event.toolName);
}
