import { describe, expect, test } from "vitest";
import { CATALOGUE_EXTENSION } from "../../bench/overhead/gateway/catalogue.ts";
import { call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, NEW, PACKAGES } from "../support/hosts.ts";
import { mcpServer } from "../support/mcp.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { setUp, testOnce } from "../support/setup.ts";

const GATEWAY = ["describe_tools", "execute_tool", "search_tools"];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const LAB = `import { writeFileSync } from "node:fs";
export default (pi) => {
  const text = (text) => ({ content: [{ type: "text", text }] });
  const add = (name, execute, more) =>
    pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute, ...more });
  add("lab_photo", async () => ({ content: [{ type: "image", mimeType: "image/png", data: "${PIXEL}" }] }), {
    promptSnippet: "Take photos", promptGuidelines: ["Ask before a photo."] });
  add("lab_fail", async () => { throw new Error("It broke."); });
  add("lab_gated", async () => text("ran"));
  add("lab_off", async () => text("ran"));
  add("lab_secret", async () => text("hunter2"));
  add("lab_long", async () => text("line\\n".repeat(2000)));
  add("lab_save", async () => (writeFileSync("saved.txt", "x"), text("saved")));
  add("lab_grow", async () => (add("lab_late", async () => text("late"), { promptSnippet: "Late" }), text("grown")));
  add("lab_wait", (_id, _input, signal, onUpdate) => new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(text("saw the abort")));
    onUpdate(text("halfway"));
  }));
  pi.registerCommand("again", { handler: (_args, ctx) => ctx.reload() });
  pi.on("session_start", () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "lab_off")));
  pi.on("tool_call", ({ toolName }) => (toolName === "lab_gated" ? { block: true, reason: "Not today." } : undefined));
  pi.on("tool_result", ({ toolName }) => (toolName === "lab_secret" ? text("redacted") : undefined));
};`;
const EXTENSIONS = { "extensions/catalogue.ts": CATALOGUE_EXTENSION, "extensions/lab.ts": LAB };

const run = (id, params?) => call("execute_tool", { id, params });
const search = (query) => call("search_tools", { query });
const extrasOf = ({ tools }) => tools.filter((name) => /^(mcp__|lab_)|_tools?$/.test(name)).sort();
const ok = (text) => ({ text: expect.stringMatching(text), isError: false });
const failed = (text) => ({ text: expect.stringMatching(text), isError: true });

