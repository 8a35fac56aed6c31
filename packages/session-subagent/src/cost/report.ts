// Sorts a session's charges by prompt, plan step, worker, model and kind. This is also the JSON of /cost.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { type Charge, ENTRY, type Miss, type Spend, type StepChange } from "../store/format.ts";
import { type Change, changesIn } from "../store/notebook.ts";
import { endsBranch, isSpawnTool, outcomeIn, startIn, startsVisit, titleOf } from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import { plainLine } from "../text/terminal.ts";
import { listMisses } from "./cache/misses.ts";
import { type CheckFigures, sumChecks } from "./checks.ts";
import { Ledger, type LiveWorker, NOTHING, plus, tokensOf } from "./ledger.ts";
import type { PlainEstimate } from "./plain.ts";

export const DEAR_FACTOR = 3;
/** A row is never marked as expensive if it makes up less than this share of its section. */
const DEAR_SHARE = 0.1;

export interface Figures extends Spend {
  tokens: number;
  /** The share of the prompts' tokens that was read from the cache. */
  cacheHitRate: number;
}

interface Name {
  /** What tells rows apart, if `id` does not. */
  key?: string;
  id: string;
  label: string;
}

export interface CostRow extends Figures {
  id: string;
  label: string;
  dear: boolean;
}

function figuresOf(spend: Spend): Figures {
  const sent = spend.input + spend.cacheRead + spend.cacheWrite;
  return { ...spend, tokens: tokensOf(spend), cacheHitRate: sent > 0 ? spend.cacheRead / sent : 0 };
}

/** One row for each name, in the order in which they first spent something. */
function tabulate<T extends { charge: Spend }>(items: T[], nameOf: (item: T) => Name): CostRow[] {
  const sums = new Map<string, { name: Name; spend: Spend }>();
  for (const item of items) {
    const name = nameOf(item);
    const key = name.key ?? name.id;
    sums.set(key, { name, spend: plus(sums.get(key)?.spend ?? NOTHING, item.charge) });
  }
  return [...sums.values()].map(({ name, spend }) => ({
    id: plainLine(name.id),
    label: plainLine(name.label),
    ...figuresOf(spend),
    dear: false,
  }));
}

/** Marks the rows that cost far more than the median. The catch-all row `restId` is left out of the comparison. */
function markDear(rows: CostRow[], restId: string): CostRow[] {
  const costs = rows.flatMap(({ id, cost }) => (id === restId ? [] : cost)).sort((a, b) => a - b);
  const median = costs[Math.floor((costs.length - 1) / 2)] ?? 0;
  const bar = Math.max(DEAR_FACTOR * median, DEAR_SHARE * costs.reduce((sum, cost) => sum + cost, 0));
  return rows.map((row) => ({ ...row, dear: costs.length >= 3 && row.id !== restId && row.cost > bar }));
}

/** The time between two changes to the plan. */
interface PlanPeriod {
  plan?: { seq: number; steps: string[] };
  inProgress: number[];
  /**
   * The steps that this period is billed to: those in progress or, if none was, those that ended next. Models often
   * mark a step only when it is done.
   */
  paidBy: number[];
}

const beginPeriod = ({ plan, inProgress }: Omit<PlanPeriod, "paidBy">): PlanPeriod => ({
  plan,
  inProgress,
  paidBy: inProgress,
});

/**
 * The period that follows `changes`. If no step was in progress before them, bills that time to the steps that they
 * end.
 */
function advance(before: PlanPeriod, changes: Change[]): PlanPeriod {
  let { plan, inProgress } = before;
  const ended = new Set<number>();
  for (const change of changes) {
    if (change.op === "plan") [plan, inProgress] = [{ seq: change.seq, steps: change.steps }, []];
    if (change.op !== "update" || change.plan !== plan?.seq) continue;
    inProgress = inProgress.filter((step) => step !== change.step);
    // A step that is tied to a worker is billed that worker's cost, and none of the trunk's.
    if (change.worker) continue;
    if (change.status === "in_progress") inProgress.push(change.step);
    else if (change.status !== "pending" && plan === before.plan) ended.add(change.step);
  }
  if (inProgress === before.inProgress) return before;
  if (before.paidBy.length === 0) before.paidBy = [...ended];
  return beginPeriod({ plan, inProgress });
}

/** A worker that was spawned for a step works on that alone, whatever else is in progress. */
const periodOf = (period: PlanPeriod, tie: StepChange | undefined): PlanPeriod =>
  tie && tie.plan === period.plan?.seq ? beginPeriod({ plan: period.plan, inProgress: [tie.step] }) : period;

/** Steps that ran at the same time share a row, as nothing says which of them a request served. */
function namePeriod({ plan, paidBy }: PlanPeriod): { key: string; id: string; label: string } | undefined {
  if (!plan || paidBy.length === 0) return undefined;
  const steps = paidBy.toSorted((a, b) => a - b);
  const id = steps.join("+");
  const label = steps.map((step) => plan.steps[step - 1]).join("; ");
  return { key: `${plan.seq} ${id} ${label}`, id, label };
}

export interface CostReport extends CheckFigures {
  version: 1;
  total: Figures & { notional: boolean };
  /** Compactions and branch summaries whose cost the session does not hold. */
  unrecordedSummaries: number;
  prompts: CostRow[];
  steps: CostRow[];
  workers: CostRow[];
  models: (CostRow & { notional: boolean })[];
  kinds: CostRow[];
  misses: Miss[];
  /** Missing if pi no longer knows the model. */
  plain?: PlainEstimate;
}

