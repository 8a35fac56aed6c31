import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { GATEWAY_TOOLS, SPAWN_TOOLS } from "../../../session-subagent/src/contract.ts";

/** The new host's ways to reach tools that the model is not shown. It activates them itself for an MCP server. */
export const DISCOVERY_TOOLS = ["codemode", "tool_search"];

/** Tools that plain pi can call though they are not active, as MCP tools are by default. */
export function listIndirectTools(pi: ExtensionAPI): string[] {
  // Only the new host has `exposure`.
  const tools: { name: string; exposure?: string }[] = pi.getAllTools();
  return tools.filter(({ exposure }) => exposure === "codemode" || exposure === "deferred").map(({ name }) => name);
}

/** The gateway tools that the sub-agent package registered. Another extension's tool of the same name is left out. */
export function listGatewayTools(pi: ExtensionAPI): string[] {
  const tools = pi.getAllTools();
  const ourPath = tools.find(({ name }) => Object.values(SPAWN_TOOLS).includes(name))?.sourceInfo.path;
  return tools.flatMap(({ name, sourceInfo }) =>
    GATEWAY_TOOLS.includes(name) && sourceInfo.path === ourPath ? name : [],
  );
}

/**
 * Puts the active tools back in the order of their registration, as in plain pi. The list is emptied first, since the
 * new host never moves a tool that is already active.
 */
export function restoreToolOrder(pi: ExtensionAPI): void {
  const active = pi.getActiveTools();
  pi.setActiveTools([]);
  pi.setActiveTools(pi.getAllTools().flatMap(({ name }) => (active.includes(name) ? name : [])));
}
