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

/** The sub-agent package's own. Another extension's tool of the same name gets no favours. */
export function listGatewayTools(pi: ExtensionAPI): string[] {
  const tools = pi.getAllTools();
  const ourPath = tools.find(({ name }) => Object.values(SPAWN_TOOLS).includes(name))?.sourceInfo.path;
  return tools.flatMap(({ name, sourceInfo }) =>
    GATEWAY_TOOLS.includes(name) && sourceInfo.path === ourPath ? name : [],
  );
}

/** Plain pi lists tools as they were registered. The new host keeps active tools in their places, so they leave first. */
export function restoreToolOrder(pi: ExtensionAPI): void {
  const active = pi.getActiveTools();
  pi.setActiveTools([]);
  pi.setActiveTools(pi.getAllTools().flatMap(({ name }) => (active.includes(name) ? name : [])));
}
