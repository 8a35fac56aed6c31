// Which tools a round has: what tools.json grants its kind, less what its role takes away.

import type { AgentSession, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { isSpawnTool } from "../branch/reader.ts";
import { lineage } from "../changes/tracking.ts";
import { findUnknownTools, LOOKING_TOOLS, narrowTools } from "../config/role-grants.ts";
import { isExtraTool, isTakenAway, mayGetTool, toolsOf } from "../config/tools.ts";
import type { Kind } from "../contract.ts";
import { withSkillTool } from "../economy/skills.ts";
import { host } from "../host/current.ts";
import { awaitServers } from "../host/session.ts";
import { isMcpTool } from "../host/tools.ts";
import { oneLine } from "../text/content.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import type { Round } from "./round.ts";
import type { Shared } from "./shared.ts";
import { REPORT_TEXT } from "./wording.ts";

/** The length of a name from a role file, in a message. */
export const QUOTED_LENGTH = 200;

/** The orchestrator asks at every step, and globs are slow to compile. */
const granted: Record<string, { key: string; tools: object; names: string[] }> = {};

/** What `tools.json` gives `holder`, of the tools that the user started pi with. */
export function grantedTools(shared: Shared, holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
  // The gateway is no grant: it comes with every session, and reaches only what is granted.
  const available = host.availableTools(shared.pi, trunk).filter((name) => !gatewayToolsOf(shared.pi).includes(name));
  const { tools } = shared.settings(trunk);
  const key = available.join();
  if (granted[holder]?.key !== key || granted[holder].tools !== tools) {
    granted[holder] = { key, tools, names: toolsOf(holder, withSkillTool(tools), available) };
  }
  return [...granted[holder].names];
}

/** Workers nest two deep, so one that a worker spawned cannot spawn. */
function workerTools(shared: Shared, kind: Kind, trunk: ExtensionContext, parent?: Round): string[] {
  return grantedTools(shared, kind, trunk).filter((name) => !(parent && isSpawnTool(name)));
}

/** A worker that may read and has a shell can already search, unless the user has taken these tools away by name. */
function findStandIns(shared: Shared, kind: Kind, trunk: ExtensionContext, granted: string[]): string[] {
  if (!granted.includes("bash") || !granted.includes("read")) return [];
  const { tools } = shared.settings(trunk);
  const common = { ...tools.common, value: [...LOOKING_TOOLS, ...tools.common.value] };
  const available = grantedTools(shared, "full", trunk).filter((name) => LOOKING_TOOLS.includes(name));
  return toolsOf(kind, { ...tools, common }, available);
}

/** A role's bans hold for the workers below it too. */
const isBanned = (name: string, round: Round): boolean =>
  lineage(round).some(
    ({ start: { role } }) => role && narrowTools({ ...role, tools: undefined }, [name], []).tools.length === 0,
  );

/** What the role leaves of `granted`. Adds to `notes` what it asks for in vain. */
function toolsForRole(
  shared: Shared,
  { kind, role }: Start,
  trunk: ExtensionContext,
  granted: string[],
  notes: string[],
): string[] {
  if (!role) return granted;
  const list = (entries: string[]): string => oneLine(entries.join(", ").replace(/\p{Cc}/gu, "?"), QUOTED_LENGTH);
  const { tools, missing } = narrowTools(role, granted, findStandIns(shared, kind, trunk, granted));
  if (missing.length > 0) notes.push(REPORT_TEXT.noTools(list(missing)));
  const unknown = findUnknownTools(
    role,
    shared.pi.getAllTools().map(({ name }) => name),
  );
  if (unknown.length > 0)
    shared.settings.tell(trunk, [`The role "${role.name}" names tools that pi does not have: ${list(unknown)}.`]);
  return tools;
}

export async function chooseTools(shared: Shared, round: Round): Promise<void> {
  const { start, trunk, parent, signal, activity } = round;
  const kinds: Kind[] = start.isShared ? ["read", "write"] : [start.kind];
  const late = await awaitServers(
    shared.pi,
    (prefix) => kinds.some((kind) => mayGetTool(kind, shared.settings(trunk).tools, prefix)),
    signal,
  );
  // The session may be gone.
  if (signal.aborted) return;
  if (late.length > 0) activity.notes.push(REPORT_TEXT.unconnected(late.join(", ")));
  const toolsOf = (kind: Kind, notes: string[]): string[] =>
    toolsForRole(shared, { ...start, kind }, trunk, workerTools(shared, kind, trunk, parent), notes).filter(
      (name) => !isBanned(name, round),
    );
  const own = toolsOf(start.kind, activity.notes);
  round.tools = start.isShared ? [...new Set(kinds.flatMap((kind) => toolsOf(kind, [])))] : own;
  round.barred = round.tools.filter((tool) => !own.includes(tool));
}

/** Admits a tool that one of the worker's own registers as it runs, unless the user or its role has taken that away. */
export function createAdmission(shared: Shared, round: Round, { agent }: AgentSession): (name: string) => boolean {
  const known = new Set(shared.pi.getAllTools().map(({ name }) => name));
  const { tools } = shared.settings(round.trunk);
  const verdicts = new Map<string, boolean>();
  const isDenied = (name: string): boolean => isTakenAway(name, tools) || isBanned(name, round);
  return (name) => {
    const isNew = !known.has(name) && isExtraTool(name) && !isMcpTool(name);
    if (!verdicts.has(name)) verdicts.set(name, isNew && agent.state.pendingToolCalls.size > 0 && !isDenied(name));
    return verdicts.get(name) === true;
  };
}
