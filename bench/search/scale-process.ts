// Runs in a process of its own, so that the peak memory belongs to one index.
import { createEmbeddedEngine } from "../../packages/tool-semble/src/engines/embedded/engine.ts";
import { median, request } from "./dataset.ts";

const [root, ...queries] = process.argv.slice(2);
const engine = createEmbeddedEngine();
const runs = [];
for (const query of queries) {
  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  await engine.search(request(root, query));
  const { user, system } = process.cpuUsage(cpuBefore);
  runs.push({ wall: performance.now() - start, cpu: (user + system) / 1000 });
}
const [cold, ...warm] = runs;
console.log(
  JSON.stringify({
    coldMs: Math.round(cold.wall),
    coldCpuMs: Math.round(cold.cpu),
    warmMs: Math.round(median(warm.map((run) => run.wall))),
    peakMegabytes: Math.round((process.resourceUsage().maxRSS * 1024) / 1e6),
  }),
);
