// Which of the user's extensions run in workers, by what names, and what the user is told of it.
import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type ResolvedResource,
} from "@mariozechner/pi-coding-agent";
import picomatch from "picomatch";
import { REUSABLE_CHANNEL, type ReusableExtension } from "../contract.ts";
import { notify } from "../host/current.ts";
import { findResources, type Resources } from "../host/resources.ts";
import { BUILT_IN_TOOLS } from "../host/tools.ts";
import type { Shared } from "./shared.ts";

interface NamedExtension {
  path: string;
  /** For messages. As an entry, it matches. */
  name: string;
  /** Its file and its own folders, but none above them: `git*` must not catch every package under `git/`. */
  aliases: string[];
}

const slashed = (path: string): string => path.replaceAll("\\", "/");

function packageName(folder: string): string | undefined {
  try {
    const { name } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8").trim());
    return typeof name === "string" ? name : undefined;
  } catch {
    return undefined;
  }
}

/** The folder that the extension came in, unless it is a lone file. */
function rootOf(file: string, { origin, source, baseDir }: ResolvedResource["metadata"]): string | undefined {
  const isPackage = origin === "package" && posix.basename(slashed(source)) !== posix.basename(file);
  if (isPackage && baseDir) return slashed(baseDir);
  const discovered = baseDir && `${slashed(baseDir)}/extensions/`;
  const [first, ...rest] = discovered && file.startsWith(discovered) ? file.slice(discovered.length).split("/") : [];
  if (rest.length > 0) return `${discovered}${first}`;
  return /^(.*?)(\/(src|dist))?\/index\.\w+$/.exec(file)?.[1];
}

export function nameExtension({ path, metadata }: ResolvedResource): NamedExtension {
  const file = slashed(path);
  const stem = file.replace(/\.\w+$/, "");
  const root = rootOf(file, metadata);
  const folders: string[] = [];
  for (let folder = posix.dirname(file); root && folder.length >= root.length; folder = posix.dirname(folder)) {
    folders.push(folder);
    if (folder === posix.dirname(folder)) break;
  }
  const owner = root && (packageName(root) ?? posix.basename(root));
  const part = stem.replace(/(\/(src|dist|extensions?))*\/index$/, "");
  const name = [owner, part === root ? undefined : posix.basename(part)].filter(Boolean).join("/");
  const { origin, source } = metadata;
  const sources = origin === "package" ? [slashed(source), source.replace(/(?<=[^:/])@[^/]*$/, "")] : [];
  return { path, name, aliases: [name, file, stem, ...folders, ...(owner ? [owner] : []), ...sources] };
}

export function isMeantBy(entry: string, { path, aliases }: NamedExtension): boolean {
  const pattern = slashed(entry.trim().replace(/^~(?=[\\/])/, homedir))
    .replace(/^(\.\.?\/)+/, "")
    .replace(/\/+$/, "")
    .toLowerCase();
  if (!pattern) return false;
  const matches = picomatch(pattern, { dot: true, nonegate: true });
  const endings = aliases.flatMap((alias) => {
    const parts = alias.toLowerCase().split("/");
    return parts.map((_, index) => parts.slice(index).join("/"));
  });
  // An entry with a slash may name any folder above the file.
  const isAbove =
    pattern.includes("/") &&
    slashed(path)
      .toLowerCase()
      .includes(`${posix.join("/", pattern)}/`);
  return isAbove || slashed(path).toLowerCase().startsWith(`${pattern}/`) || endings.some((ending) => matches(ending));
}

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
  const rest =
    keptOut.length > 0
      ? `Kept out by ${setting}: ${listOf(keptOut)}.`
      : `If one should run only once, list it under ${setting}.`;
  const message = `Extensions loaded in each worker: ${listOf(loaded)}.\n${rest}`;
  // The terminal writes the next plain notice over this one, and a loaded extension may well send one.
  notify(trunk, message, loaded.length > 0 ? "warning" : "info");
}

async function chooseResources(shared: Shared, trunk: ExtensionContext): Promise<Resources> {
  const resources = await findResources(trunk);
  const ours = reusableExtensions(shared.pi).map(({ url }) => realpathSync(fileURLToPath(url)));
  const all = resources.extensions.filter(({ path }) => !ours.includes(realpathSync(path))).map(nameExtension);
  const entries = shared.settings(trunk).excludeExtensions;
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
export function workerResources(shared: Shared, trunk: ExtensionContext): Promise<Resources> {
  shared.resources ??= chooseResources(shared, trunk).catch((error) => {
    shared.resources = undefined;
    throw error;
  });
  return shared.resources;
}

/** The tools that only a kept-out extension supplies. Where it replaces one of pi's, a worker gets pi's. */
export function toolsKeptOut(pi: ExtensionAPI, { keptOut = [] }: Resources): string[] {
  const isLost = (name: string, path: string): boolean => keptOut.includes(path) && !BUILT_IN_TOOLS.includes(name);
  return pi.getAllTools().flatMap(({ name, sourceInfo }) => (isLost(name, sourceInfo.path) ? [name] : []));
}
