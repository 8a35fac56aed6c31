import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../config/context.ts";
import type { SaveText } from "./outputs.ts";

/** What a part of the context economy needs to know of the session that it serves: the trunk, or a worker. */
export interface Scope {
  isWorker: boolean;
  /** The user has switched all three packages off. */
  isPlain(ctx: ExtensionContext): boolean;
  /** A worker's report answers these messages, so they go to no provider. */
  isAnswered(messages: AgentMessage[]): boolean;
  settings(ctx: ExtensionContext): ContextSettings;
  saver(ctx: ExtensionContext): SaveText;
}
