// Asks the orchestrator about this session. If it is not installed, or the session is a worker's, no one answers.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";

/** The part of the sub-agent package's `ModeQuery` that this package, which stands alone, needs. */
interface ModeQuery {
  ctx: ExtensionContext;
  mode?: string;
  trunkTools?(): string[] | undefined;
}

function ask(pi: ExtensionAPI, ctx: ExtensionContext): ModeQuery {
  const query: ModeQuery = { ctx };
  pi.events.emit("pi-subagent:mode", query);
  return query;
}

/** Whether the orchestrator has switched this package off. */
export const isPlain = (pi: ExtensionAPI, ctx: ExtensionContext): boolean => ask(pi, ctx).mode === "plain";

/** A tool that the orchestrator hides from the model still counts as active. */
export const canCall = (pi: ExtensionAPI, ctx: ExtensionContext, tool: string): boolean =>
  pi.getActiveTools().includes(tool) && (ask(pi, ctx).trunkTools?.()?.includes(tool) ?? true);
