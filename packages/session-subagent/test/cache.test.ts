import { SessionManager } from "@mariozechner/pi-coding-agent";
import fc from "fast-check";
import { expect, test } from "vitest";
import { orderTools } from "../src/context/prompt.ts";
import { addBreakpoints } from "../src/cost/cache/marks.ts";
import { digestHead, findMiss, noteEntry, nothingCached } from "../src/cost/cache/misses.ts";
import { buildReport } from "../src/cost/report.ts";
import { CONVERSATION } from "../src/store/history.ts";
import { highestWorkerNumber } from "../src/store/reader.ts";
import { drawReport } from "../src/ui/cost-bars.ts";

const SEED = { seed: 6, numRuns: 300 };
const MODEL = { provider: "p", id: "m", api: "anthropic-messages", cost: { input: 10, cacheRead: 1, cacheWrite: 0 } };
const HEAD = { tools: "t", system: "s" };
const MINUTE = 60_000;

test("the order of tools depends on their names alone", () => {
  const ordered = ["read", "bash", "edit", "write", "Zed", "diff", "mcp__a__b", "task", "éclair"];
  const shuffled = fc.shuffledSubarray(ordered);
  fc.assert(
    fc.property(shuffled, (names) => {
      expect(orderTools(names)).toEqual(ordered.filter((name) => names.includes(name)));
    }),
    SEED,
  );
});

const layouts = fc.record({
  hasTools: fc.boolean(),
  // With OAuth, pi sends two system blocks, and marks both.
  systemBlocks: fc.integer({ min: 0, max: 2 }),
  inherits: fc.boolean(),
  calls: fc.array(fc.constantFrom(1, 2, 12), { maxLength: 6 }),
  boundaries: fc.array(fc.nat(6), { maxLength: 2 }),
});

function requestOf({ hasTools, systemBlocks, inherits, calls, boundaries }, mark) {
  const marked = mark ? { cache_control: mark } : {};
  const steps = calls.flatMap((count, step) => {
    const ids = Array.from({ length: count }, (_, index) => `${step}.${index}`);
    return [
      { role: "assistant", content: ids.map((id) => ({ id })) },
      { role: "user", content: ids.map((id) => ({ tool_use_id: id })) },
    ];
  });
  const texts = [...(inherits ? [CONVERSATION] : []), "Task"];
  const messages = [...texts.map((text) => ({ role: "user", content: [{ text }] })), ...steps];
  const tools = hasTools ? [{ name: "a" }, { name: "b", ...marked }] : [];
  const system = Array.from({ length: systemBlocks }, () => ({ text: "System", ...marked }));
  const history = messages.flatMap(({ content }) => content);
  Object.assign(history.at(-1), marked);
  const ids = boundaries.map((step) => `${step}.0`);
  return { payload: { tools, system, messages }, ids, head: [...tools, ...system], history };
}

test("there are never more than four marks, all of one lifetime, and the head's and the history's ends keep theirs", () => {
  const mark = { type: "ephemeral", ttl: "1h" };
  fc.assert(
    fc.property(layouts, (layout) => {
      const { payload, ids, head, history } = requestOf(layout, mark);
      addBreakpoints(payload, ids);
      const marks = [...head, ...history].flatMap((block) => block.cache_control ?? []);
      expect(marks.length).toBeLessThanOrEqual(4);
      expect(marks).toEqual(marks.map(() => mark));
      const newestBoundary = history.filter((block) => ids[0] && block.tool_use_id === ids[0]);
      for (const block of [...head.slice(-1), ...newestBoundary, history.at(-1)])
        expect(block.cache_control).toBe(mark);
      for (const block of [...head, ...history]) delete block.cache_control;
      expect(payload).toEqual(requestOf(layout).payload);
    }),
    SEED,
  );
});

test("nothing is marked when caching is off", () => {
  fc.assert(
    fc.property(layouts, (layout) => {
      const { payload, ids } = requestOf(layout);
      addBreakpoints(payload, ids);
      expect(payload).toStrictEqual(requestOf(layout).payload);
    }),
    SEED,
  );
});

test.each([
  ["Anthropic", (tools, system, turn) => ({ tools, system, messages: [turn] })],
  ["OpenAI chat", (tools, content, turn) => ({ tools, messages: [{ role: "system", content }, turn] })],
  ["OpenAI responses", (tools, content, turn) => ({ tools, input: [{ role: "developer", content }, turn] })],
  [
    "GPT-6",
    (tools, content, turn) => ({ input: [{ role: "developer", tools }, { role: "developer", content }, turn] }),
  ],
  ["Codex", (tools, instructions, turn) => ({ tools, instructions, input: [turn] })],
  ["Google", (tools, systemInstruction, turn) => ({ config: { tools, systemInstruction }, contents: [turn] })],
  ["Bedrock", (tools, system, turn) => ({ toolConfig: { tools }, system, messages: [turn] })],
])("the head of a request to %s tells tools from system prompt, and ignores marks and history", (_name, build) => {
  const digest = (tool, system, content = "Hi") => digestHead(build([tool], system, { role: "user", content }));
  const base = digest({ name: "a" }, "One");
  expect(digest({ name: "a", cache_control: { type: "ephemeral" } }, "One", "Bye")).toEqual(base);
  expect(digest({ name: "b" }, "One")).toEqual({ ...base, tools: expect.not.stringContaining(base.tools) });
  expect(digest({ name: "a" }, "Two")).toEqual({ ...base, system: expect.not.stringContaining(base.system) });
});

