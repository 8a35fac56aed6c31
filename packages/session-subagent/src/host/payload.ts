// The body of a request, which pi hands to extensions untyped.
import type { Api, Model } from "@mariozechner/pi-ai";

export interface PayloadBlock {
  text?: string;
  name?: string;
  tool_use_id?: string;
  cache_control?: unknown;
}

export interface AnthropicPayload {
  tools?: PayloadBlock[];
  system?: string | PayloadBlock[];
  messages: { role: string; content: string | PayloadBlock[] }[];
}

/** Undefined for another provider's request. */
export function asAnthropicPayload(payload: unknown, model: Model<Api> | undefined): AnthropicPayload | undefined {
  const body = payload as AnthropicPayload | undefined;
  return model?.api === "anthropic-messages" && Array.isArray(body?.messages) ? body : undefined;
}
