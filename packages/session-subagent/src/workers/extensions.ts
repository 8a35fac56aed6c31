// Which of the user's extensions apply in workers, and the names by which `excludeExtensions` keeps one out.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type Extension,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SourceInfo,
} from "@mariozechner/pi-coding-agent";
import picomatch from "picomatch";
import type { SettingsStore } from "../config/settings.ts";
import { REUSABLE_CHANNEL, type ReusableExtension } from "../contract.ts";
import { isPisOwn, loadedExtensions } from "../host/resources.ts";
import { BUILT_IN_TOOLS } from "../host/tools.ts";

interface NamedExtension {
  path: string;
  /** The name that messages show. It also works as an entry of `excludeExtensions`. */
  name: string;
  /**
   * What an entry may match: its file and its own folders. Folders above those are left out, or `git*` would match
   * every package under `git/`.
   */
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
function rootOf(file: string, { origin, source, baseDir }: SourceInfo): string | undefined {
  const isPackage = origin === "package" && posix.basename(slashed(source)) !== posix.basename(file);
  if (isPackage && baseDir) return slashed(baseDir);
  const discovered = baseDir && `${slashed(baseDir)}/extensions/`;
  const [first, ...rest] = discovered && file.startsWith(discovered) ? file.slice(discovered.length).split("/") : [];
  if (rest.length > 0) return `${discovered}${first}`;
  return /^(.*?)(\/(src|dist))?\/index\.\w+$/.exec(file)?.[1];
}

export function nameExtension({ path, sourceInfo }: Pick<Extension, "path" | "sourceInfo">): NamedExtension {
  const file = slashed(path);
  const stem = file.replace(/\.\w+$/, "");
  const root = rootOf(file, sourceInfo);
  const folders: string[] = [];
  for (let folder = posix.dirname(file); root && folder.length >= root.length; folder = posix.dirname(folder)) {
    folders.push(folder);
    if (folder === posix.dirname(folder)) break;
  }
  const owner = root && (packageName(root) ?? posix.basename(root));
  const part = stem.replace(/(\/(src|dist|extensions?))*\/index$/, "");
  const name = [owner, part === root ? undefined : posix.basename(part)].filter(Boolean).join("/");
  const { origin, source } = sourceInfo;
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

/** The trunk's extensions that a worker borrows, and the tools that it loses with those that are kept out. */
export function chooseExtensions(
  pi: ExtensionAPI,
  settings: SettingsStore,
  trunk: ExtensionContext,
): { lent: Extension[]; lostTools: string[] } {
  const fileOf = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const ours = reusableExtensions(pi).map(({ url }) => fileOf(fileURLToPath(url)));
  const all = loadedExtensions(trunk).filter(({ resolvedPath }) => !ours.includes(fileOf(resolvedPath)));
  const entries = settings(trunk).excludeExtensions;
  const named = entries.length > 0 ? all.filter((one) => !isPisOwn(one)).map(nameExtension) : [];

  const setting = `"excludeExtensions" in ${join(getAgentDir(), "subagent.json")}`;
  const names = named.map(({ name }) => name).join(", ") || "none";
  const unmatched = entries.filter((entry) => !named.some((one) => isMeantBy(entry, one)));
  settings.tell(
    trunk,
    unmatched.map((entry) => `${setting}: ${JSON.stringify(entry)} matches none of your extensions (${names}).`),
  );

  const keptOut = named.filter((one) => entries.some((entry) => isMeantBy(entry, one))).map(({ path }) => path);
  const isKeptOut = ({ path }: Extension): boolean => keptOut.includes(path);
  const tools = all.filter(isKeptOut).flatMap((one) => [...one.tools.keys()]);
  // If an excluded extension replaces one of pi's tools, the worker gets pi's own, so that tool is not lost.
  return {
    lent: all.filter((one) => !isKeptOut(one)),
    lostTools: tools.filter((name) => !BUILT_IN_TOOLS.includes(name)),
  };
}
