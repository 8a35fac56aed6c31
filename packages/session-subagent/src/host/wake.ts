// Starts or prolongs the trunk's run for a message that comes late.
import type { BuildSystemPromptOptions, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { capturedSession } from "./capture.ts";
import { newHost } from "./pi.ts";

/** The old host calls itself idle while it compacts, or waits to retry. */
export function isAtRest(ctx: ExtensionContext): boolean {
  const session = capturedSession(ctx);
  return ctx.isIdle() && !session?.isCompacting && !session?.isRetrying;
}

/** Awaits `handler` when a run has nothing left to do. A follow-up that it sends makes the run go on. */
export function beforeRunEnds(pi: ExtensionAPI, handler: (ctx: ExtensionContext) => Promise<void>): void {
  if (newHost) {
    // The old types lack this event.
    pi.on("agent_before_settle" as "agent_end", (_event, ctx) => handler(ctx));
    return;
  }
  // The old host awaits no extension there, only the agent's own listeners.
  let unsubscribe: (() => void) | undefined;
  pi.on("agent_start", (_event, ctx) => {
    const agent = capturedSession(ctx)?.agent;
    unsubscribe ??= agent?.subscribe(async (event) => {
      if (event.type !== "turn_end" || event.toolResults.length > 0 || event.message.role !== "assistant") return;
      if (!["error", "aborted"].includes(event.message.stopReason) && !agent.hasQueuedMessages()) await handler(ctx);
    });
  });
  pi.on("session_shutdown", () => void unsubscribe?.());
}

/** The old host fires no `before_agent_start` for a run that a custom message starts, so what it adds could be lost. */
export async function preparePrompt(ctx: ExtensionContext, text: string): Promise<void> {
  const session = capturedSession(ctx);
  if (!session) return;
  // These private fields are what `prompt` passes.
  const base = session as unknown as { _baseSystemPrompt: string; _baseSystemPromptOptions: BuildSystemPromptOptions };
  const { extensionRunner: runner, agent } = session;
  const result = await runner.emitBeforeAgentStart(
    text,
    undefined,
    base._baseSystemPrompt,
    base._baseSystemPromptOptions,
  );
  agent.state.systemPrompt = result?.systemPrompt ?? base._baseSystemPrompt;
}
