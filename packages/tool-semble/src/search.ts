// One call of `semble_search`: a lookup if the query names or quotes code, and else the engine's ranking.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { attempt } from "./engines/embedded/corpus.ts";
import { CodeIndex } from "./engines/embedded/index/code-index.ts";
import { stem, termsOf } from "./engines/embedded/index/terms.ts";
import { isScript } from "./engines/embedded/languages.ts";
import { createPause, listScope } from "./engines/embedded/scope.ts";
import type { Content, Engine, Hit, SearchRequest } from "./engines/engine.ts";
import { isSecret } from "./engines/secrets.ts";
import { type Answer, formatHits, formatLookup } from "./format.ts";
import { type Lookup, lookUp } from "./lookup/lookup.ts";
import { parseQuestion, type Question } from "./lookup/question.ts";
import { DEFAULT_TOP_K } from "./settings.ts";

/** Templates and settings use names too. */
const LOOKUP_CONTENT: Content = "all";

type Call = Omit<SearchRequest, "content"> & { content?: Content };

/**
 * The semble CLI skips scripts that have no extension, so we search those. The best chunk counts if it has most of the
 * query's words.
 */
async function searchScripts({ scope, query, signal }: SearchRequest, maxMegabytes: number): Promise<Hit[]> {
  const pause = createPause(signal, () => {});
  const index = new CodeIndex();
  const listing = await listScope(scope, isScript, maxMegabytes, new Map(), pause).catch(() => undefined);
  for (const file of listing?.files.keys() ?? []) index.set(file, attempt(() => readFileSync(file, "utf8")) ?? "");
  const terms = termsOf(query, stem);
  return index.search({ query, topK: 1, root: scope.path, accept: () => true }).filter((hit) => {
    const own = new Set(termsOf(hit.code, stem));
    return !isSecret(hit) && terms.filter((term) => own.has(term)).length > terms.length / 2;
  });
}

async function rankChunks(engine: Engine, request: SearchRequest, maxMegabytes: number): Promise<Hit[]> {
  const hits = await engine.search(request);
  const missesScripts =
    !request.scope.isFile && ["code", "all"].includes(request.content) && (await engine.usesCli?.());
  const scripts = missesScripts ? await searchScripts(request, maxMegabytes) : [];
  return [...hits.slice(0, 1), ...scripts, ...hits.slice(1)].slice(0, request.topK);
}

const overlap = (a: Hit, b: Hit): boolean => a.file === b.file && a.start <= b.end && b.start <= a.end;

/** Whether `outer` shows every line that `inner` does. */
const shows = (outer: Hit, inner: Hit): boolean =>
  overlap(outer, inner) && (inner.numbers ?? []).every((line) => outer.numbers?.includes(line));

/** Drops each definition that another one shows, as a class does its method. */
const withoutRepeats = (hits: Hit[]): Hit[] =>
  hits.filter(
    (hit, at) => !hits.some((other, place) => place !== at && shows(other, hit) && (place < at || !shows(hit, other))),
  );

/**
 * Orders definitions of one name by how their files rank. Each file's first definition comes before any file's second.
 */
function orderNamesakes(definitions: Hit[], ranked: Hit[]): Hit[] {
  const placeOf = (hit: Hit): number =>
    ranked.length * definitions.filter(({ file }) => file === hit.file).indexOf(hit) +
    (ranked.findIndex(({ file }) => file === hit.file) + 1 || ranked.length + 1);
  return definitions.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** The definitions, and then as many of the other ranked chunks as there is room for. */
function mergeHits({ findings }: Lookup, ranked: Hit[], topK: number): Hit[] {
  const definitions = withoutRepeats(findings.flatMap(({ hits }) => hits));
  const rest = ranked.filter((hit) => !definitions.some((one) => overlap(one, hit)));
  const only = findings.length === 1 ? findings[0] : undefined;
  const best = rest[0]?.file ?? "";
  // A word such as "response" more likely means the module of that name.
  const meansModule =
    only?.isWeak && basename(best).startsWith(only.subject) && !definitions.some(({ file }) => file === best);
  const isBare = only && !/\W/.test(only.subject);
  const first = [
    ...rest.splice(0, meansModule ? 1 : 0),
    ...(isBare ? orderNamesakes(definitions, ranked) : definitions),
  ];
  return [...first, ...rest.slice(0, Math.max(0, topK - first.length))];
}

/** Undefined if the engine's ranking is the whole answer. */
async function tryLookup(question: Question, call: Call, maxMegabytes: number): Promise<Lookup | undefined> {
  const request = { ...call, content: call.content ?? LOOKUP_CONTENT };
  if ("literals" in question) return lookUp(question, request, maxMegabytes);
  if (request.content !== "code" && request.content !== "all") return undefined;
  // The CLI may cope with a tree that is too large for us.
  const lookup = await lookUp(question, request, maxMegabytes).catch((error) =>
    call.signal?.aborted ? Promise.reject(error) : undefined,
  );
  const isFound = lookup?.findings.some(({ hits, uses }) => hits.length + uses.length > 0);
  return isFound || (!call.scope.isFile && lookup?.gaps.unlisted.length) ? lookup : undefined;
}

export async function search(
  engine: Engine,
  call: Call,
  cwd: string,
  maxMegabytes: number,
): Promise<{ hits: Hit[]; text: string; lookup?: Lookup; answer?: Answer }> {
  const question = parseQuestion(call.query);
  const isLiteral = question !== undefined && "literals" in question;
  const lookup = question && (await tryLookup(question, call, maxMegabytes));
  const isDefined = lookup?.findings.some(({ hits }) => hits.length > 0);
  const isRanked = !isLiteral && (!isDefined || call.topK > DEFAULT_TOP_K);
  const ranked = isRanked ? await rankChunks(engine, { ...call, content: call.content ?? "code" }, maxMegabytes) : [];
  if (!lookup) return { hits: ranked, text: formatHits(ranked, cwd) };

  const hits = mergeHits(lookup, ranked, call.topK);
  const showing = { isLiteral, content: call.content ?? LOOKUP_CONTENT, scope: call.scope };
  const answer = formatLookup(hits, lookup, showing, cwd);
  return { hits, lookup, answer, text: answer.clip(answer.whole) };
}
