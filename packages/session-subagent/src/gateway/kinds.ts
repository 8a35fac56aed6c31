// A short hint of what a catalogue holds, since a model does not search for what it cannot suspect.
import { wordsOf } from "./rank.ts";

const MAX_KINDS = 24;
const TOPICS = 3;
const VERBS = new Set("add create delete get list read run search set update".split(" "));

/** The distinct words, the most frequent first, whatever order they came in. */
function byFrequency(words: string[]): string[] {
  const counts = new Map<string, number>();
  for (const word of words.toSorted()) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([word]) => word);
}

/** Groups names by their first noun, most often a server's name: `github (issue, pull, request), weather`. */
export function summariseKinds(names: string[]): string {
  const nouns = names.map((name) => wordsOf(name).filter((word) => !VERBS.has(word)));
  const kinds = byFrequency(nouns.flatMap((words) => words.slice(0, 1)));
  const shown = kinds.slice(0, MAX_KINDS).map((kind) => {
    const topics = byFrequency(nouns.flatMap(([first, ...rest]) => (first === kind ? rest : [])));
    return topics.length > 0 ? `${kind} (${topics.slice(0, TOPICS).join(", ")})` : kind;
  });
  return [...shown, ...(kinds.length > MAX_KINDS ? ["…"] : [])].join(", ");
}
