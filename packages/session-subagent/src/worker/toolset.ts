import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isSpawnTool } from "../branch/reader.ts";
import { toolsOf } from "../config/tools-config.ts";
import type { Kind } from "../contract.ts";
import { gatewayToolsOf } from "../gateway/offer.ts";
import { availableTools } from "../host/launch.ts";
import { withSkillTool } from "../prompt/skills/tool.ts";
import type { Crew, Worker } from "./crew.ts";

/** The orchestrator asks at every step, and globs are slow to compile. */
const granted: Record<string, { key: string; tools: object; names: string[] }> = {};

/** What `tools.json` gives `holder`, of the tools that the user started pi with. */
export function grantedTools(crew: Crew, holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
  // The gateway is no grant: it comes with every session, and reaches only what is granted.
  const available = availableTools(crew.pi, trunk).filter((name) => !gatewayToolsOf(crew.pi).includes(name));
  const { tools } = crew.settings(trunk);
  const key = available.join();
  if (granted[holder]?.key !== key || granted[holder].tools !== tools) {
    granted[holder] = { key, tools, names: toolsOf(holder, withSkillTool(tools), available) };
  }
  return [...granted[holder].names];
}

/** Workers nest two deep, so one that a worker spawned cannot spawn. */
export function workerTools(crew: Crew, kind: Kind, trunk: ExtensionContext, parent?: Worker): string[] {
  return grantedTools(crew, kind, trunk).filter((name) => !(parent && isSpawnTool(name)));
}
