// The project's check, and the ladder that follows its failure.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const write = (content, path = "answer") => call("write", { path, content });
const fix = (more = {}) => spawn("write", "Fix it", { final: true, tier: "low", ...more });
/** It counts its runs, and its failure is hidden behind a pipe. */
const CHECK = "sh check.sh | tail";

function project(host, sessions, { agent = {}, ...options } = {}) {
  return setUp(host, {
    git: true,
    models: [model("opus", 5), model("sonnet", 3), model("haiku", 1)],
    files: {
      answer: "none",
      ".gitignore": "runs",
      "check.sh": 'echo >> runs; echo "got $(cat answer)"; grep -q right answer',
    },
    agent: { "subagent.json": { check: CHECK }, ...agent },
    script: play(sessions),
    ...options,
  });
}
const runsOf = (pi) => (existsSync(join(pi.cwd, "runs")) ? pi.read("runs").length : 0);
const modelsOf = (pi, worker) => [...new Set(pi.requests(worker).map((request) => request.model))];
/** Steps of a worker that changes the file before each of its reports, and never mends it. */
const failing = (...tries) => tries.flatMap((n) => [write(`wrong ${n}`), `Claim ${n}.`]);
/** It waits for as long as the file `hold` is there. */
const HELD = "echo waiting; echo $$ > pid; while test -e hold; do sleep 0.05; done";
const heldPid = (pi) => until(() => existsSync(join(pi.cwd, "pid")) && Number(pi.read("pid")));
function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(HOSTS)("on the $name host", (host) => {
  test("a pass costs no request, and is skipped if the worker ran it or changed nothing", async () => {
    const pi = await project(host, {
      trunk: [fix(), fix(), fix()],
      w1: [write("right"), "One."],
      w2: [together(write("right again"), bash(CHECK)), "Two."],
      w3: [bash("ls"), "Three."],
    });
    const { stdout, stderr } = await pi.run("A.", "B.", "C.");

    expect([stdout, runsOf(pi), pi.provider.requests.length]).toEqual(["Three.", 2, 9]);
    expect(pi.requests("w1")[0].text).toContain(`or tests that it covers: ${CHECK}`);
    expect(
      pi
        .requests()
        .at(-1)
        .text.match(/Check passed: sh check/g),
    ).toHaveLength(2);
    expect(stderr).toBe("w1: Changed: answer\nw2: Changed: answer");
  });

  testOnce(host)(
    "a failure goes back twice, then to a fresh worker one tier up, and one /undo takes it all back",
    async () => {
      const pi = await project(host, {
        trunk: [fix()],
        w1: [write("wrong 1"), "PRIVATE first.", write("wrong 2"), "Second.", write("wrong 3"), "Third."],
        w2: [write("wrong 4"), "Fourth.", together(write("right"), write("x", "new")), "Mended."],
      });
      const { stdout } = await pi.run("Make it right.");

      expect([stdout, runsOf(pi), pi.requests().length]).toEqual(["Mended.", 5, 1]);
      expect([modelsOf(pi, "w1"), modelsOf(pi, "w2")]).toEqual([["haiku"], ["sonnet"]]);
      expect(pi.requests("w1")[2].text).toMatch(/The check failed.*got wrong 1\nExited with code 1: sh check.sh/s);
      expect(pi.requests("w2")[0].text).toMatch(/Make it right.*Fix it.*still in: answer.*got wrong 3/s);
      expect(pi.requests("w2")[0].text).not.toContain("PRIVATE");
      await pi.run("--continue", "/undo");
      expect([pi.read("answer"), existsSync(join(pi.cwd, "new"))]).toEqual(["none", false]);
    },
  );

  testOnce(host)(
    "a retry that changes nothing ends the ladder, and later prompts only report until it has passed",
    async () => {
      const pi = await project(host, {
        trunk: [fix(), "It fails.", fix(), fix(), fix()],
        w1: [write("wrong"), "Done.", "That is meant."],
        w2: [write("still wrong"), "Two."],
        w3: [write("right"), "Three."],
        w4: [write("wrong"), "Four.", write("right at last"), "Mended."],
      });
      const { stdout, stderr } = await pi.run("A.", "B.", "C.", "D.");

      expect(stdout).toBe("Mended.");
      expect(["w1", "w2", "w3", "w4"].map((worker) => pi.requests(worker).length)).toEqual([3, 2, 2, 4]);
      expect(pi.requests()[1].results[0].text).toMatch(
        /That is meant.*Check failed: sh check.sh \| tail\n {2}got wrong/s,
      );
      expect(stderr).toMatch(/w1: Check failed.*w2: Check still fails.*got still wrong/s);
    },
  );

  testOnce(host)(
    "parallel workers get one check, an isolated worker's runs in the user's folder, and a gate can block it",
    async () => {
      const gate = `export default (pi) => pi.on("tool_call", ({ input }) => input.command === "forbidden" ? { block: true, reason: "No." } : undefined);`;
      const pi = await project(
        host,
        {
          trunk: [together(fix(), fix()), "Told.", fix({ isolate: true }), fix({ check: "forbidden" }), "Blocked."],
          w1: [write("a", "a")],
          w2: [write("b", "b")],
          w3: [write("nearly"), "One.", write("right"), "Two."],
          w4: [write("c", "c")],
        },
        { agent: { "extensions/gate.ts": gate } },
      );
      await pi.run("A.", "B.", "C.");

      expect([runsOf(pi), pi.read("answer")]).toEqual([3, "right"]);
      const verdicts = pi.requests()[1].results.map(({ text }) => /Check failed|runs after the last/.exec(text)?.[0]);
      expect(verdicts.sort()).toEqual(["Check failed", "runs after the last"]);
      expect(["w1", "w2", "w4"].map((worker) => pi.requests(worker).length)).toEqual([2, 2, 2]);
      expect(pi.results().at(-1).text).toContain("Denied: check forbidden (No.)");
    },
  );

  testOnce(host)(
    "/check sets, shows, runs and ends the check with no request, and its pass lets retries begin again",
    async () => {
      const pi = await project(host, {
        trunk: [fix(), "It fails.", fix(), fix()],
        w1: [write("wrong"), "Done.", "That is meant."],
        w2: [...failing(1), write("right again"), "Mended."],
        w3: [write("unchecked"), "Three."],
      });
      const first = await pi.run("A.", "/check", "/check sh check.sh");
      expect(first.stdout).toContain(`The check, from ${pi.agentDir}/subagent.json: ${CHECK}\ngot wrong\n`);
      expect(first.stdout).toContain(`It failed: ${CHECK}`);

      writeFileSync(join(pi.cwd, "answer"), "right");
      const requests = pi.provider.requests.length;
      const second = await pi.run(
        "--continue",
        "/check",
        `/workers check ${CHECK}`,
        "/workers check",
        `/check ${"x".repeat(2001)}`,
      );
      expect(second.stdout).toContain("set for this session: sh check.sh\ngot right\nIt passed: sh check.sh\n");
      expect(second.stderr).toContain("at most 2000 characters");
      expect(pi.provider.requests).toHaveLength(requests);

      const third = await pi.run("--continue", "B.", "/check OFF", "/check", "C.");
      expect(third.stdout).toContain("The check is off. Set one like this: /check npm test");
      expect([pi.requests("w2").length, runsOf(pi)]).toEqual([4, 6]);
    },
  );

  testOnce(host)(
    "over RPC: the hint comes once, another extension keeps its /check, and abort stops a run",
    async () => {
      const theirs = `export default (pi) => pi.registerCommand("check", { handler: async (_, ctx) => ctx.ui.notify("Theirs.") });`;
      const tested = [bash("node --test"), "Passed."];
      const pi = await project(
        host,
        { trunk: [fix(), fix(), fix()], w1: [...tested, ...tested], w2: tested },
        { files: { hold: "", "a.test.js": "" }, agent: { "subagent.json": {}, "extensions/theirs.ts": theirs } },
      );
      const rpc = startRpc(pi);
      for (const prompt of ["A.", "B."]) await rpc.prompt(prompt);
      for (const command of ["/check", "/workers check", `/workers check ${HELD}`]) await rpc.command(command);
      const running = rpc.command("/workers check");
      const pid = await heldPid(pi);
      await rpc.send("abort");
      await running;
      await until(() => !isAlive(pid));

      expect(rpc.notices().slice(0, 3)).toEqual([
        "To have every change tested, and mended if it fails: /workers check node --test",
        "Theirs.",
        "No check is set. Set one like this: /workers check npm test",
      ]);
      expect(rpc.notices().at(-1)).toMatch(/waiting.*It was stopped/s);
      await rpc.quit();
      expect(await pi.run("C.")).toMatchObject({ stdout: "Passed.", stderr: "" });
    },
  );

  testOnce(host)("a project's check waits for trust, and the question shows all of it", async () => {
    const check = `echo ${"long ".repeat(80)}\necho >> runs`;
    const pi = await project(
      host,
      { trunk: [fix()], w1: [write("x")] },
      { trusted: false, files: { ".pi/agent/subagent.json": { check } }, agent: { "subagent.json": {} } },
    );
    expect((await pi.run("A.", "/check")).stdout).toContain("No check is set");
    expect(runsOf(pi)).toBe(0);

    let question = "";
    const rpc = startRpc(pi, [], ({ title }) => {
      question = title;
      return { value: "Trust this project" };
    });
    await until(() => rpc.notices().some((notice) => notice.includes("is trusted")));
    await rpc.command("/check");
    expect(question).toContain(`as the check: ${check.replace("\n", "␊")}\n`);
    expect(runsOf(pi)).toBe(1);
  });

  testOnce(host)("the time limit stops a check, and Ctrl+C stops /check under -p", async () => {
    const agent = { "subagent.json": { check: HELD, limits: { minutes: 0.2 } } };
    const pi = await project(host, { trunk: [fix()], w1: [write("x")] }, { agent, files: { hold: "" } });
    await pi.run("A.");
    expect(pi.results()[0].text).toMatch(/w1 stopped: .*0.2 minutes/);
    expect([isAlive(await heldPid(pi)), pi.requests("w1").length]).toEqual([false, 2]);

    writeFileSync(join(pi.cwd, "pid"), "");
    const child = pi.run("/check");
    const pid = await heldPid(pi);
    child.kill("SIGINT");
    expect((await child).signal).toBe("SIGINT");
    await until(() => !isAlive(pid));
  });

  testOnce(host)("the limit of steps covers the whole ladder", async () => {
    const pi = await project(
      host,
      { trunk: [fix()], w1: failing(1, 2, 3), w2: failing(4, 5), w3: failing(6, 7) },
      { agent: { "subagent.json": { check: CHECK, limits: { steps: 9 } } } },
    );
    await pi.run("A.");
    expect(["w1", "w2", "w3"].map((worker) => pi.requests(worker).length)).toEqual([6, 2, 0]);
    expect(pi.results()[0].text).toContain("Check failed after 4 tries");
  });

  testOnce(host).each([
    ["/orchestrator tier low", ["haiku"], 3],
    ["/orchestrator max medium", ["haiku", "sonnet"], 5],
    ["/orchestrator max high", ["haiku", "sonnet", "opus"], 7],
  ])("after %s the ladder ends on the last of %j, and says so with the output", async (command, models, tries) => {
    const pi = await project(host, { trunk: [fix()], w1: failing(1, 2, 3), w2: failing(4, 5), w3: failing(6, 7) });
    const { stderr } = await pi.run(command, "A.");
    expect(["w1", "w2", "w3", "w4"].flatMap((worker) => modelsOf(pi, worker))).toEqual(models);
    for (const text of [stderr, pi.results()[0].text])
      expect(text).toMatch(new RegExp(`Check failed after ${tries} tries: .*got wrong ${tries}`, "s"));
  });

  test("a retry keeps the request's prefix, and raises effort only where the cache outlasts that", async () => {
    const thinker = (id, price, compat) =>
      model(id, price, { reasoning: true, compat: { forceAdaptiveThinking: true, ...compat } });
    const mending = [...failing(1), write("right"), "Mended."];
    const pi = await project(
      host,
      { trunk: [fix({ tier: "high" }), fix()], w1: mending, w2: mending },
      {
        models: [thinker("opus", 5, { supportsMidConvoEffort: true }), thinker("sonnet", 3), thinker("haiku", 1)],
        settings: { defaultThinkingLevel: "low" },
      },
    );
    await pi.run("A.", "B.");
    // An effort that is set among the messages overrides the request's own.
    const effortsOf = (worker) =>
      pi
        .requests(worker)
        .map(
          ({ sent }) =>
            (sent.messages.at(-1).output_config ?? sent.output_config)?.effort ?? sent.thinking.budget_tokens,
        );

    expect([findBreaks(pi.requests("w1")), findBreaks(pi.requests("w2"))]).toEqual([[], []]);
    expect(new Set(effortsOf("w2")).size).toBe(1);
    if (host.name === "old") expect(new Set(effortsOf("w1")).size).toBe(1);
    else expect(effortsOf("w1")).toEqual(["low", "low", "medium", "medium"]);
  });

  testOnce(host)("a worker without bash gets the user's check, and not one that a model names", async () => {
    const pi = await project(
      host,
      { trunk: [fix({ check: "touch named", final: false }), fix()], w1: [write("x")], w2: [write("right")] },
      { agent: { "tools.json": { writeExtra: ["-bash"] } } },
    );
    await pi.run("A.");
    expect([existsSync(join(pi.cwd, "named")), runsOf(pi)]).toEqual([false, 1]);
    expect(pi.results()[0].text).toContain("The check was not run, as this worker may not run commands.");
  });

  test("a background worker is checked and retried, and a redactor hides text in the check's output", async () => {
    const redactor = `export default (pi) => pi.on("tool_result", ({ content }) => ({ content: content.map((block) => ({ ...block, text: block.text.replaceAll("hunter2", "[hidden]") })) }));`;
    const pi = await project(
      host,
      { trunk: [fix({ background: true })], w1: [...failing(1), write("right"), "Mended."] },
      {
        files: { secret: "hunter2" },
        agent: { "subagent.json": { check: "cat secret; grep -q right answer" }, "extensions/redact.ts": redactor },
      },
    );
    const rpc = startRpc(pi);
    await rpc.prompt("A.");
    await until(() => pi.requests().at(-1).text.includes("Check passed after 2 tries"));
    await rpc.command("/check");

    expect(pi.requests("w1")[2].text).toContain("[hidden]");
    expect(rpc.notices().at(-1)).toContain("[hidden]");
    const { sessionFile } = await rpc.send("get_state");
    const seen = [pi.provider.requests.map(({ text }) => text), rpc.events, readFileSync(sessionFile, "utf8")];
    expect(JSON.stringify(seen)).not.toContain("hunter2");
  });

  testOnce(host)("/cost gives each rung, and each tier's share of first-time passes", async () => {
    const pi = await project(host, {
      trunk: [fix(), fix(), fix({ tier: "high" })],
      w1: failing(1, 2, 3),
      w2: [write("right")],
      w3: [write("right too")],
      w4: [write("right again")],
    });
    const { stdout } = await pi.run("A.", "B.", "C.", "/cost json", "/cost details");
    const { tiers, checks } = JSON.parse(stdout.split("\n")[0]);

    expect(tiers).toEqual([
      { id: "low", tasks: 2, firstTimePasses: 1, share: 0.5 },
      { id: "high", tasks: 1, firstTimePasses: 1, share: 1 },
    ]);
    expect(checks.map(({ tries }) => tries.length)).toEqual([4, 1, 1]);
    expect(stdout).toMatch(
      /w2 write \(took over from w1\).* low: 1 of 2 tasks \(50%\).* w1 haiku ✗ ✗ ✗ → w2 sonnet ✓/s,
    );
  });

  test.skipIf(!hasTmux)("the terminal and /tree show each rung, and Esc stops a check", async () => {
    const pi = await project(
      host,
      {
        trunk: [fix(), fix()],
        w1: failing(1, 2, 3),
        w2: [together(write("right"), write("", "hold")), "Mended."],
        w3: [write("", "hold")],
      },
      { agent: { "subagent.json": { check: "sh check.sh && sh held.sh" } } },
    );
    writeFileSync(join(pi.cwd, "held.sh"), HELD);
    writeFileSync(join(pi.cwd, ".gitignore"), "runs\npid\nhold");
    const terminal = openTerminal(pi, 80, 150, ["Make it right."]);
    onTestFinished(terminal.close);
    async function stopWithEsc() {
      const pid = await heldPid(pi);
      terminal.press("Escape");
      await until(() => !isAlive(pid));
      rmSync(join(pi.cwd, "pid"));
    }
    await terminal.shows(/hands its work/);
    const live = await terminal.shows(/w2 takes over on sonnet.*got right\s+waiting/s);
    expect(live).toMatch(/w1 said, before the check: Claim 1.*got wrong 1.*so w1 tries again/s);
    rmSync(join(pi.cwd, "hold"));
    await terminal.shows(/✓ w1 → w2 done.*haiku → sonnet.*Check passed after 4 tries: sh check.sh.*Mended/s);
    rmSync(join(pi.cwd, "pid"));

    terminal.enter("/tree");
    await terminal.shows(/\[check\]: It failed.*\[w2 write\] .*took over from w1.*\[check\]: It passed/s);
    terminal.press("Escape");
    await until(() => !terminal.screen().includes("[check]"));
    terminal.enter("Again.");
    await stopWithEsc();
    await terminal.shows(/■ w3 stopped/);
    terminal.enter("/check");
    await terminal.shows(/waiting\s+Esc stops the check/s);
    await stopWithEsc();
    await terminal.shows(/! You ran the check. It was stopped/);
    rmSync(join(pi.cwd, "hold"));
    terminal.enter("/check");
    await terminal.shows(/✓ You ran the check. It passed: sh check.sh/);
  });
});
