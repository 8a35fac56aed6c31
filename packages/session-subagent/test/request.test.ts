import { expect, test } from "vitest";
import { findRequest } from "../src/store/history.ts";

const user = (content) => ({ role: "user", content });
const reply = (stopReason) => ({ role: "assistant", stopReason });
const result = (toolName) => ({ role: "toolResult", toolName });

test.each([
  ["an answer", [reply("stop")], "B"],
  ["Esc", [reply("aborted")], "B"],
  ["a worker's report", [reply("toolUse"), result("spawn_write_sub_agent")], "B"],
  ["a look at a file", [reply("toolUse"), result("read")], "A\n\nB"],
])("what follows %s is a request of its own, or adds to the last", (_name, between, text) => {
  const retry = [reply("toolUse"), result("spawn_write_sub_agent"), reply("toolUse")];
  expect(findRequest([user("A"), ...between, user("B"), ...retry]).text).toBe(text);
});
