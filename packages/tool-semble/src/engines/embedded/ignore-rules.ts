import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { findGlobalIgnoreFile } from "../global-ignore.ts";

/** Where two disagree, the later one wins. */
const IGNORE_FILES = [".gitignore", ".ignore", ".sembleignore"];
const MAX_CACHED_MATCHERS = 2000;

interface Layer {
  /** The folder that the patterns are relative to, with a separator at its end. */
  base: string;
  matcher: Ignore;
}

/** The ignore rules in force in one folder, innermost first. */
export type Rules = Layer[];

/** Compiled patterns by their text. A matcher remembers its verdicts, which makes the next walk cheap. */
export type MatcherCache = Map<string, Ignore>;

/** What is the same for every folder of one search. */
export interface RuleSource {
  globalFile: string;
  cache: MatcherCache;
  /** For tracked files, to which git does not apply its own rules. */
  skipsGitRules?: boolean;
}

export async function ruleSourceFor(root: string, cache: MatcherCache = new Map()): Promise<RuleSource> {
  return { globalFile: await findGlobalIgnoreFile(root), cache };
}

export const withSeparator = (folder: string): string => (folder.endsWith(sep) ? folder : folder + sep);

/** A folder's path must end with a separator. */
export function isIgnored(rules: Rules, path: string): boolean {
  for (const layer of rules) {
    const { ignored, unignored } = layer.matcher.test(routeTo(path, layer));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules inside `folder`, given those around it. `has` says whether the folder holds a name. */
export function enterFolder(outer: Rules, folder: string, has: (name: string) => boolean, source: RuleSource): Rules {
  const { globalFile, cache, skipsGitRules } = source;
  const base = withSeparator(folder);
  const isRepository = has(".git");
  const inherited = isRepository ? [] : outer.map((layer) => admit(layer, base));
  const files = IGNORE_FILES.filter((name) => has(name) && !(skipsGitRules && name === ".gitignore")).map(
    (name) => base + name,
  );
  if (!skipsGitRules) {
    if (isRepository) files.unshift(excludeFile(folder));
    // Like the other ignore files, the global one also holds outside a repository.
    if (isRepository || dirname(folder) === folder) files.unshift(resolve(folder, globalFile));
  }
  if (files.length === 0) return inherited;

  const patterns = files.map(readOptional).join("\n");
  if (cache.size > MAX_CACHED_MATCHERS) cache.clear();
  const matcher = cache.get(patterns) ?? createMatcher().add(patterns);
  cache.set(patterns, matcher);
  return [{ base, matcher }, ...inherited];
}

const holdsName =
  (folder: string) =>
  (name: string): boolean =>
    existsSync(join(folder, name));

/** Whether the rules hide a file from a search of `root`, which contains it. */
export function isIgnoredUnder(root: string, file: string, source: RuleSource): boolean {
  let [path, rules] = [root, rulesAround(root, source)];
  for (const name of relative(root, file).split(sep)) {
    rules = enterFolder(rules, path, holdsName(path), source);
    path = join(path, name);
    if (isIgnored(rules, path === file ? path : path + sep)) return true;
  }
  return false;
}

/**
 * The rules that `folder` inherits from its parents, except any that would hide all of it: the caller asked for it by
 * name.
 */
export function rulesAround(folder: string, source: RuleSource): Rules {
  const parent = dirname(folder);
  if (parent === folder) return [];
  const rules = enterFolder(rulesAround(parent, source), parent, holdsName(parent), source);
  // Only a pattern that covers the whole folder matches a file of this name.
  const anyFile = join(folder, "\0");
  return isIgnored(rules, anyFile) ? rules.filter((layer) => !isIgnored([layer], anyFile)) : rules;
}

/** A matcher hides all that is under a folder it ignores, even when an inner ignore file has let that folder back in. */
function admit(layer: Layer, folder: string): Layer {
  const route = routeTo(folder, layer);
  if (!layer.matcher.test(route).ignored) return layer;
  const exception = `!/${route.replace(/[\\*?[\]]/g, "\\$&")}`;
  return { base: layer.base, matcher: createMatcher().add(layer.matcher).add(exception) };
}

function createMatcher(): Ignore {
  // git ignores case where the usual file system does. Without the second option, a name such as "..." throws.
  return ignore({ ignorecase: ["win32", "darwin"].includes(process.platform), allowRelativePaths: true });
}

function routeTo(path: string, { base }: Layer): string {
  return path.slice(base.length).replaceAll(sep, "/");
}

/** In a worktree or a submodule, `.git` is a file that points to git's folder. */
function excludeFile(repository: string): string {
  const pointer = /^gitdir: (.+)/.exec(readOptional(join(repository, ".git")));
  const gitFolder = resolve(repository, pointer?.[1] ?? ".git");
  return resolve(gitFolder, readOptional(join(gitFolder, "commondir")).trim(), "info", "exclude");
}

function readOptional(file: string): string {
  try {
    return statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : "";
  } catch {
    return "";
  }
}
