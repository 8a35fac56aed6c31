import { afterEach, expect, test, vi } from "vitest";
import { mergeContext } from "../src/config/schemas.ts";
import { findCandidates, planBatch } from "../src/context/masking-plan.ts";
import { compactionThreshold } from "../src/context/stage.ts";
import { bindsThinking } from "../src/context/thinking.ts";
import { addBreakpoints } from "../src/cost/cache/marks.ts";
import { profileOf } from "../src/cost/cache/profile.ts";
import { keyOf } from "../src/store/history.ts";
import { thinkingTokens } from "../src/text/tokens.ts";

afterEach(() => vi.unstubAllEnvs());

const modelOf = (api, id, cacheWrite, compat?) => ({
  api,
  id,
  compat,
  contextWindow: 1e6,
  cost: { input: 1, output: 5, cacheRead: 0.1, cacheWrite },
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
  ["GPT-5.4", { ...GPT_5, id: "gpt-5.4" }, [30, 24 * 60]],
  ["GPT-5.4 on Azure", modelOf("azure-openai-responses", "gpt-5.4", 0), [10, 24 * 60]],
  ["GPT-5.5 on Azure", modelOf("azure-openai-responses", "gpt-5.5", 0), [30, 24 * 60]],
  ["GPT-4o", { ...GPT_5, id: "gpt-4o" }, [10, 10]],
  ["GPT-5.4 mini", { ...GPT_5, id: "gpt-5.4-mini" }, [10, 10]],
  ["GPT-6", GPT_6, [30, 30]],
  ["Gemini", GEMINI, [10, 10]],
  ["DeepSeek", modelOf("openai-completions", "deepseek-v4-pro", 0), [120, 120]],
  ["DeepSeek behind Vercel", modelOf("anthropic-messages", "deepseek/deepseek-v4-pro", 0), [120, 120]],
  ["GPT-6 behind Vercel", modelOf("anthropic-messages", "openai/gpt-6-sol", 1.25), [30, 30]],
  ["a vendor unknown to us, behind Vercel", modelOf("anthropic-messages", "acme/one", 0), [10, 10]],
  [
    "a local model",
    { ...modelOf("openai-completions", "qwen", 0), baseUrl: "http://localhost:8080", cost: { input: 0 } },
    [Infinity, Infinity],
  ],
])("the cache of %s lasts as its provider says, by default and with long retention", (_name, model, minutes) => {
  const lifetimes = ["", "long"].map((retention) => {
    vi.stubEnv("PI_CACHE_RETENTION", retention);
    return profileOf(model).lifetimeMs / 60_000;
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
  ["bedrock-converse-stream", "arn:aws:bedrock:eu-west-1:1:application-inference-profile/a", true],
  ["anthropic-messages", "kimi-for-coding", false],
  ["openai-responses", "gpt-6-sol", false],
])("over %s, the thinking of %s is ours to rewrite: %s", (api, model, verdict) => {
  expect(bindsThinking({ api, model, provider: "p" })).toBe(verdict);
});

test.each([
  [4096, "claude-haiku-4-5 claude-opus-4-5-20251101 anthropic/claude-opus-4.6 us.anthropic.claude-opus-4-6-v1"],
  [2048, "claude-opus-4-7 claude-mythos-preview claude-3-5-haiku-latest"],
  [1024, "claude-opus-4-8 claude-opus-4-20250514 claude-sonnet-4-5 claude-sonnet-5 claude-3-7-sonnet"],
  [512, "claude-opus-5 claude-sonnet-5-5 anthropic/claude-sonnet-5.5 claude-haiku-5-5 claude-fable-5-2"],
])("Claude caches from %i tokens: %s", (tokens, ids) => {
  for (const id of ids.split(" ")) expect(profileOf({ ...CLAUDE, id }).minPrefix, id).toBe(tokens);
});

/** Whether a second batch comes, ten steps after the first, with `older` tokens of words before the first's boundary. */
function masksAgain(model, older, retention = "", reasoning = 0) {
  vi.stubEnv("PI_CACHE_RETENTION", retention);
  const steps = Array.from({ length: 25 }, (_, timestamp) => [
    {
      role: "assistant",
      api: "a",
      model: "m",
      timestamp,
      usage: { totalTokens: older + 40_000, reasoning },
      content: [
        ...(reasoning ? [{ type: "thinking", thinking: "" }] : []),
        { type: "toolCall", id: "a", name: "read", arguments: {} },
      ],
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
  const latest = { boundary: keyOf(steps[0][0]), madeAfter: keyOf(steps[14][0]) };
  const masks = { latest, outputs: new Map(), responses: new Map() };
  const settings = mergeContext([]);
  const isMarked = model === CLAUDE;
  return (
    planBatch({ isMarked, stored, sent: stored, masks, model, settings, isCold: () => false, save: () => "" }) !==
    undefined
  );
}

test("a batch of masking is priced as its provider would bill it", () => {
  expect([CLAUDE, GPT_5, GEMINI, GPT_6].map((model) => masksAgain(model, 0))).toEqual([true, true, true, true]);
  // GPT-6 holds no prefix that ends at the last boundary, so it would write the older words again.
  expect([CLAUDE, GPT_5, GEMINI, GPT_6].map((model) => masksAgain(model, 50_000))).toEqual([true, true, true, false]);
  expect([CLAUDE, GPT_6].map((model) => masksAgain(model, 0, "long"))).toEqual([false, true]);
});

test("from GPT-6.2 on, a batch must also pay for the reasoning that it makes OpenAI discard", () => {
  const masks = (id, reasoning) => masksAgain({ ...GPT_6, id }, 0, "", reasoning);
  expect([masks("gpt-6.1-sol", 200), masks("gpt-6.2-sol", 200), masks("gpt-6.2-sol", 0)]).toEqual([true, false, true]);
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

test("a price tier sets the rates above it and, if it is steep and late, the size at which to compact", () => {
  const tiered = (inputTokensAbove, input) => ({
    ...CLAUDE,
    cost: { ...CLAUDE.cost, tiers: [{ inputTokensAbove, input, cacheRead: 0.5, cacheWrite: 0 }] },
  });
  expect([100_000, 100_001].map((size) => profileOf(tiered(100_000, 5)).ratesAt(size).read)).toEqual([0.1, 0.5]);
  const thresholds = [tiered(100_000, 5), tiered(32_000, 5), tiered(256_000, 1.2)].map((model) =>
    compactionThreshold(model, mergeContext([])),
  );
  expect(thresholds).toEqual([90_000, 700_000, 700_000]);
});

test.each([
  ["google-generative-ai", "gemini-4-argon", 0],
  ["google-interactions", "any", 0],
  ["openai-completions", "google/gemini-4-argon", 0],
  ["anthropic-messages", "google/gemini-4-argon", 0],
  ["openai-completions", "gpt-5.5", 1],
])("over %s, the arguments that %s wrote give %i candidates for masking", (api, model, count) => {
  const content = [{ type: "toolCall", id: "a", name: "write", arguments: { content: "word ".repeat(500) } }];
  const masks = { outputs: new Map(), responses: new Map() };
  expect(findCandidates([{ role: "assistant", api, model, content }], [0, 1], masks)).toHaveLength(count);
});

test("thinking is sized as it was billed", () => {
  const content = [
    { type: "thinking", thinking: "Brief." },
    { type: "text", text: "four".repeat(100) },
  ];
  const sizes = [{ output: 900, reasoning: 700 }, { output: 900 }, { output: 0 }].map((usage) =>
    thinkingTokens({ content, usage }),
  );
  expect(sizes).toEqual([700, 800, 2]);
});
