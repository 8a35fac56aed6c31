import { describe, expect, test } from "vitest";
import { bash, call, handOff, play, together } from "../provider/script.ts";
import { ANY_HOST, HOSTS } from "../support/hosts.ts";
import { startRpc } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";

const tool = (
  name,
) => `pi.registerTool({ name: "${name}", label: "x", description: "x".repeat(20000), promptSnippet: "X",
  parameters: { type: "object", properties: {} }, execute: async () => ({ content: [] }) });`;

/** Something for each part of the three packages to act on. */
const PROJECT = {
  files: {
    "AGENTS.md": "A rule of some length.\n\n".repeat(2000),
    "long.ts": "export const widget = 1;\n".repeat(1500),
  },
  agent: {
    "skills/tidy/SKILL.md": `---\nname: tidy\ndescription: Tidy up\n---\n${"A step.\n".repeat(500)}`,
    "extensions/tools.ts": `export default (pi) => { ${tool("zebra")} ${tool("aardvark")} }`,
  },
};
const WORK = [
  together(
    call("read", { path: "long.ts" }),
    bash("grep -rn widget ."),
    bash("seq 9000 | wc -l; seq 1900 | xargs -n1 echo line"),
  ),
  ...Array(25).fill(call("read", { path: "long.ts", limit: 200 })),
];

const sentBy = (pi) =>
  pi.provider.requests.map(({ sent }) =>
    JSON.stringify(sent)
      .replaceAll(pi.root, "")
      .replace(/toolu_\w+|pi-bash-\w+/g, ""),
  );
const statusOf = (rpc) => rpc.events.findLast(({ statusKey }) => statusKey === "orchestrator").statusText;

describe.each(HOSTS)("modes on the $name host", (host) => {
  test("in plain mode, set by the file or by the command, requests equal plain pi's", async () => {
    const open = (options) => setUp(host, { ...PROJECT, script: play({ trunk: WORK }), ...options });
    const bare = await open({ extensions: [] });
    const byFile = await open({ agent: { ...PROJECT.agent, "subagent.json": { Orchestrator: "Plain" } } });
    const byCommand = await open({});
    await Promise.all([
      bare.run("/skill:tidy", "More."),
      byFile.run("/skill:tidy", "More."),
      byCommand.run("/orchestrator plain", "/skill:tidy", "More."),
    ]);
    expect(sentBy(bare)).toHaveLength(WORK.length + 2);
    expect(sentBy(byFile)).toEqual(sentBy(bare));
    expect(sentBy(byCommand)).toEqual(sentBy(bare));
  });

  testOnce(host)(
    "light lets the trunk work, the footer shows each mode, and every mode leads to every other",
    async () => {
      const pi = await setUp(host, {
        files: { ".pi/agent/subagent.json": { orchestrator: "light" } },
        script: play({
          trunk: [
            handOff(),
            together(call("write", { path: "a.txt", content: "x" }), bash("true")),
            "Mine.",
            handOff(),
          ],
        }),
      });
      const rpc = startRpc(pi);
      for (const prompt of ["One.", "Two.", "Three."]) await rpc.prompt(prompt);
      expect(statusOf(rpc)).toContain("light");
      expect(pi.read("a.txt")).toBe("x");
      expect(pi.requests()[0].system).toContain("edit yourself");
      expect(pi.requests("w1")[1].text).toContain("[It ran: write a.txt; bash true]");

      const seen = { light: pi.requests()[0].tools.toSorted() };
      for (const word of ["on", "plain", "off", "plain", "strict", "off", "light", "plain", "light", "strict"]) {
        const mode = word === "on" ? "strict" : word;
        await rpc.command(`/orchestrator ${word}`);
        await rpc.prompt("Hello.");
        expect(statusOf(rpc)).toContain(mode);
        expect(rpc.notices().at(-1).includes("plain pi")).toBe(mode === "plain");
        const tools = pi.requests().at(-1).tools.toSorted();
        seen[mode] ??= tools;
        expect(tools, word).toEqual(seen[mode]);
      }
      expect(seen.plain).toEqual(["bash", "edit", "read", "write"]);
      expect(seen.light.filter((name) => !seen.strict.includes(name))).toEqual(["bash", "edit", "write"]);
      expect(seen.off.filter((name) => !seen.light.includes(name))).toEqual(["spawn_full_sub_agent"]);
    },
  );
});

test("a session keeps the mode that it began in, and `on` starts a strict one", async () => {
  const pi = await setUp(ANY_HOST[0], { script: play({}), agent: { "subagent.json": { orchestrator: "light" } } });
  await pi.run("One.");
  writeFiles(pi.agentDir, { "subagent.json": { orchestrator: "on" } });
  await pi.run("--continue", "Two.");
  const { stderr } = await pi.run("Three.");

  expect([stderr, ...pi.requests().map(({ tools }) => tools.includes("bash"))]).toEqual(["", true, true, false]);
});
