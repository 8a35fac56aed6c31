// Where a definition begins and ends, by indentation and braces. `lines` have had comments and strings removed by
// mask.ts, and indexes count from 0.
import { IN_STRING } from "./mask.ts";

const TAB_WIDTH = 8;

export function indentOf(line: string): number {
  if (line[0] === IN_STRING) return Number.POSITIVE_INFINITY;
  let column = 0;
  for (const character of line) {
    if (character === "\t") column += TAB_WIDTH - (column % TAB_WIDTH);
    else if (character === " ") column++;
    else break;
  }
  return column;
}

/** For each line, the last line that closes a brace which it opens. */
function matchBraces(lines: string[]): number[] {
  const closes = lines.map((_, at) => at);
  const open: number[] = [];
  for (const [at, line] of lines.entries()) {
    for (const brace of line.match(/[{}]/g) ?? []) {
      if (brace === "{") open.push(at);
      else closes[open.pop() ?? at] = at;
    }
  }
  return closes;
}

const CLOSER = /^(?:[)\]}>]|end\b(?! *[:=]))/;
const GOES_ON = /^(?:\{|[:,] |-> |noexcept\b|where\b|rescue\b|ensure\b|extends\b|implements\b|throws\b)/;
/** A directive, a label or an access level, which stand outside the indentation. */
const OUTDENTED = /^#|^\w+:$/;
/** Its contents often stand at the margin, and are then taken as the file's own. */
const NAMESPACE = /^\s*(?:inline )?namespace\b/;

/** Gives a function that finds the last line of what begins at `first`. */
export function findEnds(lines: string[], isBraced: boolean): (first: number) => number {
  const closes = matchBraces(lines);
  return (first) => {
    const head = lines[first] ?? "";
    const own = indentOf(head);
    let end = first;
    if (head.trimStart().startsWith("#")) {
      while (lines[end]?.trimEnd().endsWith("\\")) end++;
      return end;
    }
    const followsBraces = !NAMESPACE.test(head);
    let closedAt = closes[first] ?? first;
    for (let at = first + 1; at < lines.length; at++) {
      const text = lines[at]?.trim() ?? "";
      const indent = indentOf(lines[at] ?? "");
      if (text === "" || (isBraced && indent <= own && OUTDENTED.test(text))) continue;
      const isOutside = indent < own || (indent === own && !CLOSER.test(text) && !GOES_ON.test(text));
      if (isOutside && !(followsBraces && at <= closedAt)) break;
      end = at;
      closedAt = Math.max(closedAt, closes[at] ?? at);
      // A closer at the definition's own indentation ends it even if the braces do not add up, as happens around `#if`.
      if (indent === own && /^(?:\}|end\b(?! *[:=]))/.test(text) && !/[{(,]$/.test(text.slice(1))) break;
    }
    return end;
  };
}

const PREAMBLE = /^\s*(?:\/[/*]|\*|#(?! *(?:include|define|if|else|endif|region|pragma))|--|@|\[\w|template\b)/;

/** The first line of the comments and decorators above `first`, but not above `floor`. */
export function startOf(source: string[], lines: string[], first: number, floor: number): number {
  let start = first;
  for (let at = first - 1; at >= floor && source[at]?.trim() && !source[at]?.startsWith("#!"); at--) {
    if (PREAMBLE.test(source[at] ?? "") || !lines[at]?.trim()) start = at;
    // The arguments of a decorator may take several lines.
    else if (indentOf(lines[at] ?? "") <= indentOf(lines[first] ?? "") && lines[at]?.trim() !== ")") break;
  }
  return start;
}
