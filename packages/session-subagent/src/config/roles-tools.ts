// Which of a worker's tools a role keeps.
import { type Role, SPAWN_TOOLS } from "../contract.ts";
import { matcherOf } from "./tools-config.ts";

/** pi's own tools that only look. They are off by default, since a shell does the same. */
export const LOOKING_TOOLS = ["grep", "find", "ls"];

/** Claude Code's names, where they differ from pi's by more than case. */
const ALIASES = new Map([
  ["glob", ["find"]],
  ["multiedit", ["edit"]],
  ["todowrite", ["task"]],
  ["skill", ["get_skill_detail"]],
  ["agent", Object.values(SPAWN_TOOLS)],
]);

/** The names and globs that an entry stands for, its rule in brackets aside. */
function translate(entry: string): string[] {
  const written = entry.replace(/ ?\(.*/s, "");
  // Claude Code's old name for Agent. In lower case it is our plan.
  const name = written === "Task" ? "agent" : written.toLowerCase();
  return ALIASES.get(name) ?? (name.startsWith("mcp__") ? [name, `${name}__*`] : [name]);
}

/** We cannot enforce a rule such as `Bash(git:*)`, and the whole tool would be more than the role allows. */
function translateGrant(entry: string): string[] {
  if (!entry.includes("(") || entry.endsWith("(*)")) return translate(entry);
  return /^bash ?\(git(?: (?:diff|log|show|status|blame))?[: ]\*\)$/i.test(entry) ? ["git_read", "diff"] : [];
}

const select = (patterns: string[], tools: string[]): string[] =>
  patterns.flatMap((pattern) => {
    const matches = matcherOf(pattern);
    return tools.filter((tool) => matches(tool));
  });

/** `standIns` are tools that do only what `granted` already can. `missing` are the entries not given as written. */
export function narrowTools(role: Role, granted: string[], standIns: string[]): { tools: string[]; missing: string[] } {
  const wanted = role.tools?.flatMap(translateGrant) ?? ["*"];
  const offered = [...new Set([...granted, ...standIns.filter((tool) => wanted.includes(tool))])];
  // A skill's digest points to this tool, which does no more than `read`.
  const kept = select(wanted.includes("read") ? [...wanted, "get_skill_detail"] : wanted, offered);
  const denied = select(role.disallowedTools?.flatMap(translate) ?? [], offered);
  return {
    tools: offered.filter((tool) => kept.includes(tool) && !denied.includes(tool)),
    missing: role.tools?.filter((entry) => select(translate(entry), kept).length === 0) ?? [],
  };
}

export function findUnknownTools({ tools = [], disallowedTools = [] }: Role, registered: string[]): string[] {
  const known = [...registered, "get_skill_detail"];
  return [...tools, ...disallowedTools].filter((entry) => select(translate(entry), known).length === 0);
}
