// What a role's `tools` and `model` mean here.

import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import { type ModelChoice, type Role, SPAWN_TOOLS, TIERS, type Tier } from "../contract.ts";
import { oneLine } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import { parseModelName, splitLevel } from "./model-names.ts";
import { matcherOf } from "./tools.ts";

/** pi's own tools that only look. They are off by default, since a shell does the same. */
export const LOOKING_TOOLS = ["grep", "find", "ls"];

/** Claude Code's names, where they differ from pi's by more than case. */
const ALIASES = new Map([
  ["glob", ["find"]],
  ["list", ["ls"]],
  ["multiedit", ["edit"]],
  ["todowrite", ["task"]],
  ["askuserquestion", ["ask_user"]],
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

interface RestrictedRole extends Role {
  /** The `tools` of an untrusted project's role of the same name. A tool must be in both lists. */
  alsoLimitedTo?: string[];
}

/** The user's role, with the restrictions of an untrusted project's role and nothing else of it. */
export function restrictRole(own: Role, untrusted: Role): RestrictedRole {
  const denied = [...new Set([own, untrusted].flatMap(({ disallowedTools = [] }) => disallowedTools))];
  const steps = [own, untrusted].flatMap(({ maxSteps }) => maxSteps ?? []);
  return {
    ...own,
    ...(untrusted.tools && { tools: own.tools ?? ["*"], alsoLimitedTo: untrusted.tools }),
    disallowedTools: denied.length > 0 ? denied : undefined,
    isReadOnly: own.isReadOnly || untrusted.isReadOnly,
    maxSteps: steps.length > 0 ? Math.min(...steps) : undefined,
  };
}

/** The names and globs that a role gives or takes, in pi's spelling. */
export const patternsOf = ({ tools = [], disallowedTools = [] }: Role): string[] =>
  [...tools, ...disallowedTools].flatMap(translate);

/** A skill's digest points to `get_skill_detail`, which does no more than `read`. */
const selectWanted = (wanted: string[], offered: string[]): string[] =>
  select(wanted.includes("read") ? [...wanted, "get_skill_detail"] : wanted, offered);

/** `standIns` are tools that do only what `granted` already can. `missing` are the entries not given as written. */
export function narrowTools(
  role: RestrictedRole,
  granted: string[],
  standIns: string[],
): { tools: string[]; missing: string[] } {
  const wanted = role.tools?.flatMap(translateGrant) ?? ["*"];
  const offered = [...new Set([...granted, ...standIns.filter((tool) => wanted.includes(tool))])];
  // Whoever clears `tools`, to ask only what the role bans, clears both lists.
  const limit = role.tools && role.alsoLimitedTo?.flatMap(translateGrant);
  const kept = selectWanted(wanted, limit ? selectWanted(limit, offered) : offered);
  const denied = select(role.disallowedTools?.flatMap(translate) ?? [], offered);
  return {
    tools: offered.filter((tool) => kept.includes(tool) && !denied.includes(tool)),
    missing: role.tools?.filter((entry) => select(translate(entry), kept).length === 0) ?? [],
  };
}

/** Whether the role keeps `tool`. */
export const allowsTool = (role: Role | undefined, tool: string): boolean =>
  !role || narrowTools(role, [tool], []).tools.includes(tool);

export function findUnknownTools(
  { tools = [], disallowedTools = [] }: Pick<Role, "tools" | "disallowedTools">,
  registered: string[],
): string[] {
  const known = [...registered, "get_skill_detail"];
  return [...tools, ...disallowedTools].filter((entry) => select(translate(entry), known).length === 0);
}

const QUOTED_LENGTH = 200;

/** Why a worker that is left with `tools` must not run, if so. Only `tools: []` asks for a worker that has none. */
export function findRoleRefusal(role: Role | undefined, tools: string[]): string | undefined {
  if (!role?.tools?.length || tools.length > 0) return undefined;
  const listed = plain(oneLine(role.tools.join(", "), QUOTED_LENGTH));
  return `the role "${role.name}" is refused, since this worker can have none of its tools (${listed})`;
}

const FAMILIES: Record<Tier, string> = { low: "haiku", medium: "sonnet", high: "opus" };

interface Available {
  /** Of the session that spawns. */
  own?: Model<Api>;
  /** The tiers' models. */
  routed: ModelChoice[];
  usable: Model<Api>[];
}

interface RoleModel {
  choice?: ModelChoice;
  /** To fall back to. */
  tier?: Tier;
  /** For the models of a tier that it names. */
  thinkingLevel?: ThinkingLevel;
  isMissing: boolean;
}

/** "4.5" for claude-sonnet-4-5-20250929. */
const versionOf = ({ id }: Model<Api>): string =>
  id
    .match(/\b\d\d?\b/g)
    ?.slice(0, 2)
    .join(".") ?? "";

/** An alias stays with the providers that the user works with, and with their region on Bedrock. */
function findByAlias(alias: string, { own, routed, usable }: Available): ModelChoice | undefined {
  const fits = usable.filter(({ id }) => id.toLowerCase().includes(alias));
  const chosen = routed.find(({ model }) =>
    fits.some(({ provider, id }) => provider === model.provider && id === model.id),
  );
  if (chosen) return chosen;
  const prefix = /^(.*)claude/.exec(own?.id ?? "")?.[1] ?? "";
  const [model] = fits
    .filter(({ provider, id }) => provider === own?.provider && id.startsWith(prefix))
    .sort((a, b) => versionOf(b).localeCompare(versionOf(a), "en", { numeric: true }) || a.id.length - b.id.length);
  return model && { model };
}

/** A role may leave out the provider. The spawning session's own provider then comes first. */
function findById(name: string, { own, usable }: Available): ModelChoice | undefined {
  const providers = new Set(usable.map(({ provider }) => provider));
  return [`${own?.provider}/${name}`, name, ...[...providers].map((provider) => `${provider}/${name}`)]
    .map((fullName) => parseModelName(fullName, usable))
    .find((parsed) => typeof parsed !== "string");
}

export function resolveRoleModel(written: string, available: Available): RoleModel {
  const { id, thinkingLevel } = splitLevel(written.toLowerCase());
  const named = TIERS.find((tier) => tier === id);
  if (named) return { tier: named, thinkingLevel, isMissing: false };
  if (id === "inherit")
    return {
      choice: available.own && { model: available.own, ...(thinkingLevel && { thinkingLevel }) },
      isMissing: false,
    };
  const tier = TIERS.find((one) => id.includes(FAMILIES[one]));
  const found = tier && FAMILIES[tier] === id ? findByAlias(id, available) : findById(id, available);
  const choice = found && thinkingLevel ? { ...found, thinkingLevel } : found;
  return { choice, tier, isMissing: !choice };
}
