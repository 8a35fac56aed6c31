import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { createCliEngine } from "../../packages/tool-semble/src/engines/cli.ts";
import { createEmbeddedEngine } from "../../packages/tool-semble/src/engines/embedded/engine.ts";
import type { Engine } from "../../packages/tool-semble/src/engines/engine.ts";
import { SEMBLE_ENV } from "../../test/support/semble.ts";
import { codeFiles, inScratch, median, type Repository, request } from "./dataset.ts";

const WARM_QUERIES = 3;
const SAMPLE_LINES = 100_000;

async function timed(engine: Engine, root: string, query: string): Promise<number> {
  const start = performance.now();
  const hits = await engine.search(request(root, query));
  if (hits.length === 0) throw new Error(`No hit for "${query}" in ${root}`);
  return performance.now() - start;
}

/** The engines take turns on each query, so that they meet the same load. */
export function speed(repositories: Repository[]): Promise<void> {
  return inScratch(async (cache) => {
    Object.assign(process.env, SEMBLE_ENV, { SEMBLE_CACHE_LOCATION: cache });
    const rows = [];
    for (const { name, root, tasks } of repositories) {
      const engines = [createEmbeddedEngine(), createCliEngine(600)];
      const times: number[][] = [[], []];
      for (const { query } of tasks.slice(0, 1 + WARM_QUERIES)) {
        for (const [index, engine] of engines.entries()) times[index].push(await timed(engine, root, query));
      }
      const [[cold, ...warm], [cliCold, ...cliWarm]] = times;
      rows.push({
        name,
        coldMs: Math.round(cold),
        cliColdMs: Math.round(cliCold),
        warmMs: Math.round(median(warm)),
        cliWarmMs: Math.round(median(cliWarm)),
        warmRatio: Math.round(median(cliWarm) / median(warm)),
      });
    }
    console.table(rows);
  });
}

/** Writes files picked evenly from all the repositories, and gives their number of lines. */
function writeSample(repositories: Repository[], folder: string): number {
  const files = repositories.flatMap(({ name, root }) =>
    codeFiles(root).map((file) => {
      const text = readFileSync(file, "utf8");
      return { path: join(folder, name, relative(root, file)), text, lines: text.split("\n").length };
    }),
  );
  const share = SAMPLE_LINES / files.reduce((total, file) => total + file.lines, 0);
  let [seen, written] = [0, 0];
  for (const { path, text, lines } of files) {
    seen += lines;
    if (written >= seen * share) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    written += lines;
  }
  return written;
}

/** Files share nothing in the index, so a copy costs as much as new code. */
export function scale(repositories: Repository[]): Promise<void> {
  return inScratch(async (scratch) => {
    const sample = join(scratch, "sample");
    const lines = writeSample(repositories, sample);
    const queries = repositories.map(({ tasks }) => tasks[0].query);
    const rows = [];
    for (const copies of [1, 3, 10]) {
      const root = join(scratch, `times-${copies}`);
      for (let copy = 0; copy < copies; copy++) {
        cpSync(sample, join(root, String(copy)), { recursive: true });
      }
      // The engine reads a file again for as long as its time stamp is too recent to trust.
      await sleep(2100);
      const { stdout } = await execaNode(fileURLToPath(new URL("scale-process.js", import.meta.url)), [
        root,
        ...queries,
      ]);
      rows.push({ lines: lines * copies, ...JSON.parse(stdout) });
    }
    console.table(rows);
  });
}
