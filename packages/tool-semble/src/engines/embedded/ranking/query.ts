import { pairsOf, type Stemmer, termsOfWord, wordsOf } from "../index/terms.ts";
import type { Signals } from "./signals.ts";

export interface Query {
  terms: string[];
  /** The words that may name a definition. */
  symbols: string[];
  wantsSideFiles: boolean;
}

const LOOKS_LIKE_CODE = /.[\p{Lu}_]/u;
const ASKS_FOR_SIDE_FILES = /\b(?:tests?|specs?|examples?|benchmarks?|fixtures?|mocks?)\b/i;

export function parseQuery(text: string, stemmer: Stemmer, signals: Signals): Query {
  const words = wordsOf(text);
  const joined = signals.joinedWords ? pairsOf(words).map((pair) => pair.toLowerCase()) : [];
  const isOneSymbol = !/\s/.test(text.trim());
  return {
    terms: [...new Set([...words, ...joined].flatMap((word) => termsOfWord(word, stemmer)))],
    symbols: isOneSymbol ? words.slice(-1) : [...new Set(words.filter((word) => LOOKS_LIKE_CODE.test(word)))],
    wantsSideFiles: ASKS_FOR_SIDE_FILES.test(text),
  };
}
