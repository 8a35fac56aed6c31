// A pi extension for the demo's terminal: it says that the model is scripted, leaves time to read, and closes pi.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";

const READING_TIME_MS = 4000;

// Workers load this extension too. Their sessions are in memory.
const isTrunk = (ctx: ExtensionContext) => ctx.sessionManager.getSessionFile() !== undefined;

export default function demoScreen(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) => {
    const notice = "DEMO: the model is scripted. pi, its tools and the test are real.";
    if (isTrunk(ctx)) ctx.ui.setWidget("demo", [ctx.ui.theme.fg("warning", notice)]);
  });
  pi.registerCommand("demo", {
    handler: async (step, ctx) => (step === "end" ? ctx.shutdown() : sleep(READING_TIME_MS)),
  });
}
