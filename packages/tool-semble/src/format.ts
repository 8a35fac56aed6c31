// What the model reads of a search.
import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { truncateHead } from "@mariozechner/pi-coding-agent";
import type { Content, Hit, SearchRequest } from "./engines/engine.ts";
import type { Gaps } from "./lookup/files.ts";
import type { Finding, Lookup, Place } from "./lookup/lookup.ts";

const MAX_FILES = 25;
const MAX_OTHERS = 10;
const MAX_NAMED_FILES = 3;
/** Past this many, lines are counted by file. */
const LISTED_USES = 30;
/** The lines of a name with several definitions are less likely to be about the one that is meant. */
const LISTED_NAMESAKES = 12;
/** For a quoted string, or in one file, the lines are what was asked for. */
const LISTED_MATCHES = 60;
const LINE_LENGTH = 120;

type PathOf = (file: string) => string;

function pathsFrom(cwd: string): PathOf {
  // Hits have real paths, and the working folder may lie behind a symlink. Only `native` also settles letter case
  // and Windows' short names, as `locate` does.
  const base = realpathSync.native(cwd);
  return (file) => relative(base, file).replaceAll(sep, "/");
}

const ownerNote = (name: string): string => `[in ${name}]`;

function formatHit({ file, start, end, code, owner, numbers, omission }: Hit, pathOf: PathOf): string {
  const lines = code
    .trimEnd()
    .split("\n")
    .map((line, at) => `${numbers?.[at] ?? start + at}:${line}`);
  const notes = [
    owner && ownerNote(owner),
    omission ? `[${omission}]` : numbers && numbers.length <= end - start && "[Some lines are left out.]",
  ].filter(Boolean);
  return [`${pathOf(file)}:${start}-${end}`, ...notes, ...(code ? lines : [])].join("\n");
}

export const OUTPUT_CUT = "[Cut at the output limit. Lower top_k, or read the last range.]";

function joinHits(hits: Hit[], pathOf: PathOf): string {
  const { content, truncated } = truncateHead(hits.map((hit) => formatHit(hit, pathOf)).join("\n\n"));
  return truncated ? `${content}\n\n${OUTPUT_CUT}` : content;
}

export const NO_MATCH =
  "No matches. Ignored, minified and unknown files and those over 1 MB are skipped. For docs or config, set content.";

export const formatHits = (hits: Hit[], cwd: string): string =>
  hits.length === 0 ? NO_MATCH : joinHits(hits, pathsFrom(cwd));

/** An answer, whose lines of source are whole until the user's hooks have seen them. */
export interface Answer {
  whole: string;
  /** Shortens the long lines among the uses, in `whole` or in what the hooks made of it. */
  clip(text: string): string;
}

type FormatPlace = (place: Place, sought?: string) => string;

function clipLine(line: string, sought: string): string {
  const from = line.length > LINE_LENGTH ? Math.max(0, line.indexOf(sought) - LINE_LENGTH / 3) : 0;
  const shown = line.slice(from, from + LINE_LENGTH).replace(/\p{Cs}/gu, "");
  return `${from > 0 ? "…" : ""}${shown}${from + LINE_LENGTH < line.length ? "…" : ""}`;
}

const moreNote = (count: number, what: string): string => `${count} more ${what} are not listed. Give a narrower path.`;

