// An extension that measures pi from the inside. Like any user's extension, it starts once, and its hooks also run in workers.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { getHeapCodeStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

// Global, so that a second copy of this extension would be counted too.
globalThis.stressProbe ??= { starts: 0, shutdowns: 0, sessions: [], known: new WeakSet() };
const seen = globalThis.stressProbe;

async function heapAfterCollection(): Promise<number> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  // Finalizers run between collections, and free more.
  for (let round = 0; round < 4; round++) {
    await sleep(50);
    collect();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The heap that the session's entries take, found by loading a second copy of them. */
async function weigh(file: string, heap: number): Promise<number> {
  const load = () => JSON.parse(`[${readFileSync(file, "utf8").trim().replaceAll("\n", ",")}]`);
  seen.copy = load();
  const weight = (await heapAfterCollection()) - heap;
  seen.copy = undefined;
  return weight;
}

export default function probe(pi) {
  pi.on("session_start", () => void seen.starts++);
  pi.on("before_provider_request", (_event, { sessionManager }) => {
    // Only the trunk's session has a file.
    if (sessionManager.getSessionFile() || seen.known.has(sessionManager)) return;
    seen.known.add(sessionManager);
    seen.sessions.push(new WeakRef(sessionManager));
  });
  pi.on("session_shutdown", () => void seen.shutdowns++);
  pi.registerCommand("probe", {
    async handler(_args, ctx) {
      const heap = await heapAfterCollection();
      const emitters = [process, process.stdin, process.stdout, process.stderr];
      const listeners = emitters.flatMap((emitter) => emitter.eventNames().flatMap((name) => emitter.listeners(name)));
      const sample = {
        heap,
        machineCode: getHeapCodeStatistics().code_and_metadata_size,
        stored: await weigh(ctx.sessionManager.getSessionFile(), heap),
        // Connections to the provider stay in a pool for some seconds, and are counted by the provider's side.
        handles: process.getActiveResourcesInfo().filter((name) => !name.startsWith("TCP")).length,
        listeners: listeners.length,
        sessions: seen.sessions.filter((session) => session.deref()).length,
        watched: seen.sessions.length,
        starts: seen.starts,
        shutdowns: seen.shutdowns,
      };
      ctx.ui.notify(JSON.stringify(sample));
    },
  });
}
