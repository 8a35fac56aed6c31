// Tells a query that names code, or quotes it, from one that describes it.

export interface Name {
  /** As the query has it. */
  written: string;
  name: string;
  /** What stands before it: a class, a package or a module. */
  owners: string[];
}

/** With `isGuess`, the words may as well be a description, so each of them must be defined. */
export type Question = { literal: string } | { names: Name[]; isGuess: boolean };

const MAX_NAMES = 12;
const MAX_NAME_LENGTH = 200;
const PATH = /^[\p{L}_$][\p{L}\p{N}_$]*(?:(?:::|->|[.#:])[\p{L}_$][\p{L}\p{N}_$]*)*[?!]?$/u;
const LOOKS_LIKE_CODE = /[_.:#$>]|\p{Ll}\p{Lu}|\p{Lu}\p{Ll}+\p{Lu}/u;
const FILLER =
  /^(?:def|class|function|func|fn|method|struct|type|interface|definitions?|defined|implementation|uses|usages?|used|callers?|calls?|called|references|who|where|is|of|to|the|and|find)$/i;

export function parseQuestion(query: string): Question | undefined {
  const text = query.trim();
  const [, quote, quoted] = /^(["'`])(.+)\1$/s.exec(text) ?? /^(“)(.+)”$/s.exec(text) ?? [];
  const isOneQuote = quoted && !quoted.includes(`${quote} ${quote}`);
  if (isOneQuote && !(quote === "`" && PATH.test(quoted))) return { literal: quoted };

  const all = text
    .split(/[\s,|]+/)
    .map((word) => word.replace(/^["'`]|["'`]$/g, "").replace(/\(\)?$/, ""))
    .filter(Boolean);
  const words = all.length > 1 ? [...new Set(all.filter((word) => !FILLER.test(word)))] : all;
  if (
    words.length === 0 ||
    words.length > MAX_NAMES ||
    !words.every((word) => word.length <= MAX_NAME_LENGTH && PATH.test(word))
  )
    return undefined;
  const names = words.map((written) => {
    const parts = written.split(/::|->|[.#:]/);
    return { written, name: parts.at(-1) ?? "", owners: parts.slice(0, -1) };
  });
  const isGuess = words.length > 1 && !/[,|]/.test(text) && !words.every((word) => LOOKS_LIKE_CODE.test(word));
  // With small words between them, they are a sentence.
  return isGuess && words.length < new Set(all).size ? undefined : { names, isGuess };
}
