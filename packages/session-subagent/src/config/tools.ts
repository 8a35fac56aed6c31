// What tools.json means: who gets which tool.

import picomatch from "picomatch";
import {
  ASK_USER,
  GATEWAY_TOOLS,
  HOLDERS,
  type Holder,
  type Kind,
  NEVER_FOR_READERS,
  type Settings,
  type Sourced,
  SPAWN_TOOLS,
  TOOL_LISTS,
  type ToolList,
} from "../contract.ts";
import { BUILT_IN_TOOLS, DISCOVERY_TOOLS } from "../host/tools.ts";
import { nearest } from "../text/words.ts";
import type { Layer } from "./loader.ts";
import { DEFAULT_TOOLS_CONFIG, SEARCH_TOOLS } from "./schemas.ts";

export const EXTRA_LIST = { trunk: "mainExtra", read: "readExtra", write: "writeExtra" } as const;

/** Less the gateway's, whose names another extension may have taken. */
export const OUR_TOOLS = [
  ...DEFAULT_TOOLS_CONFIG.common.filter((name) => !BUILT_IN_TOOLS.includes(name)),
  ...Object.values(SPAWN_TOOLS),
  "get_skill_detail",
];
const DIRECT_TOOLS = new Set([...OUR_TOOLS, ASK_USER, ...GATEWAY_TOOLS, ...BUILT_IN_TOOLS, ...DISCOVERY_TOOLS]);

/** Neither ours nor pi's, so it may be offered on demand. */
export const isExtraTool = (name: string): boolean => !DIRECT_TOOLS.has(name);

interface MergedList extends Sourced<string[]> {
  /** The names in force that came from a file, each with its file, for warnings. */
  written?: { name: string; file: string }[];
  /** On a holder's own list: whether an untrusted project takes the tool from that holder. */
  isWithheld?: (tool: string) => boolean;
}

type MergedTools = Record<ToolList, MergedList>;
type ToolsLayer = Layer<Partial<Record<ToolList, string[]>>>;

const isModifier = (entry: string): boolean => /^[+-]/.test(entry);
export const withoutSign = (entry: string): string => entry.replace(/^[+-]\s*/, "");

/** With negation on, "!bash" would hand out every other tool. */
export const matcherOf = (name: string) => picomatch(name, { nocase: true, nonegate: true });

function applyFile(inherited: MergedList, entries: string[], file: string): MergedList {
  const plain = entries.filter((entry) => !isModifier(entry));
  const edits = entries.filter(isModifier).map((entry) => (entry.startsWith("-") ? "-" : "") + withoutSign(entry));
  const base: MergedList = plain.length > 0 || entries.length === 0 ? { value: plain, files: [] } : inherited;
  return {
    value: [...base.value, ...edits],
    files: [...base.files, file],
    written: [...(base.written ?? []), ...entries.map((entry) => ({ name: withoutSign(entry), file }))],
  };
}

/** As in pi's `defaultTools`: plain names replace the inherited list, and then `+name` and `-name` edit it in order. */
function applyFiles(layers: ToolsLayer[]): MergedTools {
  function merge(list: ToolList): MergedList {
    let merged: MergedList = { value: [...DEFAULT_TOOLS_CONFIG[list]], files: [] };
    for (const { file, value } of layers) {
      const entries = value[list]?.map((entry) => entry.trim());
      if (entries) merged = applyFile(merged, entries, file);
    }
    return merged;
  }
  return {
    common: merge("common"),
    readExtra: merge("readExtra"),
    writeExtra: merge("writeExtra"),
    mainExtra: merge("mainExtra"),
  };
}

/** Whether the last of `holder`'s entries that matches a tool gives it or takes it. Undefined if none matches. */
function judgeOf(holder: Holder, tools: MergedTools): (tool: string) => boolean | undefined {
  const entries = [...tools.common.value, ...tools[EXTRA_LIST[holder]].value];
  const rules = entries.map((entry) => ({ matches: matcherOf(withoutSign(entry)), gives: !entry.startsWith("-") }));
  return (tool) => rules.findLast(({ matches }) => matches(tool))?.gives;
}

/**
 * Leaves each holder the tools that it has both with the project's file and without. That is decided tool by tool,
 * since the lists hold globs, and tools can register late.
 */
