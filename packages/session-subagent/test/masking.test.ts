import { expect, test } from "vitest";
import { mergeContext } from "../src/config/schemas.ts";
import { applyMasks } from "../src/context/masking.ts";
import { estimateStepsToCome, paysToMask, planBatch } from "../src/context/masking-plan.ts";
import { profileOf } from "../src/cost/cache/profile.ts";

const LONG = "some long output\n".repeat(100);
const prices = (input, cacheRead, cacheWrite) => ({ input, cacheRead, cacheWrite, output: 0 });

/** What is sent after a batch on a cold cache, for one step of each of `calls`, and then eight more. */
function maskSteps(calls, { api = "anthropic-messages", content = [{ type: "text", text: LONG }], details } = {}) {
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
    { role: "toolResult", toolCallId: "same", toolName: call.name, content, details, timestamp },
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
  ["Anthropic's prices", prices(5, 0.25, 6.25), 2400],
  ["no prices", prices(0, 0, 0), 1150],
  ["no charge for writing", prices(2, 0.5, 0), 300],
  ["no cache", prices(2, 0, 0), 0],
])("with %s and ten steps to come, rewriting 1,000 tokens needs a saving of its size", (_name, cost, saving) => {
  const rates = profileOf({ id: "m", api: "a", cost }).ratesAt(0);
  expect(paysToMask(saving + 1, 1000, 10, rates)).toBe(true);
  expect(paysToMask(saving - 1, 1000, 10, rates)).toBe(false);
});

test("the steps to come grow with a worker's round, or the trunk's session, and answers that were handed off are none", () => {
  const steps = (count, extra = {}) =>
    Array(count).fill({ role: "assistant", model: "m", stopReason: "toolUse", ...extra });
  const history = [...steps(99), ...steps(1, { stopReason: "stop" }), ...steps(10)];
  expect([true, false].map((isWorker) => estimateStepsToCome(history, isWorker))).toEqual([4, 44]);
  expect(estimateStepsToCome(steps(50, { stopReason: "stop", handedOffBy: ["w1"] }), false)).toBe(0);
});

test("a masked edit is no deletion, and a masked report says what it was about", () => {
  const edit = { name: "edit", arguments: { path: "a", edits: [{ oldText: LONG, newText: "b" }] } };
  const details = { version: 1, worker: "w1", task: "Find the\nleak" };
  const sent = maskSteps([edit, ...Array(4).fill({ name: "spawn_read_sub_agent" })], { details });
  expect(sent[0].content.at(-1).arguments.edits).toEqual([
    { oldText: "[Masked]", newText: "[Masked argument: /saved]" },
  ]);
  expect(sent[3].content[0].text).toBe("[Masked report of w1, saved in /saved] Find the leak");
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
  const sent = maskSteps([{ ...write, thoughtSignature: "s" }, write], { api: "openai-completions" });
  expect([sent[0], sent[2]].map(({ content }) => [content[0].type, content[1].arguments.content])).toEqual([
    ["thinking", LONG],
    ["thinking", "[Masked argument: /saved]"],
  ]);
});
