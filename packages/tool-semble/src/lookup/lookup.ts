// Answers a name with its definitions and its uses, and a quoted string with its matches. It reads the files, and needs no index.
import { readFileSync } from "node:fs";
import { dirname, parse, relative, sep } from "node:path";
import { findWord, nameDefinedBy } from "../definitions.ts";
import { attempt, isMinified } from "../engines/embedded/corpus.ts";
import { kindOfFile } from "../engines/embedded/languages.ts";
import { isSidePath } from "../engines/embedded/ranking/paths.ts";
import { createPause, holds, listScope } from "../engines/embedded/scope.ts";
import type { Hit, SearchRequest } from "../engines/engine.ts";
import { holdsKey, isSecret } from "../engines/secrets.ts";
import { type Name, parseName, type Question } from "./question.ts";
import { type CodeSymbol, symbolsOf } from "./symbols.ts";

/** A longer class is shown as its opening and the first line of each member. */
const MAX_WHOLE_TYPE_LINES = 300;
const OPENING_LINES = 40;

export interface Place {
  file: string;
  line: number;
  text: string;
  /** For a definition, what it is a member of. */
  owner?: string;
}

export interface Finding {
  subject: string;
  hits: Hit[];
  /** The definitions of the name that are not among the hits. */
  others: Place[];
  uses: Place[];
  /** The query was `Owner.name`, and the name is defined, but not in that owner. */
  isElsewhere?: boolean;
  /** The name is an ordinary word, defined only as a member or a value, so the query may mean something else. */
  isWeak?: boolean;
  /** A later finding has the same uses. */
  isRepeated?: boolean;
}

export interface Lookup {
  findings: Finding[];
  /** How many files were too large, minified or unreadable. */
  skipped: number;
}

interface Source {
  file: string;
  /** From the root of the search. */
  path: string;
  text: string;
  lines: string[];
  symbols: CodeSymbol[];
}

/** The overloads and accessors of one name in one place. */
interface Definition {
  source: Source;
  first: CodeSymbol;
  parts: CodeSymbol[];
}

async function readSources(request: SearchRequest, needles: string[], maxMegabytes: number, isWord: boolean) {
  const { scope, content, signal, onProgress } = request;
  const pause = createPause(signal, (text) => onProgress?.(text));
  const { files, oversized } = await listScope(scope, holds(content), maxMegabytes, new Map(), pause);
  const root = scope.isFile ? dirname(scope.path) : scope.path;
  const sources: Source[] = [];
  let skipped = oversized;
  for (const file of [...files.keys()].sort()) {
    await pause(() => `Reading: ${sources.length} files match`);
    const bytes = attempt(() => readFileSync(file));
    const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
    if (!bytes) skipped++;
    if (
      !needles.some((needle) => (isWord ? findWord(text, needle) >= 0 : text.includes(needle))) ||
      (!scope.isFile && isSecret({ file, code: "" }))
    )
      continue;
    if (text.includes("\0") || isMinified(file, text)) skipped++;
    else
      sources.push({
        file,
        path: relative(root, file).replaceAll(sep, "/"),
        text,
        lines: text.split("\n"),
        symbols: [],
      });
  }
  return { sources, skipped };
}

function definitionsIn(source: Source, name: string): Definition[] {
  const byOwner = new Map<string, Definition>();
  for (const symbol of source.symbols) {
    if (symbol.name !== name) continue;
    const key = [symbol.name, symbol.kind, symbol.isLocal && symbol.line, ...symbol.owners].join();
    if (!byOwner.get(key)?.parts.push(symbol)) byOwner.set(key, { source, first: symbol, parts: [symbol] });
  }
  return [...byOwner.values()];
}

/** 2 if it is a member of what the query names, 1 if it is in such a module or package, else 0. */
function fitOf({ source, first }: Definition, { owners }: Name): number {
  const wanted = owners.at(-1);
  if (wanted === undefined || first.owners.at(-1) === wanted) return 2;
  const home = /^(?:package|namespace) ([\w.\\]+)/m.exec(source.text)?.[1];
  const places = [...first.owners, ...`${source.file}/${home ?? ""}`.split(/[\\/.]/)].map((part) => part.toLowerCase());
  return Number(places.includes(wanted.toLowerCase()));
}

