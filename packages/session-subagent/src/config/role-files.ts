// Finds and reads role files, as pi's sub-agent example and Claude Code write them.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseFrontmatter } from "@mariozechner/pi-coding-agent";
import { NEVER_FOR_READERS, type Role, THINKING_LEVELS } from "../contract.ts";
import { EDITORS } from "../host/tools.ts";
import { editDistance } from "../text/words.ts";
import { readText } from "./loader.ts";
import { type Places, projectFolders, rolesIn } from "./places.ts";
import { restrictRole } from "./role-grants.ts";

const KEYS = ["name", "description", "tools", "disallowedTools", "model", "thinking", "skills", "permission"];
/** Other programs' keys that we honour too, folded. */
const DENYING_KEYS = ["disallowedtools", "excludetools", "excludedtools", "deniedtools", "denytools", "blockedtools"];
const STEP_KEYS = ["maxturns", "maxsteps", "steps"];
const OTHER_KEYS = [...DENYING_KEYS, ...STEP_KEYS, "permissions", "permissionmode", "readonly", "disable", "effort"];
/** They change nothing that a worker does. */
const COSMETIC_KEYS =
  /^(color|mode|hidden|icon|emoji|author|version|license|tags|category|displayname|argumenthint|examples?)$/;
const RESTRICTION = /deny|denied|disallow|exclu|forbid|^block|blocked|blocklist|restrict|sandbox/;
const IS_OFF = /^(false|no|off|0)$/i;
/** Claude Code's hooks that can stop a call. */
const GATING_HOOK = /^(PreToolUse|PermissionRequest)$/i;
const MAX_NAME_LENGTH = 64;
const DESCRIPTION_LENGTH = 160;

/** A description, up to the next key. The examples in Claude Code's have lines that only look like keys. */
const DESCRIPTION =
  /^description:(.*(?:\n(?!---|.{0,20}tools\s*[:：]|(?!context:|user:|assistant:|examples?:)[\w-]+[^\S\n]*[:：]).*)*)/im;

/** A name, perhaps with a rule in brackets, which may hold commas and spaces. */
const TOOL_ENTRY = /[^\s,，、;；(]+(?: ?\([^)]*\)?)?/g;

export const foldName = (name: string): string => name.trim().normalize("NFC").toLowerCase();

function parseLeniently(text: string): { frontmatter: unknown; body: string } {
  try {
    return parseFrontmatter(text);
  } catch (error) {
    // Claude Code takes a description as plain text, so many hold a colon that YAML refuses.
    const quoted = text.replace(DESCRIPTION, (_all, value: string) => `description: ${JSON.stringify(value)}`);
    try {
      return { frontmatter: parseFrontmatter(quoted).frontmatter, body: text.replace(/^.*?\n---/s, "").trim() };
    } catch {
      throw new Error(`its front matter is not valid YAML: ${String((error as Error).message).split(/:?\n/)[0]}`);
    }
  }
}

function readKeys(frontmatter: unknown): Map<string, unknown> {
  if (typeof frontmatter !== "object" || !frontmatter || Array.isArray(frontmatter)) {
    throw new Error("its front matter must be lines of key: value");
  }
  const keys = new Map<string, unknown>();
  for (const [written, value] of Object.entries(frontmatter)) {
    const key = written.toLowerCase().replace(/[-_\s]|^allowed/g, "");
    if (keys.has(key)) throw new Error(`${JSON.stringify(written)} is set twice`);
    if (value !== null && value !== "") keys.set(key, value);
  }
  return keys;
}

