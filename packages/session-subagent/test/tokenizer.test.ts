import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countRequest, estimateTokens, loadTokenizer } from "../src/text/tokens.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const user = (content) => ({ role: "user", content, timestamp: 0 });
const response = (input, stopReason = "stop") => ({
  role: "assistant",
  content: [],
  stopReason,
  usage: { input, output: 10, cacheRead: 200, cacheWrite: 30 },
});
const refuse = () => Promise.reject(new Error("loaded"));
const counting = (extra) => ({ freshFrom: 0, fixedText: () => "four".repeat(50), load: refuse, ...extra });

test("Russian is not underestimated", () => {
  const text = "Перед тем как закончить работу, всегда запускайте проверки и читайте их вывод. ".repeat(50);
  expect(estimateTokens(text)).toBeGreaterThan(countTokens(text));
  expect(estimateTokens(text)).toBeLessThan(1.5 * countTokens(text));
});

test.each([
  ["prose", read("../../../README.md")],
  ["code", read("../src/context/compaction.ts")],
  ["JSON", JSON.stringify(Array.from({ length: 500 }, (_, id) => ({ id, hash: (id * 2654435761).toString(16) })))],
  ["Chinese", "每次调用模型都会重新发送全部历史，所以会话越长，费用就越高。压缩之后任务必须继续进行。".repeat(200)],
])("near a threshold, new %s is counted within 10%% of its o200k size", async (_name, text) => {
  const real = countTokens(text);
  const size = await countRequest(
    [response(760), user(text)],
    counting({ threshold: 1000 + real, load: loadTokenizer }),
  );
  expect(Math.abs((size - 1000) / real - 1)).toBeLessThan(0.1);
});

test("special tokens are plain text, and a megabyte with no break can be counted", async () => {
  const count = await loadTokenizer();
  expect(count("<|endoftext|>")).toBeGreaterThan(3);
  expect(count("a".repeat(1_000_000))).toBe(countTokens("a".repeat(1000)) * 1000);
  expect(count("")).toBe(0);
});

test("the tokenizer is loaded only where the estimate cannot decide", async () => {
  const messages = [response(760), user("four".repeat(100))];
  expect(await countRequest(messages, counting({ threshold: 2000 }))).toBe(1100);
  expect(await countRequest(messages, counting({ threshold: 1000 }))).toBe(1100);
  await expect(countRequest(messages, counting({ threshold: 1150 }))).rejects.toThrow("loaded");
});

test("the count of a failed response, or of one before a compaction, is not used", async () => {
  expect(await countRequest([response(760), response(5, "error")], counting({ threshold: 9000 }))).toBe(1000);
  expect(await countRequest([response(760), user("four")], counting({ threshold: 9000, freshFrom: 1 }))).toBe(51);
});
