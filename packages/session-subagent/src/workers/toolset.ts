// Which tools a round has: what tools.json grants its kind, less what its role takes away.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { allowsTool, findUnknownTools, LOOKING_TOOLS, narrowTools } from "../config/role-grants.ts";
import type { SettingsStore } from "../config/settings.ts";
import { isTakenAway, isTakenFrom, mayGetTool, OUR_TOOLS, toolsOf } from "../config/tools.ts";
import { withSkillTool } from "../context/skills.ts";
import { ASK_USER, type Kind, SPAWN_TOOLS } from "../contract.ts";
import { lineage } from "../files/tracking.ts";
import { host } from "../host/current.ts";
import { awaitServers } from "../host/session.ts";
import { availableTools, EDITORS, isMcpTool, SHELLS } from "../host/tools.ts";
import { readOnlyFor } from "../readonly/modes.ts";
import type { Start } from "../store/format.ts";
import { isSpawnTool } from "../store/reader.ts";
import { oneLine } from "../text/content.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import { isPlanning, WHILE_PLANNING } from "./directing/plan.ts";
import { isPlain } from "./mode.ts";
import type { Round } from "./state.ts";

/** The length of a name from a role file, in a message. */
export const QUOTED_LENGTH = 200;

/** A role's bans hold for the workers below it too. */
const isBanned = (name: string, round: Round): boolean =>
  lineage(round).some(
    ({ start: { role } }) => role && narrowTools({ ...role, tools: undefined }, [name], []).tools.length === 0,
  );

/** `ask_user` needs no grant, so a role that names it lacks nothing. */
const namesAskUser = (entry: string): boolean => findUnknownTools({ tools: [entry] }, [ASK_USER]).length === 0;

const kindsOf = ({ isShared, kind }: Start): Kind[] => (isShared ? ["read", "write"] : [kind]);

/** Decides the tools of the trunk and of all its workers. */
export class Toolset {
  /** The trunk's extension API. */
  private readonly pi: ExtensionAPI;
  private readonly settings: SettingsStore;
  /** The tools that an extension registered while it served a worker, by that worker's kind. */
  private readonly brought: Record<Kind, string[]> = { read: [], write: [], full: [] };
  /**
   * The last result of `granted` for each holder, since the orchestrator asks at every step and globs are slow to
   * compile.
   */
  private readonly remembered = new Map<string, { key: string; tools: object; names: string[] }>();

  constructor(pi: ExtensionAPI, settings: SettingsStore) {
    this.pi = pi;
    this.settings = settings;
  }

  /** What `tools.json` gives `holder`, and what extensions have brought to its kind, of the tools that are available. */
  granted(holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
    const available = this.available(holder, trunk);
    const [key, { tools }] = [available.join(), this.settings(trunk)];
    let listed = this.remembered.get(holder);
    if (listed?.key !== key || listed.tools !== tools)
      listed = { key, tools, names: toolsOf(holder, withSkillTool(tools), available) };
    this.remembered.set(holder, listed);
    const brought = holder === "trunk" ? [] : this.brought[holder];
    const kept = brought.filter((name) => available.includes(name) && !isTakenAway(name, tools));
    return [...new Set([...listed.names, ...kept])];
  }

  /**
   * Grants a kind the tools that an extension registered in one of its workers. MCP tools are left out: only
   * `tools.json` grants those.
   */
  noteBrought(kind: Kind, names: string[]): void {
    this.brought[kind].push(...names.filter((name) => !isMcpTool(name)));
  }

  /** Waits for the MCP servers whose tools the round may get. */
  async awaitServers({ start, trunk, signal, activity }: Round): Promise<void> {
    const isWanted = (prefix: string): boolean =>
      kindsOf(start).some((kind) => mayGetTool(kind, this.settings(trunk).tools, prefix));
    const late = await awaitServers(this.pi, isWanted, signal);
    if (late.length > 0) activity.notes.push(`It ran without these, as MCP did not connect: ${late.join(", ")}`);
  }

  /**
   * Brings the round's tools up to date, and returns the new ones. None is ever taken off the list, which would cost the
   * cache: `findRefusal` stops its calls. `lost` are those of extensions that are kept out.
   */
  update(round: Round, lost: string[], notes: string[] = []): string[] {
    const { start, tools } = round;
    const toolsAs = (kind: Kind, remarks: string[]): string[] =>
      this.allowedByRole(round, kind, remarks).filter((name) => !isBanned(name, round) && !lost.includes(name));
    const own = toolsAs(start.kind, notes);
    const shown = start.isShared ? kindsOf(start).flatMap((kind) => toolsAs(kind, [])) : own;
    const mayAsk =
      host.allowsTool(round.trunk, ASK_USER) &&
      allowsTool(start.role, ASK_USER) &&
      !isBanned(ASK_USER, round) &&
      !kindsOf(start).some((kind) => isTakenFrom(kind, ASK_USER, this.settings(round.trunk).tools));
    const added = [...new Set([...shown, ...(mayAsk ? [ASK_USER] : [])])].filter((name) => !tools.shown.includes(name));
    tools.shown.push(...added);
    tools.barred.push(...added.filter((name) => !own.includes(name) && name !== ASK_USER));
    return added;
  }

