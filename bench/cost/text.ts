// Text of an exact size in tokens, at about 3.7 characters a token.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** After a space, each is one token. None means anything to a router or to a search for failures. */
const WORDS =
  `id to of in on at by up key map row col end top src dir val len buf ref arg obj str num idx pos max min sum
  tag url env app out old new raw box bar tab day age job log name type node path data item text line size user`.split(
    /\s+/,
  );

const LINES_PER_DEFINITION = 25;
const DEFINITION_TOKENS = 4;

const counted = new Map<string, number>();

export function tokensOf(text: string): number {
  const tokens = counted.get(text) ?? countTokens(text);
  counted.set(text, tokens);
  return tokens;
}

export type Writer = ReturnType<typeof createWriter>;

/** The same seed gives the same texts in the same order. */
export function createWriter(seed: number) {
  let state = seed;
  function word(): string {
    state = (state * 48271) % 2147483647;
    return ` ${WORDS[state % WORDS.length]}`;
  }
  const words = (count: number): string => Array.from({ length: Math.max(count, 0) }, word).join("");

  /** A line break costs one token. Code has definitions in it, so that an outline of it has a real one's size. */
  function lines(tokens: number, wanted = Math.ceil(tokens / 10), isCode = false): string {
    const count = Math.max(Math.min(wanted, Math.floor(tokens / 2)), 1);
    let left = tokens + 1;
    return Array.from({ length: count }, (_, index) => {
      const share = Math.round(left / (count - index));
      const defines = isCode && index % LINES_PER_DEFINITION === 1 && index < count - 1 && share >= DEFINITION_TOKENS;
      left -= defines ? DEFINITION_TOKENS : share;
      return defines ? `function${word()}() {` : words(share - 1);
    }).join("\n");
  }

  return { words, lines, prose: (tokens: number): string => lines(tokens, Math.ceil(tokens / 20)).trimStart() };
}
