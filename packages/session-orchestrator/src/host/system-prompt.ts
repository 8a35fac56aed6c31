import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionContext,
} from "@mariozechner/pi-coding-agent";
import { writeOrchestratorPrompt } from "../prompt.ts";
import { restrictTrunk } from "../restrict.ts";
import type { Session } from "../session.ts";
import { DISCOVERY_TOOLS } from "./tools.ts";

/** The new host's prompt options, which the old host's types do not know. */
interface SectionedOptions {
  sections: Record<string, string>;
  selectedTools: string[];
  forceSystemPrompt?: string;
}

/** The part of the old host's prompt that follows the active tools. */
const TOOL_PART = /^Available tools:\n[\s\S]*?\n\nPi documentation/m;

/** Asserts the trunk's set, and makes the prompt agree with it. */
export function prepareRun(
  session: Session,
  event: BeforeAgentStartEvent,
  ctx: ExtensionContext,
): BeforeAgentStartEventResult | undefined {
  const restriction = restrictTrunk(session, ctx);
  if (!restriction) return undefined;
  const text = writeOrchestratorPrompt(restriction.tools);

  if (!("sections" in event.systemPromptOptions)) {
    const fresh = restriction.changed ? TOOL_PART.exec(session.readLivePrompt())?.[0] : undefined;
    const prompt = event.systemPrompt.replace(TOOL_PART, (stale) => fresh ?? stale);
    return { systemPrompt: `${prompt}\n\n${text}` };
  }

  // A section leaves the prompt open to later extensions; returned text would freeze it.
  const options = event.systemPromptOptions as SectionedOptions;
  options.sections.orchestrator = text;
  if (options.forceSystemPrompt !== undefined) options.forceSystemPrompt += `\n\n${text}`;
  restrictAfterLastHandler(session, options, ctx);
  return undefined;
}

/**
 * pi's MCP handler runs after ours: it waits for servers, activates their tools and advertises them. No hook comes
 * between it and the request, but pi reads `selectedTools` there, and then assigns the final list.
 */
function restrictAfterLastHandler(session: Session, options: SectionedOptions, ctx: ExtensionContext): void {
  let selected = session.pi.getActiveTools();
  Object.defineProperty(options, "selectedTools", {
    get(): string[] {
      if (restrictTrunk(session, ctx)?.changed) selected = session.pi.getActiveTools();
      if (!selected.includes("codemode")) delete options.sections.codemode;
      if (!DISCOVERY_TOOLS.some((name) => selected.includes(name))) delete options.sections.mcp_servers;
      return selected;
    },
    set(value: string[]): void {
      Object.defineProperty(options, "selectedTools", { value, writable: true });
    },
  });
}
