// Lists what one session file was billed for, under names that are the same in every copy and fork of it.

import { createHash } from "node:crypto";
import { parseSessionEntries, type SessionEntry } from "@mariozechner/pi-coding-agent";
import { receiptOf } from "../host/tree.ts";
import type { Start } from "../store/format.ts";
import { billOf, launchedIn, maskIn, noticeIn, outcomeIn, roundOf, startIn } from "../store/reader.ts";
import { Ledger } from "./ledger.ts";
import { estimateOurs } from "./ours.ts";
import { estimatePlain } from "./plain.ts";
import type { FindModel, OnStep } from "./simulation.ts";

/** `other` is the estimate for plain pi or, in a session of plain pi, for us. */
type Item = [name: string, at: number, cost: number, other: number];

export interface Digest {
  cwd: string;
  began: number;
  isOurs: boolean;
  items: Item[];
  /** The names of the workers' bills whose requests are among `items`. A fork holds only the bill. */
  itemised: string[];
}

const NAME_LENGTH = 14;

const hash = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, NAME_LENGTH);

/**
 * An entry's id is no name: the oldest sessions have none, and pi makes up new ones for each copy that it opens.
 * A message may also have been stored again at a later time, so only what the message itself says is used.
 */
function nameOf(entry: SessionEntry): string {
  if (entry.type !== "message") {
    const { usage } = billOf(entry) ?? receiptOf(entry);
    return hash(entry.type, entry.timestamp, usage?.totalTokens, usage?.output, outcomeIn(entry)?.worker);
  }
  const { message } = entry;
  if (message.role !== "assistant") return hash(message.timestamp, message.role === "toolResult" && message.toolCallId);
  const { timestamp, responseId, model, content, usage } = message;
  return hash(timestamp, responseId, model, content, usage?.input, usage?.output, usage?.cacheRead);
}

const nameOfRound = (start?: Start): string | undefined => start?.session && hash(start.session, roundOf(start));

export function digest(text: string, findModel: FindModel): Digest {
  const all = parseSessionEntries(text);
  const header = all.find((entry) => entry.type === "session");
  const entries = all.filter((entry) => entry.type !== "session");
  const items = new Map<SessionEntry, Item>();
  const itemised: string[] = [];
  const ledger = new Ledger();
  const withBranch = new Set<string>();
  const launches = new Map<string, Start>();

  function nameHere(entry: SessionEntry): string {
    const outcome = outcomeIn(entry);
    // A session and its fork each deliver a background worker's report, at different times.
    return (outcome && nameOfRound(launches.get(roundOf(outcome)))) || nameOf(entry);
  }
  const addTo =
    (column: 2 | 3): OnStep =>
    (entry, dollars) => {
      const at = Date.parse(entry.timestamp);
      if (!(at >= 0 && dollars > 0)) return;
      const item = items.get(entry) ?? [nameHere(entry), at, 0, 0];
      item[column] += dollars;
      items.set(entry, item);
    };

  for (const entry of entries) {
    const [start, outcome] = [startIn(entry), outcomeIn(entry)];
    for (const one of [launchedIn(entry) ?? noticeIn(entry)?.launched ?? []].flat()) launches.set(roundOf(one), one);
    if (start) {
      withBranch.add(roundOf(start));
      itemised.push(nameOfRound(start) ?? nameOf(entry));
    }
    if (outcome && withBranch.has(roundOf(outcome))) itemised.push(nameHere(entry));
    for (const { cost } of ledger.add(entry)) addTo(2)(entry, cost);
  }
  const isOurs = entries.some((entry) => startIn(entry) ?? outcomeIn(entry) ?? maskIn(entry));
  if (!isOurs) estimateOurs(entries, findModel, addTo(3));
  else if (!estimatePlain(entries, findModel, addTo(3))) for (const item of items.values()) item[3] = item[2];
  const began = Date.parse(header?.timestamp ?? "") || 0;
  return { cwd: header?.cwd ?? "", began, isOurs, items: [...items.values()], itemised };
}
