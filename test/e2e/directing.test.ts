import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const background = (task, isolate?) => spawn("write", task, { background: true, isolate });
const count = (text, part) => text.split(part).length - 1;

/** A response that waits until the test lets it go. */
function held(reply) {
  const gate = { isOpen: false, step: () => until(() => gate.isOpen).then(() => reply) };
  return gate;
}

describe.each(HOSTS)("directing workers on the $name host", (host) => {
  testOnce(host)("steering reaches running and queued workers and then the trunk, and a follow-up waits", async () => {
    const [spawning, working] = [held(together(spawn("write", "A"), spawn("write", "B"))), held(bash("true"))];
    const pi = await setUp(host, {
      agent: { "subagent.json": { limits: { parallel: 1 } } },
      script: play({ trunk: [spawning.step, spawn("read", "C")], w1: [working.step] }),
    });
    const rpc = startRpc(pi);
    const run = rpc.prompt("Go.");
    await until(() => pi.requests()[0]);
    await rpc.send("steer", { message: "Early word" });
    spawning.isOpen = true;
    await until(() => pi.requests("w1")[0]);
    await rpc.send("prompt", { message: "Stop, wrong file", streamingBehavior: "steer" });
    await rpc.send("prompt", { message: "Afterwards, rest", streamingBehavior: "followUp" });
    working.isOpen = true;
    await run;

    expect(pi.requests("w1")[0].text).toContain("The user says: Early word");
    // The trunk has read only the first of the two messages when it spawns w3.
    for (const { text } of [pi.requests("w1")[1], pi.requests("w2")[0], pi.requests("w3")[0]]) {
      expect([count(text, "Early word"), count(text, "Stop, wrong file"), count(text, "Afterwards")]).toEqual([
        1, 1, 0,
      ]);
    }
    expect(pi.results()[0].text).toContain(`As it worked, it read the user's "Stop, wrong file".`);
    expect(pi.requests().at(-1).text).toMatch(/w2 done.*Early word.*Stop, wrong file.*Afterwards, rest/s);
  });

  testOnce(host)(
    "a worker resumes with its history and kind, after a restart and a fork, and is billed once",
    async () => {
      const resume = (kind, task, options = {}) => spawn(kind, task, { resume: "w1", ...options });
      const usage = { input_tokens: 100_000, output_tokens: 0 };
      const pi = await setUp(host, {
        models: [model("main", 5, { reasoning: true }), model("small", 1, { reasoning: true })],
        agent: { "model-routing.json": { low: "scripted/small", medium: "scripted/main", high: "scripted/main" } },
        script: play({
          trunk: [
            together(spawn("read", "Look", { tier: "low" }), spawn("write", "Edit")),
            together(
              resume("write", "The blue one"),
              resume("read", "Twice"),
              resume("read", "Why?", { resume: "W2" }),
            ),
            resume("read", "Who?", { resume: "w9" }),
            "First done.",
            resume("read", "Think harder", { tier: "high" }),
            "Second done.",
            "Third done.",
            resume("read", "In the fork"),
            "Fourth done.",
            resume("read", "Lost"),
          ],
          w1: [bash("echo first$((1))"), "Which one?", { thinking: "Hm.", text: "Blue it is.", usage }, "Thought."],
        }),
      });
      await pi.run("Original request.");
      const rpc = startRpc(pi, ["--continue"]);
      await rpc.prompt("Never use red.");
      await rpc.command("/cost json");
      await rpc.prompt("Fork here.");
      const original = readSession(pi.agentDir);
      await rpc.send("fork", { entryId: (await rpc.send("get_fork_messages")).messages.at(-1).entryId });
      await rpc.prompt("Go on.");
      rmSync(original.file);
      await rpc.prompt("Go on.");
      await rpc.command("/cost json");

      const w1 = pi.requests("w1");
      expect(w1.map((request) => request.model)).toEqual(["small", "small", "small", "main", "main"]);
      expect(findBreaks(w1.slice(0, 3))).toEqual([]);
      expect(w1[2].tools).not.toContain("edit");
      expect(w1[4].text).toMatch(
        /Original.*Look.*first1.*Which one.*Blue it is.*Never use red.*harder.*Thought.*In the fork$/s,
      );
      expect(messagesOf(original.branch("w1"), "assistant")).toHaveLength(4);
      const starts = original.branch("w1").filter(({ customType }) => customType === "subagent-task");
      expect(original.branch("w1").find(({ id }) => id === starts[1].parentId).customType).toBe("subagent-end");
      expect(
        pi
          .results()
          .slice(2)
          .map(({ text }) => text),
      ).toEqual([
        expect.stringMatching(
          /^Blue it is.\n\n\[w1 done \| scripted\/small \| 1 step \| \$0.100\]\nw1 is a read worker/,
        ),
        "w1 is still running. Wait for its report.",
        "w2 keeps its kind. Resume it with spawn_write_sub_agent.",
        expect.stringMatching(/no worker "w9".*w1/),
        expect.stringContaining("Thought."),
        expect.stringContaining("[w1 done"),
        expect.stringContaining("forked from, and that is gone"),
      ]);
      const { workers } = JSON.parse(rpc.notices().at(-1));
      const [{ cost: dollars }, ...twins] = workers.filter(({ id }) => id === "w1");
      expect(twins).toEqual([]);
      expect(dollars).toBeGreaterThan(0.1);
      expect(dollars).toBeLessThan(0.2);
      // The second prompt pays for its own two requests, and for the round that it started.
      const { prompts } = JSON.parse(rpc.notices().find((text) => text.startsWith("{")));
      expect(prompts[1].requests).toBe(3);
    },
  );

  test("a background report comes once and wakes the trunk, with the same prompt; Esc leaves it running", async () => {
    const working = held({ text: "Nearly." });
    const pi = await setUp(host, {
      // RPC has no /tree.
      agent: {
        "extensions/go.ts": `export default (pi) =>
          pi.registerCommand("go", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });`,
      },
      script: play({
        trunk: [
          background("Slow"),
          "Started.",
          "Chatting.",
          "Noted.",
          background("Endless"),
          "Started.",
          { fault: "stall" },
        ],
        w1: [bash("true"), working.step, "Slow result."],
        w2: [bash("sleep 100"), { fault: "stall" }],
      }),
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    await rpc.prompt("Meanwhile?");
    expect(pi.results()[0].text).toContain("w1 runs in the background");
    // A look at a branch stops nothing, and what is for the trunk waits until the user is back.
    await until(() => pi.requests("w1")[1]);
    const session = readSession(pi.agentDir);
    await rpc.command(`/go ${session.branch("w1").findLast(({ message }) => message).id}`);
    await rpc.command("/workers send w1 Hurry");
    working.isOpen = true;
    await until(() => rpc.events.some(({ worker, status }) => worker === "w1" && status === "done"));
    await rpc.command(`/go ${session.trunk.findLast(({ message }) => message).id}`);
    await until(() => rpc.finishedRuns() === 3);
    expect(pi.requests()[3].text).toMatch(/Chatting.\n.*Hurry\n# Report of w1.*\nSlow result.\n\n\[w1 done/);

    await rpc.prompt("Another.");
    const stalled = rpc.prompt("Stall.");
    await until(() => pi.requests()[6] && pi.requests("w2")[0]);
    await rpc.send("abort");
    await stalled;
    await rpc.command("/workers");
    expect(rpc.notices().at(-1)).toMatch(/w2 +\w+ +running/);
    await rpc.command("/workers stop w2");
    await until(() => readSession(pi.agentDir).trunk.filter(({ customType }) => customType === "subagent-report")[1]);
    await rpc.prompt("Last.");
    expect(pi.requests()).toHaveLength(8);
    expect(findBreaks(pi.requests())).toEqual([]);
    const { text } = pi.requests()[7];
    expect([count(text, "Slow result."), count(text, "[w2 stopped: by the user")]).toEqual([1, 1]);

    // A round that the user started is reported after a kill too, and a fork gets the report that its parent had.
    await rpc.command("/workers send w2 Again");
    await until(() => pi.requests("w2")[1]);
    rpc.child.kill("SIGKILL");
    await rpc.child;
    const again = startRpc(pi, ["--continue"]);
    await again.prompt("And?");
    expect(pi.requests()[8].text).toContain("[w2 stopped: its session ended first");
    await again.send("fork", { entryId: (await again.send("get_fork_messages")).messages[1].entryId });
    await again.prompt("Forked.");
    expect(pi.requests()[9].text).toMatch(/Started.\n# Report of w1.*\nSlow result.\n\n\[w1 done/);
  });

  test("pi -p waits for background workers, and one that was killed is reported at the next start", async () => {
    const afterTrunk = (requests, reply) => () => until(() => pi.requests()[requests]).then(() => reply);
    const pi = await setUp(host, {
      git: true,
      script: play({
        trunk: [
          together(background("A"), background("B")),
          "Started.",
          "One.",
          "Both.",
          background("C", true),
          "Started.",
        ],
        w1: [afterTrunk(1, call("scratchpad", { action: "set", key: "k", value: "v" })), "A done."],
        w2: [afterTrunk(2, { text: "B done." })],
        w3: [{ fault: "stall" }],
      }),
    });
    expect((await pi.run("Go.")).stdout).toBe("Both.");
    const killed = pi.run("--continue", "More.");
    await until(() => pi.requests()[5] && pi.requests("w3")[0]);
    killed.kill("SIGKILL");
    await killed;
    await pi.run("--continue", "And?");

    const { text } = pi.requests().at(-1);
    expect(["A done.", "B done.", "[w3 stopped: its session ended first"].map((part) => count(text, part))).toEqual([
      1, 1, 1,
    ]);
    expect(text).toMatch(/Nothing was applied. The work is in .*worktrees.w3-/);
  });
});
