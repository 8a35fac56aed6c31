import { expect, it } from "vitest";
import { parseModelName } from "../../session-subagent/src/config/model-names.ts";
import { writeOrchestratorPrompt } from "../src/prompt.ts";
import { createRouter, nameModel, resolveTiers } from "../src/routing.ts";

const model = (provider, id) => ({ provider, id, cost: { input: 1, output: 1 }, input: ["text"] });
const all = [
  model("openrouter", "qwen/qwen3"),
  model("openrouter", "qwen/qwen3:free"),
  model("amazon-bedrock", "us.amazon.nova-pro-v1:0"),
  model("local", "llama:high"),
  model("local", "llama"),
];

it("falls back upwards, then to the trunk, with no model twice at one thinking level, and keeps models that have no credentials", () => {
  const from = (...value) => ({ value, files: ["routing.json"] });
  const routing = {
    low: from("local/gone", "local/llama"),
    medium: from("openrouter/qwen/qwen3", "local/llama:low"),
    high: from("local/llama:high"),
  };
  const tiers = resolveTiers(routing, {
    trunk: all[2],
    findModel: (name) => parseModelName(name, all),
    usable: [all[2]],
  });
  const route = (task, tier) => createRouter(tiers, all[2])(task, tier).map(({ model }) => nameModel(model));

  expect(route("list the fixtures")).toEqual([all[4], all[0], all[4], all[3], all[2]].map(nameModel));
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
