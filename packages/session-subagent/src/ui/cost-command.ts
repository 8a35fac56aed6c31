// The /cost command, and the session's whole cost in the footer.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Meter } from "../cost/meter.ts";
import type { FindModel } from "../cost/simulation.ts";
import { answer, host, notify } from "../host/current.ts";
import { FLAT_RATE_PROVIDERS } from "../host/models.ts";
import { plainLine } from "../text/terminal.ts";
import type { Pool } from "../workers/pool/pool.ts";

const STATUS_KEY = "subagent-cost";
/** The footer's figure is polled, since no event tells of a worker's spending or of pi's cache warming. */
const REFRESH_MS = 1000;
/** pi's footer shows three decimals. */
const VISIBLE_DOLLARS = 0.0005;
const DEFAULT_COLUMNS = 100;
const NOTICE_PADDING = 2;
const PERIODS = ["today", "week", "month", "all"] as const;

const FORMS = ["details", "json"] as const;

const isCovered = (ctx: ExtensionContext, provider: string): boolean =>
  FLAT_RATE_PROVIDERS.test(provider) && host.isSubscription(ctx, provider);

async function showCost(meter: Meter, pool: Pool, args: string, ctx: ExtensionContext): Promise<void> {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  const [period, form] = [PERIODS.find((one) => words.includes(one)), FORMS.find((one) => words.includes(one))];
  if (words.length > [period, form].filter(Boolean).length) {
    const usage = `Use /cost [${PERIODS.join("|")}] [${FORMS.join("|")}].`;
    return notify(ctx, `Unknown argument ${JSON.stringify(args)}. ${usage}`, "error");
  }
  const { drawPeriod, drawReport, drawSummary } = await import("./cost-bars.ts");
  const columns = (process.stdout.columns || DEFAULT_COLUMNS) - NOTICE_PADDING;
  const models = new Map(ctx.modelRegistry.getAll().map((model) => [`${model.provider}/${model.id}`, model]));
  const findModel: FindModel = (provider, id) => models.get(`${provider}/${id}`);
  if (period) {
    const { sumPeriod } = await import("../cost/history.ts");
    const sums = await sumPeriod(period, ctx.sessionManager.getSessionDir(), findModel);
    return answer(ctx, form === "json" ? JSON.stringify(sums) : drawPeriod(sums, columns, form === "details"));
  }
  const { buildReport } = await import("../cost/report.ts");
  const { estimatePlain } = await import("../cost/plain.ts");
  const isNotional = (model: string): boolean => isCovered(ctx, model.split("/")[0] ?? "");
  const inOrder = pool.entries(ctx).sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
  const report = {
    ...buildReport(ctx.sessionManager.getEntries(), [...meter.live.values()], isNotional),
    plain: estimatePlain(inOrder, findModel),
  };
  if (form === "json") return answer(ctx, JSON.stringify(report));
  const { listWorkers } = await import("./workers-list.ts");
  const labels = new Map(listWorkers({ pool, ctx }).map(({ worker, kind, task }) => [worker, `${kind} ${task}`]));
  const workers = report.workers.map((row) => ({ ...row, label: plainLine(labels.get(row.id) ?? row.label) }));
  await answer(ctx, (form === "details" ? drawReport : drawSummary)({ ...report, workers }, columns));
}

/** pi's footer counts only what is stored in the session. While that is less than the bill, a status line gives the bill. */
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

export function reportCost(pi: ExtensionAPI, meter: Meter, pool: Pool): void {
  const state = pool.notebook;
  pi.registerCommand("cost", {
    description: "Show where the money went, and what plain pi would have cost",
    getArgumentCompletions: (prefix) => {
      const typed = prefix.toLowerCase();
      // With a whole word typed, Enter must run it, not complete it.
      const forms = [...FORMS, ...PERIODS].filter((form) => form !== typed && form.startsWith(typed));
      return forms.length > 0 ? forms.map((value) => ({ value, label: value })) : null;
    },
    handler: (args, ctx) => showCost(meter, pool, args.trim(), ctx),
  });
  keepStatus(pi, meter);
  state.subscribe((change) => {
    if (change?.op !== "update" || (change.status !== "done" && change.status !== "failed")) return;
    // A worker may end after its plan was replaced.
    if (change.plan !== state.planSeq()) return;
    meter.checkpoint(`step ${change.step}: ${state.plan()[change.step - 1]?.text}`);
  });
}
