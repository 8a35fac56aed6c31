// Tells a query that names code, or quotes it, from one that describes it.

export interface Name {
  /** As the query has it. */
  written: string;
  name: string;
  /** What stands before it: a class, a package or a module. */
  owners: string[];
}

/** `isGuess` means that the words could also be a description. They then count as names only if each is defined. */
export type Question = { literals: string[] } | { names: Name[]; isGuess: boolean };

const MAX_NAMES = 12;
const MAX_NAME_LENGTH = 200;
const PATH = /^[\p{L}_$][\p{L}\p{N}_$]*(?:(?:::|->|[-.#:])[\p{L}_$][\p{L}\p{N}_$]*)*[?!]?$/u;
const LOOKS_LIKE_CODE = /[_.:#$>]|\p{Ll}\p{Lu}|\p{Lu}\p{Ll}+\p{Lu}/u;
const FILLER =
  /^(?:def|class|function|func|fn|method|struct|type|interface|definitions?|defined|implementation|uses|usages?|used|callers?|calls?|called|references|who|where|is|of|to|the|and|or|all|find)$/i;

export function parseName(written: string): Name {
  const parts = written.split(/::|->|[.#:]/);
  return { written, name: parts.at(-1) ?? "", owners: parts.slice(0, -1) };
}

export function parseQuestion(query: string): Question | undefined {
  // A last question mark stays on a name, since in Ruby it may be part of it.
  const text = query
    .trim()
    .replaceAll("\r\n", "\n")
    .replace(/(?<=[^"'`\p{L}\p{N}_])\?$/u, "");
  const [, quote, quoted] = /^(["'`])(.+)\1$/s.exec(text) ?? /^(“)(.+)”$/s.exec(text) ?? [];
  if (quoted && !(quote === "`" && quoted.split(/`[\s,]+`/).every((one) => PATH.test(one)))) {
    // Several in a row may also be one text with quotes in it.
    const several = quoted.split(new RegExp(`${quote}(?:[\\s,|]+|\\s+OR\\s+)${quote}`)).filter(Boolean);
    return { literals: several.length > 1 && several.length <= MAX_NAMES ? [quoted, ...several] : [quoted] };
  }

  const all = text
    .replace(/(?<=\w)\([^()]*\)/g, "")
    .split(/[\s,|]+/)
    .map((word) => word.replace(/^["'`]|["'`]$/g, "").replace(/\(\)?$/, ""))
    .filter(Boolean);
  const words = all.length > 1 ? [...new Set(all.filter((word) => !FILLER.test(word.replace(/\?$/, ""))))] : all;
  if (
    words.length === 0 ||
    words.length > MAX_NAMES ||
    !words.every((word) => word.length <= MAX_NAME_LENGTH && PATH.test(word))
  )
    return undefined;
  const names = words.map(parseName);
  const isHyphenated = words.some((word) => /-(?!>)/.test(word));
  const isGuess =
    isHyphenated || (words.length > 1 && !/[,|]/.test(text) && !words.every((word) => LOOKS_LIKE_CODE.test(word)));
  // Plain words with filler such as "of" or "the" between them are a sentence.
  return isGuess && words.length < new Set(all).size ? undefined : { names, isGuess };
}
