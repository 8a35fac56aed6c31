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
