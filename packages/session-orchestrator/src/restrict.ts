// Keeps the trunk to its own tools, refuses its calls of any other, and warns of tools that nobody is left with.
import { join } from "node:path";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import {
  type BeforeAgentStartEvent,
  type BeforeAgentStartEventResult,
  type ExtensionContext,
  getAgentDir,
  type ToolCallEvent,
  type ToolCallEventResult,
} from "@mariozechner/pi-coding-agent";
import { SPAWN_TOOLS } from "../../session-subagent/src/contract.ts";
import { amendPrompt } from "./host/system-prompt.ts";
import { DISCOVERY_TOOLS, listGatewayTools, listIndirectTools } from "./host/tools.ts";
import { writeOrchestratorPrompt, writeRefusal } from "./prompt.ts";
import { findSpawnableKinds, findTrunkTools, modeOf, notify, type Session, saveState } from "./session.ts";
import { delegates, readState } from "./state.ts";
import { readTiers } from "./workspace.ts";

const MCP_TOOL = /^(mcp__.+?__).+/;

const without = (names: string[], others: string[]): string[] =>
  [...new Set(names)].filter((name) => !others.includes(name));

const EDITORS = ["edit", "write"];

/**
 * Switches on what the trunk needs, and returns whether there was any. Nothing is switched off: pi's active tools stay
 * the record of what the user allows, and the sub-agent package hides from the trunk those that it may not use.
 */
export function equipTrunk(session: Session, ctx: ExtensionContext): boolean {
  const { pi, services } = session;
  if (!services || !delegates(modeOf(session, ctx))) return false;
  const before = pi.getActiveTools();
  // If none of our tools is active, another extension has replaced the list without knowing them. If its list still
  // lets pi edit files, it is no read-only mode, so our tools come back.
  const ours = services.ownTools();
  if (!before.some((name) => ours.includes(name)) && before.some((name) => EDITORS.includes(name)))
    pi.setActiveTools([...before, ...ours]);

  const missing = without(findTrunkTools(session, ctx) ?? [], pi.getActiveTools());
  if (missing.length > 0) {
    saveState(session, { lent: without([...session.state.lent, ...missing], []) });
    pi.setActiveTools([...pi.getActiveTools(), ...missing]);
  }
  announceOrphans(session, ctx);
  return pi.getActiveTools().length > before.length;
}

export function prepareRun(
  session: Session,
  event: BeforeAgentStartEvent,
  ctx: ExtensionContext,
): BeforeAgentStartEventResult | undefined {
  const { services } = session;
  if (!services) return undefined;
  saveState(session, { firstMode: session.state.firstMode ?? modeOf(session, ctx) });
  // A tool of ours can register as late as the prompt.
  withdrawOwnTools(session, ctx);
  const hasChanged = equipTrunk(session, ctx);
  const tools = findTrunkTools(session, ctx);
  if (!tools) return undefined;
  return amendPrompt(event, {
    text: writeOrchestratorPrompt(tools, readTiers(session, services, ctx)),
    livePrompt: hasChanged ? session.readLivePrompt() : undefined,
    settleTools() {
      equipTrunk(session, ctx);
      return { active: session.pi.getActiveTools(), usable: findTrunkTools(session, ctx) };
    },
  });
}

/** Undoes our changes to pi's active tools, as far as `mode` has no need of them. */
export function releaseTools(session: Session, ctx: ExtensionContext): void {
  const { pi, state, services } = session;
  const mode = modeOf(session, ctx);
  // After a move in the tree, the new host restores the tools that were active at that point. So the tools that we had
  // switched off at that point must be released too.
  const withheld = [...state.withheld, ...readState(ctx.sessionManager.getBranch()).withheld];
  const released = without(withheld, mode === "plain" ? (services?.ownTools() ?? []) : []);
  const needed = findTrunkTools(session, ctx) ?? [];
  // Even with no change, this makes pi ask again which tools to hide.
  pi.setActiveTools(without([...pi.getActiveTools(), ...released], without(state.lent, needed)));
  // The state is stored with the next change or prompt, since merely visiting a branch must not write to the session.
  session.isUnsaved ||= released.length > 0;
  session.state = {
    ...state,
    withheld: without(state.withheld, released),
    lent: state.lent.filter((name) => needed.includes(name)),
  };
}

