import type { ExtensionAPI, ToolCallEvent } from "@mariozechner/pi-coding-agent";

/** An extension that replaces one of pi's tools may run it elsewhere, as pi's ssh example does. Ours are inline. */
export function isReplaced(pi: ExtensionAPI, tool: string): boolean {
  const origin = pi.getAllTools().find(({ name }) => name === tool)?.sourceInfo;
  return origin !== undefined && origin.source !== "builtin" && !origin.path.startsWith("<inline");
}

/** Whether the model itself called a tool that works on this machine's files. A script that calls one parses its output. */
export function isLocalCall(pi: ExtensionAPI, event: ToolCallEvent): boolean {
  return !("parentToolCallId" in event) && !isReplaced(pi, event.toolName);
}
