// What a small model really sent, in runs of the live benchmark.
import { expect, test } from "vitest";
import { call, play, spawn } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { until } from "../support/rpc.ts";
import { setUp } from "../support/setup.ts";

test.each(ANY_HOST)("a small model's mistakes are forgiven or shown on the $name host", async (host) => {
  const later = spawn("read", "C", { background: true });
  const pi = await setUp(host, {
    script: play({
      trunk: [
        spawn("write", "A", { resume: "w1" }),
        spawn("write", "A", { resume: "none" }),
        spawn("write", "B"),
        later,
        later,
        spawn("write", "D"),
      ],
      w1: [call("edit", { path: "gone.json", edits: [{ oldText: "a", newText: "b" }] }), "It is changed."],
      w2: [call("edit", {}), call("write", { path: "a.json", content: "{}" })],
      w3: [() => until(() => pi.results()[4]).then(() => ({ text: "Seen." }))],
      w4: ["{'name': 'edit', 'arguments': {'path': 'a.json'}}"],
    }),
  });
  await pi.run("Go.");

  expect(pi.results().map(({ text }) => text)).toEqual([
    'There is no worker "w1". For a new worker, leave resume out.',
    expect.stringMatching(/\[w1 done.*\nChange failed: edit gone.json$/),
    expect.stringMatching(/\[w2 done.*\nChanged: a.json$/),
    expect.stringContaining("w3 runs in the background"),
    expect.stringContaining("w3 is already on this task"),
    expect.stringMatching(/\[w4 done.*\nIt called no tool, so it changed nothing.$/),
  ]);
});
