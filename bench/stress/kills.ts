// Kills pi at seeded moments. Each run resumes the session that the last one was killed in.
import { spawn, together } from "../../test/provider/script.ts";
import type { Reply, Request } from "../../test/provider/types.ts";
import type { Host } from "../../test/support/hosts.ts";
import { createScratch } from "../../test/support/scratch.ts";
import { readSession } from "../../test/support/session-file.ts";
import { finishedSteps, holdsSteps, MAX_STEPS, PROJECT, pick, ROUTING, takeStep } from "./work.ts";

const WORKERS = 3;
/** One round is a request of the trunk, and each worker's steps and report. A kill falls in the first two. */
const MOMENTS = 2 * (1 + WORKERS * (MAX_STEPS + 1));
const MAX_DELAY_MS = 30;

export async function stressKills(host: Host, count: number, seed: number) {
  const failures: string[] = [];
  // A step is finished once the provider has been sent its result.
  const steps = new Map<string, number>();
  const trunkTexts = new Set<string>();
  let onRequest: (request: Request) => Reply | undefined;
  let jobs = 0;

  function work(request: Request): Reply {
    if (!request.worker) {
      for (const { text, isError } of request.results) if (!isError) trunkTexts.add(text);
      return together(...Array.from({ length: WORKERS }, () => spawn("write", `job ${jobs++}`, { tier: "medium" })));
    }
    const finished = finishedSteps(request);
    if (finished === 0 && steps.has(request.worker.id)) failures.push(`${request.worker.id} was numbered twice`);
    steps.set(request.worker.id, finished);
    return finished < MAX_STEPS ? takeStep(finished) : { text: `Finished ${request.worker.task}.` };
  }

  function checkResumed(run: number, { worker, model, text }: Request): void {
    if (worker || model !== "main" || text.includes("output of step")) failures.push(`run ${run} left the trunk`);
    if (![...trunkTexts].every((known) => text.includes(known))) failures.push(`run ${run} lost a step of the trunk`);
    trunkTexts.add(`Run ${run}.`);
  }

  const script = (request: Request) => onRequest(request) ?? work(request);
  const pi = await createScratch(host, { ...PROJECT, agent: ROUTING, script });
  try {
    for (let run = 0; run <= count; run++) {
      const child = pi.start(["-p", "--continue", `Run ${run}.`]);
      const isLast = run === count;
      // pi writes no file before the first response, so the earliest kill follows the second request.
      const moment = 2 + pick(MOMENTS, seed, run, "moment");
      let requests = 0;
      onRequest = (request) => {
        if (++requests === 1) checkResumed(run, request);
        if (requests === moment) setTimeout(() => child.kill("SIGKILL"), pick(MAX_DELAY_MS, seed, run, "delay"));
        return isLast ? { text: "Done." } : undefined;
      };
      const { signal, stdout, stderr } = await child;
      if (isLast ? stdout !== "Done." : signal !== "SIGKILL") failures.push(`run ${run} failed: ${stderr}`);
    }
    const session = readSession(pi.agentDir);
    for (const [worker, finished] of steps) {
      if (!holdsSteps(session.branch(worker), finished)) failures.push(`${worker} lost a finished step`);
    }
    const cutShort = session.workers.filter((worker) => session.branch(worker).at(-1).customType !== "subagent-end");
    const figures = [
      `${count} kills`,
      `${session.workers.length} workers, ${cutShort.length} cut short`,
      `${[...steps.values()].reduce((sum, finished) => sum + finished, 0)} finished steps`,
    ];
    return { figures, failures: [...pi.provider.problems, ...failures] };
  } finally {
    pi.dispose();
  }
}
