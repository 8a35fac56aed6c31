// The user directs: /plan, /run, /diff, /review, and a worker's question.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const write = (path, content = "new\n") => call("write", { path, content });
const ask = () => call("ask_user", { question: "Which colour?", options: ["red", "blue"] });
const has = (pi, path) => existsSync(join(pi.cwd, path));

describe.each(HOSTS)("on the $name host", (host) => {
  test("/run, /diff and /review make no trunk request, and the trunk knows of them afterwards", async () => {
    const pi = await setUp(host, {
      onOwnNode: true,
      git: true,
      files: { a: "one\n", mine: "old\n", ".gitignore": "local" },
      script: play({
        w1: [
          together(write("a", "two\n"), write("local", "HUSH"), write(".env", "HUSH")),
          "TRANSCRIPT of a.",
          write("b"),
          "Made b.",
        ],
        w2: ["1. a:1 is wrong."],
      }),
    });
    writeFiles(pi.cwd, { mine: "UNCOMMITTED\n" });
    const { stdout } = await pi.run("/run Change a", "/run w1 Add b", "/diff", "/diff last", "/review the names");

    expect(pi.requests()).toEqual([]);
    expect(stdout).toMatch(
      /-one\n\+two\n.*b\/b.*by name only.*: \.env, local\ndiff --git a\/b b\/b.*1\. a:1 is wrong\.$/s,
    );
    const review = pi.requests("w2")[0];
    expect(review.text).toMatch(/Focus: the names.*Change a.*Add b.*\+two/s);
    expect([stdout, review.text].join()).not.toMatch(/HUSH|UNCOMMITTED/);
    expect([review.text.includes("TRANSCRIPT"), review.tools.includes("write")]).toEqual([false, false]);

    await pi.run("--continue", "/undo", "And now?");
    expect([has(pi, "b"), pi.read("a")]).toEqual([false, "two\n"]);
    expect(pi.requests()[0].text).toMatch(/Change a.*TRANSCRIPT of a.*a:1 is wrong/s);
    expect(pi.requests()[0].text).not.toContain("+two");
  });

  test("nothing writes while planning, through a restart, and the approved plan reaches a fresh worker", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [
          write("by-trunk"),
          spawn("write", "Plan it", { final: true }),
          "1. Write late.",
          spawn("write", "Go", { final: true, mode: "fresh" }),
        ],
        w1: [write("early"), "1. Write late."],
        w2: [write("late")],
      }),
    });
    await pi.run("/orchestrator light", "/plan Add a file");
    expect([has(pi, "by-trunk"), has(pi, "early")]).toEqual([false, false]);
    expect(pi.requests("w1")[0].text).toContain("The user is planning");

    await pi.run("--continue", "/plan go");
    expect(has(pi, "late")).toBe(true);
    expect(pi.requests("w2")[0].text).toContain("The plan that the user approved\n1. Write late.");
  });

  test("a question is answered in a picker within the round or, with no one there, by the next prompt", async () => {
    const sessions = { trunk: [spawn("write", "Paint", { final: true })], w1: [ask(), write("a"), "Painted."] };
    const asked = await setUp(host, { script: play(sessions) });
    const rpc = startRpc(asked, [], (dialog) => ({ value: dialog.options[1] }));
    await rpc.prompt("Paint.");
    expect(asked.results("w1")[0].text).toBe("The user answered: blue");

    const alone = await setUp(host, { script: play(sessions) });
    expect((await alone.run("Paint.")).stdout).toBe("Which colour?\n1. red\n2. blue");
    expect((await alone.run("--continue", "Green.")).stdout).toBe("Painted.");
    expect([alone.requests().length, alone.requests("w1").length]).toEqual([1, 3]);
    expect(alone.requests("w1")[1].text).toMatch(/Which colour.*Green\./s);
  });

  test("/run answers a side question while other work runs, and a background worker's question waits", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("write", "Long", { final: true })],
        w1: [
          () =>
            until(() => rpc.notices().find((text) => text.includes("It is blue."))).then(() => ({
              text: "Long done.",
            })),
        ],
        w2: [ask(), "It is blue."],
      }),
    });
    const rpc = startRpc(pi);
    const done = rpc.prompt("Go.");
    await until(() => pi.requests("w1")[0]);
    await rpc.command("/run read What colour?");
    await until(() => rpc.events.find(({ question }) => question?.includes("Which colour?")));
    await rpc.command("/run w2 blue");
    await done;
    expect([pi.results("w2")[0].text, pi.requests().length]).toEqual(["The user answered: blue", 1]);
    expect(rpc.events.filter(({ method }) => method === "select")).toEqual([]);
  });
});
