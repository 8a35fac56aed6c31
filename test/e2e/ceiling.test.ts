// The session's model is the dearest that a worker gets, unless the user has named another.
import { describe, expect, test } from "vitest";
import { handOff, play, spawn } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const MODELS = [model("opus", 5), model("sonnet", 3, { reasoning: true }), model("haiku", 1)];
const statusOf = (rpc) => rpc.events.findLast(({ statusKey }) => statusKey === "orchestrator").statusText;
const modelsOf = (pi, worker) => pi.requests(worker).map((request) => request.model);

describe.each(ANY_HOST)("on the $name host", (host) => {
  test("after a switch to a cheaper model, no tier, resume or message runs on a dearer one", async () => {
    const pi = await setUp(host, {
      models: MODELS,
      agent: { "agents/deep.md": "---\nname: deep\nmodel: sonnet:high\n---\nThink." },
      script: play({
        trunk: [
          spawn("write", "Work", { tier: "high", final: true }),
          spawn("write", "More", { resume: "w1" }),
          spawn("write", "Other", { tier: "medium" }),
          spawn("read", "Ponder", { role: "deep" }),
          spawn("read", "Again", { resume: "w3" }),
        ],
        w1: [() => until(() => statusOf(rpc).includes("workers: opus")).then(() => ({ text: "Done." }))],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    // It named the model of w1 while that ran, and now names that of a usual task.
    expect(statusOf(rpc)).toContain("workers: sonnet");
    await rpc.send("set_model", { provider: "scripted", modelId: "haiku" });
    expect(statusOf(rpc)).toContain("workers: haiku");
    await rpc.prompt("Go on.");
    await rpc.command("/workers send w1 Once more");
    await until(() => pi.requests("w1")[2]);

    expect(["w1", "w2", "w3"].map((worker) => modelsOf(pi, worker))).toEqual([
      ["opus", "haiku", "haiku"],
      ["haiku"],
      ["sonnet", "sonnet"],
    ]);
    const [first, resumed] = pi.requests("w3").map(({ body }) => body.thinking);
    expect(first.type).toBe("enabled");
    expect(resumed).toEqual(first);
  });

  test("/orchestrator tier pins every worker, through a restart, until auto frees it", async () => {
    const pi = await setUp(host, {
      models: MODELS,
      script: play({
        trunk: [
          handOff("write", { tier: "high" }),
          handOff("write", { tier: "high" }),
          spawn("write", "Fix it", { resume: "w1", final: true }),
          spawn("write", "Fix it", { final: true }),
        ],
      }),
    });
    const { stderr } = await pi.run("One.", "/orchestrator tier huge", "/orchestrator tier LOW");
    expect(stderr).toMatch(/Unknown tier "huge".*\nEvery worker runs on the low tier: scripted\/haiku/);
    const rpc = startRpc(pi, ["--continue"]);
    await rpc.prompt("Two.");
    await rpc.prompt("Three.");
    expect(statusOf(rpc)).toContain("workers: haiku (tier low)");
    await rpc.command("/orchestrator tier auto");
    await rpc.prompt("Four.");

    const used = pi.provider.requests.flatMap(({ worker, model }) => (worker ? model : []));
    expect(used).toEqual(["opus", "haiku", "haiku", "opus"]);
  });
});
