import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

/** The new host's ways to reach tools that the model is not shown. It activates them itself for an MCP server. */
export const DISCOVERY_TOOLS = ["codemode", "tool_search"];

/** Tools that plain pi can call though they are not active, as MCP tools are by default. */
export function listIndirectTools(pi: ExtensionAPI): string[] {
  // Only the new host has `exposure`.
  const tools: { name: string; exposure?: string }[] = pi.getAllTools();
  return tools.filter(({ exposure }) => exposure === "codemode" || exposure === "deferred").map(({ name }) => name);
}
