// Edits tools.json as a person would: comments, layout and line endings stay.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, type JSONPath, modify, parse } from "jsonc-parser";
import { type Grant, NEVER_FOR_READERS, type Saved, type SettingsScope, type ToolList } from "../contract.ts";
import { nearest } from "../text/words.ts";
import { describeFaults, loadLayers, MAX_KILOBYTES, parseSettings, readText } from "./loader.ts";
import { fileToSave, type Places } from "./places.ts";
import { TOOLS_SCHEMA } from "./schemas.ts";
import { EXTRA_LIST, matcherOf, mergeTools, toolsOf, withoutSign } from "./tools.ts";

const BOM = "\uFEFF";
/** What may follow a value that is the last on its line. */
const LINE_END = /^[ \t]*(,[ \t]*)?(?:\/\*.*?\*\/[ \t]*)?(?:\/\/.*)?(?=[\r\n])/;

/** `modify` would put a new last item between the old one and its comment, and lay its neighbours out anew. */
function append(text: string, path: JSONPath, value: string | string[]): string {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const [edit] = modify(text, path, value, {});
  if (!edit?.content.startsWith(",")) {
    return applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2, eol } }));
  }
  const [before, item, after] = [text.slice(0, edit.offset), edit.content.slice(1), text.slice(edit.offset)];
  const [rest, comma] = LINE_END.exec(after) ?? [];
  if (rest === undefined) return `${before}, ${item}${after}`;
  const indent = /^[ \t]*/.exec(before.split(/[\r\n]/).at(-1) ?? "")?.[0];
  return `${before}${comma ? "" : ","}${rest}${eol}${indent}${item}${comma ? "," : ""}${after.slice(rest.length)}`;
}

/** `text` must be a valid tools.json. */
function editTools(text: string, { holder, name, isGiven }: Grant): string {
  const list: ToolList = EXTRA_LIST[holder];
  const lists: Record<string, string[]> = parse(text, [], { allowTrailingComma: true }) ?? {};
  const key = Object.keys(lists).find((one) => one.trim().toLowerCase() === list.toLowerCase()) ?? list;
  const entries = lists[key]?.map((one) => one.trim().toLowerCase());
  const entry = (isGiven ? "+" : "-") + name;
  if (!entries) return append(text, [key], [entry]);
  // `[]` clears the inherited list, which a lone `+name` would bring back. A plain name keeps it cleared.
  if (entries.length === 0) {
    const named = append(text, [key, -1], name);
    return isGiven ? named : append(named, [key, -1], entry);
  }
  const index = entries.findLastIndex((one) => /^[+-]/.test(one) && withoutSign(one) === name.toLowerCase());
  const isLastWord = index >= 0 && ![name, ...entries.slice(index + 1)].some((one) => /[*?[{(]/.test(one));
  const canReplace = isLastWord || (index >= 0 && index === entries.length - 1);
  return canReplace ? applyEdits(text, modify(text, [key, index], entry, {})) : append(text, [key, -1], entry);
}

function checkGrant({ holder, name, isGiven }: Grant, available: string[]): void {
  const matches = matcherOf(name);
  // An MCP server may not have connected yet.
  if (!name.startsWith("mcp__") && !available.some((tool) => matches(tool))) {
    throw new Error(`${JSON.stringify(name)} matches no tool. The nearest is ${nearest(name, available)}.`);
  }
  if (holder === "read" && isGiven && NEVER_FOR_READERS.includes(name.toLowerCase())) {
    throw new Error(`A read worker never gets ${name}.`);
  }
}

function checkText(file: string, text: string): void {
  const { faults } = parseSettings(text, TOOLS_SCHEMA);
  if (faults.length > 0) throw new Error(`Mend this first:\n${describeFaults(file, text, faults).join("\n")}`);
}

/** The grants that the project's file undoes. */
function findOverridden(grants: Grant[], places: Places, available: string[]): Grant[] {
  const { layers } = loadLayers("tools.json", TOOLS_SCHEMA, places);
  const [alone, merged] = [mergeTools(layers.filter(({ scope }) => scope === "user")), mergeTools(layers)];
  return grants.filter(({ holder, name, isGiven }) => {
    const matches = matcherOf(name);
    const named = [...available, name].filter((tool) => matches(tool));
    const [wanted, held] = [toolsOf(holder, alone, named), toolsOf(holder, merged, named)];
    return named.some((tool) => wanted.includes(tool) === isGiven && held.includes(tool) !== isGiven);
  });
}

/** Saves all of `grants`, or throws and leaves the file as it was. */
export function saveTools(grants: Grant[], scope: SettingsScope, places: Places, available: string[]): Saved {
  for (const grant of grants) checkGrant(grant, available);
  const file = fileToSave("tools.json", scope, places);
  let old: string | undefined;
  try {
    old = readText(file);
  } catch (error) {
    throw new Error(`${file}: ${error instanceof Error ? error.message : error}.`);
  }
  checkText(file, old ?? "");
  const bom = old !== undefined && readFileSync(file, "utf8").startsWith(BOM) ? BOM : "";
  const hasObject = parse(old ?? "") !== undefined;
  const eol = old?.includes("\r\n") ? "\r\n" : "\n";
  const text = grants.reduce(
    editTools,
    hasObject ? (old ?? "") : `${old?.replace(/[^\n]$/, `$&${eol}`) ?? ""}{}${eol}`,
  );
  checkText(file, text);
  if (Buffer.byteLength(bom + text) > MAX_KILOBYTES * 1024)
    throw new Error(`${file} would pass the limit of ${MAX_KILOBYTES} KB.`);
  mkdirSync(dirname(file), { recursive: true });
  // In place, so that a link into a folder of dotfiles stays a link.
  writeFileSync(file, bom + text);
  return { file, overridden: scope === "user" ? findOverridden(grants, places, available) : [] };
}
