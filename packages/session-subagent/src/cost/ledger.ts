// What each entry cost, counted once. A worker's requests are on its branch and, summed, in its result.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { type Receipt, receiptOf } from "../host/tree.ts";
import type { Activity, Charge, Spend, Start } from "../store/format.ts";
import { billOf, outcomeIn, roundOf, startIn } from "../store/reader.ts";

const UNKNOWN_MODEL = "unknown";
export const NOTHING: Spend = { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

/** The tokens that a new worker reads to catch up with the last one, as measured with a capable model. */
export const READ_AGAIN_TOKENS = 2500;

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
  // On the new host, our compaction stores its cost twice: in our record and in pi's. Only one may count.
  const receipt: Receipt = ours ? { kind: "compaction", ...ours } : receiptOf(entry);
  const { kind = kindOf(entry), provider, model, usage } = receipt;
  if (!usage) return undefined;
  const spend = plus(NOTHING, { ...usage, requests: 1, cost: usage.cost?.total });
  if (tokensOf(spend) === 0 && spend.cost === 0) return undefined;
  const unnamed = kind === "tool" ? UNKNOWN_MODEL : sessionModel;
  return { ...spend, kind, model: model ? `${provider}/${model}` : unnamed };
}

/** Returns a copy of `bill`, since the original may already be stored in the session. */
export function addToBill(bill: Charge[], charge: Charge): Charge[] {
  const { worker, model, kind } = charge;
  const index = bill.findIndex((line) => line.worker === worker && line.model === model && line.kind === kind);
  const line = bill[index];
  return line ? bill.with(index, { ...line, ...plus(line, charge) }) : [...bill, charge];
}

/** A worker of this process. Its result may not be stored yet. */
export interface LiveWorker {
  start: Pick<Start, "worker" | "round" | "task" | "step">;
  activity: Activity;
}

/** A result that was stored without a bill still has its dollars. */
function chargesOf(worker: string, { bill, cost, steps, model }: Activity): Charge[] {
  if (Array.isArray(bill)) return bill;
  return cost > 0 ? [{ ...NOTHING, requests: steps, cost, worker, model: model || UNKNOWN_MODEL, kind: "reply" }] : [];
}

export class Ledger {
  private stored = NOTHING;
  /** The rounds whose branch or result has been read. */
  private readonly counted = new Set<string>();

  /** Takes the entries in the order of the file, whatever path they are on, and returns what each one adds. */
  add(entry: SessionEntry, sessionModel?: string): Charge[] {
    const own = chargeOf(entry, sessionModel);
    const outcome = outcomeIn(entry);
    const charges = own ? [own] : [];
    if (outcome && !this.counted.has(roundOf(outcome))) charges.push(...chargesOf(outcome.worker, outcome));
    const round = outcome ?? startIn(entry);
    if (round) this.counted.add(roundOf(round));
    this.stored = charges.reduce(plus, this.stored);
    return charges;
  }

  /** What a worker that the trunk spawned has spent, and no entry shows yet. */
  unstored({ start, activity }: LiveWorker): Charge[] {
    return this.counted.has(roundOf(start)) ? [] : chargesOf(start.worker, activity);
  }

  total(live: LiveWorker[] = []): Spend {
    return live.flatMap((worker) => this.unstored(worker)).reduce(plus, this.stored);
  }
}
