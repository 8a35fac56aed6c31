// What the extensions add to pi's start, a spawn, memory and the first request, beside two other sub-agent extensions.
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Request, Script } from "../../test/provider/types.ts";
import { type Host, ROOT } from "../../test/support/hosts.ts";
import { startRpc, until } from "../../test/support/rpc.ts";
import { createScratch, type Scratch } from "../../test/support/scratch.ts";
import { createMeter } from "../cost/meter.ts";
import { installPeers, PEERS, peerFolder } from "../cost/peers.ts";
import { findSpawn } from "../cost/spawn-tools.ts";
import { median } from "./files.ts";

const SPAWNS = 15;
const WORKERS = 8;
const TASK = "Answer the marmalade question.";

const isWorker = ({ text, results }: Request): boolean => results.length === 0 && text.includes(TASK);

async function withPi<T>(
  host: Host,
  extensions: string[],
  script: Script,
  use: (pi: Scratch) => Promise<T>,
): Promise<T> {
  const pi = await createScratch(host, { script, extensions, git: true });
  return use(pi).finally(() => pi.dispose());
}

/** From starting `pi -p` to its first request. */
function measureStart(host: Host, extensions: string[]): Promise<{ ms: number; tokens: number }> {
  let arrivedAt = 0;
  function script() {
    arrivedAt = performance.now();
    return { text: "Hello." };
  }
  return withPi(host, extensions, script, async (pi) => {
    const startedAt = performance.now();
    const { stdout, stderr } = await pi.run("Hello.");
    if (stdout !== "Hello.") throw new Error(`pi did not answer: ${stderr}`);
    const { input, read, write } = createMeter()(pi.provider.requests[0].body, 0);
    return { ms: arrivedAt - startedAt, tokens: input + read + write };
  });
}

/** From the response that calls for a worker to that worker's first request, for each of a row of spawns. */
function measureSpawns(host: Host, extensions: string[]): Promise<number[]> {
  const delays: number[] = [];
  let calledAt = 0;
  function script(request: Request) {
    if (isWorker(request)) delays.push(performance.now() - calledAt);
    else if (delays.length < SPAWNS && !request.results.some(({ isError }) => isError)) {
      calledAt = performance.now();
      return { calls: [findSpawn(request.tools)(TASK)] };
    }
    return { text: "Done." };
  }
  return withPi(host, extensions, script, async (pi) => {
    const { stderr } = await pi.run("Go.");
    if (delays.length !== SPAWNS) throw new Error(`${delays.length} of ${SPAWNS} workers ran: ${stderr}`);
    return delays;
  });
}

async function listProcesses(): Promise<{ id: number; parent: number; kilobytes: number }[]> {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  return stdout.split("\n").map((line) => {
    const [id, parent, kilobytes] = line.trim().split(/\s+/).map(Number);
    return { id, parent, kilobytes };
  });
}

async function familyOf(root: number) {
  const all = await listProcesses();
  const descend = (id: number): number[] => [id, ...all.flatMap((one) => (one.parent === id ? descend(one.id) : []))];
  const ids = descend(root);
  return all.filter(({ id }) => ids.includes(id));
}

/** Of pi and all its child processes, while `count` workers wait for their first answer. */
function measureMemory(host: Host, extensions: string[], count: number): Promise<number> {
  let isMeasured = false;
  function script(request: Request) {
    if (count === 0 || isWorker(request)) return until(() => isMeasured).then(() => ({ text: "Done." }));
    if (request.body.messages.some(({ role }) => role === "assistant")) return { text: "Waiting." };
    const { name, args } = findSpawn(request.tools)(TASK);
    // pi-subagents takes one foreground call at a time, so it gets its default: the background.
    return { calls: Array(count).fill({ name, args: { ...args, async: undefined } }) };
  }
  return withPi(host, extensions, script, async (pi) => {
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "Go." });
    await until(
      () => pi.provider.requests.filter(isWorker).length >= count && pi.provider.requests[0],
      `${count} workers at once`,
    );
    const family = await familyOf(rpc.child.pid);
    isMeasured = true;
    await until(() => pi.provider.requests.every(({ signal }) => signal.aborted));
    await rpc.quit();
    // Background workers outlive pi, and write to the scratch folder as they end.
    const isAlive = (one: { id: number; kilobytes: number }) =>
      one.kilobytes > 0 && family.some(({ id }) => id === one.id);
    while ((await listProcesses()).some(isAlive)) await sleep(100);
    return Math.round(family.reduce((total, { kilobytes }) => total + kilobytes, 0) / 1024);
  });
}

export async function reportStart(host: Host, rounds: number, wantsPeers: boolean): Promise<void> {
  const peers = wantsPeers && host.name === "new" ? PEERS : [];
  await installPeers(peers.map(({ name, version }) => `${name}@${version}`));
  const setups = [
    { name: "plain", extensions: [] },
    { name: "ours", extensions: [ROOT] },
    ...peers.map(({ name }) => ({ name, extensions: [peerFolder(name)] })),
  ];

  // In turns, so that a busy moment falls on all alike. The first round fills pi's caches, and is dropped.
  const starts = setups.map((): { ms: number; tokens: number }[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, { extensions }] of setups.entries()) starts[index].push(await measureStart(host, extensions));
  }
  const startOf = (index: number): number => median(starts[index].slice(1).map(({ ms }) => ms));

  const rows = [];
  for (const [index, { name, extensions }] of setups.entries()) {
    const delays = index > 0 ? await measureSpawns(host, extensions) : [];
    const memory = [];
    for (let round = 0; round < 3; round++) memory.push(await measureMemory(host, extensions, index > 0 ? WORKERS : 0));
    rows.push({
      name,
      "start ms": startOf(index),
      "added ms": startOf(index) - startOf(0),
      ...(index > 0 && { "spawn ms": median(delays), "first spawn ms": Math.round(delays[0]) }),
      "memory MB": median(memory),
      "first request": starts[index][0].tokens,
    });
  }
  console.table(rows);
}
