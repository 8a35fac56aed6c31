// Sums every session's cost by day and project. What each file gave is kept, so it is read again only when it changes.

import { open, readdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { type Digest, digest } from "./digest.ts";
import type { FindModel } from "./simulation.ts";

type Period = "today" | "week" | "month" | "all";

/** Raise it when the estimates change. */
const CACHE_VERSION = 3;
const DAYS_BACK: Record<Exclude<Period, "all">, number> = { today: 0, week: 6, month: 29 };

/** A file's digest, with the size and the time that the file had then. */
interface Kept extends Digest {
  size: number;
  mtimeMs: number;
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

/** `--session-dir` may name a project's folder. These are large, and hold no sessions. */
const SKIPPED_FOLDERS = ["node_modules", ".git"];

/** The `.jsonl` files in `roots` at any depth, since other extensions keep their child sessions in subfolders. */
async function listFiles(roots: string[], unreadable: string[]): Promise<string[]> {
  const files: string[] = [];
  const seen = new Set<string>();
  async function walk(path: string): Promise<void> {
    try {
      const folder = await realpath(path);
      if (seen.has(folder)) return;
      seen.add(folder);
      for (const item of await readdir(folder, { withFileTypes: true })) {
        const child = join(folder, item.name);
        if (!item.isDirectory() && item.name.endsWith(".jsonl")) files.push(child);
        else if (!item.isFile() && !SKIPPED_FOLDERS.includes(item.name)) await walk(child);
      }
    } catch (error) {
      if (!["ENOENT", "ENOTDIR"].includes(Object(error).code)) unreadable.push(path);
    }
  }
  for (const root of roots) await walk(root);
  return files;
}

const OPENING_BYTES = 65_536;

/** Empty if the file does not begin like a session. Logs and data sets end in `.jsonl` too, and may be huge. */
async function readSession(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const { buffer } = await handle.read(Buffer.alloc(OPENING_BYTES), 0, OPENING_BYTES, 0);
    return /^\W*"type":\s*"message"|"type":\s*"session"/m.test(buffer.toString()) ? await handle.readFile("utf8") : "";
  } finally {
    await handle.close();
  }
}

async function digestAll(ownFolder: string, findModel: FindModel, unreadable: string[]): Promise<Kept[]> {
  const cacheFile = join(getAgentDir(), `subagent-cost-${CACHE_VERSION}.json`);
  // A missing or damaged cache is no loss, since it is rebuilt from the session files.
  const known: Record<string, Kept | undefined> = await readFile(cacheFile, "utf8")
    .then((text) => Object(JSON.parse(text)))
    .catch(() => ({}));
  const digests: Record<string, Kept> = {};
  for (const file of await listFiles([join(getAgentDir(), "sessions"), ownFolder].filter(Boolean), unreadable)) {
    try {
      const { size, mtimeMs } = await stat(file);
      const old = known[file];
      const isCurrent = old?.size === size && old.mtimeMs === mtimeMs;
      digests[file] = isCurrent ? old : { ...digest(await readSession(file), findModel), size, mtimeMs };
    } catch {
      unreadable.push(file);
    }
  }
  await writeFile(cacheFile, JSON.stringify(digests), { mode: 0o600 }).catch(() => {});
  return Object.values(digests);
}

/** Leaves each item only in the oldest session that holds it. Of two copies of one session, the longer comes first. */
function withoutCopies(digests: Kept[]): Digest[] {
  const counted = new Set(digests.flatMap(({ itemised }) => itemised));
  return digests
    .toSorted((a, b) => a.began - b.began || b.size - a.size)
    .map((one) => ({ ...one, items: one.items.filter(([name]) => !counted.has(name) && counted.add(name)) }));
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
  for (const { cwd, isOurs, items } of withoutCopies(await digestAll(ownFolder, findModel, unreadable))) {
    const side = isOurs ? ours : plain;
    const within = items.filter(([, at]) => at >= since);
    if (within.length > 0) side.sessions++;
    for (const [, at, cost, other] of within) {
      const day = dayOf(new Date(at));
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
