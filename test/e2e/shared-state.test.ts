import { describe, expect, it } from "vitest";
import { call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

// RPC mode has no /tree.
const GOTO_EXTENSION = `
export default function (pi) {
  pi.registerCommand("goto", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });
}`;

const SETUPS = [
  { label: "with the orchestrator", extensions: [PACKAGES.subagent, PACKAGES.orchestrator] },
  { label: "without the orchestrator", extensions: [PACKAGES.subagent] },
];

const set = (key, value) => call("scratchpad", { action: "set", key, value });
const finish = (step) => call("task", { action: "update", step, status: "done" });
const LOOK = together(call("scratchpad", { action: "list" }), call("task", { action: "list" }));

const PLANNED = ["goal: green", "1. [pending] Look\n2. [pending] Fix"];
const LOOKED = ["goal: green\ncause: typo", "1. [done] Look\n2. [pending] Fix"];
const FIXED = ["cause: two typos", "1. [done] Look\n2. [done] Fix"];

describe.each(ANY_HOST)("notes and the plan on the $name host", (host) => {
  it.each(SETUPS)("are shared, and outlive a branch switch, a compaction and a restart, $label", async (setup) => {
    const trunkSteps = [];
    const workers = play({
      w1: [LOOK, together(set("cause", "typo"), finish(1))],
      w2: [together(set("cause", "two typos"), call("scratchpad", { action: "delete", key: "goal" }), finish(2))],
    });
    const pi = await setUp(host, {
      extensions: setup.extensions,
      agent: { "extensions/goto.ts": GOTO_EXTENSION },
      settings: { compaction: { keepRecentTokens: 1 } },
      script: (request) => (request.worker ? workers(request) : (trunkSteps.shift() ?? { text: "Done." })),
    });
    let rpc = startRpc(pi);
    async function run(...steps) {
      trunkSteps.push(...steps);
      await rpc.prompt("Go on");
      return pi
        .requests()
        .at(-1)
        .results.map(({ text }) => text);
    }
    async function findLeaf() {
      const isAnswer = ({ message }) => message?.role === "assistant";
      const lastAnswer = () => readSession(pi.agentDir).trunk.findLast(isAnswer);
      await until(() => lastAnswer().message.stopReason === "stop");
      return lastAnswer().id;
    }

    await run(together(set("goal", "green"), call("task", { action: "plan", steps: ["Look", "Fix"] })));
    const planned = await findLeaf();
    expect(await run(spawn("read", "Look"), LOOK)).toEqual(LOOKED);
    expect(pi.requests("w1")[1].results.map(({ text }) => text)).toEqual(PLANNED);
    const looked = await findLeaf();
    expect(await run(spawn("write", "Fix"), LOOK)).toEqual(FIXED);

    await rpc.command(`/goto ${planned}`);
    expect(await run(LOOK)).toEqual(PLANNED);
    await rpc.command(`/goto ${looked}`);
    expect(await run(LOOK)).toEqual(LOOKED);

    await run();
    await rpc.send("compact");
    await rpc.quit();
    rpc = startRpc(pi, ["--continue"]);
    expect(await run(LOOK)).toEqual(LOOKED);
    // The request before the look shows that the notes did come from compacted messages.
    expect(pi.requests().at(-2).text).not.toContain("green");
    await rpc.quit();
  });

  it("reach a worker that is already running", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [together(spawn("read", "Write a note"), spawn("read", "Read the note"))],
        w1: [
          () => until(() => pi.requests("w2")[0]).then(() => set("live", "yes")),
          () => until(() => pi.results("w2")[0]).then(() => ({ text: "Done." })),
        ],
        w2: [() => until(() => pi.results("w1")[0]).then(() => call("scratchpad", { action: "get", key: "live" }))],
      }),
    });
    await pi.run("Go");
    expect(pi.results("w2")).toEqual([{ text: "yes", isError: false }]);
  });
});
