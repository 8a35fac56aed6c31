import { afterEach, expect, test, vi } from "vitest";
import { keyOf } from "../src/branch/history.ts";
import { addBreakpoints } from "../src/cache/marks.ts";
import { cacheLifetimeMs } from "../src/cache/profile.ts";
import { mergeContext } from "../src/config/schemas.ts";
import { planBatch } from "../src/economy/masking-plan.ts";
import { bindsThinking } from "../src/economy/thinking.ts";

afterEach(() => vi.unstubAllEnvs());

const modelOf = (api, id, cacheWrite, compat?) => ({
  api,
  id,
  compat,
  contextWindow: 1e6,
  cost: { input: 1, cacheRead: 0.1, cacheWrite },
});
const CLAUDE = modelOf("anthropic-messages", "claude-opus-5", 1.25);
const GPT_5 = modelOf("openai-responses", "gpt-5.5", 0);
const GPT_6 = modelOf("openai-responses", "gpt-6-sol", 1.25);
const GEMINI = modelOf("google-generative-ai", "gemini-3.1-pro", 0);

test.each([
  ["Claude", CLAUDE, [5, 60]],
  [
    "Claude behind a proxy with no long retention",
    { ...CLAUDE, compat: { supportsLongCacheRetention: false } },
    [5, 5],
  ],
  ["GPT-5.5", GPT_5, [30, 24 * 60]],
  ["GPT-6", GPT_6, [30, 30]],
  ["Gemini", GEMINI, [10, 10]],
])("the cache of %s lasts as its provider says, by default and with long retention", (_name, model, minutes) => {
  const lifetimes = ["", "long"].map((retention) => {
    vi.stubEnv("PI_CACHE_RETENTION", retention);
    return cacheLifetimeMs(model) / 60_000;
  });
  expect(lifetimes).toEqual(minutes);
});

test.each([
  ["anthropic-messages", "claude-opus-5-5", true],
  ["anthropic-messages", "claude-sonnet-4-6", true],
  ["anthropic-messages", "my-proxy-alias", true],
  ["openai-completions", "anthropic/claude-fable-5.1", true],
  ["anthropic-messages", "claude-haiku-4-5-20251001", false],
  ["bedrock-converse-stream", "us.anthropic.claude-sonnet-4-20250514-v1:0", false],
  ["anthropic-messages", "deepseek-v4-pro", false],
  ["anthropic-messages", "kimi-for-coding", false],
  ["openai-responses", "gpt-6-sol", false],
])("over %s, the thinking of %s is ours to rewrite: %s", (api, model, verdict) => {
  expect(bindsThinking({ api, model, provider: "p" })).toBe(verdict);
});

/** Whether a second batch comes, ten steps after the first, with `older` tokens of words before the first's boundary. */
function masksAgain(model, older, retention = "") {
  vi.stubEnv("PI_CACHE_RETENTION", retention);
  const steps = Array.from({ length: 20 }, (_, timestamp) => [
    {
      role: "assistant",
      model: "m",
      timestamp,
      usage: {},
      content: [{ type: "toolCall", id: "a", name: "read", arguments: {} }],
    },
    {
      role: "toolResult",
      toolCallId: "a",
      toolName: "read",
      timestamp,
      content: [{ type: "text", text: "word".repeat(2000) }],
    },
  ]);
  const stored = [{ role: "user", content: "word".repeat(older) }, ...steps.flat()];
  const latest = { boundary: keyOf(steps[0][0]), madeAfter: keyOf(steps[9][0]) };
  const masks = { latest, outputs: new Map(), responses: new Map() };
  const settings = mergeContext([]);
  return planBatch({ stored, sent: stored, masks, model, settings, isCold: () => false, save: () => "" }) !== undefined;
}

test("a batch of masking is priced as its provider would bill it", () => {
  expect([CLAUDE, GPT_5, GEMINI, GPT_6].map((model) => masksAgain(model, 0))).toEqual([true, true, true, true]);
  // GPT-6 holds no prefix that ends at the last boundary, so it would write the older words again.
  expect([CLAUDE, GPT_5, GEMINI, GPT_6].map((model) => masksAgain(model, 50_000))).toEqual([true, true, true, false]);
  expect([CLAUDE, GPT_6].map((model) => masksAgain(model, 0, "long"))).toEqual([false, true]);
});

test("marks find a call whose id pi has rewritten, and pass over a message that only sets the effort", () => {
  const cache_control = { type: "ephemeral" };
  const [boundary, previousEnd] = [{ tool_use_id: "call_1_fc_1" }, { text: "Go on." }];
  const messages = [
    { role: "user", content: [boundary, previousEnd] },
    { role: "system", content: [] },
    { role: "assistant", content: Array(20).fill({}) },
    { role: "user", content: [{ cache_control }] },
  ];
  addBreakpoints({ messages }, ["call_1|fc_1"]);
  expect([boundary, previousEnd]).toMatchObject([{ cache_control }, { cache_control }]);
});
