// One spawn call, from its arguments to its result.
import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import pLimit from "p-limit";
import type { Launched } from "../branch/format.ts";
import { foldName } from "../config/roles-parse.ts";
import { mayGetTool } from "../config/tools-config.ts";
import { BACKGROUND_TEXT, LIMIT_TEXT, REPORT_TEXT } from "../config/wording.ts";
import type { Kind } from "../contract.ts";
import { saverFor } from "../history/outputs.ts";
import { awaitServers } from "../host/mcp.ts";
import { findNear } from "../worker/budget.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { runWorker, type SpawnDetails } from "../worker/run.ts";
import { resultText } from "../worker/shorten.ts";
import { workerTools } from "../worker/toolset.ts";
import { announce } from "./announce.ts";
import type { SpawnCall } from "./call.ts";
import { createWorker, workerToResume } from "./create.ts";
import { runQueued } from "./queue.ts";
import { toolsForRole } from "./role.ts";

async function chooseTools(crew: Crew, worker: Worker): Promise<void> {
  const { start, trunk, parent, signal, activity } = worker;
  const kinds: Kind[] = start.isShared ? ["read", "write"] : [start.kind];
  const late = await awaitServers(
    crew.pi,
    (prefix) => kinds.some((kind) => mayGetTool(kind, crew.settings(trunk).tools, prefix)),
    signal,
  );
  // The session may be gone.
  if (signal.aborted) return;
  if (late.length > 0) activity.notes.push(REPORT_TEXT.unconnected(late.join(", ")));
  const toolsOf = (kind: Kind, notes: string[]): string[] =>
    toolsForRole(crew, { ...start, kind }, trunk, workerTools(crew, kind, trunk, parent), notes);
  const own = toolsOf(start.kind, activity.notes);
  worker.tools = start.isShared ? [...new Set(kinds.flatMap((kind) => toolsOf(kind, [])))] : own;
  worker.barred = worker.tools.filter((tool) => !own.includes(tool));
}

function start(crew: Crew, worker: Worker): Promise<SpawnDetails> {
  const { budget, signal, parent } = worker;
  const run = (): Promise<SpawnDetails> => chooseTools(crew, worker).then(() => runWorker(crew, worker));
  if (!parent) crew.stopWarming?.();
  crew.running.set(worker.start.worker, worker);
  crew.events.emit("spawn", worker);
  crew.queue ??= pLimit(budget.limits.parallel);
  // Parents that fill the queue would wait for ever for their children, but for their own slots.
  const details = parent
    ? runQueued([parent.ownSlot, crew.queue], signal, run)
    : runQueued([crew.queue], signal, () => budget.time(run));
  const ended = details
    .finally(() => crew.running.delete(worker.start.worker))
    .then((outcome) => {
      crew.events.emit("end", worker, outcome);
      return outcome;
    });
  worker.ended = ended.catch(() => {});
  return ended;
}

/** A model that gets no report at once may repeat its call, again and again. */
function findTwin(crew: Crew, { kind, args, parent }: SpawnCall): Worker | undefined {
  if (parent || workerToResume(args)) return undefined;
  return [...crew.running.values()].find(
    ({ start, isBackground, signal }) =>
      isBackground &&
      !signal.aborted &&
      start.kind === kind &&
      start.task === args.task &&
      (start.role?.name ?? "") === foldName(args.role ?? ""),
  );
}

export async function spawnWorker(crew: Crew, call: SpawnCall): Promise<AgentToolResult<SpawnDetails | Launched>> {
  const { args, parent } = call;
  if (!args.task.trim()) throw new Error("task is empty. Say what the worker should do.");
  const near = parent && findNear(parent.budget.spent, parent.budget.limits);
  if (near) throw new Error(LIMIT_TEXT.reportNow(near));
  const twin = findTwin(crew, call);
  if (twin) throw new Error(BACKGROUND_TEXT.twin(twin.start.worker));

  const worker = createWorker(crew, call);
  const announceEnd = announce(crew, worker, call.onUpdate);
  const ended = start(crew, worker);
  // By then the session may be gone, with nobody left to tell.
  ended.then(announceEnd, () => announceEnd()).catch(() => {});
  if (worker.isBackground) {
    const text = BACKGROUND_TEXT.started(worker.start.worker);
    return { content: [{ type: "text", text }], details: { background: worker.start } };
  }
  const details = await ended;
  return { content: [{ type: "text", text: resultText(details, saverFor(worker.trunk)) }], details };
}
