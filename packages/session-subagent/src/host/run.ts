// Ends the trunk's run where pi itself would not.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { untilStored } from "./capture.ts";
import { newHost } from "./pi.ts";

/** Aborts the run, and resolves once its tool results are stored. */
export async function abortRun(ctx: ExtensionContext): Promise<void> {
  ctx.abort();
  // Only a command's context has `waitForIdle`.
  while (!ctx.isIdle()) await sleep(10);
  await untilStored(ctx);
}

/** With no session file, the old host forks by emptying the live tree, before it says that the session ends. */
export const forksInPlace = (ctx: ExtensionContext): boolean => !newHost && !ctx.sessionManager.getSessionFile();

/** The new host refuses to move in the tree during a run, and never calls itself idle while it moves. */
export const movesMidRun = (ctx: ExtensionContext): boolean => !newHost && !ctx.isIdle();

/** Calls `stop` on a signal that would end pi with no `session_shutdown`. Returns the way to undo that. */
export function stopBeforeDying(ctx: ExtensionContext, stop: () => Promise<void>): () => void {
  // Headless, pi ignores Ctrl+C and so dies of it, while commands, in their own process groups, run on.
  const onInterrupt = (): void => void stop().finally(() => process.kill(process.pid, "SIGINT"));
  // The old terminal drops its listener as it starts to quit. With no other, signal-exit kills the process at once.
  const onTerminate = (): void => void stop();
  if (!ctx.hasUI) process.once("SIGINT", onInterrupt);
  else if (!newHost) process.once("SIGTERM", onTerminate);
  return () => void process.off("SIGINT", onInterrupt).off("SIGTERM", onTerminate);
}
