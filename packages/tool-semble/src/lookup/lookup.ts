// Answers a name with its definitions and its uses, and a quoted string with its matches. It reads the files, and needs no index.
import { dirname, parse, relative, sep } from "node:path";
import { findWord, nameDefinedBy } from "../definitions.ts";
import { kindOfFile } from "../engines/embedded/languages.ts";
import { isSidePath } from "../engines/embedded/ranking/paths.ts";
import { createPause } from "../engines/embedded/scope.ts";
import type { Hit, SearchRequest } from "../engines/engine.ts";
import { holdsKey } from "../engines/secrets.ts";
import { type Gaps, isNotebook, readMatching } from "./files.ts";
import { languageOf, linesWithoutProse, maskedLines } from "./mask.ts";
import type { Name, Question } from "./question.ts";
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
  /** It lies in a comment, a docstring or a document. */
  isProse?: boolean;
}

export interface Finding {
  subject: string;
  /** What `uses` hold: the last part of a name, or the quoted text. */
  sought: string;
  /** How many different things have the name. */
  meanings: number;
  /** The query was `Owner.name`, and that was found. */
  isPinned?: boolean;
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
  gaps: Gaps;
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

function findIn(file: string, text: string, name: string, from = 0): number {
  // PowerShell's names are the same in any letter case.
  if (/\.psm?1$/i.test(file)) return findWord(text.toLowerCase(), name.toLowerCase(), from);
  // A notebook keeps its code in JSON strings, where the letter of an escaped tab or line break would join the name.
  return findWord(isNotebook(file) ? text.replace(/\\[\\nt]/g, "  ") : text, name, from);
}

/** In a notebook, the quotes and backslashes of a text are escaped. */
const spellingsIn = (file: string, literal: string): string[] =>
  isNotebook(file) ? [literal, JSON.stringify(literal).slice(1, -1)] : [literal];

const withoutMark = (name: string): string => name.replace(/[?!]$/, "");

async function readSources(request: SearchRequest, question: Question, maxMegabytes: number) {
  const matches = (file: string, text: string): boolean =>
    "literals" in question
      ? question.literals.some((literal) => spellingsIn(file, literal).some((one) => text.includes(one)))
      : question.names.some(({ name }) => findIn(file, text, withoutMark(name)) >= 0);
  const { texts, gaps } = await readMatching(request, matches, maxMegabytes);
  const root = request.scope.isFile ? dirname(request.scope.path) : request.scope.path;
  const sources = [...texts].map(
    ([file, text]): Source => ({
      file,
      path: relative(root, file).replaceAll(sep, "/"),
      text,
      lines: text.split("\n"),
      symbols: [],
    }),
  );
  return { sources, gaps };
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

/** Lower is better: constructors, tests, locals, prototypes and values are only listed if there is something better. */
const weightOf = ({ source, first }: Definition): number =>
  8 * Number(first.owners.at(-1) === first.name) +
  4 * Number(isSidePath(source.path) || /(?:^|\/)(?:dist|node_modules)\//.test(source.path) || first.isLocal) +
  2 * Number(first.kind === "declaration") +
  Number(first.kind === "value");

/** One of the signatures that Python and TypeScript put before an overloaded function's only body. */
function isStub({ file, lines }: Source, { kind, start, line, end }: CodeSymbol): boolean {
  if (!/\.[cm]?tsx?$/.test(file))
    return lines.slice(start - 1, line).some((text) => /^\s*@(?:\w+\.)?overload\b/.test(text));
  const code = maskedLines("ts", lines.slice(line - 1, end).join("\n")).join("\n");
  const isClosure = /^\s*(?:export )?(?:const|let|var) /.test(code);
  return kind === "function" && !isClosure && !/\{\s*$|\{.*\},?\s*$/m.test(code);
}

const isOutlined = ({ kind, line, end }: CodeSymbol): boolean =>
  kind !== "function" && end - line >= MAX_WHOLE_TYPE_LINES;

function omissionOf(parts: CodeSymbol[], stubs: number): string | undefined {
  const large = parts.find(isOutlined);
  if (large) return `Long, so members show only their first line. Ask for ${large.name}.member.`;
  return stubs > 0 ? `${stubs} overload signatures are left out.` : undefined;
}

function toHit({ source, first, parts: all }: Definition): Hit {
  const { file, lines, symbols } = source;
  const bodies = all.filter((part) => !isStub(source, part));
  const parts = bodies.length > 0 ? bodies : all;
  const [start, end] = [first.start, Math.max(...all.map((part) => part.end))];
  const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, at) => from + at);
  const shown = parts.flatMap((part, at) => {
    const gap = range((parts[at - 1]?.end ?? part.start - 1) + 1, part.start - 1);
    const lead = gap.every((line) => !lines[line - 1]?.trim()) ? gap : [];
    if (!isOutlined(part)) return [...lead, ...range(part.start, part.end)];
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
    omission: omissionOf(parts, all.length - parts.length),
    owner: first.owners.join(".") || undefined,
  };
}

const placeOf = ({ file, lines }: Source, line: number): Place => ({ file, line, text: lines[line - 1] ?? "" });

/** A query may leave out the mark that ends a name in Ruby, or end in a question mark that is no part of the name. */
function definitionsOf(wanted: Name, sources: Source[]): Definition[] {
  const stem = withoutMark(wanted.name);
  const spellings = [...new Set([wanted.name, stem, `${stem}?`, `${stem}!`])]
    .map((name) => sources.flatMap((source) => definitionsIn(source, name)))
    .filter((found) => found.length > 0);
  return spellings.find((found) => found.some((one) => fitOf(one, wanted) === 2)) ?? spellings[0] ?? [];
}

function usesIn(source: Source, name: string, definitions: Definition[]): Place[] {
  const { file, text, lines } = source;
  if (findIn(file, text, name) < 0) return [];
  const defining = new Set(
    definitions.flatMap((one) => (one.source === source ? one.parts.map(({ line }) => line) : [])),
  );
  const kind = kindOfFile(file);
  // An HTML file may be a template.
  const isDocument = kind === "docs" && !/\.html?$/i.test(file);
  const code = kind === "code" ? linesWithoutProse(languageOf(file, text), text) : lines;
  return lines.flatMap((line, at) => {
    // A definition's own line may use the name again.
    const from = defining.has(at + 1) ? findIn(file, line, name) + 1 : 0;
    if (findIn(file, line, name, from) < 0) return [];
    return { ...placeOf(source, at + 1), isProse: isDocument || findIn(file, code[at] ?? "", name) < 0 };
  });
}

function findName(wanted: Name, sources: Source[], topK: number): Finding {
  const all = definitionsOf(wanted, sources);
  const sought = all[0]?.first.name ?? wanted.name.replace(/\?$/, "");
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
  const shown = ranked.filter((one) => best && weightOf(one) <= weightOf(best) && fitFor(one) === fit).slice(0, topK);
  const uses = sources.flatMap((source) => usesIn(source, sought, all));
  const others = ranked.flatMap((one) =>
    shown.includes(one)
      ? []
      : one.parts.map(({ line }) => ({ ...placeOf(one.source, line), owner: one.first.owners.join(".") })),
  );
  return {
    subject: wanted.written,
    sought,
    // A prototype or a constructor means the same as what it belongs to.
    meanings: all.filter(({ first }) => first.kind !== "declaration" && first.owners.at(-1) !== first.name).length,
    isPinned: wanted.owners.length > 0 && fit > 0,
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
    const namesakes = findings.filter(({ sought }) => sought === finding.sought);
    const others = finding.others.filter((place) => !namesakes.some((one) => isListed(place, one)));
    return finding === namesakes.at(-1) ? { ...finding, others } : { ...finding, others: [], isRepeated: true };
  });
}

/** The line on which each match begins. */
function linesWith(literal: string, text: string): number[] {
  const pieces = text.split(literal).slice(0, -1);
  const breaksIn = (part: string): number => part.split("\n").length - 1;
  let line = 1 - breaksIn(literal);
  return pieces.map((piece) => {
    line += breaksIn(literal) + breaksIn(piece);
    return line;
  });
}

function findLiteral(literal: string, sources: Source[]): Finding {
  const uses = sources.flatMap((source) => {
    const lines = spellingsIn(source.file, literal).flatMap((one) => linesWith(one, source.text));
    const isProse = kindOfFile(source.file) === "docs";
    return [...new Set(lines)].map((one) => ({ ...placeOf(source, one), isProse }));
  });
  return { subject: literal, sought: literal, meanings: 0, hits: [], others: [], uses };
}

/** The first text if it is found, or else the others. */
function findLiterals([whole = "", ...parts]: string[], sources: Source[]): Finding[] {
  const found = findLiteral(whole, sources);
  return found.uses.length > 0 || parts.length === 0 ? [found] : parts.map((part) => findLiteral(part, sources));
}

/** Leaves out the lines around a private key, and says where it did so. */
function withoutKeys({ findings, gaps }: Lookup, sources: Source[]): Lookup {
  const linesOf = new Map(sources.map(({ file, lines }) => [file, lines]));
  const unlisted = new Set(gaps.unlisted);
  function isOpen({ file, line }: Place): boolean {
    const around = linesOf.get(file)?.slice(Math.max(0, line - 2), line + 1) ?? [];
    if (!holdsKey(around.join("\n"))) return true;
    unlisted.add(file);
    return false;
  }
  const close = (hit: Hit): Hit =>
    holdsKey(hit.code) ? { ...hit, code: "", numbers: [], omission: "Not shown, since it seems to hold a key." } : hit;
  const open = findings.map((one) => ({
    ...one,
    hits: one.hits.map(close),
    others: one.others.filter(isOpen),
    uses: one.uses.filter(isOpen),
  }));
  return { findings: open, gaps: { ...gaps, unlisted: [...unlisted] } };
}

/** Undefined if the words turn out to name nothing, and are better ranked. */
export async function lookUp(
  question: Question,
  request: SearchRequest,
  maxMegabytes: number,
): Promise<Lookup | undefined> {
  const isLiteral = "literals" in question;
  const { sources, gaps } = await readSources(request, question, maxMegabytes);
  if (!isLiteral) {
    // Most queries of plain words are sentences, whose words are in every file. This test is far cheaper than outlining
    // them all.
    const seemsDefined = ({ name }: Name): boolean =>
      /[-?!]/.test(name) ||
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
  const lookup = { findings: found, gaps };
  return request.scope.isFile ? lookup : withoutKeys(lookup, sources);
}
