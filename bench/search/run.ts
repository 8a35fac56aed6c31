import { loadRepositories } from "./dataset.ts";
import { names } from "./names.ts";
import { ablation, quality } from "./quality.ts";
import { scale, speed } from "./speed.ts";
import { tokens } from "./tokens.ts";

const PARTS = new Map(Object.entries({ quality, names, ablation, speed, scale, tokens }));

const [checkouts, labels, list, ...chosen] = process.argv.slice(2);
if (!list || chosen.some((name) => !PARTS.has(name))) {
  console.error(`Usage: npm run bench:search -- CHECKOUTS LABELS LIST [${[...PARTS.keys()].join("] [")}]`);
  console.error("docs/reference/search-benchmarks.md describes the arguments.");
  process.exit(2);
}

const repositories = loadRepositories(checkouts, labels, list);
for (const [name, run] of PARTS) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  console.log(name);
  await run(repositories);
}
