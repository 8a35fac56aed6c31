// What a request acts on reaches the worker that is given it.
import { describe, expect, test } from "vitest";
import { bash, handOff, play, spawn } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { setUp } from "../support/setup.ts";

const PLAN = Array.from({ length: 200 }, (_, n) => `Step ${n}: some words that make the line a long one`).join("\n");
const toNewWorker = () => handOff("write", { resume: undefined });

describe.each(ANY_HOST)("on the $name host", (host) => {
  test("a plan outlasts a worker that only asked, and one from a read worker reaches the next", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [PLAN, toNewWorker(), toNewWorker(), spawn("read", "Draft it"), "Shall I?", toNewWorker()],
        w1: ["May I drop the column?"],
        w3: [`## Conclusion\nA plan.\n## Findings\n${PLAN.replaceAll("Step", "Stage")}`],
      }),
    });
    await pi.run("Plan it.", "Go ahead.", "Yes.", "Plan the rest.", "Do so.");

    expect(pi.requests("w2")[0].text).toContain(PLAN);
    expect(pi.requests("w4")[0].text).toContain(PLAN.replaceAll("Step", "Stage"));
  });

  test("steering during a first look adds to the request", async () => {
    let isSteered = false;
    const pi = await setUp(host, {
      script: play({ trunk: [spawn("read", "Look"), toNewWorker()], w1: [() => until(() => isSteered && bash("ls"))] }),
    });
    const rpc = startRpc(pi);
    const run = rpc.prompt("Add a page.");
    await until(() => pi.requests("w1")[0]);
    await rpc.send("steer", { message: "Use tabs." });
    isSteered = true;
    await run;

    expect(pi.requests("w2")[0].worker.task).toBe("Add a page.\n\nUse tabs.");
  });
});
