import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withCache } from "../provider/cache.ts";
import { bash, call, handOff, play, spawn, together } from "../provider/script.ts";
import { HOSTS, NEW, PACKAGES } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const count = (text, part) => text.split(part).length - 1;
const lines = (total, line) => Array.from({ length: total }, (_, index) => line(index + 1)).join("\n");
const write = (path, content = "x") => call("write", { path, content });
const thoughtful = (step) => ({ thinking: "Hm.", ...(typeof step === "string" ? { text: step } : step) });
const workersOf = (pi) => pi.provider.requests.flatMap(({ worker }) => worker?.id ?? []);
const thinker = [model("main", 5, { reasoning: true })];

describe.each(HOSTS)("the hand-off on the $name host", (host) => {
  test("the request is the task and the report is the answer, in -p, JSON and RPC", async () => {
    const long = `All done.\n${lines(900, (n) => `Detail ${n} of the answer.`)}`;
    const pi = await setUp(host, {
      models: [model("main"), model("small", 1)],
      agent: {
        "model-routing.json": { low: "scripted/small" },
        "extensions/gate.ts": `export default (pi) => pi.on("tool_call", ({ toolName, input }) => {
          if (toolName.startsWith("spawn") && !input.task.trim()) return { block: true };
        });`,
      },
      script: play({
        trunk: [handOff(), handOff(), handOff("read", { resume: null, task: "" }), "Mine."],
        w1: [write("a.txt"), long, "Second answer."],
        w2: ["Third answer."],
      }),
    });
    const { stdout, stderr } = await pi.run("Make a.txt,\nplease.");
    expect([stdout, stderr.split("\n").at(-1)]).toEqual([long, "w1: Changed: a.txt"]);
    expect(pi.requests()).toHaveLength(1);
    expect(pi.requests("w1")[0].text).toBe(
      "Your report goes to the user: answer briefly.\n\n# Task for w1\nMake a.txt,\nplease.",
    );

    const events = (await pi.run("--continue", "--mode", "json", "Again.")).stdout
      .split("\n")
      .map((line) => JSON.parse(line));
    const deltas = events.flatMap(({ assistantMessageEvent: event }) =>
      event?.type === "text_delta" ? event.delta : [],
    );
    expect(deltas).toEqual(["Second answer."]);
    expect(events.findLast(({ type }) => type === "message_end").message.content[0].text).toBe("Second answer.");

    const rpc = startRpc(pi, ["--continue"]);
    await rpc.prompt("List the files", { images: [{ type: "image", mimeType: "image/png", data: PIXEL }] });
    expect((await rpc.send("get_last_assistant_text")).text).toBe("Third answer.");
    expect((await rpc.send("get_session_stats")).contextUsage.tokens).toBeGreaterThan(1000);
    const [third] = pi.requests("w2");
    expect([third.model, third.worker.task, count(third.text, "List the files")]).toEqual([
      "small",
      "List the files",
      1,
    ]);
    expect(third.body.messages.at(-1).content.at(-1).type).toBe("image");

    await rpc.prompt("And you?");
    expect(pi.requests()).toHaveLength(4);
    expect(findBreaks(pi.requests())).toEqual([]);
    expect([long, "Second answer.", "Detail 1 "].map((part) => count(pi.requests()[3].text, part))).toEqual([1, 1, 1]);
    await rpc.command("/cost json");
    expect(JSON.parse(rpc.notices().at(-1)).total.requests).toBe(pi.provider.requests.length);
  });

  testOnce(host)("the trunk gets its turn after any trouble, or with something else to read", async () => {
    const final = (task) => spawn("write", task, { final: true });
    const pi = await setUp(host, {
      agent: {
        "extensions/gate.ts": `export default (pi) => pi.on("tool_call", ({ input }) =>
          input.command === "rm x" ? { block: true, reason: "No" } : undefined);`,
      },
      script: play({
        trunk: [
          ...["Fail", "Deny", "Edit", "Run"].map(final),
          together(final("One"), spawn("read", "Two")),
          together(final("Left"), final("Right"), call("scratchpad", { action: "set", key: "k", value: "v" })),
        ],
        w1: [{ error: { status: 400, message: "Broken" } }],
        w2: [bash("rm x")],
        w3: [call("edit", { path: "missing", edits: [{ oldText: "a", newText: "b" }] })],
        w4: [bash("false")],
        w7: [bash("false"), bash("true"), "Left done."],
        w8: ["Right done."],
      }),
    });
    expect((await pi.run("Go.")).stdout).toBe("Left done.\n\nRight done.");
    const troubles = ["w1 failed", "Denied: bash rm x", "Change failed", "Last command exited", "w5 done"];
    expect(pi.results().map(({ text }) => text)).toEqual([
      ...troubles.map((trouble) => expect.stringMatching(new RegExp(`${trouble}.*has not seen this report`, "s"))),
      expect.not.stringContaining("has not seen"),
    ]);
    expect(pi.requests("w7")[0].text).toContain("- w5 (write, done): Done.");
  });

  testOnce(host)(
    "a correction that the worker read leaves its answer standing, and a follow-up comes after the answer",
    async () => {
      let isOpen = false;
      const pi = await setUp(host, {
        script: play({
          trunk: [handOff(), handOff(), handOff()],
          w1: [
            () => until(() => isOpen).then(() => bash("true")),
            "First.",
            () => until(() => !isOpen).then(() => ({ text: "Second." })),
            "Third.",
          ],
        }),
      });
      const rpc = startRpc(pi);
      const run = rpc.prompt("Go.");
      await until(() => pi.requests("w1")[0]);
      await rpc.send("prompt", { message: "In blue", streamingBehavior: "steer" });
      isOpen = true;
      await run;
      expect(pi.requests("w1")[1].text).toContain("In blue");
      expect(pi.requests()).toHaveLength(1);

      const second = rpc.prompt("More.");
      await until(() => pi.requests("w1")[2]);
      await rpc.send("prompt", { message: "Then rest", streamingBehavior: "followUp" });
      isOpen = false;
      await second;
      expect(pi.requests()[2].text).toMatch(/In blue\nFirst\..*\[w1 answered the user\].*Second\.\nThen rest$/s);
      expect(pi.requests("w1")[3].worker.task).toBe("Then rest");
    },
  );

  testOnce(host)(
    "a question and a change share one worker and one cache, across a restart, and the question cannot write",
    async () => {
      const pi = await setUp(host, {
        models: thinker,
        files: { "a.txt": "one" },
        script: play({
          trunk: [
            handOff("read"),
            "It was done.",
            "I say blue.",
            handOff("write"),
            handOff("read"),
            spawn("read", "By name", { resume: "w1" }),
            spawn("read", "Plain"),
            "Over.",
            handOff("write", { resume: "w1" }),
          ],
          w1: [
            together(write("no.txt"), bash("touch neither.txt")),
            "It says one.",
            write("b.txt"),
            "Changed.",
            bash("touch nor.txt; true"),
            "Looked.",
          ].map(thoughtful),
        }),
      });
      await pi.run("What does a.txt say?", "Which colour?");
      await pi.run("--continue", "Make b.txt.", "Look again.");

      const w1 = pi.requests("w1");
      expect(w1).toHaveLength(6);
      expect(findBreaks(w1)).toEqual([]);
      expect(w1[0].text).toMatch(/read only: .*never edit, write/);
      expect(w1[1].results[0]).toEqual({ isError: true, text: expect.stringContaining("not for this task") });
      expect(w1[2].text).toMatch(
        /since your last task.*Which colour\?\nMain session: I say blue\.\n\nThis task is not read only: you may change files.*w1\nMake b.txt.$/s,
      );
      expect(count(w1[4].text, "Changed.")).toBe(1);
      expect(["no", "neither", "nor", "b"].map((name) => existsSync(join(pi.cwd, `${name}.txt`)))).toEqual([
        false,
        false,
        false,
        true,
      ]);

      // The scripted provider refuses thinking that was signed under another prompt.
      writeFiles(pi.cwd, { "AGENTS.md": "A new rule." });
      await pi.run("--continue", "Once more.", "And again.");
      expect(pi.requests().some(({ text }) => text.includes("w1 keeps its kind"))).toBe(true);
      expect(pi.requests("w2")[0].tools).not.toContain("write");
      expect(pi.requests("w1").at(-1).system).toContain("A new rule.");
    },
  );

  testOnce(host)(
    "going on repeats a masked and compacted history byte for byte, without the orchestrator too",
    async () => {
      const reads = Array(30)
        .fill(call("read", { path: "a.txt" }))
        .map(thoughtful);
      for (const context of [{ keepSteps: 1 }, { masking: false, compactAt: 10 }]) {
        const script = play({
          trunk: ["Hello.", handOff(), handOff("write", { resume: "w1" }), handOff("write", { resume: "w1" })],
          w1: [...reads, "One.", ...reads, "Two."],
        });
        const pi = await setUp(host, {
          models: thinker,
          extensions: [PACKAGES.subagent],
          files: { "a.txt": lines(150, (n) => `line ${n} of the file`) },
          agent: { "subagent.json": { context } },
          script: (request) => (request.tools.length === 0 ? { text: "Summary." } : script(request)),
        });
        await pi.run("Hi.", "First.", "Second.", "Third.");
        const w1 = pi.requests("w1").filter(({ tools }) => tools.length > 0);
        expect(w1[30].text).toContain(context.compactAt ? "Summary." : "[Masked");
        expect([findBreaks(w1.slice(30, 32)), findBreaks(w1.slice(61))]).toEqual([[], []]);
      }
    },
  );

  testOnce(host)(
    "a new worker starts when the last is large, on another model, or on another path of the tree",
    async () => {
      const large = { text: "Big.", usage: { input_tokens: 90_000, output_tokens: 1 } };
      const pi = await setUp(host, {
        models: [model("main"), model("small", 1)],
        agent: {
          "model-routing.json": { low: "scripted/small" },
          "extensions/go.ts": `export default (pi) =>
          pi.registerCommand("go", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });`,
        },
        script: play({
          trunk: [
            handOff(),
            handOff(),
            handOff("write", { tier: "low" }),
            handOff(),
            handOff(),
            handOff(),
            together(handOff(), handOff()),
          ],
          w1: [large],
        }),
      });
      const rpc = startRpc(pi);
      for (const prompt of ["One.", "Two.", "Three.", "Four."]) await rpc.prompt(prompt);
      const fourth = readSession(pi.agentDir).trunk.findLast(({ message }) => message?.role === "assistant");
      await rpc.prompt("Five.");
      await rpc.command(`/go ${fourth.id}`);
      await rpc.prompt("Six.");
      await rpc.prompt("Seven.");
      expect(workersOf(pi).sort()).toEqual(["w1", "w2", "w3", "w4", "w4", "w5", "w5", "w6"]);
      expect(pi.requests("w5")[0].text).not.toContain("Five.");
    },
  );

  test("a worker's calls take effect in their order", async () => {
    const pi = await setUp(host, {
      files: { "a.txt": "red" },
      script: play({
        trunk: [handOff()],
        w1: [
          together(
            bash("sleep 0.3; cat a.txt"),
            write("a.txt", "green"),
            call("read", { path: "a.txt" }),
            bash("cat a.txt"),
          ),
        ],
      }),
    });
    await pi.run("Go.");
    expect(pi.results("w1").map(({ text }) => text)).toEqual(["red", expect.any(String), "green", "green"]);
    expect(pi.requests("w1")[0].system).toContain("in their order");
  });

  testOnce(host)(
    "what is being acted on arrives whole, and only the window cuts it, with a word to the user",
    async () => {
      const long = (word) => lines(400, (n) => `${word} ${n}: some words that make the line a long one`);
      const fresh = (options) => handOff("write", { resume: undefined, ...options });
      const pi = await setUp(host, {
        models: [model("main"), model("small", 1, { contextWindow: 8000, maxTokens: 500 })],
        agent: { "model-routing.json": { low: "scripted/small" } },
        script: play({
          trunk: [
            long("Step"),
            "Yes, it is safe. ".repeat(60),
            fresh(),
            "I see.",
            fresh({ task: "Mend it" }),
            handOff(),
            fresh(),
            fresh({ tier: "low" }),
          ],
          w2: [long("Told"), long("Said")],
        }),
      });
      const rpc = startRpc(pi);
      for (const prompt of ["Plan it.", "Sure?", "Go ahead.", long("Frame"), "Well?"]) await rpc.prompt(prompt);
      expect(pi.requests("w1")[0].text).toContain(long("Step"));
      expect(pi.requests("w2")[0].text).toContain(long("Frame"));
      expect(pi.requests("w2")[0].text).not.toContain(long("Step"));

      await rpc.send("bash", { command: "seq -f 'FAILED test_%g - assert left == right, which it is not, sadly' 200" });
      await rpc.prompt("Mend these.");
      expect(count(pi.provider.requests.at(-1).text, "FAILED test_")).toBe(201);
      await rpc.prompt(long("Trace"));
      expect(pi.provider.requests.at(-1).worker.task).toBe(long("Trace"));
      expect(rpc.notices().join()).not.toContain("window");
      await rpc.prompt(long("Again"));
      expect(pi.provider.requests.at(-1).worker.task).toMatch(/^Again 1:.*Again 400:.*Full text/s);
      expect(rpc.notices().join()).toContain("Its window could not hold");
    },
  );
});

