// Which failures move a worker on to its next model.
import { describe, expect, test } from "vitest";
import { bash, play, spawn } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { model } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const refuse = (status, message) => ({ error: { status, message } });
const low = (task) => spawn("write", task, { tier: "low" });
const modelsOf = (pi, worker) => pi.requests(worker).map((request) => request.model);

describe.each(HOSTS)("falling back on the $name host", (host) => {
  test("any failure of the provider that outlasts pi's retries moves on, and that model is then tried last", async () => {
    const failures = {
      broken: refuse(500, "Something went wrong"),
      late: refuse(408, "Too slow"),
      spent: refuse(400, "You're out of extra usage"),
      silent: { fault: "stall" },
    };
    const script = play({ trunk: [low("One"), low("Two")] });
    const names = Object.keys(failures);
    const pi = await setUp(host, {
      models: [model("main"), ...names.map((id) => model(id, 1))],
      settings: { retry: { enabled: true, maxRetries: 1, baseDelayMs: 1, provider: { maxRetries: 0 } } },
      agent: {
        "model-routing.json": { low: names.map((id) => `scripted/${id}`) },
        "subagent.json": { limits: { silence: 0.1 } },
      },
      script: (request) => failures[request.model] ?? script(request),
    });
    await pi.run("Go.");

    expect(modelsOf(pi, "w1").slice(0, 2)).toEqual(["broken", "broken"]);
    expect([...new Set(modelsOf(pi, "w1"))]).toEqual([...names, "main"]);
    expect(pi.results()[0].text).toMatch(
      /w1 done \| scripted\/main.*broken: 500.*late: 408.*spent: 400.*extra usage.*silent: no answer for/s,
    );
    expect(modelsOf(pi, "w2")).toEqual(["main"]);
  });

  test("an overlong history, an empty answer, a limit and an extension's abort do not", async () => {
    const pi = await setUp(host, {
      models: [model("main"), model("small", 1)],
      settings: { compaction: { enabled: false } },
      agent: {
        "model-routing.json": { low: "scripted/small" },
        "subagent.json": { limits: { steps: 3 } },
        "extensions/halt.ts": `export default (pi) => {
          pi.on("tool_call", ({ input }, ctx) => void (input.command === "echo halt" && ctx.abort()));
          pi.on("context", ({ messages }, ctx) => void (JSON.stringify(messages.at(-1)).includes("for w5") && ctx.abort()));
        }`,
      },
      script: play({
        trunk: Array(5).fill(low("Work")),
        w1: [refuse(400, "prompt is too long: 429001 tokens > 200000 maximum")],
        w2: [{}],
        w3: Array(9).fill(bash("true")),
        w4: [bash("echo halt")],
      }),
    });
    await pi.run("Go.");

    expect(new Set(["w1", "w2", "w3", "w4", "w5"].flatMap((worker) => modelsOf(pi, worker)))).toEqual(
      new Set(["small"]),
    );
    expect(pi.results().map(({ isError }) => isError)).toEqual(Array(5).fill(true));
  });
});
