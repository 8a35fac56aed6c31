// What the model reads of a search.
import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { truncateHead } from "@mariozechner/pi-coding-agent";
import type { Content, Hit, SearchRequest } from "./engines/engine.ts";
import type { Finding, Lookup, Place } from "./lookup/lookup.ts";
import { parseName } from "./lookup/question.ts";

const MAX_FILES = 25;
const MAX_OTHERS = 10;
/** Up to this many, a count by file has the lines' numbers too. */
const MAX_NUMBERED = 40;
const LINE_LENGTH = 120;

type PathOf = (file: string) => string;

function pathsFrom(cwd: string): PathOf {
  // Hits have real paths, and the working folder may lie behind a symlink. Only `native` also settles letter case
  // and Windows' short names, as `locate` does.
  const base = realpathSync.native(cwd);
  return (file) => relative(base, file).replaceAll(sep, "/");
}

const ownerNote = (name: string): string => `[in ${name}]`;

function formatHit({ file, start, end, code, owner, numbers }: Hit, pathOf: PathOf): string {
  const lines = code
    .trimEnd()
    .split("\n")
    .map((line, at) => `${numbers?.[at] ?? start + at}:${line}`);
  const notes = [
    owner && ownerNote(owner),
    numbers && numbers.length <= end - start && "[Some lines are left out.]",
  ].filter(Boolean);
  return [`${pathOf(file)}:${start}-${end}`, ...notes, ...lines].join("\n");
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

function countByFile(uses: Place[], pathOf: PathOf): string[] {
  const byFile = new Map<string, number[]>();
  for (const { file, line } of uses) if (!byFile.get(file)?.push(line)) byFile.set(file, [line]);
  const lines = [...byFile]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([file, at]) => `${pathOf(file)}: ${at.length}${uses.length <= MAX_NUMBERED ? ` (${at.join(" ")})` : ""}`);
  return lines.length > MAX_FILES ? [...lines.slice(0, MAX_FILES), moreNote(lines.length - MAX_FILES, "files")] : lines;
}

interface Showing {
  /** Past this many, uses are counted by file. */
  maxListed: number;
  isLiteral: boolean;
  content: Content;
  scope: SearchRequest["scope"];
}

function formatFinding(
  { subject, hits, others, uses, isElsewhere, isRepeated }: Finding,
  skipped: number,
  { maxListed, isLiteral, content, scope }: Showing,
  pathOf: PathOf,
  formatPlace: FormatPlace,
): string {
  const name = isLiteral ? subject : parseName(subject).name;
  const isListed = uses.length <= maxListed;
  const title = isLiteral ? `Matches of ${JSON.stringify(name)}` : `Uses of the name ${name}`;
  const path = pathOf(scope.path);
  const kinds = content === "all" ? "code, docs and config" : content;
  const searched = scope.isFile ? path : kinds + (path && ` under ${path}`);
  const coverage =
    skipped > 0 ? `incomplete: ${skipped} large, minified or unreadable files were skipped` : `complete in ${searched}`;
  const listUses = (): string[] => [
    `${title}: ${uses.length}, ${coverage}${isListed ? "" : "; by file (give one as path for its lines)"}`,
    ...(isListed ? uses.map((place) => formatPlace(place, name)) : countByFile(uses, pathOf)),
  ];
  return [
    ...(!isLiteral && hits.length === 0 ? [`No definition of ${subject} was found${path && ` in ${path}`}.`] : []),
    ...(isElsewhere
      ? [`${subject} was not found as written. It may be inherited: those above have its last name.`]
      : []),
    ...(others.length > 0 ? ["Also defined:", ...others.slice(0, MAX_OTHERS).map((place) => formatPlace(place))] : []),
    ...(others.length > MAX_OTHERS ? [moreNote(others.length - MAX_OTHERS, "definitions")] : []),
    ...(isRepeated ? [] : listUses()),
  ].join("\n");
}

/** `hits` are the definitions, and perhaps ranked chunks after them. */
export function formatLookup(hits: Hit[], { findings, skipped }: Lookup, showing: Showing, cwd: string): Answer {
  const pathOf = pathsFrom(cwd);
  const longLines: { label: string; sought: string }[] = [];
  const formatPlace: FormatPlace = ({ file, line, text, owner }, sought = "") => {
    const label = `${pathOf(file)}:${line}: ${owner ? `${ownerNote(owner)} ` : ""}`;
    if (text.trim().length > LINE_LENGTH) longLines.push({ label, sought });
    return label + text.trim();
  };
  const parts = findings.map((finding) => formatFinding(finding, skipped, showing, pathOf, formatPlace));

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
  return { whole: [joinHits(hits, pathOf), ...parts].filter(Boolean).join("\n\n"), clip };
}
