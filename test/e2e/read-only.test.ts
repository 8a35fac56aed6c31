import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const LOGGER = `import { appendFileSync } from "node:fs";
export default (pi) => {
  for (const name of ["tool_call", "tool_result"]) pi.on(name, ({ input }) => {
    if (input.command) appendFileSync(process.env.HOME + "/seen", name + " " + input.command + "\\n");
  });
};`;
const OWN_BASH = `import { createBashTool } from "@mariozechner/pi-coding-agent";
export default (pi) => pi.registerTool(createBashTool(process.cwd()));`;

const connect = (target) =>
  bash(
    `node -e 'net.connect(${target}).on("error", (e) => console.log(e.code)).on("connect", () => { console.log("connected"); process.exit() })'`,
  );
const texts = (pi, worker) => pi.results(worker).map(({ text }) => text.trim());
const bashOf = (pi, worker) => pi.requests(worker)[0].body.tools.find(({ name }) => name === "bash");

function isRunning(marker) {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc").some((pid) => /^\d+$/.test(pid) && commandOf(pid).startsWith(marker));
}

describe.each(ANY_HOST)("a read worker's shell on the $name host", (host) => {
  test.runIf(process.platform === "linux")("runs in the sandbox by default", async () => {
    const marker = `sleeper-${process.pid}-${host.name}`;
    const sleeper = `setsid bash -c 'exec -a ${marker} sleep 60' & wait`;
    const pi = await setUp(host, {
      files: { "a.txt": "alpha\n" },
      agent: { "extensions/logger.ts": LOGGER },
      settings: { shellCommandPrefix: "greeting=hello", shellPath: "/bin/../bin/bash" },
      script: play({
        trunk: [spawn("read", "Look"), spawn("write", "Write"), "Done.", spawn("read", "Wait"), spawn("read", "Wait")],
        w1: [
          bash("echo 'x' > a.txt"),
          bash('echo kept > "$TMPDIR/note"; echo "$TMPDIR"'),
          bash('cat "$TMPDIR/note" a.txt; echo $greeting $0'),
          () => connect(`"${pi.root}/socket"`),
          () => connect(`${new URL(pi.provider.url).port}, "127.0.0.1"`),
          bash(
            `grep CapEff /proc/self/status; test -e /proc/${process.pid} || echo alone; ls -l /proc/*/fd | grep -c filter`,
          ),
          bash(`node -p 'child_process.execSync("echo child") + ""'`),
          call("bash", { command: sleeper, timeout: 1 }),
        ],
        w2: [bash("echo x > b.txt"), () => connect(`"${pi.root}/socket"`)],
        w3: [bash(sleeper)],
        w4: [bash(sleeper)],
      }),
    });
    pi.env.TMPDIR = pi.root;
    const server = createServer((socket) => socket.destroy()).listen(join(pi.root, "socket"));
    onTestFinished(() => void server.close());
    const rpc = startRpc(pi);
    await rpc.command("/orchestrator");
    await rpc.prompt("Go.");

    expect(rpc.notices().join("\n")).toMatch(/readOnly +sandbox \(default\)/);
    const [write, temp, kept, socket, network, rights, child, timeout] = texts(pi, "w1");
    expect(write).toContain("Read-only file system");
    expect(kept).toBe("kept\nalpha\nhello /bin/../bin/bash");
    expect([temp.startsWith(pi.root), existsSync(temp)]).toEqual([true, false]);
    expect([socket, network, child]).toEqual([
      "EPERM",
      expect.stringMatching(/has no network.*\nECONNREFUSED$/),
      "child",
    ]);
    expect(rights).toMatch(/^CapEff:\s+0+\nalone\n0\n/);
    expect(timeout).toContain("timed out");
    await until(() => !isRunning(marker));

    expect([pi.read("b.txt"), texts(pi, "w2")[1]]).toEqual(["x\n", "connected"]);
    expect(bashOf(pi, "w1")).toEqual(bashOf(pi, "w2"));
    const shellAdvice = (worker) => pi.requests(worker)[0].system.match(/^- .*(bash|PI_).*/gm);
    expect(shellAdvice("w1")).toEqual(shellAdvice("w2"));
    expect(pi.read("../home/seen")).toContain("tool_call echo 'x' > a.txt\ntool_result echo 'x' > a.txt\n");
    const [first] = messagesOf(readSession(pi.agentDir).branch("w1"), "assistant");
    expect(first.content[0].arguments).toEqual({ command: "echo 'x' > a.txt" });

    for (const stop of [() => rpc.send("abort"), () => rpc.child.kill("SIGKILL")]) {
      await rpc.send("prompt", { message: "Again." });
      await until(() => isRunning(marker));
      await stop();
      await until(() => !isRunning(marker));
    }
  });

  test.runIf(process.platform === "linux")("is held to the list where bubblewrap fails", async () => {
    const pi = await setUp(host, {
      files: { "a.txt": "alpha\n" },
      script: play({ trunk: [spawn("read", "Look")], w1: [together(bash("sed -n 1p a.txt"), bash("rm a.txt"))] }),
    });
    writeFiles(pi.root, { "bin/bwrap": "#!/bin/sh\necho no namespaces; exit 1" });
    chmodSync(join(pi.root, "bin/bwrap"), 0o755);
    pi.env.PATH = `${pi.root}/bin:${pi.env.PATH}`;
    const rpc = startRpc(pi);
    await rpc.command("/orchestrator");
    await rpc.prompt("Go.");

    expect(rpc.notices().join("\n")).toContain("commands, as there is no sandbox: no namespaces");
    expect(texts(pi, "w1")).toEqual([
      "alpha",
      expect.stringMatching(/`rm` is not known to only read.*needs a write worker/),
    ]);
    expect(pi.read("a.txt")).toBe("alpha\n");
  });

  test.each([
    ["auto", "alpha", /`rm` is not known/],
    ["sandbox", /not pi's own bash/, /requires a sandbox/],
  ])("is not trusted under %s when an extension replaces bash", async (readOnly, read, write) => {
    const pi = await setUp(host, {
      files: { "a.txt": "alpha\n" },
      agent: { "extensions/own-bash.ts": OWN_BASH, "subagent.json": { readOnly } },
      script: play({ trunk: [spawn("read", "Look")], w1: [together(bash("cat a.txt"), bash("rm a.txt"))] }),
    });
    await pi.run("Go.");

    expect(texts(pi, "w1")).toEqual([expect.stringMatching(read), expect.stringMatching(write)]);
    expect(pi.read("a.txt")).toBe("alpha\n");
  });
});