function restrictTools(own: MergedTools, asked: MergedTools, file: string): MergedTools {
  const tools = { ...own };
  for (const holder of HOLDERS) {
    const [before, after] = [judgeOf(holder, own), judgeOf(holder, asked)];
    const spawns = Object.values(SPAWN_TOOLS).filter(before);
    // A trunk that cannot spawn switches the orchestrator off, and so gets every tool. That is no restriction.
    const needed = holder === "trunk" && !spawns.some(after) ? spawns : [];
    const isWithheld = (tool: string): boolean =>
      !needed.includes(tool) && (before(tool) ? !after(tool) : before(tool) === undefined && after(tool) === false);
    tools[EXTRA_LIST[holder]] = { ...own[EXTRA_LIST[holder]], isWithheld };
  }
  for (const list of TOOL_LISTS.filter((one) => asked[one].files.includes(file))) {
    const { files, written = [] } = tools[list];
    // A misspelt `-name` takes nothing away, so it gets its warning now.
    const taken = asked[list].written?.filter((one) => one.file === file && asked[list].value.includes(`-${one.name}`));
    tools[list] = {
      ...tools[list],
      files: [...files, `only what ${file} takes away`],
      written: [...written, ...(taken ?? [])],
    };
  }
  return tools;
}

export function mergeTools(layers: ToolsLayer[]): Settings["tools"] {
  const own = applyFiles(layers.filter(({ isUntrusted }) => !isUntrusted));
  const untrusted = layers.find(({ isUntrusted }) => isUntrusted);
  return untrusted ? restrictTools(own, applyFiles(layers), untrusted.file) : own;
}

/** The tools that `holder` may have, in the order of `registered`. */
export function toolsOf(holder: "trunk" | Kind, tools: MergedTools, registered: string[]): string[] {
  if (holder === "full") return [...registered];
  const isGiven = judgeOf(holder, tools);
  const { isWithheld } = tools[EXTRA_LIST[holder]];
  const never = holder === "read" ? NEVER_FOR_READERS : [];
  return registered.filter((tool) => isGiven(tool) && !isWithheld?.(tool) && !never.includes(tool));
}

/** Whether `kind` may get a tool that is not registered yet, and whose name starts with `prefix`. */
export function mayGetTool(kind: Kind, tools: Settings["tools"], prefix: string): boolean {
  if (kind === "full") return true;
  const start = prefix.toLowerCase();
  return [...tools.common.value, ...tools[EXTRA_LIST[kind]].value].some((entry) => {
    const [literal = ""] = entry.toLowerCase().split(/[*?[{(]/);
    return literal.startsWith(start) || start.startsWith(literal);
  });
}

/** For a tool that workers have without a grant. A full worker goes by a write worker's lists. */
export function isTakenFrom(kind: Kind, tool: string, tools: MergedTools): boolean {
  const holder = kind === "read" ? "read" : "write";
  return judgeOf(holder, tools)(tool) === false || tools[EXTRA_LIST[holder]].isWithheld?.(tool) === true;
}

export function isTakenAway(tool: string, tools: MergedTools): boolean {
  if (TOOL_LISTS.some((list) => tools[list].isWithheld?.(tool))) return true;
  const entries = TOOL_LISTS.flatMap((list) => tools[list].value);
  return entries.some((entry) => entry.startsWith("-") && matcherOf(withoutSign(entry))(tool));
}

/** One warning for each name in a file that matches no tool, or that asks for what a read worker never gets. */
export function findUnmatched(tools: MergedTools, registered: string[]): string[] {
  const known = [...registered, ...SEARCH_TOOLS, "get_skill_detail", ASK_USER];
  const warnings = new Map<string, string>();
  for (const { name, file } of TOOL_LISTS.flatMap((list) => tools[list].written ?? [])) {
    const matches = matcherOf(name);
    if (known.some((tool) => matches(tool))) continue;
    const key = name.toLowerCase();
    if (!warnings.has(key)) warnings.set(key, `${file}: ${JSON.stringify(name)} matches no tool.`);
  }
  for (const { name, file } of tools.readExtra.written ?? []) {
    const key = name.toLowerCase();
    if (!NEVER_FOR_READERS.includes(key) || !tools.readExtra.value.includes(name)) continue;
    warnings.set(key, `${file}: "${name}" in readExtra has no effect: a read worker never gets it.`);
  }
  return [...warnings.values()];
}

/** One warning for each key of `context.truncate` that is no tool's name. */
export function findUnknownRules(rules: object, registered: string[]): string[] {
  const known = ["*", ...registered, ...SEARCH_TOOLS, "get_skill_detail"].map((name) => name.toLowerCase());
  const explain = (name: string): string =>
    `subagent.json: ${JSON.stringify(name)} in context.truncate is no tool's name. The nearest is ${nearest(name, known)}.`;
  return Object.keys(rules)
    .filter((name) => !known.includes(name))
    .map(explain);
}
