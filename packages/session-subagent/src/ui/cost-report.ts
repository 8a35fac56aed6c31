// Sorts a session's charges by prompt, plan step, worker, model and kind. This is also the JSON of /cost.
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { type Charge, ENTRY, type Miss, type Spend } from "../branch/format.ts";
import { endsBranch, isSpawnTool, outcomeIn, startIn, startsVisit } from "../branch/reader.ts";
import { Ledger, type LiveWorker } from "../cost/ledger.ts";
import { listMisses } from "../cost/misses.ts";
import { textOf } from "../history/content.ts";
import { type Change, changesIn } from "../tools/shared-state.ts";
import { type Figures, figuresOf, markDear, type Name, type Row, tabulate } from "./cost-rows.ts";
import { advance, beginStretch, nameStretch, type Stretch } from "./cost-steps.ts";

export interface CostReport {
  version: 1;
  total: Figures & { notional: boolean };
  /** Compactions and branch summaries whose cost the session does not hold. */
  unrecordedSummaries: number;
  prompts: Row[];
  steps: Row[];
  workers: Row[];
  models: (Row & { notional: boolean })[];
  kinds: Row[];
  misses: Miss[];
}

/** What an entry was written for. It passes from parent to child, so each path of the tree has its own. */
interface Place {
  prompt?: Name;
  worker?: Name;
  stretch: Stretch;
}

type Item = Place & { charge: Charge };

/** Results are stored when the last call of a response ends, but a worker spawned beside `task` works on the new step. */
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

/** A bill names the workers that its worker spawned, but not their tasks. */
function itemize(charges: Charge[], place: Place, spawned?: LiveWorker["start"]): Item[] {
  return charges.map((charge) => {
    if (!charge.worker || !spawned) return { ...place, charge };
    const id = charge.worker;
    const nested = { key: `${spawned.worker} ${id}`, id, label: `(for ${spawned.worker})` };
    return { ...place, charge, worker: id === spawned.worker ? { id, label: spawned.task } : nested };
  });
}

export function buildReport(
  entries: SessionEntry[],
  live: LiveWorker[],
  isNotional: (model: string) => boolean,
): CostReport {
  const ledger = new Ledger();
  const changesAt = planChangesOf(entries);
  const places = new Map<string | null, Place>();
  const lastModels = new Map<Name | undefined, string>();
  const awaitingSummary = new Set<Name | undefined>();
  const items: Item[] = [];
  const placeAt = (id: string | null): Place => ({ stretch: beginStretch({ inProgress: [] }), ...places.get(id) });
  let [prompts, unrecordedSummaries] = [0, 0];

  for (const [index, entry] of entries.entries()) {
    const start = startIn(entry);
    // A resumed round hangs from the one before, but is for what the trunk, which has the line before, does now.
    const place = placeAt(start?.round ? (entries[index - 1]?.id ?? null) : entry.parentId);
    if (start) place.worker = { id: start.worker, label: start.task };
    else if (startsVisit(entry) || endsBranch(entry)) delete place.worker;
    if (entry.type === "message" && entry.message.role === "user") {
      place.prompt = { id: String(++prompts), label: textOf(entry.message.content) };
      place.stretch = beginStretch(place.stretch);
    }
    const { worker } = place;
    const charges = ledger.add(entry, lastModels.get(worker));
    items.push(...itemize(charges, place, outcomeIn(entry)));

    const [charge] = charges;
    if (entry.type === "model_change") lastModels.set(worker, `${entry.provider}/${entry.modelId}`);
    else if (charge?.kind === "reply" && !charge.worker) lastModels.set(worker, charge.model);
    // On the old host, a summary's cost is an entry of its own, just before it.
    if (entry.type === "custom" && entry.customType === ENTRY.usage) awaitingSummary.add(worker);
    const isSummary = entry.type === "compaction" || entry.type === "branch_summary";
    if (isSummary && !awaitingSummary.delete(worker) && !charge) unrecordedSummaries++;
    // A worker's changes to the plan count from its result, which is all there is without the orchestrator.
    places.set(entry.id, worker ? place : { ...place, stretch: advance(place.stretch, changesAt(entry)) });
  }
  const now = placeAt(entries.at(-1)?.id ?? null);
  for (const worker of live) items.push(...itemize(ledger.unstored(worker), now, worker.start));
  const misses = listMisses(entries, live);
  return { version: 1, unrecordedSummaries, ...sortItems(items, ledger.total(live), isNotional), misses };
}

function sortItems(items: Item[], total: Spend, isNotional: (model: string) => boolean) {
  const models = tabulate(items, ({ charge }) => ({ id: charge.model, label: "" }));
  const compare = (name: (item: Item) => Name | undefined, rest: Name): Row[] =>
    markDear(
      tabulate(items, (item) => name(item) ?? rest),
      rest.id,
    );
  return {
    total: { ...figuresOf(total), notional: models.some(({ id }) => isNotional(id)) },
    prompts: compare(({ prompt }) => prompt, { id: "-", label: "outside any prompt" }),
    steps: compare(({ stretch }) => nameStretch(stretch), { id: "-", label: "outside any step" }),
    workers: compare(({ worker }) => worker, { id: "trunk", label: "" }),
    models: models.map((row) => ({ ...row, notional: isNotional(row.id) })),
    kinds: tabulate(items, ({ charge }) => ({ id: charge.kind, label: "" })),
  };
}
