// What pi knows of a model beyond the old types, and which model really answers.
import type { Api, Model, Usage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import * as piExports from "@mariozechner/pi-coding-agent";

type Prices = Model<Api>["cost"];

interface Facts {
  cost: Prices & { tiers?: (Prices & { inputTokensAbove: number })[] };
  /** In seconds. */
  promptCache?: { short?: number; long?: number };
  compat?: {
    supportsLongCacheRetention?: boolean;
    supportsExplicitPromptCacheMode?: boolean;
    supportsMidConvoEffort?: boolean;
  };
}

/** The old host's types and data lack most of these. */
export const dataOfModel = (model: Model<Api>): Facts => model as Facts;

const storedRetentions = new Map<string, string | undefined>();

/** `PI_CACHE_RETENTION` as pi finds it. On the new host, the provider's `env` in auth.json comes first. */
export function cacheRetentionOf({ provider }: Model<Api>): string | undefined {
  // The file is read once, since every price that we work out asks for this. The old host lacks the function.
  if (!storedRetentions.has(provider))
    storedRetentions.set(provider, Object(piExports).readStoredCredential?.(provider)?.env?.PI_CACHE_RETENTION);
  return storedRetentions.get(provider) || process.env.PI_CACHE_RETENTION;
}

/** A router: it has no prices, and picks a real model for each request. */
export const isVirtual = (model: Model<Api>): boolean => model.api === "pi-virtual";

/** `model` or, for a router, the real model of the last response on the session's path. */
export function answeringModel(ctx: ExtensionContext, model = ctx.model): Model<Api> | undefined {
  if (!model || !isVirtual(model)) return model;
  const tree = ctx.sessionManager;
  for (let entry = tree.getLeafEntry(); entry; entry = tree.getEntry(entry.parentId ?? "")) {
    const message = entry.type === "message" ? entry.message : undefined;
    const real = message?.role === "assistant" && ctx.modelRegistry.find(message.provider, message.model);
    if (real && !isVirtual(real)) return real;
  }
  return model;
}

/** The model that a request goes to. pi does not name a router's choice, but most bodies have its id. */
export function modelOfRequest(ctx: ExtensionContext, payload: unknown): Model<Api> | undefined {
  const [last, id] = [answeringModel(ctx), Object(payload).model];
  if (last?.id === id || !ctx.model || !isVirtual(ctx.model)) return last;
  const namesakes = ctx.modelRegistry.getAvailable().filter((model) => model.id === id);
  return namesakes.length === 1 ? namesakes[0] : undefined;
}

/** Logins whose plan covers what pi sends. Through pi, Claude Pro and Max are billed by the token, and Copilot is metered. */
export const FLAT_RATE_PROVIDERS = /^(openai|openai-codex|google-.+|kimi-coding)$/;

/** For a request that the agent began, and not the user. */
export const agentHeadersFor = (model: Model<Api> | undefined): Record<string, string> | undefined =>
  model?.provider === "github-copilot" ? { "X-Initiator": "agent" } : undefined;

/** The part of the output that was thinking. Only the new host stores it, and only for some providers. */
export const reasoningTokensOf = (usage: (Usage & { reasoning?: number }) | undefined): number | undefined =>
  usage?.reasoning;
