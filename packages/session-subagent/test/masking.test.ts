import { expect, test } from "vitest";
import { mergeContext } from "../src/config/context.ts";
import { applyMasks } from "../src/history/masking/apply.ts";
import { paysToMask, planBatch } from "../src/history/masking/plan.ts";

const LONG = "some long output\n".repeat(100);
const prices = (input, cacheRead, cacheWrite) => ({ input, cacheRead, cacheWrite, output: 0 });

/** What is sent after a batch on a cold cache, for one step of each of `calls`, and then eight more. */
function maskSteps(calls, { api = "anthropic-messages", content = [{ type: "text", text: LONG }] } = {}) {
  const stored = [...calls, ...Array(8).fill({ name: "ls" })].flatMap((call, timestamp) => [
    {
      role: "assistant",
      api,
      model: "m",
      timestamp,
      content: [
        { type: "thinking", thinking: "Hm." },
        { type: "toolCall", id: "same", arguments: {}, ...call },
      ],
    },
    { role: "toolResult", toolCallId: "same", toolName: call.name, content, timestamp },
  ]);
  const masks = { outputs: new Map(), responses: new Map() };
  const settings = mergeContext([]);
  const batch = planBatch({ stored, sent: stored, masks, settings, isCold: () => true, save: () => "/saved" });
  const entries = (record) => new Map(Object.entries(record ?? {}));
  return applyMasks(stored, { outputs: entries(batch?.outputs), responses: entries(batch?.responses) });
}

const wholeResults = (sent) =>
  sent.filter(({ role }) => role === "toolResult").map(({ content }) => content[0].text === LONG);

test.each([
  ["Anthropic's prices", prices(5, 0.5, 6.25), 1150],
  ["no prices", prices(0, 0, 0), 1150],
  ["no charge for writing", prices(2, 0.5, 0), 300],
  ["no cache", prices(2, 0, 0), 0],
])("with %s, rewriting 1,000 tokens needs a saving of its size", (_name, cost, saving) => {
  expect(paysToMask(saving + 1, 1000, cost)).toBe(true);
  expect(paysToMask(saving - 1, 1000, cost)).toBe(false);
});

test("skills, the plan and the three newest reports stay whole", () => {
  const kept = [
    { name: "task" },
    { name: "get_skill_detail" },
    { name: "bash", arguments: { command: "cat a/SKILL.md" } },
  ];
  const sent = maskSteps([...Array(4).fill({ name: "spawn_read_sub_agent" }), ...kept, { name: "bash" }]);
  expect(wholeResults(sent)).toEqual([false, ...Array(6).fill(true), false, ...Array(8).fill(true)]);
});

test("an image that no read could give again stays", () => {
  const sent = maskSteps([{ name: "screenshot" }, { name: "read" }], { content: [{ type: "image" }] });
  expect([sent[1], sent[3]].map(({ content }) => content[0].type)).toEqual(["image", "text"]);
});

test("other providers keep their reasoning, and Gemini its signed arguments", () => {
  const write = { name: "write", arguments: { path: "a", content: LONG } };
  const sent = maskSteps([{ ...write, thoughtSignature: "s" }, write], { api: "google-generative-ai" });
  expect([sent[0], sent[2]].map(({ content }) => [content[0].type, content[1].arguments.content])).toEqual([
    ["thinking", LONG],
    ["thinking", "[Masked argument: /saved]"],
  ]);
});
