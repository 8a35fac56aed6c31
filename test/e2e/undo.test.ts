// /undo and /redo through the real pi: what they cover, whose changes they leave, and what outlasts a kill.
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, play, spawn, together, waitFor } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const write = (path, content = "new") => call("write", { path, content });
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const signalled = (pi, signal) => until(() => existsSync(join(pi.root, signal)));
const contents = (pi, ...paths) => paths.map((path) => (existsSync(join(pi.cwd, path)) ? pi.read(path) : null));

/** A script in which each prompt goes to a worker of its own, who takes the given steps. */
const onePerPrompt = (...workers) =>
  play({
    trunk: workers.flatMap(() => [spawn("write", "Do"), "Told."]),
    ...Object.fromEntries(workers.map((steps, at) => [`w${at + 1}`, steps])),
  });

/** pi over RPC. `say` runs a command, picks `choice` if asked, and gives all that the user was told. */
function converse(pi, args = []) {
  const dialogs = [];
  let picked: string;
  const rpc = startRpc(pi, args, (dialog) => {
    dialogs.push(dialog);
    return { value: picked };
  });
  async function say(command, choice = "Undo all") {
    const before = rpc.notices().length;
    picked = choice;
    await rpc.command(command);
    return rpc.notices().slice(before).join("\n");
  }
  return { ...rpc, say, dialogs };
}

