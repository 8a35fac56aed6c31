// Reads a model's name as users write it, in model-routing.json and in role files.

import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import { type ModelChoice, THINKING_LEVELS } from "../contract.ts";
import { host } from "../host/current.ts";

/** Splits a thinking level off the end of a name, as in `provider/id:high`. */
export function splitLevel(written: string): { id: string; thinkingLevel?: ThinkingLevel } {
  const level = THINKING_LEVELS.find((one) => written.toLowerCase().endsWith(`:${one}`));
  return level
    ? { id: written.slice(0, -level.length - 1), thinkingLevel: host.thinkingLevel(level) }
    : { id: written };
}

/** Reads `provider/id[:thinking-level]`. Returns the model, or why there is none. */
export function parseModelName(name: string, models: Model<Api>[]): ModelChoice | string {
  const find = (wanted: string): Model<Api> | undefined =>
    models.find(({ provider, id }) => `${provider}/${id}` === wanted) ??
    models.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === wanted.toLowerCase());
  const text = name.trim();
  // An id can hold a colon itself, as on Bedrock and OpenRouter.
  const whole = find(text);
  if (whole) return { model: whole };
  const { id, thinkingLevel } = splitLevel(text);
  const model = find(id);
  if (model) return { model, thinkingLevel };

  if (find(text.replace(/:[^:]*$/, ""))) return `the thinking level is not one of ${THINKING_LEVELS.join(", ")}`;
  if (!text.includes("/")) return "a model is written as provider/id";
  const [provider = ""] = text.toLowerCase().split("/");
  if (!models.some((known) => known.provider.toLowerCase() === provider)) return "pi knows no such provider";
  return "the provider has no such model (see pi --list-models)";
}
