import { readFileSync } from "node:fs";
import { createEmbeddedEngine } from "../../packages/tool-semble/src/engines/embedded/engine.ts";
import { CodeIndex } from "../../packages/tool-semble/src/engines/embedded/index/code-index.ts";
import { SIGNALS, type Signals } from "../../packages/tool-semble/src/engines/embedded/ranking/signals.ts";
import { search } from "../../packages/tool-semble/src/search.ts";
import { DEFAULT_MAX_MEGABYTES } from "../../packages/tool-semble/src/settings.ts";
import { codeFiles, mean, ndcg, type Repository, request } from "./dataset.ts";

export async function quality(repositories: Repository[]): Promise<void> {
  const rows = [];
  for (const { name, root, tasks, semble } of repositories) {
    const engine = createEmbeddedEngine();
    const scores = [];
    for (const task of tasks)
      scores.push(ndcg((await search(engine, request(root, task.query, 10), root, DEFAULT_MAX_MEGABYTES)).hits, task));
    rows.push({ name, embedded: mean(scores), semble });
  }
  rows.push({
    name: "mean",
    embedded: mean(rows.map((row) => row.embedded)),
    semble: mean(rows.map((row) => row.semble)),
  });
  console.table(
    rows.map(({ name, embedded, semble }) => ({ name, embedded: embedded.toFixed(3), semble: semble.toFixed(3) })),
  );
}

function scoreWith(signals: Signals, { root, tasks }: Repository): number {
  const index = new CodeIndex(signals);
  for (const file of codeFiles(root)) index.set(file, readFileSync(file, "utf8"));
  return mean(tasks.map((task) => ndcg(index.search({ query: task.query, topK: 10, root, accept: () => true }), task)));
}

export function ablation(repositories: Repository[]): void {
  const scoresWithout = (names: string[]): number[] => {
    const signals = { ...SIGNALS, ...Object.fromEntries(names.map((name) => [name, 0])) };
    return repositories.map((repository) => scoreWith(signals, repository));
  };
  const full = scoresWithout([]);
  const row = (without: string, scores: number[]) => ({
    without,
    ndcg: mean(scores).toFixed(3),
    repositoriesHelped: scores.filter((score, index) => score < full[index]).length,
    repositoriesHurt: scores.filter((score, index) => score > full[index]).length,
  });
  const names = Object.keys(SIGNALS);
  console.table([
    row("nothing", full),
    ...names.map((name) => row(name, scoresWithout([name]))),
    row("all", scoresWithout(names)),
  ]);
}
