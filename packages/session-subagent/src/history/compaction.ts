// Compacts at a share of the window, before any request, without ending the run.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { COMPACTION_TEXT } from "../config/wording.ts";
import { untilStored } from "../host/capture.ts";
import { currentMessages, identityOf, piCompactionSettings } from "../host/compaction.ts";
import { lazy } from "../host/lazy.ts";
import { notify } from "../host/pi.ts";
import { findCut } from "./compaction-cut.ts";
import { createMender, pinsAt } from "./compaction-seam.ts";
import type { Scope } from "./scope.ts";
import { type Count, countRequest, loadTokenizer, providerCount, sizeOfAll } from "./tokenizer.ts";
import { estimateTokens } from "./tokens.ts";

const summariser = lazy(() => import("./compaction-summary.ts"));

/** Shares of the threshold: the most that is kept, and the least that is worth a summary. */
const KEEP_SHARE = 1 / 4;
const MARGIN_SHARE = 1 / 7;

export interface Essentials {
  /** A worker's task, as it was sent. */
  task?: string;
  hasPlan(): boolean;
}

export function fixedText(pi: ExtensionAPI, ctx: ExtensionContext): string {
  const active = pi.getActiveTools();
  const tools = pi.getAllTools().filter(({ name }) => active.includes(name));
  return ctx.getSystemPrompt() + JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters]));
}

/** Register it before any `context` handler that rewrites messages. */
export function compactEarly(pi: ExtensionAPI, scope: Scope, { task, hasPlan }: Essentials): void {
  const mend = createMender(task);
  /** The size at which the last attempt came to nothing. */
  let failedAt = 0;

  async function compactIfDue(messages: AgentMessage[], freshFrom: number, ctx: ExtensionContext) {
    const { model } = ctx;
    const { compaction, compactAt, tokenizer } = scope.settings(ctx);
    if (!compaction || !model?.contextWindow || scope.isAnswered(messages)) return undefined;
    const threshold = (model.contextWindow * compactAt) / 100;
    const margin = threshold * MARGIN_SHARE;
    const firstResponse = messages.find(({ role }, index) => index >= freshFrom && role === "assistant");
    if (freshFrom > 0 && !firstResponse) return undefined;
    // What a compaction leaves may itself be over the threshold, so the next one waits for growth.
    const floor = freshFrom > 0 && firstResponse ? providerCount(firstResponse) : 0;
    const due = Math.max(threshold, floor + margin, failedAt + margin);
    const settings = piCompactionSettings(pi, ctx);
    if (!settings.enabled) return undefined;
    const load = async (): Promise<Count> => (tokenizer ? loadTokenizer() : estimateTokens);
    const counting = { freshFrom, threshold: due, load, fixedText: () => fixedText(pi, ctx) };
    const tokensBefore = await countRequest(messages, counting);
    if (tokensBefore < threshold) failedAt = 0;
    if (tokensBefore < due) return undefined;

    await untilStored(ctx);
    const branch = ctx.sessionManager.getBranch();
    const ids = new Map(branch.flatMap((e) => (e.type === "message" ? [[identityOf(e.message), e.id] as const] : [])));
    const cut = findCut(messages, Math.min(settings.keepRecentTokens, threshold * KEEP_SHARE), ids);
    const firstKept = messages[cut];
    const firstKeptEntryId = firstKept && ids.get(identityOf(firstKept));
    if (!firstKeptEntryId) return undefined;
    const pins = [...(hasPlan() ? [COMPACTION_TEXT.plan] : []), ...pinsAt(ctx, branch, firstKeptEntryId, task)];
    if (sizeOfAll(messages.slice(0, cut)) - estimateTokens(pins.join("")) < margin) return undefined;

    failedAt = tokensBefore;
    if (ctx.hasUI && !scope.isWorker) notify(ctx, `Compacting ${Math.round(tokensBefore / 1000)}k tokens of history.`);
    const job = { model, messages, cut, firstKeptEntryId, tokensBefore, settings, pins, save: scope.saver(ctx) };
    const { compact } = await summariser();
    const compacted = await compact(pi, ctx, { ...job, count: await load() });
    if (compacted) failedAt = 0;
    return compacted;
  }

  pi.on("context", async (event, ctx) => {
    const messages = await currentMessages(event.messages, ctx);
    const { signal } = ctx;
    const compacted = await compactIfDue(messages, mend(messages, ctx), ctx).catch((error: Error) => {
      if (!signal?.aborted) notify(ctx, `Could not compact, so the history stays whole: ${error.message}`, "warning");
    });
    if (compacted) mend(compacted, ctx);
    return { messages: compacted ?? messages };
  });

  if (!scope.isWorker) return;
  // Nobody would read a summary made after the report.
  pi.on("session_before_compact", ({ branchEntries }, ctx) => {
    const last = branchEntries.findLast((entry) => entry.type === "message")?.message;
    const hasReported = last?.role === "assistant" && last.stopReason === "stop" && !ctx.hasPendingMessages();
    return hasReported ? { cancel: true } : undefined;
  });
}
