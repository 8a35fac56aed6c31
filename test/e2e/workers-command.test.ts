import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });

describe.each(ANY_HOST)("/workers on the $name host", (host) => {
  test("lists, reads, messages, stops, jumps and undoes, while the trunk is busy and after a restart", async () => {
    let release: (reply) => void;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const pi = await setUp(host, {
      git: true,
      files: { a: "1\n2\n3\n4\n5\n6\n", b: "b\n" },
      models: [model("main"), model("small", 1)],
      agent: { "model-routing.json": { low: "scripted/small" }, "subagent.json": { limits: { parallel: 2 } } },
      script: play({
        trunk: [
          spawn("write", "修改 a", { tier: "low" }),
          together(spawn("write", "Hold a"), spawn("read", "Stall"), spawn("read", "Wait")),
        ],
        w1: [edit("a", "1", "one"), "Changed \u001b[2J.", bash("mv b c"), "Moved."],
        w2: [edit("a", "6", "six"), () => held],
        w3: [{ fault: "stall" }],
      }),
    });
    const rpc = startRpc(pi);
    async function workers(args = "") {
      const before = rpc.notices().length;
      await rpc.command(`/workers ${args}`);
      return until(() => rpc.notices()[before]);
    }

    expect(await workers()).toBe("This session has no workers yet.");
    const run = rpc.prompt("Go.");
    await until(() => pi.requests("w2").length === 2 && pi.requests("w3").length === 1);
    expect(await workers()).toMatch(
      /^w1 +write done .*修改 a\nw2 +write running.*\nw3 +read +running.*\nw4 +read +queued/,
    );
    expect(await workers("W1")).toMatch(/Task: 修改 a\nBriefing: .*\n→ edit a.*Changed ␛\[2J.\n\[done\]$/s);
    expect(await workers("w9")).toBe("This session has no worker w9.");
    expect(await workers("stop w2 w3")).toMatch(/^Use /);
    expect(await workers("send w2")).toMatch(/empty/);
    expect(await workers("jump w1")).toMatch(/still running/);
    expect(await workers("undo w2")).toMatch(/still running/);
    expect(await workers("undo w1")).toMatch(/^Undid w1: a\n/);
    expect(pi.read("a")).toBe("1\n2\n3\n4\n5\nsix\n");
    await workers("send w2 Mind the tests");
    expect(await workers("stop w3")).toBe("Stopped w3.");
    release({ text: "Nearly." });
    await run;
    expect(pi.requests("w2")[2].text).toContain("The user says: Mind the tests");
    expect(pi.requests()).toHaveLength(3);
    expect(pi.requests()[2].text).toContain("The user told w2 directly: Mind the tests");
    expect(await workers()).toMatch(/w2 +write done.*\nw3 +read +stopped.*\nw4 +read +done/);

    expect(await workers("send w1 Now move b")).toBe("w1 goes on, in the background.");
    await until(() => rpc.finishedRuns() === 2);
    expect(pi.requests("w1").map(({ model }) => model)).toEqual(Array(4).fill("small"));
    expect(pi.requests()[3].text).toMatch(/The user told w1 directly: Now move b.*Moved\./s);
    expect(messagesOf(readSession(pi.agentDir).branch("w1"), "assistant")).toHaveLength(4);
    await rpc.quit();

    writeFileSync(join(pi.cwd, "a"), pi.read("a").replace("six", "mine"));
    const { stdout, stderr } = await pi.run(
      "--continue",
      "/workers undo w2",
      "/workers undo w1",
      "/workers undo w1",
      "/workers send w4 And?",
      "Next.",
    );
    expect(stdout).toContain("Undid w1: b, c");
    expect(stdout).toContain("[w4 done");
    expect(stderr).toContain("Cannot undo w2: no file can be changed.\nLeft, as those lines have changed since: a");
    expect(stderr).toContain("Cannot undo w1: it is already undone");
    expect([pi.read("a"), pi.git("status", "--porcelain")]).toEqual(["1\n2\n3\n4\n5\nmine\n", " M a"]);
    expect(pi.requests()).toHaveLength(5);
    expect(pi.requests()[4].text).toMatch(/The user undid w1's changes to: b, c.*told w4 directly: And\?/s);

    const visit = await pi.run("--continue", "/workers", "/workers send w1 Again", "/workers jump w2", "Why?");
    expect(pi.requests("w1")[4].text).toContain("The user has undone your changes");
    expect(visit.stdout).toMatch(/w1 +write undone/);
    expect(pi.provider.requests.at(-1).text).toMatch(/Task for w2.*Nearly\..*Why\?$/s);
  });
});
