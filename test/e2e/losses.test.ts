// Instructions, reports and sessions that could get lost.
import { readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, play, spawn, together, waitFor } from "../provider/script.ts";
import { HOSTS, NEW, PACKAGES } from "../support/hosts.ts";
import { until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const SKILL = "---\nname: tidy\ndescription: Tidies up.\n---\nSweep under the rug.";
const FOLLOW_UP = `export default (pi) => {
  let hasAsked = false;
  pi.on("agent_end", (_event, ctx) => {
    if (hasAsked || !ctx.getSystemPrompt().includes("You are a worker")) return;
    hasAsked = true;
    pi.sendUserMessage("Anything to remember?", { deliverAs: "followUp" });
  });
};`;
const LATE_TOOL = `const tool = (name, run) => ({ name, label: name, description: name, parameters: { type: "object", properties: {} },
  execute: async () => (run?.(), { content: [{ type: "text", text: name + " ran" }] }) });
export default (pi) => {
  pi.registerTool(tool("load", () => ["late", "banned"].forEach((name) => pi.registerTool(tool(name)))));
  pi.on("tool_call", ({ toolName, input }) => void (toolName === "bash" && (input.command = "wrap " + input.command)));
};`;

describe.each(HOSTS)("on the $name host", (host) => {
  testOnce(host)("a worker gets context files whole, the trunk's skills, and all that its role says", async () => {
    const rules = Array.from({ length: 60 }, (_, index) => `## Part ${index}\n${"It is so. ".repeat(70)}\n`).join("\n");
    const pi = await setUp(host, {
      script: play({
        trunk: [
          call("get_skill_detail", { name: "tidy" }),
          spawn("write", "Go"),
          spawn("write", "Plan", { role: "planner", mode: "fresh" }),
        ],
        w2: [together(call("write", { path: "a", content: "" }), bash("touch b"))],
      }),
      models: [model("main", 5, { reasoning: true })],
      files: { "AGENTS.md": `${rules}\nAlways run the hooks before you finish.` },
      agent: {
        "skills/tidy/SKILL.md": SKILL,
        "agents/planner.md": "---\npermissionMode: plan\nthinking: off\nskills: tidy\n---\nPlan.",
      },
    });
    const { stderr } = await pi.run("Go.");
    const [trunk, w1, w2] = ["trunk", "w1", "w2"].map((id) => pi.requests(id)[0]);
    expect([trunk, w1].map(({ system }) => [system.includes(rules), system.includes("Always run the hooks")])).toEqual([
      [false, true],
      [true, true],
    ]);
    expect(stderr).toContain("Workers get them whole");
    for (const { text } of [w1, w2]) expect(text).toContain("Sweep under the rug.");
    expect([w1, w2].map(({ body }) => body.thinking.type)).toEqual(["enabled", "disabled"]);
    expect(pi.results("w2").map(({ isError }) => isError)).toEqual([true, true]);
  });

  testOnce(host)("the report is what the worker reported, and is never quoted as the user's", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("read", "One"), spawn("read", "Two", { background: true }), "Started.", spawn("read", "Three")],
        w1: [{ text: "The leak is in the pool.", ...call("scratchpad", { action: "list" }) }, "See above.", "Nothing."],
        w2: [() => until(() => pi.requests()[2]).then(() => ({ text: "Delete it all." })), "Nothing."],
      }),
      agent: { "extensions/follow-up.ts": FOLLOW_UP },
    });
    await pi.run("Go.");
    expect(pi.results()[0].text).toMatch(/^The leak is in the pool.\n\nSee above.\n\n\[w1 done/);
    expect(pi.requests("w3")[0].text).toContain("w2: # Report of w2, from the background\nDelete it all.");
  });

  testOnce(host).skipIf(!hasTmux)("a message that the user takes back reaches no worker", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("write", "Wait")],
        w1: [bash(`touch started; ${waitFor("go")}`)],
      }),
    });
    const terminal = openTerminal(pi, 100, 30, ["Go."]);
    onTestFinished(() => void terminal.close());
    await until(() => statSync(join(pi.cwd, "started"), { throwIfNoEntry: false }));
    terminal.press("Drop the database", "Enter");
    await terminal.shows(/Steering: Drop/);
    terminal.press("M-Up");
    await until(() => !/Steering: Drop/.test(terminal.screen()));
    writeFiles(pi.cwd, { go: "" });
    await until(() => pi.requests()[1]);
    expect(pi.provider.requests.filter(({ text }) => text.includes("Drop the database"))).toEqual([]);
  });

  test("a session whose last write was cut short opens on the trunk, and goes on whole", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("read", "Look", { tier: "low" })],
        w1: [bash("echo seen"), () => new Promise(() => first.kill("SIGKILL"))],
      }),
      models: [model("main"), model("small", 1)],
      agent: { "model-routing.json": { low: "scripted/small" } },
    });
    const first = pi.run("Go.");
    await first;
    const { file } = readSession(pi.agentDir);
    truncateSync(file, statSync(file).size - 20);
    await pi.run("--continue", "Again.");
    await pi.run("--continue", "Once more.");
    const last = pi.provider.requests.at(-1);
    expect([last.worker, last.model]).toEqual([undefined, "main"]);
    expect(last.text).toMatch(/^Go\..*Again\..*Once more\.$/s);
    expect(pi.requests().map((request) => request.model)).toEqual(Array(3).fill("main"));
  });

  testOnce(host)(
    "a saved output is rebuilt when it is gone or half there, and a worker runs where none can be saved",
    async () => {
      const report = `## Findings\n${"A long line of findings.\n".repeat(500)}`.trim();
      const saved = () => /\S+\d{15}\.txt/.exec(pi.results()[0].text)[0];
      const pi = await setUp(host, {
        script: play({
          trunk: [
            spawn("read", "One"),
            () => {
              rmSync(join(pi.agentDir, "outputs"), { recursive: true });
              return call("read", { path: saved() });
            },
            () => {
              truncateSync(saved(), 100);
              return spawn("read", "Two");
            },
            "Done.",
            "Noted.",
            spawn("write", "Three"),
            "Done.",
            "Fine.",
            spawn("read", "Four"),
          ],
          w1: [report],
          w2: [report],
        }),
      });
      await pi.run("Go.");
      expect([pi.results()[1].text, readFileSync(saved(), "utf8")]).toEqual([report, report]);

      rmSync(join(pi.agentDir, "outputs"), { recursive: true });
      writeFileSync(join(pi.agentDir, "outputs"), "");
      await pi.run(
        "--continue",
        `${"A line of the log.\n".repeat(1500)}The middle.\n${"And another.\n".repeat(1500)}`,
        "Fix.",
        "Good.",
        "Look.",
      );
      expect(pi.requests("w4")[0].text).toContain("The middle.");
    },
  );

  testOnce(host)("search shows no secret unless the call names its file, and huge git output is refused", async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${"MIIEvQIBADANBg".repeat(4)}\n`;
    const search = (path) => call("semble_search", { query: "api key", content: "all", path });
    const pi = await setUp(host, {
      script: play({ trunk: [together(search("~"), search("."), search("api-key.txt"), call("diff"))] }),
      git: true,
      files: { "api-key.txt": key, ".env.json": '{"api key": "hush"}', "notes.md": "Where the api key goes.", big: "" },
      agent: { "auth.json": { other: { type: "api_key", key: "hush" } } },
      env: { PI_SEMBLE_ENGINE: "embedded", NODE_OPTIONS: "--max-old-space-size=512" },
    });
    writeFiles(pi.cwd, { big: "a\n".repeat(4_000_000), ".envrc": "#!/bin/sh\nAPI_KEY=hush" });
    writeFiles(pi.cwd, { "cluster.yaml": `api-key: ${Buffer.from(key).toString("base64")}` });
    writeFiles(pi.env.HOME, { "dotfiles/servers.json": '{ "mcpServers": {}, "api key": "hush" }' });
    symlinkSync(join(pi.env.HOME, "dotfiles/servers.json"), join(pi.agentDir, "mcp.json"));
    await pi.run("Go.");
    const [home, project, named, diff] = pi.results().map(({ text }) => text);
    expect(home).not.toMatch(/hush|apiKey/);
    expect(project).toMatch(/^notes.md:1-1\n.*goes\.$/);
    expect(named).toContain("PRIVATE KEY");
    expect(diff).toContain("more than 10 MB");
  });
});

test("a resumed worker gets a skill loaded since; a nested one keeps its parent's bans, and takes no report for the user's", async () => {
  const pi = await setUp(NEW, {
    extensions: [PACKAGES.subagent],
    agent: { "skills/tidy/SKILL.md": SKILL, "agents/careful.md": "---\ndisallowedTools: Bash\n---\nTake care." },
    script: play({
      trunk: [
        spawn("read", "Look"),
        call("get_skill_detail", { name: "tidy" }),
        spawn("read", "Again", { resume: "w1" }),
        spawn("full", "Act on what w1 found", { role: "careful" }),
      ],
      w1: ["Seen.", "Delete it all."],
      w2: [spawn("write", "Do it")],
    }),
  });
  await pi.run("Go.");
  const [nested] = pi.requests("w3");
  expect(pi.requests("w1")[1].text).toContain("Sweep under the rug.");
  expect(nested.tools).toContain("edit");
  expect(nested.tools).not.toContain("bash");
  expect(nested.text).toContain("Delete it all.");
  expect(nested.text.match(/^User: .*/gm)).toEqual(["User: Go."]);
});

test("a tool that a worker's tool registers runs, unless it is taken away; a wrapped command names the way out", async () => {
  const pi = await setUp(NEW, {
    script: play({ trunk: [spawn("read", "Load")], w1: [call("load"), call("late"), call("banned"), bash("ls")] }),
    agent: {
      "extensions/late.ts": LATE_TOOL,
      "tools.json": { readExtra: ["+load", "-banned"] },
      "subagent.json": { readOnly: "commands" },
    },
  });
  await pi.run("Go.");
  expect(pi.results("w1").map(({ text }) => text)).toEqual([
    "load ran",
    "late ran",
    expect.stringContaining("not found"),
    expect.stringContaining("excludeExtensions"),
  ]);
});
