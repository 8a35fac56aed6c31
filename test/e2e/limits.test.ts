import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const look = call("task", { action: "list" });
const forever = (step) => Array(100).fill(step);
const obedient = (step) => forever(({ text }) => (text.includes("Report now") ? { text: "Half done." } : step));
const refuse = (status, message) => ({ error: { status, message } });
const failure = (pattern) => ({ isError: true, text: expect.stringMatching(pattern) });
const success = (pattern) => ({ isError: false, text: expect.stringMatching(pattern) });

describe.each(ANY_HOST)("on the $name host", (host) => {
  test("a report tells what happened, whatever the model says", async () => {
    const long = `## Conclusion\nShort.\n## Findings\n${"a finding\n".repeat(3000)}## Risks\nThe last risk.`;
    // A change after a failure would make it "not run again".
    const afterW2 = (reply) => () => until(() => pi.requests("w2")[1]).then(() => reply);
    const pi = await setUp(host, {
      files: { "big.js": "function a() {}\n".repeat(2000) },
      agent: {
        "extensions/gate.ts": `export default (pi) => pi.on("tool_call", ({ input }) => {
          if (input.command === "deploy") return { block: true, reason: "Not on Fridays" };
          if (input.command === "crash") throw new Error("The gate broke"); })`,
      },
      script: play({
        trunk: [together(...Array(6).fill(spawn("write", "Work")), spawn("read", "Look"))],
        w1: [
          afterW2(bash("exit 3")),
          bash("deploy"),
          bash("crash"),
          call("read", { path: "big.js" }),
          "All tests pass.",
        ],
        w2: [call("write", { path: "a.txt", content: "x" }), refuse(400, "Bad request")],
        w3: [{ text: "It wor", fault: "cut" }],
        w4: [afterW2(bash("exit 1")), bash("true"), {}],
        w5: [long],
        w7: [call("write", { path: "b.txt", content: "x" })],
      }),
    });
    await pi.run("Go.");

    const results = pi.results();
    expect(results[0].text.split("\n").slice(3)).toEqual([
      "Denied: bash deploy (Not on Fridays)",
      "Denied: bash crash (The gate broke)",
      "Last command exited with code 3: exit 3",
    ]);
    expect(results.slice(1)).toEqual([
      failure(/^\[w2 failed: 400 .*Bad request.* 1 step .*\nChanged: a.txt$/),
      failure(/\[w3 failed: \w/),
      failure(/^\[w4 failed: the model gave an empty answer .*\]\nCommand exited with code 1: exit 1$/),
      success(/^## Conclusion\nShort.\n## Findings\na finding.*## Risks\nThe last risk.\n\[Shortened/s),
      success(
        /^Done.\n\n\[w6 done \| scripted\/main \| 1 step \| \$[\d.]+\]\nIt called no tool, so it changed nothing.$/,
      ),
      success(/Denied: write b.txt \(not one of its tools\)$/),
    ]);
    expect(results[4].text.length).toBeLessThan(9000);
    expect(readFileSync(/retype it: (.*)\]/.exec(results[4].text)[1], "utf8")).toBe(long);
    expect(messagesOf(readSession(pi.agentDir).branch("w2"), "toolResult")).toHaveLength(1);
  });

  test("steps, dollars and places in the queue run out, and a project cannot raise them", async () => {
    const dear = { ...look, usage: { input_tokens: 60_000, output_tokens: 0 } };
    let running = 0;
    let most = 0;
    async function busy() {
      most = Math.max(most, ++running);
      await until(() => most >= 2);
      // Time for a third to start, if one wrongly could.
      await sleep(300);
      running--;
      return { text: "Done." };
    }
    const pi = await setUp(host, {
      agent: {
        "subagent.json": { limits: { steps: 20, dollars: 1, parallel: 2 } },
        "tools.json": { mainExtra: ["+spawn_full_sub_agent"] },
      },
      files: { ".pi/agent/subagent.json": { limits: { steps: 6, dollars: 100 } } },
      script: play({
        trunk: [
          together(...Array(4).fill(spawn("read", "Loop"))),
          together(...Array(4).fill(spawn("read", "Wait"))),
          together(spawn("full", "Spawn in a loop"), spawn("full", "Spawn once")),
        ],
        w1: obedient(look),
        w2: forever(look),
        w3: obedient(dear),
        w4: forever(dear),
        ...Object.fromEntries(["w5", "w6", "w7", "w8"].map((id) => [id, [busy]])),
        w9: forever(together(...Array(3).fill(spawn("full", "Child")))),
        w10: [spawn("read", "Child")],
      }),
    });
    const { stderr } = await pi.run("Go.");

    expect(stderr).toContain('subagent.json: "limits.dollars" is ignored');
    expect(pi.results().slice(0, 4)).toEqual([
      success(/^Half done.\n\n\[w1 partial: asked to report near its limit of 6 steps .* 6 steps/),
      failure(/\[w2 stopped: at its limit of 6 steps .* 6 steps/),
      success(/\[w3 partial: asked to report near its limit of \$1 /),
      failure(/\[w4 stopped: at its limit of \$1 .* 4 steps \| \$1.200/),
    ]);
    expect(pi.requests("w2")).toHaveLength(6);
    expect(most).toBe(2);
    expect(pi.results().slice(8)).toEqual([failure(/\[w9 stopped: .* 6 steps/), success(/\[w10 done .* 3 steps/)]);
    expect(pi.provider.requests.filter(({ worker }) => Number(worker?.id.slice(1)) >= 9)).toHaveLength(9);
  });

  test("a stall, a hung extension, a deaf tool and a long command all end, but a dialog takes no time", async () => {
    const pi = await setUp(host, {
      agent: {
        "subagent.json": { limits: { minutes: 0.15, silence: 0.06 } },
        "tools.json": { writeExtra: ["+deaf"] },
        "extensions/slow.ts": `export default (pi) => {
          const never = () => new Promise(() => {});
          pi.registerTool({ name: "deaf", label: "", description: "", parameters: { type: "object", properties: {} }, execute: never });
          pi.on("agent_end", ({ messages }) => (JSON.stringify(messages.at(-1)).includes("Now hang") ? never() : undefined));
          pi.on("tool_call", async ({ input }, { ui }) => void (input.command === "true" && (await ui.confirm("Run?", ""))));
        }`,
      },
      script: play({
        trunk: [together(...Array(5).fill(spawn("write", "Work")))],
        w1: [{ text: "Half", fault: "stall" }],
        w2: ["Now hang"],
        w3: [call("deaf")],
        w4: [bash("sleep 100")],
        w5: [bash("true")],
      }),
    });
    await startRpc(pi, [], () => sleep(9500, { confirmed: true })).prompt("Go.");

    expect(pi.results()).toEqual([
      failure(/\[w1 failed: no answer for 0.06 minutes/),
      success(/^Now hang\n\n\[w2 done/),
      failure(/\[w3 stopped: at its limit of 0.15 minutes/),
      failure(/\[w4 stopped: at its limit of 0.15 minutes.*\]$/),
      success(/\[w5 done/),
    ]);
  });

  test("a worker falls back to a model with credentials, quota, eyes and room", async () => {
    const models = [model("main"), model("blind", 1, { input: ["text"] }), model("tiny", 2, { contextWindow: 30_000 })];
    const pi = await setUp(host, {
      models,
      files: { "notes.txt": "one of the many old lines in the notes of this project\n".repeat(900) },
      settings: { compaction: { enabled: false } },
      agent: {
        "model-routing.json": { low: ["openai/gpt-5.4-mini", "scripted/blind"], medium: "scripted/tiny" },
      },
      script: play({
        trunk: [
          ...Array(3).fill(call("read", { path: "notes.txt", offset: 1, limit: 900 })),
          together(
            spawn("write", "Work", { tier: "low" }),
            spawn("read", "What is in /tmp/pi-clipboard-1.png?", { tier: "low" }),
            spawn("read", "Look", { tier: "medium", mode: "fork_full" }),
            spawn("read", "Look", { tier: "medium" }),
          ),
        ],
        w1: [bash("echo first step"), refuse(429, "Out of quota"), refuse(401, "Bad key"), "Finished."],
        w4: [refuse(429, "Out of quota"), refuse(429, "Out here too")],
      }),
    });
    await pi.run("Never touch the tests.");

    const modelsOf = (id) => pi.requests(id).map((request) => request.model);
    expect(modelsOf("w1")).toEqual(["blind", "blind", "tiny", "main"]);
    expect(pi.requests("w1").at(-1).text).toMatch(/Never touch.*# Task for w1.*first step.*Go on/s);
    expect(pi.results()[3].text.split("\n").slice(2)).toEqual([
      expect.stringContaining("[w1 done | scripted/main | 2 steps"),
      "Fell back from openai/gpt-5.4-mini: no credentials",
      expect.stringMatching(/^Fell back from scripted\/blind: 429 .*Out of quota/),
      expect.stringMatching(/^Fell back from scripted\/tiny: 401/),
    ]);
    expect(modelsOf("w2")).toEqual(["tiny"]);
    const [{ text }] = pi.requests("w3");
    expect(text).toMatch(/Never touch the tests.*left out, to fit.*# Task for w3/s);
    expect(text.length / 4).toBeLessThan(15_000);
    expect(pi.results()[6]).toEqual(failure(/w4 failed: 429 .*Out here too/));
  });
});