/** In plain mode, switches our packages' tools off, and remembers which were on. */
export function withdrawOwnTools(session: Session, ctx: ExtensionContext): void {
  if (modeOf(session, ctx) !== "plain") return;
  const { pi, state, services } = session;
  const active = pi.getActiveTools();
  const plain = without(active, services?.ownTools() ?? []);
  if (plain.length === active.length) return;
  saveState(session, { withheld: [...new Set([...state.withheld, ...without(active, plain)])] });
  pi.setActiveTools(plain);
}

/** The trunk's tools, and the gateway tools through which it reaches the rest. Undefined while it is not restricted. */
export function findUsableTools(session: Session, ctx: ExtensionContext): string[] | undefined {
  const tools = findTrunkTools(session, ctx);
  return tools && [...tools, ...listGatewayTools(session.pi)];
}

/** A hidden tool is still active, so a model that knows its name could call it. */
export function refuseOutsider(
  session: Session,
  { toolName }: ToolCallEvent,
  ctx: ExtensionContext,
): ToolCallEventResult | undefined {
  const tools = findUsableTools(session, ctx);
  if (tools && !tools.includes(toolName)) return { block: true, reason: writeRefusal(toolName, tools) };
  return undefined;
}

/** The tools that plain pi could use, and that neither the trunk nor any worker it can spawn has. */
export function findOrphans(session: Session, ctx: ExtensionContext): string[] {
  const { pi, services } = session;
  const trunk = findUsableTools(session, ctx);
  if (!services || !trunk) return [];
  const workers = findSpawnableKinds(trunk).flatMap((kind) => services.toolsOf(kind, ctx));
  const plumbing = [...Object.values(SPAWN_TOOLS), ...DISCOVERY_TOOLS];
  return without([...pi.getActiveTools(), ...listIndirectTools(pi)], [...trunk, ...workers, ...plumbing]);
}

/** One glob stands for all the tools of an MCP server, which can have dozens, if `names` has them all. */
export function abbreviateTools(names: string[], { pi }: Session): string[] {
  const globOf = (name: string): string => name.replace(MCP_TOOL, "$1*");
  const partial = new Set(pi.getAllTools().flatMap(({ name }) => (names.includes(name) ? [] : globOf(name))));
  return [...new Set(names.map((name) => (partial.has(globOf(name)) ? name : globOf(name))))];
}

function announceOrphans(session: Session, ctx: ExtensionContext): void {
  const { told } = session.state;
  const orphans = without(findOrphans(session, ctx), told);
  if (orphans.length === 0) return;
  saveState(session, { told: [...told, ...orphans] });
  const forgotten = orphans.filter((name) => !session.services?.isTakenAway(name, ctx));
  if (forgotten.length === 0) return;
  const names = abbreviateTools(forgotten, session);
  const line = `"writeExtra": [${names.map((name) => JSON.stringify(`+${name}`)).join(", ")}]`;
  const advice = `Hand them out with /orchestrator tools. Or, for write workers, add this line to ${join(getAgentDir(), "tools.json")}:`;
  notify(
    ctx,
    `With the orchestrator on, no one has these tools: ${names.join(", ")}.\n${advice}\n  ${line}`,
    "warning",
  );
}

/**
 * The old host answers a call of a hidden tool with "not found" before any hook sees it. This replaces that answer with
 * one that tells the trunk to delegate.
 */
export function explainMissingTool(
  session: Session,
  message: AgentMessage,
  ctx: ExtensionContext,
): AgentMessage | undefined {
  if (message.role !== "toolResult" || !message.isError) return undefined;
  const {
    toolName,
    content: [first],
  } = message;
  if (first?.type !== "text" || !first.text.startsWith(`Tool ${toolName} not found`)) return undefined;
  const tools = findTrunkTools(session, ctx);
  const isWorkers =
    tools && findSpawnableKinds(tools).some((kind) => session.services?.toolsOf(kind, ctx).includes(toolName));
  return isWorkers ? { ...message, content: [{ type: "text", text: writeRefusal(toolName, tools) }] } : undefined;
}
