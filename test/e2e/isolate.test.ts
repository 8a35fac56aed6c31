import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const write = (path, content) => call("write", { path, content });
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const isolated = (task, kind = "write") => spawn(kind, task, { isolate: true });
const changed = (text) => /^Changed: (.*)$/m.exec(text)?.[1].split(", ").sort();
const branchIn = (text) => /pi\/w\d+-\w+/.exec(text)?.[0];
const leftovers = (pi) => [pi.git("branch", "--list", "pi/*"), ...readdirSync(join(pi.agentDir, "worktrees"))].join("");
const runCommandIn = (pi, text) =>
  execaSync("sh", ["-c", /`(git .*?)`/.exec(text)[1]], { env: pi.env, extendEnv: false });
const LINES = "1\n2\n3\n4\n5\n6\n7\n";

const GATE = `export default (pi) => pi.on("tool_call", ({ input }) =>
  input.content === "denied" ? { block: true, reason: "The gate says no." } : undefined);`;

describe.each(ANY_HOST)("isolated workers on the $name host", (host) => {
  test("work is merged into the user's files, or kept on a branch from which the worker resumes", async () => {
    const userSaves = (files, step) => () => {
      writeFiles(pi.cwd, files);
      return step;
    };
    const seen = {};
    const pi = await setUp(host, {
      git: true,
      files: { a: LINES, b: "b\n", gone: "x", "AGENTS.md": "Mind the gap.", ".gitignore": ".pi\n*.env\n" },
      agent: { "tools.json": { mainExtra: ["+spawn_full_sub_agent"] } },
      script: play({
        trunk: [
          together(isolated("One"), isolated("Two")),
          isolated("Three"),
          () => {
            Object.assign(seen, { b: pi.read("b"), extra: existsSync(join(pi.cwd, "extra")) });
            seen.branch = pi.git("show", "--format=", "--name-only", branchIn(pi.results().at(-1).text));
            return spawn("write", "Only look", { resume: "w3" });
          },
          spawn("write", "Resolve it", { resume: "w3" }),
          isolated("Four", "full"),
          isolated("Six"),
        ],
        w1: [
          () => together(edit(join(pi.cwd, "a"), "1", "one"), write("no", "denied"), write("my.env", "kept")),
          () => {
            seen.early = pi.read("a");
            return bash("cat staged untracked; rm gone; printf '\\0\\377' > bin; chmod +x bin; touch built.env");
          },
          userSaves({ a: LINES.replace("4", "four") }, bash("git add bin; git commit -qm x")),
        ],
        w2: [() => until(() => pi.requests("w1")[3]).then(() => edit("a", "7", "seven"))],
        w3: [
          userSaves({ b: "user\n" }, together(write("b", "worker\n"), write("extra", "x"))),
          "Done.",
          bash("cat b"),
          "Looked.",
          write("b", "both\n"),
        ],
        w4: [isolated("Five"), bash("cat nested")],
        w5: [() => write(join(pi.cwd, "nested"), "from five")],
        w6: [write("half", "x"), { text: " " }],
      }),
    });
    writeFiles(pi.cwd, {
      staged: "S",
      untracked: "U",
      ".pi/extensions/gate.ts": GATE,
      ".pi/APPEND_SYSTEM.md": "Rhyme.",
    });
    pi.git("add", "staged");
    const state = () => [pi.git("rev-parse", "HEAD"), pi.git("ls-files", "--stage"), pi.git("stash", "list")];
    const before = state();
    await pi.run(...(host.name === "new" ? ["--approve"] : []), "Go.");
    const [one, two, conflict, unresolved, resolved, nested, failed] = pi.results();

    expect(seen).toEqual({ early: LINES, b: "user\n", extra: false, branch: "b\nextra" });
    expect(state()).toEqual(before);
    expect(pi.read("a")).toBe("one\n2\n3\nfour\n5\n6\nseven\n");
    expect([one, two].map(({ text }) => changed(text))).toEqual([["a", "bin", "gone", "my.env"], ["a"]]);
    expect([...readFileSync(join(pi.cwd, "bin")), statSync(join(pi.cwd, "bin")).mode & 0o100]).toEqual([0, 255, 64]);
    expect(pi.results("w1").map(({ text }) => text)).toEqual(expect.arrayContaining(["The gate says no.", "SU"]));
    const prompt = pi.requests("w1")[0].system;
    expect(prompt.match(/Mind the gap|Rhyme|own git clone/g).sort()).toEqual([
      "Mind the gap",
      "Rhyme",
      "own git clone",
    ]);

    for (const { text, isError } of [conflict, unresolved]) {
      expect([isError, changed(text)]).toEqual([true, undefined]);
      expect(text).toMatch(/w3 failed: conflict in b .*Nothing was applied/s);
    }
    expect(pi.results("w3").map(({ text }) => text)).toContainEqual(expect.stringMatching(/<<<.*user.*worker/s));
    expect([changed(resolved.text), pi.read("b")]).toEqual([["b", "extra"], "both\n"]);
    const { details } = messagesOf(readSession(pi.agentDir).trunk, "toolResult")[4];
    const [{ before: old, after }] = details.fileLog.changes;
    expect([old, after].map(pi.readKept)).toEqual(["user\n", "both\n"]);

    expect([changed(nested.text), pi.results("w4")[1].text]).toEqual([["nested"], "from five"]);
    expect([existsSync(join(pi.cwd, "half")), pi.git("show", `${branchIn(failed.text)}:half`)]).toEqual([false, "x"]);
    // The first holds the commit that w1 made.
    expect(leftovers(pi).split(/\s+/).filter(Boolean)).toEqual([
      expect.stringMatching(/^pi\/w1-/),
      branchIn(failed.text),
    ]);
  });

  test("its stash, branches and settings are its own, and its commits never hold the user's line", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: LINES, b: "b\n" },
      script: play({
        trunk: [isolated("One"), isolated("Two")],
        w1: [
          bash("git stash; git stash pop; git stash clear; git branch -D topic; git config alias.x status; git gc -q"),
          bash("sed -i s/2/two/ a && git commit -qam two"),
          bash("echo later > aside && git stash -u"),
        ],
        w2: [bash("sed -i s/mine/ours/ a && git commit -qam ours")],
      }),
    });
    writeFiles(pi.cwd, { b: "stashed\n" });
    pi.git("stash");
    pi.git("branch", "topic");
    writeFiles(pi.cwd, { a: LINES.replace("3", "mine") });
    const state = () => [pi.git("stash", "list"), pi.git("rev-parse", "HEAD", "topic"), pi.read(".git/config")];
    const before = state();
    await pi.run("Go.");
    const [beside, onTop] = pi.results().map(({ text }) => text);

    expect(pi.results("w1")[0].text).toContain("No stash entries");
    expect([state(), pi.read("b")]).toEqual([before, "b\n"]);
    expect(pi.read("a")).toBe("1\ntwo\nours\n4\n5\n6\n7\n");
    const branch = /Its commits are on git branch (\S+)/.exec(beside)[1];
    expect(pi.git("show", `${branch}:a`)).toBe("1\ntwo\n3\n4\n5\n6\n7");
    expect(pi.git("log", "--format=%s", `HEAD..${branch}`)).toBe("two");
    expect(onTop).toContain("could not go on a branch");
    expect(pi.git("cat-file", "--batch", "--batch-all-objects")).not.toMatch(/mine|ours/);
    runCommandIn(pi, /It left a stash.*/.exec(beside)[0]);
    expect(pi.read("aside")).toBe("later\n");
  });

  test("what its commands change in the user's folder is listed, and undone", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: "a\n" },
      script: play({
        trunk: [isolated("One")],
        w1: [() => bash(`touch inside; cd '${pi.cwd}' && echo x > stray && echo y >> a`)],
      }),
    });
    await pi.run("Go.", "/undo");
    expect(changed(pi.results()[0].text)).toEqual(["a", "inside", "stray"]);
    expect([pi.read("a"), pi.git("status", "--short")]).toEqual(["a\n", ""]);
  });

  test("under --no-session, the footer's command applies work that no branch may hold", async () => {
    const pi = await setUp(host, {
      git: true,
      files: { a: LINES, gone: "x" },
      script: play({
        trunk: [isolated("One")],
        w1: [bash("sed -i s/mine/ours/ a; echo more >> notes; rm gone; printf '\\0' > 'b in'"), { text: " " }],
      }),
    });
    writeFiles(pi.cwd, { a: `${LINES}mine\n`, notes: "private\n" });
    await pi.run("--no-session", "Go.");
    expect([pi.read("notes"), leftovers(pi)]).toEqual(["private\n", ""]);
    runCommandIn(pi, pi.results()[0].text);
    expect(["a", "notes", "b in"].map(pi.read)).toEqual([`${LINES}ours\n`, "private\nmore\n", "\0"]);
    expect(existsSync(join(pi.cwd, "gone"))).toBe(false);
  });

  test("it needs git but no commit, and its work outlives kill -9", async () => {
    const pi = await setUp(host, {
      files: { a: "a" },
      script: play({
        trunk: [
          isolated("One"),
          () => {
            pi.git("init");
            rmSync(join(pi.env.HOME, ".gitconfig"));
            return isolated("Two");
          },
          spawn("write", "Go on", { resume: "w2" }),
        ],
        w2: [bash("cp a b"), () => new Promise(() => first.kill("SIGKILL")), bash("cp b c")],
      }),
    });
    const first = pi.run("Go.");
    await first;
    expect(pi.results()[0].text).toMatch(/w1 failed: isolate needs .*git/);
    expect(pi.requests("w1")).toEqual([]);
    const folder = join(pi.agentDir, "worktrees", readdirSync(join(pi.agentDir, "worktrees"))[0]);
    expect([folder, pi.cwd].map((dir) => existsSync(join(dir, "b")))).toEqual([true, false]);

    await pi.run("--continue", "Again.");
    expect([pi.read("b"), pi.read("c"), leftovers(pi)]).toEqual(["a", "a", ""]);
  });
});
