// The oldest stored files. Every later release must open them, so neither they nor what is expected of them may change.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, play, spawn, together } from "../provider/script.ts";
import { FIXTURE_PROJECT, fixture, SCRATCH_ROOT, settingsOf } from "../support/fixtures.ts";
import { HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

describe.each(HOSTS)("the $name host", (host) => {
  test.each(HOSTS)("opens the v1 files of the $name host", async ({ name: writer }) => {
    const pi = await setUp(host, {
      ...FIXTURE_PROJECT,
      agent: settingsOf("v1"),
      script: play({
        trunk: [
          together(
            call("task", { action: "list" }),
            call("scratchpad", { action: "list" }),
            call("scratchpad", { action: "get", key: "name" }),
          ),
          together(
            spawn("write", "Once more", { resume: "w1" }),
            spawn("read", "Look again", { resume: "w2" }),
            spawn("read", "Something new", { role: "scout" }),
          ),
        ],
      }),
    });
    const session = fixture("v1", `${writer}.jsonl`).replaceAll(SCRATCH_ROOT, JSON.stringify(pi.root).slice(1, -1));
    writeFiles(pi.root, { "session.jsonl": session });
    // So that a placeholder can only come from the stored batch.
    writeFiles(pi.cwd, { ".pi/agent/subagent.json": { context: { masking: false } } });
    // As w1 left it, with its content where undo looks for it.
    writeFiles(pi.cwd, { "a.txt": "two\n" });
    pi.git("hash-object", "-w", "a.txt");

    const rpc = startRpc(pi, ["--session", join(pi.root, "session.jsonl")]);
    async function ask(command) {
      const before = rpc.notices().length;
      await rpc.command(command);
      return until(() => rpc.notices()[before]);
    }
    await rpc.send("get_state");
    expect(rpc.notices()).toEqual([]);

    expect(JSON.parse(await ask("/cost json"))).toMatchObject(JSON.parse(fixture("v1", `${writer}-cost.json`)));
    expect(await ask("/workers")).toMatch(
      /^w1 +write done.*\nw2 +read +done.*Scout around\nw3 +read +failed.*\nw4 +write undone.*\nw5 +read +partial/,
    );
    expect(await ask("/workers w5")).toMatch(/rm a.txt.*Report now.*Half done/s);
    expect(await ask("/workers undo w1")).toContain("Undid w1: a.txt");
    expect(pi.read("a.txt")).toBe("one\n");
    expect(await ask("/orchestrator")).toMatch(/is on.*high +scripted\/main:off.*readOnly +commands/s);

    await rpc.prompt("Go on.");
    const [trunk, writer1, scout, fresh] = ["trunk", "w1", "w2", "w6"].map((id) => pi.requests(id)[0]);
    const [plan, notes, note] = pi.results().map(({ text }) => text);
    expect(plan).toMatch(/done.*Rename\n.*in_progress.*Check\n.*pending.*收尾/);
    expect([notes.includes("name"), notes.includes("old"), note]).toEqual([true, false, "It is two now"]);
    expect(trunk.text).toMatch(
      /The trunk's gist.*\[Masked: 1?\d lines.*Renamed.*w4 done.*Half done.*undid w4's changes/s,
    );
    expect(writer1.text).toMatch(/Rename one.*Renamed.*Check it.*Checked.*Once more/s);
    expect(scout.text).toMatch(/The scout's gist.*Tread softly.*Scouted.*Look again/s);
    expect([trunk.text, scout.text].join()).not.toContain("A line of notes");
    for (const { model, tools, text } of [scout, fresh]) {
      expect([model, tools, text.includes("Tread softly")]).toEqual(["small", ["read"], true]);
    }
    expect(["edit", "diff", "bash"].filter((tool) => trunk.tools.includes(tool))).toEqual(["edit"]);
    expect(writer1.tools).toContain("find");
  });
});
