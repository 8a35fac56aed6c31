import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const PLAN = call("task", { action: "plan", steps: ["Parse", "Print", "Ship"] });
const LIST = call("task", { action: "list" });
const REFUSED = { error: { status: 400, message: "No." } };
const COMPANY = "# Other workers";

const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (key, one) => (key === "cache_control" ? undefined : one)));
const blocksOf = ({ body }) => unmarked(body.messages).flatMap(({ content }) => content);
const statusesIn = ({ results }) => results.at(-1).text.match(/(?<=\[)\w+(?=\])/g);

describe.each(ANY_HOST)("splitting work on the $name host", (host) => {
  it("tells workers of each other after a prefix that they share, and that one of them writes first", async () => {
    const order = [];
    const answer = (text) => async () => {
      order.push("asked");
      if (order.length === 1) await sleep(500);
      order.push("answered");
      return { text };
    };
    const pi = await setUp(host, {
      script: play({
        trunk: [
          together(spawn("write", "Ticket 1", { final: true }), spawn("write", "Ticket\n2", { final: true })),
          spawn("write", "Polish it", { resume: "w1" }),
        ],
        w1: [answer("One is fixed.")],
        w2: [answer("Two is fixed.")],
      }),
    });
    await pi.run("1. It crashes. 2. It hangs.", "Polish");

    const [[first, resumed], [second]] = [pi.requests("w1"), pi.requests("w2")];
    expect(first.text).toContain("- w2 (write): Ticket 2\nYou share the folder.");
    expect(first.text).not.toContain("- w1");
    expect(second.text).toContain("- w1 (write): Ticket 1\n");
    expect([second.body.tools, second.body.system]).toEqual([first.body.tools, first.body.system]);
    const inherited = first.body.messages[0];
    expect(second.body.messages[0]).toEqual(inherited);
    expect(inherited.content.at(-1)).toMatchObject({ text: expect.stringContaining("It hangs."), cache_control: {} });
    expect(order).toEqual(["asked", "answered", "asked", "answered"]);

    expect(pi.requests("trunk")[1].text).toContain("One is fixed.\n\nTwo is fixed.");
    expect(blocksOf(resumed).slice(0, blocksOf(first).length)).toEqual(blocksOf(first));
    expect(resumed.text.split(COMPANY)).toHaveLength(2);
  });

  it("tells a running worker, once, of one that starts later", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [
          spawn("write", "Build it", { background: true }),
          () => until(() => pi.requests("w1")[0]).then(() => spawn("read", "Study it")),
        ],
        w1: [() => until(() => pi.requests("w2")[0]).then(() => bash("true")), bash("true")],
        w2: [() => until(() => pi.requests("w1")[2]).then(() => ({ text: "Studied." }))],
      }),
    });
    await pi.run("Go");

    expect(pi.requests("w1").map(({ text }) => text.split("- w2 (read): Study it").length - 1)).toEqual([0, 1, 1]);
    expect(pi.requests("w1")[2].text).not.toContain("You share the folder");
    expect(pi.requests("w2")[0].text).toContain("- w1 (write): Build it\nFiles may show their half-done work.");
  });

  it.each([
    { label: "with the orchestrator", extensions: [PACKAGES.subagent, PACKAGES.orchestrator] },
    { label: "without the orchestrator", extensions: [PACKAGES.subagent] },
  ])("moves a step with its worker, bills it apart and reopens it on undo, $label", async ({ extensions }) => {
    const pi = await setUp(host, {
      extensions,
      script: play({
        trunk: [
          spawn("write", "Too early", { step: 1 }),
          together(PLAN, ...[1, 2, 4, 1].map((step) => spawn("write", `Do ${step}`, { step }))),
          spawn("read", "Do 3", { step: 3, background: true }),
          "Started.",
          "Heard.",
          LIST,
          "Listed.",
          LIST,
        ],
        w1: [LIST, call("write", { path: "parsed.txt", content: "x" })],
        w2: [REFUSED],
        w3: [() => until(() => pi.requests("trunk")[3]).then(() => ({ text: "Shipped." }))],
      }),
    });
    await pi.run("Go");

    const trunk = pi.requests("trunk");
    expect(trunk[1].results).toEqual([{ isError: true, text: expect.stringContaining("There is no plan yet.") }]);
    expect(trunk[2].results[3].text).toContain("No step 4: the plan has steps 1 to 3.");
    expect(trunk[2].results[4].text).toContain("w1 is still on step 1.");
    expect(statusesIn(pi.requests("w1")[1])[0]).toBe("in_progress");

    const cost = await pi.run("--continue", "/cost json");
    const { steps } = JSON.parse(/\{.*\}/s.exec(cost.stdout + cost.stderr)[0]);
    expect(steps.filter(({ id }) => ["1", "3"].includes(id))).toMatchObject([
      { label: "Parse", requests: 3 },
      { label: "Ship", requests: 1 },
    ]);

    await pi.run("--continue", "List", "/workers undo w1");
    expect(statusesIn(pi.requests().at(-1))).toEqual(["done", "failed", "done"]);
    await pi.run("--continue", "List");
    expect(statusesIn(pi.requests().at(-1))).toEqual(["pending", "failed", "done"]);
  });

  it("leaves no step in progress after a kill, and keeps the one that was finished", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [
          together(PLAN, spawn("read", "Do 1", { step: 1, background: true })),
          together(spawn("write", "Do 2", { step: 2 }), spawn("write", "Do 3", { step: 3 })),
          LIST,
        ],
        w1: [{ text: "…", fault: "stall" }],
        w3: [{ text: "…", fault: "stall" }],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "Go" });
    await until(() => pi.requests("w3")[0] && readSession(pi.agentDir).entries.some(({ data }) => data?.step));
    rpc.child.kill("SIGKILL");
    await rpc.child;

    await pi.run("--continue", "List");
    expect(statusesIn(pi.requests().at(-1))).toEqual(["failed", "done", "pending"]);
  });
});
