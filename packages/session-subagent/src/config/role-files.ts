// Finds and reads role files, as pi's sub-agent example and Claude Code write them.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseFrontmatter } from "@mariozechner/pi-coding-agent";
import type { Role } from "../contract.ts";
import { editDistance } from "../text/words.ts";
import { type Places, readText } from "./loader.ts";

const KEYS = ["name", "description", "tools", "disallowedTools", "model"];
const MAX_NAME_LENGTH = 64;
const DESCRIPTION_LENGTH = 160;

/** A description, up to the next key. The examples in Claude Code's have lines that only look like keys. */
const DESCRIPTION =
  /^description:(.*(?:\n(?!---|.{0,20}tools\s*[:：]|(?!context:|user:|assistant:|examples?:)[\w-]+[^\S\n]*[:：]).*)*)/im;

/** A name, perhaps with a rule in brackets, which may hold commas and spaces. */
const TOOL_ENTRY = /[^\s,，、(]+(?: ?\([^)]*\)?)?/g;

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

/** Other programs' keys, such as `color`, `hooks` and `mode`, are no mistake. */
function findMisspelt(key: string): string | undefined {
  if (key === "mode") return undefined;
  return KEYS.find((known) => known[0] === key[0] && [1, 2].includes(editDistance(key, known.toLowerCase())));
}

/** Throws, with the cause. Keys that it does not know are passed over, with a warning if they look misspelt. */
export function parseRole(source: string, defaultName: string, warn?: (problem: string) => void): Role {
  const text = source.trimStart().replace(/\r\n?/g, "\n");
  if (!/^---[ \t]*\n(?:.*\n)?---/s.test(text))
    throw new Error("it must start with front matter, between two --- lines");
  const { frontmatter, body } = parseLeniently(text);
  const keys = readKeys(frontmatter);
  for (const key of keys.keys()) {
    const meant = findMisspelt(key);
    if (meant) warn?.(`unknown key ${JSON.stringify(key)} is ignored. The nearest known key is "${meant}".`);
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
    if (entries.some((entry) => typeof entry !== "string")) throw new Error(`"${key}" must be a list of tool names`);
    return entries.join(",").match(TOOL_ENTRY) ?? [];
  }

  const name = foldName(readText("name") || defaultName);
  if (name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name)) {
    throw new Error(`its name must be one line of at most ${MAX_NAME_LENGTH} characters`);
  }
  return {
    name,
    description: summarise(readText("description") ?? ""),
    instructions: body,
    tools: readTools("tools"),
    disallowedTools: readTools("disallowedTools"),
    model: readText("model"),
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
export function loadRoles({ agentDir, cwd, isProjectTrusted }: Places): { roles: Role[]; problems: string[] } {
  const problems: string[] = [];
  const folders = [join(agentDir, "agents"), ...(isProjectTrusted ? [join(cwd, ".pi", "agents")] : [])];
  const byName = new Map(folders.flatMap((folder) => readFolder(folder, problems)).map((role) => [role.name, role]));
  return { roles: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}
