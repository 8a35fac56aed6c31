import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { contentKindOf } from "../../packages/tool-semble/src/engines/embedded/languages.ts";
import type { Hit, SearchRequest } from "../../packages/tool-semble/src/engines/engine.ts";

type Target = string | { path: string; start_line?: number; end_line?: number };

export interface Task {
  query: string;
  relevant: Target[];
  secondary?: Target[];
}

export interface Repository {
  name: string;
  /** The folder to index. */
  root: string;
  /** semble's published NDCG@10. */
  semble: number;
  tasks: Task[];
}

const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

/** `labels` holds NAME.json for each repository, and `checkouts` a folder NAME. */
export function loadRepositories(checkouts: string, labels: string, list: string): Repository[] {
  return readJson(list).map(({ name, root, semble }: Repository) => ({
    name,
    root: resolve(checkouts, name, root ?? ""),
    semble,
    tasks: readJson(join(labels, `${name}.json`)),
  }));
}

export function codeFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name.startsWith(".") ? [] : codeFiles(path);
    return entry.isFile() && contentKindOf(path) === "code" ? [path] : [];
  });
}

function covers(hit: Hit, target: Target): boolean {
  const { path, start_line = 1, end_line = Infinity } = typeof target === "string" ? { path: target } : target;
  return hit.file.replaceAll("\\", "/").endsWith(`/${path}`) && hit.start <= end_line && hit.end >= start_line;
}

/** NDCG@10. A target scores at the first hit that covers it, and a hit scores at most once. */
export function ndcg(hits: Hit[], { relevant, secondary = [] }: Task): number {
  const targets = [...relevant, ...secondary];
  const gain = (ranks: number[]) => ranks.reduce((total, rank) => total + 1 / Math.log2(rank + 2), 0);
  const ranks = new Set(targets.map((target) => hits.slice(0, 10).findIndex((hit) => covers(hit, target))));
  ranks.delete(-1);
  return gain([...ranks]) / gain([...targets.keys()].slice(0, 10));
}

export const mean = (values: number[]): number => values.reduce((total, value) => total + value, 0) / values.length;
export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export function request(path: string, query: string, topK = 5, isFile = false): SearchRequest {
  return { scope: { path, isFile }, query, topK, content: "code" };
}

export async function inScratch<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "search-bench-")));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