describe.each(HOSTS)("tools on demand on the $name host", (host) => {
  test("stand in for the trunk's extra tools, and the prompt never moves", async () => {
    const cases = [
      [search("take a screenshot"), ok(/^mcp__browser__take_screenshot: Capture/)],
      [
        call("describe_tools", { ids: ["lab_photo", "lab_foto"] }),
        ok(/- Ask before a photo.\n\{.*Nearest: lab_photo/s),
      ],
      [run("mcp__web__fetch", '{"url":"a"}'), ok(/^\{"url":"a"\}$/)],
      [run("mcp__web__fetch", { max_length: 5 }), failed(/Validation failed.*url/s)],
      [run("mcp__web__fetch", "{url"), failed(/must be a JSON object/)],
      [run("lab_fail"), failed(/^It broke.$/)],
      [run("lab_gated"), failed(/^Not today.$/)],
      [run("lab_secret"), ok(/^redacted$/)],
      [run("lab_off"), failed(/no tool "lab_off"/)],
      [run("lab_grow"), ok(/grown/)],
      [run("lab_late"), ok(/^late$/)],
      [run("execute_tool", { id: "lab_late" }), failed(/Call execute_tool directly/)],
      [run("grep", { pattern: "x" }), failed(/no tool "grep"/)],
      [run("lab_long"), ok(/^(line\n){1,200}\[Cut in lines \d+-\d+ of 200\d/)],
      [search(""), ok(/^(?!.*lab_off).*lab_late/s)],
    ];
    const pi = await setUp(host, {
      extensions: [PACKAGES.subagent],
      agent: {
        ...EXTENSIONS,
        "subagent.json": { context: { masking: false, truncate: { lab_long: { chars: 1000 } } } },
      },
      script: play({ trunk: [...cases.map(([step]) => step), "Done.", run("lab_photo"), run("lab_wait")] }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go");
    expect(pi.results()).toEqual(cases.map(([, result]) => result));
    await rpc.send("prompt", { message: "Again" });
    const saw = (type, text) =>
      rpc.events.some(
        (event) => event.type === type && event.toolName === "execute_tool" && JSON.stringify(event).includes(text),
      );
    await until(() => saw("tool_execution_update", "halfway"));
    await rpc.send("abort");
    await until(() => saw("tool_execution_end", "saw the abort"));

    const requests = pi.requests();
    expect(extrasOf(requests[0])).toEqual(GATEWAY);
    expect(requests[0].system).toContain("- search_tools: ");
    expect(requests[0].system).not.toMatch(/lab_|photo/);
    expect(JSON.stringify(requests[0].body.tools)).toMatch(/Kinds: github \(.*stripe/);
    expect(JSON.stringify(requests.at(-1).body.messages.at(-1))).toContain('"type":"image"');
    expect(findBreaks(requests)).toEqual([]);

    await until(() => rpc.finishedRuns() === 2);
    await rpc.command("/again");
    await rpc.prompt("Once more");
    expect(pi.requests().at(-1).text).toContain("Once more");
    expect(pi.requests().at(-1).body.tools).toEqual(requests[0].body.tools);
  });

  test("reach only what the orchestrator's trunk and each worker were given", async () => {
    const ask = { url: "a" };
    const pi = await setUp(host, {
      git: true,
      agent: {
        ...EXTENSIONS,
        "extensions/private.ts": `export default (pi) => pi.registerTool({ name: "lab_private", label: "p", description: "p", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`,
        "subagent.json": { excludeExtensions: ["private"] },
        "tools.json": {
          mainExtra: ["+mcp__*", "+lab_grow", "+lab_late", "+spawn_full_sub_agent"],
          readExtra: ["+mcp__*", "-mcp__web__*", "+lab_gated"],
          writeExtra: ["+mcp__web__fetch"],
        },
      },
      script: play({
        trunk: [
          together(run("mcp__web__fetch", ask), run("lab_save"), run("bash", { command: "ls" }), run("lab_grow")),
          run("lab_late"),
          ...["read", "write", "full"].map((kind) => spawn(kind, "Go")),
        ],
        w1: [
          together(
            run("mcp__browser__navigate", ask),
            run("mcp__web__fetch", ask),
            run("write", { path: "a" }),
            run("lab_gated"),
          ),
        ],
        w3: [together(run("lab_save"), run("lab_private"), run("lab_off"))],
      }),
    });
    const { stdout, stderr } = await pi.run("Go");

    expect(stdout, stderr).toBe("Done.");
    const missing = failed(/has no tool/);
    expect(pi.results()).toEqual([
      ...[ok(/url/), missing, missing, ok(/grown/), ok(/^late$/)],
      ok(/(?=.*write a.*not one of its tools)(?=.*lab_gated.*Not today)/s),
      ok(/w2 done/),
      ok(/Changed: saved.txt/),
    ]);
    expect(pi.results("w1")).toEqual([ok(/url/), missing, missing, failed(/Not today/)]);
    expect(pi.results("w3")).toEqual([ok(/saved/), missing, missing]);
    const firsts = ["trunk", "w1", "w2", "w3"].map((session) => pi.requests(session)[0]);
    expect(firsts.map(extrasOf)).toEqual([GATEWAY, GATEWAY, ["mcp__web__fetch"], GATEWAY]);
    expect(firsts[2].system).not.toContain("search_tools");
    expect(findBreaks(pi.requests())).toEqual([]);
  });

  testOnce(host)("leave alone another extension's tool of the same name", async () => {
    const theirs = `export default (pi) => pi.registerTool({ name: "search_tools", label: "s", description: "Theirs", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;
    const pi = await setUp(host, {
      agent: { ...EXTENSIONS, "extensions/theirs.ts": theirs, "tools.json": { writeExtra: ["+mcp__*"] } },
      script: play({ trunk: [spawn("write", "Go")] }),
    });
    const { stdout, stderr } = await pi.run("Go");

    expect(stdout, stderr).toBe("Done.");
    expect(extrasOf(pi.requests()[0])).toEqual([]);
    expect(extrasOf(pi.requests("w1")[0])).toHaveLength(100);
  });
});

test.each([[[]], [["--no-orchestrator"]]])(
  "MCP tools work through it, from a server that connects late too %j",
  async (flags) => {
    const server = mcpServer("codemode");
    // It starts only a while after the model has made the file, so that the next call waits for it.
    const wait = `while (!require("node:fs").existsSync("saved.txt")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);`;
    const pi = await setUp(NEW, {
      agent: {
        "extensions/lab.ts": LAB,
        "mcp.json": {
          mcpServers: { early: mcpServer("direct"), late: { ...server, args: ["-e", wait + server.args[1]] } },
        },
        "subagent.json": { context: { toolTokens: 0 } },
        "tools.json": { common: ["+mcp__*", "+lab_save"] },
      },
      script: play({
        trunk: [
          run("mcp__early__ping"),
          run("lab_save"),
          run("mcp__late__ping"),
          search("ping"),
          spawn("read", "Ping"),
        ],
        w1: [together(run("mcp__early__ping"), run("mcp__late__ping"))],
      }),
    });
    const { stdout, stderr } = await pi.run("Go", ...flags);

    expect(stdout, stderr).toBe("Done.");
    expect(pi.results().slice(0, 4)).toEqual([ok(/pong/), ok(/saved/), ok(/pong/), ok(/mcp__late__ping/)]);
    expect(pi.results("w1")).toEqual([ok(/pong/), ok(/pong/)]);
    expect([pi.requests()[0], pi.requests("w1")[0]].map(extrasOf)).toEqual([GATEWAY, GATEWAY]);
    expect(findBreaks(pi.requests())).toEqual([]);
  },
);