/** The classes that descend from `owner`, as far as the files with the name show. */
function heirsOf(owner: string, sources: Source[]): Set<string> {
  const types = sources.flatMap(({ symbols }) =>
    symbols.filter(({ kind }) => kind === "type" || kind === "declaration"),
  );
  const heirs = new Set([owner]);
  for (const parent of heirs) {
    for (const { name, head } of types) if (findWord(head, parent) >= 0) heirs.add(name);
  }
  return heirs;
}

/** Lower is better: constructors, tests, locals, prototypes and values are only listed if there is something better. */
const weightOf = ({ source, first }: Definition): number =>
  8 * Number(first.owners.at(-1) === first.name) +
  4 * Number(isSidePath(source.path) || first.isLocal) +
  2 * Number(first.kind === "declaration") +
  Number(first.kind === "value");

function toHit({ source: { file, lines, symbols }, first, parts }: Definition): Hit {
  const [start, end] = [first.start, Math.max(...parts.map((part) => part.end))];
  const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, at) => from + at);
  const shown = parts.flatMap((part, at) => {
    const gap = range((parts[at - 1]?.end ?? part.start - 1) + 1, part.start - 1);
    const lead = gap.every((line) => !lines[line - 1]?.trim()) ? gap : [];
    if (part.kind === "function" || part.end - part.line < MAX_WHOLE_TYPE_LINES)
      return [...lead, ...range(part.start, part.end)];
    const members = symbols.filter(({ line, isLocal }) => line > part.line && line <= part.end && !isLocal);
    return [...range(part.start, part.line + OPENING_LINES), ...members.map(({ line }) => line)];
  });
  const numbers = [...new Set(shown)].sort((a, b) => a - b);
  return {
    file,
    start,
    end,
    code: numbers.map((line) => lines[line - 1]).join("\n"),
    numbers,
    owner: first.owners.join(".") || undefined,
  };
}

const placeOf = ({ file, lines }: Source, line: number): Place => ({ file, line, text: lines[line - 1] ?? "" });

function findName(wanted: Name, sources: Source[], topK: number): Finding {
  // Ruby's names may end in a mark, which a query leaves out.
  const all =
    ["", "?", "!"]
      .map((mark) => sources.flatMap((source) => definitionsIn(source, wanted.name + mark)))
      .find((found) => found.length > 0) ?? [];
  const fits = new Map(all.map((one) => [one, fitOf(one, wanted)]));
  const fitFor = (one: Definition): number => fits.get(one) ?? 0;
  const fit = Math.max(0, ...fits.values());
  const depthOf = ({ first }: Definition): number => Number(first.kind !== "type") + Number(first.owners.length > 0);
  const isHome = ({ source }: Definition): number =>
    Number(parse(source.file).name.toLowerCase() === wanted.name.toLowerCase());
  const ranked = all.toSorted(
    (a, b) => fitFor(b) - fitFor(a) || weightOf(a) - weightOf(b) || depthOf(a) - depthOf(b) || isHome(b) - isHome(a),
  );
  const [best] = ranked;
  const heirs = fit === 2 && wanted.owners.length > 0 ? heirsOf(wanted.owners.at(-1) ?? "", sources) : new Set();
  const shown = ranked
    .filter(
      (one) => best && weightOf(one) <= weightOf(best) && (fitFor(one) === fit || heirs.has(one.first.owners.at(-1))),
    )
    .slice(0, topK);

  const uses = sources.flatMap((source) => {
    const defining = new Set(all.flatMap((one) => (one.source === source ? one.parts.map(({ line }) => line) : [])));
    return source.lines.flatMap((text, at) => {
      // A definition's own line may use the name again.
      const from = defining.has(at + 1) ? findWord(text, wanted.name) + 1 : 0;
      return findWord(text, wanted.name, from) >= 0 ? placeOf(source, at + 1) : [];
    });
  });
  const others = ranked.flatMap((one) =>
    shown.includes(one)
      ? []
      : one.parts.map(({ line }) => ({ ...placeOf(one.source, line), owner: one.first.owners.join(".") })),
  );
  return {
    subject: wanted.written,
    hits: shown.map(toHit),
    others,
    uses,
    isElsewhere: all.length > 0 && fit === 0,
    isWeak:
      /^\p{Ll}+$/u.test(wanted.written) &&
      shown.every(({ first }) => first.kind === "value" || first.owners.length > 0),
  };
}

