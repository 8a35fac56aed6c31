import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, handOff, play, spawn, together, waitFor } from "../provider/script.ts";
import { ANY_HOST, HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const ERASE = "\x1b[2J";
const plan = call("task", { action: "plan", steps: ["修改问候语", "Check it"] });
const edit = call("write", { path: "greet.js", content: `export const greeting = "你好${ERASE}";\n` });
const files = { "greet.js": 'export const greeting = "hello";\n' };
const report = `## Conclusion\n问候语已修改${ERASE}。\n## Risks\nNobody reads it.`;

describe.each(ANY_HOST)("seeing workers on the $name host", (host) => {
  test.skipIf(!hasTmux)("the terminal shows live and finished spawns, the plan, results and a flat /tree", async () => {
    const pi = await setUp(host, {
      git: true,
      files,
      agent: { "subagent.json": { limits: { parallel: 1 } } },
      script: play({
        trunk: [
          plan,
          together(spawn("write", `改写${ERASE}${"问候语".repeat(40)}`), spawn("read", "Look")),
          together(
            call("diff"),
            call("semble_search", { query: "greeting" }),
            call("spawn_read_sub_agent", { task: [] }),
          ),
          ...["A", "B", "C", "D"].map((task) => spawn("read", task)),
          spawn("read", "Later", { background: true }),
        ],
        w1: [edit, bash(waitFor("../go")), report],
        w7: ["From the background."],
      }),
    });
    const terminal = openTerminal(pi, 60, 300, ["Go."]);
    onTestFinished(terminal.close);

    const live = await terminal.shows(/w1 running · 2 steps · (?![01]s)[^·]+ · \$0\.\d+ · main\s+bash until/);
    expect(live).toMatch(/Plan: 0 of 2 done\s+○ 1\. 修改问候语/);
    expect(live).toMatch(/Workers: 1 running, 1 queued.*\s+● w1 write 改写␛\[2J问候语.*\s+○ w2 read Look +queued/);

    writeFiles(pi.root, { go: "" });
    const ended = await terminal.shows(/w7 done.*\s+From the background\./);
    expect(ended).toMatch(
      /• w1 done · 3 steps · \d+s .*\s+问候语已修改␛\[2J。\s+greet\.js \+1 −1\s+Risks: Nobody reads it/,
    );
    expect(ended).toMatch(/greet\.js:1-1 export const greeting = "你好␛\[2J"/);
    expect(ended).not.toContain("$ until");

    terminal.press("C-o");
    const expanded = await terminal.shows(
      /\$ until [^•]*•[^•]*Nobody reads it\.\s+greet\.js \+1 −1\s+greet\.js\s+@@.*\s+-.*hello.*\s+\+.*你好␛/,
    );
    expect(expanded).not.toContain("Workers:");

    terminal.enter("/tree");
    const tree = await terminal.shows(/\[w7 read\] .*Later/);
    const indents = [...tree.matchAll(/^(.*)\[w\d (read|write)\] /gm)].map(([, indent]) => indent.length);
    expect(indents).toHaveLength(7);
    expect(new Set(indents).size).toBe(1);
  });

  test.skipIf(!hasTmux)("a handed-off answer is drawn once, under the worker's footer and above the mode", async () => {
    const script = play({
      trunk: [handOff()],
      w1: [call("write", { path: "a.txt", content: "x" }), "It is **made**."],
    });
    const terminal = openTerminal(await setUp(host, { git: true, script }), 80, 40, ["Make a.txt."]);
    onTestFinished(terminal.close);
    const screen = await terminal.shows(/It is made\./);
    expect(screen).toMatch(/• w1 done.*\s+a\.txt \+1 −0\s+.*for the diff\s+It is made\..*orchestrator: strict/s);
    expect(screen.split("It is")).toHaveLength(2);
  });

  test("RPC gets progress and plan events, background workers included, and the export has 30 branches", async () => {
    const others = Array.from({ length: 29 }, (_, n) => spawn("read", `Task ${n}`));
    const pi = await setUp(host, {
      script: play({
        trunk: [plan, spawn("write", "Wait", { background: true }), together(...others)],
        w1: [bash(waitFor("../go")), report],
      }),
    });
    const rpc = startRpc(pi);
    const progress = (worker) => rpc.events.filter((e) => e.type === "subagent_progress" && e.worker === worker);
    await rpc.prompt("Go.");
    await until(() => progress("w1").some(({ step }) => step.startsWith("bash until")));
    writeFiles(pi.root, { go: "" });
    await until(() => rpc.finishedRuns() > 1);

    expect(progress("w1").at(-1)).toMatchObject({
      kind: "write",
      task: "Wait",
      status: "done",
      model: "scripted/main",
      steps: 2,
    });
    expect(progress("w1").at(-1).cost).toBeGreaterThan(0);
    expect(progress("w30")[0]).toMatchObject({ status: "queued", seconds: 0 });
    expect(rpc.events.find(({ type }) => type === "subagent_plan").steps[0]).toEqual({
      text: "修改问候语",
      status: "pending",
    });
    expect(rpc.events.find(({ type }) => type === "tool_execution_update").partialResult.details.progress.worker).toBe(
      "w2",
    );

    const { path } = await rpc.send("export_html", { outputPath: join(pi.root, "session.html") });
    const [, data] = /id="session-data"[^>]*>([^<]+)/.exec(readFileSync(path, "utf8"));
    const { entries, renderedTools } = JSON.parse(Buffer.from(data, "base64").toString());
    for (const type of ["subagent-task", "subagent-end"]) {
      expect(entries.filter(({ customType }) => customType === type)).toHaveLength(30);
    }
    expect(JSON.stringify(renderedTools)).toMatch(/w30 done.{0,60}1 step/);
  });

  test("print mode logs progress with --verbose, and stdout keeps only the answer", async () => {
    const pi = await setUp(host, { script: play({ trunk: [spawn("read", `Look${ERASE}`), "Answer."] }) });
    const { stdout, stderr } = await pi.run("--verbose", "Go.");
    expect(stdout).toBe("Answer.");
    expect(stderr).toMatch(/^w1 read done \| scripted\/main \| 1 step \| \d+s \| \$0\.\d{3} \| Look \[2J$/m);
  });
});

describe.each(HOSTS)("watching a hand-off on the $name host", (host) => {
  test.skipIf(!hasTmux)("thinking, times, the answer, and one name in /workers, /cost and /tree", async () => {
    const pi = await setUp(host, {
      git: true,
      // pi saves a toggle for the user, so reading the settings again would still give the project's value.
      files: { ".pi/settings.json": '{ "hideThinkingBlock": false }' },
      script: play({
        trunk: [handOff(), handOff("write", { resume: "w1" })],
        w1: [
          // As in pi, "Elapsed" includes the hooks before a command and "Took" does not, so only a sleep makes it a second.
          { ...bash(`${waitFor("../go")}; sleep 1`), thinking: "Pondering." },
          { text: "It is made.", thinking: "Summing up." },
          "Twice.",
        ],
      }),
    });
    const terminal = openTerminal(pi, 80, 120, [...(host.name === "new" ? ["--approve"] : []), "Make it."]);
    onTestFinished(terminal.close);

    await terminal.shows(/Pondering\..*\$ until.*Elapsed [1-9]\d*\.0s/s);
    writeFiles(pi.root, { go: "" });
    await terminal.shows(/Took [1-9]\d*\.\ds\s+Summing up\..*w1 done.*It is made\./s);
    terminal.press("C-t");
    await terminal.shows(/^(?!.*(Pondering|Summing)).*Thinking\.\.\..*Took \d/s);
    terminal.press("C-t", "C-o");
    const expanded = await terminal.shows(/ctrl\+c to clear.*Pondering/s);
    expect(expanded.split("It is made")).toHaveLength(2);

    terminal.enter("Again.");
    await terminal.shows(/w1 resumed, done.*Twice\./s);
    terminal.enter("/cost");
    await terminal.shows(/ main session .* w1 write Make it\..*Total: \$/s);
    terminal.enter("/check true");
    await terminal.shows(/runs it now/);
    terminal.enter("/orchestrator");
    await terminal.shows(/is on \(strict\).*Tiers.*Check: true \(set for this session\).*Tools\s+main session/s);
    terminal.enter("/workers w1");
    await terminal.shows(/w1 +write done .* Make it\..*Pondering/s);
    terminal.press("C-t");
    await terminal.shows(/w1 +write done .* Make it\..*Thinking\.\.\./s);
    terminal.press("C-c");
    await until(() => !terminal.screen().includes("esc back"));
    terminal.enter("/tree");
    const tree = await terminal.shows(/\[handed off to w1 write, done: Make it\.\]/);
    expect(tree).toContain("[w1 write] [task]: Make it.");
    expect(tree).toContain("[w1 write] [resumed]: Again.");
    expect(tree).not.toMatch(/\[spawn_|trunk/);
  });
});
