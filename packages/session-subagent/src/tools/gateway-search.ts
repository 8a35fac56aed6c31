// Finds a tool for a query, by BM25 over names, descriptions and parameters, and hints at what there is to find.

import type { Tool } from "../host/tools.ts";
import { stem, termsOf, wordsOf } from "../text/words.ts";

const SYNONYMS = `
create add new make open file write insert append publish submit, get read fetch retrieve show view see download check,
list all which browse enumerate, search find look lookup query locate, update edit change modify set rename move mark,
delete remove drop trash archive destroy purge, send post notify tell share reply, run execute invoke trigger call start,
stop cancel kill abort terminate, close resolve done finish complete status, undo revert rollback restore,
upload put store save, navigate go visit open load, type fill enter input, choose select pick, log record track,
issue ticket bug task story, pr pull mr merge, diff change patch, repo repository, ci workflow pipeline build job,
log output console, error exception crash failure fail, database db sql postgres mysql sqlite, row record entry data,
message chat conversation dm, email mail inbox, meeting event appointment calendar schedule, available free busy,
doc document documentation page note wiki article, file readme attachment, folder directory dir, url link address site,
web online internet, image picture photo screenshot, user member person people account, field input element form,
spreadsheet sheet excel, k8s kubernetes kubectl cluster, js javascript, size width height resize, viewport window screen,
cost bill spend price, payment charge money pay refund, time hour duration, recent latest last history,
slow performance latency time, secret password credential token, config configuration setting, deploy release rollout`
  .split(",")
  .map((group) => group.trim().split(" "));

const K1 = 1.2;
const B = 0.75;
const WEIGHTS = { name: 3, description: 1, parameters: 0.5 };
const SYNONYM_WEIGHT = 0.6;

const GROUPS = SYNONYMS.map((group) => group.map(stem));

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
