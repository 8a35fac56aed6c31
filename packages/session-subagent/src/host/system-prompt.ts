// Applies our edits to pi's system prompt, which is one text on the old host and a set of sections on the new.
import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@mariozechner/pi-coding-agent";

/** The new host's prompt options, which the old host's types do not know. */
interface SectionedOptions {
  sections: Record<string, string>;
  forceSystemPrompt?: string;
}

export function editPrompt(
  event: BeforeAgentStartEvent,
  edit: (text: string) => string,
): BeforeAgentStartEventResult | undefined {
  if (!("sections" in event.systemPromptOptions)) return { systemPrompt: edit(event.systemPrompt) };
  const options = event.systemPromptOptions as SectionedOptions;
  if (options.forceSystemPrompt !== undefined) return { systemPrompt: edit(options.forceSystemPrompt) };
  const docs = /^<docs>\n(Pi documentation.*?)\n<\/docs>$/ms.exec(event.systemPrompt)?.[1];
  if (docs) options.sections.docs = edit(docs);
  return undefined;
}