  /** Why the worker may not make this call now, though it has the tool. An extension can narrow pi's tools at any time. */
  findRefusal({ start, trunk, tools }: Round, tool: string): string | undefined {
    if (tools.barred.includes(tool)) return `${tool} is not for this task. Say in your report what is needed.`;
    if (tool === ASK_USER || gatewayToolsOf(this.pi).includes(tool)) return undefined;
    const available = this.available(start.kind, trunk);
    const isWritingOff = !available.includes(SPAWN_TOOLS.write) && this.registered().includes(SPAWN_TOOLS.write);
    const mayWrite = (): boolean =>
      start.kind !== "read" && (SHELLS.includes(tool) || !this.granted("read", trunk).includes(tool));
    // Planning may begin while a worker writes, or while it reads with a shell that nothing restrains.
    const isOpenShell = SHELLS.includes(tool) && !readOnlyFor(start, this.settings(trunk));
    if (isPlanning(this.pi, trunk) && (mayWrite() || isOpenShell)) return `${WHILE_PLANNING} Report now.`;
    const isOff = !available.includes(tool) || (isWritingOff && mayWrite());
    return isOff
      ? `One of the user's extensions has switched ${tool} off. Say in your report what is needed.`
      : undefined;
  }

  private registered(): string[] {
    return this.pi.getAllTools().map(({ name }) => name);
  }

  /** What the user's pi may use now. */
  private available(holder: "trunk" | Kind, trunk: ExtensionContext): string[] {
    const active = this.pi.getActiveTools();
    // Another extension has set the active tools to a fixed list that lacks ours, yet allows edits.
    const isWritingWithoutUs =
      !active.some((name) => OUR_TOOLS.includes(name)) && active.some((name) => EDITORS.includes(name));
    // Such a list, or plain mode, switches our tools off in the trunk but not in workers.
    const keepsOurs = isPlain(this.pi, trunk) || (holder !== "trunk" && isWritingWithoutUs);
    const ours = keepsOurs ? this.registered().filter((name) => OUR_TOOLS.includes(name)) : [];
    // The gateway's tools need no grant: every session has them, and they reach only tools that are granted.
    const gateway = gatewayToolsOf(this.pi);
    return [...new Set([...availableTools(this.pi, trunk), ...ours])].filter((name) => !gateway.includes(name));
  }

  /**
   * The tools of `kind` that the round's role allows. Adds a line to `notes` if the role names tools that it cannot
   * have.
   */
  private allowedByRole({ start: { role }, trunk, parent }: Round, kind: Kind, notes: string[]): string[] {
    // Workers nest two deep, so one that a worker spawned cannot spawn.
    const granted = this.granted(kind, trunk).filter((name) => !(parent && isSpawnTool(name)));
    if (!role) return granted;
    const list = (entries: string[]): string => oneLine(entries.join(", ").replace(/\p{Cc}/gu, "?"), QUOTED_LENGTH);
    const { tools, missing } = narrowTools(role, granted, this.findStandIns(kind, trunk, granted));
    const lacking = missing.filter((entry) => !namesAskUser(entry));
    if (lacking.length > 0) notes.push(`Its role names tools that it did not get: ${list(lacking)}`);
    const unknown = findUnknownTools(role, [...this.registered(), ASK_USER]);
    if (unknown.length > 0)
      this.settings.tell(trunk, [`The role "${role.name}" names tools that pi does not have: ${list(unknown)}.`]);
    return tools;
  }

  /** A worker that may read and has a shell can already search, so a role may name `grep` and its like, unless the user bans them. */
  private findStandIns(kind: Kind, trunk: ExtensionContext, granted: string[]): string[] {
    if (!granted.includes("bash") || !granted.includes("read")) return [];
    const { tools } = this.settings(trunk);
    const common = { ...tools.common, value: [...LOOKING_TOOLS, ...tools.common.value] };
    const available = this.granted("full", trunk).filter((name) => LOOKING_TOOLS.includes(name));
    return toolsOf(kind, { ...tools, common }, available);
  }
}
