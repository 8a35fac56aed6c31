import { expect, test } from "vitest";
import { FAMILIES } from "../../bench/cost/families.ts";
import { costAt, createMeter, outputTokens } from "../../bench/cost/meter.ts";
import { formatSummary, totalsOf } from "../../bench/cost/report.ts";

const text = (tokens, word = " one") => ({ type: "text", text: word.repeat(tokens) });
const marked = (block) => ({ ...block, cache_control: { type: "ephemeral" } });
const ask = (content, rest = {}) => ({ model: "a", messages: [{ role: "user", content }], ...rest });
const small = (count) => Array(count).fill(text(1));
const FIRST = ask([marked(text(2000))]);

/** What a request costs after FIRST was sent at time 0. */
function afterFirst(body, now = 1) {
  const meter = createMeter();
  meter(FIRST, 0);
  return meter(body, now);
}

test("writes up to the last breakpoint, from 512 tokens, and bills the rest as input", () => {
  expect(createMeter()(ask([marked(text(512)), text(5)]), 0)).toEqual({ read: 0, write: 512, input: 5 });
  expect(createMeter()(ask([marked(text(511)), text(5)]), 0)).toEqual({ read: 0, write: 0, input: 516 });
});

test("reads only through a breakpoint, and at 20 positions that end with it", () => {
  const grown = (count) => ask([text(2000), ...small(count - 1), marked(text(1))]);
  expect(afterFirst(grown(19))).toEqual({ read: 2000, write: 19, input: 0 });
  expect(afterFirst(grown(20))).toEqual({ read: 0, write: 2020, input: 0 });
  expect(afterFirst(ask([text(2000)]))).toEqual({ read: 0, write: 0, input: 2000 });
});

test("a run of calls is one position, and so is a run of results", () => {
  const [use, result] = [
    { type: "tool_use", name: "a", input: {} },
    { type: "tool_result", content: "a" },
  ];
  const readAfter = (blocks) => afterFirst(ask([text(2000), ...blocks, marked(text(1))])).read;
  expect(readAfter([...Array(30).fill(use), ...Array(30).fill(result)])).toBe(2000);
  expect(readAfter(Array(10).fill([use, result]).flat())).toBe(0);
});

test("a shared prefix is a hit only where a breakpoint stood", () => {
  const meter = createMeter();
  meter(ask([marked(text(1500)), text(500), marked(text(9))]), 0);
  expect(meter(ask([text(1500), text(500), marked(text(7))]), 1)).toEqual({ read: 1500, write: 507, input: 0 });
});

test("an entry lives five minutes from its last use", () => {
  const meter = createMeter();
  const grown = (tokens) => ask([text(2000), marked(text(tokens))]);
  meter(FIRST, 0);
  expect([meter(grown(1), 299), meter(grown(2), 598), meter(grown(3), 899)].map(({ read }) => read)).toEqual([
    2000, 2000, 0,
  ]);
});

test.each([
  ["model", { ...FIRST, model: "b" }],
  ["tool list", { ...FIRST, tools: [{ name: "t", description: "", input_schema: {} }] }],
  ["system prompt", { ...FIRST, system: "Hello" }],
  ["text of the same size", ask([marked(text(2000, " two"))])],
])("another %s misses", (_name, body) => {
  expect(afterFirst(body).read).toBe(0);
});

test("a string is the same as one text block", () => {
  const messages = [{ role: "user", content: text(2000).text }, ...ask([marked(text(3))]).messages];
  expect(afterFirst({ model: "a", messages })).toEqual({ read: 2000, write: 3, input: 0 });
});

test("a lifetime with no price is refused", () => {
  expect(() => afterFirst(ask([{ ...text(1), cache_control: { type: "ephemeral", ttl: "1h" } }]))).toThrow("1h");
});

test("a read costs 0.05, a write 1.25 and output 5, and pi is told the same", () => {
  const none = { session: "trunk", family: "claude", price: 2, input: 0, read: 0, write: 0, output: 0 };
  const dollars = ["input", "read", "write", "output"].map((part) => totalsOf([{ ...none, [part]: 1e6 }]).dollars);
  expect(dollars).toEqual([2, 0.1, 2.5, 10]);
  expect(costAt(2)).toEqual({ input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 });
  expect(outputTokens({ thinking: text(30).text, text: text(4).text })).toBe(34);
});

test("the summary's mean is of the recorded workloads, and its worst case and requests are of all", () => {
  const charge = { session: "trunk", family: "claude", price: 1, input: 1e6, read: 0, write: 0, output: 0 };
  const results = Object.entries({ a: 1, b: 4, "relay-c": 7 }).flatMap(([workload, requests]) => [
    { row: "plain", baseline: "plain", workload, charges: [charge] },
    { row: "ours", baseline: "plain", workload, charges: Array(requests).fill(charge) },
  ]);
  const [head, , , ours] = formatSummary(results)
    .split("\n")
    .map((line) => line.split(/ *\| */));
  expect(Object.fromEntries(head.map((label, column) => [label, ours[column]]))).toMatchObject({
    "Dollars (mean of 2 recorded)": "2.000",
    "Worst (of all 3)": "relay-c 7.000",
    "Requests (all 3)": "12",
    Ratio: "4.000",
  });
});

test.each([
  ["gpt", [0, 0, 5001, 0]],
  ["gemini", [0, 5000, 5001, 5000]],
  ["deepseek", [0, 0, 5001, 5000]],
])("%s finds a prefix only where it keeps one", (family, reads) => {
  const meter = createMeter(FAMILIES[family]);
  const endings = [[text(1, " a")], [text(1, " b")], [text(1, " b"), text(1)], [text(1, " c")]];
  expect(endings.map((ending) => meter(ask([text(5000), ...ending]), 0).read)).toEqual(reads);
  expect(meter(ask([text(5000), ...endings[0]]), FAMILIES[family].lifetimeSeconds + 1).read).toBe(0);
});

test("OpenAI finds a prefix at a mark too, but only under the same key", () => {
  const meter = createMeter(FAMILIES.gpt);
  const reads = ["a", "a", "b"].map(
    (key, index) => meter(ask([marked(text(2000)), text(index + 1)]), 0, { prompt_cache_key: key }).read,
  );
  expect(reads).toEqual([0, 2000, 0]);
});

test.each([
  (level) => ({ thinking: { type: "adaptive" }, output_config: { effort: level } }),
  (level) => ({ thinking: { type: "enabled", budget_tokens: level.length } }),
  (level) => ({ reasoning: { effort: level } }),
  (level) => ({ reasoning_effort: level }),
  (level) => ({ generationConfig: { thinkingConfig: { thinkingLevel: level } } }),
])("another thinking level loses the messages, and keeps the system prompt (%#)", (sentAt) => {
  const meter = createMeter();
  const body = ask([marked(text(2000))], { system: [marked(text(600))] });
  expect(["low", "low", "high"].map((level) => meter(body, 0, sentAt(level)).read)).toEqual([0, 2600, 600]);
});
