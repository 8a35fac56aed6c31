// A later pi that lacks something we use, and a session that a later release of ours has written to.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { bash, play, spawn } from "../provider/script.ts";
import { NEW, ROOT } from "../support/hosts.ts";
import { startRpc } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const RENAMER = pathToFileURL(join(ROOT, "test/support/without-member.mjs"));

test.each([
  ["_persist", "may open on that worker's branch"],
  ["_applyToolLoadout", "tools are sent in pi's order"],
  ["_allowedTools", "registered while it runs"],
  ["streamFunction", "a hand-off costs one more request"],
])("without %s, the user is told once, and workers, limits and totals hold", async (member, loss) => {
  const pi = await setUp(NEW, {
    env: { NODE_OPTIONS: `--import=${RENAMER}`, RENAMED_MEMBER: member },
    agent: { "subagent.json": { limits: { dollars: 0.05 } } },
    script: play({
      trunk: [spawn("write", "Spend"), spawn("write", "Write", { final: true }), "It is written."],
      w1: Array(100).fill(bash("seq 500")),
      w2: [bash("echo a > a.txt"), "It is written."],
    }),
  });
  const rpc = startRpc(pi);
  await rpc.prompt("Go.");
  await rpc.command("/cost json");

  const [warning, cost, ...others] = rpc.notices().filter((notice) => notice !== "w2: Changed: a.txt");
  expect(warning).toMatch(new RegExp(`^pi .* lacks .*\\n- Without [^\\n]*${member}[^\\n]*${loss}[^\\n]*$`));
  expect(others).toEqual([]);
  expect(pi.results()[0].text).toContain("limit of $0.05");
  expect(pi.requests("w1").length).toBeLessThan(30);
  expect(pi.read("a.txt")).toBe("a\n");
  expect(await rpc.send("get_last_assistant_text")).toEqual({ text: "It is written." });
  expect(JSON.parse(cost).total.requests).toBe(pi.provider.requests.length);

  await rpc.quit();
  await pi.run("--continue", "And now?");
  expect(pi.provider.requests.at(-1).worker).toBeUndefined();
});

test("with no way to the user's extensions, no worker runs", async () => {
  const pi = await setUp(NEW, {
    env: { NODE_OPTIONS: `--import=${RENAMER}`, RENAMED_MEMBER: "getContextUsage" },
    script: play({ trunk: [spawn("write", "Write")] }),
  });
  const { stderr } = await pi.run("Go.");

  expect(stderr).toMatch(/lacks .*\n- Without .*getContextUsage.*no worker can run/);
  expect(pi.results()[0]).toMatchObject({ isError: true, text: expect.stringContaining("without their gates") });
  expect(pi.requests("w1")).toEqual([]);
});

test("a session from a newer release opens, with a word on what is not read", async () => {
  const pi = await setUp(NEW, { script: play({ trunk: [spawn("read", "Look"), "Seen.", "Still here."] }) });
  await pi.run("--session", "old.jsonl", "Go.");
  writeFiles(pi.cwd, { "new.jsonl": pi.read("old.jsonl").replace(/"version":\d+,"worker"/g, '"version":99,"worker"') });

  const { stdout, stderr } = await pi.run("--session", "new.jsonl", "Again.");
  expect(stdout).toBe("Still here.");
  expect(stderr).toMatch(/^A newer release .*\(format 99;.*Update the extension\.$/);
});
