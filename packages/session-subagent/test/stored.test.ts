// The migrations, on the sessions that earlier releases really wrote.
import { describe, expect, test } from "vitest";
import { fixture } from "../../../test/support/fixtures.ts";
import { readState } from "../../session-orchestrator/src/state.ts";
import { FORMAT_VERSION } from "../src/store/format.ts";
import { editsIn, maskIn, outcomeIn, readStored, undosIn } from "../src/store/reader.ts";

const entriesOf = (...path) =>
  fixture(...path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const ofType = (entries, type) => entries.filter(({ customType }) => customType === type);

describe.each(["old", "new"])("a session written on the %s host", (host) => {
  const releases = { "0.1.0": entriesOf("v1", `${host}.jsonl`), "0.2.0": entriesOf("v1-0.2.0", host, "session.jsonl") };

  test.each(Object.entries(releases))("by %s has today's failures and undos", (_release, entries) => {
    const failed = ofType(entries, "subagent-end").find(({ data }) => data.failedCommand);
    const outcome = outcomeIn(failed);
    expect(outcome.version).toBe(FORMAT_VERSION);
    expect(outcome.failures).toContainEqual({
      kind: "last command",
      command: failed.data.failedCommand.command,
      status: expect.any(Number),
    });
    expect(outcome).not.toHaveProperty("failedCommand");
    expect(undosIn(entries)[0]).toMatchObject({ direction: "undo", keys: ["w4#1"], isOfWorker: true });
  });

  test("by 0.1.0 has today's mode, and its masked thinking is dropped", () => {
    const entries = releases["0.1.0"];
    const state = ofType(entries, "orchestrator-state").at(-1);
    expect(readState(entries).mode).toBe("strict");
    expect(readState(entries)).not.toHaveProperty("enabled");
    expect(readState([{ ...state, data: { ...state.data, enabled: false } }]).mode).toBe("off");

    // The recorded model did not think, so that field is added to the recorded batch.
    const [mask] = ofType(entries, "subagent-mask");
    const responses = { ...mask.data.responses, thought: { thinking: "text" } };
    expect(maskIn({ ...mask, data: { ...mask.data, responses } })).toEqual({
      ...mask.data,
      version: FORMAT_VERSION,
      responses: { ...responses, thought: { thinking: "dropped" } },
    });
  });

  test("by 0.2.0 keeps its mode and passed tests, and the trunk's edits get their key", () => {
    const entries = releases["0.2.0"];
    expect(readState(entries).mode).toBe("light");
    const tested = ofType(entries, "subagent-end").findLast(({ data }) => data.checks?.at(-1)?.passed);
    expect(outcomeIn(tested).passed).toBe(tested.data.checks.at(-1).command);

    const [edits] = ofType(entries, "subagent-edits");
    expect(editsIn(edits)).toEqual({ ...edits.data, version: FORMAT_VERSION, key: edits.id });
    // The recording was made in a repository. Outside one, 0.2.0 added this flag.
    const outside = { ...edits, data: { ...edits.data, fileLog: { changes: [], hasUnfollowed: true } } };
    expect(editsIn(outside).fileLog).toEqual({ changes: [], gap: expect.stringContaining("not a git repository") });
  });
});

test.each([{ version: FORMAT_VERSION + 1 }, { version: 0 }, {}, undefined])("%j is not read", (stored) => {
  expect(readStored(stored)).toBeUndefined();
});
