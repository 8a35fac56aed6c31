const SPACELESS = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const WORD = new RegExp(String.raw`[${SPACELESS}]+|(?:(?![${SPACELESS}])[\p{L}\p{M}\p{N}_]){1,100}`, "gu");
const IS_SPACELESS = new RegExp(`^[${SPACELESS}]`, "u");
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+/gu;

const PLURAL = /(?<=..[^su])s$/;
const SUFFIX = /(?<=...)(?:i[sz]ation|i[sz](?:e|ed|er|ing)|at(?:ion|e|ed|or|ing)|ment|ion|ing|ie[dr]?|e[dr]?|or|y)$/;
const DOUBLED = /(?<=..(.))\1$/;

/** Brings `parse`, `parser`, `parsed` and `parsing` together. Unlike a stemmer for prose, it also drops the -er of a doer. */
export function stem(word: string): string {
  return word.replace(PLURAL, "").replace(SUFFIX, "").replace(SUFFIX, "").replace(DOUBLED, "");
}

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** One spelling for `readFile`, `read_file` and `READ_FILE`. */
function fold(word: string): string {
  return word.replaceAll("_", "").toLowerCase();
}

/** Each item joined to the next. */
export function pairsOf(items: string[]): string[] {
  return items.slice(1).map((next, index) => items[index] + next);
}

export type Stemmer = (word: string) => string;

/** An identifier gives its parts and its whole. A script without spaces gives its characters, alone and in pairs. */
export function termsOfWord(word: string, stemmer: Stemmer): string[] {
  if (IS_SPACELESS.test(word)) {
    const characters = [...word];
    return [...characters, ...pairsOf(characters)];
  }
  const parts = word.match(PART) ?? [];
  return (parts.length > 1 ? [...parts, word] : parts).map((part) => stemmer(fold(part)));
}

export function termsOf(text: string, stemmer: Stemmer): string[] {
  return wordsOf(text).flatMap((word) => termsOfWord(word, stemmer));
}
