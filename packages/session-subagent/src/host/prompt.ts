// Our edits to pi's system prompt, and how they apply to a prompt that is one text.
import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@mariozechner/pi-coding-agent";

export interface ContextFile {
  path: string;
  content: string;
}

export interface PromptEdits {
  /** Rewrites pi's own parts, in the whole prompt or in one section. */
  shorten(text: string): string;
  /** Each of pi's context files, in its order. */
  files: (ContextFile & { sent: string })[];
  addition: string;
}

/** Replaces all the context files or none, since one may have dropped a paragraph that another repeats. */
function replaceFiles(prompt: string, files: PromptEdits["files"]): string {
  let result = prompt;
  for (const { path, content, sent } of files) {
    const labels = [`## ${path}\n\n`, `<project_instructions path="${path}">\n`];
    const label = labels.find((one) => result.includes(one + content));
    if (!label) return prompt;
    result = result.replace(label + content, () => label + sent);
  }
  return result;
}

/** Pure, and a second pass changes nothing. */
export function editText(prompt: string, { shorten, files, addition }: PromptEdits): string {
  const edited = shorten(replaceFiles(prompt, files));
  return edited.includes(addition) ? edited : `${edited}\n\n${addition}`;
}

export function editWholePrompt(
  { systemPrompt: prompt }: BeforeAgentStartEvent,
  edits: PromptEdits,
): BeforeAgentStartEventResult | undefined {
  const systemPrompt = editText(prompt, edits);
  return systemPrompt === prompt ? undefined : { systemPrompt };
}

export const appendToPrompt = ({ systemPrompt }: BeforeAgentStartEvent, text: string): BeforeAgentStartEventResult => ({
  systemPrompt: `${systemPrompt}\n\n${text}`,
});
