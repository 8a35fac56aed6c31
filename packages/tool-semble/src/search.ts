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
import { formatHits, formatLookup } from "./format.ts";
import { type Lookup, lookUp } from "./lookup/lookup.ts";
import { parseQuestion } from "./lookup/question.ts";
import { DEFAULT_TOP_K } from "./settings.ts";

const LISTED_USES = 12;
/** For a quoted string, or in one file, the lines are what was asked for. */
const LISTED_MATCHES = 60;

type Call = Omit<SearchRequest, "content"> & { content?: Content };

/** The semble CLI knows files only by their extensions. A script's best chunk counts if it has most of the query's words. */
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

export async function search(
  engine: Engine,
  call: Call,
  cwd: string,
  maxMegabytes: number,
): Promise<{ hits: Hit[]; text: string; lookup?: Lookup }> {
  const question = parseQuestion(call.query);
  const isLiteral = question !== undefined && "literals" in question;
  const request = { ...call, content: call.content ?? "code" };
  // Templates and settings use names too.
  const content = call.content ?? "all";
  const isLookup = question && (isLiteral || request.content === "code" || request.content === "all");
  // The CLI may cope with a tree that is too large for us.
  const lookup = isLookup
    ? await lookUp(question, { ...call, content }, maxMegabytes).catch((error) =>
        isLiteral || call.signal?.aborted ? Promise.reject(error) : undefined,
      )
    : undefined;
  const definitions = lookup?.findings.flatMap(({ hits }) => hits) ?? [];
  const isRanked = !isLiteral && (definitions.length === 0 || request.topK > DEFAULT_TOP_K);
  const ranked = isRanked ? await rankChunks(engine, request, maxMegabytes) : [];
  const isUsed = lookup?.findings.some(({ uses }) => uses.length > 0);
  if (!lookup || (!isLiteral && definitions.length === 0 && !isUsed))
    return { hits: ranked, text: formatHits(ranked, cwd) };

  const own = definitions.filter(
    (hit, at) =>
      !definitions
        .slice(0, at)
        .some(
          (one) =>
            one.file === hit.file &&
            one.start <= hit.start &&
            one.end >= hit.end &&
            (one.numbers?.length ?? 0) > one.end - one.start,
        ),
  );
  const [only, second] = lookup.findings;
  // Namesakes go by the ranking of their files, if there is one, and each file has one turn first.
  const placeOf = (hit: Hit): number =>
    ranked.length * own.filter(({ file }) => file === hit.file).indexOf(hit) +
    (ranked.findIndex(({ file }) => file === hit.file) + 1 || ranked.length + 1);
  const rest = ranked.filter((hit) => !own.some((one) => overlap(one, hit)));
  // A word such as "response" more likely means the module of that name.
  const home =
    only?.isWeak &&
    !second &&
    rest[0] &&
    basename(rest[0].file).startsWith(only.subject) &&
    !own.some(({ file }) => file === rest[0]?.file)
      ? rest.splice(0, 1)
      : [];
  const isBare = !second && !/\W/.test(only?.subject ?? "");
  const first = [...home, ...(isBare ? own.toSorted((a, b) => placeOf(a) - placeOf(b)) : own)];
  const hits = [...first, ...rest.slice(0, Math.max(0, request.topK - first.length))];
  const maxListed = isLiteral || call.scope.isFile ? LISTED_MATCHES : LISTED_USES;
  return { hits, lookup, text: formatLookup(hits, lookup, { maxListed, isLiteral, content }, cwd) };
}
