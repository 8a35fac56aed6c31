import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const PRICES = { main: 5, cheap: 1, broke: 2, warm: 50, tight: 3 };
const SECTIONS = ["prompts", "steps", "workers", "models", "kinds"];

const LISTENER = `import { appendFileSync } from "node:fs";
export default (pi) => {
  pi.events.on("cost_checkpoint", (event) => appendFileSync("checkpoints", JSON.stringify(event) + "\\n"));
  pi.registerCommand("mark", { handler: async () => {
    for (const request of [null, undefined, 7, {}, { label: 7 }, { label: " " }, { label: "mine" }]) {
      pi.events.emit("cost_checkpoint_request", request);
    }
  } });
  pi.registerCommand("back", { handler: async (_args, ctx) => {
    const { id } = ctx.sessionManager.getEntries().findLast((entry) => entry.message?.role === "user");
    await ctx.navigateTree(id, { summarize: true });
  } });
};`;

/** Plays `sessions`, and keeps the provider's own account of every request that it answered. */
function billed(sessions) {
  const script = play(sessions);
  const bill = { requests: 0, tokens: 0, cost: 0, warmings: 0 };
  return {
    bill,
    async script(request) {
      const isWarming = request.body.max_tokens <= 1;
      const reply = isWarming || request.tools.length === 0 ? { text: "Summary." } : await script(request);
      if (reply.error) return reply;
      const [input, output, read, written] = [1000 + bill.requests, 100, 30_000, 2000];
      bill.requests++;
      bill.warmings += Number(isWarming);
      bill.tokens += input + output + read + written;
      bill.cost += (PRICES[request.model] * (input + 5 * output + read / 10 + 1.25 * written)) / 1e6;
      const cache = { cache_read_input_tokens: read, cache_creation_input_tokens: written };
      return { ...reply, usage: { input_tokens: input, output_tokens: output, ...cache } };
    },
  };
}

function expectBill(report, { requests, tokens, cost }) {
  expect(report.total).toMatchObject({ requests, tokens, cost: expect.closeTo(cost, 9) });
  expect(report.unrecordedSummaries).toBe(0);
  for (const section of SECTIONS) {
    expect(
      report[section].reduce((sum, row) => sum + row.cost, 0),
      section,
    ).toBeCloseTo(cost, 9);
  }
}

async function costOf(rpc) {
  await rpc.command("/cost json");
  return JSON.parse(rpc.notices().at(-1));
}

const requestsBy = (rows) => Object.fromEntries(rows.map(({ id, requests }) => [id, requests]));
const statusOf = (rpc) => rpc.events.findLast(({ statusKey }) => statusKey === "subagent-cost")?.statusText;
const update = (step, status) => call("task", { action: "update", step, status });
const refuse = (status, message) => ({ error: { status, message } });
const checkpointsOf = (pi) => pi.read("checkpoints").trim().split("\n").map(JSON.parse);

