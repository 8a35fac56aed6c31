import { pairsOf, type Stemmer, termsOfWord, wordsOf } from "../index/terms.ts";
import type { Signals } from "./signals.ts";

export interface Query {
  terms: string[];
  /** The words that may name a definition. */
  symbols: string[];
  wantsSideFiles: boolean;
}

const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an and are as at be by do does for from how in into is it its of on or that the their this to via what when where
  which why with`.split(/\s+/),
);
const LOOKS_LIKE_CODE = /.[\p{Lu}_]/u;
const ASKS_FOR_SIDE_FILES = /\b(?:tests?|specs?|examples?|benchmarks?|fixtures?|mocks?)\b/i;

export function parseQuery(text: string, stemmer: Stemmer, signals: Signals): Query {
  const all = wordsOf(text);
  const telling = all.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const words = signals.stopWords && telling.length > 0 ? telling : all;
  const joined = signals.joinedWords ? pairsOf(words).map((pair) => pair.toLowerCase()) : [];
  const isOneSymbol = !/\s/.test(text.trim());
  return {
    terms: [...new Set([...words, ...joined].flatMap((word) => termsOfWord(word, stemmer)))],
    symbols: isOneSymbol ? all.slice(-1) : [...new Set(words.filter((word) => LOOKS_LIKE_CODE.test(word)))],
    wantsSideFiles: ASKS_FOR_SIDE_FILES.test(text),
  };
}