/** The prompt, worker and plan steps that an entry is billed to. An entry inherits them from its parent in the tree. */
interface Attribution {
  prompt?: Name;
  worker?: Name;
  period: PlanPeriod;
}

type Item = Attribution & { charge: Charge };

/**
 * Finds the changes to the plan that take effect at an entry. A `task` call counts from the response that made it, not
 * from its result, so that a worker spawned in the same response is billed to the new step.
 */
function planChangesOf(entries: SessionEntry[]): (entry: SessionEntry) => Change[] {
  const responses = new Map<string, string>();
  const changes = new Map<string, Change[]>();
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    for (const block of message?.role === "assistant" ? message.content : []) {
      if (block.type === "toolCall") responses.set(block.id, entry.id);
    }
    if (message?.role !== "toolResult") continue;
    const id = isSpawnTool(message.toolName) ? entry.id : (responses.get(message.toolCallId) ?? entry.id);
    changes.set(id, [...(changes.get(id) ?? []), ...changesIn([message])]);
  }
  return ({ id }) => changes.get(id) ?? [];
}

/** Attributes each charge. A nested worker's task is not on the bill, so its row is labelled with its parent's name. */
function itemize(charges: Charge[], attribution: Attribution, spawned?: LiveWorker["start"]): Item[] {
  return charges.map((charge) => {
    if (!charge.worker || !spawned) return { ...attribution, charge };
    const id = charge.worker;
    const nested = { key: `${spawned.worker} ${id}`, id, label: `(for ${spawned.worker})` };
    const period = periodOf(attribution.period, spawned.step);
    return { ...attribution, period, charge, worker: id === spawned.worker ? { id, label: spawned.task } : nested };
  });
}

export function buildReport(
  entries: SessionEntry[],
  live: LiveWorker[],
  isNotional: (model: string) => boolean,
): CostReport {
  const ledger = new Ledger();
  const changesAt = planChangesOf(entries);
  const attributions = new Map<string | null, Attribution>();
  const lastModels = new Map<Name | undefined, string>();
  const awaitingSummary = new Set<Name | undefined>();
  const items: Item[] = [];
  const attributionAt = (id: string | null): Attribution => ({
    period: beginPeriod({ inProgress: [] }),
    ...attributions.get(id),
  });
  let [prompts, unrecordedSummaries] = [0, 0];

  for (const [index, entry] of entries.entries()) {
    const start = startIn(entry);
    // A resumed round's parent is the worker's previous round, but it serves the trunk's present prompt. The entry
    // before it in the file is the trunk's.
    const attribution = attributionAt(start?.round ? (entries[index - 1]?.id ?? null) : entry.parentId);
    attribution.period = periodOf(attribution.period, start?.step);
    if (start) attribution.worker = { id: start.worker, label: titleOf(start) };
    else if (startsVisit(entry) || endsBranch(entry)) delete attribution.worker;
    if (entry.type === "message" && entry.message.role === "user") {
      attribution.prompt = { id: String(++prompts), label: textOf(entry.message.content) };
      attribution.period = beginPeriod(attribution.period);
    }
    const { worker } = attribution;
    const charges = ledger.add(entry, lastModels.get(worker));
    items.push(...itemize(charges, attribution, outcomeIn(entry)));

    const [charge] = charges;
    if (entry.type === "model_change") lastModels.set(worker, `${entry.provider}/${entry.modelId}`);
    else if (charge?.kind === "reply" && !charge.worker) lastModels.set(worker, charge.model);
    // On the old host, a summary's cost is an entry of its own, just before it.
    if (entry.type === "custom" && entry.customType === ENTRY.usage) awaitingSummary.add(worker);
    const isSummary = entry.type === "compaction" || entry.type === "branch_summary";
    if (isSummary && !awaitingSummary.delete(worker) && !charge) unrecordedSummaries++;
    // A worker's changes to the plan count from its result, which is all there is without the orchestrator.
    attributions.set(
      entry.id,
      worker ? attribution : { ...attribution, period: advance(attribution.period, changesAt(entry)) },
    );
  }
  const now = attributionAt(entries.at(-1)?.id ?? null);
  for (const worker of live) items.push(...itemize(ledger.unstored(worker), now, worker.start));
  const misses = listMisses(entries, live);
  return {
    version: 1,
    unrecordedSummaries,
    ...sortItems(items, ledger.total(live), isNotional),
    misses,
    ...sumChecks(entries),
  };
}

function sortItems(items: Item[], total: Spend, isNotional: (model: string) => boolean) {
  const models = tabulate(items, ({ charge }) => ({ id: charge.model, label: "" }));
  const compare = (name: (item: Item) => Name | undefined, rest: Name): CostRow[] =>
    markDear(
      tabulate(items, (item) => name(item) ?? rest),
      rest.id,
    );
  return {
    total: { ...figuresOf(total), notional: models.length > 0 && models.every(({ id }) => isNotional(id)) },
    prompts: compare(({ prompt }) => prompt, { id: "-", label: "outside any prompt" }),
    steps: compare(({ period }) => namePeriod(period), { id: "-", label: "outside any step" }),
    workers: compare(({ worker }) => worker, { id: "trunk", label: "" }),
    models: models.map((row) => ({ ...row, notional: isNotional(row.id) })),
    kinds: tabulate(items, ({ charge }) => ({ id: charge.kind, label: "" })),
  };
}
