// What a user sees of a day's work, and takes back.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, handOff, play, spawn, together, waitFor } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const change = (oldText, newText) => call("edit", { path: "a.js", edits: [{ oldText, newText }] });
const files = {
  "a.js": "one\ntwo\nthree\n",
  "src/b.js": "",
  "package.json": { scripts: { test: "sh check.sh" } },
  "check.sh": "seq 100 130; grep -q TWO a.js && echo '1 passed in 0.1s' || { echo '1 failed in 0.1s'; exit 1; }",
};
const check = bash("npm test | tail -15");
const TAKES_UNDO = `export default (pi) => pi.registerCommand("undo", { handler: async (_args, ctx) => ctx.ui.notify("Theirs") });`;

describe.each(ANY_HOST)("a working day on the $name host", (host) => {
  test.skipIf(!hasTmux)("steps are drawn as pi's own, a tick is true, and the files move with /tree", async () => {
    const pi = await setUp(host, {
      git: true,
      files,
      env: { npm_config_update_notifier: "false" },
      script: play({
        trunk: [
          call("task", { action: "plan", steps: ["Left behind"] }),
          handOff(),
          spawn("write", "More", { resume: "w1" }),
          "Told.",
        ],
        w1: [
          { text: "First I look.", ...check },
          change("two", "TWO"),
          bash(`npm test; ${waitFor("../go")}`),
          "Changed it.",
          together(change("TWO", "2"), change("one", "1"), check),
          "## Conclusion\nAll tests pass.\n## Open Questions\nKeep the old name?",
        ],
      }),
    });
    const terminal = openTerminal(pi, 80, 200, ["Change two."]);
    onTestFinished(terminal.close);
    const live = await terminal.shows(/1 passed in 0.1s\s+Elapsed \d.*\s+● w1 running/);
    expect(live).toMatch(
      /\/workers shows them.*First I look\..*\$ npm test.*1 failed.*-2 two\s+\+2 TWO.*Plan: 0 of 1/s,
    );
    expect(live).not.toContain("120");
    writeFiles(pi.root, { go: "" });
    await terminal.shows(/✓ w1 done.*\s+a\.js \+1 −1\s+Passed: npm test\s.*Changed it\./s);

    terminal.enter("More.");
    const second = await terminal.shows(/Told\./);
    expect(second).toMatch(/! w1 resumed, done.*Test run exited with code 1: npm test.*Open Questions: Keep/s);
    expect(second).not.toContain("Plan:");
    expect(pi.results().at(-1).text).toContain("\nTest run exited with code 1: npm test");

    terminal.enter("/workers w1");
    await terminal.shows(/Resumed: More\s+Briefing: .*\+2 2.*1 failed.*esc back/s);
    terminal.press("C-c");
    await terminal.shows(/^(?!.*esc back)/s);
    terminal.enter("/tree");
    await terminal.shows(/user: More\./);
    terminal.type("user More");
    await terminal.shows(/\(1\/1\)/);
    terminal.press("Enter");
    await terminal.shows(/No summary/);
    terminal.press("Enter");
    await terminal.shows(/Bring the files along\?/);
    terminal.press("Enter");
    await terminal.shows(/Navigated|Brought along/);
    expect(pi.read("a.js")).toBe("one\nTWO\nthree\n");

    terminal.press("C-u");
    terminal.enter("/undo");
    expect(await terminal.shows(/You undid the changes made for "Change two.".*were replaced/s)).not.toContain("Undid");
    // The menu of completions must have closed by itself, or Enter would only pick from it.
    terminal.type("/cost wee");
    await terminal.shows(/→ week/);
    terminal.type("k");
    await terminal.shows(/^(?!.*→ week)/s);
    terminal.press("Enter");
    await terminal.shows(/The last 7 days/);
  });

  test("/undo and /redo take one prompt at a time, across restarts, and the next worker is told", async () => {
    const pi = await setUp(host, {
      git: true,
      files,
      script: play({
        trunk: [
          handOff(),
          handOff("write", { resume: "w1" }),
          bash("echo x > own"),
          "Made.",
          handOff("write", { resume: "w1" }),
          spawn("read", "Look"),
        ],
        w1: [change("two", "TWO"), "One.", together(change("three", "3"), bash("rm src/b.js")), "Two."],
      }),
    });
    const { stdout } = await pi.run("First.", "Second.", "/orchestrator light", "Third.", "/undo", "/undo");
    expect(stdout).toMatch(/Undid "Third.": own\n.*Undid "Second.": a.js, src\/b.js/s);
    expect([pi.read("a.js"), pi.read("src/b.js"), existsSync(join(pi.cwd, "own"))]).toEqual([
      "one\nTWO\nthree\n",
      "",
      false,
    ]);

    writeFiles(pi.agentDir, { "extensions/theirs.ts": TAKES_UNDO });
    const rpc = startRpc(pi, ["--continue"]);
    for (const command of ["/undo", "/workers undo", "/workers undo", "/workers redo"]) await rpc.command(command);
    expect(rpc.notices().map((text) => text.split("\n")[0])).toEqual([
      "Theirs",
      'Undid "First.": a.js',
      "Nothing to undo.",
      'Redid "First.": a.js',
    ]);
    expect(pi.read("a.js")).toBe("one\nTWO\nthree\n");
    await rpc.prompt("Fourth.");
    expect(pi.requests("w1").at(-1).text).toContain("The user has undone your changes to files for: Second.");
    await rpc.prompt("Fifth.");
    expect(pi.requests("w2")[0].text).toContain("Changed: a.js. Changed: a.js, src/b.js (since undone by the user)");

    for (const command of ["/cost json", "/cost today json", "/cost week"]) await rpc.command(command);
    const [session, today] = rpc
      .notices()
      .slice(-3, -1)
      .map((text) => JSON.parse(text));
    const { cost, routing, context, toll } = session.plain;
    expect([cost > 0, toll > 0]).toEqual([true, true]);
    expect(cost - routing - context + toll).toBeCloseTo(session.total.cost, 9);
    expect(today.total.cost).toBeCloseTo(session.total.cost, 9);
    expect(rpc.notices().at(-1)).toMatch(/By day\n.*█.*By project.*1 with workers: .*plain pi: about /s);
    await rpc.quit();
  });

  test("the trunk lists a folder, is told to delegate, keeps its plan, and has pi's tools once we are removed", async () => {
    const plan = (step) => call("task", { action: "plan", steps: [step] });
    const pi = await setUp(host, {
      files: { ...files, ".pi/subagent.json": "{}" },
      agent: { "tools.json.txt": "{}" },
      script: play({
        trunk: [
          together(call("read", { path: "." }), bash("ls"), plan("Mine")),
          spawn("read", "Is it up?"),
          call("task", { action: "list" }),
        ],
        w1: [together(plan("Its own"), call("task", { action: "update", step: 1, status: "done" }), bash("ps"))],
      }),
    });
    const { stderr } = await pi.run("Go.");
    const [listing, refusal, , report, list] = pi.results();
    expect([listing.isError, listing.text]).toEqual([false, expect.stringContaining("package.json\nsrc/")]);
    expect(refusal.text).toMatch(/has no bash. Delegate with/);
    expect(list.text).toBe("1. [pending] Mine");
    expect(pi.results("w1")[2].text).toMatch(/hides other processes.*needs a write worker/);
    expect(report.text).not.toContain("Denied");
    expect(stderr).toMatch(/tools.json.txt is not read.*\.pi\/subagent.json is not read/s);

    pi.command.splice(1);
    await pi.run("--continue", "Again.");
    expect(pi.requests().at(-1).tools.toSorted()).toEqual(["bash", "edit", "read", "write"]);
  });

  test("git's resets in an isolated worker, and its commits, leave the user's uncommitted work alone", async () => {
    const commit = "git checkout -qb f && echo w > src/b.js && git -c user.name=t -c user.email=t@t commit -qam w";
    const discard = bash("git checkout -- . && git clean -fdxq");
    const steps = [
      change("two", "2"),
      discard,
      change("one", "1"),
      bash(commit),
      bash("git checkout -q main && git checkout -q f"),
    ];
    const pi = await setUp(host, {
      git: true,
      files,
      script: play({ trunk: [spawn("write", "Go", { isolate: true })], w1: steps }),
    });
    writeFiles(pi.cwd, { "a.js": "one\ntwo\nmine\n", "check.sh": "mine", notes: "mine" });
    await pi.run("Go.");
    expect(["a.js", "check.sh", "notes", "src/b.js"].map(pi.read)).toEqual(["1\ntwo\nmine\n", "mine", "mine", "w\n"]);
    expect(pi.git("show", "--name-only", "--format=", "f")).not.toContain("check.sh");
    expect(pi.git("show", "f:a.js")).toBe("1\ntwo\nthree");
  });
});
