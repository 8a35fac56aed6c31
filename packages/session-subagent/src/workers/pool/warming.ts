// Corrects pi's decision on whether to keep the trunk's cache warm.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { host } from "../../host/current.ts";
import { messagesOn } from "../../store/history.ts";
import { handedOffBy } from "../../store/reader.ts";
import { providerCount } from "../../text/tokens.ts";
import type { Pool } from "./pool.ts";

export function warmTrunk(pi: ExtensionAPI, pool: Pool): void {
  host.warmer?.onDecision(pi, (ctx) => {
    const responses = messagesOn(ctx.sessionManager.getBranch()).filter(({ role }) => role === "assistant");
    // pi reads the trunk's size from the usage of its last response. A hand-off has none, so the last real response is
    // used.
    const asked = responses.findLast((response) => !handedOffBy(response));
    // pi takes the trunk for idle, but a report from the background is sure to wake it.
    const awaitsReport = pool.running.size > 0;
    if (!ctx.model || !asked || (asked === responses.at(-1) && !awaitsReport)) return undefined;
    return host.warmer?.decide(ctx.model, providerCount(asked), awaitsReport ? "streaming" : "idle");
  });
}
