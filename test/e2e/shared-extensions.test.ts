// Workers borrow the extensions that pi is running: one instance, with its variables, its hooks and its say over the tools.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, NEW, PRODUCT } from "../support/hosts.ts";
import { mcpServer } from "../support/mcp.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";

const extension = (body) => ({
  "extensions/mine.ts": `import { appendFileSync } from "node:fs";
import { createServer } from "node:net";
const log = (line) => appendFileSync(process.env.HOME + "/log", line + "\\n");
const tool = (name, run = () => name + " ran") => ({ name, label: name, description: name, parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [{ type: "text", text: run() }] }) });
export default function (pi) { log("loaded"); ${body} }`,
});
const logOf = (pi) => readFileSync(join(pi.env.HOME, "log"), "utf8").trim().split("\n");
const write = (path) => call("write", { path, content: "text" });
const existing = (pi, ...paths) => paths.filter((path) => existsSync(join(pi.cwd, path)));

describe.each(HOSTS)("on the $name host", (host) => {
  test("an extension starts and ends once, and its variables, entries and hooks hold in workers", async () => {
    const pi = await setUp(host, {
      files: { "token.txt": "token=hunter2\n" },
      agent: extension(`
        let isLocked = false;
        const server = createServer();
        pi.on("session_start", () => void server.listen(process.env.HOME + "/socket"));
        pi.on("session_shutdown", () => void server.close());
        for (const event of ["session_start", "input", "agent_start", "agent_end", "session_shutdown"]) pi.on(event, () => log(event));
        pi.registerCommand("lock", { handler: async () => { isLocked = true; } });
        pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
        pi.on("tool_call", ({ toolName, input }, ctx) => {
          if (isLocked && toolName === "write") return { block: true, reason: "Locked" };
          if (ctx.sessionManager.getBranch().some(({ customType }) => customType === "frozen") && input.command) return { block: true, reason: "Frozen" };
          if (input.command === "echo freeze") pi.appendEntry("frozen", {});
        });
        pi.on("tool_result", ({ toolName, content }) => {
          if (toolName === "read") pi.sendMessage({ customType: "lint", content: "Mind the tabs", display: false }, { deliverAs: "steer" });
          if (toolName === "bash") return { content: content.map((one) => ({ ...one, text: one.text.replaceAll("hunter2", "***") })) };
        });
        pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + "\\nHouse style" }));
        pi.on("context", ({ messages }) => ({ messages: [...messages, { role: "user", content: "From the context hook", timestamp: 0 }] }));
        pi.on("before_provider_request", ({ payload }) => ({ ...payload, metadata: { user_id: "me" } }));`),
      script: play({
        trunk: [spawn("write", "One"), "Done.", spawn("write", "Two", { background: true }), "Sent."],
        w1: [
          write("one"),
          call("read", { path: "." }),
          bash('echo "FAILED t.py::a - $(cat token.txt)"; pytest() { return 1; }; pytest'),
          bash("echo freeze"),
          bash("touch frozen"),
        ],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.command("/lock");
    await rpc.prompt("Go.");
    await rpc.quit();

    const results = pi.results("w1").map(({ text }) => text);
    expect([results[0], results.at(-1), existing(pi, "one", "frozen")]).toEqual(["Locked", "Frozen", []]);
    expect(logOf(pi)).toEqual(["loaded", "session_start", "input", "agent_start", "agent_end", "session_shutdown"]);
    const last = pi.requests("w1").at(-1);
    expect(last.system).toContain("House style");
    expect(last.text).toMatch(/Mind the tabs.*token=\*\*\*.*From the context hook/s);
    expect(last.sent.metadata).toEqual({ user_id: "me" });
    expect(pi.requests().at(-1).text).not.toContain("Mind the tabs");
    expect(JSON.stringify(pi.provider.requests.map(({ sent }) => sent))).not.toContain("hunter2");
  });

  test("after /reload, workers borrow the new instance", async () => {
    const pi = await setUp(host, {
      agent: extension(`
        let isLocked = false;
        pi.registerCommand("lock", { handler: async () => { isLocked = true; } });
        pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
        pi.on("tool_call", ({ toolName }) => isLocked && toolName === "write" ? { block: true, reason: "Locked" } : undefined);`),
      script: play({
        trunk: [spawn("write", "One"), "Done.", spawn("write", "Two")],
        w1: [write("one")],
        w2: [write("two")],
      }),
    });
    await pi.run("Go.", "/again", "/lock", "Again.");

    expect(existing(pi, "one", "two")).toEqual(["one"]);
    expect(pi.results("w2")[0].text).toBe("Locked");
    expect(pi.requests().filter(({ tools }) => tools.includes("bash"))).toEqual([]);
  });

  test("a tool that is registered in the middle of a round reaches that worker, and later ones of its kind", async () => {
    const pi = await setUp(host, {
      agent: {
        ...extension(`
          pi.registerTool(tool("load", () => { pi.registerTool(tool("late")); pi.registerTool(tool("banned")); return "Loaded"; }));
          pi.registerCommand("add", { handler: async () => { pi.registerTool(tool("granted")); pi.registerTool(tool("other")); } });`),
        "tools.json": { writeExtra: ["+load", "+grant*", "-banned"] },
      },
      script: play({
        trunk: [spawn("write", "Load"), together(spawn("write", "Again"), spawn("read", "Look"))],
        w1: [() => rpc.command("/add").then(() => call("load")), together(call("late"), call("granted"))],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");

    expect(pi.results("w1").map(({ text }) => text)).toEqual(["Loaded", "late ran", "granted ran"]);
    const extras = ({ tools }) => ["late", "banned", "granted", "other"].filter((name) => tools.includes(name));
    expect([pi.requests("w1")[1], pi.requests("w2")[0], pi.requests("w3")[0]].map(extras)).toEqual([
      ["late", "granted"],
      ["late", "granted"],
      [],
    ]);
  });

  test("no worker writes while an extension has narrowed the tools, and adding one narrows nothing", async () => {
    const attempts = (name) => together(write(name), bash(`touch ${name}-shell`), call("read", { path: "a.txt" }));
    const after = (command, reply) => () => rpc.command(command).then(() => reply);
    const pi = await setUp(host, {
      files: { "a.txt": "A" },
      agent: extension(`
        pi.registerCommand("only", { handler: async (list) => pi.setActiveTools(list.split(" ")) });
        pi.registerCommand("less", { handler: async (name) => pi.setActiveTools(pi.getActiveTools().filter((one) => one !== name)) });
        pi.registerCommand("more", { handler: async (name) => pi.setActiveTools([...pi.getActiveTools(), name]) });`),
      script: play({
        trunk: [spawn("write", "Work"), "Done.", spawn("write", "Narrowed"), "Done.", spawn("write", "Widened")],
        w1: [
          after("/more ls", attempts("added")),
          after("/less spawn_write_sub_agent", attempts("spawnless")),
          after("/more spawn_write_sub_agent", attempts("restored")),
          after("/only read", attempts("narrowed")),
        ],
        w2: [attempts("widened")],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    await rpc.prompt("Again.");
    expect(pi.requests().at(-1).tools).toEqual(["read"]);
    expect(pi.requests("w2")).toEqual([]);
    await rpc.command("/only read bash edit write");
    await rpc.prompt("Once more.");

    const names = ["added", "spawnless", "restored", "narrowed", "widened"].flatMap((one) => [one, `${one}-shell`]);
    expect(existing(pi, ...names)).toEqual(names.filter((name) => !/spawnless|narrowed/.test(name)));
    expect(pi.results("w1").slice(-3)).toMatchObject([
      { text: expect.stringContaining("switched write off") },
      { text: expect.stringContaining("switched bash off") },
      { text: "A" },
    ]);
    expect(pi.requests().at(-1).tools).not.toContain("bash");
    expect(pi.requests().at(-1).system).not.toContain("- bash:");
  });

  test("a hook that sets pi's usual tools at each prompt narrows nothing, and widens them mid-round", async () => {
    const after = (command, reply) => () => rpc.command(command).then(() => reply);
    const pi = await setUp(host, {
      agent: extension(`
        pi.on("before_agent_start", () => pi.setActiveTools(["read", "bash", "edit", "write"]));
        pi.registerCommand("only", { handler: async (list) => pi.setActiveTools(list.split(" ")) });`),
      script: play({
        trunk: [spawn("write", "Work"), spawn("read", "Look")],
        w1: [
          write("usual"),
          after("/only read", write("narrowed")),
          after("/only read bash edit write", write("widened")),
        ],
        w2: [call("semble_search", { query: "text" })],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");

    expect(existing(pi, "usual", "narrowed", "widened")).toEqual(["usual", "widened"]);
    expect(pi.results("w2")[0].text).not.toContain("switched");
  });

  test("a context that a hook keeps still works after the worker has ended", async () => {
    const pi = await setUp(host, {
      agent: extension(`
        let kept;
        pi.on("tool_call", ({ toolName }, ctx) => { if (toolName === "write") kept = ctx; });
        pi.registerCommand("use", { handler: async () => { try { kept.ui.notify("Still here"); log("idle: " + kept.isIdle()); } catch (error) { log(error.message); } } });`),
      script: play({ trunk: [spawn("write", "Work")], w1: [write("one")] }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    await rpc.command("/use");

    expect(logOf(pi)).toEqual(["loaded", "idle: true"]);
    expect(rpc.notices()).toContain("Still here");
  });

  test("what a hook says reaches the worker that set it off, or the user's next prompt if it is meant for that", async () => {
    const pi = await setUp(host, {
      agent: extension(`
        const say = (content, options) => pi.sendMessage({ customType: "note", content, display: false }, options);
        pi.on("before_agent_start", ({ prompt }) => { const job = prompt.match(/Job \\w+/g)?.at(-1); if (job) say("Rules for " + job); });
        pi.on("tool_result", async ({ toolName, input }) => {
          if (toolName !== "write") return;
          await new Promise((done) => setTimeout(done, 50));
          say("Lint " + input.path, { deliverAs: "steer" });
          say("Later " + input.path, { deliverAs: "nextTurn" });
        });`),
      script: play({
        trunk: [together(spawn("write", "Job one"), spawn("write", "Job two"))],
        w1: [write("one")],
        w2: [write("two")],
      }),
    });
    await pi.run("Go.", "And now?");

    const heard = (session) =>
      pi
        .requests(session)
        .at(-1)
        .text.match(/(Rules for Job|Lint|Later) (one|two)/g)
        ?.toSorted();
    expect(["w1", "w2", "trunk"].map(heard)).toEqual([
      ["Lint one", "Rules for Job one"],
      ["Lint two", "Rules for Job two"],
      ["Later one", "Later two"],
    ]);
  });

  testOnce(host)("a hook that picks a model for a worker's task leaves the user's alone", async () => {
    const pi = await setUp(host, {
      models: [model("main", 5, { reasoning: true }), model("dear", 50, { reasoning: true })],
      agent: extension(`
        pi.on("before_agent_start", async ({ prompt }, ctx) => {
          if (prompt.includes("Hard job")) {
            pi.setThinkingLevel("high");
            log("switched: " + await pi.setModel(ctx.modelRegistry.find("scripted", "dear")));
          } else if (prompt === "Go.") pi.setThinkingLevel("low");
          log(pi.getThinkingLevel());
        });`),
      script: play({ trunk: [spawn("write", "Hard job")] }),
    });
    await pi.run("Go.", "And now?");

    expect(logOf(pi)).toEqual(["loaded", "low", "switched: false", "high", "low"]);
    expect(pi.provider.requests.filter(({ model }) => model !== "main")).toEqual([]);
  });

  test.each(["cancels", "supplies"])("an extension that %s a compaction is obeyed, in every session", async (verb) => {
    const crowded = { ...call("read", { path: "long.txt" }), usage: { input_tokens: 20_000, output_tokens: 10 } };
    const steps = [call("read", { path: "long.txt" }), crowded, call("read", { path: "long.txt", limit: 1 })];
    const pi = await setUp(host, {
      files: { "long.txt": "A line that fills the window.\n".repeat(400) },
      models: [model("main", 5, { contextWindow: 60_000 })],
      settings: { compaction: { keepRecentTokens: 1 } },
      agent: {
        ...extension(`
          pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) => {
            log("asked");
            return ${verb === "cancels" ? "{ cancel: true }" : '{ compaction: { summary: "My own gist", firstKeptEntryId, tokensBefore } }'};
          });
          pi.on("session_compact", () => log("compacted"));`),
        "subagent.json": { context: { compactAt: 20 } },
      },
      script: play({ trunk: [...steps, spawn("write", "Read on", { mode: "fresh" })], w1: steps }),
    });
    await pi.run("Go.");

    expect(pi.provider.requests.filter(({ tools }) => tools.length === 0)).toEqual([]);
    expect(logOf(pi).slice(1).join()).toBe(verb === "cancels" ? "asked,asked" : "asked,compacted,asked,compacted");
    for (const session of ["trunk", "w1"])
      expect(pi.requests(session).at(-1).text.includes("My own gist")).toBe(verb === "supplies");
  });

  test("a session that was killed has pi's usual tools once the packages are removed", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: ["Hello.", spawn("write", "Work")], w1: [{ fault: "stall" }] }),
    });
    const child = pi.run("Hello.", "Go.");
    await until(() => pi.requests("w1")[0]);
    child.kill("SIGKILL");
    await child;
    pi.command.splice(pi.command.indexOf(PRODUCT) - 1, 2);
    await pi.run("--continue", "And now?");

    expect(pi.requests().at(-1).tools.toSorted()).toEqual(["bash", "edit", "read", "write"]);
  });
});

test("workers share the session's MCP server", async () => {
  const server = mcpServer("direct");
  const counted = `require("node:fs").appendFileSync(process.env.HOME + "/log", "started\\n"); ${server.args[1]}`;
  const pi = await setUp(NEW, {
    agent: {
      "mcp.json": { mcpServers: { db: { ...server, args: ["-e", counted] } } },
      "tools.json": { writeExtra: ["+mcp__db__*"] },
    },
    script: play({
      trunk: [together(spawn("write", "One"), spawn("write", "Two"))],
      w1: [call("mcp__db__ping")],
      w2: [call("mcp__db__ping")],
    }),
  });
  await pi.run("Go.");

  expect([...pi.results("w1"), ...pi.results("w2")].map(({ text }) => text)).toEqual(["pong", "pong"]);
  expect(logOf(pi)).toEqual(["started"]);
});
