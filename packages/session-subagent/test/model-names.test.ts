import { describe, expect, it } from "vitest";
import { parseModelName } from "../src/config/model-names.ts";

const model = (provider, id) => ({ provider, id, cost: { input: 1, output: 1 }, input: ["text"] });
const all = [
  model("openrouter", "qwen/qwen3"),
  model("openrouter", "qwen/qwen3:free"),
  model("amazon-bedrock", "us.amazon.nova-pro-v1:0"),
  model("local", "llama:high"),
  model("local", "llama"),
];

describe("parseModelName", () => {
  it.each([
    ["openrouter/qwen/qwen3:free", 1, undefined],
    ["openrouter/qwen/qwen3:free:low", 1, "low"],
    [" OpenRouter/Qwen/Qwen3:HIGH ", 0, "high"],
    ["amazon-bedrock/us.amazon.nova-pro-v1:0", 2, undefined],
    ["local/llama:high", 3, undefined],
  ])("reads %s", (name, index, thinkingLevel) => {
    expect(parseModelName(name, all)).toEqual({ model: all[index], thinkingLevel });
  });

  it.each([
    ["local/llama:hard", "thinking level"],
    ["llama", "provider/id"],
    ["", "provider/id"],
    ["locale/llama", "no such provider"],
    ["local/lama", "no such model"],
  ])("says why %j is no model", (name, cause) => {
    expect(parseModelName(name, all)).toContain(cause);
  });
});
