import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Engine } from "../engines/engine.ts";
import type { Settings } from "../settings.ts";
import { registerGrepHook } from "./grep.ts";
import { dropFalseContinuation } from "./read-end.ts";
import { registerReadGuard } from "./read-guard.ts";
import { trackSearches } from "./search-tracker.ts";

export function registerHooks(pi: ExtensionAPI, engine: Engine, settings: Settings): void {
  const tracker = trackSearches(pi);
  if (settings.grep !== "off") registerGrepHook(pi, engine, tracker, settings);
  registerReadGuard(pi, tracker, settings.lineThreshold);
  dropFalseContinuation(pi);
}
