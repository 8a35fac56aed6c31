import { readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { createEmbeddedEngine } from "../../packages/tool-semble/src/engines/embedded/engine.ts";
import { formatHits } from "../../packages/tool-semble/src/format.ts";
import { codeFiles, inScratch, mean, type Repository, request } from "./dataset.ts";

const LONG_FILE_LINES = 10_000;

interface Cost {
  search: number;
  read: number;
}

async function costs(path: string, isFile: boolean, cwd: string, { tasks }: Repository): Promise<Cost[]> {
  const engine = createEmbeddedEngine();
  const rows = [];
  for (const { query } of tasks) {
    const hits = await engine.search(request(path, query, 5, isFile));
    const files = [...new Set(hits.map((hit) => hit.file))];
    const read = files.reduce((total, file) => total + countTokens(readFileSync(file, "utf8")), 0);
    if (hits.length > 0) rows.push({ search: countTokens(formatHits(hits, cwd)), read });
  }
  return rows;
}

function summarise(scope: string, rows: Cost[]) {
  const [search, read] = [mean(rows.map((row) => row.search)), mean(rows.map((row) => row.read))];
  const ratios = rows.map((row) => row.read / row.search);
  return {
    scope,
    queries: rows.length,
    search: Math.round(search),
    read: Math.round(read),
    ratio: (read / search).toFixed(1),
    lowestRatio: Math.min(...ratios).toFixed(1),
    under50: ratios.filter((ratio) => ratio < 50).length,
  };
}

export function tokens(repositories: Repository[]): Promise<void> {
  return inScratch(async (scratch) => {
    const inRepository: Cost[] = [];
    const inLongFile: Cost[] = [];
    for (const repository of repositories) {
      inRepository.push(...(await costs(repository.root, false, repository.root, repository)));
      const files = codeFiles(repository.root).sort();
      const lines = files.flatMap((file) => readFileSync(file, "utf8").split("\n"));
      if (lines.length < LONG_FILE_LINES) continue;
      const longFile = join(scratch, repository.name + extname(files[0]));
      writeFileSync(longFile, lines.slice(0, LONG_FILE_LINES).join("\n"));
      inLongFile.push(...(await costs(longFile, true, scratch, repository)));
    }
    console.table([summarise("repository", inRepository), summarise("10,000-line file", inLongFile)]);
  });
}
