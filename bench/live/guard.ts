// The extension that holds a run to its allowance. It loads on both sides and in every worker, and adds no text.
import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { ALLOWANCE, type Allowance, chargesIn, findStop, readTranscript } from "./spending.ts";

export default function guard(pi: ExtensionAPI): void {
  const allowance: Allowance = JSON.parse(process.env[ALLOWANCE] ?? "");

  /** Every worker's steps are in the trunk's file as soon as they end. */
  function mustStop(): boolean {
    const stop = findStop(chargesIn(readTranscript(allowance.sessionFile)), allowance);
    if (stop) writeFileSync(allowance.stopFile, stop);
    return stop !== undefined;
  }

  // Before our compaction, which runs in `context`, and again after it.
  pi.on("context", (_event, ctx) => void (mustStop() && ctx.abort()));
  pi.on("before_provider_request", (_event, ctx) => void (mustStop() && ctx.abort()));
  pi.on("session_before_compact", () => (mustStop() ? { cancel: true } : undefined));
}
