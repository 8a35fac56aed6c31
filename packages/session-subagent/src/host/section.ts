import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@mariozechner/pi-coding-agent";

/** Adds to the system prompt. On the new host a section leaves it open to later extensions; returned text would not. */
export function addSection(
  event: BeforeAgentStartEvent,
  name: string,
  text: string,
): BeforeAgentStartEventResult | undefined {
  // The old host's types do not know these options.
  const options = event.systemPromptOptions as { sections?: Record<string, string>; forceSystemPrompt?: string };
  if (!options.sections || options.forceSystemPrompt !== undefined) {
    return { systemPrompt: `${event.systemPrompt}\n\n${text}` };
  }
  options.sections[name] = text;
  return undefined;
}
