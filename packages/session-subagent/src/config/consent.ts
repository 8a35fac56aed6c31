// Asks whether to trust a project, and keeps the answer.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { answerForThisRun, piHeedsTrust, storeAnswer, trustFile } from "../host/trust.ts";
import { plain } from "../text/terminal.ts";
import { projectFolders } from "./places.ts";

/** The first is chosen by an Enter that was typed ahead, so it decides nothing. */
const CHOICES = { later: "Not now", yes: "Trust this project", no: "Do not trust it, and do not ask again" };

/** A folder's name may hold a line break, or a command for the terminal. */
const show = (path: string): string => plain(path).replaceAll("\n", "␊");

const WHAT_PI_DOES = piHeedsTrust
  ? "pi keeps your answer for this folder and those in it. If you trust it, pi will also run any extensions and load any settings that it has, now or later, without asking. If you do not, pi will skip them."
  : "This pi runs a project's extensions whatever you answer. pi 1.x will go by your answer for those too, in this folder and those in it.";

/** Without the orchestrator package there is no command for it. */
export function howToTrust(pi: ExtensionAPI, ctx: ExtensionContext, folder: string): string {
  if (!pi.getCommands().some(({ name }) => name === "orchestrator"))
    return `put ${show(JSON.stringify(folder))}: true in ${show(trustFile())}`;
  return ctx.hasUI ? "run /orchestrator trust" : 'run pi -p "/orchestrator trust" here once';
}

export function describeIgnored(pi: ExtensionAPI, ctx: ExtensionContext, folder: string): string {
  const fact = `${show(folder)} is not trusted, so its settings and roles are ignored, except where they restrict.`;
  return `${fact} To trust it, ${howToTrust(pi, ctx, folder)}.`;
}

/** Takes effect in this run even if it cannot be stored. Returns a line for the user. */
export function keepAnswer(cwd: string, folder: string, isTrusted: boolean): string {
  const all = projectFolders(cwd);
  // A folder inside that the user has trusted by itself stays trusted.
  const folders = isTrusted ? all.slice(all.indexOf(folder)) : [folder];
  for (const one of folders) answerForThisRun(one, isTrusted);
  const state = `${show(folder)} is ${isTrusted ? "trusted" : "not trusted"}`;
  try {
    storeAnswer(folders, isTrusted);
  } catch (error) {
    return `${state} until pi ends, but that could not be saved: ${plain((error as Error).message)}`;
  }
  if (!isTrusted) return `${state}. Its settings and roles can only restrict.`;
  const pi = piHeedsTrust ? "From its next start, pi" : "pi 1.x";
  return `${state}, with the folders in it, so its settings and roles apply. ${pi} will also run its extensions without asking.`;
}

/** Resolves to undefined if the user puts the decision off. */
export async function askForTrust(
  ctx: ExtensionContext,
  folder: string,
  changes: string[],
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const question = [
    `Trust ${show(folder)}?`,
    "Its files in .pi/agent/ and .pi/agents/ would:",
    ...changes.map((change) => `- ${change}`),
    "",
    WHAT_PI_DOES,
  ];
  const choice = await ctx.ui.select(question.join("\n"), Object.values(CHOICES), { signal });
  return choice === CHOICES.yes ? true : choice === CHOICES.no ? false : undefined;
}
