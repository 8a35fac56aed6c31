// What trusting a project would change, in words for the user. It compares the outcomes, so no setting can be missed.

import { isDeepStrictEqual } from "node:util";
import { HOLDERS, type Holder, type Role, type Settings, SPAWN_TOOLS, TIERS, TOOL_LISTS } from "../contract.ts";
import { oneLine } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import type { Configuration } from "./merge.ts";
import { LOOKING_TOOLS, narrowTools, patternsOf } from "./role-grants.ts";
import { toolsOf, withoutSign } from "./tools.ts";

const HOLDER_NAMES: Record<Holder, string> = { trunk: "this session", read: "read workers", write: "write workers" };
/** With its lead, a list takes two rows of a narrow terminal. */
const LIST_LENGTH = 110;

/** Each kind of change has a line of its own, so a long list of harmless ones cannot push another out of sight. */
function line(lead: string, items: string[]): string[] {
  const texts = items.map((item) => plain(oneLine(item, LIST_LENGTH)));
  const shown = texts.filter((_, index) => index === 0 || texts.slice(0, index + 1).join(", ").length <= LIST_LENGTH);
  const rest = texts.length > shown.length ? ` and ${texts.length - shown.length} more` : "";
  return texts.length > 0 ? [`${lead} ${shown.join(", ")}${rest}`] : [];
}

/** A tool can register late, as an MCP server's do, so each name or glob in a file stands in for one. */
function withWritten(registered: string[], written: string[]): string[] {
  const known = new Set(registered.map((name) => name.toLowerCase()));
  return [...new Set([...written.filter((name) => !known.has(name.toLowerCase())), ...registered])];
}

function describeTools(now: Settings["tools"], trusted: Settings["tools"], registered: string[]): string[] {
  const written = [now, trusted].flatMap((tools) => TOOL_LISTS.flatMap((list) => tools[list].value.map(withoutSign)));
  const candidates = withWritten(registered, written);
  const gains = HOLDERS.flatMap((holder) => {
    const held = toolsOf(holder, now, candidates);
    const gained = toolsOf(holder, trusted, candidates).filter((tool) => !held.includes(tool));
    const named = gained.map((tool) => (tool === "*" ? "every tool" : tool));
    return line(`Give ${HOLDER_NAMES[holder]}:`, named);
  });
  const canSpawn = (tools: Settings["tools"]): boolean =>
    toolsOf("trunk", tools, Object.values(SPAWN_TOOLS)).length > 0;
  const isSwitchedOff = canSpawn(now) && !canSpawn(trusted);
  return isSwitchedOff ? [...gains, "Switch the orchestrator off, by taking this session's spawn tools"] : gains;
}

/** How `trusted` would differ from the role that it replaces. */
function compareRoles(now: Role, trusted: Role, registered: string[]): string[] {
  const candidates = withWritten(registered, [now, trusted].flatMap(patternsOf));
  const granted = candidates.filter((tool) => !LOOKING_TOOLS.includes(tool));
  const toolsIn = (role: Role): string[] => narrowTools(role, granted, LOOKING_TOOLS).tools;
  const held = toolsIn(now);
  const differs = (...keys: (keyof Role)[]): boolean => keys.some((key) => !isDeepStrictEqual(now[key], trusted[key]));
  const differences = {
    "no longer read-only": differs("isReadOnly"),
    "more tools": toolsIn(trusted).some((tool) => !held.includes(tool)),
    "more steps": differs("maxSteps"),
    "another model": differs("model", "thinking"),
    "other instructions": differs("instructions", "description", "skills"),
  };
  return Object.entries(differences).flatMap(([words, isSo]) => (isSo ? words : []));
}

function describeRoles(now: Role[], trusted: Role[], registered: string[]): string[] {
  const added: string[] = [];
  const replaced: string[] = [];
  for (const role of trusted) {
    const own = now.find(({ name }) => name === role.name);
    const differences = own && !isDeepStrictEqual(own, role) ? compareRoles(own, role, registered) : [];
    if (!own) added.push(role.name);
    if (differences.length > 0) replaced.push(`${role.name} (${differences.join(", ")})`);
  }
  return [...line("Replace your roles:", replaced), ...line("Add roles, with their own instructions:", added)];
}

/** The keys of `trusted` that differ from `now`, each with its value. */
function changedKeys(now: object, trusted: object): [key: string, value: string][] {
  return Object.entries(trusted).flatMap(([key, value]) =>
    isDeepStrictEqual(value, Reflect.get(now, key)) ? [] : [[key, JSON.stringify(value) ?? "its default"]],
  );
}

/** One line for each kind of change, safe for a terminal. None if the project's files only restrict. */
export function describeWaiting(now: Configuration, trusted: Configuration, registered: string[]): string[] {
  const { tools, routing, context, check, checkFile: _, orchestrator = "strict", ...others } = trusted.settings;
  const models = TIERS.filter((tier) => !isDeepStrictEqual(routing[tier].value, now.settings.routing[tier].value));
  // It is run, so none of it may be cut, and no line of it may pass for another item.
  const command = check && check !== now.settings.check && plain(check).replaceAll("\n", "␊");
  return [
    ...(command ? [`Run this command after each change, as the check: ${command}`] : []),
    ...changedKeys(now.settings, others).flatMap(([key, value]) => line(`Set ${key} to`, [value])),
    ...describeTools(now.settings.tools, tools, registered),
    ...describeRoles(now.roles, trusted.roles, registered),
    ...line(
      "Run workers on:",
      models.map((tier) => `${routing[tier].value.join(" or ") || "a detected model"} (${tier} tier)`),
    ),
    ...(orchestrator === (now.settings.orchestrator ?? "strict") ? [] : [`Start sessions in ${orchestrator} mode`]),
    ...line(
      "Change what models are sent:",
      changedKeys(now.settings.context, context).map(([key, value]) => `${key} ${value}`),
    ),
  ];
}