/** Each file with its number of `places`, most first. */
function countByFile(places: Place[], pathOf: PathOf): string[] {
  const counts = new Map<string, number>();
  for (const { file } of places) counts.set(file, (counts.get(file) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([file, count]) => `${pathOf(file)} (${count})`);
}

const someOf = (items: string[], most: number): string =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");

interface Showing {
  isLiteral: boolean;
  content: Content;
  scope: SearchRequest["scope"];
}

/** Methods that a language calls for an operator, a loop, a conversion or an object's start and end. */
const CALLED_BY_LANGUAGE =
  /^(?:__\w+|constructor|initialize|method_missing|to_s|each|main|init|deinit|[tT]oString|toJSON|valueOf|[eE]quals|hashCode|GetHashCode|iterator|GetEnumerator|Dispose|drop|deref|fmt)$/;

/** Whether the matches are all that there are, and where. */
function coverageOf(
  { sought, hits, uses }: Finding,
  gaps: Gaps,
  { isLiteral, content, scope }: Showing,
  pathOf: PathOf,
): string {
  const named = (files: string[]): string => someOf(files.map(pathOf), MAX_NAMED_FILES);
  const isUnnamed = hits.some(({ owner }) => owner) && uses.every(({ isProse }) => isProse);
  const doubts = [
    gaps.unlisted.length > 0 && `not counting those in ${named(gaps.unlisted)}`,
    gaps.unread.length > 0 && `skipped ${named(gaps.unread)}`,
    gaps.withheld > 0 && `skipped ${gaps.withheld} secret or hidden files`,
    !isLiteral &&
      (isUnnamed || CALLED_BY_LANGUAGE.test(sought)) &&
      "the language or a framework may use it without naming it",
  ].filter(Boolean);
  const path = pathOf(scope.path);
  const where = scope.isFile ? ` in ${path}` : (content === "all" ? "" : ` in ${content}`) + (path && ` under ${path}`);
  return doubts.length > 0 ? `${where}; ${doubts.join("; ")}` : `, complete${where}`;
}

function listUses(
  finding: Finding,
  shown: Hit[],
  coverage: string,
  showing: Showing,
  pathOf: PathOf,
  formatPlace: FormatPlace,
): string[] {
  const { sought, uses, meanings, isPinned } = finding;
  const wantsLines = showing.isLiteral || showing.scope.isFile;
  const fresh = uses.filter(({ file, line }) => !shown.some((hit) => hit.file === file && hit.numbers?.includes(line)));
  const [code, prose] = [fresh.filter(({ isProse }) => !isProse), fresh.filter(({ isProse }) => isProse)];
  const [places, counted] = wantsLines ? [[...code, ...prose], []] : [code, prose];
  const mostForName = meanings <= 1 ? LISTED_USES : isPinned ? 0 : LISTED_NAMESAKES;
  const isListed = places.length <= (wantsLines ? LISTED_MATCHES : mostForName);
  const title = showing.isLiteral ? JSON.stringify(sought) : `the name ${sought}`;
  const shared = isPinned && meanings > 1 ? ` (it has ${meanings} definitions)` : "";
  const above = fresh.length < uses.length ? `; ${uses.length - fresh.length} shown above` : "";
  return [
    `Matches of ${title}${shared}: ${uses.length}${coverage}${above}`,
    ...(isListed
      ? places.map((place) => formatPlace(place, sought))
      : [`By file (give one as path for its lines): ${someOf(countByFile(places, pathOf), MAX_FILES)}`]),
    ...(counted.length > 0 ? [`In comments and docs: ${someOf(countByFile(counted, pathOf), MAX_NAMED_FILES)}`] : []),
  ];
}

function listDefinitions(
  { subject, hits, others, isElsewhere, isPinned }: Finding,
  path: string,
  formatPlace: FormatPlace,
): string[] {
  if (isPinned) return [];
  return [
    ...(hits.length === 0 ? [`No definition of ${subject} was found${path && ` in ${path}`}.`] : []),
    ...(isElsewhere
      ? [`${subject} was not found as written. It may be inherited: those above have its last name.`]
      : []),
    ...(others.length > 0 ? ["Also defined:", ...others.slice(0, MAX_OTHERS).map((place) => formatPlace(place))] : []),
    ...(others.length > MAX_OTHERS ? [moreNote(others.length - MAX_OTHERS, "definitions")] : []),
  ];
}

/** `hits` are the definitions, and perhaps ranked chunks after them. */
export function formatLookup(hits: Hit[], { findings, gaps }: Lookup, showing: Showing, cwd: string): Answer {
  const pathOf = pathsFrom(cwd);
  const longLines: { label: string; sought: string }[] = [];
  const formatPlace: FormatPlace = ({ file, line, text, owner }, sought = "") => {
    const label = `${pathOf(file)}:${line}: ${owner ? `${ownerNote(owner)} ` : ""}`;
    if (text.trim().length > LINE_LENGTH) longLines.push({ label, sought });
    return label + text.trim();
  };
  const code = joinHits(hits, pathOf);
  // A match is left to the code above only if all of that code fits in the answer.
  const shown = code.endsWith(OUTPUT_CUT) ? [] : hits;
  const parts = findings.map((finding) =>
    [
      ...(showing.isLiteral ? [] : listDefinitions(finding, pathOf(showing.scope.path), formatPlace)),
      ...(finding.isRepeated
        ? []
        : listUses(finding, shown, coverageOf(finding, gaps, showing, pathOf), showing, pathOf, formatPlace)),
    ].join("\n"),
  );

  function clip(text: string): string {
    // One line may be listed for two names, and is then clipped around each in turn.
    const pending = [...longLines];
    const lines = text.split("\n").map((line) => {
      const at = pending.findIndex(({ label }) => line.startsWith(label));
      const [long] = at < 0 ? [] : pending.splice(at, 1);
      return long ? long.label + clipLine(line.slice(long.label.length), long.sought) : line;
    });
    return lines.join("\n");
  }
  return { whole: [code, ...parts].filter(Boolean).join("\n\n"), clip };
}
