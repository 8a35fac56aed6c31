import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const COMMON = ["read", "scratchpad", "task", "git_read", "diff", "semble_search", "semble_find_related"];
const listedTools = (system) => [...system.matchAll(/^- (\w+): /gm)].map((match) => match[1]);

describe.each(HOSTS)("workers on the $name host", (host) => {
  test("investigate, edit and report, each on its own branch", async () => {
    const pi = await setUp(host, {
      onOwnNode: true,
      files: { "sum.js": "a - b\n" },
      script: play({
        trunk: [spawn("read", "Why is sum wrong?"), spawn("write", "Apply W1's findings"), spawn("write", "Commit it")],
        w1: [call("read", { path: "sum.js" }), "## Conclusion\nIt subtracts.\n## Findings\nsum.js:1"],
        w2: [call("edit", { path: "sum.js", edits: [{ oldText: "-", newText: "+" }] }), bash("cat sum.js"), "Fixed."],
      }),
    });
    const { stdout, stderr } = await pi.run("Fix sum.");

    expect(stdout, stderr).toBe("Done.");
    expect(pi.read("sum.js")).toBe("a + b\n");
    const [[w1], [w2], [w3]] = ["w1", "w2", "w3"].map(pi.requests);
    expect(w1.tools.toSorted()).toEqual([...COMMON, "ask_user", "bash"].sort());
    expect(w2.tools.toSorted()).toEqual([...COMMON, "ask_user", "bash", "edit", "write"].sort());
    for (const { system, tools } of [w1, w2]) {
      expect(
        listedTools(system)
          .filter((name) => name !== "Examples")
          .sort(),
      ).toEqual(tools.toSorted());
      expect(system).toMatch(/Conclusion.*Findings.*Risks.*Open Questions.*Next Steps/s);
      expect(system).not.toContain("ORCHESTRATOR");
    }
    expect([w1, w2].map(({ system }) => system.includes("# Read only"))).toEqual([true, false]);
    expect(w2.text).toMatch(/# Report of w1\n## Conclusion\nIt subtracts.\n## Findings\nsum.js:1.*# Task for w2/s);
    expect(w3.text).toContain("- w1 (read, done): It subtracts.\n- w2 (write, done): Fixed. Changed: sum.js");
    expect(pi.results()[1].text).toMatch(
      /^Fixed.\n\n\[w2 done \| scripted\/main \| 3 steps \| \$[\d.]+\]\nChanged: sum.js$/,
    );

    const session = readSession(pi.agentDir);
    const roles = (entries) => messagesOf(entries).flatMap(({ role }) => (role === "system" ? [] : role[0]));
    expect(roles(session.trunk).join("")).toBe("uatatata");
    expect(roles(session.branch("w2")).join("")).toBe("atata");
    expect(messagesOf(session.entries, "user")).toHaveLength(1);
    expect(session.entries.flatMap(({ label }) => label ?? [])).toEqual([
      "w1 read: Why is sum wrong?",
      "w2 write: Apply W1's findings",
      "w3 write: Commit it",
    ]);
  });

  testOnce(host)("ten of 50 steps run side by side, and add ten results to the trunk", async () => {
    const ids = Array.from({ length: 10 }, (_, index) => `w${index + 1}`);
    const steps = [...Array(49).fill(call("read", { path: "a.txt" })), "Read it."];
    // w1 cannot go on until w2 has started.
    const waitForSibling = () => until(() => pi.requests("w2")[0]).then(() => steps[0]);
    const pi = await setUp(host, {
      files: { "a.txt": "step detail" },
      script: play({
        trunk: [together(...ids.map(() => spawn("read", "Look")))],
        ...Object.fromEntries(ids.map((id) => [id, steps])),
        w1: steps.with(0, waitForSibling),
      }),
    });
    await pi.run("Go.");

    const session = readSession(pi.agentDir);
    expect(pi.results().map(({ text }) => /\[(w\d+) done .* 50 steps/.exec(text)?.[1])).toEqual(ids);
    expect(pi.requests().at(-1).text).not.toContain("step detail");
    expect(messagesOf(session.trunk, "toolResult")).toHaveLength(10);
    for (const id of ids) expect(messagesOf(session.branch(id), "assistant")).toHaveLength(50);
  });

  testOnce(host)("inherit what their mode says", async () => {
    const image = { type: "image", mimeType: "image/png", data: PIXEL };
    const pi = await setUp(host, {
      files: { "a.txt": "file text" },
      models: [model("main", 5, { reasoning: true })],
      settings: { compaction: { keepRecentTokens: 1 } },
      agent: {
        "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy up\n---\nSkill steps",
        "extensions/quiet.ts": `export default (pi) => pi.on("session_start", (_, { sessionManager: tree }) => {
          if (tree.isPersisted()) tree.appendMessage({ role: "bashExecution", command: "x", output: "private output",
            exitCode: 0, excludeFromContext: true, timestamp: 0 }); })`,
      },
      script: (request) => (request.tools.length === 0 ? { text: "Earlier summary" } : script(request)),
    });
    const script = play({
      trunk: [
        "First answer",
        { thinking: "Trunk thought", text: "Trunk words", ...call("read", { path: "a.txt" }) },
        together(...["fork", "auto", "fresh", "fork_full"].map((mode) => spawn("read", "The job", { mode }))),
      ],
    });
    const rpc = startRpc(pi);
    await rpc.prompt("First request");
    await rpc.send("compact");
    await rpc.send("bash", { command: "echo shell$((1+1))" });
    await rpc.prompt("/skill:tidy now", { images: [image] });

    const [fork, auto, fresh, full] = ["w1", "w2", "w3", "w4"].map((id) => {
      const [{ body, text }] = pi.requests(id);
      return { body, text: text.replace(/# Other workers.*?\n\n/s, "") };
    });
    expect(fork.text).toMatch(
      /^<skill.*Skill steps.*standing instructions.*First request.*Earlier summary.*shell2.*skill tidy.*Trunk words\n# Task for w1\nThe job$/s,
    );
    expect(JSON.stringify(fork.body)).toContain('"type":"image"');
    expect(JSON.stringify(fork.body.messages)).not.toMatch(/Trunk thought|file text|tool_use|private output/);
    expect(auto.text).toBe(fork.text.replace("w1", "w2"));
    expect(fresh.text).toBe("# Task for w3\nThe job");
    expect(full.text).not.toContain("Trunk thought");
    expect(full.text).toMatch(/First request.*Earlier summary.*Trunk words.*file text.*binds you.*# Task for w4/s);
    expect(JSON.stringify(full.body.messages)).not.toMatch(/signature|private output/);
    expect((await rpc.send("get_fork_messages")).messages).toHaveLength(2);
  });

  testOnce(host)("resume on the trunk, with its model and the next number, after kill -9", async () => {
    const pi = await setUp(host, {
      models: [model("main"), model("small", 1)],
      agent: { "model-routing.json": { medium: "scripted/small" } },
      script: play({
        trunk: [spawn("write", "Start"), spawn("read", "What did w1 do?")],
        w1: [bash("echo first step"), { text: "Half", fault: "stall" }],
      }),
    });
    const child = pi.start(["-p", "Go."]);
    await until(() => pi.requests("w1")[1]);
    await until(() => messagesOf(readSession(pi.agentDir).branch("w1"), "toolResult")[0]);
    child.kill("SIGKILL");
    await child;
    await pi.run("--continue", "Go on.");

    expect(pi.requests("w1")[0].model).toBe("small");
    expect(pi.requests()[1]).toMatchObject({ model: "main", text: expect.not.stringContaining("first step") });
    expect(pi.requests("w2")[0].text).toContain("# Report of w1\nNone");
  });

  test("run in memory without the orchestrator, on a provider that an extension registered", async () => {
    const pi = await setUp(host, {
      extensions: [PACKAGES.subagent],
      agent: {
        "models.json": { providers: {} },
        "extensions/provider.ts": `export default (pi) => {
          if (globalThis.isRegistered) return;
          globalThis.isRegistered = true;
          pi.registerProvider("scripted", { baseUrl: process.env.URL, api: "anthropic-messages", apiKey: "key",
            models: [${JSON.stringify(model("main"))}] }); }`,
      },
      script: play({
        trunk: [
          together(spawn("full", "Delegate"), spawn("read", " "), spawn("read", "Look", { mode: "spoon" })),
          spawn("read", "Check w2"),
        ],
        w1: [spawn("full", "Write it")],
        w2: [call("write", { path: "new.txt", content: "x" }), "Wrote it, no headings."],
      }),
    });
    pi.env.URL = pi.provider.url;
    await pi.run("Go.");

    expect(existsSync(join(pi.cwd, "new.txt"))).toBe(true);
    expect(pi.requests("w1")[0].tools).toEqual(expect.arrayContaining(["grep", "edit", "spawn_full_sub_agent"]));
    expect(pi.requests("w2")[0].tools.join()).not.toContain("spawn");
    expect(pi.results().slice(1, 3)).toEqual([
      { text: expect.stringContaining("task is empty"), isError: true },
      { text: expect.stringContaining("mode"), isError: true },
    ]);
    expect(pi.requests("w3")[0].text).toContain("Wrote it, no headings.");
    expect(readSession(pi.agentDir).workers).toEqual([]);
  });

  testOnce(host)("run with --no-session, whatever order the packages load in", async () => {
    const pi = await setUp(host, {
      extensions: [PACKAGES.orchestrator, PACKAGES.subagent],
      script: play({ trunk: [spawn("write", "Go")], w1: [bash("echo ran")] }),
    });
    const { stderr } = await pi.run("--no-session", "Go.");
    expect(pi.results("w1")).toEqual([{ text: "ran\n", isError: false }]);
    expect(pi.requests()[0].tools).not.toContain("bash");
    expect(stderr).toBe("");
  });
});

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
