// What a user would call an extension, and whether an entry of `excludeExtensions` means it.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { posix } from "node:path";
import type { ResolvedResource } from "@mariozechner/pi-coding-agent";
import picomatch from "picomatch";

export interface NamedExtension {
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
