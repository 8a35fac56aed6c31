import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bash, handOff, play, spawn, together, waitFor } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const count = (text, part) => text.split(part).length - 1;

describe.each(HOSTS)("interrupting workers on the $name host", (host) => {
  test("corrections that were read leave the queue and outlast Esc", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [handOff(), spawn("write", "Next", { final: true }), "Seen."],
        w1: [bash(waitFor("../a")), bash(waitFor("../b")), "Blue and bold."],
        w2: [bash(waitFor("../c")), bash(waitFor("../never"))],
      }),
    });
    const rpc = startRpc(pi);
    const steer = (message) => rpc.send("steer", { message });
    const queue = () => rpc.events.findLast(({ type }) => type === "queue_update").steering;
    const first = rpc.prompt("Go.");
    await until(() => pi.requests("w1")[0]);
    await steer("In blue");
    await steer("And bold");
    expect(queue()).toEqual(["In blue", "And bold"]);
    writeFiles(pi.root, { a: "" });
    await until(() => pi.requests("w1")[1] && queue().length === 0);
    writeFiles(pi.root, { b: "" });
    await first;
    expect(pi.requests()).toHaveLength(1);

    const second = rpc.prompt("More.");
    await until(() => pi.requests("w2")[0]);
    expect(pi.requests()[1].text).toMatch(/In blue\nAnd bold\nBlue and bold\.\nMore\.$/);
    expect(pi.requests("w2")[0].text).toMatch(/User: In blue.*User: And bold/s);
    await steer("No tabs");
    writeFiles(pi.root, { c: "" });
    await until(() => pi.requests("w2")[1]);
    await rpc.send("abort");
    await second;
    await rpc.prompt("Well?");
    expect(pi.requests().at(-1).text).toMatch(/w2 stopped.*\nNo tabs\n.*Well\?$/s);
  });

  test("a correction that came too late for one of the workers goes to the trunk", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [together(spawn("write", "A", { final: true }), spawn("write", "B", { final: true })), "Seen."],
        w1: ["Quick."],
        w2: [bash(waitFor("../a")), "Slow."],
      }),
    });
    const rpc = startRpc(pi);
    const run = rpc.prompt("Go.");
    await until(() => pi.requests("w2")[0] && rpc.events.some((e) => e.worker === "w1" && e.status === "done"));
    await rpc.send("steer", { message: "In blue" });
    writeFiles(pi.root, { a: "" });
    await run;
    expect(pi.requests()[1].text).toMatch(/Quick\..*Slow\..*it read the user's "In blue".*\nIn blue$/s);
  });

  test.runIf(hasTmux)("a key moves workers to the background, and quitting then asks first", async () => {
    const pi = await setUp(host, {
      git: true,
      script: play({
        trunk: [
          handOff(),
          () => until(() => existsSync(join(pi.root, "b"))),
          together(spawn("write", "One"), spawn("write", "Two")),
          "Back.",
        ],
        w1: [bash(waitFor("../a")), bash(`${waitFor("../b")}; echo made > made.txt`), "It is made."],
        w2: [bash(`touch ../w2; ${waitFor("../never")}`)],
        w3: [bash(`touch ../w3; ${waitFor("../never")}`)],
      }),
    });
    const terminal = openTerminal(pi, 80, 100, ["Make it."]);
    onTestFinished(terminal.close);
    await terminal.shows(/\$ until.*Workers: 1 running · ctrl\+\\ to background/s);
    terminal.enter("In blue");
    await terminal.shows(/Steering: In blue/);
    writeFiles(pi.root, { a: "" });
    await terminal.shows(/^(?!.*Steering:).*The user says: In blue.*\.\.\/b/s);

    terminal.press("C-\\");
    await terminal.shows(/w1 goes on in the background\..*Workers: 1 running\n/s);
    expect(pi.requests()).toHaveLength(1);
    terminal.enter("Meanwhile?");
    await until(() => pi.requests()[1]);
    terminal.press("Escape");
    await terminal.shows(/aborted/i);
    writeFiles(pi.root, { b: "" });
    await terminal.shows(/w1 done.*It is made\./s);
    expect(pi.requests()).toHaveLength(2);
    terminal.enter("/undo");
    await terminal.shows(/Undo "Make it\."\?.*Undo all/s);
    terminal.press("Enter");
    await until(() => !existsSync(join(pi.cwd, "made.txt")));

    terminal.enter("Two more.");
    await terminal.shows(/Workers: 2 running · ctrl/);
    // A worker is running before its first request is answered, and only an answered one is billed.
    await until(() => ["w2", "w3"].every((worker) => existsSync(join(pi.root, worker))));
    terminal.press("C-\\");
    await terminal.shows(/w2, w3 go on in the background/);
    terminal.press("C-d");
    await terminal.shows(/Quit, and stop the work in the background\?\s+w2 One\s+w3 Two/);
    terminal.press("Escape");
    await terminal.shows(/^(?!.*Quit, and).*Workers: 2 running/s);
    terminal.enter("/quit");
    await terminal.shows(/Quit, and stop/);
    terminal.press("Enter");
    await terminal.shows(/Stopped in the background:\s+w2 One\s+w3 Two/);
    expect(pi.requests()).toHaveLength(3);

    await pi.run("--continue", "And now?");
    const { text } = pi.requests().at(-1);
    expect(["w1", "w2", "w3"].map((worker) => count(text, `# Report of ${worker},`))).toEqual([1, 1, 1]);
    const rpc = startRpc(pi, ["--continue"]);
    await rpc.command("/cost json");
    const { workers } = JSON.parse(rpc.notices().at(-1));
    const billed = (worker) => workers.find((row) => Object.values(row).some((one) => String(one).startsWith(worker)));
    expect(["w1", "w2", "w3"].map((worker) => billed(worker).requests)).toEqual([3, 1, 1]);
  });
});
