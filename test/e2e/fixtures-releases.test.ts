// What each release left on disk after scripts/fixtures-story.ts. Every later release must go on from it, so neither the
// files nor the outcomes expected of them may change. The wording of notices may.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  CHECK_ENTRY,
  CHECK_SETTING_ENTRY,
  EDITS_ENTRY,
  ENTRY,
  FORMAT_VERSION,
  PLAN_ENTRY,
  REVERT_ENTRY,
} from "../../packages/session-subagent/src/store/format.ts";
import { call, play, spawn, together } from "../provider/script.ts";
import { fixture, listReleases, RELEASE_MODELS, readTree, restoreRelease, settingsOf } from "../support/fixtures.ts";
import { HOSTS, ROOT } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { setUp } from "../support/setup.ts";

test.each(HOSTS)(
  "the $name host's session of the latest release has every kind of entry, each with a version",
  ({ name }) => {
    const release = listReleases().at(-1);
    // A new format is recorded when it is released.
    if (!readFileSync(join(ROOT, "CHANGELOG.md"), "utf8").includes("## Unreleased"))
      expect(release).toMatch(new RegExp(`^v${FORMAT_VERSION}\\b`));
    const lines = fixture(release, name, "session.jsonl").trim().split("\n");
    const entries = lines.map((line) => JSON.parse(line));
    const kinds = new Set(entries.flatMap(({ customType }) => customType ?? []));
    expect([...kinds].sort()).toEqual(
      [
        ...Object.values(ENTRY),
        EDITS_ENTRY,
        REVERT_ENTRY,
        CHECK_ENTRY,
        CHECK_SETTING_ENTRY,
        PLAN_ENTRY,
        "orchestrator-state",
      ].sort(),
    );

    const stored = entries
      .filter(({ message }) => !message || /^(spawn_|task$|scratchpad$)/.test(message.toolName))
      .flatMap(({ data, details, message }) => data ?? details ?? message?.details ?? [])
      .flatMap((one) => (one.version ? one : (one.subagent ?? one.background ?? one.changes ?? one)));
    expect(stored).not.toEqual([]);
    // pi gives a failed call empty details.
    expect(stored.filter((one) => !one.version && Object.keys(one).length > 0)).toEqual([]);
  },
);

/** What each prompt changed, as `[before, after]`. A side is missing where the file did not exist. */
const RENAME = {
  "a.txt": [
    ["644", "one\n"],
    ["644", "three\n"],
  ],
};
const TIDY = {
  "crlf.txt": [
    ["600", "first\r\n"],
    ["600", "first\r\nsecond\r\n"],
  ],
  "old.sh": [["755", "#!/bin/sh\necho old\n"], undefined],
  "bin/new.sh": [undefined, ["755", "echo new\n"]],
};
const TITLE = {
  "title.txt": [
    ["644", "Titel\n"],
    ["644", "Title\n"],
  ],
};
/** It was left undone. */
const DRAFT = {
  "draft.txt": [["644", "A draft\n"], undefined],
  "final.txt": [undefined, ["644", "Final\n"]],
  "final.sh": [undefined, ["750", "echo final\n"]],
};
/** The isolated worker's, never applied. Its change to `mine.txt` is only in the store. */
const APART = {
  "apart.txt": [
    ["644", "before\n"],
    ["644", "after\n"],
  ],
  "mine.txt": [
    ["644", "The user's own\n"],
    ["644", "The user's own, changed apart\n"],
  ],
  "apart.sh": [undefined, ["755", "echo apart\n"]],
};
const sideOf = (changes, side: 0 | 1) =>
  Object.fromEntries(Object.keys(changes).map((path) => [path, changes[path][side]]));
const before = (changes) => sideOf(changes, 0);
const after = (changes) => sideOf(changes, 1);

const CASES = listReleases().flatMap((release) => HOSTS.map(({ name }) => ({ release, writer: name })));

