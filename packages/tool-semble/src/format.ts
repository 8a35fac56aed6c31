// What the model reads of a search.
import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { truncateHead } from "@mariozechner/pi-coding-agent";
import type { Content, Hit, SearchRequest } from "./engines/engine.ts";
import type { Finding, Lookup, Place } from "./lookup/lookup.ts";
import { parseName } from "./lookup/question.ts";
import { LOOKUP, NO_MATCH, OUTPUT_CUT } from "./prompts.ts";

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

function formatHit({ file, start, end, code, owner, numbers }: Hit, pathOf: PathOf): string {
  const lines = code
    .trimEnd()
    .split("\n")
    .map((line, at) => `${numbers?.[at] ?? start + at}:${line}`);
  const notes = [owner && LOOKUP.owner(owner), numbers && numbers.length <= end - start && LOOKUP.shortened].filter(
    Boolean,
  );
  return [`${pathOf(file)}:${start}-${end}`, ...notes, ...lines].join("\n");
}

function joinHits(hits: Hit[], pathOf: PathOf): string {
  const { content, truncated } = truncateHead(hits.map((hit) => formatHit(hit, pathOf)).join("\n\n"));
  return truncated ? `${content}\n\n${OUTPUT_CUT}` : content;
}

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

function countByFile(uses: Place[], pathOf: PathOf): string[] {
  const byFile = new Map<string, number[]>();
  for (const { file, line } of uses) if (!byFile.get(file)?.push(line)) byFile.set(file, [line]);
  const lines = [...byFile]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([file, at]) => `${pathOf(file)}: ${at.length}${uses.length <= MAX_NUMBERED ? ` (${at.join(" ")})` : ""}`);
  return lines.length > MAX_FILES
    ? [...lines.slice(0, MAX_FILES), LOOKUP.more(lines.length - MAX_FILES, "files")]
    : lines;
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
  const title = isLiteral ? LOOKUP.matches(name) : LOOKUP.usesOf(name);
  const searched = scope.isFile ? pathOf(scope.path) : LOOKUP.searched(content, pathOf(scope.path));
  const listUses = (): string[] => [
    LOOKUP.uses(title, uses.length, { skipped, isListed, searched }),
    ...(isListed ? uses.map((place) => formatPlace(place, name)) : countByFile(uses, pathOf)),
  ];
  return [
    ...(!isLiteral && hits.length === 0 ? [LOOKUP.undefined(subject, pathOf(scope.path))] : []),
    ...(isElsewhere ? [LOOKUP.elsewhere(subject)] : []),
    ...(others.length > 0 ? [LOOKUP.others, ...others.slice(0, MAX_OTHERS).map((place) => formatPlace(place))] : []),
    ...(others.length > MAX_OTHERS ? [LOOKUP.more(others.length - MAX_OTHERS, "definitions")] : []),
    ...(isRepeated ? [] : listUses()),
  ].join("\n");
}

/** `hits` are the definitions, and perhaps ranked chunks after them. */
export function formatLookup(hits: Hit[], { findings, skipped }: Lookup, showing: Showing, cwd: string): Answer {
  const pathOf = pathsFrom(cwd);
  const longLines: { label: string; sought: string }[] = [];
  const formatPlace: FormatPlace = ({ file, line, text, owner }, sought = "") => {
    const label = `${pathOf(file)}:${line}: ${owner ? `${LOOKUP.owner(owner)} ` : ""}`;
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
