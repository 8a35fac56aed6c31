import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../config/context.ts";
import type { SaveText } from "./outputs.ts";

/** What a part of the context economy needs to know of the session that it serves: the trunk, or a worker. */
export interface Scope {
  isWorker: boolean;
  settings(ctx: ExtensionContext): ContextSettings;
  saver(ctx: ExtensionContext): SaveText;
}
