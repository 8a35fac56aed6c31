// npm run bench:stress: whether the promises of the docs hold under load and abuse. Exits with 1 if one is broken.
import { parseArgs } from "node:util";
import { HOSTS, type Host } from "../../test/support/hosts.ts";
import { choose, runBenchmark } from "../cli.ts";
import { stressKills } from "./kills.ts";
import { stressReadOnly } from "./read-only/row.ts";
import { stressSpawns } from "./spawns.ts";

const HELP = `npm run bench:stress -- [options] [spawns] [kills] [seed]
  --rows a,b       any of spawns, kills and read-only (default: all)
  --host old,new   the pi to run (default: both)
  The numbers are whole: 500, 50 and 1 by default. A count of 0 skips that row.`;

await runBenchmark(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: { rows: { type: "string" }, host: { type: "string", default: "old,new" }, help: { type: "boolean" } },
  });
  if (options.help) return console.log(HELP);
  if (positionals.length > 3 || !positionals.every((text) => /^\d+$/.test(text))) throw new Error(HELP);
  const [spawns = 500, kills = 50, seed = 1] = positionals.map(Number);
  const all = [
    { name: "spawns", isSkipped: spawns === 0, stress: (host: Host) => stressSpawns(host, spawns, seed) },
    { name: "kills", isSkipped: kills === 0, stress: (host: Host) => stressKills(host, kills, seed) },
    { name: "read-only", isSkipped: false, stress: stressReadOnly },
  ];
  const rows = (options.rows ? choose(all, options.rows) : all).filter(({ isSkipped }) => !isSkipped);
  await Promise.all(
    choose(HOSTS, options.host).map(async (host) => {
      for (const { name, stress } of rows) {
        const { figures, failures } = await stress(host);
        console.log(
          `${name}: ${failures.length > 0 ? "FAILED" : "ok"} on the ${host.name} host: ${figures.join("; ")}`,
        );
        for (const failure of failures) console.log(`  ${failure}`);
        if (failures.length > 0) process.exitCode = 1;
      }
    }),
  );
});
