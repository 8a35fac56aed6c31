import { expect, onTestFinished, test } from "vitest";
import { startProvider } from "./server.ts";

const user = (content) => ({ role: "user", content });
const calling = { role: "assistant", content: [{ type: "tool_use", id: "a", name: "read", input: {} }] };
const answer = { type: "tool_result", tool_use_id: "a", content: "text" };
const cached = (count) => Array(count).fill({ type: "text", text: "x", cache_control: { type: "ephemeral" } });

test.each([
  ["an answered call", [user("hi"), calling, user([answer])], 200, "message_stop"],
  ["four breakpoints", [user(cached(4))], 200, "message_stop"],
  ["an unanswered call", [user("hi"), calling, user("next")], 400, "no tool_result"],
  ["a result without a call", [user([answer])], 400, "no tool_use"],
  ["an empty text block", [user([{ type: "text", text: " " }])], 400, "non-empty"],
  ["five breakpoints", [user(cached(5))], 400, "cache_control"],
])("the scripted provider judges %s", async (_name, messages, status, text) => {
  const provider = await startProvider(() => ({ text: "ok" }));
  onTestFinished(() => provider.close());
  const response = await fetch(provider.url, { method: "POST", body: JSON.stringify({ model: "m", messages }) });
  expect(response.status).toBe(status);
  expect(await response.text()).toContain(text);
});

const GEMINI = "models/gemini-3:streamGenerateContent";
const chatCall = (id) => ({ role: "assistant", tool_calls: [{ id, function: { name: "f", arguments: "{}" } }] });
const chatAnswer = (id) => ({ role: "tool", tool_call_id: id, content: "text" });
const chatTool = (parameters) => ({ messages: [user("hi")], tools: [{ function: { name: "f", parameters } }] });
const PAIR = `_r${"0".repeat(32)}`;
const reasoning = { type: "reasoning", id: `rs${PAIR}`, encrypted_content: btoa(`m rs${PAIR}`) };
const item = { type: "function_call", id: `fc${PAIR}`, call_id: "a", name: "f", arguments: "{}" };
const turn = (role, part) => ({ role, parts: [part] });
const asking = turn("user", { text: "hi" });
const [geminiCall, geminiAnswer] = [
  turn("model", { functionCall: { name: "f", args: {} } }),
  turn("user", { functionResponse: { name: "f", response: { output: "text" } } }),
];

test.each([
  ["chat/completions", "no tool_result", { messages: [user("hi"), chatCall("a"), user("next")] }],
  ["chat/completions", "no tool_use", { messages: [user("hi"), chatAnswer("a")] }],
  ["chat/completions", "1 to 40", { messages: [user("hi"), chatCall("a".repeat(41)), chatAnswer("a".repeat(41))] }],
  ["chat/completions", "cache_control", { messages: [user(cached(1))] }],
  ["chat/completions", "top level", chatTool({ type: "object", anyOf: [] })],
  ["chat/completions", "missing items", chatTool({ type: "object", properties: { list: { type: "array" } } })],
  ["responses", "required following item", { input: [user("hi"), reasoning, user("next")] }],
  ["responses", "required reasoning item", { input: [user("hi"), item] }],
  ["responses", "could not be verified", { model: "other", input: [user("hi"), reasoning, item] }],
  ["responses", "begins with 'fc'", { input: [user("hi"), { ...item, id: "toolu_1" }] }],
  ["responses", "not supported on this model", { input: [user([{ text: "hi", prompt_cache_breakpoint: {} }])] }],
  [GEMINI, "missing a thought_signature", { contents: [asking, geminiCall, geminiAnswer] }],
  [GEMINI, "STOP", { contents: [asking, geminiCall, geminiAnswer, asking] }],
  [GEMINI, "must come after a user turn", { contents: [geminiCall, geminiAnswer, asking] }],
  [GEMINI, "must match the function calls", { contents: [asking, geminiCall, asking] }],
  [GEMINI, "Unknown name", { contents: [asking], tools: [{ functionDeclarations: [{ parameters: { const: 1 } }] }] }],
])("at /%s it answers: %s", async (path, text, body) => {
  const provider = await startProvider(() => ({ text: "ok" }));
  onTestFinished(() => provider.close());
  const request = { method: "POST", body: JSON.stringify({ model: "m", ...body }) };
  expect(await (await fetch(`${provider.url}/${path}`, request)).text()).toContain(text);
});
