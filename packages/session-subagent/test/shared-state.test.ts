import fc from "fast-check";
import { expect, it } from "vitest";
import { changesIn, createNotebook } from "../src/store/notebook.ts";
import { createScratchpadTool, createTaskTool } from "../src/tools/notes.ts";

const stored = (toolName, details) => ({ role: "toolResult", toolName, details });
const snapshot = (state) => ({ notes: [...state.notes()], plan: state.plan() });

function session() {
  const state = createNotebook();
  const messages = [];
  const caller = (tool) => async (args) => {
    const { content, details } = await tool.execute("id", args);
    messages.push(stored(tool.name, JSON.parse(JSON.stringify(details ?? null))));
    return content[0].text;
  };
  return { state, messages, note: caller(createScratchpadTool(state)), task: caller(createTaskTool(state)) };
}

it("sets, gets, lists and deletes notes, under any key", async () => {
  const { note } = session();
  expect(await note({ action: "list" })).toBe("No notes.");
  expect(await note({ action: "set", key: "__proto__", value: "a" })).toBe("Saved.");
  expect(await note({ action: "set", key: "__proto__", value: "b" })).toBe("Replaced.");
  await note({ action: "set", key: "long", value: "x".repeat(500) });
  expect(await note({ action: "list" })).toBe("__proto__: b\nlong (500 characters)");
  expect(await note({ action: "get", key: "long" })).toHaveLength(500);
  await note({ action: "delete", key: "__proto__" });
  await expect(note({ action: "get", key: "__proto__" })).rejects.toThrow('No note "__proto__"');
});

it("plans, updates and lists steps", async () => {
  const { task } = session();
  await expect(task({ action: "update", step: 1, status: "done" })).rejects.toThrow("no plan");
  await task({ action: "plan", steps: ["Look", "Fix"] });
  expect(await task({ action: "update", step: 1, status: "done" })).toBe("1. [done] Look");
  expect(await task({ action: "list" })).toBe("1. [done] Look\n2. [pending] Fix");
  expect(await task({ action: "plan", steps: ["Other"] })).toContain("replaces an unfinished plan");
});

it.each([
  ["note", "needs a key", { action: "get" }],
  ["note", "needs a value", { action: "set", key: "0", value: "" }],
  ["note", "limit is 50000", { action: "set", key: "0", value: "x".repeat(50_001) }],
  ["note", "at most 200", { action: "set", key: "x".repeat(201), value: "v" }],
  ["note", "limit is 200 notes", { action: "set", key: "one more", value: "v" }],
  ["task", "needs steps", { action: "plan", steps: [] }],
  ["task", "limit is 100", { action: "plan", steps: Array(101).fill("s") }],
  ["task", "Step 2 must", { action: "plan", steps: ["s", " "] }],
  ["task", "needs step and status", { action: "update", step: 1 }],
  ["task", "No step 0", { action: "update", step: 0, status: "done" }],
  ["task", "No step 2", { action: "update", step: 2, status: "done" }],
])("refuses a %s call with '%s', and loses nothing", async (tool, message, args) => {
  const tools = session();
  for (let key = 0; key < 200; key++) await tools.note({ action: "set", key: String(key), value: "v" });
  await tools.task({ action: "plan", steps: ["Look"] });
  const before = snapshot(tools.state);
  await expect(tools[tool](args)).rejects.toThrow(message);
  expect(snapshot(tools.state)).toEqual(before);
});

it("rebuilds the same state from messages in any order, with repeats", async () => {
  const key = fc.constantFrom("a", "b", "constructor");
  const calls = fc.array(
    fc.oneof(
      fc.record({ action: fc.constantFrom("set", "set", "delete"), key, value: fc.string() }),
      fc.record({ action: fc.constant("plan"), steps: fc.subarray(["x", "y", "z"]) }),
      fc.record({ action: fc.constant("update"), step: fc.nat(3), status: fc.constantFrom("done", "failed") }),
    ),
    { minLength: 10, maxLength: 40 },
  );
  const rebuildsAlike = fc.asyncProperty(calls, fc.gen(), async (list, draw) => {
    const { state, messages, note, task } = session();
    for (const args of list) await (args.key ? note : task)(args).catch(() => {});
    const all = [...messages, stored("spawn_read_sub_agent", { changes: changesIn(messages.slice(3)) })];
    const rebuilt = createNotebook();
    rebuilt.rebuild(draw(fc.shuffledSubarray, all, { minLength: all.length }));
    expect(snapshot(rebuilt)).toEqual(snapshot(state));
  });
  await fc.assert(rebuildsAlike, { seed: 1 });
});

it("stores one change for each write, and lets a write after a restart win", async () => {
  const before = session();
  for (const value of ["1", "2"]) await before.note({ action: "set", key: "k", value });
  const after = session();
  after.state.rebuild(before.messages);
  await after.note({ action: "set", key: "k", value: "0" });
  expect(after.messages[0].details).toEqual({ changes: [{ version: 1, seq: 3, op: "set", key: "k", value: "0" }] });
});

it("does not apply an update to another plan than its own", async () => {
  const { state, messages, task } = session();
  await task({ action: "plan", steps: ["First"] });
  await task({ action: "plan", steps: ["Second"] });
  await task({ action: "update", step: 1, status: "done" });
  state.rebuild([messages[0], messages[2]]);
  expect(state.plan()).toEqual([{ text: "First", status: "pending" }]);
});

it("skips newer versions, broken details and other tools' results", () => {
  const change = { version: 1, seq: 1, op: "set", key: "k", value: "v" };
  const messages = [
    stored("scratchpad", { changes: [{ ...change, version: 2 }, { ...change, value: 7 }, null, change] }),
    stored("task", { changes: "x" }),
    stored("task", undefined),
    stored("other", { changes: [{ ...change, seq: 2 }] }),
  ];
  expect(changesIn(messages)).toEqual([change]);
});

it("tells a listener of changes and rebuilds until it unsubscribes", async () => {
  const { state, task } = session();
  const seen = [];
  const unsubscribe = state.subscribe((change) => seen.push([change?.op, state.plan().length]));
  await task({ action: "plan", steps: ["Look"] });
  state.rebuild([]);
  unsubscribe();
  await task({ action: "plan", steps: ["Again"] });
  expect(seen).toEqual([
    ["plan", 1],
    [undefined, 0],
  ]);
});
