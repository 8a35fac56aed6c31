import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@mariozechner/pi-coding-agent";
import { writeOrchestratorPrompt } from "../prompt.ts";
import type { Restriction } from "../restrict.ts";
import type { Session } from "../session.ts";

/** The new host's prompt options, which the old host's types do not know. */
interface SectionedOptions {
  sections?: Record<string, string>;
  selectedTools: string[];
  forceSystemPrompt?: string;
}

/** The part of the old host's prompt that follows the active tools. */
const TOOL_PART = /^Available tools:\n[\s\S]*?\n\nPi documentation/m;

export function addOrchestratorPrompt(
  session: Session,
  event: BeforeAgentStartEvent,
  restriction: Restriction | undefined,
): BeforeAgentStartEventResult | undefined {
  if (!restriction) return undefined;
  const { tools, changed } = restriction;
  const text = writeOrchestratorPrompt(tools);
  const options = event.systemPromptOptions as SectionedOptions;

  if (!options.sections) {
    const fresh = changed ? TOOL_PART.exec(session.readLivePrompt())?.[0] : undefined;
    const prompt = event.systemPrompt.replace(TOOL_PART, (stale) => fresh ?? stale);
    return { systemPrompt: `${prompt}\n\n${text}` };
  }

  // A section leaves the prompt open to later extensions; returned text would freeze it.
  options.sections.orchestrator = text;
  // An edited list wins over a later handler's setActiveTools. The repeat, which pi drops, makes it count as edited.
  options.selectedTools = [...tools, ...tools.slice(-1)];
  if (options.forceSystemPrompt !== undefined) options.forceSystemPrompt += `\n\n${text}`;
  return undefined;
}
