// Sums every session's cost by day and project. What each file gave is kept, so it is read again only when it changes.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getAgentDir, parseSessionEntries } from "@mariozechner/pi-coding-agent";
import { realPath } from "../host/paths.ts";
import { maskIn, outcomeIn, startIn } from "../store/reader.ts";
import { Ledger } from "./ledger.ts";
import { estimateOurs } from "./ours.ts";
import { estimatePlain } from "./plain.ts";
import type { FindModel, OnStep } from "./simulation.ts";

type Period = "today" | "week" | "month" | "all";

/** Raise it when the estimates change. */
const CACHE_VERSION = 2;
/** Costs are summed by quarter of an hour, since midnight falls on one in every time zone. */
const SLOT_MS = 15 * 60_000;
const DAYS_BACK: Record<Exclude<Period, "all">, number> = { today: 0, week: 6, month: 29 };

interface Digest {
  stamp: string;
  cwd: string;
  isOurs: boolean;
  /** By quarter of an hour: what was billed, and the estimate for plain pi or, in a session of plain pi, for us. */
  slots: Record<string, [number, number]>;
}

export interface PeriodRow {
  id: string;
  cost: number;
}

export interface PeriodReport {
  version: 1;
  period: Period;
  total: { cost: number; sessions: number };
  /** The sessions that ran with us, and plain pi's estimate for them. */
  ours: { cost: number; sessions: number; plainCost: number };
  /** Those that ran in plain pi, and our estimate for them. */
  plain: { cost: number; sessions: number; ourCost: number };
  days: PeriodRow[];
  projects: PeriodRow[];
  unreadable: string[];
}

function digest(file: string, stamp: string, findModel: FindModel): Digest {
  const all = parseSessionEntries(readFileSync(file, "utf8"));
  const header = all.find((entry) => entry.type === "session");
  const entries = all.filter((entry) => entry.type !== "session");
  // A fork begins with a copy of what its parent paid for.
  const from = header?.parentSession ? Date.parse(header.timestamp) : 0;
  const slots: Digest["slots"] = {};
  const addTo =
    (side: 0 | 1): OnStep =>
    (at, dollars) => {
      if (!(at >= from && dollars > 0)) return;
      const key = Math.floor(at / SLOT_MS);
      slots[key] ??= [0, 0];
      slots[key][side] += dollars;
    };
  const ledger = new Ledger();
  for (const entry of entries) for (const { cost } of ledger.add(entry)) addTo(0)(Date.parse(entry.timestamp), cost);
  const isOurs = entries.some((entry) => startIn(entry) ?? outcomeIn(entry) ?? maskIn(entry));
  if (!isOurs) estimateOurs(entries, findModel, addTo(1));
  else if (!estimatePlain(entries, findModel, addTo(1))) for (const slot of Object.values(slots)) slot[1] = slot[0];
  return { stamp, cwd: header?.cwd ?? "", isOurs, slots };
}

function listSessions(ownFolder: string): string[] {
  const root = join(getAgentDir(), "sessions");
  const within = (folder: string): string[] =>
    statSync(folder, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(folder).map((name) => join(folder, name))
      : [];
  const folders = new Set([root, ...within(root), ...(ownFolder ? [ownFolder] : [])].map((folder) => realPath(folder)));
  return [...folders].flatMap(within).filter((file) => file.endsWith(".jsonl"));
}

async function digestAll(ownFolder: string, findModel: FindModel, unreadable: string[]): Promise<Digest[]> {
  const cacheFile = join(getAgentDir(), `subagent-cost-${CACHE_VERSION}.json`);
  // A missing or damaged cache is no loss, since it is rebuilt from the session files.
  const known: Record<string, Digest | undefined> = await readFile(cacheFile, "utf8")
    .then((text) => Object(JSON.parse(text)))
    .catch(() => ({}));
  const digests: Record<string, Digest> = {};
  for (const file of listSessions(ownFolder)) {
    try {
      const { size, mtimeMs } = statSync(file);
      const [stamp, old] = [`${size}@${mtimeMs}`, known[file]];
      // Lets pi draw between two files.
      if (old?.stamp !== stamp) await sleep(0);
      digests[file] = old?.stamp === stamp ? old : digest(file, stamp, findModel);
    } catch {
      unreadable.push(file);
    }
  }
  await writeFile(cacheFile, JSON.stringify(digests), { mode: 0o600 }).catch(() => {});
  return Object.values(digests);
}

const dayOf = (date: Date): string =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

export async function sumPeriod(period: Period, ownFolder: string, findModel: FindModel): Promise<PeriodReport> {
  const now = new Date();
  const since =
    period === "all" ? 0 : new Date(now.getFullYear(), now.getMonth(), now.getDate() - DAYS_BACK[period]).getTime();
  const [days, projects] = [new Map<string, number>(), new Map<string, number>()];
  const [ours, plain] = [
    { cost: 0, sessions: 0, other: 0 },
    { cost: 0, sessions: 0, other: 0 },
  ];
  const unreadable: string[] = [];
  for (const { cwd, isOurs, slots } of await digestAll(ownFolder, findModel, unreadable)) {
    const side = isOurs ? ours : plain;
    const within = Object.entries(slots).filter(([slot]) => Number(slot) * SLOT_MS >= since);
    if (within.length > 0) side.sessions++;
    for (const [slot, [cost, other]] of within) {
      const day = dayOf(new Date(Number(slot) * SLOT_MS));
      days.set(day, (days.get(day) ?? 0) + cost);
      projects.set(cwd, (projects.get(cwd) ?? 0) + cost);
      [side.cost, side.other] = [side.cost + cost, side.other + other];
    }
  }
  const rowsOf = (sums: Map<string, number>): PeriodRow[] => [...sums].map(([id, cost]) => ({ id, cost }));
  return {
    version: 1,
    period,
    total: { cost: ours.cost + plain.cost, sessions: ours.sessions + plain.sessions },
    ours: { cost: ours.cost, sessions: ours.sessions, plainCost: ours.other },
    plain: { cost: plain.cost, sessions: plain.sessions, ourCost: plain.other },
    days: rowsOf(days).sort((a, b) => a.id.localeCompare(b.id)),
    projects: rowsOf(projects).sort((a, b) => b.cost - a.cost),
    unreadable,
  };
}
