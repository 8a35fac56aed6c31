// Skills in a request: which are sent whole, as a digest or as a pointer, and which a worker inherits.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import {
  type ExtensionAPI,
  type ExtensionContext,
  parseFrontmatter,
  type ToolDefinition,
} from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import type { Settings } from "../contract.ts";
import { type Invocation, invocationIn, invocationsIn, invokedOn, replaceBlock } from "../store/history.ts";
import { sliceText } from "../text/content.ts";
import { type MarkdownBlock, markCode, outline, titleOf } from "../text/outline.ts";
import { estimateTokens, lengthFor } from "../text/tokens.ts";
import { nearest } from "../text/words.ts";
import { onlyDelegates, type Scope, type Stage } from "./stage.ts";

const DIGEST_TOKENS = 200;
/** Below this, a digest saves less than one call for the whole would cost. */
const LONG_TOKENS = 500;
const OPENING_TOKENS = 50;
const DEEPEST_HEADING = 3;

const isLong = ({ body }: Invocation): boolean => estimateTokens(body) > LONG_TOKENS;

function clip(text: string, tokens: number): string {
  if (estimateTokens(text) <= tokens) return text;
  return `${sliceText(text, 0, lengthFor(text, tokens)).replace(/\s\S{0,30}$/, "")}…`;
}

/** The deepest outline that fits, so that the late sections are named too. */
function listHeadings(headings: MarkdownBlock[], tokens: number): string {
  const upTo = (depth: number): string =>
    headings.flatMap((one) => (one.level <= depth ? titleOf(one) : [])).join("; ");
  const [all, main] = [upTo(DEEPEST_HEADING), upTo(2)];
  return clip(estimateTokens(all) > tokens && main.includes(";") ? main : all, tokens);
}

/** Made from the stored block alone, so that it is the same after the file has changed. */
export function digestOf({ block, body }: Invocation, note: string): string {
  const tag = block.slice(0, block.indexOf("\n"));
  const room = Math.max(2 * OPENING_TOKENS, DIGEST_TOKENS - estimateTokens(tag + note));
  const blocks = outline(body);
  const isListed = ({ level }: MarkdownBlock): boolean => level > 0 && level <= DEEPEST_HEADING;
  const sections = listHeadings(blocks.filter(isListed), room - OPENING_TOKENS);
  const lines = blocks.flatMap((one) => (isListed(one) ? [] : one.lines));
  const isCode = markCode(lines);
  const opening = clip(
    lines.filter((line, at) => !isCode[at] && line.trim()).join("\n"),
    room - estimateTokens(sections),
  );
  return [tag, note, opening, sections && `Sections: ${sections}`, "</skill>"].filter(Boolean).join("\n");
}

/** In characters. A shorter body could be in the system prompt by chance. */
const LEAST_PRELOADED = 80;

interface Shortening {
  /** The session's invocations, of which a summary may quote the compacted ones. */
  invoked: Invocation[];
  systemPrompt: string;
  /** Gives the block itself for a skill that is to be sent whole. */
  digest(invocation: Invocation): string;
}

export const skillGivenAbove = (name: string): string => `[Use the skill ${name}, given above.]`;

/** Edits the request's own copies in place: given new objects, the new host would rewrite its system messages. */
export function shortenSkills(messages: AgentMessage[], { invoked, systemPrompt, digest }: Shortening): void {
  function firstForm(invocation: Invocation): string {
    const { name, body } = invocation;
    const isPreloaded = body.length >= LEAST_PRELOADED && systemPrompt.includes(body);
    return isPreloaded ? `[Use the skill ${name}, given in the system prompt.]` : digest(invocation);
  }
  function send(message: AgentMessage, { block }: Invocation, text: string): void {
    if (text !== block) Object.assign(message, replaceBlock(message, block, text));
  }

  const summary = messages.find(({ role }) => role === "compactionSummary");
  for (const invocation of invoked) {
    if (summary && invocation.timestamp <= summary.timestamp) send(summary, invocation, firstForm(invocation));
  }
  const latest = new Map<string, string>();
  for (const [message, invocation] of invocationsIn(messages)) {
    const { name, block } = invocation;
    send(message, invocation, latest.get(name) === block ? skillGivenAbove(name) : firstForm(invocation));
    latest.set(name, block);
  }
}

