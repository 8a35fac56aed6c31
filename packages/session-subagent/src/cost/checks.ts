// What the check made of each task, and so how often each tier is right the first time.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { TIERS } from "../contract.ts";
import type { CheckResult } from "../store/format.ts";
import { outcomeIn, roundOf, startIn } from "../store/reader.ts";

export interface CheckFigures {
  /** Each task that the check judged, with its tries in order. */
  checks: { worker: string; round: number; tries: CheckResult["tries"] }[];
  /** By the tier on which tasks started or, where it had none, the model. */
  tiers: { id: string; tasks: number; firstTimePasses: number; share: number }[];
}

export function sumChecks(entries: SessionEntry[]): CheckFigures {
  // When a stronger worker takes over, its tries are also listed in the first worker's result. Count them once.
  const successors = new Set(
    entries.flatMap((entry) => startIn(entry) ?? []).flatMap((one) => (one.takesOver ? roundOf(one) : [])),
  );
  const outcomes = new Map(entries.flatMap((entry) => outcomeIn(entry) ?? []).map((one) => [roundOf(one), one]));
  const judged = [...outcomes].flatMap(([key, { worker, round = 1, check }]) =>
    check?.tries.length && !successors.has(key) ? { worker, round, check } : [],
  );
  // A check that was failing before a task says nothing of the tier.
  const firsts = judged.flatMap(({ check }) => (check.wasGivenUp ? [] : check.tries.slice(0, 1)));
  const ids = new Set([...TIERS, ...firsts.map(({ tier, model }) => tier ?? model)]);
  return {
    checks: judged.map(({ worker, round, check }) => ({ worker, round, tries: check.tries })),
    tiers: [...ids].flatMap((id) => {
      const own = firsts.filter(({ tier, model }) => (tier ?? model) === id);
      const firstTimePasses = own.filter(({ hasPassed }) => hasPassed).length;
      return own.length > 0 ? { id, tasks: own.length, firstTimePasses, share: firstTimePasses / own.length } : [];
    }),
  };
}
