import type { ExtensionAPI, ToolCallEvent } from "@mariozechner/pi-coding-agent";

/**
 * Whether the model itself called a tool that works on this machine's files. A script that calls a tool parses its
 * output, and an extension that replaces a tool may run it elsewhere, as pi's ssh example does.
 */
export function isLocalCall(pi: ExtensionAPI, event: ToolCallEvent): boolean {
  if ("parentToolCallId" in event) return false;
  const origin = pi.getAllTools().find(({ name }) => name === event.toolName)?.sourceInfo;
  return origin !== undefined && (origin.source === "builtin" || origin.path.startsWith("<inline"));
}