describe.each(HOSTS)("the cost on the $name host", (host) => {
  test("equals the bill with the orchestrator, through summaries, a restart and a fork", async () => {
    const { bill, script } = billed({
      trunk: [
        call("task", { action: "plan", steps: ["Look", "Fix"] }),
        together(update(1, "in_progress"), spawn("full", "Look around", { tier: "high" })),
        together(update(1, "done"), update(2, "in_progress"), spawn("write", "Fix it", { tier: "low" })),
        update(2, "failed"),
      ],
      w1: [spawn("read", "Look closer", { tier: "high" })],
      w3: [
        bash("true"),
        refuse(401, "invalid x-api-key"),
        bash("true"),
        refuse(400, "no good"),
        ...Array(9).fill(refuse(400, "no")),
      ],
    });
    const pi = await setUp(host, {
      script,
      models: Object.entries(PRICES).map(([id, price]) => model(id, price)),
      settings: { compaction: { keepRecentTokens: 1 } },
      agent: {
        "extensions/listener.ts": LISTENER,
        "tools.json": { mainExtra: ["+spawn_full_sub_agent"] },
        "model-routing.json": { high: "scripted/main", low: ["scripted/broke", "scripted/cheap"] },
      },
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Mend it");
    const first = { ...bill };
    const report = await costOf(rpc);
    expectBill(report, bill);
    expect(requestsBy(report.workers)).toEqual({ trunk: 5, w1: 2, w2: 1, w3: 2 });
    expect(requestsBy(report.models)).toEqual({ "scripted/main": 8, "scripted/broke": 1, "scripted/cheap": 1 });
    expect(requestsBy(report.steps)).toEqual({ "-": 3, 1: 4, 2: 3 });
    expect(statusOf(rpc), "pi's own footer has it all").toBeUndefined();

    await rpc.command("/mark");
    const checkpoints = checkpointsOf(pi);
    const labels = ["worker w2", "worker w1", "step 1: Look", "worker w3", "step 2: Fix", "prompt 1", "mine"];
    expect(checkpoints.map(({ label }) => label)).toEqual(labels);
    expect(checkpoints.reduce((sum, { deltaTokens }) => sum + deltaTokens, 0)).toBe(bill.tokens);
    const amounts = { deltaTokens: 0, cumulativeTokens: bill.tokens, cumulativeCost: expect.closeTo(bill.cost, 9) };
    expect(checkpoints.at(-1)).toEqual({ type: "cost_checkpoint", label: "mine", ...amounts });

    await rpc.prompt("A dead end");
    await rpc.command("/back");
    await rpc.prompt("Another way");
    await rpc.send("compact");
    const later = await costOf(rpc);
    expect(later.total).toMatchObject({ tokens: bill.tokens, cost: expect.closeTo(bill.cost, 9) });
    expect(later.kinds.map(({ id }) => id)).toEqual(["reply", "branch_summary", "compaction"]);
    expect(later.prompts.map(({ label }) => label)).toEqual(["Mend it", "A dead end", "Another way"]);
    expect(later.unrecordedSummaries).toBe(0);
    if (host.name === "old") await until(() => statusOf(rpc)?.includes(`$${bill.cost.toFixed(3)}`));
    else expect((await rpc.send("get_session_stats")).cost).toBeCloseTo(bill.cost, 9);
    expect(pi.provider.requests.filter(({ text }) => /cacheHitRate|\/cost/.test(text))).toEqual([]);
    await rpc.quit();

    const again = startRpc(pi, ["--continue"]);
    expect(await costOf(again)).toEqual(later);
    const { messages } = await again.send("get_fork_messages");
    await again.send("fork", { entryId: messages.find(({ text }) => text === "A dead end").entryId });
    const forked = await costOf(again);
    expectBill(forked, first);
    for (const section of ["workers", "models", "steps"]) {
      expect(requestsBy(forked[section])).toEqual(requestsBy(report[section]));
    }
    await again.command("/cost everything");
    expect(again.notices().at(-1)).toBe(
      'Unknown argument "everything". Use /cost [today|week|month|all] [details|json].',
    );
    await again.quit();
  });

  test("equals the bill without it: live, for a stopped worker, with compaction and cache warming, and in print mode", async () => {
    let isWaiting = false;
    const hang = ({ signal }) => {
      isWaiting = true;
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve(refuse(400, "gone"))));
    };
    const { bill, script } = billed({
      trunk: [spawn("full", "Look around"), spawn("write", "Talk at length")],
      w3: [{ text: "word ".repeat(9000), ...bash("true") }, bash("true")],
      w1: [spawn("read", "Look closer"), hang],
    });
    const pi = await setUp(host, {
      script,
      extensions: [PACKAGES.subagent],
      models: [
        model("main", PRICES.main),
        model("warm", PRICES.warm, { promptCache: { short: 11 } }),
        model("tight", PRICES.tight, { contextWindow: 45_000 }),
      ],
      settings: { compaction: { reserveTokens: 1000, keepRecentTokens: 100 } },
    });
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "Mend it" });
    await until(() => isWaiting && statusOf(rpc)?.includes(`$${bill.cost.toFixed(3)} with workers`));
    expectBill(await costOf(rpc), bill);
    await rpc.send("abort");
    await until(() => rpc.finishedRuns());
    expect(requestsBy((await costOf(rpc)).workers)).toEqual({ trunk: 1, w1: 1, w2: 1 });

    await rpc.send("set_model", { provider: "scripted", modelId: "tight" });
    await rpc.prompt("Fill the window");
    expect(requestsBy((await costOf(rpc)).kinds).compaction).toBeGreaterThan(0);

    if (host.name === "new") {
      await rpc.send("set_model", { provider: "scripted", modelId: "warm" });
      await rpc.prompt("Stay warm");
      await until(() => bill.warmings > 0 && statusOf(rpc).includes(`$${bill.cost.toFixed(3)}`));
      await rpc.send("set_model", { provider: "scripted", modelId: "main" });
    }
    await rpc.prompt("Go on");
    await rpc.quit();

    const { stdout } = await pi.run("--continue", "/cost json");
    const report = JSON.parse(stdout.split("\n")[0]);
    expectBill(report, bill);
    expect(requestsBy(report.kinds).cache_warm ?? 0).toBe(bill.warmings);
  });
});
