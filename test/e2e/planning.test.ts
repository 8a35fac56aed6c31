// /plan, and a worker's question to the user.
import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, handOff, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const PIN = "The plan that the user approved";
const write = (path) => call("write", { path, content: "new\n" });
const ask = (question = "Which colour?") => call("ask_user", { question, options: ["red", "blue"] });
const filesOf = (pi) => readdirSync(pi.cwd).filter((name) => name !== ".git");

describe.each(ANY_HOST)("planning on the $name host", (host) => {
  test("nothing writes in off mode under readOnly: prompt, and the planner goes on with its cache", async () => {
    const pi = await setUp(host, {
      agent: { "subagent.json": { readOnly: "prompt" }, "tools.json": { common: ["+spawn_read_sub_agent"] } },
      script: play({
        trunk: [
          spawn("write", "Begin", { final: true }),
          bash("touch by-trunk"),
          together(spawn("write", "Plan", { resume: "w1" }), spawn("write", "Plan too")),
          "1. Do it.",
          together(spawn("write", "Go", { resume: "w1" }), spawn("write", "Go too", { resume: "w2" })),
        ],
        w1: [write("before"), "Begun.", together(write("x"), bash("touch y")), "Planned.", write("after-1")],
        w2: [spawn("read", "Nested"), "Planned.", write("after-2")],
        w3: [bash("touch nested")],
      }),
    });
    await pi.run("/orchestrator off", "Begin.", "/plan More", "/plan go");
    expect(pi.results("w3")).toHaveLength(1);
    expect(filesOf(pi)).toEqual(["after-1", "after-2", "before"]);
    expect(["trunk", "w1", "w2"].map((name) => findBreaks(pi.requests(name)))).toEqual([[], [], []]);
  });

  test("workers that already run change nothing more: no command, no merge and no check", async () => {
    let hasBegun = false;
    const later = (reply) => () => until(() => hasBegun).then(() => reply);
    const pi = await setUp(host, {
      git: true,
      agent: { "subagent.json": { readOnly: "prompt", check: "touch checked" } },
      script: play({
        trunk: [
          together(spawn("write", "A"), spawn("write", "B", { isolate: true }), spawn("read", "C")),
          spawn("write", "Again", { resume: "w2" }),
        ],
        w1: [write("before"), later(write("late"))],
        w2: [write("merged"), later({ text: "Done." })],
        w3: [later(bash("touch read"))],
      }),
    });
    const rpc = startRpc(pi);
    const done = rpc.prompt("Go.");
    await until(() => pi.requests("w1")[1] && pi.requests("w2")[1] && pi.requests("w3")[0]);
    await rpc.command("/plan");
    await rpc.command("/plan go");
    hasBegun = true;
    await done;
    expect(filesOf(pi)).toEqual(["before"]);
    expect(pi.requests().at(-1).text).toMatch(/w1 stopped: the user began planning.*w2 is isolated/s);
    expect(rpc.notices().join()).toContain("The plan is not there yet");
  });

  test("a question is no plan, and its worker goes on to the plan and the work with one cache", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [handOff("read"), handOff()], w1: [ask(), "1. Paint it green.", write("a"), "Painted."] }),
    });
    const { stderr } = await pi.run("/plan", "/plan go", "Paint.", "/plan go");
    expect(stderr.match(/no finished plan/g)).toHaveLength(2);
    expect((await pi.run("--continue", "Green.", "/plan go")).stdout).toBe("Painted.");
    expect([filesOf(pi), pi.requests().length, findBreaks(pi.requests("w1"))]).toEqual([["a"], 2, []]);
  });

  test("the plan is pinned through compaction, in one place, until /plan off", async () => {
    const plan = "1. Mind the commas.";
    const looks = Array(10).fill(call("read", { path: "big.txt", offset: 1, limit: 900 }));
    const script = play({
      trunk: [plan, ...looks, spawn("write", "Go", { mode: "fresh" }), "Over.", spawn("write", "On", { resume: "w1" })],
      w1: [{ ...looks[0], text: plan }, ...looks],
    });
    const pi = await setUp(host, {
      models: [model("main", 5, { contextWindow: 100_000 })],
      files: { "big.txt": "a line of forty characters, or so it is\n".repeat(900) },
      agent: { "subagent.json": { context: { masking: false } } },
      script: (request) => (request.tools.length === 0 ? { text: "The gist." } : script(request)),
    });
    await pi.run("/plan Tidy", "/plan go");
    for (const name of ["trunk", "w1"]) {
      const requests = pi.requests(name).filter(({ tools }) => tools.length > 0);
      const compacted = requests.findIndex(({ text }) => text.includes("The gist."));
      expect(findBreaks(requests), name).toEqual([compacted]);
      expect(requests.slice(compacted).map(({ text }) => text.split(`${PIN}\n${plan}`).length)).toSatisfy((counts) =>
        counts.every((count) => count === 2),
      );
    }
    await pi.run("--continue", "/plan off", "Next.");
    expect(pi.requests("w1").at(-1).text).toContain("\nOn");
    expect([pi.requests().at(-1).text, pi.requests("w1").at(-1).text].join()).not.toContain(PIN);
  });

  test("with no one to ask, questions are the answer, or go to the trunk from a worker that is not final", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [handOff(), handOff("read"), spawn("read", "Look"), "Asked."],
        w1: [write("a"), "Made.", together(ask(), ask("Which size?")), write("b"), "Read."],
        w2: [ask()],
      }),
    });
    expect((await pi.run("Make.", "Explain.")).stdout).toMatch(/^Which colour\?.*Which size\?/s);
    expect((await pi.run("--continue", "Red, large.")).stdout).toBe("Read.");
    expect([filesOf(pi), pi.requests().length, findBreaks(pi.requests("w1"))]).toEqual([["a"], 2, []]);
    await pi.run("--continue", "Look.");
    expect(pi.results().at(-1).text).toMatch(/Which colour\?.*resume w2 with the answer/s);
  });

  test("tools.json, roles and --tools can name ask_user", async () => {
    const role = (line) => `---\ndescription: A role\n${line}\n---\nWork.`;
    const pi = await setUp(host, {
      agent: {
        "tools.json": { readExtra: ["-ask_user"] },
        "agents/asker.md": role("tools: read, edit, ask_user"),
        "agents/mute.md": role("disallowedTools: AskUserQuestion"),
      },
      script: play({
        trunk: [
          together(spawn("read", "A"), spawn("write", "B", { role: "asker" }), spawn("write", "C", { role: "mute" })),
        ],
      }),
    });
    const { stderr } = await pi.run("--tools", "ask_user,read,edit,spawn_read_sub_agent,spawn_write_sub_agent", "Go.");
    const mayAsk = ["trunk", "w1", "w2", "w3"].map((name) => pi.requests(name)[0].tools.includes("ask_user"));
    expect(mayAsk).toEqual([false, false, true, false]);
    expect(stderr + pi.results().map(({ text }) => text)).not.toContain("ask_user");
  });
});

