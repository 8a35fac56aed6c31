import { expect, test } from "vitest";
import { replay } from "../../bench/cost/replay.ts";
import { totalsOf } from "../../bench/cost/report.ts";
import { loadWorkloads } from "../../bench/cost/workload.ts";
import { NEW } from "../support/hosts.ts";

test("plain pi replays the smallest workload within 5% of the reference, on virtual time", async () => {
  const workload = loadWorkloads().find(({ name }) => name === "swe-django");
  const [{ steps }] = workload.prompts;
  const charges = await replay(workload, { name: "plain", extensions: [] }, NEW);

  expect(charges).toHaveLength(steps.length);
  expect(charges.at(-1).at).toBe(steps.reduce((sum, { gap }) => sum + gap, 0));
  expect(Math.abs(totalsOf(charges).dollars / 0.42 - 1)).toBeLessThan(0.05);
});