describe.each(ANY_HOST)("undo on the $name host", (host) => {
  test("covers ignored and untracked files, nested repositories and 2,500 files, one prompt at a time", async () => {
    const many = Object.fromEntries(Array.from({ length: 2500 }, (_, at) => [`many/${at}`, `old ${at}\n`]));
    const pi = await setUp(host, {
      git: true,
      files: { ...many, ".gitignore": ".env\n*.cfg\n", "env.example": "KEY=", "add.sh": "echo 2 >> prices.csv" },
      script: onePerPrompt(
        [write("first")],
        [bash("echo theirs > local.cfg")],
        [bash("echo theirs > inner/file")],
        [bash("cp env.example .env")],
        [bash("sh add.sh")],
        [bash("sed -i s/old/new/ many/*")],
      ),
    });
    const mine = { "local.cfg": "mine", "inner/file": "mine", ".env": "KEY=secret", "prices.csv": "1\n" };
    writeFiles(pi.cwd, mine);
    for (const command of ["init", "add file", "commit -m inner"]) pi.git("-C", "inner", ...command.split(" "));
    const prompts = ["First.", "Config.", "Inner.", "Env.", "Prices.", "Many."];
    const { stdout } = await pi.run(...prompts, ...Array(5).fill("/undo"));

    const [ofMany, ...rest] = stdout.match(/^Undid .*/gm);
    expect(ofMany.match(/many\/\d+/g)).toHaveLength(2500);
    expect(rest).toEqual([
      'Undid "Prices.": prices.csv',
      'Undid "Env.": .env',
      'Undid "Inner.": inner/file',
      'Undid "Config.": local.cfg',
    ]);
    expect(contents(pi, "first", ...Object.keys(mine))).toEqual(["new", ...Object.values(mine)]);
    expect(pi.git("status", "--porcelain", "many")).toBe("");
  });

  test("outside git, it asks about what changed during commands: cancel, only the edits, or all", async () => {
    const pi = await setUp(host, {
      files: { a: "old", ".gitignore": "later" },
      script: onePerPrompt([write("made"), bash("sed -i s/old/new/ a")], [bash("touch later")]),
    });
    const { prompt, say, dialogs } = converse(pi);
    await prompt("Go.");

    await say("/undo", "Cancel");
    expect(dialogs).toMatchObject([
      { title: expect.stringMatching(/^Undo "Go\."\?.*\na$/s), options: ["Undo all", "Undo only the edits", "Cancel"] },
    ]);
    expect(contents(pi, "made", "a")).toEqual(["new", "new"]);
    expect(await say("/undo", "Undo only the edits")).toMatch(/^Undid "Go.": made\nLeft, as you chose: a\n/);
    expect(contents(pi, "made", "a")).toEqual([null, "new"]);
    expect(await say("/redo")).toBe('Redid "Go.": made');
    expect(await say("/undo")).toMatch(/^Undid "Go.": a, made\n/);
    expect(contents(pi, "made", "a")).toEqual([null, "old"]);

    await prompt("Later.");
    expect(await say("/redo")).toMatch(/^Cannot redo "Go.": a later prompt has changed files/);
    expect(await say("/undo")).toMatch(/^Undid "Later.": later/);
    expect([dialogs.length, ...contents(pi, "made", "a", "later")]).toEqual([4, null, "old", null]);
  });

  test.skipIf(!hasTmux)("the dialog fits a terminal of 80 columns", async () => {
    const pi = await setUp(host, {
      git: true,
      script: onePerPrompt([
        write("made"),
        bash("mkdir generated; for n in $(seq 12); do touch generated/$n.js; done"),
      ]),
    });
    const terminal = openTerminal(pi, 80, 40, ["Go."]);
    onTestFinished(terminal.close);
    await terminal.shows(/Told\./);
    terminal.enter("/undo ");
    const screen = await terminal.shows(/Undo "Go\."\?.*Undo all.*Undo only the edits.*Cancel/s);
    expect(screen.slice(screen.indexOf('Undo "Go."')).match(/generated\/\d+\.js/g)).toHaveLength(12);
    terminal.press("Down", "Enter");
    await terminal.shows(/You undid .* in: made\s+Left, as you chose: generated/);
    expect(contents(pi, "made", "generated/1.js")).toEqual([null, ""]);
  });

  test("workers share a file, but none writes over an edit unseen, or undoes what another's command did", async () => {
    const after = (probe, step) => () => until(probe).then(() => step);
    const pi = await setUp(host, {
      git: true,
      files: { CHANGELOG: "# Added\n# Fixed\n", notes: "old", "web/index.js": "", "api/index.js": "old" },
      script: play({
        trunk: [together(spawn("write", "One"), spawn("write", "Two"))],
        w1: [
          together(call("read", { path: "notes" }), edit("CHANGELOG", "# Added\n", "# Added\none\n")),
          bash(`cat web/index.js; touch ../reading; ${waitFor("../written")}`),
          after(() => pi.requests("w2").length === 4, write("notes", "w1's")),
          write("own"),
        ],
        w2: [
          edit("CHANGELOG", "# Fixed\n", "# Fixed\ntwo\n"),
          bash(`${waitFor("../reading")}; echo new > api/index.js; touch ../written`),
          edit("notes", "old", "w2's"),
        ],
      }),
    });
    const { prompt, say } = converse(pi);
    await prompt("Go.");
    expect(contents(pi, "CHANGELOG", "notes")).toEqual(["# Added\none\n# Fixed\ntwo\n", "w2's"]);
    expect(pi.results("w1").filter(({ isError }) => isError)).toMatchObject([
      { text: expect.stringContaining("Read it again") },
    ]);

    expect(await say("/workers undo w1")).toMatch(/^Undid w1: CHANGELOG, own\nLeft, as w2 may .*: api\/index.js/);
    expect(contents(pi, "CHANGELOG", "api/index.js")).toEqual(["# Added\n# Fixed\ntwo\n", "new\n"]);
    await say("/undo");
    expect(pi.git("status", "--porcelain")).toBe("");
  });

  test("after kill -9 it takes back the killed prompt, and leaves what the user saved since", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: "old", b: "old", c: "old" },
      script: onePerPrompt(
        [write("first")],
        [edit("a", "old", "new"), bash(`echo new > b; touch made ../running; ${waitFor("../killed")}`)],
      ),
    });
    const killed = startRpc(pi);
    await killed.prompt("First.");
    await killed.command("Second.");
    await signalled(pi, "running");
    killed.child.kill("SIGKILL");
    await killed.child;
    writeFiles(pi.root, { killed: "" });
    writeFiles(pi.cwd, { c: "mine" });
    const inAMinute = new Date(Date.now() + 60_000);
    utimesSync(join(pi.cwd, "c"), inAMinute, inAMinute);

    const { say } = converse(pi, ["--continue"]);
    expect(await say("/undo")).toMatch(/^Undid "Second.": a, b, made\nLeft, as someone after pi was killed .*: c\n/);
    expect(contents(pi, "first", "a", "b", "c", "made")).toEqual(["new", "old", "old", "mine", null]);
    expect(await say("/redo")).toMatch(/^Redid "Second.": a, b, made\n/);
    expect(await say("/workers undo w2")).toMatch(/^Undid w2: a, b, made\n/);
    expect(await say("/undo")).toMatch(/^Undid "First.": first\n/);
    expect(readdirSync(join(pi.agentDir, "snapshots/journals"))).toEqual([]);
  });

  test("a kill in the first prompt, under a worker's command and the trunk's own, leaves both undoable", async () => {
    const pi = await setUp(host, {
      git: true,
      script: play({
        trunk: [
          spawn("write", "Do", { background: true }),
          () => signalled(pi, "one").then(() => bash(`touch shared ../two; ${waitFor("../killed")}`)),
        ],
        w1: [write("own"), bash(`touch ../one; ${waitFor("../killed")}`)],
      }),
    });
    const killed = converse(pi);
    await killed.say("/orchestrator light");
    await killed.say("Go.");
    await signalled(pi, "two");
    killed.child.kill("SIGKILL");
    await killed.child;
    writeFiles(pi.root, { killed: "" });

    const { say } = converse(pi, ["--continue"]);
    expect(await say("/workers undo w1")).toMatch(/^Undid w1: own\nLeft, as the main session may .*: shared/);
    expect(await say("/undo")).toMatch(/^Undid "Go.": shared/);
    expect(pi.git("status", "--porcelain")).toBe("");
  });

  test("what a pi under --no-session writes during our command is left, and that pi keeps no copy", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { ".gitignore": ".env" },
      script: play({
        trunk: [spawn("write", "Ours"), spawn("write", "Theirs")],
        w1: [
          bash(`touch ours ../running; ${waitFor("../over")}`),
          together(write("theirs"), edit(".env", "secret", "x")),
        ],
      }),
    });
    const { prompt, say } = converse(pi);
    const ours = prompt("Go.");
    await signalled(pi, "running");
    // Made only now, so that the first pi has no copy of it.
    writeFiles(pi.cwd, { ".env": "KEY=secret" });
    await pi.run("--no-session", "Other.");
    writeFiles(pi.root, { over: "" });
    await ours;

    expect(await say("/undo")).toMatch(/^Undid "Go.": ours\nLeft, as another pi may have changed them: .env, theirs/);
    expect(contents(pi, "ours", "theirs", ".env")).toEqual([null, "new", "KEY=x"]);
    const stored = readdirSync(pi.agentDir, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
    expect(stored).not.toEqual([]);
    expect(stored.filter((one) => readFileSync(join(one.parentPath, one.name)).includes("KEY=secret"))).toEqual([]);
  });

  test("it leaves what a pull brought, unstages, names a commit, and waits for the right git branch", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: "old\n", b: "old\n" },
      script: onePerPrompt(
        [bash("git pull -q ../upstream main"), edit("a", "old", "new")],
        [together(edit("a", "old", "new"), write("added")), bash("git add -A")],
        [edit("b", "old", "new")],
        [bash("git switch -qc feature && git commit -qam feature")],
      ),
    });
    pi.git("clone", ".", "../upstream");
    writeFiles(pi.root, { "upstream/pulled": "theirs" });
    for (const command of ["add pulled", "commit -m pulled"]) pi.git("-C", "../upstream", ...command.split(" "));
    const { prompt, say } = converse(pi);

    await prompt("Pull.");
    expect(await say("/undo")).toMatch(/^Undid "Pull.": a\nWhat only a pull or a checkout changed stays/);
    expect(contents(pi, "pulled", "a")).toEqual(["theirs", "old\n"]);

    await prompt("Stage.");
    expect(await say("/undo")).toContain("unstaged");
    expect(pi.git("status", "--porcelain")).toBe("");
    await say("/redo");
    expect(pi.git("status", "--porcelain")).toBe("M  a\nA  added");
    await say("/undo");

    await prompt("Change.");
    await prompt("Commit this.");
    const commit = pi.git("rev-parse", "--short", "HEAD");
    pi.git("switch", "main");
    expect(await say("/undo")).toMatch(/^Cannot undo "Change.": no file can be changed.*: b\n.*\/undo skip$/s);
    pi.git("switch", "feature");
    expect(await say("/undo")).toMatch(new RegExp(`^Undid "Change.": b\n.*committed.*the commit stays: ${commit}`));
    expect([pi.read("b"), pi.git("show", "HEAD:b")]).toEqual(["old\n", "new"]);
  });

  test("the plan's steps follow undo and redo, and /undo skip leaves a prompt that is in conflict", async () => {
    const finish = (step) => call("task", { action: "update", step, status: "done" });
    const list = [call("task", { action: "list" }), "Listed."];
    const pi = await setUp(host, {
      script: play({
        trunk: [
          ...[call("task", { action: "plan", steps: ["A", "B"] }), spawn("write", "A"), finish(1), "Told."],
          ...[spawn("write", "B", { background: true }), "Started.", "Told."],
          ...[list, list, list].flat(),
        ],
        w1: [write("a")],
        w2: [() => signalled(pi, "started").then(() => write("b")), finish(2)],
      }),
    });
    const { prompt, say, finishedRuns } = converse(pi);
    async function plan() {
      await prompt("List.");
      return pi.results().at(-1).text;
    }
    await prompt("One.");
    await prompt("Two.");
    writeFiles(pi.root, { started: "" });
    await until(() => finishedRuns() === 3);
    expect(await plan()).toBe("1. [done] A\n2. [done] B");
    for (const command of ["/undo", "/undo", "/redo", "/redo", "/undo"]) await say(command);
    expect(await plan()).toBe("1. [done] A\n2. [pending] B");

    await say("/redo");
    writeFiles(pi.cwd, { b: "mine" });
    for (const _ of [1, 2]) expect(await say("/undo")).toMatch(/^Cannot undo "Two.".*have changed since: b/s);
    expect(await say("/undo skip")).toContain("Left, as you chose: b");
    expect(await say("/undo")).toMatch(/^Undid "One.": a/);
    expect([await plan(), pi.read("b")]).toEqual(["1. [pending] A\n2. [done] B", "mine"]);
  });

  test("a store that cannot be written is reported at the first change, and the work goes on", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: "old" },
      agent: { snapshots: "a file, where the folder should be" },
      script: onePerPrompt([edit("a", "old", "new"), bash("touch made")]),
    });
    const { prompt, say, notices } = converse(pi);
    await prompt("Go.");
    expect(notices().filter((text) => text.includes("its store cannot be written"))).toHaveLength(1);
    expect(contents(pi, "a", "made")).toEqual(["new", ""]);
    expect(await say("/undo")).toMatch(/Left, as no copy could be kept.*: a/);
  });
});
