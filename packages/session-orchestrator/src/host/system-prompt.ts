import type { BeforeAgentStartEvent, BeforeAgentStartEventResult } from "@mariozechner/pi-coding-agent";
import { DISCOVERY_TOOLS } from "./tools.ts";

/** The new host's prompt options, which the old host's types do not know. */
interface SectionedOptions {
  sections: Record<string, string>;
  selectedTools: string[];
  forceSystemPrompt?: string;
}

/** The part of the old host's prompt that follows the active tools. */
const TOOL_PART = /^Available tools:\n[\s\S]*?\n\nPi documentation/m;

export interface PromptChange {
  text: string;
  /** pi's prompt as it is now, if the tools changed after the event was made. */
  livePrompt?: string;
  /** Switches on the trunk's tools once more. Returns the active tools, and those that the trunk may use. */
  settleTools: () => { active: string[]; usable?: string[] };
}

/** Appends the text to the system prompt, and makes the prompt agree with the active tools. */
export function amendPrompt(
  event: BeforeAgentStartEvent,
  { text, livePrompt, settleTools }: PromptChange,
): BeforeAgentStartEventResult | undefined {
  if (!("sections" in event.systemPromptOptions)) {
    const prompt = event.systemPrompt.replace(TOOL_PART, (stale) => TOOL_PART.exec(livePrompt ?? "")?.[0] ?? stale);
    return { systemPrompt: `${prompt}\n\n${text}` };
  }

  // A section leaves the prompt open to later extensions; returned text would freeze it.
  const options = event.systemPromptOptions as SectionedOptions;
  options.sections.orchestrator = text;
  if (options.forceSystemPrompt !== undefined) options.forceSystemPrompt += `\n\n${text}`;
  restrictAfterLastHandler(options, settleTools);
  return undefined;
}

/**
 * pi's MCP handler runs after ours: it waits for servers, activates their tools and advertises them. No hook comes
 * between it and the request, but pi reads `selectedTools` there, and then assigns the final list.
 */
function restrictAfterLastHandler(options: SectionedOptions, settleTools: PromptChange["settleTools"]): void {
  Object.defineProperty(options, "selectedTools", {
    get(): string[] {
      const { active, usable = active } = settleTools();
      if (!usable.includes("codemode")) delete options.sections.codemode;
      if (!DISCOVERY_TOOLS.some((name) => usable.includes(name))) delete options.sections.mcp_servers;
      return active;
    },
    set(value: string[]): void {
      Object.defineProperty(options, "selectedTools", { value, writable: true });
    },
  });
}
