// Makes the system prompt and the list of tools small, and the same on every request.

import { readFileSync } from "node:fs";
import type { Api, Model } from "@mariozechner/pi-ai";
import {
  type BuildSystemPromptOptions,
  type ExtensionAPI,
  type ExtensionContext,
  type Skill,
  stripFrontmatter,
} from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../config/schemas.ts";
import { host } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { answeringModel, isVirtual } from "../host/models.ts";
import { editSystemText } from "../host/payload.ts";
import type { PromptEdits } from "../host/prompt.ts";
import { arrangeTools } from "../host/session.ts";
import type { Fitting } from "./context-files.ts";
import { onlyDelegates, type Scope, type Stage } from "./stage.ts";

/** Matches only pi's own lines, so that a line which an extension added below them stays. */
const PI_DOCS =
  /^Pi documentation \(read only when .*\n- Main documentation: (.+)([\\/])README\.md\n- Additional docs: \1\2docs\n- Examples: \1\2examples \(.*(?:\n- (?:When reading pi docs|When asked about: extensions|When working on pi topics|Always read pi \.md|Before implementing harness).*)+/m;

/** Keep the first two words: the orchestrator finds the end of the prompt's tool list by them. */
const piDocsLine = (folder: string): string =>
  `Pi documentation (read only if asked about pi): README.md, docs/ and examples/ in ${folder}`;

/** pi's guide to its own manual, as one line that still leads there. */
export function shortenPiDocs(prompt: string): string {
  return prompt.replace(PI_DOCS, (_all, folder: string) => piDocsLine(folder));
}

const LIST = /(?<= in tool (?:commands|calls)\.\n\n)<available_skills>\n(.*?)<\/available_skills>/s;
const SKILL =
  / {2}<skill>\n {4}<name>([^<]*)<\/name>\n {4}<description>([^<]*)<\/description>\n {4}<location>([^<]*)<\/location>\n {2}<\/skill>\n/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const decode = (text: string): string => text.replace(/&(amp|lt|gt|quot|apos);/g, (all, name) => ENTITIES[name] ?? all);

/** Skills whose paths differ only by their names share one line that gives the path. */
function toMarkdown(entries: string): string {
  const groups = new Map<string, string[]>();
  for (const match of entries.matchAll(SKILL)) {
    const [, name = "", description = "", path = ""] = match.map(decode);
    const [, folder, own, file] = /^(.*[\\/])([^\\/]+)([\\/]SKILL\.md)$/.exec(path) ?? [];
    const heading = own === name ? `At ${folder}<name>${file}:` : `At ${path}:`;
    const group = groups.get(heading) ?? [heading];
    group.push(`- ${name}: ${description.trim().replace(/\s+/g, " ")}`);
    groups.set(heading, group);
  }
  return [...groups.values()].map((lines) => lines.join("\n")).join("\n\n");
}

export function listSkillsInMarkdown(prompt: string): string {
  return prompt.replace(LIST, (xml, entries: string) => (entries.replace(SKILL, "") ? xml : toMarkdown(entries)));
}

/** It fights what we ask for: a worker should batch its looks, and a trunk that only delegates should not look at all. */
const PI_READ_RULE = "- Use read to examine files instead of cat or sed.\n";
const LOOK_AT_ONCE =
  "- Look at several places at once: several calls in a response, or one command with sed -n and grep.\n";

const fitter = lazy(() => import("./context-files.ts"));

const DELEGATING_BUDGET = 8000;
const WINDOW_SHARE = 0.25;

/**
 * Sets the token budget for context files. A session that edits or runs code gets them whole unless the user set a
 * limit. One that only delegates has a small default budget.
 */
export function fittingFor(
  settings: ContextSettings,
  model: Model<Api> | undefined,
  delegates: boolean,
): ContextSettings & Fitting {
  const room = Math.floor((model?.contextWindow || Number.POSITIVE_INFINITY) * WINDOW_SHARE);
  return {
    ...settings,
    contextFileTokens:
      settings.contextFileTokens ?? (delegates ? Math.min(room, DELEGATING_BUDGET) : Number.POSITIVE_INFINITY),
  };
}

type Tell = (notice: string) => void;

function preload(name: string, skills: Skill[], tell: Tell): string[] {
  const skill = skills.find((one) => one.name === name);
  try {
    if (!skill) throw new Error("pi has no skill of that name");
    const body = stripFrontmatter(readFileSync(skill.filePath, "utf8").replace(/^\uFEFF/, "")).trim();
    return [
      `<skill name="${skill.name}" location="${skill.filePath}">\nAlready loaded. Its paths start at ${skill.baseDir}.\n\n${body}\n</skill>`,
    ];
  } catch (error) {
    tell(`context.preloadSkills: "${name}" is not preloaded: ${error instanceof Error ? error.message : error}.`);
    return [];
  }
}

export async function planEdits(
  options: BuildSystemPromptOptions,
  settings: ContextSettings & Fitting,
  tell: Tell,
  reader = "The model gets",
): Promise<PromptEdits> {
  const { contextFiles = [] } = options;
  const files = contextFiles.length > 0 ? (await fitter()).fitContextFiles(contextFiles, settings) : [];
  const shortened = files.filter(({ isDigest }) => isDigest).map(({ path }) => path);
  if (shortened.length > 0)
    tell(
      `Context files are over ${settings.contextFileTokens} tokens. ${reader} their headings and rules: ${shortened.join(", ")}`,
    );
  const names = [...new Set(settings.preloadSkills)];
  return {
    files,
    addition: names.flatMap((name) => preload(name, options.skills ?? [], tell)).join("\n\n"),
    shorten(text) {
      const short = settings.shortPiDocs ? shortenPiDocs(text) : text;
      return settings.markdownLists ? listSkillsInMarkdown(short) : short;
    },
  };
}

/**
 * With a subscription login, Anthropic recognises pi by the wording of its system prompt, so that must not be
 * shortened.
 */
async function isAnthropicLogin(ctx: ExtensionContext): Promise<boolean> {
  const { model, modelRegistry } = ctx;
  // Whatever the model: after a switch to Claude, pi goes on sending the session's first prompt.
  if (host.isSubscription(ctx, "anthropic")) return true;
  if (!model || (model.api !== "anthropic-messages" && !isVirtual(model))) return false;
  const provider = isVirtual(model) ? "anthropic" : model.provider;
  if (host.isSubscription(ctx, provider)) return false;
  // pi also treats an API key of this form as a subscription login.
  return (await modelRegistry.getApiKeyForProvider(provider))?.includes("sk-ant-oat") ?? false;
}

export function shrinkSystemPrompt(pi: ExtensionAPI, scope: Scope): Stage {
  let planned: { inputs: string; edits: PromptEdits } | undefined;
  let keepsPiWording = false;
  return {
    async prompt(event, ctx) {
      const { contextFiles, skills } = event.systemPromptOptions;
      const settings = scope.settings(ctx);
      const usable = scope.usable(pi.getActiveTools(), ctx);
      const onlyPlans = !scope.round && onlyDelegates(usable) && settings.contextFileTokens === undefined;
      const fitting = fittingFor(settings, answeringModel(ctx), onlyPlans);
      const inputs = JSON.stringify([contextFiles, skills, fitting.contextFileTokens]);
      // Planned once, so that an edit to a preloaded skill does not break the cache.
      if (planned?.inputs !== inputs) {
        const tell: Tell = (notice) => scope.tellOnce(ctx, notice);
        const reader = onlyPlans ? "Workers get them whole, and this session gets" : undefined;
        planned = { inputs, edits: await planEdits(event.systemPromptOptions, fitting, tell, reader) };
      }
      keepsPiWording = await isAnthropicLogin(ctx);
      return host.editPrompt(event, keepsPiWording ? { ...planned.edits, shorten: String } : planned.edits);
    },
    // The new host writes its list of skills after the last hook of the prompt, since any of them may change the list.
    payload(payload, ctx) {
      if (keepsPiWording) return;
      if (scope.settings(ctx).markdownLists) editSystemText(payload, listSkillsInMarkdown);
      const usable = scope.usable(pi.getActiveTools(), ctx);
      const rule = scope.round && usable.includes("bash") ? LOOK_AT_ONCE : "";
      if (scope.round || onlyDelegates(usable)) editSystemText(payload, (text) => text.replace(PI_READ_RULE, rule));
    },
  };
}

const FIRST_TOOLS = ["read", "bash", "edit", "write"];

/**
 * pi's main tools in their usual order, then the rest sorted by code unit, so that the order is the same in every
 * locale.
 */
export function orderTools(names: string[]): string[] {
  return [
    ...FIRST_TOOLS.filter((name) => names.includes(name)),
    ...names.filter((name) => !FIRST_TOOLS.includes(name)).sort(),
  ];
}

export function fixToolOrder(pi: ExtensionAPI, scope: Scope): void {
  let undo: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    if (!scope.settings(ctx).toolOrder) return;
    undo ??= arrangeTools(ctx, (names) => (scope.isPlain(ctx) ? names : orderTools(names)));
    pi.setActiveTools(pi.getActiveTools());
  });
  pi.on("session_shutdown", () => undo?.());
}
