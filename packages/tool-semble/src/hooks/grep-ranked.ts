import { relative, sep } from "node:path";
import type { Engine, Hit, Target } from "../engines/engine.ts";
import { formatHits } from "../format.ts";
import { locate } from "../paths.ts";
import type { GrepCommand } from "./grep-command.ts";

const TOP_K = 5;
const TOP_K_BEFORE_FILTERS = 50;
const MAX_PATHS = 5;

const PLAIN_WORD = /^(?:\p{L}[\p{Ll}\p{Lo}\p{M}]*(?:['-]\p{Ll}+)*|\p{Lu}{2,5})$/u;
const UNSPACED_PHRASE = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]{4,}$/u;
const CODE_OPENING =
  /^(?:async|await|class|const|def|enum|export|extends|fn|from|func|function|impl|implements|import|interface|let|new|package|private|pub|public|return|static|struct|throw|trait|type|use|var|void|TODO|FIXME) /;

/** Whether a pattern reads as a description. For a name, a regular expression or code, no match is the answer. */
export function isPlainPhrase(pattern: string): boolean {
  const words = pattern.split(" ");
  if (words.length === 1) return UNSPACED_PHRASE.test(pattern);
  if (CODE_OPENING.test(pattern) && (words.length <= 3 || /\p{Lu}/u.test(pattern))) return false;
  return /[\p{Ll}\p{Lo}]/u.test(pattern) && words.every((word) => PLAIN_WORD.test(word));
}

const describeSearch = (query: string, path: string, content: string): string =>
  `semble search ${JSON.stringify(query)} ${JSON.stringify(path)}${content === "code" ? "" : ` --content ${content}`}`;

/** Ranked chunks from the files that the command names, or nothing if there are none or that cannot be promised. */
export async function rankedAnswer(
  engine: Engine,
  grep: GrepCommand,
  cwd: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [query = ""] = grep.patterns;
  if (grep.hasOtherFilters || grep.patterns.length > 1 || grep.paths.length > MAX_PATHS || !query.trim()) return;
  const scopes = await Promise.all(grep.paths.map((path) => locate(path, cwd)));
  const topK = grep.includes.length + grep.excludedFolders.length > 0 ? TOP_K_BEFORE_FILTERS : TOP_K;

  for (const content of ["code", "all"] as const) {
    const lists: Hit[][] = [];
    for (const scope of scopes) {
      const hits = await engine.search({ query, content, scope, topK, signal });
      lists.push(hits.filter(({ file }) => passesFilters(grep, scope, file)));
    }
    // Scores from separate searches do not compare, so the paths take turns.
    const inTurn = Array.from({ length: TOP_K }, (_, rank) => lists.flatMap((hits) => hits[rank] ?? [])).flat();
    const best = [...new Map(inTurn.map((hit) => [`${hit.file}:${hit.start}`, hit])).values()].slice(0, TOP_K);
    const searches = scopes.map(({ path }) => describeSearch(query, path, content));
    if (best.length > 0) return `${searches.join("\n")}\n\n${formatHits(best, cwd)}`;
  }
}

function passesFilters({ includes, excludedFolders }: GrepCommand, scope: Target, file: string): boolean {
  const folders = relative(scope.path, file).split(sep).slice(0, -1);
  if (folders.some((name) => excludedFolders.includes(name))) return false;
  return includes.length === 0 || includes.some((glob) => file.endsWith(glob.slice(1)));
}
