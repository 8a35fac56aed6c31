// npm run bench. docs/reference/cost-benchmark.md has the method.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { HOSTS } from "../../test/support/hosts.ts";
import { choose, runBenchmark } from "../cli.ts";
import { drawChart } from "./chart.ts";
import { replayOrRecall } from "./kept.ts";
import { LADDER, replayLadder } from "./ladder.ts";
import { PASTE, replayPaste } from "./paste.ts";
import { installPeers } from "./peers.ts";
import {
  compare,
  formatDetails,
  formatEstimates,
  formatModels,
  formatProfile,
  formatSummary,
  type Result,
} from "./report.ts";
import { listRows, type Row } from "./rows.ts";
import { loadWorkloads } from "./workload.ts";

const HELP = `npm run bench -- [options]
  --rows a,b        the rows to run (default: all that the host has, but the peers); each one's baseline is added
  --workloads a,b   the workloads to replay (default: all)
  --host new|old    the pi to run (default: new)
  --context JSON    more settings for "context" in subagent.json
  --profile         also show where the dollars go
  --json FILE       write the totals and every request's tokens
  --chart FILE      draw plain pi, the peers and ours, as SVG
  --jobs N          replays at a time (default: 2)
  --fresh           replay even the rows that are kept in .cache/`;

const CAVEAT = `Means are geometric, and leave out the relay- workloads.
A replay shows what the same work costs, not that a real model does the same work.`;

const baselineOf = (row: Row): string => (row.warms ? "plain-warming" : row.family ? `plain-${row.family}` : "plain");

async function main(): Promise<void> {
  const { values: options } = parseArgs({
    options: {
      rows: { type: "string" },
      workloads: { type: "string" },
      host: { type: "string", default: "new" },
      context: { type: "string", default: "{}" },
      profile: { type: "boolean" },
      json: { type: "string" },
      chart: { type: "string" },
      jobs: { type: "string", default: "2" },
      fresh: { type: "boolean", default: false },
      help: { type: "boolean" },
    },
  });
  if (options.help) return console.log(HELP);
  const [host] = choose(HOSTS, options.host);
  const workloads = options.workloads ? choose(loadWorkloads(), options.workloads) : loadWorkloads();
  const context = JSON.parse(options.context);
  const known = listRows(context);
  const usual = known.filter(({ peer, warms }) => !peer && (!warms || host.name === "new"));
  const hasLadderTask = workloads.some(({ name }) => name === LADDER.task);
  const chosen = options.rows
    ? choose([...known, LADDER, PASTE], options.rows)
    : [...usual, ...(hasLadderTask ? [LADDER] : []), ...(options.workloads ? [] : [PASTE])];
  const asked = known.filter((row) => chosen.includes(row));
  const rows = known.filter((row) => asked.some((other) => other === row || baselineOf(other) === row.name));

  await installPeers(rows.flatMap(({ peer }) => peer ?? []));

  const limit = pLimit(Number(options.jobs));
  const replays = rows.flatMap((row) =>
    workloads.map((workload) =>
      limit(async (): Promise<Result[]> => {
        const start = performance.now();
        try {
          const outcome = await replayOrRecall(workload, row, host, options.fresh);
          console.error(`${row.name}, ${workload.name}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
          return [{ row: row.name, workload: workload.name, baseline: baselineOf(row), ...outcome }];
        } catch (error) {
          console.error(`FAILED: ${(error as Error).message}`);
          return [];
        }
      }),
    ),
  );
  const finished = (await Promise.all(replays)).flat();
  // A mean over fewer workloads would mislead, so a row with a failed replay is left out whole.
  const isWhole = (name: string) => finished.filter(({ row }) => row === name).length === workloads.length;
  const results = finished.filter(({ row, baseline }) => isWhole(row) && isWhole(baseline));

  const profiles = options.profile ? asked.filter(({ name }) => results.some(({ row }) => row === name)) : [];
  const tables = [
    ...profiles.map(({ name }) => formatProfile(name, results)),
    formatDetails(results),
    formatEstimates(results),
    formatSummary(results),
  ];
  const notes = rows.flatMap(({ name, note }) => (note ? `${name}: ${note}` : []));
  const routed = rows.flatMap(({ name, models }) => (models && isWhole(name) ? formatModels(name, results) : []));
  if (rows.length > 0) console.log([...tables, ...routed, ...notes, CAVEAT].join("\n\n"));
  if (options.chart) writeFileSync(options.chart, drawChart(results));
  if (options.json) {
    const lines = compare(results).map((line, index) => ({ ...line, charges: results[index].charges }));
    writeFileSync(options.json, JSON.stringify({ host: host.name, context, results: lines }));
  }
  if (chosen.includes(LADDER)) console.log(`\n${await replayLadder(host, context)}`);
  if (chosen.includes(PASTE)) console.log(`\n${await replayPaste(host, context)}`);
  const failed = rows.filter(({ name }) => !isWhole(name)).map(({ name }) => name);
  if (failed.length > 0) throw new Error(`FAILED, and left out: ${failed.join(", ")}`);
}

await runBenchmark(main);
