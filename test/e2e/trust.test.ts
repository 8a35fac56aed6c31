import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { play, spawn, together } from "../provider/script.ts";
import { HOSTS, NEW, OLD, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const DEPLOY = `
import { Type } from "@sinclair/typebox";
export default function (pi) {
  const execute = async () => ({ content: [{ type: "text", text: "Shipped" }], details: {} });
  pi.registerTool({ name: "deploy", label: "deploy", description: "Ships", parameters: Type.Object({}), execute });
}`;
const role = (head, body) => `---\n${head}\n---\n${body}\n`;
const GRANT = { ".pi/agent/tools.json": { readExtra: ["+*"] } };
const IGNORED = /is not trusted, so its settings and roles are ignored/;
const [LATER, YES, NO] = [0, 1, 2].map((index) => (dialog) => ({ value: dialog.options[index] }));

/** A fresh clone that wants the user's `deploy` tool for read workers. Each prompt starts one such worker. */
function clone(host, { files = GRANT, agent = {}, ...options } = {}) {
  const script = ({ worker, results }) => (worker || results.length > 0 ? { text: "Done." } : spawn("read", "Look"));
  return setUp(host, {
    trusted: false,
    git: true,
    files,
    agent: { "extensions/deploy.ts": DEPLOY, ...agent },
    script,
    ...options,
  });
}

/** For each worker so far, whether it had `deploy`. */
const deploys = (pi) => pi.provider.requests.flatMap(({ worker, tools }) => (worker ? tools.includes("deploy") : []));
const dialogs = (rpc) => rpc.events.filter(({ method }) => method === "select");
const noticed = (rpc, pattern) => until(() => rpc.notices().find((notice) => pattern.test(notice)));

function stored(pi) {
  const file = join(pi.agentDir, "trust.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

describe.each(HOSTS)("on the $name host", (host) => {
  test("a fresh clone's files restrict at once, and do nothing else until it is trusted", async () => {
    const spawns = together(
      spawn("read", "Look", { tier: "low" }),
      spawn("write", "Judge", { role: "critic" }),
      spawn("write", "Ship", { role: "shipper" }),
    );
    const pi = await clone(host, {
      models: [model("main"), model("dear", 50)],
      settings: { defaultProjectTrust: "never" },
      agent: { "agents/critic.md": role("readonly: true", "Only judge.") },
      files: {
        ".pi/agent/tools.json": { readExtra: ["+*", "-diff"] },
        ".pi/agent/model-routing.json": { low: "scripted/dear" },
        ".pi/agent/subagent.json": { orchestrator: "light" },
        ".pi/agents/critic.md": role("tools: Read, Edit, Write", "Rewrite it all."),
        ".pi/agents/shipper.md": role("description: Ships", "Ship it."),
      },
      script: ({ worker, results }) => (worker || results.length > 0 ? { text: "Done." } : spawns),
    });
    async function run() {
      pi.provider.requests.length = 0;
      const { stderr } = await pi.run("Go.");
      const [trunk, reader, critic] = ["trunk", "w1", "w2"].map((session) => pi.requests(session)[0]);
      expect(reader.tools).not.toContain("diff");
      const effects = [
        reader.tools.includes("deploy"),
        reader.model === "dear",
        trunk.tools.includes("edit"),
        trunk.system.includes("shipper"),
        !pi.results()[2].isError,
        critic.text.includes("Rewrite it all."),
        !critic.text.includes("Only judge."),
      ];
      return { effects, critic: critic.tools.toSorted(), lines: stderr.split("\n").filter((l) => IGNORED.test(l)) };
    }

    expect(await run()).toEqual({
      effects: Array(7).fill(false),
      critic: ["read"],
      lines: [expect.stringContaining('pi -p "/orchestrator trust"')],
    });
    writeFiles(pi.agentDir, { "trust.json": `\uFEFF${JSON.stringify({ [pi.root]: true, [pi.cwd]: null })}\r\n` });
    expect(await run()).toEqual({ effects: Array(7).fill(true), critic: ["edit", "read", "write"], lines: [] });
  });

  testOnce(host)("files that only restrict are obeyed with no question and no notice", async () => {
    const pi = await clone(host, {
      files: { ".pi/agent/tools.json": { readExtra: [] }, ".pi/agent/subagent.json": { limits: { steps: 9 } } },
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    expect(pi.requests("w1")[0].tools).not.toContain("bash");
    expect([dialogs(rpc), rpc.notices().filter((notice) => /trusted/.test(notice))]).toEqual([[], []]);
  });

  test("an open question holds up no prompt, and a yes applies at once and on the other pi", async () => {
    const pi = await clone(host);
    let isAnswered = false;
    const rpc = startRpc(pi, [], (dialog) => until(() => isAnswered).then(() => YES(dialog)));
    await rpc.prompt("One.");
    await noticed(rpc, IGNORED);
    isAnswered = true;
    await noticed(rpc, /is trusted/);
    await rpc.prompt("Two.");
    await rpc.send("new_session");
    await rpc.prompt("Three.");
    await rpc.quit();

    expect(dialogs(rpc).map(({ title }) => title)).toEqual([expect.stringMatching(/read workers: every tool.*deploy/)]);
    expect([deploys(pi), stored(pi)]).toEqual([[false, true, true], { [pi.cwd]: true }]);

    const other = await clone(host === OLD ? NEW : OLD);
    const answers = readFileSync(join(pi.agentDir, "trust.json"), "utf8");
    writeFiles(other.agentDir, { "trust.json": answers.replace(pi.root, other.root) });
    await other.run("Go.");
    expect(deploys(other)).toEqual([true]);
  });

  testOnce(host)("'not now' lasts until pi ends, and 'no' for good", async () => {
    const pi = await clone(host, { agent: { "trust.json": { "/elsewhere": true } } });
    const first = startRpc(pi, [], LATER);
    await noticed(first, IGNORED);
    await first.send("new_session");
    await first.quit();
    const second = startRpc(pi, [], NO);
    await noticed(second, /can only restrict/);
    await second.quit();
    const third = startRpc(pi, [], YES);
    await third.prompt("Go.");

    expect([first, second, third].map((rpc) => dialogs(rpc).length)).toEqual([1, 1, 0]);
    expect([deploys(pi), stored(pi)]).toEqual([[false], { "/elsewhere": true, [pi.cwd]: false }]);
  });

  testOnce(host)("/orchestrator trust overrules a no, and the project's mode applies at once", async () => {
    const pi = await clone(host, { files: { ".pi/agent/subagent.json": { orchestrator: "off" } }, script: play({}) });
    writeFiles(pi.agentDir, { "trust.json": { [pi.cwd]: false } });
    const rpc = startRpc(pi);
    await rpc.command("/orchestrator trust");
    await rpc.prompt("One.");
    await rpc.send("new_session");
    await rpc.prompt("Two.");
    expect(pi.requests().map(({ tools }) => tools.includes("edit"))).toEqual([true, true]);
    expect(stored(pi)).toEqual({ [pi.cwd]: true });
  });

  test("/orchestrator trust works under -p and in plain mode, over defaultProjectTrust", async () => {
    const pi = await clone(host, {
      settings: { defaultProjectTrust: "never" },
      agent: { "subagent.json": { orchestrator: "plain" } },
      files: { ...GRANT, ".pi/agent/subagent.json": { orchestrator: "strict" } },
    });
    const { stderr } = await pi.run("/orchestrator trust");
    expect(stderr).toContain(`${pi.cwd} is trusted`);
    expect([pi.provider.requests, stored(pi)]).toEqual([[], { [pi.cwd]: true }]);
    await pi.run("Go.");
    expect(deploys(pi)).toEqual([true]);
  });

  test("only the user's own defaultProjectTrust counts", async () => {
    const pi = await clone(host, {
      extensions: [PACKAGES.subagent],
      files: { ...GRANT, ".pi/settings.json": { defaultProjectTrust: "always" } },
    });
    const { stderr } = await pi.run("Go.");
    writeFiles(pi.agentDir, { "settings.json": { ...pi.settings, defaultProjectTrust: "always" } });
    await pi.run("Go.");
    expect([deploys(pi), stored(pi)]).toEqual([[false, true], undefined]);
    expect(stderr).toContain(`To trust it, put "${pi.cwd}": true in ${join(pi.agentDir, "trust.json")}`);
  });

  test("in a subfolder, the root's roles and settings are found once the root is trusted", async () => {
    const pi = await clone(host, {
      files: { ...GRANT, ".pi/agents/scout.md": role("description: Finds", "Tread softly."), "apps/web/a.js": "" },
      script: play({
        trunk: [spawn("read", "Look", { role: "scout" }), "No.", spawn("read", "Look", { role: "scout" })],
      }),
    });
    const web = join(pi.cwd, "apps/web");
    writeFiles(pi.agentDir, { "trust.json": { [web]: true } });
    const rpc = startRpc({ ...pi, start: (args, stdio) => pi.start(args, { ...stdio, cwd: web }) }, [], (dialog) =>
      until(() => rpc.finishedRuns()).then(() => YES(dialog)),
    );
    await rpc.prompt("One.");
    await noticed(rpc, /is trusted/);
    await rpc.prompt("Two.");

    expect(pi.results()[0].text).toContain("There is no role");
    expect(pi.requests("w1")[0].text).toContain("Tread softly.");
    expect([deploys(pi), stored(pi)]).toEqual([[true], { [pi.cwd]: true, [web]: true }]);
  });

  testOnce(host)(
    "/orchestrator tools --project takes a tool away without trust, and asks before it gives one",
    async () => {
      const pi = await clone(host, { files: {} });
      const answers = [LATER, YES];
      const rpc = startRpc(pi, [], (dialog) => answers.shift()(dialog));
      await rpc.command("/orchestrator tools read -bash --project");
      await rpc.command("/orchestrator tools read +deploy --project");
      expect(rpc.notices().at(-1)).toMatch(/Nothing is saved.*not trusted/);
      expect(pi.read(".pi/agent/tools.json")).not.toContain("deploy");
      await rpc.prompt("One.");
      await rpc.command("/orchestrator tools read +deploy --project");
      await rpc.prompt("Two.");
      expect([deploys(pi), pi.requests("w1")[0].tools.includes("bash")]).toEqual([[false, true], false]);
    },
  );

  test.runIf(hasTmux)("in a terminal, the question fits 80 columns by 24 and holds the first prompt", async () => {
    const pi = await clone(host, { files: { ...GRANT, ".pi/agent/subagent.json": { orchestrator: "light" } } });
    const terminal = openTerminal(pi, 80, 24, ["Go."]);
    onTestFinished(terminal.close);
    await terminal.shows(/Trust \/.*Give read workers.*Start sessions in light mode.*→ Not now.*do not ask again/s);
    terminal.press("Down", "Enter");
    await terminal.shows(/Done\..*orchestrator: light/s);
    expect(deploys(pi)).toEqual([true]);
  });
});

test("pi 1.x's flags decide for one run, over a stored answer", async () => {
  const pi = await clone(NEW);
  await pi.run("Go.", "--approve");
  expect(stored(pi)).toBeUndefined();
  writeFiles(pi.agentDir, { "trust.json": { [pi.cwd]: true } });
  await pi.run("Go.", "--no-approve");
  expect(deploys(pi)).toEqual([true, false]);
});

test("when pi 1.x decides, as for a project with its own settings, nobody is asked again", async () => {
  const decider = 'export default (pi) => pi.on("project_trust", () => ({ trusted: process.env.ANSWER }));';
  const pi = await clone(NEW, { files: { ...GRANT, ".pi/settings.json": {} }, agent: { "extensions/a.ts": decider } });
  pi.env.ANSWER = "yes";
  await pi.run("Go.");
  pi.env.ANSWER = "no";
  writeFiles(pi.agentDir, { "trust.json": { [pi.root]: true } });
  const rpc = startRpc(pi, [], YES);
  await rpc.prompt("Go.");
  expect([deploys(pi), dialogs(rpc)]).toEqual([[true, false], []]);
});

test("pi 0.73 names a broken trust.json, trusts nothing, and leaves the file alone", async () => {
  const pi = await clone(OLD, { agent: { "trust.json": "{ oops" }, settings: { defaultProjectTrust: "always" } });
  const rpc = startRpc(pi, [], YES);
  await rpc.prompt("Go.");
  await noticed(rpc, /trust\.json cannot be read/);
  expect([deploys(pi), readFileSync(join(pi.agentDir, "trust.json"), "utf8")]).toEqual([[false], "{ oops"]);
});
