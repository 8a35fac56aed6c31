// Anthropic can bind a thinking block's signature to all that came before it, and refuse it once any of that changes.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { vendorOf } from "../cost/cache/profile.ts";
import { isVirtual } from "../host/models.ts";

/**
 * Up to version 4.5, Claude accepts thinking after a changed prompt, and stops thinking in a tool loop if it is
 * removed.
 */
const EARLY_CLAUDE = /claude-(3|[a-z]+-4(?![-.][6-9]\b))/i;

/**
 * Whether a response's thinking is valid only after an unchanged prompt. Other models' thinking is always sent back,
 * since some refuse a tool call without it.
 */
export const bindsThinking = ({ api, provider, model }: AssistantMessage): boolean =>
  vendorOf(api, provider, model) === "claude" && !EARLY_CLAUDE.test(model);

/** OpenAI refuses reasoning that no text or call follows. */
export const isOnlyThinking = ({ content }: AssistantMessage): boolean =>
  content.length > 0 && content.every(({ type }) => type === "thinking");

/**
 * Thinking is dropped, never turned into text: the newest models take that for an attempt to extract their reasoning.
 */
export const withoutThinking = (message: AssistantMessage): AssistantMessage => ({
  ...message,
  content: message.content.filter(({ type }) => type !== "thinking"),
});

/** The old host would send another model's thinking as text. */
export function dropForeignThinking(messages: AgentMessage[], { model }: ExtensionContext): undefined {
  for (const message of model && !isVirtual(model) ? messages : []) {
    if (message.role !== "assistant" || (message.model === model?.id && message.provider === model.provider)) continue;
    message.content = withoutThinking(message).content;
  }
}

const INHERITED = " (inherited)";

/**
 * Prepares a response for a worker to inherit. Changing the model's name makes pi drop the signatures on its calls and
 * text too, whatever the provider.
 */
export const disown = (message: AssistantMessage): AssistantMessage => ({
  ...withoutThinking(message),
  model: message.model + INHERITED,
});

export const isInherited = ({ model }: AssistantMessage): boolean => model.endsWith(INHERITED);

export const refusesSignature = (message?: AgentMessage): boolean =>
  message?.role === "assistant" && /signature/i.test(message.errorMessage ?? "");

export const hasThinking = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && bindsThinking(message) && message.content.some(({ type }) => type === "thinking");
