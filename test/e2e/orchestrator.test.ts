import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn } from "../provider/script.ts";
import { HOSTS, NEW, PACKAGES, ROOT } from "../support/hosts.ts";
import { mcpServer } from "../support/mcp.ts";
import { startRpc } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const MODE = "[ORCHESTRATOR MODE]";
const COMMON = ["read", "scratchpad", "task", "git_read", "diff", "semble_search", "semble_find_related"];
const TRUNK = [...COMMON, "spawn_read_sub_agent", "spawn_write_sub_agent"].sort();
const PLAIN = [...TRUNK, "bash", "edit", "write", "spawn_full_sub_agent"].sort();

const toolsOf = (request) => [...request.tools].sort();

function listedTools({ system }) {
  const [, list] = /(?:Available tools:|<tools>)\n(.*?)\n\n/s.exec(system);
  return [...list.matchAll(/^- (\w+):/gm)].map(([, name]) => name).sort();
}

const DB_TOOL = `export default (pi) => pi.registerTool({
  name: "db_query", label: "db", description: "Query", promptSnippet: "Query",
  parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [{ type: "text", text: "3 rows" }] }),
});`;

const TREE_COMMANDS = `export default (pi) => {
  pi.registerCommand("goto", { handler: (id, ctx) => ctx.navigateTree(id) });
  pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
};`;

const restoreBashOn = (event) => `export default (pi) => pi.on("${event}", () => {
  pi.setActiveTools([...pi.getActiveTools(), "bash"]);
});`;

describe.each(HOSTS)("the orchestrator on the $name host", (host) => {
  test("restricts the trunk, within 1,900 tokens, and leaves workers alone", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [spawn("write", "Say hello")], w1: [bash("echo hello")] }),
    });
    const { stderr } = await pi.run("Hello");

    const [first, second] = pi.requests();
    expect(stderr).toBe("");
    expect(toolsOf(first)).toEqual(TRUNK);
    expect(listedTools(first)).toEqual(TRUNK);
    expect(first.system).toContain(MODE);
    expect(first.system).not.toContain("edit yourself");
    expect(second.system).toBe(first.system);
    const tokens = countTokens(first.system) + countTokens(JSON.stringify(first.body.tools)) + countTokens(first.text);
    expect(tokens).toBeLessThanOrEqual(1900);
    expect(pi.requests("w1")[0].system).not.toContain(MODE);
    expect(pi.results("w1")[0].text).toContain("hello");
    expect(readSession(pi.agentDir).workers).toEqual(["w1"]);
  });

  test("keeps the set and the prompt in step when another extension brings bash back", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [bash("echo x > made")] }),
      agent: { "extensions/bash.ts": restoreBashOn("input") },
    });
    await pi.run("One", "Two");

    expect(pi.requests()).toHaveLength(3);
    for (const request of pi.requests()) {
      expect(toolsOf(request)).toEqual(TRUNK);
      expect(listedTools(request)).toEqual(TRUNK);
      expect(request.system).toBe(pi.requests()[0].system);
    }
    expect(() => pi.read("made")).toThrow();
  });

  test("refuses bash that a later handler brings back after the set was asserted", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [bash("echo x > made")] }),
      agent: { "extensions/bash.ts": restoreBashOn("before_agent_start") },
    });
    await pi.run("One");

    expect(() => pi.read("made")).toThrow();
    expect(pi.requests().map(toolsOf)).toEqual([TRUNK, TRUNK]);
    expect(pi.results()).toEqual([{ isError: true, text: expect.stringContaining("orchestrator has no bash") }]);
  });

  testOnce(host)(
    "routes by the task's words, the tier and the file, and shows where each setting came from",
    async () => {
      const pi = await setUp(host, {
        script: play({
          trunk: [
            spawn("write", "List the fixtures"),
            spawn("read", "Debug the parser"),
            spawn("read", "Describe the parser"),
            spawn("read", "List the fixtures", { tier: "high" }),
          ],
        }),
        models: [model("claude-sonnet-4-5", 3), model("claude-opus-4-5", 5), model("org/small:v1", 1)],
        files: {
          ".pi/agent/model-routing.json": { low: ["scripted/gone", "Scripted/Org/Small:v1:off"] },
          ".pi/agent/tools.json": { mainExtra: ["+edit"] },
        },
      });
      const rpc = startRpc(pi);
      await rpc.prompt("Go");

      expect(["w1", "w2", "w3", "w4"].map((worker) => pi.requests(worker)[0].model)).toEqual([
        "org/small:v1",
        "claude-sonnet-4-5",
        "claude-sonnet-4-5",
        "claude-sonnet-4-5",
      ]);
      expect(new Set(pi.requests().map(({ model }) => model))).toEqual(new Set(["claude-sonnet-4-5"]));
      expect(pi.requests()[0].tools).toContain("edit");
      expect(pi.requests()[0].system).toContain("edit yourself");
      expect(rpc.notices()).toEqual([
        expect.stringMatching(/model-routing\.json: skipped "scripted\/gone".*no such model/),
      ]);

      await rpc.command("/orchestrator");
      const status = rpc.notices().at(-1);
      expect(status).toContain(`edit (${join(pi.cwd, ".pi/agent/tools.json")})`);
      expect(status).toContain(`org/small:v1:off (${join(pi.cwd, ".pi/agent/model-routing.json")})`);
      expect(status).toMatch(/high +scripted\/claude-sonnet-4-5/);
      await rpc.command("/orchestrator of");
      expect(rpc.notices().at(-1)).toContain('Unknown argument "of"');
    },
  );

  test("switches off and on, and keeps the choice through a reload, a move in the tree and a restart", async () => {
    const pi = await setUp(host, { script: play({}), agent: { "extensions/tree.ts": TREE_COMMANDS } });
    const expectMode = async (rpc, tools) => {
      await rpc.prompt("Hello");
      const request = pi.requests().at(-1);
      expect(toolsOf(request)).toEqual(tools);
      expect(listedTools(request)).toEqual(tools);
      expect(request.system.includes(MODE)).toBe(tools === TRUNK);
    };

    const first = startRpc(pi);
    await expectMode(first, TRUNK);
    const restricted = readSession(pi.agentDir).trunk.findLast(({ message }) => message?.role === "assistant");
    await first.command("/again");
    await first.command("/orchestrator OFF");
    await expectMode(first, PLAIN);
    await first.command(`/goto ${restricted.id}`);
    await expectMode(first, PLAIN);
    await first.command("/orchestrator on");
    await expectMode(first, TRUNK);
    await first.command("/orchestrator off");
    await first.quit();

    await expectMode(startRpc(pi, ["--continue"]), PLAIN);
  });

  testOnce(host)("starts as plain pi with --no-orchestrator, until it is switched on", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [bash("echo plain")] }),
      agent: { "extensions/tree.ts": TREE_COMMANDS },
    });
    expect((await pi.run("Hello", "--no-orchestrator", "Lost")).stderr).toContain('pi dropped "Lost"');
    const rpc = startRpc(pi, ["--continue", "--no-orchestrator"]);
    await rpc.command("/orchestrator on");
    await rpc.command("/again");
    await rpc.prompt("Hello");

    expect(pi.results()[0].text).toContain("plain");
    expect(pi.requests().map(toolsOf)).toEqual([PLAIN, PLAIN, TRUNK]);
  });

  testOnce(host)("says once which tools no one has, with a line that hands them out", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: ["One", "Two", spawn("write", "Query")], w1: [call("db_query")] }),
      agent: { "extensions/db.ts": DB_TOOL },
    });
    const { stderr } = await pi.run("One", "Two");
    expect(stderr.match(/no one has.*/g)).toEqual(["no one has these tools: db_query."]);
    expect((await pi.run("--continue", "/orchestrator on")).stderr).not.toContain("no one has");

    writeFiles(pi.agentDir, { "tools.json": `{${stderr.split("\n").at(-1)}}` });
    expect((await pi.run("Three")).stderr).not.toContain("no one has");
    expect(pi.results("w1")).toEqual([{ text: "3 rows", isError: false }]);
  });

  testOnce(host).each([
    ["the sub-agent package is missing", [PACKAGES.orchestrator], [], "needs pi-extension-session-subagent"],
    ["there is no spawn tool", [ROOT], ["--tools", "read,bash"], "no spawn tool"],
  ])("leaves pi as it was when %s", async (_, extensions, args, notice) => {
    const pi = await setUp(host, { script: play({ trunk: [bash("echo plain")] }), extensions });
    const { stderr } = await pi.run(...args, "Hello");

    expect(stderr).toContain(notice);
    expect(pi.results()[0].text).toContain("plain");
    expect(pi.requests()[0].system).not.toContain(MODE);
  });
});