describe.each(HOSTS)("the $name host", (host) => {
  test.each(CASES)("goes on from the $release files of the $writer host", async ({ release, writer }) => {
    const agent = settingsOf(release);
    const pi = await setUp(host, {
      onOwnNode: true,
      models: RELEASE_MODELS,
      // So that a placeholder or a summary can only be a stored one.
      agent: { ...agent, "subagent.json": { ...JSON.parse(agent["subagent.json"]), context: { masking: false } } },
      script: play({
        trunk: [
          ({ text }) =>
            together(
              call("task", { action: "list" }),
              call("scratchpad", { action: "get", key: "name" }),
              call("read", { path: text.match(/\[Masked: \d+ lines, saved in (.*?)\]/)?.[1] }),
            ),
          spawn("read", "Look again", { resume: "w1" }),
          spawn("write", "Once more", { resume: "w6" }),
          spawn("read", "Think hard", { tier: "high" }),
          spawn("write", "Finish it", { resume: "w5" }),
        ],
      }),
    });
    const session = restoreRelease(pi, release, writer);
    const rpc = startRpc(pi, ["--session", session], ({ options }) => options && { value: options[0] });
    async function ask(command) {
      const count = rpc.notices().length;
      await rpc.command(command);
      return until(() => rpc.notices()[count]);
    }
    let files = readTree(pi.cwd);
    /** These files changed, and no other. */
    function expectChange(changed, why) {
      files = { ...files, ...changed };
      expect(readTree(pi.cwd), why).toEqual(files);
    }
    await rpc.send("get_state");
    expect(rpc.notices()).toEqual([]);
    // Format 1 had no approved plans.
    const planStatus = rpc.events.findLast(({ statusKey }) => statusKey === "plan").statusText;
    expect(planStatus).toBe(release.startsWith("v1") ? undefined : "[plan approved]");

    expect(JSON.parse(await ask("/cost json"))).toMatchObject(JSON.parse(fixture(release, writer, "cost.json")));
    expect(await ask("/workers")).toMatch(
      /w1 .*done.*\nw2 .*failed.*\nw3 .*partial.*\nw4 .*undone.*\nw5 .*failed.*\nw6 /,
    );

    for (const [command, changed] of [
      ["/redo", after(DRAFT)],
      ["/undo", before(DRAFT)],
      ["/undo", before(TITLE)],
      ["/undo", before(TIDY)],
      ["/undo", before(RENAME)],
      ["/redo", after(RENAME)],
      ["/redo", after(TIDY)],
      ["/redo", after(TITLE)],
      ["/workers undo w7", before(TIDY)],
    ]) {
      expectChange(changed, `${command}: ${await ask(command)}`);
    }

    await rpc.prompt("Go on.");
    const [trunk, scout, isolated, resumed, capped] = ["trunk", "w1", "w5", "w6", "w9"].map((id) => pi.requests(id)[0]);
    const [plan, note, saved, ...reports] = pi.results().map(({ text }) => text);
    expect(plan).toMatch(/pending.*Rename\n.*in_progress.*Check\n.*pending.*收尾/);
    expect(note).toBe("It will be three");
    expect(saved).toContain("notes.txt:9: A line of notes");

    expect(trunk.text).toMatch(/The trunk's gist.*\[Masked: .*Half done.*Mended.*Tidy up.*Tidied.*Finished.*Go on/s);
    expect(scout.text).toMatch(/The scout's gist.*Tread softly.*Scouted.*Look again/s);
    expect([trunk.text, scout.text].join()).not.toContain("A line of notes");
    expect(resumed.text).toMatch(/Make it two.*1 failed.*Mend the test.*1 passed.*Mended.*Once more/s);
    // Light mode, and no tier above medium.
    expect(trunk.tools).toEqual(expect.arrayContaining(["bash", "write", "spawn_write_sub_agent"]));
    expect([trunk.model, scout.model, capped.model]).toEqual(["main", "small", "mid"]);

    expect(isolated.text).toMatch(/Change it apart.*Finish it/s);
    expectChange(after(APART), reports.at(-1));
    expect(pi.git("branch", "--format=%(refname:short)")).toBe("main");
    expectChange(before(APART), await ask("/undo"));
  });
});