describe.each(HOSTS)("in the terminal of the $name host", (host) => {
  test.skipIf(!hasTmux)("one relay goes through a question, the plan, its editing and the work", async () => {
    const pi = await setUp(host, {
      agent: {
        "prompts/paint.md": "Paint the $1",
        "extensions/redact.ts": `export default (pi) => pi.on("input", ({ text, source }) =>
          source === "extension" ? undefined : { action: "transform", text: text.replace("SECRET", "***") });`,
      },
      script: play({
        trunk: [handOff("read"), handOff()],
        w1: [ask(), ask("Which size?"), "1. Paint it.", write("a"), "Painted."],
        w2: ["It is teal."],
      }),
    });
    const terminal = openTerminal(pi, 80, 40, ["/plan /paint SECRET"]);
    onTestFinished(terminal.close);
    const { shows } = terminal;
    await shows(/w1: Which colour\?.*Type an answer.*planning: nothing is changed/s);
    terminal.press("Down", "Down", "Enter");
    await shows(/submit/);
    terminal.enter("teal SECRET");
    await shows(/w1: Which size\?/);
    terminal.press("Escape");
    await shows(/\? w1/);
    expect(terminal.screen()).not.toContain("What now?");
    terminal.enter("Large.");
    await shows(/What now\?/);
    terminal.press("Down", "Enter");
    await shows(/Edit the plan/);
    terminal.enter(" Twice. SECRET");
    await shows(/Painted\..*plan approved/s);
    terminal.enter("/run read Which is it?");
    await shows(/It is teal\./);
    expect(pi.requests("w1")[0].text).toContain("Paint the ***");
    expect(pi.results("w1")[0].text).toBe("The user answered: teal ***");
    for (const { text } of [pi.requests()[1], pi.requests("w2")[0]])
      expect(text).toContain("w1 asked: Which colour?\nThe user answered: teal ***");
    expect(pi.provider.requests.map(({ text }) => text).join()).not.toContain("SECRET");
    expect(pi.requests("w1").at(-1).text).toContain("1. Paint it. Twice.");
    expect([filesOf(pi), findBreaks(pi.requests("w1"))]).toEqual([["a"], []]);
  });

  test.skipIf(!hasTmux)("a background worker's question waits in the widget, and its plan is approved", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [
          spawn("read", "Look", { background: true }),
          "Started.",
          "Heard.",
          spawn("read", "Plan", { final: true }),
          "Small talk.",
          spawn("write", "Go", { final: true, mode: "fresh" }),
        ],
        w1: [ask()],
        w2: [() => until(() => terminal.screen().includes("Small talk.")).then(() => ({ text: "1. Late plan." }))],
        w3: ["Carried out."],
      }),
    });
    const terminal = openTerminal(pi, 80, 24, ["Go."]);
    onTestFinished(terminal.close);
    const { shows } = terminal;
    await shows(/Started\..*\? w1 asks: Which colour\?.*2\. blue.*\/run w1/s);
    terminal.enter("/run w1 2");
    await shows(/Heard\./);
    expect(pi.results("w1")[0].text).toBe("The user answered: 2 (option 2 was: blue)");
    expect(pi.requests()[2].text).toContain("w1 asked: Which colour?\nThe user answered: 2 (option 2 was: blue)");

    terminal.enter("/plan Think");
    await shows(/to background/);
    terminal.press("C-\\");
    await shows(/w2 goes on in the background/);
    terminal.enter("Meanwhile?");
    await shows(/Late plan/);
    terminal.enter("/plan go");
    await shows(/Carried out/);
    expect(pi.requests("w3")[0].text).toContain(`${PIN}\n1. Late plan.`);
  });
});
