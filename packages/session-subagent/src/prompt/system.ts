// Makes the system prompt small, and the same on every request.
import { readFileSync } from "node:fs";
import {
  type BuildSystemPromptOptions,
  type ExtensionAPI,
  type Skill,
  stripFrontmatter,
} from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../config/context.ts";
import { PROMPT_TEXT } from "../config/wording.ts";
import type { Scope } from "../history/scope.ts";
import { lazy } from "../host/lazy.ts";
import { notify } from "../host/pi.ts";
import { editPrompt, type PromptEdits } from "../host/system-prompt.ts";
import { listSkillsInMarkdown } from "./lists.ts";
import { shortenPiDocs } from "./pi-docs.ts";

const fitter = lazy(() => import("./context-files/fit.ts"));

type Tell = (notice: string) => void;

function preload(name: string, skills: Skill[], tell: Tell): string[] {
  const skill = skills.find((one) => one.name === name);
  try {
    if (!skill) throw new Error("pi has no skill of that name");
    const body = stripFrontmatter(readFileSync(skill.filePath, "utf8").replace(/^\uFEFF/, "")).trim();
    return [PROMPT_TEXT.preloaded(skill, body)];
  } catch (error) {
    tell(`context.preloadSkills: "${name}" is not preloaded: ${error instanceof Error ? error.message : error}.`);
    return [];
  }
}

export async function planEdits(
  options: BuildSystemPromptOptions,
  settings: ContextSettings,
  tell: Tell,
): Promise<PromptEdits> {
  const { contextFiles = [] } = options;
  const files = contextFiles.length > 0 ? (await fitter()).fitContextFiles(contextFiles, settings) : [];
  const shortened = files.filter(({ isDigest }) => isDigest).map(({ path }) => path);
  if (shortened.length > 0) {
    const cause = `Context files are over context.contextFileTokens (${settings.contextFileTokens})`;
    tell(`${cause}. Shortened to headings and prohibitions: ${shortened.join(", ")}`);
  }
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

export function shrinkSystemPrompt(pi: ExtensionAPI, scope: Scope): void {
  let planned: { inputs: string; edits: PromptEdits } | undefined;
  pi.on("before_agent_start", async (event, ctx) => {
    const { contextFiles, skills } = event.systemPromptOptions;
    const inputs = JSON.stringify([contextFiles, skills]);
    // Planned once, so that the user is told once, and an edit to a preloaded skill does not break the cache.
    if (planned?.inputs !== inputs) {
      const tell: Tell = (notice) => void (scope.isWorker || notify(ctx, notice, "warning"));
      planned = { inputs, edits: await planEdits(event.systemPromptOptions, scope.settings(ctx), tell) };
    }
    return editPrompt(event, planned.edits);
  });
}