/** At $10 a million tokens, $12.50 to write them and $1 to read them. */
function reply(input, cacheRead, cacheWrite, fields = {}) {
  const cost = { input: input / 1e5, cacheRead: cacheRead / 1e6, cacheWrite: (1.25 * cacheWrite) / 1e5, total: 1 };
  const usage = { input, output: 0, cacheRead, cacheWrite, cost };
  return { role: "assistant", provider: "p", model: "m", content: [], timestamp: 0, usage, ...fields };
}

function missAfter(past, next, head = HEAD) {
  const cached = { ...nothingCached(), head: HEAD };
  for (const one of past) noteEntry(cached, one.role ? { type: "message", message: one } : one);
  return findMiss(cached, next, head, { ...MODEL, id: next.model });
}

const WRITTEN = reply(0, 0, 10_000);
const MASK = { type: "custom", customType: "subagent-mask", data: { version: 1 } };
const levelOf = (thinkingLevel) => ({ type: "thinking_level_change", thinkingLevel });
const WARMING = { type: "usage", kind: "cache_warm", timestamp: new Date(4 * MINUTE).toISOString() };

test.each([
  ["a first request", [], WRITTEN],
  ["a hit, however much it adds", [WRITTEN], reply(0, 10_000, 50_000)],
  ["a provider that reports no caching", [reply(9000, 0, 0)], reply(9500, 0, 0)],
  ["a move to such a provider", [WRITTEN], reply(11_000, 0, 0, { provider: "local" })],
  ["a prompt that had been too short to cache", [reply(3000, 0, 0)], WRITTEN],
  ["what lay beyond the last mark", [reply(5000, 0, 10_000)], reply(6000, 10_000, 0)],
  ["a provider's rounding", [reply(100, 9900, 0)], reply(500, 9984, 0)],
  ["a cache that grows in steps of 2,048", [reply(1900, 8192, 0)], reply(2000, 8192, 0)],
  ["a refused request", [WRITTEN], reply(0, 0, 0)],
])("%s is no miss", (_name, past, next) => {
  expect(missAfter(past, next)).toBeUndefined();
});

test.each([
  ["history", [reply(0, 0, 0, { model: "refused" })], {}, HEAD],
  ["history", [MASK, WRITTEN], {}, HEAD],
  ["history", [WARMING], { timestamp: 8 * MINUTE }, HEAD],
  ["history", [levelOf("low"), WRITTEN, levelOf("high"), levelOf("low")], {}, HEAD],
  ["thinking", [levelOf("low"), WRITTEN, levelOf("high"), MASK], {}, HEAD],
  ["masking", [MASK], {}, HEAD],
  ["compaction", [{ type: "compaction" }, MASK], {}, HEAD],
  ["system", [MASK], {}, { ...HEAD, system: "new" }],
  ["tools", [], {}, { tools: "new", system: "new" }],
  ["expired", [MASK], { timestamp: 8 * MINUTE }, HEAD],
  ["model", [], { model: "other", timestamp: 8 * MINUTE }, HEAD],
])("the cause is %s (%#)", (cause, between, fields, head) => {
  expect(missAfter([WRITTEN, ...between], reply(0, 0, 11_000, fields), head).cause).toBe(cause);
});

test("a miss costs what was paid for the lost tokens, less the price of reading them", () => {
  expect(missAfter([WRITTEN], reply(0, 2000, 9000))).toMatchObject({ tokens: 8000, cost: expect.closeTo(0.092, 9) });
  const unwritten = missAfter([reply(1000, 9000, 0)], reply(11_000, 0, 0));
  expect(unwritten).toMatchObject({ tokens: 10_000, cost: expect.closeTo(0.09, 9) });
});

test("a miss that is stored twice is listed once, and the cheapest of many are summed by cause", () => {
  const tree = SessionManager.inMemory();
  const misses = Array.from({ length: 15 }, (_, at) => ({ at, session: "w1", cause: "tools", tokens: 2000, cost: at }));
  tree.appendMessage(WRITTEN);
  for (const miss of misses) tree.appendCustomEntry("subagent-cache", { version: 1, miss });
  tree.appendCustomEntry("subagent-cache", { version: 99, miss: { at: 99 } });
  tree.appendCustomEntry("subagent-end", { version: 1, worker: "w1", task: "Work", misses });
  const report = buildReport(tree.getEntries(), [], () => false);
  expect(report.misses).toEqual(misses);
  const text = drawReport(report, 80);
  expect(text.match(/w1: the tools changed/g)).toHaveLength(12);
  expect(text).toMatch(/ 3 more: the tools changed +\$3\.000 +6K/);
});

test("a nested worker's number is taken, though only a bill names it", () => {
  const tree = SessionManager.inMemory();
  const details = { version: 1, worker: "w1", bill: [{ worker: "w1" }, { worker: "w3" }] };
  tree.appendMessage({ role: "toolResult", toolName: "spawn_full_sub_agent", content: [], details });
  expect(highestWorkerNumber(tree.getEntries())).toBe(3);
});