test("pi's warmer keeps the last worker's cache, and the trunk's, by its own rule and setting, and is billed", async () => {
  // pi refreshes ten seconds before the end of this lifetime. At this price even a small prompt is worth it.
  const models = [model("main", 5000, { promptCache: { short: 11 } })];
  const isRefresh = ({ body }) => body.max_tokens === 1;
  for (const cacheWarming of ["idle", "streaming"]) {
    const script = play({ trunk: [handOff(), handOff()], w1: [bash("true"), "One.", "Two."] });
    const cache = withCache(models, (request) => (isRefresh(request) ? { text: "." } : script(request)));
    const pi = await setUp(NEW, {
      models,
      settings: { cacheWarming },
      agent: { "subagent.json": { limits: { dollars: 1000 } } },
      script: cache.answer,
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    const before = pi.provider.requests.length;
    const refreshes = (session) =>
      pi.provider.requests.slice(before).filter((one) => isRefresh(one) && one.worker?.id === session);
    if (cacheWarming === "idle") await until(() => refreshes("w1").length >= 2 && refreshes(undefined).length >= 2);
    else await rpc.send("bash", { command: "sleep 2.5" });
    const asked = pi.requests("w1").findLast((request) => !isRefresh(request));
    expect(
      refreshes("w1")
        .slice(0, 1)
        .map(({ body }) => body.messages),
    ).toEqual(cacheWarming === "idle" ? [asked.body.messages] : []);

    await rpc.prompt("Again.");
    expect(findBreaks(pi.requests("w1"))).toEqual([]);
    await rpc.command("/cost json");
    const { workers } = JSON.parse(rpc.notices().at(-1));
    expect(workers.find(({ id }) => id === "w1").requests).toBeGreaterThanOrEqual(cacheWarming === "idle" ? 4 : 3);
    await rpc.quit();
    expect(readSession(pi.agentDir).trunk.filter(({ customType }) => customType === "subagent-task")).toEqual([]);
  }
});
