// A file's definitions, each with its lines and what encloses it. It goes by shape and indentation, so it needs no grammar.
import { nameDefinedBy } from "../engines/embedded/chunking/outline.ts";
import { IN_STRING, maskedLines } from "./mask.ts";

export interface CodeSymbol {
  name: string;
  /** A `declaration` only points to a definition, or adds to one: a prototype, or Rust's `impl`. */
  kind: "type" | "function" | "value" | "declaration";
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

type Found = Pick<CodeSymbol, "name" | "kind">;

const HEAD_LENGTH = 200;
/** Deeper definitions are not followed, which keeps the time linear. */
const MAX_DEPTH = 20;

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const pattern = (source: string): RegExp => new RegExp(`^${source}`, "u");
const TYPE_WORD =
  /\b(class|struct|interface|enum|trait|module|namespace|object|protocol|record|union|extension|actor|contract|defmodule|mixin|message|mod|type|typealias|data) (?:[\w$]+(?:::|\.))*$/;
const NOT_A_NAME =
  /^(if|else|elif|for|foreach|while|switch|catch|return|try|do|new|throw|import|from|using|package|use|await|super|with|assert|typeof|sizeof|function|func|case|default|extends|implements|throws|where|require|include|print|raise|yield|goto|then|public|private|protected|finally|except|export)$/;

/** They hold at any depth, and come before the outliner's. */
const KEYWORDED: [RegExp, CodeSymbol["kind"]][] = [
  [
    pattern(String.raw`(?:class|struct) [A-Z_]{3,} (?!final\b|extends\b|implements\b)(${NAME}) ?(?::|\{|final\b|$)`),
    "type",
  ],
  [pattern(String.raw`(?:unsafe )?impl\b(?:<.*?> | )(?:.* for )?&?(?:${NAME}::)*(${NAME})`), "declaration"],
  [pattern(String.raw`(?:\w+ )?def (?:${NAME}\.)?(${NAME}[?!]?)`), "function"],
  [pattern(String.raw`(?:pub(?:\(.*?\))? )?mod (${NAME}) \{`), "type"],
  [
    pattern(String.raw`(?:[\w.]+ = )*(?:const |let |var |local )?(?:${NAME}\.)*(${NAME}) *[=:] *(?:async )?function\b`),
    "function",
  ],
  [pattern(String.raw`[^=]*[(,] ?function (${NAME}) ?\(`), "function"],
];
/** At the top of a file, or directly inside a type. */
const VALUES = [
  `# *define +(${NAME})`,
  String.raw`typedef .*?(?:\(\*|[ *])(${NAME})(?:\)\(.*|(?:\[.*\])?;)$`,
  `attr_(?:reader|writer|accessor) :(${NAME})`,
  String.raw`(?:[a-z]+(?:\(\w+\))? )*(?:const|let|val|var|static|local) (?:mut )?(${NAME}) *[:=]`,
  String.raw`(?:(?:public|private|protected|static|readonly|pub|declare|override) )*(?:${NAME}\.)*[#$]?(${NAME})[?!]? *(?::[^:]|=[^=~>])`,
  String.raw`(?!(?:return|import|using|package|use|throw|extern|from|export|local|goto|namespace|pub use|mod|pub mod)\b)(?:[\w.<>\[\]?,]+[ *&]+)+(${NAME})(?:\[.*\])? *(?:=|;|\{)`,
].map(pattern);
/** Directly inside a type, where a call cannot stand in a language with braces. */
const METHOD = pattern(String.raw`(?:@\w+ )*(?:[\w.<>\[\]?,()]+[ *&]+)*?[*#~]?(?:${NAME}\.)*(${NAME})\??(?:<.*>)? ?\(`);
/** C's, whose type may stand on the line above. */
const TOP_FUNCTION = pattern(String.raw`(?:[\w:<>,]+[ *&]+)*(?:${NAME}::)*(${NAME}) ?\(`);
/** An enum's member, a field of Go's, or a property whose brace is on the next line. */
const BARE_MEMBER = [
  String.raw`(${NAME})(?:,|$| += | +[*\[\w.]\S*(?: "")?$)`,
  `(?:public|private|protected|internal) .* (${NAME})$`,
].map(pattern);
const IMPORT = /= *(?:require|import) ?[("]/;
const CONTROL = /^(?:if|else|for|while|switch|return|throw|new|super|this)\b/;
const GROUP = /^(?:const|var|type) \($/;
const CALLS_IN_BODY = /\.(py\w?|rb|rake|exs?|lua|cr)$|^[^.]*$/i;
const C_FAMILY = /\.(c|h|cc|cpp|cxx|hh|hpp|m|mm)$/i;

function firstName(patterns: RegExp[], head: string): string | undefined {
  return patterns.map((one) => one.exec(head)?.[1]).find((name) => name && !NOT_A_NAME.test(name));
}

function recognise(head: string, indent: number, parent: Found | undefined, path: string): Found | undefined {
  if (parent?.name === "" && /^\w+(\[.*\])? (struct|interface) ?\{/.test(head))
    return { name: /\w+/.exec(head)?.[0] ?? "", kind: "type" };
  if (/^(export default|module\.exports =) (\w+\()?\{$/.test(head))
    return { name: head.startsWith("export") ? "default" : "exports", kind: "type" };
  if (IMPORT.test(head) || head === "end") return undefined;
  for (const [shape, kind] of KEYWORDED) {
    const name = shape.exec(head)?.[1];
    if (name) return { name, kind };
  }
  const outlined = nameDefinedBy(head, indent > 0);
  if (outlined) {
    const before = head.slice(0, positionOf(outlined, head));
    const after = head.slice(before.length + outlined.length);
    // In C and C#, these words may begin a function's or a variable's type.
    const isUse = C_FAMILY.test(path)
      ? /^\(|^[ *]+\w+[^:]*[=(;[]/.test(after)
      : /\.cs$/.test(path) && before.endsWith("object ");
    if (TYPE_WORD.test(before) && !isUse)
      return { name: outlined, kind: C_FAMILY.test(path) && after === ";" ? "declaration" : "type" };
    const isValue = /\b(const|let|val|var) $/.test(before) && !/=>|\bfunction\b/.test(after);
    const isKeyworded =
      /\b(fn|fun|func|function\*?|def\w*|sub|proc|macro_rules!) /.test(before) ||
      (/^ ?[=:].*=>/.test(after) && !before.includes("("));
    const mayStandHere = parent?.kind !== "function" && !isUse && !NOT_A_NAME.test(outlined);
    if (isKeyworded || mayStandHere) return { name: outlined, kind: isValue ? "value" : "function" };
  }
  if (parent?.kind === "function") return undefined;

  const isInType = parent !== undefined && parent.kind !== "value";
  const hasMethods = isInType && !CALLS_IN_BODY.test(path.replace(/.*[\\/]/, ""));
  const isFunctionTop = !parent && indent === 0 && C_FAMILY.test(path) && !head.startsWith("typedef");
  const method = isFunctionTop
    ? firstName([TOP_FUNCTION], head)
    : hasMethods && !CONTROL.test(head) && METHOD.exec(head)?.[1];
  if (method) return { name: method, kind: "function" };
  if (parent?.kind === "value") return undefined;
  const value = (hasMethods && firstName(BARE_MEMBER, head)) || firstName(VALUES, head);
  return value ? { name: value, kind: "value" } : undefined;
}

/** Where `name` stands as a word. Go's receiver may hold the same word, so it is passed over. */
function positionOf(name: string, head: string): number {
  const from = head.startsWith("func (") ? head.indexOf(")") : 0;
  return Math.max(0, findWord(head, name, from));
}

const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

/** Where `word` first stands whole in `text`, or -1. */
export function findWord(text: string, word: string, from = 0): number {
  for (let at = text.indexOf(word, from); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(at + word.length))) return at;
  }
  return -1;
}

const indentOf = (line: string): number => (line[0] === IN_STRING ? Number.POSITIVE_INFINITY : line.search(/\S/));
const CLOSER = /^(?:[)\]}>]|end\b(?! *[:=]))/;
const GOES_ON = /^(?:\{|where\b|rescue\b|ensure\b|extends\b|implements\b|throws\b)/;
/** A directive, a label or an access level, which stand outside the indentation. */
const OUTDENTED = /^#|^\w+:$/;

/** The index of the last line of what begins at `first`. */
function endOf(lines: string[], first: number, isBraced: boolean): number {
  const own = indentOf(lines[first] ?? "");
  let end = first;
  if (lines[first]?.trimStart().startsWith("#")) {
    while (lines[end]?.trimEnd().endsWith("\\")) end++;
    return end;
  }
  for (let at = first + 1; at < lines.length; at++) {
    const text = lines[at]?.trim() ?? "";
    const indent = indentOf(lines[at] ?? "");
    if (text === "" || (isBraced && indent <= own && OUTDENTED.test(text))) continue;
    if (indent < own || (indent === own && !CLOSER.test(text) && !GOES_ON.test(text))) break;
    end = at;
    if (indent === own && /^(?:\}|end\b(?! *[:=]))/.test(text) && !/[{(,]$/.test(text.slice(1))) break;
  }
  return end;
}

const PREAMBLE = /^\s*(?:\/[/*]|\*|#(?! *(?:include|define|if|else|endif|region|pragma))|--|@|\[\w|template\b)/;

/** The index of the first line of the comments and decorators above `first`, but not above `floor`. */
function startOf(source: string[], lines: string[], first: number, floor: number): number {
  let start = first;
  for (let at = first - 1; at >= floor && source[at]?.trim() && !source[at]?.startsWith("#!"); at--) {
    if (PREAMBLE.test(source[at] ?? "") || !lines[at]?.trim()) start = at;
    // The arguments of a decorator may take several lines.
    else if (indentOf(lines[at] ?? "") <= indentOf(lines[first] ?? "") && lines[at]?.trim() !== ")") break;
  }
  return start;
}

function ownerOnLine(head: string, name: string): string[] {
  const receiver = /^func \((?:\w+ )?\*?(\w+)/.exec(head)?.[1];
  const prefix = /(?:[\w$]+(?:::|[.:]))+$/.exec(head.slice(0, positionOf(name, head)))?.[0] ?? "";
  return receiver
    ? [receiver]
    : prefix.split(/[.:]+/).filter((part) => part && !/^(self|prototype|module)$/.test(part));
}

/** In the order of the file. `text` has no carriage returns. */
export function symbolsOf(path: string, text: string): CodeSymbol[] {
  const [source, lines] = [text.split("\n"), maskedLines(path, text)];
  const isBraced = !CALLS_IN_BODY.test(path.replace(/.*[\\/]/, ""));
  const symbols: CodeSymbol[] = [];
  const open: CodeSymbol[] = [];
  let [floor, parentheses, groupEnd] = [0, 0, -1];
  for (const [at, line] of lines.entries()) {
    const head = line.trim().slice(0, HEAD_LENGTH).replace(/\s+/g, " ");
    if (!head) continue;
    for (let last = open.at(-1); last && last.end <= at; last = open.at(-1)) floor = open.pop()?.end ?? floor;
    const indent = indentOf(line);
    if (GROUP.test(head)) groupEnd = endOf(lines, at, true);
    // Parameters and arguments look like fields.
    const isInList = parentheses > 0 && at > groupEnd;
    parentheses =
      /[{:;]$|^\}|=>$|\bdo\b/.test(head) && !/\($/.test(head)
        ? 0
        : Math.max(0, parentheses + head.split("(").length - head.split(")").length);
    const parent: Found | undefined = at < groupEnd && open.length === 0 ? { name: "", kind: "type" } : open.at(-1);
    // Indented code at the top is a script's, or a callback's.
    const isNested = isInList || (!parent && indent > 0 && !C_FAMILY.test(path) && !/\.py\w?$/.test(path));
    const context = isNested ? { name: "", kind: "function" as const } : parent;
    const found =
      line[0] === IN_STRING || GROUP.test(head) || open.length > MAX_DEPTH
        ? undefined
        : recognise(head, indent, context, path);
    const end = found || /^typedef (struct|enum|union)\b[^;]*$/.test(head) ? endOf(lines, at, isBraced) : at;
    const alias = head.startsWith("typedef") ? /^\} ?(\w+);/.exec(lines[end]?.trim() ?? "")?.[1] : undefined;
    const own = [
      ...(found ? [found] : []),
      ...(alias && alias !== found?.name ? [{ name: alias, kind: "type" as const }] : []),
    ].map(
      ({ name, kind }): CodeSymbol => ({
        name,
        kind:
          kind === "function" &&
          !parent &&
          C_FAMILY.test(path) &&
          /\)\s*;\s*$/.test(lines[end] ?? "") &&
          head[0] !== "#"
            ? "declaration"
            : kind,
        line: at + 1,
        start: startOf(source, lines, at, floor) + 1,
        end: end + 1,
        owners: [...open.map((one) => one.name), ...ownerOnLine(head, name)],
        isLocal: open.some((one) => one.kind === "function"),
        head,
      }),
    );
    symbols.push(...own);
    if (!own[0]) continue;
    open.push(own[0]);
    floor = at + 1;
  }
  return symbols;
}
