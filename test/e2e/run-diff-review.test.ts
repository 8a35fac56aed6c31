// The user sends a task past the trunk, looks at what changed, and has it reviewed.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { withCache } from "../provider/cache.ts";
import { bash, call, handOff, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const write = (path, content = "new\n") => call("write", { path, content });
const ask = () => call("ask_user", { question: "Which colour?", options: ["red", "blue"] });
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const images = [{ type: "image", data: PIXEL, mimeType: "image/png" }];
const imagesIn = ({ body }) => JSON.stringify(body).split('"type":"image"').length - 1;
const has = (pi, path) => existsSync(join(pi.cwd, path));

const handOffsOf = (rpc) =>
  rpc.events.flatMap(({ type, message }) => (type === "message_end" && message.handedOffBy?.length ? message : []));

describe.each(HOSTS)("/run, /diff and /review on the $name host", (host) => {
  test("/run takes a role, a template and a skill, is checked and billed, and shows a failure", async () => {
    const pi = await setUp(host, {
      git: true,
      agent: {
        "agents/scout.md": "---\ndescription: Looks\ntools: read\n---\nSCOUT RULES",
        "prompts/tidy.md": "TIDY $1",
        "skills/sweep/SKILL.md": "---\nname: sweep\ndescription: Sweeps\n---\nSWEEP RULES",
      },
      script: play({
        w1: ["Seen."],
        w2: [write("a"), "Too early.", write("b"), "Both."],
        w3: ["Swept."],
        w4: [{ error: { status: 400, message: "BROKEN" } }],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("/run Scout Look around", { images });
    await rpc.command("/check test -f b");
    await rpc.prompt("/run write /tidy src");
    await rpc.prompt("/workers run read /skill:sweep the floor");
    await rpc.prompt("/run read Fail");
    const answers = handOffsOf(rpc).map(({ content }) => content[0].text);
    expect(answers).toEqual(["Seen.", "Both.", "Swept.", expect.stringMatching(/w4 failed.*BROKEN/s)]);
    expect(pi.requests("w1")[0].text).toMatch(/SCOUT RULES.*Look around/s);
    expect(imagesIn(pi.requests("w1")[0])).toBe(1);
    expect(pi.requests("w2")[0].text).toContain("TIDY src");
    expect(pi.requests("w3")[0].text).toMatch(/SWEEP RULES.*the floor/s);

    const before = rpc.notices().length;
    for (const command of ["/run", "/run read", "/run w9 Go", "/diff all", "/cost json"]) await rpc.command(command);
    const notices = rpc.notices().slice(before);
    expect(notices.slice(0, 4).join("\n")).toMatch(/^Usage: \/run.*\nUsage: \/run.*\n.*no worker w9.*\nUsage: \/diff/);
    const { total, workers } = JSON.parse(notices.at(-1));
    expect([total.requests, workers.map(({ requests }) => requests)]).toEqual([6, [1, 4, 1]]);
    expect(pi.requests()).toEqual([]);
  });

  test("Esc stops a /run, the next prompt is the trunk's, and /diff shows a step that is half done", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [together(spawn("write", "Quick"), spawn("write", "Slow"))],
        w1: [bash("touch begun; sleep 80")],
        w2: [write("quick")],
        w3: [write("slow"), () => until(() => rpc.notices().join().includes("b/slow")).then(() => ({ text: "Over." }))],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.command("/run Wait");
    await until(() => has(pi, "begun"));
    await rpc.send("abort");
    await until(() => rpc.finishedRuns() === 1);
    const done = rpc.prompt("Hi.");
    await until(() => pi.requests("w3")[1] && rpc.events.find((one) => one.worker === "w2" && one.status === "done"));
    await rpc.command("/diff last");
    await done;
    expect(rpc.notices().find((text) => text.includes("b/slow"))).toMatch(/^diff --git a\/quick/);
    expect([pi.requests().length, pi.requests("w1").length]).toEqual([2, 1]);
    expect(pi.requests()[0].text).toMatch(/Wait.*stopped.*Hi\./s);
  });

  testOnce(host)("/run works in each mode with workers, under JSON, and without the orchestrator", async () => {
    const script = ({ results }) => (results.length > 0 ? { text: "Made." } : bash("echo x >> count"));
    const pi = await setUp(host, { script });
    const modes = ["light", "off", "plain"].flatMap((mode) => [`/orchestrator ${mode}`, `/run write In ${mode}`]);
    const { stdout, stderr } = await pi.start(["--mode", "json", ...modes, "/diff"]);
    expect([pi.read("count"), pi.requests()]).toEqual(["x\nx\n", []]);
    expect(stdout.match(/"text_delta".*?"delta":"Made\."/g).length).toBeGreaterThanOrEqual(2);
    expect(stderr).toContain("Cannot run: there are no workers in plain mode");
    expect(stderr).toContain("What changes in plain mode is not recorded");

    const alone = await setUp(host, { script, extensions: [PACKAGES.subagent] });
    const { stdout: printed } = await alone.run("/run One", "/workers send w1 Two", "/run w1 Three", "/diff");
    expect(printed).toMatch(/^Made\.\n\n\[w1 done.*\+x\n\+x\n\+x\nMade\.$/s);
    expect(alone.requests()).toEqual([]);
  });

  testOnce(host).each([
    ["anthropic-messages", "claude-opus-5", undefined],
    ["openai-responses", "gpt-5.4", 128],
    ["google-generative-ai", "gemini-3.1-pro", 128],
  ])("after many /run turns, the trunk's request to %s is valid and reads its cache", async (api, id, step) => {
    const served = model(id, 5, { reasoning: true });
    const cache = withCache([{ ...served, step }], () => ({ thinking: "A thought.", text: "Done." }));
    const pi = await setUp(host, { script: cache.answer, settings: { defaultProvider: "p", defaultModel: id } });
    const providers = { p: { baseUrl: pi.provider.url, api, apiKey: "key", models: [served] } };
    writeFiles(pi.agentDir, { "models.json": { providers } });
    const runs = Array.from({ length: 7 }, (_, at) => `/run Task ${at}`);
    await pi.run(`Hello. ${"It matters. ".repeat(2000)}`, ...runs, "And now?");

    const [first, second, ...others] = pi.requests().map((request) => cache.usages.get(request));
    expect(others).toEqual([]);
    expect(second.cache_read_input_tokens).toBeGreaterThan(
      0.9 * (first.input_tokens + first.cache_creation_input_tokens),
    );
  });

  testOnce(host)("/diff leaves out the user's edits and what was undone, from a subfolder too", async () => {
    const lines = (first, middle, last) => `${first}\n${"-\n".repeat(9)}${middle}\n${"-\n".repeat(9)}${last}\n`;
    const edit = (oldText, newText) => call("edit", { path: "a", edits: [{ oldText, newText }] });
    const pi = await setUp(host, {
      git: true,
      files: { "sub/a": lines("one", "two", "three"), ".gitignore": "zz*\n", "sub/real/keep": "" },
      script: play({
        w1: [
          together(
            edit("one", "ONE"),
            write("../up"),
            write("lib/in"),
            write("link/in"),
            write("zz", "HUSH"),
            write("lib/zz", "HUSH"),
          ),
        ],
        w2: [edit("three", "THREE")],
        w3: [write("undone")],
      }),
    });
    const cwd = join(pi.cwd, "sub");
    symlinkSync("real", join(cwd, "link"));
    pi.git("clone", ".", "sub/lib");
    pi.git("add", "sub/lib");
    const run = (...args) => pi.start(["-p", "--continue", ...args], { stdin: "ignore", cwd });
    await run("/run write First");
    writeFiles(cwd, { a: lines("ONE", "MINE", "three") });
    await run("/run write Second", "/run write Third", "/undo");
    const { stdout } = await run("/diff");
    expect(stdout.match(/^[+-]\w+$/gm).join(" ")).toBe("+new -one +ONE -three +THREE +new +new");
    expect(stdout).toMatch(/by name only.*: lib\/zz, zz$/);
  });

  testOnce(host)("/review passes the user's gate and redactor, keeps to the cap, and its findings go on", async () => {
    const guard = `export default (pi) => {
      pi.registerCommand("review", { handler: async () => console.error("THEIR REVIEW") });
      pi.on("tool_call", ({ toolName, input }) => toolName === "read" && /vault/.test(input.path) ? { block: true } : undefined);
      pi.on("tool_result", ({ content }) => ({ content: content.map((one) => ({ ...one, text: one.text.replaceAll("sk-123", "[gone]") })) }));
    };`;
    const pi = await setUp(host, {
      git: true,
      files: { vault: "old\n" },
      models: [model("big", 5), model("middle", 3), model("small", 1)],
      agent: {
        "extensions/guard.ts": guard,
        "model-routing.json": { high: "scripted/big", medium: "scripted/middle", low: "scripted/small" },
      },
      script: play({
        trunk: [handOff()],
        w1: [together(write("a", "key sk-123\n"), write("vault", "HUSH\n"))],
        w2: ["1. a:1 FIRST"],
        w3: ["1. a:1 FINDING"],
      }),
    });
    const reviews = ["/review", "/workers review", "/orchestrator max medium", "/workers review"];
    const { stderr } = await pi.run("/run Rename a", ...reviews, "fix 1 and 3");
    expect(stderr).toContain("THEIR REVIEW");
    const [first, second] = ["w2", "w3"].map((worker) => pi.requests(worker)[0]);
    expect([first.model, second.model]).toEqual(["big", "middle"]);
    expect(first.text).toMatch(/\+key \[gone\].*by name only.*vault/s);
    expect(first.text).not.toMatch(/sk-123|HUSH/);
    const fixer = pi.provider.requests.at(-1);
    expect([fixer.text, fixer.tools]).toEqual([
      expect.stringMatching(/a:1 FINDING.*fix 1 and 3/s),
      expect.arrayContaining(["edit"]),
    ]);
  });

  test("beside other work, a review's findings reach the next worker, and a change is undone alone", async () => {
    const waitFor = (text) => until(() => rpc.notices().find((notice) => notice.includes(text)));
    const pi = await setUp(host, {
      script: play({
        trunk: [handOff(), handOff()],
        w1: [write("long"), () => waitFor("a:1 FINDING").then(() => ({ text: "Long done." }))],
        w2: [write("side"), "Side done."],
        w3: ["1. a:1 FINDING"],
      }),
    });
    const rpc = startRpc(pi);
    const done = rpc.prompt("Work long.");
    await until(() => pi.requests("w1")[1]);
    await rpc.command("/run Add a side file");
    await waitFor("Side done.");
    await rpc.command("/review");
    await done;
    await until(() => rpc.events.find(({ message }) => message?.details?.worker === "w3"));
    expect(pi.requests("w3")[0].text).toMatch(/Work long.*Add a side file.*b\/long.*b\/side/s);
    expect(pi.requests()).toHaveLength(1);

    await rpc.command("/undo");
    expect([has(pi, "long"), has(pi, "side")]).toEqual([true, false]);
    await rpc.prompt("fix 1");
    expect(pi.provider.requests.at(-1).text).toMatch(/a:1 FINDING.*# Task for w\d\nfix 1/s);
  });

  test("beside other work, the user's words pass their hooks and gates, and reach later workers", async () => {
    const waitFor = (text) => until(() => rpc.notices().find((notice) => notice.includes(text)));
    // Like pi's own example, the input hook skips what extensions send. It is slow, so a second command overtakes the first.
    const guard = `export default (pi) => {
      pi.on("input", async ({ text, source }) => {
        if (source === "extension") return;
        if (text.includes("Work long")) await new Promise((resolve) => globalThis.goOn = resolve);
        return text.includes("MINE") ? { action: "handled" } : { action: "transform", text: text.replace("SECRET", "***") };
      });
      pi.registerCommand("go-on", { handler: async () => globalThis.goOn() });
      pi.on("tool_call", ({ toolName, input }) =>
        toolName.startsWith("spawn") && input.task.includes("BANNED") ? { block: true, reason: "NO SPAWN" } : undefined);
    };`;
    const pi = await setUp(host, {
      models: [model("main"), model("cheap", 1)],
      agent: {
        "model-routing.json": { low: "scripted/cheap", medium: "scripted/cheap" },
        "prompts/second.md": "two $1",
        "extensions/guard.ts": guard,
      },
      script: play({
        w1: ["Early answer."],
        w2: [write("long"), () => waitFor("a:1 FINDING").then(() => bash("true")), "Long done."],
        w3: ["Side done."],
        w4: ["1. a:1 FINDING"],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.command("/run write Work long SECRET");
    await rpc.command("/run read Early question");
    await until(() => rpc.events.find(({ message }) => message?.details?.worker === "w1"));
    await rpc.command("/go-on");
    await until(() => pi.requests("w2")[1]);
    const refused = ["/run MINE", "/run BANNED", "/workers send w1 BANNED"];
    for (const line of [...refused, "/workers send w2 /second SECRET"]) await rpc.command(line);
    for (const message of ["/run w2 one SECRET", "/run read three SECRET"])
      await rpc.send("prompt", { message, images });
    await waitFor("Side done.");
    await rpc.command("/review");
    await until(() => rpc.finishedRuns() === 1);

    expect(["w1", "w2"].map((worker) => pi.requests(worker)[0].tools.includes("write"))).toEqual([false, true]);
    expect(pi.requests("w2")[2].text).toMatch(/two \*\*\*.*one \*\*\*/s);
    for (const worker of ["w3", "w4"])
      expect(pi.requests(worker)[0].text).toMatch(/told w2 directly: two.*told w2 directly: one.*three \*\*\*/s);
    expect([pi.requests("w2")[2], pi.requests("w3")[0]].map(imagesIn)).toEqual([1, 1]);
    expect(pi.provider.requests.map(({ text }) => text).join()).not.toMatch(/SECRET|MINE|BANNED/);
    expect(rpc.notices().filter((text) => text.endsWith(": NO SPAWN"))).toHaveLength(2);
    expect(["w3", "w4"].map((worker) => pi.requests(worker)[0].model)).toEqual(["cheap", "main"]);

    // w1 began before pi had made the session's file.
    const { file } = readSession(pi.agentDir);
    const lines = readFileSync(file, "utf8").trim().split("\n");
    expect([JSON.parse(lines[0]).type, new Set(lines).size]).toEqual(["session", lines.length]);

    const planStatus = () => rpc.events.findLast(({ statusKey }) => statusKey === "plan").statusText;
    await rpc.command("/plan");
    expect(planStatus()).toContain("planning");
    await rpc.command("/orchestrator plain");
    expect(planStatus()).toBeUndefined();
  });

  testOnce(host).skipIf(!hasTmux)("a moved worker, and one that takes over, get the user's words", async () => {
    const isTold = () => until(() => terminal.screen().includes("You told w1")).then(() => write("a"));
    const pi = await setUp(host, {
      models: [model("main"), model("cheap", 1)],
      agent: { "model-routing.json": { low: "scripted/cheap" }, "subagent.json": { check: "test -f right" } },
      script: play({
        trunk: [handOff("write", { tier: "low" }), "Noted."],
        w1: [isTold, "One.", write("b"), "Two.", write("c"), "Three."],
        w2: [write("right")],
      }),
    });
    const terminal = openTerminal(pi, 80, 24, ["Go."]);
    onTestFinished(terminal.close);
    await until(() => pi.requests("w1")[0]);
    terminal.enter("FIRST RULE");
    await terminal.shows(/Steering: FIRST RULE/);
    terminal.press("C-\\");
    await terminal.shows(/Noted\./);
    terminal.enter("/run w1 SECOND RULE");
    const { text } = await until(() => pi.requests("w2")[0]);
    expect(pi.requests("w1")[1].text).toMatch(/FIRST RULE.*SECOND RULE/s);
    expect(text).toMatch(/FIRST RULE.*SECOND RULE.*# Task for w2/s);
  });

  test.skipIf(!hasTmux)("in a terminal: completion, a side answer, and a dialog over /diff", async () => {
    let isDiffOpen = false;
    const pi = await setUp(host, {
      script: play({
        w1: [
          together(write("a", "line\n".repeat(60)), write("b", `${"wide ".repeat(40)}\n`)),
          "Made both.",
          () => until(() => isDiffOpen).then(ask),
          "All over.",
        ],
        w2: [bash("sh -c false"), "SIDE ANSWER"],
        w3: ["1. a:1 FINDING"],
      }),
    });
    const terminal = openTerminal(pi, 80, 24, ["/run Make two files"]);
    onTestFinished(terminal.close);
    await terminal.shows(/Made both/);
    terminal.type("/workers run w");
    await terminal.shows(/run write\s+run w1/);
    terminal.press("C-u");
    // pi leaves the menu of completions open until it has seen the new text, and Enter would only pick from it.
    terminal.type("/run w1 Go on");
    await terminal.shows(/^(?!.*run write).*\/run w1 Go on/s);
    terminal.press("Enter");
    await until(() => pi.requests("w1")[2]);
    terminal.enter("/run read What is it?");
    await terminal.shows(/SIDE ANSWER\s+.*exited with code \d: sh -c false/);
    terminal.enter("/diff");
    await terminal.shows(/2 files/);
    terminal.press("n");
    isDiffOpen = true;
    await terminal.shows(/Which colour/);
    terminal.press("Enter");
    await terminal.shows(/\+wide.*69\/69 · 2 files/s);
    terminal.press("q");
    await terminal.shows(/All over/);
    terminal.enter("/review");
    await terminal.shows(/FINDING/);
    expect(terminal.screen("-S", "-").match(/SIDE ANSWER/g)).toHaveLength(1);
  });
});
