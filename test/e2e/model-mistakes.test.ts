// What a small model really sent, in runs of the live benchmark.
import { expect, test } from "vitest";
import { play, spawn } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { setUp } from "../support/setup.ts";

test.each(HOSTS)("a small model's mistakes do not end the work on the $name host", async (host) => {
  const pi = await setUp(host, {
    script: play({ trunk: [spawn("write", "A", { resume: "w1" }), spawn("write", "A", { resume: "none" })] }),
  });
  await pi.run("Go.");

  expect(pi.results().map(({ text }) => text)).toEqual([
    'There is no worker "w1". For a new worker, leave resume out.',
    expect.stringContaining("[w1 done"),
  ]);
});
