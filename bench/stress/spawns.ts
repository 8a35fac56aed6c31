// Many spawns in one session, eight at a time, against a provider that fails in seeded ways.
import { fileURLToPath } from "node:url";
import { spawn, together } from "../../test/provider/script.ts";
import type { Reply, Request } from "../../test/provider/types.ts";
import { type Host, ROOT } from "../../test/support/hosts.ts";
import { startRpc } from "../../test/support/rpc.ts";
import { createScratch } from "../../test/support/scratch.ts";
import { messagesOf, readSession } from "../../test/support/session-file.ts";
import { finishedSteps, holdsSteps, MAX_STEPS, PROJECT, pick, ROUTING, takeStep } from "./work.ts";

const AT_ONCE = 8;
const MB = 1e6;
/** Room for pi's index of the entries, and for V8's own tables. */
const SLACK = 2 * MB;
const FAULTS: Reply[] = [
  { error: { status: 400, message: "Bad request" } },
  { error: { status: 429, message: "Rate limit reached" } },
  { error: { status: 500, message: "Internal server error" } },
  { text: "Half an ans", fault: "cut" },
  { text: "Half an ans", fault: "stall" },
  {},
];

/** Three jobs in ten meet a fault at one of their steps: half of them once, and half on every try. */
function planJob(seed: number, id: number) {
  const steps = 1 + pick(MAX_STEPS, seed, id, "steps");
  return {
    task: `job ${id}`,
    steps,
    fault: FAULTS[pick(20, seed, id, "fault")],
    faultAt: pick(steps + 1, seed, id, "at"),
    faultsLeft: pick(2, seed, id, "lasts") ? Infinity : 1,
    finished: 0,
    hasReported: false,
  };
}

type Job = ReturnType<typeof planJob>;

function answer(job: Job, request: Request): Reply {
  job.finished = finishedSteps(request);
  if (job.fault && job.finished === job.faultAt && job.faultsLeft-- > 0) return job.fault;
  if (job.finished < job.steps) return takeStep(job.finished);
  job.hasReported = true;
  return { text: `Finished ${job.task}.` };
}

function checkJobs(jobs: Job[], session: ReturnType<typeof readSession>): string[] {
  const results = messagesOf(session.trunk, "toolResult");
  const calls = messagesOf(session.trunk, "assistant").flatMap(({ content }) => content);
  return jobs.flatMap(({ task, fault, finished, hasReported }) => {
    const id = calls.find((block) => block.arguments?.task === task)?.id;
    const [result, ...others] = results.filter(({ toolCallId }) => toolCallId === id);
    if (!result || others.length > 0) return `${task} has ${result ? "several results" : "no result"}`;
    const { text } = result.content[0];
    const { worker, status } = result.details ?? {};
    const isTrue = hasReported ? !result.isError && text.includes(`Finished ${task}.`) : fault && result.isError;
    if (!isTrue || !text.includes(`[${worker} ${status}`)) return `${task} has a wrong result: ${text}`;
    const branch = session.branch(worker);
    const ends = branch.filter(({ customType }) => customType === "subagent-end");
    const isWhole = holdsSteps(branch, finished) && ends.length === 1 && branch.at(-1).data?.status === status;
    return isWhole ? [] : `the branch of ${task} is not whole`;
  });
}

export async function stressSpawns(host: Host, count: number, seed: number) {
  const jobs = Array.from({ length: count }, (_, id) => planJob(seed, id));
  const waiting = [...jobs];
  const open = new Set<Request>();
  const pi = await createScratch(host, {
    ...PROJECT,
    extensions: [ROOT, fileURLToPath(new URL("probe.ts", import.meta.url))],
    agent: { ...ROUTING, "subagent.json": { limits: { silence: 0.05 } } },
    settings: { retry: { enabled: true, maxRetries: 1, baseDelayMs: 10, provider: { maxRetries: 0 } } },
    script(request) {
      open.add(request);
      request.signal.addEventListener("abort", () => open.delete(request));
      if (request.worker) return answer(jobs[Number(/\d+/.exec(request.worker.task))], request);
      if (request.results.length > 0) return { text: "Done." };
      const batch = waiting.splice(0, AT_ONCE);
      return together(...batch.map(({ task }, index) => spawn(index % 2 ? "read" : "write", task, { tier: "medium" })));
    },
  });
  try {
    const rpc = startRpc(pi);
    async function measureAfter(spawns: number) {
      while (count - waiting.length < spawns) await rpc.prompt("Go on.");
      await rpc.command("/probe");
      return JSON.parse(rpc.notices().at(-1));
    }
    // The first fifth warms up: it loads modules and compiles code.
    const first = await measureAfter(count / 5);
    const last = await measureAfter(count);
    const leftOpen = open.size;
    const { exitCode, stderr } = await rpc.quit();
    const [heap, stored, code] = ["heap", "stored", "machineCode"].map((name) => last[name] - first[name]);
    const failures = [
      ...pi.provider.problems,
      ...checkJobs(jobs, readSession(pi.agentDir)),
      heap > stored + code + SLACK && "memory grew by more than the session stores",
      last.watched < count && `the probe saw only ${last.watched} workers' sessions`,
      last.sessions > 0 && `${last.sessions} workers' sessions are still in memory`,
      last.handles > first.handles && "handles were left open",
      last.listeners > first.listeners && "listeners were left behind",
      leftOpen > 0 && `${leftOpen} requests were left open`,
      (last.starts !== 1 || last.shutdowns > 0) &&
        `an extension had ${last.starts} starts, ${last.shutdowns} shutdowns`,
      (exitCode !== 0 || stderr) && `pi ended with code ${exitCode}: ${stderr}`,
    ].filter(Boolean);
    const figures = [
      `${count} spawns, ${jobs.filter(({ fault }) => fault).length} with a fault`,
      `${jobs.filter(({ hasReported }) => hasReported).length} done`,
      `heap +${(heap / MB).toFixed(1)} MB, stored entries +${(stored / MB).toFixed(1)} MB`,
      `machine code +${(code / MB).toFixed(1)} MB`,
      `handles ${first.handles} to ${last.handles}, listeners ${first.listeners} to ${last.listeners}`,
    ];
    return { figures, failures };
  } finally {
    pi.dispose();
  }
}
