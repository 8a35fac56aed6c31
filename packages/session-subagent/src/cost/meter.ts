// The session's running total, and the checkpoint events that announce it. Each update reads only the new entries.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { CHECKPOINT_CHANNEL, CHECKPOINT_REQUEST_CHANNEL, type CostCheckpoint } from "../contract.ts";
import { host } from "../host/current.ts";
import { receiptOf } from "../host/tree.ts";
import { ENTRY, FORMAT_VERSION, type Spend } from "../store/format.ts";
import { outcomeOfResult } from "../store/reader.ts";
import { hourWritePrice } from "./cache/profile.ts";
import { Ledger, type LiveWorker, tokensOf } from "./ledger.ts";

const MAX_LABEL_LENGTH = 1000;

interface Reading {
  total: Spend;
  /** The dollars that pi's own footer shows. */
  inFooter: number;
  prompts: number;
}

export interface Meter {
  /** The workers that the trunk has spawned in this process. */
  live: Map<string, LiveWorker>;
  read(): Reading;
  checkpoint(label: string): void;
}

/** `pi` is the trunk's. */
export function createMeter(pi: ExtensionAPI): Meter {
  const live = new Map<string, LiveWorker>();
  const ledger = new Ledger();
  let tree: ExtensionContext["sessionManager"] | undefined;
  let [entriesRead, inFooter, prompts, announced] = [0, 0, 0, 0];
  let isOpen = false;

  function read(): Reading {
    for (const entry of tree?.getEntries().slice(entriesRead) ?? []) {
      entriesRead++;
      ledger.add(entry);
      inFooter += host.isInFooter(entry) ? (receiptOf(entry).usage?.cost?.total ?? 0) : 0;
      if (entry.type === "message" && entry.message.role === "user") prompts++;
    }
    return { total: ledger.total([...live.values()]), inFooter, prompts };
  }

  function checkpoint(label: string): void {
    if (!isOpen) return;
    const { total } = read();
    const cumulativeTokens = tokensOf(total);
    const deltaTokens = cumulativeTokens - announced;
    announced = cumulativeTokens;
    const amounts = { deltaTokens, cumulativeTokens, cumulativeCost: total.cost };
    pi.events.emit(CHECKPOINT_CHANNEL, { type: CHECKPOINT_CHANNEL, label, ...amounts } satisfies CostCheckpoint);
  }

  // pi makes the extension anew for each session.
  pi.on("session_start", (_event, ctx) => {
    tree = ctx.sessionManager;
    announced = tokensOf(read().total);
    isOpen = true;
  });
  pi.on("session_shutdown", () => {
    isOpen = false;
  });
  host.onPromptEnd(pi, () => checkpoint(`prompt ${read().prompts}`));
  return { live, read, checkpoint };
}

/** For every session, be it the trunk or a worker. */
export function meterSession(pi: ExtensionAPI, meter: Meter): void {
  host.watchSummaries(pi, (kind, { provider, model, usage }, tree) => {
    if (usage.totalTokens === 0) return;
    tree.appendCustomEntry(ENTRY.usage, { subagent: { version: FORMAT_VERSION, kind, provider, model, usage } });
  });
  pi.on("tool_result", (result) => {
    const outcome = outcomeOfResult(result);
    if (outcome) meter.checkpoint(`worker ${outcome.worker}`);
  });
  const withdraw = pi.events.on(CHECKPOINT_REQUEST_CHANNEL, (request) => {
    const label = (request as { label?: unknown } | undefined)?.label;
    if (typeof label === "string" && label.trim() && label.length <= MAX_LABEL_LENGTH) meter.checkpoint(label);
  });
  // The old host keeps listeners through /reload.
  pi.on("session_shutdown", withdraw);
}

/** Mends the price of a cache write that lasts an hour, where the host bills it as one of five minutes. */
export function priceHourWrites(pi: ExtensionAPI): void {
  if (!host.underpricesHourWrites) return;
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || !message.usage.cacheWrite) return undefined;
    const model = ctx.modelRegistry.find(message.provider, message.model);
    const price = model && hourWritePrice(model);
    if (!price) return undefined;
    const { usage } = message;
    const cacheWrite = (usage.cacheWrite * price) / 1e6;
    const cost = { ...usage.cost, cacheWrite, total: usage.cost.total - usage.cost.cacheWrite + cacheWrite };
    return { message: { ...message, usage: { ...usage, cost } } };
  });
}
