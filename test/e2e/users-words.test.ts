// What the user wrote reaches every worker, however long ago, in whatever language, and outlasts compactions.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bash, call, handOff, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const BAN = "Leave vendor/ alone.";
const SPANISH = "Jamás modifiques la carpeta de migraciones.";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const IMAGE = { type: "image", mimeType: "image/png", data: PIXEL };
const GO = `export default (pi) =>
  pi.registerCommand("go", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });`;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const count = (text, part) => text.split(part).length - 1;
const isSummary = ({ tools }) => tools.length === 0;
const summarising = (script) => (request) => (isSummary(request) ? { text: "The gist." } : script(request));
const stepsOf = (pi, worker) => pi.requests(worker).filter((request) => !isSummary(request));
const imagesIn = ({ body }) => count(JSON.stringify(body), '"type":"image"');
/** A step after which the provider says that the history has this size. */
const at = (tokens, reply) => ({ ...reply, usage: { input_tokens: tokens, output_tokens: 10 } });
const look = call("read", { path: "big.txt", offset: 1, limit: 600 });
const BIG = { "big.txt": "a line of forty characters, or so it is\n".repeat(600) };

describe.each(HOSTS)("the user's words on the $name host", (host) => {
  testOnce(host)(
    "a ban outlasts 25 short prompts and eight long ones, and an old plan is whole or a path",
    async () => {
      const plan = times(30, (n) => `${n + 1}. ${"Do this part of the work. ".repeat(12)}`.trim()).join("\n");
      const short = times(25, (n) => `Question ${n}: what about this part of the code, and that one next to it?`);
      const filler = "Este es el contexto del cambio, explicado con calma. ".repeat(60);
      const long = times(8, (n) => `${filler}${n === 0 ? SPANISH : `Parte ${n}.`} ${filler}`.trim());
      const log = `Here is the log.\n${"A line of the log.\n".repeat(1500)}Do not restart it.`;
      const prompts = [BAN, log, ...short, ...long, "Thanks.", "Tidy up."];
      const answers = times(prompts.length - 2, (n) => `Answer ${n}. ${"So it is. ".repeat(30)}`.trim());
      const pi = await setUp(host, {
        script: play({ trunk: [plan, ...answers, spawn("write", "Tidy"), "Tidied.", spawn("write", "More")] }),
      });
      await pi.run(...prompts, "Once more.");

      const [[w1], [w2]] = ["w1", "w2"].map(pi.requests);
      expect(w1.text).toMatch(/^# The user's standing instructions.*\n.*binds you.*Do only the task at the end\./);
      for (const prompt of prompts.filter((one) => one !== log)) expect(w1.text).toContain(`User: ${prompt}\n`);
      const [, logPath] = /Here is the log.*Do not restart it\.\n\[Cut\. Full text: (.*?)]/s.exec(w1.text);
      const [, planPath] = /alone\.\nMain session: \[Left out: \d+ tokens in (.*)]\n/.exec(w1.text);
      expect([logPath, planPath].map((path) => readFileSync(path, "utf8"))).toEqual([log, plan]);
      expect(w1.text).not.toContain("Do this part");

      // The next worker reads all that from the cache.
      const [first, second] = [w1, w2].map(({ body }) => body.messages[0].content);
      expect(first.at(-1).cache_control).toBeDefined();
      expect(second.slice(0, first.length).map(({ text }) => text)).toEqual(first.map(({ text }) => text));
    },
  );

  testOnce(host).each([
    ["with", undefined],
    ["without", [PACKAGES.subagent]],
  ])("%s the orchestrator, they outlast the trunk's compaction, for each mode and depth", async (_name, extensions) => {
    const script = play({
      trunk: [
        "Noted.",
        "Fine.",
        "Yes.",
        spawn("full", "Lead it"),
        ...["fork_full", "fresh"].map((mode) => spawn("read", "Look", { mode })),
        "Done.",
        together(...["w1", "w2", "w3", "w4"].map((resume) => spawn("full", "Again", { resume }))),
      ],
      w1: [spawn("read", "A part"), spawn("read", "Another part", { mode: "fork_full" })],
    });
    const pi = await setUp(host, {
      extensions,
      settings: { compaction: { keepRecentTokens: 1 } },
      agent: { "tools.json": { mainExtra: ["+spawn_full_sub_agent"] } },
      script: summarising(script),
    });
    const rpc = startRpc(pi);
    for (const prompt of [BAN, "One.", "Two."]) await rpc.prompt(prompt);
    await rpc.send("compact");
    await rpc.prompt("Go.");
    // Without the orchestrator, workers last until pi exits.
    if (!extensions) await rpc.quit();
    await (extensions ? rpc : startRpc(pi, ["--continue"])).prompt(SPANISH);

    expect(pi.requests().at(-1).text).not.toContain(BAN);
    expect(count(pi.requests("w5")[0].text, BAN)).toBe(0);
    for (const worker of ["w1", "w2", "w3", "w4"]) {
      const requests = pi.requests(worker);
      expect(requests[0].text, worker).toMatch(/^# The user's standing.*User: Leave vendor.*The gist.*Go\./s);
      expect(findBreaks(requests), worker).toEqual([]);
      expect(
        [BAN, SPANISH].map((words) => count(requests.at(-1).text, words)),
        worker,
      ).toEqual([1, 1]);
    }
    for (const worker of ["w2", "w3"]) expect(pi.requests(worker)[0].text).toContain("# Task for w1\nLead it");
  });

  testOnce(host)("a resumed worker is told all since its last task, and what it missed on another path", async () => {
    const chat = times(12, (n) => `Question ${n}: ${"and so on, ".repeat(100)}`.trim());
    const again = spawn("write", "Go on", { resume: "w1" });
    const pi = await setUp(host, {
      agent: { "extensions/go.ts": GO },
      script: play({
        trunk: ["Hello.", "Noted.", spawn("write", "Begin"), "Begun.", ...times(13, () => "Yes."), again, "Ok.", again],
      }),
    });
    const rpc = startRpc(pi);
    for (const prompt of ["Hi.", SPANISH]) await rpc.prompt(prompt);
    const [hello, noted] = readSession(pi.agentDir).trunk.filter(({ message }) => message?.role === "assistant");
    await rpc.command(`/go ${hello.id}`);
    for (const prompt of ["Begin.", BAN, ...chat, "Go on."]) await rpc.prompt(prompt);
    await rpc.command(`/go ${noted.id}`);
    await rpc.prompt("And here.");

    const w1 = pi.requests("w1");
    expect(w1[1].text).toMatch(/conversation since your last task\n.*binds you.*User: Leave vendor/s);
    for (const prompt of chat) expect(w1[1].text).toContain(prompt);
    expect(w1.map(({ text }) => [SPANISH, "Hi."].map((words) => count(text, words)))).toEqual([
      [0, 1],
      [0, 1],
      [1, 1],
    ]);
    expect(findBreaks(w1)).toEqual([]);
  });

  testOnce(host).each([
    ["ours", at(75_000, look)],
    ["pi's", { error: { status: 400, message: "prompt is too long: 100001 tokens > 100000 maximum" } }],
  ])("they outlast a worker's own compaction, %s, and the next round repeats that byte for byte", async (_by, step) => {
    const huge = `A plan. ${"It has many steps. ".repeat(3000)}`;
    const again = handOff("write", { resume: "w1" });
    const pi = await setUp(host, {
      models: [model("main", 5, { contextWindow: 100_000 })],
      settings: { compaction: { keepRecentTokens: 3000 } },
      files: BIG,
      agent: { "subagent.json": { context: { masking: false } } },
      script: summarising(
        play({
          trunk: [huge, handOff(), again, "Noted.", again, again],
          w1: ["One.", "Two.", look, look, look, step, "Three.", "Four."],
        }),
      ),
    });
    await pi.run(BAN, "Use tabs, and begin.", "Go on.", SPANISH, "Go further.", "Finish.");

    const [compacted, resumed] = stepsOf(pi, "w1").slice(-2);
    expect(compacted.text).toMatch(
      /The gist.*standing instructions.*User: Leave vendor.*User: Use tabs.*User: Jamás.*# Task for w1\nGo further/s,
    );
    expect(compacted.text).not.toContain("It has many steps");
    expect([resumed.worker.task, findBreaks([compacted, resumed])]).toEqual(["Finish.", []]);
  });

  testOnce(host)(
    "a German AGENTS.md of 12,000 tokens is whole in a window of 32,000, also after a compaction",
    async () => {
      const text = "Dieser Abschnitt beschreibt den Aufbau des Projekts. ".repeat(15);
      const rules = `${times(60, (n) => `## Teil ${n}\n${text}`).join("\n\n")}\n\nDer Ordner vendor/ ist tabu.`;
      const pi = await setUp(host, {
        models: [model("main", 5, { contextWindow: 32_000, maxTokens: 2000 })],
        files: { ...BIG, "AGENTS.md": rules },
        agent: { "subagent.json": { context: { masking: false } } },
        script: summarising(play({ trunk: [handOff()], w1: [look, at(25_000, look)] })),
      });
      await pi.run("Los.");
      await pi.run("Hallo.", "--no-orchestrator");

      const w1 = stepsOf(pi, "w1");
      expect(w1.at(-1).text).toContain("The gist.");
      for (const { system } of [...w1, pi.requests().at(-1)]) expect(system).toContain(rules);
      expect(pi.requests()[0].system).not.toContain(text);
    },
  );

  test("a template, a skill and an image reach a running worker as pi would deliver them, or the user is told", async () => {
    let isSteered = false;
    const wait = () => until(() => isSteered && bash("true"));
    const pi = await setUp(host, {
      models: [model("main"), model("blind", 1, { input: ["text"] })],
      agent: {
        "model-routing.json": { low: "scripted/blind", medium: "scripted/main" },
        "prompts/style.md": "Indent with $1, everywhere.",
        "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy up\n---\nSort the imports.",
        "extensions/input.ts": `export default (pi) => pi.on("input", ({ text, images }) => {
          if (text === "Only for the extension") return { action: "handled" };
          if (text.includes("hunter2")) return { action: "transform", text: text.replace("hunter2", "***"), images };
        });`,
      },
      script: play({
        trunk: [together(spawn("write", "A", { tier: "medium" }), spawn("write", "B", { tier: "low" }))],
        w1: [wait],
        w2: [wait],
      }),
    });
    const rpc = startRpc(pi);
    const run = rpc.prompt("Go.");
    await until(() => pi.requests("w1")[0] && pi.requests("w2")[0]);
    const steer = (message, images?) => rpc.send("prompt", { message, images, streamingBehavior: "steer" });
    for (const message of ["/style tabs", "/skill:tidy now", "Only for the extension", "Use hunter2"])
      await steer(message);
    await steer("Like this", [IMAGE]);
    await steer("Or this", [{ ...IMAGE, mimeType: "image/png; charset=binary" }].slice(host.name === "old" ? 1 : 0));
    isSteered = true;
    await run;

    const [seeing, blind] = ["w1", "w2"].map((worker) => pi.requests(worker)[1]);
    for (const { text } of [seeing, blind]) {
      expect(text).toMatch(
        /Indent with tabs, everywhere\..*Sort the imports\.\n<\/skill>\n\nnow.*Use \*\*\*.*Like this/s,
      );
      expect(text).not.toMatch(/\/style|\/skill:|Only for|hunter2/);
    }
    // The new host mends an image's type as it delivers it.
    expect([seeing, blind].map(imagesIn)).toEqual([host.name === "old" ? 1 : 2, 0]);
    expect(JSON.stringify(seeing.body)).not.toContain("charset");
    const warning = `It got only the text of the user's "Like this": scripted/blind cannot see images.`;
    const [seen, unseen] = pi.results().map(({ text }) => text);
    expect(seen).toContain(`it read the user's "Like this"`);
    expect(unseen).toContain(warning);
    expect(unseen).not.toContain(`it read the user's "Like this"`);
    expect(rpc.notices().filter((notice) => notice.includes("Like this"))).toEqual([`w2: ${warning}`]);
  });
});
