import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { mcpServer } from "../support/mcp.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const role = (head, body) => `---\n${head}\n---\n${body}\n`;
const count = (text, part) => text.split(part).length - 1;

test.each(ANY_HOST)("a role that lists only unknown tools is refused on $name", async (host) => {
  const pi = await setUp(host, {
    agent: { "agents/web.md": role("tools: WebFetch, WebSearch", "Browse."), "agents/sage.md": role("tools: []", "") },
    script: play({ trunk: [spawn("read", "Look", { role: "web" }), spawn("read", "Think", { role: "sage" })] }),
  });
  await pi.run("Go.");
  expect(pi.results()).toMatchObject([
    { isError: true, text: expect.stringMatching(/"web" is refused.*WebFetch, WebSearch/) },
    { isError: false },
  ]);
  expect(pi.requests("w1")).toEqual([]);
});

describe.each(ANY_HOST)("on the $name host", (host) => {
  test("a role gives instructions, a model and fewer tools, and lasts through a restart and a compaction", async () => {
    const read = call("read", { path: "big.txt", offset: 1, limit: 900 });
    const full = { ...read, usage: { input_tokens: 75_000, output_tokens: 10 } };
    const script = play({
      trunk: [
        together(
          spawn("read", "Look", { role: "Scout" }),
          spawn("read", "Look", { role: "scout", tier: "medium" }),
          spawn("read", "Look", { role: "sage" }),
          spawn("read", "Look", { role: "" }),
          spawn("read", "Look", { role: "scuot" }),
        ),
        "First.",
        together(spawn("read", "More", { resume: "w1" }), spawn("read", "Turn", { resume: "w2", role: "sage" })),
      ],
      w1: [together(call("ls"), bash("ls")), read, read, read, read, "Seen.", full, "Seen more."],
    });
    const pi = await setUp(host, {
      models: [model("main"), model("claude-haiku-4-5", 1, { contextWindow: 100_000 })],
      files: {
        "big.txt": "a line of forty characters, or so it is\n".repeat(900),
        ".pi/agents/scout.md": role(
          "description: Use when: lost\ntools: Read, Grep, Glob, LS, Edit, WebFetch\nmodel: haiku",
          "Tread softly.",
        ),
      },
      agent: {
        "subagent.json": { context: { masking: false } },
        "agents/scout.md": role("description: Mine", "Stamp."),
        "agents/sage.md": role("description: 深思熟虑\nmodel: opus", "Ponder."),
        "agents/broken.md": role("tools: [Read", "Lost."),
      },
      script: (request) => (request.tools.length === 0 ? { text: "The gist." } : script(request)),
    });
    const { stderr } = await pi.run("Go.");
    const [scout, tiered, sage, plain] = ["w1", "w2", "w3", "w4"].map((id) => pi.requests(id)[0]);

    expect([count(stderr, "broken.md"), count(stderr, "does not have: WebFetch")]).toEqual([1, 1]);
    expect(pi.requests()[0].system).toContain("- sage: 深思熟虑\n- scout: Use when: lost");
    expect(pi.requests()[1].system).toBe(pi.requests()[0].system);
    expect([scout.model, tiered.model, sage.model]).toEqual(["claude-haiku-4-5", "main", "main"]);
    expect(scout.tools.toSorted()).toEqual(["find", "grep", "ls", "read"]);
    expect(scout.text).toMatch(/Tread softly.\n\n# Task for w1/);
    expect(pi.results("w1").slice(0, 2)).toMatchObject([
      { text: expect.stringContaining("big.txt") },
      { isError: true },
    ]);
    expect([sage.system, sage.body.tools]).toEqual([plain.system, plain.body.tools]);
    expect(plain.system).not.toContain("scout");
    expect(pi.results()[0].text).toContain("Edit, WebFetch");
    expect(pi.results()[2].text).toContain("opus");
    expect(pi.results()[4]).toEqual({ isError: true, text: expect.stringContaining("nearest is scout") });

    rmSync(join(pi.cwd, ".pi"), { recursive: true });
    await pi.run("--continue", "Again.");
    const resumed = pi.requests("w1").filter(({ worker, tools }) => worker.task === "More" && tools.length > 0);
    expect(resumed.at(-1).text).toContain("The gist.");
    for (const { text, tools, model } of resumed) {
      expect([count(text, "Tread softly."), tools, model]).toEqual([1, scout.tools, scout.model]);
    }
    expect(pi.results().at(-1).text).toContain("w2 keeps its role");
  });

  test("roles work without the orchestrator, and their limit of steps holds for a worker's worker too", async () => {
    const pi = await setUp(host, {
      extensions: [PACKAGES.subagent],
      models: [model("main"), model("small", 1)],
      agent: { "agents/a.md": role("description: Helps\nmodel: small\ndisallowedTools: Bash\nmaxTurns: 2", "Help.") },
      script: play({
        trunk: [spawn("write", "Edit", { role: "a" }), spawn("full", "Pass it on")],
        w1: Array(9).fill(call("task", { action: "list" })),
        w2: [spawn("write", "Edit", { role: "a" })],
        w3: Array(9).fill(call("task", { action: "list" })),
      }),
    });
    await pi.run("Go.");
    const [{ model: id, tools }] = pi.requests("w1");
    expect(pi.requests()[0].system).toContain("- a: Helps");
    expect([id, tools.includes("edit"), tools.includes("bash")]).toEqual(["small", true, false]);
    expect([pi.requests("w1").length, pi.requests("w3").length]).toEqual([2, 2]);
    expect(pi.results("w2")[0].text).toContain("w3 stopped: at its limit of 2 steps");
  });

  test("/orchestrator tools hands a tool out after the run, with no reload, and takes it back", async () => {
    const tool = host.name === "new" ? "mcp__db__ping" : "ls";
    let isOpen = false;
    const pi = await setUp(host, {
      files: { ".pi/agent/tools.json": { readExtra: ["bash"] } },
      agent: { "tools.json": "// Mine\n{}", "mcp.json": { mcpServers: { db: mcpServer("codemode") } } },
      script: play({
        trunk: [
          () => until(() => isOpen).then(() => call(tool)),
          "One.",
          together(call(tool), spawn("write", "Use it")),
        ],
      }),
    });
    const rpc = startRpc(pi);
    const saved = () => readFileSync(join(pi.agentDir, "tools.json"), "utf8");
    const run = rpc.prompt("One");
    await until(() => pi.requests()[0]);
    const handing = rpc.command(`/orchestrator tools main +${tool}`);
    await until(() => rpc.notices().includes("The tools change when this run ends."));
    isOpen = true;
    await Promise.all([run, handing]);
    await rpc.command(`/orchestrator Tools write ${tool} --project`);
    await rpc.prompt("Two");
    await rpc.command(`/orchestrator tools trunk -${tool}`);
    await rpc.prompt("Three");

    expect(pi.requests().map(({ tools }) => tools.includes(tool))).toEqual([false, false, true, true, false]);
    expect(pi.results().map(({ isError }) => isError)).toEqual([true, false, false]);
    expect(pi.requests("w1")[0].tools).toContain(tool);
    expect(pi.requests()[0].system).not.toContain("Roles");
    expect(saved()).toMatch(new RegExp(`^// Mine\n.*"-${tool}"`, "s"));

    await rpc.command(`/orchestrator tools read +${tool}`);
    expect(rpc.notices().at(-1)).toContain(`overrides read +${tool}`);
    await rpc.command("/orchestrator tools");
    expect(rpc.notices().at(-1)).toContain("main|read|write");
    writeFiles(pi.agentDir, { "tools.json": "{ oops" });
    await rpc.command("/orchestrator tools trunk +bash");
    expect([rpc.notices().at(-1), saved()]).toEqual([expect.stringContaining("Nothing is saved"), "{ oops"]);
  });
});
