// What a user does once the extensions are installed, and what must come of it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, call, spawn, together } from "../provider/script.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import type { User } from "./user.ts";

const [FAULT, FIX] = ["quantity > discount.quantity", "quantity >= discount.quantity"];
export const PLAIN_TOOLS = ["read", "bash", "edit", "write"];
export const SEARCH = call("semble_search", { query: "bulk discount percent" });
export const succeeded = (text: string) => ({ isError: false, text: expect.stringContaining(text) });
export const failed = (text: string) => ({ isError: true, text: expect.stringContaining(text) });

/** The trunk plans, a read worker finds the fault, and a write worker fixes it and runs the tests. */
export async function runMainJob(pi: User): Promise<void> {
  pi.willSay({
    trunk: [
      call("task", { action: "plan", steps: ["Find the fault", "Fix it"] }),
      spawn("read", "Find the fault."),
      spawn("write", "Fix it."),
      "Fixed.",
    ],
    w1: [SEARCH, bash("grep -rn discount.quantity src"), bash("touch made"), "It is in src/discounts.js."],
    w2: [
      call("edit", { path: "src/discounts.js", edits: [{ oldText: FAULT, newText: FIX }] }),
      bash("node --test --test-reporter=tap"),
      "The tests pass.",
    ],
  });
  const run = await pi.run("Fix the failing test.");
  expect(run.stdout, run.stderr).toBe("Fixed.");
  // Workers have nothing to load or to announce, so the one notice is of the write that the sandbox refused.
  expect(run.stderr).toBe("w1: Last command exited with code 1: touch made");
  expect(pi.requests()[0].tools.filter((tool) => PLAIN_TOOLS.includes(tool))).toEqual(["read"]);
  expect(pi.results()).toEqual(["2-step plan", "It is in src/discounts.js.", "Changed: src"].map(succeeded));
  expect(pi.results("w1")).toEqual([succeeded(FAULT), succeeded(FAULT), failed("")]);
  expect(existsSync(join(pi.cwd, "made"))).toBe(false);
  expect(pi.results("w2")).toEqual([succeeded("discounts.js"), succeeded("# pass 4")]);
  const { workers, branch, trunk } = readSession(pi.agentDir);
  expect(workers).toEqual(["w1", "w2"]);
  const calls = (entries) => messagesOf(entries, "toolResult").length;
  expect([calls(trunk), calls(branch("w1")), calls(branch("w2"))]).toEqual([3, 3, 2]);
}

/** After the main job, in its session: the parts that load on first use, and the libraries behind them. */
export async function useLazyParts(pi: User): Promise<void> {
  writeFiles(pi.agentDir, { "subagent.json": '// Mine\n{ "readOnly": "commands", "context": { "compactAt": 10 }, }' });
  writeFiles(pi.cwd, { "notes.txt": "a line of forty characters, or so it is\n".repeat(300) });
  const look = call("read", { path: "notes.txt" });
  pi.willSay({
    trunk: [spawn("read", "Look."), spawn("write", "Add a file.", { isolate: true }), spawn("read", "Read on.")],
    w3: [together(bash("cat package.json | head -2"), bash("touch made"), call("diff"))],
    w4: [call("write", { path: "added.txt", content: "new" }), bash("pwd")],
    // Past the threshold. A compaction always counts with the tokenizer.
    w5: [look, look, look, look, { ...look, usage: { input_tokens: 25_000, output_tokens: 10 } }],
  });
  const rpc = startRpc(pi, ["--continue"]);
  await rpc.prompt("Go on.");
  expect(rpc.notices()).toEqual([]);
  expect(pi.results("w3")).toEqual([succeeded("checkout"), failed("touch"), succeeded(FIX)]);
  expect(pi.results("w4")[1]).toEqual(succeeded("worktrees"));
  expect(pi.read("added.txt")).toBe("new");
  expect(readSession(pi.agentDir).branch("w5")).toContainEqual(expect.objectContaining({ type: "compaction" }));

  async function answerTo(command: string): Promise<string> {
    const before = rpc.notices().length;
    await rpc.command(command);
    return until(() => rpc.notices()[before]);
  }
  expect(await answerTo("/workers")).toMatch(/^w1 +read +done.*w5 +read +done/s);
  expect(await answerTo("/cost details")).toMatch(/\$\d.*w2/s);
  expect(await answerTo("/orchestrator")).toContain("commands");
  await answerTo("/workers undo w2");
  expect(pi.read("src/discounts.js")).toContain(FAULT);
  expect(rpc.events.filter(({ type }) => type === "extension_error")).toEqual([]);
  expect((await rpc.quit()).stderr).toBe("");
}

/** With the extensions removed, pi has its own tools, and goes on with the main job's session, on the trunk. */
export async function continueInPlainPi(pi: User): Promise<void> {
  expect(await pi.manage("list")).toContain("No packages");
  pi.willSay({ trunk: [bash("echo plain"), "Still here."] });
  const { stdout, stderr } = await pi.run("--continue", "And now?");
  expect([stdout, stderr]).toEqual(["Still here.", ""]);
  const [{ tools, text, system }] = pi.requests();
  expect(tools.toSorted()).toEqual(PLAIN_TOOLS.toSorted());
  expect(text).toContain("It is in src/discounts.js.");
  expect(text).not.toContain("# pass 4");
  expect(system).not.toContain("spawn_");
  expect(pi.results().at(-1)).toEqual(succeeded("plain"));
}
