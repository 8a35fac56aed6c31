import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Api, Model } from "@mariozechner/pi-ai";
import { describe, expect, it } from "vitest";
import { HOSTS } from "../../../test/support/hosts.ts";
import { detectModel, isDearer } from "../src/detect.ts";

const TIERS = ["high", "medium", "low"] as const;

/** Provider, trunk, and its high, medium and low. */
const PICKS: Record<string, string[]> = {
  old: [
    "anthropic claude-sonnet-4-20250514 claude-sonnet-4-20250514 claude-sonnet-4-6 claude-haiku-4-5",
    "anthropic claude-opus-4-1 claude-opus-4-1 claude-sonnet-4-6 claude-haiku-4-5",
    "openai gpt-5.5 gpt-5.5 gpt-5.4 gpt-5.4-mini",
    "openai gpt-5.4 gpt-5.4 gpt-5.4 gpt-5.4-mini",
    "google gemini-3.1-pro-preview gemini-3.1-pro-preview gemini-3-flash-preview gemini-3.1-flash-lite-preview",
    "google gemini-2.5-flash gemini-2.5-flash gemini-2.5-flash gemini-2.5-flash-lite",
    "openai gpt-5.4-pro gpt-5.4-pro gpt-5.5 gpt-5.4",
    "amazon-bedrock eu.anthropic.claude-sonnet-4-6 eu.anthropic.claude-sonnet-4-6 eu.anthropic.claude-sonnet-4-6 eu.anthropic.claude-haiku-4-5-20251001-v1:0",
    "openrouter anthropic/claude-sonnet-4.5 anthropic/claude-sonnet-4.5 anthropic/claude-sonnet-4.6 anthropic/claude-haiku-4.5",
    "openrouter openai/gpt-5.5 openai/gpt-5.5 openai/gpt-5.4 openai/gpt-5.4-mini",
  ],
  new: [
    "anthropic claude-sonnet-4-6 claude-sonnet-4-6 claude-sonnet-5-6 claude-haiku-5-5",
    "anthropic claude-fable-5-2 claude-fable-5-2 claude-sonnet-5-6 claude-haiku-5-5",
    "openai gpt-6.3-astra gpt-6.3-astra gpt-6.2-sol gpt-6.1-terra",
    "google gemini-4-argon gemini-4-argon gemini-4-hydrogen gemini-4-hydrogen",
    "amazon-bedrock us.anthropic.claude-sonnet-5 us.anthropic.claude-sonnet-5 us.anthropic.claude-sonnet-5-5 us.anthropic.claude-haiku-5-5",
    "openrouter anthropic/claude-sonnet-5 anthropic/claude-sonnet-5 anthropic/claude-sonnet-5.6 anthropic/claude-haiku-5.5",
    "google gemini-helium gemini-helium gemini-helium gemini-helium",
    "opencode-go mimo-v2.6-pro mimo-v2.6-pro mimo-v2.6-flash mimo-v2.6-flash",
    "deepseek deepseek-v4-pro deepseek-v4-pro deepseek-flash deepseek-flash",
    "github-copilot gpt-6.1-sol gpt-6.1-sol gpt-6.1-terra gpt-6-luna",
    "openai-codex gpt-6-astra gpt-6-astra gpt-6.2-sol gpt-6.1-terra",
    "mistral magistral-medium-latest magistral-medium-latest magistral-medium-latest magistral-medium-latest",
    "moonshotai kimi-k3.1-pro kimi-k3.1-pro kimi-k3.1-pro kimi-k3.1-pro",
    "xai grok-4.7 grok-4.7 grok-4.3 grok-4.3",
    "xiaomi mimo-v2.6-pro mimo-v2.6-pro mimo-v2.6-flash mimo-v2.6-flash",
    "zai glm-5.3 glm-5.3 glm-5.3-flash glm-5.3-flash",
    "vercel-ai-gateway zai/glm-5.3 zai/glm-5.3 zai/glm-5.3-flashx zai/glm-5.3-flash",
    "openrouter openrouter/auto openrouter/auto openrouter/auto openrouter/auto",
  ],
};

const pickIds = (trunk: Model<Api>, usable: Model<Api>[]) =>
  TIERS.map((tier) => detectModel(tier, trunk, usable).model.id);

describe.each(HOSTS)("the $name host's catalogue", async (host) => {
  const { MODELS } = await import(pathToFileURL(join(host.dir, "../pi-ai/dist/models.generated.js")).href);
  const PROVIDERS = Object.keys(MODELS);
  const usable = PROVIDERS.flatMap((provider) => Object.values<Model<Api>>(MODELS[provider]));

  it.each(PICKS[host.name])("%s", (row) => {
    const [provider = "", trunk = "", ...picks] = row.split(" ");
    expect(pickIds(MODELS[provider][trunk], usable)).toEqual(picks);
  });

  it.each(PROVIDERS)("keeps the rules with every %s model as the trunk", (provider) => {
    const home = ({ id }: Model<Api>) =>
      provider === "openrouter"
        ? id.split("/")[0]
        : provider === "amazon-bedrock"
          ? id.split(/\.[^.]*\d|\.[^.]*$/)[0]
          : "";
    for (const trunk of Object.values<Model<Api>>(MODELS[provider])) {
      for (const tier of TIERS) {
        const { model, by } = detectModel(tier, trunk, usable);
        if (model === trunk) continue;
        const label = `${trunk.id} ${tier} ${model.id}`;
        expect(model.cost.output, label).toBeLessThanOrEqual(trunk.cost.output);
        expect([model.provider, home(model)], label).toEqual([provider, home(trunk)]);
        expect(model.id, label).not.toMatch(/:free|[:-]batch|audio|image|research|embed|live|guard|auto/);
        if (tier === "high") expect(isDearer(trunk, model), label).toBe(false);
        if (by === "name") continue;
        expect(isDearer(trunk, model), label).toBe(true);
        expect(model.cost.input, label).toBeGreaterThan(0);
        expect(model.contextWindow, label).toBeGreaterThanOrEqual(Math.min(128_000, trunk.contextWindow));
      }
    }
  });
});

describe("a custom provider", () => {
  const make = (id: string, price = 0) =>
    ({
      id,
      provider: "local",
      input: ["text"],
      contextWindow: 200_000,
      cost: { input: price, output: price },
    }) as Model<Api>;

  it("keeps the trunk's model when nothing has a name or a price", () => {
    const trunk = make("main");
    expect(detectModel("low", trunk, [trunk, make("other")])).toEqual({ model: trunk, by: "trunk" });
  });

  it("goes by name, and reads no date as a version", () => {
    const usable = ["claude-opus-4-20250514", "claude-opus-4-5", "haiku"].map((id) => make(id));
    expect(pickIds(make("main"), usable)).toEqual(["claude-opus-4-5", "main", "haiku"]);
  });

  it("goes by price, never upwards", () => {
    const usable = [make("huge", 50), make("middle", 5), make("cheap", 1), make("unpriced")];
    expect(pickIds(make("main", 10), usable)).toEqual(["main", "middle", "cheap"]);
  });

  it("leaves the choice to a router, and never picks one", () => {
    const router = { ...make("sonnet-auto"), api: "pi-virtual" };
    expect(pickIds(router, [router, make("claude-haiku-4-5", 1)])).toEqual(Array(3).fill("sonnet-auto"));
    expect(pickIds(make("main"), [router])).toEqual(Array(3).fill("main"));
  });

  it("stays with the trunk's vendor where ids have no prefix", () => {
    expect(detectModel("low", make("gpt-5", 10), [make("claude-haiku-4-5", 1)]).by).toBe("trunk");
  });
});
