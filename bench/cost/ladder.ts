// One task with a check, priced three ways: how often must the cheaper tier pass for starting there to pay?
import type { Host } from "../../test/support/hosts.ts";
import type { Project } from "./project.ts";
import { replay } from "./replay.ts";
import { table, totalsOf } from "./report.ts";
import { listRows } from "./rows.ts";
import { createWriter } from "./text.ts";
import { loadWorkloads, type Workload } from "./workload.ts";

/** `task` must be a workload of one prompt, with edits. */
export const LADDER = { name: "ladder", task: "cc-rename" };

const FAILURE_TOKENS = 2000;
const [STRONG, CHEAPER] = ["claude-opus-5-5", "claude-sonnet-5-5"];

/** `tries` has the model of each try. Only the last one passes. */
const WAYS = [
  { name: "strong tier passes", tier: "high", tries: [STRONG] },
  { name: "cheaper tier passes", tier: "medium", tries: [CHEAPER] },
  { name: "cheaper tier fails, strong one finishes", tier: "medium", tries: [CHEAPER, CHEAPER, CHEAPER, STRONG] },
];

const ASSUMPTIONS = `No cheaper model's real pass rate has been measured. The share assumes that:
- the cheaper tier costs half as much, and a try takes it the same steps and tokens as the strong one;
- each retry is the whole task again, with no more thinking, and no retry ever passes;
- the strong tier always passes at once, and when it takes over it gets its bearings and does the whole task again;
- a failed check prints ${FAILURE_TOKENS} tokens, and a check ends before the cache expires.`;

/** The workload's one prompt, `count` times over. Each copy's edits need that copy's reads. */
function repeat({ name, prompts: [{ user, steps }] }: Workload, count: number): Workload {
  const length = steps.flatMap(({ calls }) => calls).length;
  const prompts = Array.from({ length: count }, (_, copy) => ({
    user,
    steps: steps.map((step) => ({
      ...step,
      calls: step.calls.map((call) => ({ ...call, needs: call.needs?.map((number) => number + copy * length) })),
    })),
  }));
  return { name, prompts };
}

/** Makes the later prompts further tries at the first, and adds a check that passes once the last edit is made. */
function withCheck({ files, prompts: [first, ...furtherTries], actions }: Project, tier: string): Project {
  const { path, text } = actions.findLast(({ tool }) => tool === "edit");
  const check = {
    "check.sh": `cmp -s expected ${path} || { cat failure; exit 1; }`,
    expected: text,
    failure: createWriter(4).lines(FAILURE_TOKENS),
  };
  return { files: { ...files, ...check }, prompts: [{ ...first, tier, furtherTries }], actions };
}

export async function replayLadder(host: Host, context: object): Promise<string> {
  const task = loadWorkloads().find(({ name }) => name === LADDER.task);
  const routing = listRows(context).find(({ name }) => name === "routing");
  const agent = { "subagent.json": { context, check: "sh check.sh" } };
  const totals: ReturnType<typeof totalsOf>[] = [];
  for (const { name, tier, tries } of WAYS) {
    const row = { ...routing, name, agent, prepare: (project: Project) => withCheck(project, tier) };
    const charges = await replay(repeat(task, tries.length), row, host);
    const played = charges.filter(({ kind }) => kind === "recorded").map(({ model }) => model);
    const wanted = tries.flatMap((model) => task.prompts[0].steps.map(() => model));
    if (played.join() !== wanted.join()) throw new Error(`${name}: the tries did not run on ${tries.join(", ")}`);
    totals.push(totalsOf(charges));
  }
  const [strong, passed, failed] = totals.map(({ dollars }) => dollars);
  // The share at which share * passed + (1 - share) * failed = strong, rounded against the cheaper tier.
  const percent = Math.ceil((100 * (failed - strong)) / (failed - passed));
  const lines = totals.map(({ dollars, requests }, at) => [WAYS[at].name, dollars.toFixed(3), String(requests)]);
  return [
    table([`${LADDER.name}: ${LADDER.task}, with a check`, "Dollars", "Requests"], lines),
    `Starting on the cheaper tier pays if it passes ${percent}% of tasks or more.`,
    ASSUMPTIONS,
  ].join("\n\n");
}
