// Asks the orchestrator, if it is installed, how the user has set up this session. `pi` and `ctx` are always the trunk's.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { MODE_CHANNEL, type ModeQuery } from "../contract.ts";

export function askOrchestrator(pi: ExtensionAPI, ctx: ExtensionContext): ModeQuery {
  const query: ModeQuery = { ctx };
  pi.events.emit(MODE_CHANNEL, query);
  return query;
}

/** Whether the user has switched all three packages off. */
export const isPlain = (pi: ExtensionAPI, ctx: ExtensionContext): boolean => askOrchestrator(pi, ctx).mode === "plain";

/** Those of the trunk's `active` tools that the orchestrator does not hide from it. */
export function usableInTrunk(pi: ExtensionAPI, active: string[], ctx: ExtensionContext): string[] {
  const allowed = askOrchestrator(pi, ctx).trunkTools?.();
  return allowed ? active.filter((name) => allowed.includes(name)) : active;
}
