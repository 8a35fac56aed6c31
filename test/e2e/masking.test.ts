import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const lines = (word, count = 200) => `${word} and some more words on its line\n`.repeat(count);
const thoughtful = (step, index) => ({ thinking: `Thought ${index}.`, ...step });
const reads = (count) => Array(count).fill(call("read", { path: "filler.txt" }));
const files = { "filler.txt": lines("filler"), "SKILL.md": lines("Required step") };
const models = [model("main", 5, { reasoning: true })];

/** The time that pi sees moves on by ten minutes at each `/later`, and `/warm` does what pi's cache warmer does. */
const CLOCK = `export default (pi) => {
  pi.registerCommand("later", { handler: async () => {
    const Real = Date;
    globalThis.Date = class extends Real {
      constructor(...args) { super(...(args.length ? args : [Date.now()])); }
      static now() { return Real.now() + 600_000; }
    };
  } });
  pi.registerCommand("warm", { handler: async (_, { sessionManager: tree }) => {
    tree.appendUsage("cache_warm", "scripted", "main", tree.getBranch().findLast((e) => e.message?.usage).message.usage);
  } });
}`;

describe.each(ANY_HOST)("masking on the $name host", (host) => {
  test("comes in batches, in the trunk and in a worker, keeps what matters, and holds after a restart", async () => {
    const work = [
      call("read", { path: "SKILL.md" }),
      call("task", { action: "plan", steps: [lines("Planned", 20)] }),
      bash("seq 1000 1400"),
      call("write", { path: "new.txt", content: lines("Written") }),
      ...reads(45),
    ].map(thoughtful);
    const copyPlaceholder = ({ body }) =>
      call("write", { path: "new.txt", content: /\[Masked argument[^\]]*\]/.exec(JSON.stringify(body))[0] });
    const pi = await setUp(host, {
      files,
      models,
      extensions: [PACKAGES.subagent],
      script: play({
        trunk: [
          spawn("write", "Work"),
          ...work,
          copyPlaceholder,
          "Over.",
          spawn("read", "Look", { mode: "fork_full" }),
        ],
        w1: [...work, lines("Reported", 50)],
      }),
    });
    await pi.run("Go.");
    const before = pi.requests().length;
    await pi.run("--continue", "Go on.");

    for (const requests of [pi.requests(), pi.requests("w1")]) {
      const breaks = findBreaks(requests);
      expect(breaks.length).toBeGreaterThan(0);
      for (const [index, at] of breaks.entries()) expect(at - (breaks[index - 1] ?? 0)).toBeGreaterThanOrEqual(10);
      const { text, body } = requests[breaks[0]];
      expect(text.split(lines("filler"))).toHaveLength(9);
      for (const kept of [lines("Required step"), "Planned", "[Masked: 200 lines. Read it again"]) {
        expect(JSON.stringify(requests.at(-1).body)).toContain(JSON.stringify(kept).slice(1, -1));
      }
      expect(JSON.stringify(body)).not.toMatch(/Written|Thought 0|1200/);
      expect(readFileSync(/saved in (.*)\]/.exec(text)[1], "utf8")).toContain("1200\n");
    }
    expect(findBreaks(pi.requests().slice(before - 1, before + 1))).toEqual([]);
    expect(pi.requests().at(-1).text).toContain(lines("Reported", 50));
    expect(pi.requests("w2")[0].text).toContain("[Masked: 200 lines");
    expect(pi.read("new.txt")).toBe(lines("Written"));
    expect(readFileSync(readSession(pi.agentDir).file, "utf8")).toMatch(/Thought 0.*1200.*Written/s);
  });

  test("takes its chance when the cache has expired, but not when pi kept it warm", async () => {
    const pi = await setUp(host, {
      files,
      extensions: [PACKAGES.subagent],
      agent: { "extensions/clock.ts": CLOCK, "subagent.json": { context: { keepSteps: 2 } } },
      script: play({ trunk: reads(3) }),
    });
    const rpc = startRpc(pi);
    await rpc.send("bash", { command: "seq 1000 1400" });
    await rpc.prompt("Go.");
    if (host.name === "new") {
      await rpc.command("/later");
      await rpc.command("/warm");
    }
    await rpc.prompt("Again.");
    expect(findBreaks(pi.requests())).toEqual([]);

    await rpc.command("/later");
    await rpc.prompt("Once more.");
    expect(pi.requests().at(-1).text).toMatch(/seq 1000 1400.*\[Masked: 401 lines, saved in /s);
    expect(pi.requests().at(-1).text).not.toContain("filler and");
  });

  test("can be switched off, and a refused signature is still mended", async () => {
    const pi = await setUp(host, {
      files,
      models,
      extensions: [PACKAGES.subagent],
      agent: { "subagent.json": { context: { masking: false } } },
      script: play({ trunk: [...reads(40).map(thoughtful), { error: { status: 400, message: "Invalid signature" } }] }),
    });
    await pi.run("Go.", "Try again.");
    expect(findBreaks(pi.requests())).toEqual([41]);
    expect(pi.requests()[41].text).not.toContain("Thought 39.");
    expect(pi.requests()[41].text).not.toContain("Masked");
  });
});
