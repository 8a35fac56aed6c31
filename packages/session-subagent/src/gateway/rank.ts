// Ranks tools for a query: BM25 over their names, descriptions and parameters.
import type { Tool } from "../host/hidden-tools.ts";
import { SYNONYMS } from "./synonyms.ts";

const K1 = 1.2;
const B = 0.75;
const WEIGHTS = { name: 3, description: 1, parameters: 0.5 };
const SYNONYM_WEIGHT = 0.6;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+/gu;
const FILLER = new Set("a an and are as at be by for from in is it its mcp of on or that the this to with".split(" "));

export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !FILLER.has(word));
}

const stem = (word: string): string =>
  word.length > 3
    ? word
        .replace(/ies$/, "y")
        .replace(/(?<!s)s$/, "")
        .replace(/(?<=...)(?:ing|ed|e)$|(?<=.{5})ment$/, "")
    : word;

const GROUPS = SYNONYMS.map((group) => group.map(stem));

/** Chinese has no spaces, so each character and each pair is a term. */
function termsOf(text: string): string[] {
  const characters = (text.match(UNSPACED) ?? []).flatMap((run) =>
    [...run].flatMap((character, at, all) => (at > 0 ? [character, all[at - 1] + character] : [character])),
  );
  // "GitHub" is also one word.
  const unsplit = (text.match(/[A-Za-z]+/g) ?? []).filter((word) => /[a-z][A-Z]/.test(word));
  const words = [...wordsOf(text.replace(UNSPACED, " ")), ...unsplit.map((word) => word.toLowerCase())];
  return [...words.map(stem), ...characters];
}

/** The names, descriptions and listed values in a schema, without JSON Schema's own words. */
function textOfSchema(schema: unknown): string {
  if (typeof schema !== "object" || !schema) return "";
  const { properties = {}, description, enum: values, const: value, items, anyOf = [] } = Object(schema);
  const children = [...Object.values(Object(properties)), items, anyOf].flat();
  return [Object.keys(Object(properties)), description, values, value, children.map(textOfSchema)].flat().join(" ");
}

function countTerms({ name, description, parameters }: Tool): { counts: Map<string, number>; length: number } {
  const fields: [string, number][] = [
    [name, WEIGHTS.name],
    [description ?? "", WEIGHTS.description],
    [textOfSchema(parameters), WEIGHTS.parameters],
  ];
  const counts = new Map<string, number>();
  for (const [text, weight] of fields) {
    for (const term of termsOf(text)) counts.set(term, (counts.get(term) ?? 0) + weight);
  }
  return { counts, length: [...counts.values()].reduce((sum, count) => sum + count, 0) };
}

/** The tools that share a term, or a synonym of one, with the query, best first. */
export function rankTools(tools: Tool[], query: string): Tool[] {
  const documents = tools.map((tool) => ({ tool, score: 0, ...countTerms(tool) }));
  const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  function scoresOf(term: string, weight: number): number[] {
    const holders = documents.filter(({ counts }) => counts.has(term)).length;
    const rarity = Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
    return documents.map(({ counts, length }) => {
      const count = counts.get(term) ?? 0;
      return (weight * rarity * count) / (count + K1 * (1 - B + (B * length) / meanLength));
    });
  }
  const terms = termsOf(query);
  // "roll back" may be written as one word.
  const joined = terms.slice(1).map((term, at) => terms[at] + term);
  for (const term of new Set([...terms, ...joined])) {
    const synonyms = GROUPS.filter((group) => group.includes(term)).flat();
    const readings = [scoresOf(term, 1), ...synonyms.map((synonym) => scoresOf(synonym, SYNONYM_WEIGHT))];
    for (const [at, document] of documents.entries()) {
      document.score += Math.max(...readings.map((scores) => scores[at] ?? 0));
    }
  }
  const named = tools.filter(({ name }) => name.toLowerCase() === query.trim().toLowerCase());
  const matches = documents.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  return [...new Set([...named, ...matches.map(({ tool }) => tool)])];
}
