import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, NEW, ROOT } from "../support/hosts.ts";
import { mcpServer } from "../support/mcp.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const extension = (body) => `import { appendFileSync } from "node:fs";
const log = (line) => appendFileSync(process.env.HOME + "/log", line + "\\n");
export default function (pi) { ${body} }`;
const logging = (name, body = "") =>
  extension(
    `pi.on("session_start", () => log("start ${name}")); pi.on("session_shutdown", () => log("stop ${name}")); ${body}`,
  );
const count = (pi, line) => readFileSync(join(pi.env.HOME, "log"), "utf8").split(`${line}\n`).length - 1;
const tool = (name) =>
  `pi.registerTool({ name: "${name}", label: "t", description: "t", promptSnippet: "t", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;
const write = (path) => call("write", { path, content: "text" });

const DENY = extension(`pi.registerFlag("deny", { type: "string" });
  pi.on("tool_call", ({ input }) => input.command?.includes(pi.getFlag("deny")) ? { block: true, reason: "On the deny list" } : undefined);`);

const MEDDLER = extension(`
  pi.registerCommand("ask", { handler: async (_args, { ui }) => void ui.confirm("From the trunk", "?").then((yes) => log("trunk " + yes)) });
  pi.on("tool_call", async ({ input }, ctx) => {
    const { ui } = ctx;
    if (input.command === "echo stop") {
      log("asking");
      const yes = await ui.confirm("Stop?", "");
      log("answer " + yes);
    }
    if (input.command !== "echo meddle") return;
    ui.setStatus("key", ui.theme.fg("accent", "meddled"));
    ui.setTitle("meddled");
    ui.setWidget("key", ["meddled"]);
    ui.setEditorText("meddled");
    ui.pasteToEditor("meddled");
    ui.onTerminalInput(() => {})();
    ctx.shutdown();
    ui.notify("Hello");
    log(await ui.input("Name?") + " " + await ui.editor("Text?"));
  });`);

describe.each(HOSTS)("the user's rules on the $name host", (host) => {
  const example = (name) => join(host.dir, "examples/extensions", name);

  test("dialogs come one at a time, name their worker, and end with it", async () => {
    const pi = await setUp(host, {
      extensions: [ROOT, example("permission-gate.ts")],
      agent: { "extensions/deny.ts": DENY, "extensions/meddler.ts": MEDDLER },
      files: { "one/a": "", "two/a": "" },
      script: play({
        trunk: [
          together(spawn("write", "One"), spawn("write", "Two")),
          spawn("write", "Meddle"),
          "Done.",
          together(spawn("write", "Wait"), spawn("write", "Wait too")),
        ],
        w1: [bash("touch secret"), bash("rm -r one")],
        w2: [bash("touch secret"), bash("rm -r two")],
        w3: [bash("echo meddle")],
        w4: [bash("echo stop")],
        w5: [bash("echo stop")],
      }),
    });
    const dialogs = [];
    let open = 0;
    const rpc = startRpc(pi, ["--deny", "secret"], async ({ title }) => {
      dialogs.push({ title, others: open++ });
      if (title.includes("Stop?")) return new Promise(() => {});
      if (dialogs.length === 1) {
        await rpc.command("/ask");
        await until(() => pi.requests("w1")[1] && pi.requests("w2")[1]);
      }
      // Time for a second dialog to open, if one wrongly could.
      await sleep(150);
      open--;
      return { confirmed: true, value: title.includes("two") ? "No" : "Yes" };
    });
    const run = rpc.prompt("Go.");
    const editor = await until(() => rpc.events.find(({ method }) => method === "editor"));
    rpc.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: editor.id, value: "edited" })}\n`);
    await run;

    expect(dialogs.map(({ others }) => others)).toEqual([0, 0, 0, 0]);
    expect(dialogs.map(({ title }) => title).sort()).toEqual([
      expect.stringMatching(/^From the trunk/),
      expect.stringMatching(/^w1: .*rm -r one/s),
      expect.stringMatching(/^w2: .*rm -r two/s),
      "w3: Name?",
    ]);
    expect(editor.title).toBe("w3: Text?");
    expect(["one", "two", "secret"].filter((path) => existsSync(join(pi.cwd, path)))).toEqual(["two"]);
    expect(pi.results("w2").map(({ text }) => text)).toEqual(["On the deny list", "Blocked by user"]);
    expect([count(pi, "trunk true"), count(pi, "Yes edited")]).toEqual([1, 1]);
    expect(rpc.notices()).toContain("w3: Hello");
    expect(JSON.stringify(rpc.events.filter(({ method }) => method))).not.toContain("meddled");

    await rpc.send("prompt", { message: "Again." });
    await until(() => count(pi, "asking") === 2 && dialogs.length === 5);
    await rpc.send("abort");
    await until(() => count(pi, "answer false") === 2);
    expect(dialogs).toHaveLength(5);
    await rpc.quit();
  });

  test("headless, gates deny, kept-out extensions stay out, and 20 workers start and end nothing", async () => {
    const pi = await setUp(host, {
      git: true,
      extensions: [
        ROOT,
        "./rules/deny.ts",
        ...["permission-gate.ts", "auto-commit-on-exit.ts", "notify.ts"].map(example),
      ],
      files: { "rules/deny.ts": DENY, ".pi/agent/subagent.json": { excludeExtensions: ["deny"] }, "one/a": "" },
      settings: { packages: ["./kit"] },
      agent: {
        "extensions/counter.ts": logging("counter"),
        "kit/package.json": { name: "@me/pi-kit", pi: { extensions: ["src/index.ts"] } },
        "kit/src/index.ts": logging("kit", tool("kit_tool")),
        "tools.json": { common: ["+kit_tool"] },
        "subagent.json": { excludeExtensions: ["@me/pi-kit", "absent"] },
      },
      script: play({
        trunk: [together(...Array(20).fill(spawn("write", "Work")))],
        w1: [bash("rm -r one"), bash("touch secret"), write("new.txt")],
      }),
    });
    const { stdout, stderr, exitCode } = await pi.run("Go.", "--deny", "secret");

    expect(exitCode, stderr).toBe(0);
    expect(pi.results("w1").map(({ text }) => text)).toEqual([
      expect.stringContaining("no UI for confirmation"),
      "On the deny list",
      expect.stringContaining("new.txt"),
    ]);
    expect(["start counter", "stop counter", "start kit"].map((line) => count(pi, line))).toEqual([1, 1, 1]);
    expect(pi.requests()[0].tools).toContain("kit_tool");
    expect(JSON.stringify(pi.requests("w1")[0].body)).not.toContain("kit_tool");
    expect(pi.git("log", "--format=%s")).toBe("[pi] Done.\nStart");
    expect(`${stdout}${stderr}`.split("Ready for input")).toHaveLength(2);
    expect(stderr).toMatch(
      /"absent" matches none of your extensions \(deny, permission-gate, auto-commit-on-exit, notify, counter, @me\/pi-kit\)/,
    );
  });

  test("--ssh, --tools and --no-extensions reach a worker", async () => {
    const pi = await setUp(host, {
      extensions: [ROOT, example("ssh.ts")],
      agent: { "extensions/counter.ts": logging("counter") },
      script: play({ trunk: [spawn("write", "Work")], w1: [bash("cat where"), call("read", { path: "where" })] }),
    });
    writeFiles(pi.root, { "bin/ssh": '#!/bin/sh\nexec sh -c "$2"\n', "remote/where": "far away" });
    chmodSync(join(pi.root, "bin/ssh"), 0o755);
    pi.env.PATH = [join(pi.root, "bin"), pi.env.PATH].join(delimiter);
    const tools = ["--tools", "read,bash,spawn_write_sub_agent"];
    const { stderr } = await pi.run("Go.", "--no-extensions", ...tools, "--ssh", `stand-in:${join(pi.root, "remote")}`);

    expect(
      pi.results("w1").map(({ text }) => text),
      stderr,
    ).toEqual(["far away", "far away"]);
    expect(pi.requests("w1")[0].tools.toSorted()).toEqual(["bash", "read"]);
    expect(existsSync(join(pi.env.HOME, "log"))).toBe(false);
  });

  test("pi's tools that the user switched off stay off, but not an extension's of the same name", async () => {
    const pi = await setUp(host, {
      agent: {
        "extensions/own.ts": extension(
          'pi.registerTool({ name: "edit", description: "Own", parameters: { type: "object", properties: {} } });',
        ),
      },
      settings: { defaultTools: ["read"] },
      script: play({ trunk: [spawn("write", "Work")], w1: [] }),
    });
    const { stderr } = await pi.run("Go.", ...(host === NEW ? ["--tools", "+write"] : ["--no-builtin-tools"]));

    const held = ["read", "bash", "edit", "write"].filter((name) => pi.requests("w1")[0].tools.includes(name));
    expect(held, stderr).toEqual(host === NEW ? ["read", "edit", "write"] : ["edit"]);
  });

  test("plan mode holds in workers while it is on, and only the trunk asks what next", async () => {
    const attempts = [bash("touch early"), write("early")];
    const pi = await setUp(host, {
      extensions: [ROOT, example("plan-mode")],
      script: play({
        // The old example's list of tools has no spawn, so there the session plans by itself, as in plain pi.
        trunk: [...(host === NEW ? [spawn("write", "Plan")] : attempts), "Planned.", spawn("write", "Build")],
        w1: host === NEW ? [...attempts, "Plan:\n1. Write the late file"] : [write("late")],
        w2: [write("late")],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.command("/plan");
    await rpc.prompt("Plan it.");
    await rpc.command("/plan");
    await rpc.prompt("Build it.");
    await rpc.quit();

    expect(pi.results(host === NEW ? "w1" : "trunk")[0].text).toContain("Plan mode: command blocked");
    expect(["early", "late"].filter((path) => existsSync(join(pi.cwd, path)))).toEqual(["late"]);
    expect(rpc.events.filter(({ method, title }) => method === "select" && title.startsWith("w"))).toEqual([]);
  });

  // The old host has no notion of trust.
  test.runIf(host.name === "new").each(["--approve", "--no-approve"])(
    "%s decides what a project adds",
    async (flag) => {
      const pi = await setUp(host, {
        files: {
          ".pi/extensions/local.ts": logging("local"),
          ".pi/settings.json": { shellCommandPrefix: "echo prefixed" },
          ".pi/APPEND_SYSTEM.md": "Words of the project",
          ".pi/agent/tools.json": { common: ["+ls"] },
        },
        script: play({ trunk: [spawn("write", "Work")], w1: [bash("echo ran")] }),
      });
      writeFiles(pi.env.HOME, { log: "" });
      const { stderr } = await pi.run("Go.", flag);

      const [{ tools, system }] = pi.requests("w1");
      const effects = [
        count(pi, "start local") === 1,
        pi.results("w1")[0].text.includes("prefixed"),
        system.includes("Words of the project"),
        tools.includes("ls"),
      ];
      expect(effects, stderr).toEqual(Array(4).fill(flag === "--approve"));
    },
  );
});

test("a worker waits for the MCP servers that it is given, and reaches no others", async () => {
  const server = mcpServer("codemode");
  const code = server.args[1].replace("{ tools: {} }", "{ tools: {}, resources: {} }");
  const startingIf = (condition) => ({
    ...server,
    args: ["-e", `const timer = setInterval(() => { if (${condition}) { clearInterval(timer); ${code} } }, 20);`],
  });
  const late = startingIf('require("node:fs").existsSync(process.env.HOME + "/log")');
  const pi = await setUp(NEW, {
    agent: {
      "extensions/mark.ts": extension('pi.on("tool_call", () => log("spawning"));'),
      "mcp.json": { mcpServers: { late, never: startingIf(false) } },
      "tools.json": { writeExtra: ["+mcp__late__p*"], readExtra: ["+codemode", "+read_mcp_resource"] },
    },
    script: play({
      trunk: [spawn("write", "Ping"), spawn("read", "Ping")],
      w1: [call("mcp__late__ping", {})],
      w2: [call("codemode", { code: "return await tools.mcp__late__ping({})" })],
    }),
  });
  const { stderr } = await pi.run("Go.");

  expect(pi.results("w1"), stderr).toEqual([{ text: "pong", isError: false }]);
  expect(pi.results()[0].text).not.toContain("did not connect");
  expect(pi.requests("w2")[0].tools).toContain("read_mcp_resource");
  expect(pi.results("w2")[0]).toMatchObject({ isError: true, text: expect.stringContaining("mcp__late__ping") });
  expect(stderr).not.toContain("matches no tool");
});
