// pi's cache warmer, which only the new host has. The old types know none of this.
import type { Api, Model } from "@mariozechner/pi-ai";
import * as ai from "@mariozechner/pi-ai";
import type { AgentSession, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";

export type WarmingAction = "warm" | "stop";

interface WarmingApi {
  getSettings(): { cacheWarming?: string };
  on(event: string, handler: (event: unknown, ctx: ExtensionContext) => { action?: WarmingAction }): void;
}

interface WarmingRule {
  evaluateCacheWarming(model: Model<Api>, promptTokens: number, phase: "idle"): { action: WarmingAction };
}

/** Whether the session would refresh its cache if it were left open. */
export function mayWarm(session: AgentSession): boolean {
  return (session as { cacheWarmingStatus?: { state: string } }).cacheWarmingStatus?.state === "scheduled";
}

/** Whether the user's setting, as it is now, allows a refresh between runs. */
export const warmsWhenIdle = (pi: ExtensionAPI): boolean =>
  ((pi as unknown as WarmingApi).getSettings().cacheWarming ?? "idle") === "idle";

/** What pi decides between runs for a prompt of this size. */
export const idleWarmingFor = (model: Model<Api>, promptTokens: number): WarmingAction =>
  (ai as unknown as WarmingRule).evaluateCacheWarming(model, promptTokens, "idle").action;

/** Before each refresh, `decide` may overrule pi. */
export function onWarmingDecision(
  pi: ExtensionAPI,
  decide: (ctx: ExtensionContext) => WarmingAction | undefined,
): void {
  if (newHost) (pi as unknown as WarmingApi).on("cache_warming_decision", (_event, ctx) => ({ action: decide(ctx) }));
}
