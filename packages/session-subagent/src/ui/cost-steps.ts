// Which steps of the plan a stretch of the session was spent on.
import type { Change } from "../tools/shared-state.ts";

/** A stretch between two changes to the plan. */
export interface Stretch {
  plan?: { seq: number; steps: string[] };
  inProgress: number[];
  /** Those in progress or, where none was, those that ended next: models often mark a step only when it is done. */
  paidBy: number[];
}

export const beginStretch = ({ plan, inProgress }: Omit<Stretch, "paidBy">): Stretch => ({
  plan,
  inProgress,
  paidBy: inProgress,
});

/** The stretch after `changes`, which were made together. It may settle who pays for the one before. */
export function advance(before: Stretch, changes: Change[]): Stretch {
  let { plan, inProgress } = before;
  const ended = new Set<number>();
  for (const change of changes) {
    if (change.op === "plan") [plan, inProgress] = [{ seq: change.seq, steps: change.steps }, []];
    if (change.op !== "update" || change.plan !== plan?.seq) continue;
    inProgress = inProgress.filter((step) => step !== change.step);
    if (change.status === "in_progress") inProgress.push(change.step);
    else if (change.status !== "pending" && plan === before.plan) ended.add(change.step);
  }
  if (inProgress === before.inProgress) return before;
  if (before.paidBy.length === 0) before.paidBy = [...ended];
  return beginStretch({ plan, inProgress });
}

/** Steps that ran at the same time share a row, as nothing says which of them a request served. */
export function nameStretch({ plan, paidBy }: Stretch): { key: string; id: string; label: string } | undefined {
  if (!plan || paidBy.length === 0) return undefined;
  const steps = paidBy.toSorted((a, b) => a - b);
  const id = steps.join("+");
  const label = steps.map((step) => plan.steps[step - 1]).join("; ");
  return { key: `${plan.seq} ${id} ${label}`, id, label };
}
