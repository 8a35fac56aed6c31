// Lists a file's definitions, each with its range of lines and what encloses it.
import {
  C_FAMILY,
  CALLS_IN_BODY,
  type Defined,
  HOLDS_MEMBERS,
  ownerOnLine,
  recognise,
  simplify,
} from "../definitions.ts";
import { findEnds, indentOf, startOf } from "./extent.ts";
import { IN_STRING, languageOf, maskedLines } from "./mask.ts";

export interface CodeSymbol extends Defined {
  /** The line with its name. Lines count from 1. */
  line: number;
  /** From its comments and decorators, to its last line. */
  start: number;
  end: number;
  /** What encloses it, outermost first, and then what its own line names, as in `Stack::push`. */
  owners: string[];
  /** It lies inside a function. */
  isLocal: boolean;
  /** Its first line, which for a class names its parents. */
  head: string;
}

const HEAD_LENGTH = 200;
/** Deeper definitions are not followed, which keeps the time linear. */
const MAX_DEPTH = 20;

/** Opens a group of declarations in Go. */
const GROUP = /^(?:const|var|type) \($/;

/** What a definition names besides its first name: a `typedef` on its `last` line, or Ruby's list of attributes. */
function furtherNames(head: string, last: string): Defined[] {
  const types = head.startsWith("typedef") ? /^\} ?([\w, *]+);/.exec(last)?.[1] : undefined;
  const attributes = /^attr_(?:reader|writer|accessor) (:.*)/.exec(head)?.[1];
  return (types ?? attributes)?.match(/\w+/g)?.map((name) => ({ name, kind: types ? "type" : "value" })) ?? [];
}

/** In the order of the file. `text` has no carriage returns. */
export function symbolsOf(path: string, text: string): CodeSymbol[] {
  const language = languageOf(path, text);
  const [source, lines] = [text.split("\n"), maskedLines(language, text)];
  const isBraced = !CALLS_IN_BODY.test(language);
  const endOf = findEnds(lines, isBraced);
  const symbols: CodeSymbol[] = [];
  const open: CodeSymbol[] = [];
  let [floor, parentheses, groupEnd, blockEnd] = [0, 0, -1, -1];
  let perlPackage: string[] = [];
  for (const [at, line] of lines.entries()) {
    const written = line.trim().slice(0, HEAD_LENGTH).replace(/\s+/g, " ");
    if (!written) continue;
    const head = simplify(written);
    if (/^p[lm]$/.test(language)) perlPackage = /^package ([\w:]+)/.exec(head)?.[1]?.split("::") ?? perlPackage;
    for (let last = open.at(-1); last && last.end <= at; last = open.at(-1)) floor = open.pop()?.end ?? floor;
    const indent = indentOf(line);
    if (GROUP.test(head)) groupEnd = endOf(at);
    // Parameters and arguments look like fields.
    const isInList = parentheses > 0 && at > groupEnd;
    parentheses =
      /[{:;]$|^\}|=>$|\bdo\b/.test(head) && !/\($/.test(head)
        ? 0
        : Math.max(0, parentheses + head.split("(").length - head.split(")").length);
    const parent: Defined | undefined = at < groupEnd && open.length === 0 ? { name: "", kind: "type" } : open.at(-1);
    // Indented code at the top is a script's, or a callback's.
    const isNested =
      isInList ||
      (at <= blockEnd && parent?.kind === "type") ||
      (!parent && indent > 0 && !C_FAMILY.test(language) && !language.startsWith("py"));
    const context = isNested ? { name: "", kind: "function" as const } : parent;
    const found =
      line[0] === IN_STRING || GROUP.test(head) || open.length > MAX_DEPTH
        ? undefined
        : recognise(head, indent, context, language);
    const opensBlock = !found && !isNested && isBraced && head.endsWith("{") && !HOLDS_MEMBERS.test(head);
    const enclosing = open.at(-1);
    // A type's own brace may follow a long heading, or stand alone under it.
    if (opensBlock && enclosing?.kind === "type") {
      const last = endOf(at);
      if (last < enclosing.end - 1) blockEnd = last;
    }
    const end = found || /^typedef (struct|enum|union)\b[^;]*$/.test(head) ? endOf(at) : at;
    const own = [
      ...(found ? [found] : []),
      ...furtherNames(head, lines[end]?.trim() ?? "").filter(({ name }) => name !== found?.name),
    ].map(
      ({ name, kind }): CodeSymbol => ({
        name,
        kind:
          kind === "function" &&
          !parent &&
          C_FAMILY.test(language) &&
          /\)\s*;\s*$/.test(lines[end] ?? "") &&
          head[0] !== "#"
            ? "declaration"
            : kind,
        line: at + 1,
        start: startOf(source, lines, at, floor) + 1,
        end: end + 1,
        owners: [...perlPackage, ...open.map((one) => one.name), ...ownerOnLine(head, name)],
        isLocal: open.some((one) => one.kind === "function"),
        head: written,
      }),
    );
    symbols.push(...own);
    if (!own[0]) continue;
    open.push(own[0]);
    floor = at + 1;
  }
  return symbols;
}
