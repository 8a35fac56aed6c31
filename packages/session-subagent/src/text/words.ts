// Words for matching: their stems, and the nearest spelling.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+/gu;
const FILLER = new Set("a an and are as at be by for from in is it its mcp of on or that the this to with".split(" "));

export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word));
}

export const stem = (word: string): string =>
  word.length > 3
    ? word
        .replace(/ies$/, "y")
        .replace(/(?<!s)s$/, "")
        .replace(/(?<=...)(?:ing|ed|e)$|(?<=.{5})ment$|(?<=.{4})ion$/, "")
    : word;

/** Chinese has no spaces, so each character and each pair is a term. */
export function termsOf(text: string): string[] {
  const characters = (text.match(UNSPACED) ?? []).flatMap((run) =>
    [...run].flatMap((character, at, all) => (at > 0 ? [character, all[at - 1] + character] : [character])),
  );
  // "GitHub" is also one word.
  const unsplit = (text.match(/[A-Za-z]+/g) ?? []).filter((word) => /[a-z][A-Z]/.test(word));
  const words = [...wordsOf(text.replace(UNSPACED, " ")), ...unsplit.map((word) => word.toLowerCase())];
  return [...words.map(stem), ...characters];
}

export function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const above = row;
    row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const swap = (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1);
      row.push(Math.min(swap, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
  }
  return row[to.length] ?? 0;
}

/** The candidate that is spelled most like `word`, letter case aside. */
export function nearest(word: string, candidates: string[]): string | undefined {
  const distanceTo = (name: string) =>
    editDistance(word.toLowerCase(), name.toLowerCase()) / Math.max(word.length, name.length);
  return candidates.map((name) => ({ name, distance: distanceTo(name) })).sort((a, b) => a.distance - b.distance)[0]
    ?.name;
}
