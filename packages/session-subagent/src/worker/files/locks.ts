import { lineage, type Worker } from "../crew.ts";
import { lockKey } from "./paths.ts";

/** Who holds which file. Each edit is one claim, so a failed edit gives up only its own. */
export class Locks {
  private readonly claims = new Map<string, Worker[]>();

  /** Claims `file`, or returns the worker that holds it. A worker may edit what its parent holds. */
  claim(file: string, worker: Worker): Worker | undefined {
    const holders = this.claims.get(lockKey(file)) ?? [];
    const rival = holders.find((holder) => !lineage(worker).includes(holder));
    if (!rival) this.claims.set(lockKey(file), [...holders, worker]);
    return rival;
  }

  withdraw(file: string, worker: Worker): void {
    const holders = this.claims.get(lockKey(file)) ?? [];
    if (holders.includes(worker)) holders.splice(holders.indexOf(worker), 1);
  }

  release(worker: Worker): void {
    for (const [key, holders] of this.claims) {
      const others = holders.filter((holder) => holder !== worker);
      if (others.length > 0) this.claims.set(key, others);
      else this.claims.delete(key);
    }
  }
}
