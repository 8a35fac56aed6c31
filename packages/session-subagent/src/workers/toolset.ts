// Which tools a round has: what tools.json grants its kind, less what its role takes away.

import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { findUnknownTools, LOOKING_TOOLS, narrowTools } from "../config/role-grants.ts";
import { isTakenAway, mayGetTool, OUR_TOOLS, toolsOf } from "../config/tools.ts";
import { withSkillTool } from "../context/skills.ts";
import { type Kind, SPAWN_TOOLS } from "../contract.ts";
import { lineage } from "../files/tracking.ts";
import { awaitServers } from "../host/session.ts";
import { availableTools, EDITORS, SHELLS } from "../host/tools.ts";
import type { Start } from "../store/format.ts";
import { isSpawnTool } from "../store/reader.ts";
import { oneLine } from "../text/content.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import type { Shared } from "./mode.ts";
import type { Round } from "./state.ts";
import { REPORT_TEXT, ROUND_TEXT } from "./wording.ts";

/** The length of a name from a role file, in a message. */
export const QUOTED_LENGTH = 200;

/** The orchestrator asks at every step, and globs are slow to compile. */
const granted: Record<string, { key: string; tools: object; names: string[] }> = {};

/** An extension has set a list of tools that knows nothing of ours, and that lets pi write. */
function isWritingWithoutUs({ pi }: Shared): boolean {
  const active = pi.getActiveTools();
  return !active.some((name) => OUR_TOOLS.includes(name)) && active.some((name) => EDITORS.includes(name));
}

/** What the user's pi may use now. Plain mode, or such a list, switches our tools off in the trunk but not in workers. */
function availableIn(shared: Shared, holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
  const keepsOurs = shared.isPlain(trunk) || (holder !== "trunk" && isWritingWithoutUs(shared));
  const ours = keepsOurs ? registeredIn(shared).filter((name) => OUR_TOOLS.includes(name)) : [];
  // The gateway is no grant: it comes with every session, and reaches only what is granted.
  const gateway = gatewayToolsOf(shared.pi);
  return [...new Set([...availableTools(shared.pi, trunk), ...ours])].filter((name) => !gateway.includes(name));
}

const registeredIn = ({ pi }: Shared): string[] => pi.getAllTools().map(({ name }) => name);

/** What `tools.json` gives `holder`, and what extensions have brought to its kind, of the tools that are available. */
export function grantedTools(shared: Shared, holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
  const available = availableIn(shared, holder, trunk);
  const { tools } = shared.settings(trunk);
  const key = available.join();
  if (granted[holder]?.key !== key || granted[holder].tools !== tools) {
    granted[holder] = { key, tools, names: toolsOf(holder, withSkillTool(tools), available) };
  }
  const brought = holder === "trunk" ? [] : shared.broughtTools[holder];
  const kept = brought.filter((name) => available.includes(name) && !isTakenAway(name, tools));
  return [...new Set([...granted[holder].names, ...kept])];
}

/** Why the worker may not make this call now, though it has the tool. An extension can narrow pi's tools at any time. */
export function findRefusal(shared: Shared, { start, trunk, barred }: Round, tool: string): string | undefined {
  if (barred.includes(tool)) return ROUND_TEXT.notNow(tool);
  if (gatewayToolsOf(shared.pi).includes(tool)) return undefined;
  const available = availableIn(shared, start.kind, trunk);
  const isWritingOff = !available.includes(SPAWN_TOOLS.write) && registeredIn(shared).includes(SPAWN_TOOLS.write);
  const mayWrite = (): boolean =>
    start.kind !== "read" && (SHELLS.includes(tool) || !grantedTools(shared, "read", trunk).includes(tool));
  const isOff = !available.includes(tool) || (isWritingOff && mayWrite());
  return isOff
    ? `One of the user's extensions has switched ${tool} off. Say in your report what is needed.`
    : undefined;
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
  const unknown = findUnknownTools(role, registeredIn(shared));
  if (unknown.length > 0)
    shared.settings.tell(trunk, [`The role "${role.name}" names tools that pi does not have: ${list(unknown)}.`]);
  return tools;
}

const kindsOf = ({ isShared, kind }: Start): Kind[] => (isShared ? ["read", "write"] : [kind]);

/** Waits for the MCP servers whose tools the round may get. */
export async function awaitTools(shared: Shared, { start, trunk, signal, activity }: Round): Promise<void> {
  const isWanted = (prefix: string): boolean =>
    kindsOf(start).some((kind) => mayGetTool(kind, shared.settings(trunk).tools, prefix));
  const late = await awaitServers(shared.pi, isWanted, signal);
  if (late.length > 0) activity.notes.push(REPORT_TEXT.unconnected(late.join(", ")));
}

/**
 * Brings the round's tools up to date, and returns the new ones. None is ever taken off the list, which would cost the
 * cache: `findRefusal` stops its calls. `lost` are those of extensions that are kept out.
 */
export function updateTools(shared: Shared, round: Round, lost: string[], notes: string[] = []): string[] {
  const { start, trunk, parent } = round;
  const toolsOf = (kind: Kind, remarks: string[]): string[] =>
    toolsForRole(shared, { ...start, kind }, trunk, workerTools(shared, kind, trunk, parent), remarks).filter(
      (name) => !isBanned(name, round) && !lost.includes(name),
    );
  const own = toolsOf(start.kind, notes);
  const shown = start.isShared ? kindsOf(start).flatMap((kind) => toolsOf(kind, [])) : own;
  const added = [...new Set(shown)].filter((name) => !round.tools.includes(name));
  round.tools.push(...added);
  round.barred.push(...added.filter((name) => !own.includes(name)));
  return added;
}