/** Throws for a key that may restrict the worker in a way that we do not know. */
function checkKey(key: string, value: unknown, warn?: (problem: string) => void): void {
  if (KEYS.includes(key) || OTHER_KEYS.includes(key) || COSMETIC_KEYS.test(key)) return;
  const meant = KEYS.find((known) => known[0] === key[0] && editDistance(key, known.toLowerCase()) <= 2);
  const hint = meant ? ` The nearest known key is "${meant}".` : "";
  if ((RESTRICTION.test(key) && !IS_OFF.test(String(value))) || meant === "permission")
    throw new Error(`${JSON.stringify(key)} looks like a restriction, and cannot be enforced.${hint}`.slice(0, -1));
  warn?.(`unknown key ${JSON.stringify(key)} is ignored.${hint}`);
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether a value of OpenCode's allows all that it covers. Nobody could be asked, so `ask` does not. */
const allows = (value: unknown): boolean =>
  isMap(value) ? Object.values(value).every(allows) : /^(allow|true)$/i.test(String(value));

/** In OpenCode's maps, `task` is the tool that spawns. */
const nameInMap = (name: string): string => name.replace(/^task$/i, "agent");

/** The tools that a map such as `{write: false}` or `{edit: deny}` takes away. */
const deniedIn = (map: Record<string, unknown>): string[] =>
  Object.keys(map).flatMap((name) => (allows(map[name]) ? [] : nameInMap(name)));

const READ_ONLY_MODE = /^(plan|read[-_ ]?only)$/i;
/** Claude Code's other modes, which take no tool away. */
const OPEN_MODE = /^(default|acceptEdits|auto|dontAsk|bypassPermissions|ignore|delegate)$/i;

/** Throws, with the cause. Keys that it does not know are passed over, with a warning. */
export function parseRole(source: string, defaultName: string, warn?: (problem: string) => void): Role {
  const text = source.trimStart().replace(/\r\n?/g, "\n");
  if (!/^---[ \t]*\n(?:.*\n)?---/s.test(text))
    throw new Error("it must start with front matter, between two --- lines");
  const { frontmatter, body } = parseLeniently(text);
  const keys = readKeys(frontmatter);
  const gate = Object.keys(Object(keys.get("hooks"))).find((event) => GATING_HOOK.test(event));
  if (gate) throw new Error(`its ${gate} hook may restrict it, and cannot be run. Use "disallowedTools" or "readonly"`);
  for (const [key, value] of keys) checkKey(key, value, warn);

  // In these forms the keys restrict nothing, so the role can safely load without them.
  for (const key of [...STEP_KEYS, "thinking", "effort", "skills"]) {
    const value = keys.get(key) ?? 1;
    const isFit = key === "skills" ? ![value].flat().some(isMap) : typeof value !== "object";
    if (isFit && !(STEP_KEYS.includes(key) && /^(unlimited|none|inf(inity)?|0|-1)$/i.test(String(value)))) continue;
    warn?.(`"${key}" is ignored: it cannot be ${JSON.stringify(value)}.`);
    keys.delete(key);
  }

  function readText(key: string): string | undefined {
    const value = keys.get(key);
    if (typeof value === "object") throw new Error(`"${key}" must be text; put it in quotes`);
    return value === undefined ? undefined : String(value).trim();
  }

  function readTools(key: string): string[] | undefined {
    const value = keys.get(key.toLowerCase());
    if (value === undefined) return undefined;
    const entries = [value].flat();
    if (entries.some((entry) => typeof entry !== "string")) throw new Error(`"${key}" must be a list of names`);
    return entries.join(",").match(TOOL_ENTRY) ?? [];
  }

  const name = foldName(readText("name") || defaultName);
  if (name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
    throw new Error(`its name must be one line of at most ${MAX_NAME_LENGTH} characters`);
  }
  if (/^true$/i.test(readText("disable") ?? "")) throw new Error('"disable" is set');

  const permission = keys.get("permission") ?? keys.get("permissions") ?? {};
  const rules = isMap(permission) ? permission : { "*": permission };
  if (Object.values(rules).some(Array.isArray))
    throw new Error('its "permission" cannot be enforced. Use "disallowedTools"');
  const toolMap = [keys.get("tools")].find(isMap);
  const maps = [toolMap ?? {}, rules];
  const mode = readText("permissionmode") ?? "default";
  if (!READ_ONLY_MODE.test(mode) && !OPEN_MODE.test(mode))
    throw new Error(`its "permissionMode" cannot be enforced. Use "plan" for read only`);
  const isReadOnly =
    !IS_OFF.test(readText("readonly") ?? "false") ||
    [mode, String(keys.get("mode"))].some((one) => READ_ONLY_MODE.test(one));
  const written = toolMap ? undefined : readTools("tools");
  const taken = (written ?? []).flatMap((tool) => (/^[-!]/.test(tool) ? tool.slice(1) : []));
  if (taken.includes("")) throw new Error('in "tools", a name must follow each - or ! with no space between');
  const named = [
    ...taken,
    ...DENYING_KEYS.flatMap((key) => readTools(key) ?? []),
    ...maps.flatMap(deniedIn).filter((tool) => tool !== "*"),
  ];
  // OpenCode's `edit` covers every change to a file. A role that may not write may not spawn a writer either.
  const mayNotWrite =
    isReadOnly ||
    deniedIn(rules).includes("edit") ||
    EDITORS.every((tool) => named.some((one) => one.toLowerCase() === tool));
  const denied = [...named, ...(mayNotWrite ? NEVER_FOR_READERS : [])];
  // With everything else denied, what a map allows is the list.
  const closed = maps.find((map) => deniedIn(map).includes("*"));
  const allowed = closed && Object.keys(closed).flatMap((tool) => (allows(closed[tool]) ? nameInMap(tool) : []));
  const kept = written?.filter((tool) => !/^[-!]/.test(tool));
  const list = kept?.length === 0 && taken.length > 0 ? undefined : kept;
  const listed = allowed && list ? list.filter((tool) => allowed.includes(tool.toLowerCase())) : (allowed ?? list);

  const thinking = (readText("thinking") ?? readText("effort"))?.toLowerCase().replace(/^false$/, "off");
  const isLevel = THINKING_LEVELS.some((level) => level === thinking);
  if (thinking && !isLevel) warn?.(`"thinking" is ignored: it must be one of ${THINKING_LEVELS.join(", ")}.`);
  const steps = STEP_KEYS.flatMap((key) => readText(key) ?? []).map(Number);
  if (steps.some((count) => !(count >= 1))) throw new Error("its limit of steps must be a number from 1");

  return {
    name,
    description: summarise(readText("description") ?? ""),
    instructions: body,
    tools: listed?.some((tool) => /^all$/i.test(tool)) ? undefined : listed,
    disallowedTools: denied.length > 0 ? [...new Set(denied)] : undefined,
    model: readText("model"),
    thinking: isLevel ? thinking : undefined,
    skills: readTools("skills"),
    isReadOnly: isReadOnly || undefined,
    maxSteps: steps.length > 0 ? Math.floor(Math.min(...steps)) : undefined,
  };
}

/** Every request of the trunk pays for it. Claude Code's go on with pages of examples. */
function summarise(description: string): string {
  const [lead = ""] = description.split(/(?:Examples?:(?:\s|\\n)*)?(?:- )?<example>/i, 1);
  const characters = [...lead.replace(/(?:\\n|[\s\p{Cc}])+/gu, " ").trim()];
  const kept = characters.slice(0, DESCRIPTION_LENGTH).join("");
  return characters.length > DESCRIPTION_LENGTH ? `${kept.trimEnd()}…` : kept;
}

const MAX_FILES = 200;
/** Not a folder's README, nor the hidden files that editors and macOS leave. */
const ROLE_FILE = /^(?!\.|readme\.md$).+\.md$/i;

function readFolder(folder: string, problems: string[]): Role[] {
  const report = (path: string, problem: string): void =>
    void problems.push(`${path}: ${problem}`.replace(/\p{Cc}/gu, "?"));

  function attempt<T>(path: string, read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      report(path, `${error instanceof Error ? error.message : error}. It is ignored.`);
      return [];
    }
  }

  const files = attempt(folder, () => {
    const found = existsSync(folder) ? readdirSync(folder).filter((file) => ROLE_FILE.test(file)) : [];
    if (found.length > MAX_FILES) throw new Error(`it has more than the limit of ${MAX_FILES} roles`);
    return found.sort();
  });
  const owners = new Map<string, string>();
  return files.flatMap((file) =>
    attempt(join(folder, file), () => {
      const text = readText(join(folder, file));
      if (text === undefined) throw new Error("it is a link to nothing");
      const role = parseRole(text, file.slice(0, -".md".length), (problem) => report(join(folder, file), problem));
      if (owners.has(role.name)) throw new Error(`${owners.get(role.name)} has the name "${role.name}" too`);
      owners.set(role.name, file);
      return [role];
    }),
  );
}

/** In the order of their names. Never throws: what cannot be used is left out, and told in `problems`. */
export function loadRoles({ agentDir, cwd, isTrusted }: Places): { roles: Role[]; problems: string[] } {
  const problems: string[] = [];
  const byName = new Map(readFolder(join(agentDir, "agents"), problems).map((role) => [role.name, role]));
  const ofProject = projectFolders(cwd).flatMap((folder) =>
    readFolder(rolesIn(folder), problems).map((role) => ({ role, folder })),
  );
  // Of the project's roles with one name, the nearest wins.
  for (const [name, { role, folder }] of new Map(ofProject.map((found) => [found.role.name, found]))) {
    const own = byName.get(name);
    if (isTrusted(folder)) byName.set(name, role);
    else if (own) byName.set(name, restrictRole(own, role));
  }
  return { roles: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}
