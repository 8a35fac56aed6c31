// Anthropic can bind a thinking block's signature to all that came before it, and refuse it once any of that changes.
import type { AssistantMessage } from "@mariozechner/pi-ai";

const BINDING_APIS = ["anthropic-messages", "bedrock-converse-stream"];

/** Other providers need their reasoning back as it was, and do not mind what comes before it. */
export const bindsThinking = (message: AssistantMessage): boolean => BINDING_APIS.includes(message.api);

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
