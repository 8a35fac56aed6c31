import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import {
  type BeforeAgentStartEvent,
  type BeforeAgentStartEventResult,
  type ExtensionContext,
  getAgentDir,
  type ToolCallEvent,
  type ToolCallEventResult,
} from "@mariozechner/pi-coding-agent";
import { SETTLE_TOOLS, SPAWN_TOOLS } from "../../session-subagent/src/contract.ts";
import { amendPrompt } from "./host/system-prompt.ts";
import { DISCOVERY_TOOLS, listGatewayTools, listIndirectTools } from "./host/tools.ts";
import { writeOrchestratorPrompt, writeRefusal } from "./prompt.ts";
import {
  findSpawnableKinds,
  findTrunkTools,
  listTrunkTools,
  modeOf,
  notify,
  type Session,
  saveState,
} from "./session.ts";
import { readTiers } from "./workspace.ts";

interface Restriction {
  tools: string[];
  /** Whether other tools were active until now. */
  changed: boolean;
}

const MCP_TOOL = /^(mcp__.+?__).+/;

const without = (names: string[], others: string[]): string[] =>
  [...new Set(names)].filter((name) => !others.includes(name));

/** Makes the trunk's set the active one, and remembers how to undo it. Does nothing while pi is to be left plain. */
export function restrictTrunk(session: Session, ctx: ExtensionContext): Restriction | undefined {
  const granted = findTrunkTools(session, ctx);
  if (!granted) return undefined;
  const tools = [...granted, ...listGatewayTools(session.pi)];
  const active = session.pi.getActiveTools();
  const changed = !isDeepStrictEqual(new Set(active), new Set(tools));
  if (changed) {
    const { withheld, lent } = session.state;
    saveState(session, {
      withheld: without([...withheld, ...without(active, tools)], lent),
      lent: without([...lent, ...without(tools, active)], withheld),
    });
    session.pi.setActiveTools(tools);
  }
  announceOrphans(session, ctx);
  return { tools, changed };
}

export function prepareRun(
  session: Session,
  event: BeforeAgentStartEvent,
  ctx: ExtensionContext,
): BeforeAgentStartEventResult | undefined {
  if (session.services) saveState(session, { firstMode: session.state.firstMode ?? modeOf(session, ctx) });
  // A tool of ours can register as late as the prompt.
  withdrawOwnTools(session, ctx);
  const restriction = restrictTrunk(session, ctx);
  if (!restriction || !session.services) return undefined;
  return amendPrompt(event, {
    text: writeOrchestratorPrompt(restriction.tools, readTiers(session, session.services, ctx)),
    livePrompt: restriction.changed ? session.readLivePrompt() : undefined,
    settleTools() {
      restrictTrunk(session, ctx);
      return session.pi.getActiveTools();
    },
  });
}

export function releaseTrunk({ pi, state }: Session): void {
  const active = pi.getActiveTools();
  const plain = without([...active, ...state.withheld], state.lent);
  if (!isDeepStrictEqual(active, plain)) pi.setActiveTools(plain);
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

export function restoreOwnTools({ pi, state, services }: Session): void {
  const withdrawn = state.withheld.filter((name) => services?.ownTools().includes(name));
  pi.setActiveTools([...new Set([...pi.getActiveTools(), ...withdrawn])]);
}

/** The active set is no enforcement, since any extension can change it. */
export function refuseOutsider(
  session: Session,
  { toolName, input }: ToolCallEvent,
  ctx: ExtensionContext,
): ToolCallEventResult | undefined {
  const tools = findTrunkTools(session, ctx);
  if (!tools || tools.includes(toolName)) return undefined;
  if (!listGatewayTools(session.pi).includes(toolName)) return { block: true, reason: writeRefusal(toolName, tools) };
  // An MCP server can connect between this hook and the call. The tool that is reached comes through here again.
  Object.assign(input, { [SETTLE_TOOLS]: () => restrictTrunk(session, ctx) });
  return undefined;
}

/** The tools that plain pi could use, and that neither the trunk nor any worker it can spawn has. */
export function findOrphans(session: Session, ctx: ExtensionContext): string[] {
  const { pi, state, services } = session;
  if (!services) return [];
  const trunk = listTrunkTools(session, ctx);
  const workers = findSpawnableKinds(trunk).flatMap((kind) => services.toolsOf(kind, ctx));
  const withheld = pi.getAllTools().flatMap(({ name }) => (state.withheld.includes(name) ? [name] : []));
  const plumbing = [...Object.values(SPAWN_TOOLS), ...DISCOVERY_TOOLS];
  return without([...withheld, ...listIndirectTools(pi)], [...trunk, ...workers, ...plumbing]);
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

/** pi answers a call of a tool that is not active before any hook sees it. */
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