/** `A.run B.run` asks for two definitions, and for one list of what else has that name. */
function joinNamesakes(findings: Finding[]): Finding[] {
  const isListed = ({ file, line }: Place, { hits }: Finding): boolean =>
    hits.some((hit) => hit.file === file && hit.numbers?.includes(line));
  return findings.map((finding) => {
    const namesakes = findings.filter(({ subject }) => parseName(subject).name === parseName(finding.subject).name);
    const others = finding.others.filter((place) => !namesakes.some((one) => isListed(place, one)));
    return finding === namesakes.at(-1) ? { ...finding, others } : { ...finding, others: [], isRepeated: true };
  });
}

function findLiteral(literal: string, sources: Source[]): Finding {
  const uses = sources.flatMap((source) => {
    const pieces = source.text.split(literal).slice(0, -1);
    const breaksIn = (text: string): number => text.split("\n").length - 1;
    let line = 1 - breaksIn(literal);
    const lines = pieces.map((piece) => {
      line += breaksIn(literal) + breaksIn(piece);
      return line;
    });
    return [...new Set(lines)].map((one) => placeOf(source, one));
  });
  return { subject: literal, hits: [], others: [], uses };
}

/** The first text if it is found, or else the others. */
function findLiterals([whole = "", ...parts]: string[], sources: Source[]): Finding[] {
  const found = findLiteral(whole, sources);
  return found.uses.length > 0 || parts.length === 0 ? [found] : parts.map((part) => findLiteral(part, sources));
}

/** Undefined if the words turn out to name nothing, and are better ranked. */
export async function lookUp(
  question: Question,
  request: SearchRequest,
  maxMegabytes: number,
): Promise<Lookup | undefined> {
  const isLiteral = "literals" in question;
  const { sources, skipped } = await readSources(
    request,
    isLiteral ? question.literals : question.names.map(({ name }) => name),
    maxMegabytes,
    !isLiteral,
  );
  if (!isLiteral) {
    // Most queries of plain words are sentences, whose words are in every file. This test is far cheaper than outlining
    // them all.
    const seemsDefined = ({ name }: Name): boolean =>
      sources.some(({ lines }) => lines.some((line) => line.includes(name) && nameDefinedBy(line) === name));
    if (question.isGuess && !question.names.every(seemsDefined)) return undefined;
    const pause = createPause(request.signal, (text) => request.onProgress?.(text));
    for (const [done, source] of sources.entries()) {
      if (kindOfFile(source.file) === "code") source.symbols = symbolsOf(source.file, source.text);
      await pause(() => `Outlining: ${done + 1} of ${sources.length} files`);
    }
  }
  const found = isLiteral
    ? findLiterals(question.literals, sources)
    : joinNamesakes(question.names.map((name) => findName(name, sources, request.topK)));
  if (!isLiteral && question.isGuess && found.some(({ hits }) => hits.length === 0)) return undefined;

  const linesOf = new Map(sources.map(({ file, lines }) => [file, lines]));
  const isShown = (hit: Pick<Hit, "file" | "code">): boolean => request.scope.isFile || !isSecret(hit);
  const around = ({ file, line }: Place): string =>
    linesOf
      .get(file)
      ?.slice(Math.max(0, line - 2), line + 1)
      .join("\n") ?? "";
  const open = (places: Place[]): Place[] => places.filter((place) => request.scope.isFile || !holdsKey(around(place)));
  return {
    skipped,
    findings: found.map((one) => ({
      ...one,
      hits: one.hits.filter(isShown),
      others: open(one.others),
      uses: open(one.uses),
    })),
  };
}
