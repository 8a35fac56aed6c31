// A pi extension for the demo's terminal: it says that the model is scripted, leaves time to read, and closes pi.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { REUSABLE_CHANNEL, type ReusableExtension } from "../packages/session-subagent/src/contract.ts";

const COPY = process.env.DEMO_PRODUCT ? `\nThe extensions are those in ${process.env.DEMO_PRODUCT}` : "";
const NOTICE = `DEMO: the model is scripted. pi, its tools and the tests are real.${COPY}`;
const START_TIME_MS = 500;
const READING_TIME_MS = 2500;

export default function demoScreen(pi: ExtensionAPI): void {
  // Or workers would load it, and name it as one of the user's.
  pi.events.on(REUSABLE_CHANNEL, (list) => (list as ReusableExtension[]).push({ url: import.meta.url }));
  pi.on("session_start", (_event, ctx) => {
    ctx.ui.setWidget("demo", [ctx.ui.theme.fg("warning", NOTICE)]);
  });
  pi.registerCommand("demo", {
    description: "Paces the demo when it plays by itself",
    handler: async (step, ctx) => {
      // /plan and /review return as soon as their work has begun.
      await sleep(START_TIME_MS);
      await ctx.waitForIdle();
      const next = step.replace(/^next /, "The user types next: ");
      ctx.ui.setWidget("demo", [ctx.ui.theme.fg("warning", NOTICE), ...(step === "end" ? [] : [next])]);
      await sleep(READING_TIME_MS);
      await ctx.waitForIdle();
      ctx.ui.setWidget("demo", [ctx.ui.theme.fg("warning", NOTICE)]);
      if (step === "end") ctx.shutdown();
    },
  });
}
