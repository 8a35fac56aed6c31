// Mends what each host gets wrong when a session starts from a history that it did not write.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";

type Transcript = { messages: { role: string }[] };

/**
 * The new host stores the system prompt and the tools as a message, after a worker's inherited history. The newest
 * models are sent it there, as an update, and then no two workers share a cached prefix.
 */
function putPromptFirst(pi: ExtensionAPI): void {
  // The old types lack this event.
  const api = pi as unknown as { on(event: string, handler: (event: Transcript) => Transcript | undefined): void };
  api.on("context_with_system", ({ messages }) => {
    const prompt = messages.find(({ role }) => role === "system");
    return prompt && { messages: [prompt, ...messages.filter((message) => message !== prompt)] };
  });
}

/** The old host sends another model's thinking and text as two items with one id, which the Responses API refuses. */
function renameTwinItems(pi: ExtensionAPI): void {
  pi.on("before_provider_request", ({ payload }) => {
    // pi hands the body over untyped.
    const { input } = Object(payload) as { input?: { type?: string; id?: string }[] };
    const seen = new Set<string | undefined>();
    for (const item of Array.isArray(input) ? input : []) {
      if (item.type !== "message" || !item.id) continue;
      if (seen.has(item.id)) item.id += `_${seen.size}`;
      seen.add(item.id);
    }
    return payload;
  });
}

/** For a worker's session. */
export const mendHistory: (pi: ExtensionAPI) => void = newHost ? putPromptFirst : renameTwinItems;
