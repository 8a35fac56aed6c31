// Anthropic can bind a thinking block's signature to all that came before it, and refuse it once any of that changes.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";

const BINDING_APIS = ["anthropic-messages", "bedrock-converse-stream"];
/** Up to 4.5, Claude binds nothing, and stops thinking in a tool loop whose thinking is gone. */
const EARLY_CLAUDE = /claude-(3|[a-z]+-4(?![-.][6-9]\b))/i;
/** These are served over Anthropic's protocol too. Some refuse a call that comes back without its thinking. */
const OTHER_VENDORS = /deepseek|kimi|moonshot|minimax|glm|qwen|mimo|gpt|gemini|grok/i;

/** Any other model gets its reasoning back as it was. A proxy may give Claude any name. */
export function bindsThinking({ api, provider, model }: AssistantMessage): boolean {
  if (/claude/i.test(model)) return !EARLY_CLAUDE.test(model);
  return BINDING_APIS.includes(api) && !OTHER_VENDORS.test(`${provider}/${model}`);
}

/** OpenAI refuses reasoning that no text or call follows. */
export const isOnlyThinking = ({ content }: AssistantMessage): boolean =>
  content.length > 0 && content.every(({ type }) => type === "thinking");

/** The response with its thinking as plain text, which is valid after any history. */
export function unsign(message: AssistantMessage): AssistantMessage {
  const content = message.content.flatMap((block): AssistantMessage["content"] => {
    if (block.type !== "thinking") return [block];
    return block.redacted || !block.thinking.trim() ? [] : [{ type: "text", text: block.thinking }];
  });
  return { ...message, content };
}

const INHERITED = " (inherited)";

/** Under another model's name, pi also drops the signatures on calls and text, whatever the provider. */
export const disown = (message: AssistantMessage): AssistantMessage => ({
  ...unsign(message),
  model: message.model + INHERITED,
});

export const isInherited = ({ model }: AssistantMessage): boolean => model.endsWith(INHERITED);

export const refusesSignature = (message?: AgentMessage): boolean =>
  message?.role === "assistant" && /signature/i.test(message.errorMessage ?? "");

export const hasThinking = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && bindsThinking(message) && message.content.some(({ type }) => type === "thinking");
