// The /cost command, and the session's whole cost in the footer.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { SharedState } from "../branch/shared-state.ts";
import type { Meter } from "../cost/meter.ts";
import { answer, host, notify } from "../host/current.ts";
import { FLAT_RATE_PROVIDERS } from "../host/models.ts";

const STATUS_KEY = "subagent-cost";
/** No event follows a worker's entries, or pi's cache warming. */
const REFRESH_MS = 1000;
/** pi's footer shows three decimals. */
const VISIBLE_DOLLARS = 0.0005;
const DEFAULT_COLUMNS = 100;
const NOTICE_PADDING = 2;
const JSON_FORM = { value: "json", label: "json", description: "The same figures as JSON" };

const isCovered = (ctx: ExtensionContext, provider: string): boolean =>
  FLAT_RATE_PROVIDERS.test(provider) && host.isSubscription(ctx, provider);

async function showCost(meter: Meter, args: string, ctx: ExtensionContext): Promise<void> {
  const form = args.toLowerCase();
  if (form !== "" && form !== "json") {
    return notify(ctx, `Unknown argument ${JSON.stringify(args)}. Use /cost or /cost json.`, "error");
  }
  const { buildReport } = await import("../cost/report.ts");
  const { drawReport } = await import("./cost-bars.ts");
  const isNotional = (model: string): boolean => isCovered(ctx, model.split("/")[0] ?? "");
  const report = buildReport(ctx.sessionManager.getEntries(), [...meter.live.values()], isNotional);
  const columns = (process.stdout.columns || DEFAULT_COLUMNS) - NOTICE_PADDING;
  await answer(ctx, form ? JSON.stringify(report) : drawReport(report, columns));
}

/** pi's own figure has the branches in the session. The status shows only while that is not the whole bill. */
function keepStatus(pi: ExtensionAPI, meter: Meter): void {
  let timer: NodeJS.Timeout | undefined;
  let shown: string | undefined;
  function refresh(ctx: ExtensionContext): void {
    const { total, inFooter } = meter.read();
    const isShort = total.cost - inFooter >= VISIBLE_DOLLARS;
    const notional = isShort && ctx.model && isCovered(ctx, ctx.model.provider) ? " (notional)" : "";
    const status = isShort ? `$${total.cost.toFixed(3)}${notional} with workers and summaries` : undefined;
    if (status !== shown) ctx.ui.setStatus(STATUS_KEY, status && ctx.ui.theme.fg("dim", status));
    shown = status;
  }
  pi.on("session_start", (_event, ctx) => {
    if (!ctx.hasUI) return;
    clearInterval(timer);
    timer = setInterval(refresh, REFRESH_MS, ctx).unref();
    refresh(ctx);
  });
  pi.on("session_shutdown", (_event, ctx) => {
    clearInterval(timer);
    if (shown) ctx.ui.setStatus(STATUS_KEY, undefined);
  });
}

export function reportCost(pi: ExtensionAPI, meter: Meter, state: SharedState): void {
  pi.registerCommand("cost", {
    description: "Show where the money went, by prompt, plan step, worker and model",
    getArgumentCompletions: (prefix) => ("json".startsWith(prefix.toLowerCase()) ? [JSON_FORM] : null),
    handler: (args, ctx) => showCost(meter, args.trim(), ctx),
  });
  keepStatus(pi, meter);
  state.subscribe((change) => {
    if (change?.op !== "update" || (change.status !== "done" && change.status !== "failed")) return;
    meter.checkpoint(`step ${change.step}: ${state.plan()[change.step - 1]?.text}`);
  });
}
