// A file's definitions, each with its lines and what encloses it. It goes by shape, so it needs no grammar.
import { nameDefinedBy } from "../engines/embedded/chunking/outline.ts";
import { findEnds, indentOf, startOf } from "./extent.ts";
import { IN_STRING, languageOf, maskedLines } from "./mask.ts";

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
  String.raw`(?:(?:public|private|protected|static|readonly|pub|declare|override|export) )*(?:${NAME}\.)*[#$]?(${NAME})[?!]? *(?::[^:]|=[^=~>])`,
  String.raw`(?!(?:return|import|using|package|use|throw|extern|from|export|local|goto|namespace|pub use|mod|pub mod)\b)(?:[\w.<>\[\]?,]+[ *&]+)+(${NAME})(?:\[.*\])? *(?:=|;|\{)`,
].map(pattern);
/** Directly inside a type, where a call cannot stand in a language with braces. */
const METHOD = pattern(
  String.raw`(?:@\w+ )*(?:(?:[\w.<>\[\]?,()]|::)+[ *&]+)*?[*#~]?(?:${NAME}(?:\.|::))*(${NAME})\??(?:<.*>)? ?\(`,
);
/** C's, whose type may stand on the line above. */
const TOP_FUNCTION = pattern(String.raw`(?:[\w:<>,]+[ *&]+)*(?:${NAME}::)*(${NAME}) ?\(`);
/** An enum's member, or a property whose brace is on the next line. */
const BARE_MEMBER = [
  String.raw`(${NAME})(?:,|$| += | +[*\[\w.]\S*(?: "")?$)`,
  `(?:public|private|protected|internal) .* (${NAME})$`,
].map(pattern);
const IMPORT = /= *(?:require|import) ?[("]/;
const CONTROL = /^(?:if|else|for|while|switch|return|throw|new|super|this)\b/;
const GROUP = /^(?:const|var|type) \($/;
/** In Go, a field, a method of an interface and a line of a group all begin with their name. */
const GO_MEMBER = pattern(String.raw`(${NAME})(?:(\()|[ ,]|$)`);
const SHELL_FUNCTION = pattern(String.raw`(?:function )?([\w:-]+) ?\( ?\)`);
const OWN_FIELD = pattern(String.raw`(?:self|this)\.#?(${NAME}) *(?::[^=]+)?=[^=]`);
const CONSTRUCTOR = /^(?:__init__|constructor)$/;
/** A block inside a type that holds more members. Any other, such as Java's `static {`, holds statements. */
const HOLDS_MEMBERS = /\b(?:struct|union|enum|namespace|extern|class|interface|object|declare|impl)\b|!/;
const CALLS_IN_BODY = /^(?:py\w?|rb|rake|exs?|lua|cr)$/;
const SHELL = /^(?:(?:ba|z)?sh|bats)$/;
const C_FAMILY = /^(?:c|h|cc|cpp|cxx|hh|hpp|hxx|inl|ipp|tcc|m|mm)$/;
/** No call in these ends in a block, so `name(…) {` is a method even inside a function. */
const NO_TRAILING_BLOCKS = /^(?:[cm]?[jt]sx?|vue|svelte|java)$/;

/** What stands between a line's start and its name, and hides its shape. */
const SIMPLER: [RegExp, string][] = [
  [/@[\w.]+\((?:[^()]|\([^()]*\))*\) +/g, ""],
  [/\b(pub|private|fileprivate|internal|public)\([\w :]+\) /g, "$1 "],
  [/\bextern "" /, "extern "],
  [/\bclass (func|var) /, "static $1 "],
  [/\bcompanion object \{/, "object Companion {"],
  [/(?<=\w)<(?:[^<>]|<[^<>]*>)*>\??(?=::|\.\w)/g, ""],
];
const simplify = (head: string): string => SIMPLER.reduce((text, [shape, plain]) => text.replace(shape, plain), head);

function firstName(patterns: RegExp[], head: string): string | undefined {
  return patterns.map((one) => one.exec(head)?.[1]).find((name) => name && !NOT_A_NAME.test(name));
}

function recognise(head: string, indent: number, parent: Found | undefined, language: string): Found | undefined {
  if (parent?.name === "" && /^\w+(\[.*\])? (struct|interface) ?\{/.test(head))
    return { name: /\w+/.exec(head)?.[0] ?? "", kind: "type" };
  const [, member, call] = (language === "go" && parent?.kind === "type" && GO_MEMBER.exec(head)) || [];
  if (member) return { name: member, kind: call ? "function" : "value" };
  if (/^(export default|module\.exports =) (\w+\()?\{$/.test(head))
    return { name: head.startsWith("export") ? "default" : "exports", kind: "type" };
  const script = SHELL.test(language) ? SHELL_FUNCTION.exec(head)?.[1] : undefined;
  if (script) return { name: script, kind: "function" };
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
    const isUse = C_FAMILY.test(language)
      ? /^\(|^[ *]+\w+[^:]*[=(;[]/.test(after)
      : language === "cs" && before.endsWith("object ");
    if (TYPE_WORD.test(before) && !isUse)
      return { name: outlined, kind: C_FAMILY.test(language) && after === ";" ? "declaration" : "type" };
    const isValue = /\b(const|let|val|var) $/.test(before) && !/=>|\bfunction\b/.test(after);
    const isKeyworded =
      /\b(fn|fun|func|function\*?|def\w*|sub|proc|macro_rules!) /.test(before) ||
      (/^ ?[=:].*=>/.test(after) && !before.includes("("));
    const isMethod = NO_TRAILING_BLOCKS.test(language) && /^\([^()]*\)[^()=]*\{$/.test(after);
    const mayStandHere = (parent?.kind !== "function" || isMethod) && !isUse && !NOT_A_NAME.test(outlined);
    if (isKeyworded || mayStandHere) return { name: outlined, kind: isValue ? "value" : "function" };
  }
  if (parent?.kind === "function") {
    const field = CONSTRUCTOR.test(parent.name) ? OWN_FIELD.exec(head)?.[1] : undefined;
    return field ? { name: field, kind: "value" } : undefined;
  }

  const isInType = parent !== undefined && parent.kind !== "value";
  const hasMethods = isInType && !CALLS_IN_BODY.test(language);
  const isFunctionTop = !parent && indent === 0 && C_FAMILY.test(language) && !head.startsWith("typedef");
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

function ownerOnLine(head: string, name: string): string[] {
  const receiver = /^func \((?:\w+ )?\*?(\w+)/.exec(head)?.[1];
  const prefix = /(?:[\w$]+(?:::|[.:]))+$/.exec(head.slice(0, positionOf(name, head)))?.[0] ?? "";
  return receiver
    ? [receiver]
    : prefix.split(/[.:]+/).filter((part) => part && !/^(self|prototype|module)$/.test(part));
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
    const parent: Found | undefined = at < groupEnd && open.length === 0 ? { name: "", kind: "type" } : open.at(-1);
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
