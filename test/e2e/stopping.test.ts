import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

/** RPC has no /tree or /reload. These commands call what the terminal calls. */
const COMMANDS = {
  "extensions/commands.ts": `export default (pi) => {
    pi.registerCommand("go", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });
    pi.registerCommand("load", { handler: (_, ctx) => ctx.reload() });
  }`,
};

/** A command that holds a connection for as long as any of its processes lives. */
async function watchCommands() {
  const alive = new Set();
  const server = createServer((socket) => {
    alive.add(socket);
    socket.on("close", () => alive.delete(socket)).resume();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { alive, sleep: `bash -c 'exec 3<>/dev/tcp/127.0.0.1/${server.address().port}; sleep 120'` };
}

/** "Work." starts workers that wait: in a command, on a nested worker's command, and on a silent stream. */
async function setUpBusy(host) {
  const commands = await watchCommands();
  const pi = await setUp(host, {
    agent: { ...COMMANDS, "tools.json": { mainExtra: ["+spawn_full_sub_agent"] } },
    script({ worker, body }) {
      if (worker?.task === "nest") return spawn("full", "sleep");
      if (worker) return worker.task === "sleep" ? bash(commands.sleep) : { text: "Half", fault: "stall" };
      if (!JSON.stringify(body.messages.at(-1)).includes("Work.")) return { text: "Done." };
      return together(spawn("write", "sleep"), spawn("full", "nest"), spawn("read", "stall"));
    },
  });
  const untilBusy = () => until(() => commands.alive.size === 2);
  async function expectStopped(session = readSession(pi.agentDir), path = session.trunk) {
    const results = messagesOf(path, "toolResult").slice(-3);
    const footer = { isError: true, content: [{ text: expect.stringMatching(/\[w\d+ stopped: by the user \|/) }] };
    expect(results).toMatchObject([footer, footer, footer]);
    const ends = session.entries.filter(({ customType }) => customType === "subagent-end");
    expect(ends.map(({ data }) => data.worker).sort()).toEqual(session.workers.toSorted());
    await until(() => commands.alive.size === 0);
  }
  return { pi, untilBusy, expectStopped, commands };
}

describe.each(HOSTS)("stopping on the $name host", (host) => {
  test("Esc, /reload, /tree, /fork, /new and quitting stop every worker, and store every footer", async () => {
    const { pi, untilBusy, expectStopped } = await setUpBusy(host);
    const rpc = startRpc(pi);
    async function work() {
      await rpc.send("prompt", { message: "Work." });
      await untilBusy();
      return readSession(pi.agentDir);
    }

    await work();
    await rpc.send("abort");
    await rpc.prompt("What happened?");
    expect(
      pi
        .requests()
        .at(-1)
        .text.match(/\[w\d stopped: by the user/g),
    ).toHaveLength(3);
    await expectStopped();

    // The new host refuses both during a run.
    if (host.name === "old") {
      await work();
      await rpc.command("/load");
      await expectStopped();
      const answer = (await work()).trunk.find(({ message }) => message?.content[0]?.text === "Done.");
      await rpc.command(`/go ${answer.id}`);
      await expectStopped();
    }

    const forked = await work();
    await rpc.send("fork", { entryId: forked.trunk.findLast(({ message }) => message?.role === "user").id });
    await expectStopped(readSession(pi.agentDir, forked.file));

    const left = await work();
    expect(left.file).not.toBe(forked.file);
    await rpc.send("new_session");
    await expectStopped(readSession(pi.agentDir, left.file));

    const { file } = await work();
    await rpc.send("switch_session", { sessionPath: file });
    expect((await rpc.send("get_messages")).messages.filter(({ role }) => role === "toolResult")).toHaveLength(3);
    await expectStopped();

    await work();
    expect(await rpc.quit()).toMatchObject({ exitCode: 0, stderr: "" });
    await expectStopped();
  });

  test.each(["SIGTERM", "SIGINT"])("%s stops the workers of pi -p", async (signal) => {
    const { pi, untilBusy, expectStopped } = await setUpBusy(host);
    const child = pi.start(["-p", "Work."]);
    await untilBusy();
    child.kill(signal);
    expect((await child).failed).toBe(true);
    await expectStopped();
    expect(pi.requests()).toHaveLength(1);
  });

  test("/fork works during a spawn with no session file", async () => {
    const { pi, untilBusy, commands } = await setUpBusy(host);
    const rpc = startRpc(pi, ["--no-session"]);
    await rpc.send("prompt", { message: "Work." });
    await untilBusy();
    await rpc.send("fork", { entryId: (await rpc.send("get_fork_messages")).messages[0].entryId });
    await until(() => commands.alive.size === 0);
    await rpc.prompt("Hello.");
    expect(pi.requests().at(-1).text).toBe("Hello.");
    expect(await rpc.quit()).toMatchObject({ exitCode: 0, stderr: "" });
  });

  testOnce(host)("a server that a write worker left in the background outlives it, and pi", async () => {
    const [server, command] = [await watchCommands(), await watchCommands()];
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("write", "Serve")],
        w1: [bash(`set -m; nohup ${server.sleep} >/dev/null 2>&1 & echo $! >pid`), bash(command.sleep)],
      }),
    });
    const child = pi.start(["-p", "Go."]);
    await until(() => server.alive.size + command.alive.size === 2);
    const group = -Number(pi.read("pid"));
    onTestFinished(() => void process.kill(group));
    child.kill("SIGTERM");
    await child;
    await until(() => command.alive.size === 0);
    expect(server.alive.size).toBe(1);
  });

  testOnce(host)("a user can go on from a worker's branch, spawn there, and come back", async () => {
    const note = (key) => call("scratchpad", { action: "set", key, value: "x" });
    const worker = play({ w1: [{ thinking: "Worker thought", ...note("early") }, note("late"), "The report."] });
    const replies = [];
    const pi = await setUp(host, {
      models: [model("main", 5, { reasoning: true }), model("small", 1)],
      agent: { ...COMMANDS, "model-routing.json": { low: "scripted/small" } },
      // A visit's history holds a task too, so the prompt tells the sessions apart.
      script: (request) =>
        request.system.includes("You are a worker") ? worker(request) : (replies.shift() ?? { text: "Done." }),
    });
    const rpc = startRpc(pi);
    const last = () => pi.provider.requests.at(-1);
    const sent = () => JSON.stringify(last().body.messages);
    const both = together(spawn("read", "Look", { tier: "high" }), spawn("read", "Glance", { tier: "low" }));
    replies.push({ thinking: "Trunk thought", ...both });
    await rpc.prompt("Start.");
    const home = readSession(pi.agentDir);
    const before = last();
    const step = home.branch("w1").find(({ message }) => message?.role === "toolResult");
    const report = (id) => home.branch(id).findLast(({ message }) => message);

    await rpc.command(`/go ${step.id}`);
    expect(readSession(pi.agentDir).entries).toEqual(home.entries);
    replies.push({ thinking: "Visit thought", ...note("visitor") }, spawn("read", "From the visit"));
    await rpc.prompt("From the middle.");
    expect(last()).toMatchObject({ model: "main", tools: before.tools, system: before.system });
    expect(last().text).toMatch(/# Task for w1.*From the middle.*\[w3 done/s);
    expect(sent()).toMatch(/Trunk thought.*Visit thought/);
    expect(sent()).not.toMatch(/Worker thought|The report|No result provided/);

    await rpc.command(`/go ${report("w1").id}`);
    await rpc.prompt("From the end.");
    expect(last().text).toMatch(/The report.\nFrom the end.$/);

    await rpc.command(`/go ${home.trunk.at(-1).id}`);
    expect(readSession(pi.agentDir).trunk.slice(0, home.trunk.length)).toEqual(home.trunk);
    replies.push(call("scratchpad", { action: "list" }));
    await rpc.prompt("Back.");
    expect(last().text.startsWith(`${before.text}\nDone.\nBack.`)).toBe(true);
    expect(last().results[0].text).toMatch(/early.*late/s);
    expect(last().text).not.toContain("visitor");

    // A shell command moves the file's end onto the branch, where the last model named is the worker's.
    expect(report("w2").message.model).toBe("small");
    await rpc.command(`/go ${report("w2").id}`);
    await rpc.send("bash", { command: "echo hello" });
    await rpc.quit();
    await pi.run("--continue", "Again.");
    expect(last()).toMatchObject({ model: "main", text: expect.stringMatching(/# Task for w2.*hello.*Again/s) });
  });
});
