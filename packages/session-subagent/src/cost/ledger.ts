// Counts each request of a session once. A worker's are on its branch and, summed, in its result.
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Activity, Charge, Spend } from "../branch/format.ts";
import { outcomeIn, roundOf, startIn } from "../branch/reader.ts";
import { chargeOf, NOTHING, plus, UNKNOWN_MODEL } from "./charge.ts";

/** A worker of this process. Its result may not be stored yet. */
export interface LiveWorker {
  start: { worker: string; round?: number; task: string };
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
