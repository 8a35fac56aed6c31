import { describe, expect, it } from "vitest";
import { writeOrchestratorPrompt } from "../src/prompt.ts";
import { createRouter, nameModel, parseModelName, resolveTiers } from "../src/routing.ts";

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

it("falls back upwards, then to the trunk, with no repeats, and keeps models that have no credentials", () => {
  const from = (...value) => ({ value, files: ["routing.json"] });
  const routing = {
    low: from("local/gone", "local/llama"),
    medium: from("openrouter/qwen/qwen3", "local/llama:low"),
    high: from("local/llama:high"),
  };
  const tiers = resolveTiers(routing, { trunk: all[2], all, usable: [all[2]] });
  const route = (task, tier) => createRouter(tiers, all[2])(task, tier).map(({ model }) => nameModel(model));

  expect(route("list the fixtures")).toEqual([all[4], all[0], all[3], all[2]].map(nameModel));
  expect(route("list the fixtures", "high")).toEqual([all[3], all[2]].map(nameModel));
  expect(tiers.low.problems).toEqual([expect.stringMatching(/^routing\.json: .*"local\/gone" in "low"/)]);
});

it("words the prompt for the tools that the trunk has, and for its tiers' prices", () => {
  const tiersAt = (...prices) => {
    const [low, medium, high] = prices.map((input) => ({
      choices: [{ model: { id: input, cost: { input, output: 5 * input } } }],
    }));
    return { low, medium, high };
  };
  const reader = writeOrchestratorPrompt(["spawn_read_sub_agent"], tiersAt(5, 5, 5));
  expect(reader).not.toMatch(/"tier"|writes|`task`|edit|command/);
  expect(reader).toContain("leave tier out");
  expect(writeOrchestratorPrompt(["spawn_full_sub_agent", "edit"], tiersAt(0.1, 2, 4))).toMatch(
    /edit yourself.*"tier":"medium"}.*low \(.*0\.025\), medium \(.*0\.5\), high \(.* 1\)\. Unset, it is medium/s,
  );
});
