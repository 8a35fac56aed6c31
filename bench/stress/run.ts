import { HOSTS } from "../../test/support/hosts.ts";
import { stressKills } from "./kills.ts";
import { stressSpawns } from "./spawns.ts";

const [spawns = 500, kills = 50, seed = 1, ...rest] = process.argv.slice(2).map(Number);
if (rest.length > 0 || ![spawns, kills, seed].every((value) => Number.isInteger(value) && value >= 0)) {
  console.error("Usage: npm run bench:stress -- [spawns] [kills] [seed]. Each is a whole number; 0 skips that run.");
  process.exit(2);
}

const runs = [
  { stress: stressSpawns, count: spawns },
  { stress: stressKills, count: kills },
].filter(({ count }) => count > 0);

await Promise.all(
  HOSTS.map(async (host) => {
    for (const { stress, count } of runs) {
      const { figures, failures } = await stress(host, count, seed);
      console.log(`${failures.length > 0 ? "FAILED" : "ok"} on the ${host.name} host: ${figures.join("; ")}`);
      for (const failure of failures) console.log(`  ${failure}`);
      if (failures.length > 0) process.exitCode = 1;
    }
  }),
);