test("names the MCP tools that no one has, and hands out those that tools.json names", async () => {
  const pi = await setUp(NEW, {
    script: play({ trunk: [call("mcp__mine__ping"), spawn("write", "Ping")], w1: [call("mcp__theirs__ping")] }),
    agent: {
      "mcp.json": {
        mcpServers: {
          mine: mcpServer("direct"),
          shown: mcpServer("direct"),
          scripted: mcpServer("codemode"),
          theirs: mcpServer("codemode"),
        },
      },
      "tools.json": { mainExtra: ["+mcp__mine__*"], writeExtra: ["+mcp__theirs__*"] },
    },
  });
  const rpc = startRpc(pi);
  await rpc.prompt("One");
  await rpc.prompt("Two");

  expect(pi.requests().length).toBeGreaterThanOrEqual(2);
  for (const request of pi.requests()) {
    expect(toolsOf(request)).toEqual([...TRUNK, "mcp__mine__ping"].sort());
    expect(request.system).not.toContain("codemode>");
    expect(request.system).not.toContain("<mcp_servers>");
  }
  expect(pi.results()[0].text).toBe("pong");
  expect(pi.requests("w1")[0].tools.filter((name) => /mcp|codemode/.test(name))).toEqual(["mcp__theirs__ping"]);
  expect(pi.requests("w1")[0].system).not.toMatch(/codemode>|<mcp_servers>/);
  expect(pi.results("w1")[0].text).toBe("pong");
  const notices = rpc.notices().join("\n");
  expect(notices.match(/"\+mcp__\w+\*"/g).sort()).toEqual(['"+mcp__scripted__*"', '"+mcp__shown__*"']);
});
