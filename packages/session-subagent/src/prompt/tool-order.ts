// pi lists tools, and their lines of the system prompt, in the order in which their extensions happened to load.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Scope } from "../history/scope.ts";
import { arrangeTools } from "../host/loadout.ts";

const FIRST = ["read", "bash", "edit", "write"];

/** pi's main tools as models know them, then the rest by code unit, which no locale changes. */
export function orderTools(names: string[]): string[] {
  return [...FIRST.filter((name) => names.includes(name)), ...names.filter((name) => !FIRST.includes(name)).sort()];
}

export function fixToolOrder(pi: ExtensionAPI, scope: Scope): void {
  pi.on("session_start", (_event, ctx) => {
    if (!scope.settings(ctx).toolOrder) return;
    arrangeTools(ctx, (names) => (scope.isPlain(ctx) ? names : orderTools(names)));
    pi.setActiveTools(pi.getActiveTools());
  });
  pi.on("session_shutdown", (_event, ctx) => arrangeTools(ctx, undefined));
}
