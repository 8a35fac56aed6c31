// The project's check, and the ladder that follows its failure.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { model } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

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
    expect(pi.requests("w1")[0].text).toContain(`you need not run it: ${CHECK}`);
    expect(
      pi
        .requests()
        .at(-1)
        .text.match(/Check passed: sh check/g),
    ).toHaveLength(2);
    expect(stderr).toBe("w1: Changed: answer\nw2: Changed: answer");
  });

  test("a failure goes back twice, then to a fresh worker one tier up, and one /undo takes it all back", async () => {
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
  });

  test("a retry that changes nothing ends the ladder, and later prompts only report until it has passed", async () => {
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
  });

  test("parallel workers get one check, an isolated worker's runs in the user's folder, and a gate can block it", async () => {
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
  });
});