const SKILL_TOOL = "get_skill_detail";

/**
 * Adds the tool at the start of `common`, so that a user's list of names keeps it and `-get_skill_detail` still removes
 * it.
 */
export function withSkillTool(tools: Settings["tools"]): Settings["tools"] {
  return { ...tools, common: { ...tools.common, value: [SKILL_TOOL, ...tools.common.value] } };
}

const parameters = Type.Object({ name: Type.String() });
/** Spelling is compared on this much of a name. */
const NAME_LENGTH = 200;

interface SkillFile {
  name: string;
  path: string;
}

export function listSkills(pi: ExtensionAPI): SkillFile[] {
  return pi
    .getCommands()
    .filter(({ source }) => source === "skill")
    .map(({ name, sourceInfo }) => ({ name: name.slice("skill:".length), path: sourceInfo.path }));
}

/** The form in which pi itself sends a skill that the user invokes. */
export const skillBlock = (name: string, path: string, folder: string, body: string): string =>
  `<skill name="${name}" location="${path}">\nReferences are relative to ${folder}.\n\n${body}\n</skill>`;

export function loadSkill({ name, path }: SkillFile): { block: string; isUserOnly: boolean } {
  const { frontmatter, body } = parseFrontmatter(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  const block = skillBlock(name, path, dirname(path), body.trim());
  return { block, isUserOnly: frontmatter["disable-model-invocation"] === true };
}

const load = async (skill: SkillFile): Promise<ReturnType<typeof loadSkill>> => loadSkill(skill);

/** The file as it is now or, if it is gone, the text that the user invoked. */
export async function readSkill(asked: string, skills: SkillFile[], invoked: Invocation[]): Promise<string> {
  const wanted = asked.trim().replace(/^\/?skill:/, "");
  const names = [...new Set([...skills, ...invoked].map(({ name }) => name))];
  const name = names.includes(wanted) ? wanted : names.find((one) => one.toLowerCase() === wanted.toLowerCase());
  const skill = skills.find((one) => one.name === name);
  const stored = invoked.findLast((one) => one.name === name);
  if (stored) return skill ? (await load(skill).catch(() => stored)).block : stored.block;
  if (skill) {
    const { block, isUserOnly } = await load(skill);
    if (isUserOnly) throw new Error(`Only the user may invoke it, with /skill:${skill.name}.`);
    return block;
  }
  const loaded = await Promise.all(skills.map((one) => load(one).catch(() => undefined)));
  const open = [...skills.filter((_, index) => loaded[index]?.isUserOnly === false), ...invoked].map((one) => one.name);
  const closest = nearest(wanted.slice(0, NAME_LENGTH), open);
  throw new Error(`No such skill.${closest ? ` The nearest is ${closest}.` : ""}`);
}

function createSkillTool(
  trunk: ExtensionAPI,
  invoked: (ctx: ExtensionContext) => Invocation[],
): ToolDefinition<typeof parameters, undefined> {
  return {
    name: SKILL_TOOL,
    label: "Skill",
    description: "Load a skill's full text.",
    parameters,
    async execute(_id, { name }, _signal, _onUpdate, ctx) {
      const text = await readSkill(name, listSkills(trunk), invoked(ctx));
      return { content: [{ type: "text", text }], details: undefined };
    },
  };
}

export const TRUNK_DIGEST_NOTE =
  "[Only a digest. Workers get it whole (unless fresh). To follow it yourself, call get_skill_detail.]";

/** The note that heads a digest, or nothing if this session gets skills whole. */
function chooseNote(tools: string[], isWorker: boolean, digestEverywhere: boolean): string | undefined {
  if (!tools.includes(SKILL_TOOL)) return undefined;
  if (digestEverywhere) return "[Only a digest. Call get_skill_detail before you follow it.]";
  return !isWorker && onlyDelegates(tools) ? TRUNK_DIGEST_NOTE : undefined;
}

export function serveSkills(pi: ExtensionAPI, scope: Scope): Stage {
  const { trunkPi, round } = scope;
  let isOffered = false;
  function offerTool(_event: unknown, ctx: ExtensionContext): undefined {
    if (isOffered || !scope.settings(ctx).skills || listSkills(trunkPi).length === 0) return;
    isOffered = true;
    // Under an allow-list, registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    pi.registerTool(createSkillTool(trunkPi, (own) => invokedOn((round?.trunk ?? own).sessionManager)));
    pi.setActiveTools([...new Set([...active, SKILL_TOOL])]);
  }
  pi.on("session_start", offerTool);
  // Skills that extensions supply arrive after `session_start`, but before the first prompt.
  pi.on("input", offerTool);

  const digests = new Map<string, { note: string; text: string }>();
  function digest(invocation: Invocation, note: string | undefined): string {
    const { block } = invocation;
    if (!note) return block;
    let known = digests.get(block);
    if (known?.note !== note) {
      known = { note, text: isLong(invocation) ? digestOf(invocation, note) : block };
      digests.set(block, known);
    }
    return known.text;
  }

  return {
    history(messages, ctx) {
      const { skills, skillDigestsEverywhere } = scope.settings(ctx);
      const invoked = invokedOn(ctx.sessionManager);
      // The old host may not have stored the newest message yet.
      const news = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
      if (!skills || (invoked.length === 0 && invocationsIn(news).length === 0)) return undefined;
      const note = chooseNote(scope.usable(pi.getActiveTools(), ctx), round !== undefined, skillDigestsEverywhere);
      shortenSkills(messages, { invoked, systemPrompt: ctx.getSystemPrompt(), digest: (one) => digest(one, note) });
      return undefined;
    },
  };
}

/** The share of a worker's inherited context that skills may fill. */
const SKILL_SHARE = 0.75;

interface Handover {
  skills: Message[];
  /** The history, with pointers to `skills`. */
  rest: AgentMessage[];
  /** The tokens left for it. */
  room: number;
}

/** Stands for a skill that there is no room to repeat. */
export const skillLeftOut = (name: string): string => `[Skill in use, to load again: ${name}]`;

/**
 * Takes out the latest text of each skill, unless it is part of `task`. In a message of its own it is never cut with
 * the user's message, and outlasts the worker's compactions.
 */
export function handOverSkills(history: AgentMessage[], invoked: Invocation[], task: string, room: number): Handover {
  const newestFirst = invoked
    .toReversed()
    .filter(({ name, block }, at, all) => all.findIndex((one) => one.name === name) === at && !task.includes(block));
  const moved = new Set<string>();
  const skills: Message[] = [];
  let used = 0;
  for (const invocation of newestFirst) {
    const { name, block } = invocation;
    const fits = used + estimateTokens(block) <= room * SKILL_SHARE;
    const note = invocation.isLoaded
      ? `The main session loaded this skill (${name}). Follow it where it bears on your task.`
      : "The user invoked this skill. Follow it where it bears on your task.";
    const content = fits ? `${block}\n\n${note}` : skillLeftOut(name);
    if (fits) moved.add(name);
    used += estimateTokens(content);
    skills.unshift({ role: "user", content, timestamp: 0 });
  }
  const point = (message: AgentMessage, { name, block }: Invocation): AgentMessage =>
    moved.has(name) ? replaceBlock(message, block, skillGivenAbove(name)) : message;
  const rest = history.map((message) => {
    if (message.role === "compactionSummary") return invoked.reduce(point, message);
    const invocation = invocationIn(message);
    return invocation ? point(message, invocation) : message;
  });
  return { skills, rest, room: room - used };
}
