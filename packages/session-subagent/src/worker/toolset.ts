import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isSpawnTool } from "../branch/reader.ts";
import { toolsOf } from "../config/tools-config.ts";
import type { Kind } from "../contract.ts";
import { readLaunch } from "../host/launch.ts";
import type { Crew, Worker } from "./crew.ts";

/** What `tools.json` gives `holder`, of the tools that the user started pi with. */
export function grantedTools(crew: Crew, holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
  const { withheldTools } = readLaunch(trunk);
  const available = crew.pi.getAllTools().flatMap(({ name }) => (withheldTools.includes(name) ? [] : [name]));
  return toolsOf(holder, crew.settings(trunk).tools, available);
}

/** Workers nest two deep, so one that a worker spawned cannot spawn. */
export function workerTools(crew: Crew, kind: Kind, trunk: ExtensionContext, parent?: Worker): string[] {
  return grantedTools(crew, kind, trunk).filter((name) => !(parent && isSpawnTool(name)));
}
