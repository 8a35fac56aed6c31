// Which of the user's extensions run in workers, and what the user is told of it.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";
import { REUSABLE_CHANNEL, type ReusableExtension } from "../contract.ts";
import { BUILT_IN_TOOLS } from "../host/launch.ts";
import { notify } from "../host/pi.ts";
import { findResources, type Resources } from "../host/resources.ts";
import type { Crew } from "./crew.ts";
import { isMeantBy, type NamedExtension, nameExtension } from "./extension-names.ts";

export function reusableExtensions(pi: ExtensionAPI): ReusableExtension[] {
  const reusable: ReusableExtension[] = [];
  pi.events.emit(REUSABLE_CHANNEL, reusable);
  return reusable;
}

const listOf = (extensions: NamedExtension[]): string => extensions.map(({ name }) => name).join(", ") || "none";

function announce(trunk: ExtensionContext, all: NamedExtension[], keptOut: NamedExtension[], entries: string[]): void {
  const setting = `"excludeExtensions" in ${join(getAgentDir(), "subagent.json")}`;
  for (const entry of entries.filter((entry) => !all.some((extension) => isMeantBy(entry, extension)))) {
    notify(trunk, `${setting}: ${JSON.stringify(entry)} matches none of your extensions (${listOf(all)}).`, "warning");
  }
  if (all.length === 0) return;
  const loaded = all.filter((extension) => !keptOut.includes(extension));
  const message = `Extensions loaded in each worker: ${listOf(loaded)}.\nKept out by ${setting}: ${listOf(keptOut)}.`;
  // The terminal writes the next plain notice over this one, and a loaded extension may well send one.
  notify(trunk, message, loaded.length > 0 ? "warning" : "info");
}

async function chooseResources(crew: Crew, trunk: ExtensionContext): Promise<Resources> {
  const resources = await findResources(trunk);
  const ours = reusableExtensions(crew.pi).map(({ url }) => realpathSync(fileURLToPath(url)));
  const all = resources.extensions.filter(({ path }) => !ours.includes(realpathSync(path))).map(nameExtension);
  const entries = crew.settings(trunk).excludeExtensions;
  const keptOut = all.filter((extension) => entries.some((entry) => isMeantBy(entry, extension)));
  announce(trunk, all, keptOut, entries);
  const loaded = new Set(all.filter((extension) => !keptOut.includes(extension)).map(({ path }) => path));
  return {
    ...resources,
    extensions: resources.extensions.filter(({ path }) => loaded.has(path)),
    keptOut: keptOut.map(({ path }) => path),
  };
}

/** Found at a session's first spawn, and again only if that failed. */
export function workerResources(crew: Crew, trunk: ExtensionContext): Promise<Resources> {
  crew.resources ??= chooseResources(crew, trunk).catch((error) => {
    crew.resources = undefined;
    throw error;
  });
  return crew.resources;
}

/** The tools that only a kept-out extension supplies. Where it replaces one of pi's, a worker gets pi's. */
export function toolsKeptOut(pi: ExtensionAPI, { keptOut = [] }: Resources): string[] {
  const isLost = (name: string, path: string): boolean => keptOut.includes(path) && !BUILT_IN_TOOLS.includes(name);
  return pi.getAllTools().flatMap(({ name, sourceInfo }) => (isLost(name, sourceInfo.path) ? [name] : []));
}
