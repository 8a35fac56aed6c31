// The rows of one section of /cost.
import type { Spend } from "../branch/format.ts";
import { NOTHING, plus, tokensOf } from "../cost/charge.ts";
import { plainLine } from "./text.ts";

export const DEAR_FACTOR = 3;
/** A row that is a smaller share of its section is not worth a look, however it compares. */
const DEAR_SHARE = 0.1;

export interface Figures extends Spend {
  tokens: number;
  /** The share of the prompts' tokens that was read from the cache. */
  cacheHitRate: number;
}

export interface Name {
  /** What tells rows apart, if `id` does not. */
  key?: string;
  id: string;
  label: string;
}

export interface Row extends Figures {
  id: string;
  label: string;
  dear: boolean;
}

export function figuresOf(spend: Spend): Figures {
  const sent = spend.input + spend.cacheRead + spend.cacheWrite;
  return { ...spend, tokens: tokensOf(spend), cacheHitRate: sent > 0 ? spend.cacheRead / sent : 0 };
}

/** One row for each name, in the order in which they first spent something. */
export function tabulate<T extends { charge: Spend }>(items: T[], nameOf: (item: T) => Name): Row[] {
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

/** Compares each row with the median. The row `restId` holds what belongs to no other, so it is no peer. */
export function markDear(rows: Row[], restId: string): Row[] {
  const costs = rows.flatMap(({ id, cost }) => (id === restId ? [] : cost)).sort((a, b) => a - b);
  const median = costs[Math.floor((costs.length - 1) / 2)] ?? 0;
  const bar = Math.max(DEAR_FACTOR * median, DEAR_SHARE * costs.reduce((sum, cost) => sum + cost, 0));
  return rows.map((row) => ({ ...row, dear: costs.length >= 3 && row.id !== restId && row.cost > bar }));
}
