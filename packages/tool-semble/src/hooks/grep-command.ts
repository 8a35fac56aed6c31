import { parseArgs } from "node:util";
import { parse, type WordPart } from "unbash";

/** A recursive search that prints each matching line once, and nothing else. */
export interface GrepCommand {
  patterns: string[];
  paths: string[];
  /** Globs of the files to search. None means all. */
  includes: string[];
  excludedFolders: string[];
  /** It also picks files in a way that ranked chunks cannot follow. */
  hasOtherFilters: boolean;
}

type Options = Record<string, { type: "boolean" | "string"; short?: string; multiple?: boolean }>;

const flag = (short?: string): Options[string] => ({ type: "boolean", ...(short && { short }) });
const list = (short?: string): Options[string] => ({ ...flag(short), type: "string", multiple: true });

// Only options that keep the output's meaning are listed. Any other (-c, -o, -l, -v, -C…) leaves the command alone.
const SHARED: Options = {
  regexp: list("e"),
  "line-number": flag("n"),
  "with-filename": flag("H"),
  "ignore-case": flag("i"),
  "word-regexp": flag("w"),
  "fixed-strings": flag("F"),
};
const GREP: Options = {
  ...SHARED,
  recursive: flag("r"),
  "dereference-recursive": flag("R"),
  "extended-regexp": flag("E"),
  "basic-regexp": flag("G"),
  "perl-regexp": flag("P"),
  "no-messages": flag("s"),
  I: flag("I"),
  include: list(),
  exclude: list(),
  "exclude-dir": list(),
};
const RG: Options = {
  ...SHARED,
  "no-line-number": flag("N"),
  "smart-case": flag("S"),
  "case-sensitive": flag("s"),
  pcre2: flag("P"),
  follow: flag("L"),
  unrestricted: flag("u"),
  hidden: flag(),
  "no-ignore": flag(),
  "no-heading": flag(),
  "no-messages": flag(),
  glob: list("g"),
  type: list("t"),
  "type-not": list("T"),
};

export function parseGrep(command: string, env: NodeJS.ProcessEnv = process.env): GrepCommand | undefined {
  try {
    const [program, ...words] = literalWords(command) ?? [];
    // A configuration file can add any option.
    if (program !== "grep" && (program !== "rg" || env.RIPGREP_CONFIG_PATH)) return;
    const args = words.filter((word) => !/^--colou?r=(never|auto)$/.test(word));
    const { values, positionals } = parseArgs({ args, options: program === "rg" ? RG : GREP, allowPositionals: true });
    if (program === "grep" && !values.recursive && !values["dereference-recursive"]) return;

    const all = (...names: string[]): string[] => names.flatMap((name) => values[name] ?? []).map(String);
    const patterns = values.regexp ? all("regexp") : positionals.splice(0, 1);
    if (patterns.length === 0 || positionals.includes("-")) return;
    const [includes, excludedFolders] = [all("include", "glob"), all("exclude-dir")];
    const isFollowed =
      includes.every((glob) => /^\*[\w.-]+$/.test(glob)) && excludedFolders.every((name) => /^[\w.-]+$/.test(name));
    const hasOtherFilters = !isFollowed || all("exclude", "type", "type-not").length > 0;
    return { patterns, paths: positionals.length ? positionals : ["."], includes, excludedFolders, hasOtherFilters };
  } catch {
    // parseArgs throws at an option that is not listed.
    return;
  }
}

/** The words of a lone command, if the shell would pass them on as they stand. */
function literalWords(source: string): string[] | undefined {
  const { commands, errors } = parse(source);
  if (errors?.length || !commands[0] || commands.length > 1) return;
  const { command, background } = commands[0];
  if (background || command.type !== "Command" || !command.name || command.prefix.length > 0) return;
  if (source.slice(command.end).trimStart().startsWith(";")) return;
  const words: string[] = [];
  for (const word of [command.name, ...command.suffix]) {
    if (word.type !== "Word") return;
    // No file's name starts with "--include=", so the shell leaves such a glob as it is.
    const keepsGlob = /^--[\w-]+=/.test(word.text);
    if (word.parts?.some((part) => !isLiteral(part) && !(keepsGlob && part.type === "Glob"))) return;
    words.push(word.value);
  }
  return words;
}

function isLiteral(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteral);
  return part.type === "Literal" || part.type === "SingleQuoted";
}
