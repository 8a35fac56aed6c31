// A pi extension for the demo's terminal: it says that the model is scripted, leaves time to read, and closes pi.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { REUSABLE_CHANNEL, type ReusableExtension } from "../packages/session-subagent/src/contract.ts";

const READING_TIME_MS = 4000;

export default function demoScreen(pi: ExtensionAPI): void {
  // Or workers would load it, and name it as one of the user's.
  pi.events.on(REUSABLE_CHANNEL, (list) => (list as ReusableExtension[]).push({ url: import.meta.url }));
  pi.on("session_start", (_event, ctx) => {
    const notice = "DEMO: the model is scripted. pi, its tools and the test are real.";
    ctx.ui.setWidget("demo", [ctx.ui.theme.fg("warning", notice)]);
  });
  pi.registerCommand("demo", {
    handler: async (step, ctx) => (step === "end" ? ctx.shutdown() : sleep(READING_TIME_MS)),
  });
}
