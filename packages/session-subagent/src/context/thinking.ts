// Anthropic can bind a thinking block's signature to all that came before it, and refuse it once any of that changes.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { vendorOf } from "../cost/cache/profile.ts";
import { isVirtual } from "../host/models.ts";

/** Up to 4.5, Claude binds nothing, and stops thinking in a tool loop whose thinking is gone. */
const EARLY_CLAUDE = /claude-(3|[a-z]+-4(?![-.][6-9]\b))/i;

/** Any other model gets its reasoning back as it was. Some refuse a call that comes back without it. */
export const bindsThinking = ({ api, provider, model }: AssistantMessage): boolean =>
  vendorOf(api, provider, model) === "claude" && !EARLY_CLAUDE.test(model);

/** OpenAI refuses reasoning that no text or call follows. */
export const isOnlyThinking = ({ content }: AssistantMessage): boolean =>
  content.length > 0 && content.every(({ type }) => type === "thinking");

/** Never as text: the newest models refuse that, as an attempt to extract their reasoning. */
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

/** Under another model's name, pi also drops the signatures on calls and text, whatever the provider. */
export const disown = (message: AssistantMessage): AssistantMessage => ({
  ...withoutThinking(message),
  model: message.model + INHERITED,
});

export const isInherited = ({ model }: AssistantMessage): boolean => model.endsWith(INHERITED);

export const refusesSignature = (message?: AgentMessage): boolean =>
  message?.role === "assistant" && /signature/i.test(message.errorMessage ?? "");

export const hasThinking = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && bindsThinking(message) && message.content.some(({ type }) => type === "thinking");
