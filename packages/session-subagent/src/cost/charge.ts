// What one entry cost, and sums of that.
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Charge, Spend } from "../branch/format.ts";
import { billOf } from "../branch/reader.ts";
import { type Receipt, receiptOf } from "../host/billing.ts";

export const UNKNOWN_MODEL = "unknown";
export const NOTHING: Spend = { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

export const tokensOf = (spend: Spend): number => spend.input + spend.output + spend.cacheRead + spend.cacheWrite;

/** Other extensions store usage too, and one missing number must not make every total NaN. */
const amount = (value: number | undefined): number => (Number.isFinite(value) ? Number(value) : 0);

export function plus(a: Spend, b: Partial<Spend>): Spend {
  return {
    requests: a.requests + amount(b.requests),
    input: a.input + amount(b.input),
    output: a.output + amount(b.output),
    cacheRead: a.cacheRead + amount(b.cacheRead),
    cacheWrite: a.cacheWrite + amount(b.cacheWrite),
    cost: a.cost + amount(b.cost),
  };
}

function kindOf(entry: SessionEntry): string {
  if (entry.type !== "message") return entry.type;
  return entry.message.role === "assistant" ? "reply" : "tool";
}

/** The request behind `entry`, if it was billed. pi names no model for a summary: it is written by `sessionModel`. */
export function chargeOf(entry: SessionEntry, sessionModel = UNKNOWN_MODEL): Charge | undefined {
  const ours = billOf(entry);
  // On the new host our compaction has both, for one request.
  const receipt: Receipt = ours ? { kind: "compaction", ...ours } : receiptOf(entry);
  const { kind = kindOf(entry), provider, model, usage } = receipt;
  if (!usage) return undefined;
  const spend = plus(NOTHING, { ...usage, requests: 1, cost: usage.cost?.total });
  if (tokensOf(spend) === 0 && spend.cost === 0) return undefined;
  const unnamed = kind === "tool" ? UNKNOWN_MODEL : sessionModel;
  return { ...spend, kind, model: model ? `${provider}/${model}` : unnamed };
}

/** A new bill, since the old one may already be stored. */
export function addToBill(bill: Charge[], charge: Charge): Charge[] {
  const { worker, model, kind } = charge;
  const index = bill.findIndex((line) => line.worker === worker && line.model === model && line.kind === kind);
  const line = bill[index];
  return line ? bill.with(index, { ...line, ...plus(line, charge) }) : [...bill, charge];
}
