import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  parseFrontmatter,
  type ToolDefinition,
} from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { nearest } from "../../config/nearest.ts";
import { SKILL_TEXT } from "../../config/wording.ts";
import type { Settings } from "../../contract.ts";
import type { Invocation } from "../../history/skill-block.ts";

export const SKILL_TOOL = "get_skill_detail";

/** First in `common`, so that it outlasts a list of plain names but not `-get_skill_detail`. */
export function withSkillTool(tools: Settings["tools"]): Settings["tools"] {
  return { ...tools, common: { ...tools.common, value: [SKILL_TOOL, ...tools.common.value] } };
}

const parameters = Type.Object({ name: Type.String() });
/** Spelling is compared on this much of a name. */
const NAME_LENGTH = 200;

interface Skill {
  name: string;
  path: string;
}

export function listSkills(pi: ExtensionAPI): Skill[] {
  return pi
    .getCommands()
    .filter(({ source }) => source === "skill")
    .map(({ name, sourceInfo }) => ({ name: name.slice("skill:".length), path: sourceInfo.path }));
}

async function load({ name, path }: Skill): Promise<{ block: string; isUserOnly: boolean }> {
  const { frontmatter, body } = parseFrontmatter((await readFile(path, "utf8")).replace(/^\uFEFF/, ""));
  const block = SKILL_TEXT.block(name, path, dirname(path), body.trim());
  return { block, isUserOnly: frontmatter["disable-model-invocation"] === true };
}

/** The file as it is now or, if it is gone, the text that the user invoked. */
export async function readSkill(asked: string, skills: Skill[], invoked: Invocation[]): Promise<string> {
  const wanted = asked.trim().replace(/^\/?skill:/, "");
  const names = [...new Set([...skills, ...invoked].map(({ name }) => name))];
  const name = names.includes(wanted) ? wanted : names.find((one) => one.toLowerCase() === wanted.toLowerCase());
  const skill = skills.find((one) => one.name === name);
  const stored = invoked.findLast((one) => one.name === name);
  if (stored) return skill ? (await load(skill).catch(() => stored)).block : stored.block;
  if (skill) {
    const { block, isUserOnly } = await load(skill);
    if (isUserOnly) throw new Error(SKILL_TEXT.userOnly(skill.name));
    return block;
  }
  const loaded = await Promise.all(skills.map((one) => load(one).catch(() => undefined)));
  const open = [...skills.filter((_, index) => loaded[index]?.isUserOnly === false), ...invoked].map((one) => one.name);
  throw new Error(SKILL_TEXT.unknown(nearest(wanted.slice(0, NAME_LENGTH), open)));
}

export function createSkillTool(
  trunk: ExtensionAPI,
  invoked: (ctx: ExtensionContext) => Invocation[],
): ToolDefinition<typeof parameters, undefined> {
  return {
    name: SKILL_TOOL,
    label: "Skill",
    description: SKILL_TEXT.description,
    parameters,
    async execute(_id, { name }, _signal, _onUpdate, ctx) {
      const text = await readSkill(name, listSkills(trunk), invoked(ctx));
      return { content: [{ type: "text", text }], details: undefined };
    },
  };
}
