import { expect, test } from "vitest";
import { replay } from "../../bench/cost/replay.ts";
import { totalsOf } from "../../bench/cost/report.ts";
import { loadWorkloads } from "../../bench/cost/workload.ts";
import { NEW, ROOT } from "../support/hosts.ts";

test("plain pi replays the smallest workload within 5% of the reference, on virtual time", async () => {
  const workload = loadWorkloads().find(({ name }) => name === "swe-django");
  const [{ steps }] = workload.prompts;
  const charges = await replay(workload, { name: "plain", extensions: [] }, NEW);

  expect(charges).toHaveLength(steps.length);
  expect(charges.at(-1).at).toBe(steps.reduce((sum, { gap }) => sum + gap, 0));
  expect(Math.abs(totalsOf(charges).dollars / 0.42 - 1)).toBeLessThan(0.05);
});

const step = (gap, calls = []) => ({ gap, thinking: 0, text: 5, calls });
const shell = (result) => ({ tool: "bash", args: 10, result, lines: 100 });
const refreshesIn = (charges) => charges.filter(({ kind }) => kind === "refresh");

test("pi's own warmer keeps the cache through an idle gap, for up to half an hour, and is billed", async () => {
  const prompts = [{ user: 100_000, steps: [step(0)] }, ...[600, 3000].map((gap) => ({ user: 5, steps: [step(gap)] }))];
  const charges = await replay({ name: "idle", prompts }, { name: "warming", extensions: [], warms: true }, NEW);
  const [first, kept, lost] = charges.filter(({ kind }) => kind === "recorded");

  expect(refreshesIn(charges).map(({ at }) => at)).toEqual([270, 540, 870, 1140, 1410, 1680, 1950, 2220]);
  expect(refreshesIn(charges)[0]).toMatchObject({ read: first.write, write: 0, output: 1 });
  expect([kept.read, lost.read]).toEqual([first.write, 0]);
});

test("the trunk and a worker are both warmed through a step that outlasts the worker's watchdog", async () => {
  const steps = [step(0, Array(5).fill(shell(2000))), step(1, [shell(200)]), step(1, [shell(200)]), step(700)];
  const workload = {
    name: "slow",
    prompts: [
      // Each is under the size of a paste, of which the trunk would see only the ends.
      { user: 5000, steps: [step(0)] },
      { user: 5000, steps: [step(0)] },
      { user: 5, steps },
    ],
  };
  const charges = await replay(workload, { name: "warming", extensions: [ROOT], warms: true }, NEW);
  const timesOf = (name) => refreshesIn(charges).flatMap(({ session, at }) => (session === name ? at : []));

  expect([timesOf("trunk"), timesOf("worker")]).toEqual([
    [270, 540],
    [272, 542],
  ]);
  expect(refreshesIn(charges).filter(({ write }) => write > 0)).toEqual([]);
});

test("from a session of plain pi, /cost estimates our bill within 10%", async () => {
  const workload = loadWorkloads().find(({ name }) => name === "relay-click-1");
  let estimate = 0;
  await replay(workload, { name: "plain", extensions: [] }, NEW, (dollars) => {
    estimate = dollars;
  });
  const { dollars } = totalsOf(await replay(workload, { name: "ours", extensions: [ROOT] }, NEW));

  expect(Math.abs(estimate / dollars - 1)).toBeLessThan(0.1);
});
