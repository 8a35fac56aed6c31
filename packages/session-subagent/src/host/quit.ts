// Lets the user think again before a key or /quit ends pi. Neither host has an event that can cancel this.

import { type ExtensionAPI, type ExtensionContext, InteractiveMode } from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";

/** `ask` resolves to whether pi may quit, or returns undefined if there is nothing to ask. */
export function beforeUserQuits(pi: ExtensionAPI, ask: (ctx: ExtensionContext) => Promise<boolean> | undefined): void {
  let restore: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    if (restore || host.outputMode(ctx) !== "terminal") return;
    const { prototype } = InteractiveMode;
    const shutdown: unknown = Reflect.get(prototype, "shutdown");
    if (typeof shutdown !== "function") return;

    // Signals and extensions end pi through the same method, and must not wait for an answer. Only the user's own
    // quit happens while pi handles a key.
    let isHandlingKey = false;
    const stopListening = ctx.ui.onTerminalInput(() => {
      isHandlingKey = true;
      queueMicrotask(() => {
        isHandlingKey = false;
      });
      return undefined;
    });
    Reflect.set(prototype, "shutdown", async function (this: InteractiveMode, ...args: unknown[]): Promise<void> {
      const answer = isHandlingKey ? ask(ctx) : undefined;
      if (!answer || (await answer)) await shutdown.apply(this, args);
    });
    restore = () => {
      stopListening();
      Reflect.set(prototype, "shutdown", shutdown);
    };
  });
  pi.on("session_shutdown", () => {
    restore?.();
    restore = undefined;
  });
}
