// Tiers that are one model at different thinking levels.
import { describe, expect, test } from "vitest";
import { createMeter } from "../../bench/cost/meter.ts";
import { call, handOff, play, spawn } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { model } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";

const write = (content) => call("write", { path: "answer", content });
const failing = (...tries) => tries.flatMap((n) => [write(`wrong ${n}`), `Claim ${n}.`]);
const ROUTING = { low: "scripted/opus:low", medium: "scripted/opus:medium", high: "scripted/opus:high" };

function project(host, sessions, { compat = {}, check = undefined, routing = ROUTING } = {}) {
  const thinker = (id) =>
    model(id, 5, { reasoning: true, maxTokens: 64_000, compat: { forceAdaptiveThinking: true, ...compat } });
  return setUp(host, {
    git: true,
    files: { answer: "none" },
    models: [thinker("opus"), thinker("other")],
    agent: { "model-routing.json": routing, "subagent.json": { check } },
    script: play(sessions),
  });
}

/** The old pi sends a budget for a model that it does not know. */
const BUDGETS = { 2048: "low", 8192: "medium", 16384: "high" };
const effortsOf = (pi, worker) =>
  pi
    .requests(worker)
    .map(
      ({ sent }) =>
        (sent.messages.at(-1).output_config ?? sent.output_config)?.effort ?? BUDGETS[sent.thinking.budget_tokens],
    );

/** For each request after the first: whether all of the one before was read from the cache. */
function cacheKept(requests) {
  const meter = createMeter();
  const bills = requests.map(({ body, sent }) => meter(body, 0, sent));
  return bills.slice(1).map(({ read }, at) => read >= bills[at].read + bills[at].write);
}

describe.each(HOSTS)("on the $name host", (host) => {
  test.each([true, false])("the same worker goes on at another level (supportsMidConvoEffort: %s)", async (flag) => {
    const byName = spawn("write", "List the rest", { resume: "w1", final: true });
    const trunk = [handOff("write", { tier: "low" }), handOff("write", { tier: "high" }), byName];
    const pi = await project(host, { trunk }, { compat: { supportsMidConvoEffort: flag } });
    await pi.run("A.", "B.", "C.");

    expect(pi.requests()[0].system).toMatch(
      /low \(.*thinking low\), medium \(.*thinking medium\), high \(.*thinking high\)/,
    );
    expect([effortsOf(pi, "w1"), findBreaks(pi.requests("w1"))]).toEqual([["low", "high", "high"], []]);
    expect(cacheKept(pi.requests("w1"))).toEqual([flag && host.name === "new", true]);
  });

  test("the ladder climbs them with one worker, and only another model gets a fresh one", async () => {
    const pi = await project(
      host,
      { trunk: [handOff("write", { tier: "low" })], w1: failing(1, 2, 3, 4, 5), w2: [write("right"), "Mended."] },
      { check: "grep -q right answer", routing: { ...ROUTING, high: "scripted/other:high" } },
    );
    const { stdout } = await pi.run("A.");

    expect(effortsOf(pi, "w1")).toEqual([...Array(6).fill("low"), ...Array(4).fill("medium")]);
    expect([stdout, pi.requests("w2")[0].model]).toEqual(["Mended.", "other"]);
  });

  test.runIf(host.name === "new")("the ladder skips a level that the retries have passed", async () => {
    const pi = await project(
      host,
      { trunk: [handOff("write", { tier: "low" })], w1: failing(1, 2, 3, 4) },
      { check: "grep -q right answer", compat: { supportsMidConvoEffort: true } },
    );
    await pi.run("A.");

    expect(effortsOf(pi, "w1")).toEqual(["low", "low", "medium", "medium", "high", "high"]);
    expect([cacheKept(pi.requests("w1")).includes(false), pi.requests("w2")]).toEqual([false, []]);
  });

  testOnce(host)("a model that fails is not tried again at another level", async () => {
    const refusal = { error: { status: 401, message: "No." } };
    const routing = { ...ROUTING, high: "scripted/other:high" };
    const pi = await project(host, { trunk: [handOff("write", { tier: "low" })], w1: [refusal] }, { routing });
    await pi.run("A.");
    expect(pi.requests("w1").map(({ model }) => model)).toEqual(["opus", "other"]);
  });
});
