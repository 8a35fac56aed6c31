// Applies our edits to pi's system prompt, which is one text on the old host and a set of sections on the new.
import {
  type BeforeAgentStartEvent,
  type BeforeAgentStartEventResult,
  formatSkillsForPrompt,
  type Skill,
} from "@mariozechner/pi-coding-agent";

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

/** The new host's prompt options, which the old host's types do not know. */
interface SectionedOptions {
  sections: Record<string, string>;
  contextFiles: ContextFile[];
  skills: Skill[];
  forceSystemPrompt?: string;
}

/** Undefined where the prompt is one text: on the old host, or once an extension has returned one. */
function openOptions(event: BeforeAgentStartEvent): SectionedOptions | undefined {
  const options = event.systemPromptOptions as unknown as SectionedOptions;
  return options.sections && options.forceSystemPrompt === undefined ? options : undefined;
}

/** All or none, since one file may rely on another's copy of a paragraph. */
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

/** A fixed text would hide what a later extension does to the list of skills. */
function followSkills(options: SectionedOptions, shorten: PromptEdits["shorten"]): void {
  let override: string | undefined;
  Object.defineProperty(options.sections, "skills", {
    enumerable: true,
    configurable: true,
    get: () => override ?? shorten(formatSkillsForPrompt(options.skills).trim()),
    set(text: string): void {
      override = text;
    },
  });
}

export function editPrompt(event: BeforeAgentStartEvent, edits: PromptEdits): BeforeAgentStartEventResult | undefined {
  const prompt = event.systemPrompt;
  const options = openOptions(event);
  if (!options) {
    const systemPrompt = editText(prompt, edits);
    return systemPrompt === prompt ? undefined : { systemPrompt };
  }

  // Options leave the prompt open to later extensions; returned text would freeze it.
  const docs = /^<docs>\n(Pi documentation.*?)\n<\/docs>$/ms.exec(prompt)?.[1];
  if (docs && edits.shorten(docs) !== docs) options.sections.docs = edits.shorten(docs);
  const skills = formatSkillsForPrompt(options.skills).trim();
  if (prompt.includes(`<skills>\n${skills}\n</skills>`)) followSkills(options, edits.shorten);
  options.contextFiles = edits.files.map(({ path, sent }) => ({ path, content: sent }));
  if (edits.addition) options.sections.preloaded_skills = edits.addition;
  return undefined;
}

/** Adds to the system prompt. On the new host a section leaves it open to later extensions; returned text would not. */
export function addSection(
  event: BeforeAgentStartEvent,
  name: string,
  text: string,
): BeforeAgentStartEventResult | undefined {
  const options = openOptions(event);
  if (!options) return { systemPrompt: `${event.systemPrompt}\n\n${text}` };
  options.sections[name] = text;
  return undefined;
}
