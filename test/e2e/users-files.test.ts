// The user's own files, beside scripts, commits and undo.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const LINES = "1\n2\n3\n4\n5\n";
const isolated = () => spawn("write", "Do", { isolate: true });
const write = (path, content) => call("write", { path, content });

describe.each(ANY_HOST)("on the $name host", (host) => {
  test("an isolated worker's scripts and commits take its own work, and none of the user's", async () => {
    const pi = await setUp(host, {
      git: true,
      files: {
        "clean.sh": "git clean -fdX",
        "elsewhere.sh": "cd $(mktemp -d) && git init -q && git checkout -qb x && rm -rf $PWD",
        a: LINES,
        "src/b": LINES,
      },
      script: play({
        trunk: [isolated()],
        w1: [
          bash("rm o?d; sh elsewhere.sh"),
          bash("mv todo aside"),
          bash("mv aside todo"),
          bash("sh clean.sh"),
          bash("git switch -qc feat && sed -i s/1/one/ a && git commit -qam a"),
          bash("git mv src lib"),
          bash("git clean -fdx"),
          bash("git add -A && git commit -qm lib"),
        ],
      }),
    });
    writeFiles(pi.cwd, { a: `${LINES}mine\n`, "src/b": `${LINES}mine\n`, "src/notes": "mine", todo: "mine", old: "" });
    await pi.run("Go.");

    expect(["todo", "lib/notes", "a"].map(pi.read)).toEqual(["mine", "mine", "one\n2\n3\n4\n5\nmine\n"]);
    expect(["old", "src/notes"].filter((path) => existsSync(join(pi.cwd, path)))).toEqual([]);
    // It moved the user's uncommitted work, so its commits cannot do without that.
    expect(pi.results()[0].text).toContain("could not go on a branch");
    expect(pi.git("cat-file", "--batch", "--batch-all-objects")).not.toContain("mine");
  });

  test("work that is not applied keeps a repository that it made, and puts no untracked file of the user's in git", async () => {
    const clash = () => {
      writeFiles(pi.cwd, { a: "user" });
      return write("a", "worker");
    };
    const pi = await setUp(host, {
      git: true,
      files: { a: "a", "pkg/b": "b" },
      script: play({
        trunk: [isolated(), isolated()],
        w1: [bash("cd pkg && git init -q")],
        w2: [bash("echo more >> private"), clash],
      }),
    });
    writeFiles(pi.cwd, { private: "hush\n" });
    await pi.run("Go.");

    const [inner, unapplied] = pi.results().map(({ text }) => text);
    expect(existsSync(join(/The work is in (.*)\./.exec(inner)[1], "pkg/.git"))).toBe(true);
    const keptIn = /The work is in (\S+): resume/.exec(unapplied)[1];
    expect(pi.git("cat-file", "--batch", "--batch-all-objects")).not.toContain("hush");
    expect(pi.read(relative(pi.cwd, join(keptIn, "private")))).toBe("hush\nmore\n");
  });

  test("a resumed isolated worker applies the ignored file that it wrote before", async () => {
    const clash = () => {
      writeFiles(pi.cwd, { a: "user" });
      return bash("echo worker > a");
    };
    const pi = await setUp(host, {
      git: true,
      files: { a: "a", ".gitignore": "local" },
      script: play({
        trunk: [spawn("write", "Do", { isolate: true }), spawn("write", "Finish", { resume: "w1" })],
        w1: [call("write", { path: "local", content: "x" }), clash, "Made.", bash("echo both > a")],
      }),
    });
    await pi.run("Go.");

    expect(["a", "local"].map(pi.read)).toEqual(["both\n", "x"]);
  });

  test("/undo follows a formatter's last newline, and a large file within a 512 MB heap", async () => {
    const rows = "1,2\n".repeat(10_000_000);
    const pi = await setUp(host, {
      git: true,
      files: { "format.sh": "for f in *.js; do echo >> $f; done", rows },
      env: { NODE_OPTIONS: "--max-old-space-size=512" },
      script: play({
        trunk: [spawn("write", "Make"), spawn("write", "Format")],
        w1: [write("new.js", "a")],
        w2: [bash("sh format.sh; sed -i 1d rows")],
      }),
    });
    await pi.run("Go.", "/undo");

    expect(pi.results()[1].text).toContain("Changed: rows, new.js");
    expect([existsSync(join(pi.cwd, "new.js")), pi.read("rows") === rows]).toEqual([false, true]);
  });

  test("in the home folder, /undo does not pass over a prompt whose commands it could not follow", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("write", "Good"), "Made.", spawn("write", "Bad")],
        w1: [write("good", "x")],
        w2: [bash("echo broken > a")],
      }),
    });
    pi.env.HOME = pi.cwd;
    const { stdout } = await pi.run("Good.", "Bad.", "/undo");

    expect(stdout).toMatch(/No file was touched.*"Bad\.".*not followed in the home folder/s);
    expect(pi.read("good")).toBe("x");
  });
});
