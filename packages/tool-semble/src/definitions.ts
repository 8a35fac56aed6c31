// The patterns that tell what a line of source defines. They go by the line's shape, so they need no grammar.
// `nameDefinedBy` is the quick reading, for the index and for grep's summary. `recognise` refines it for a lookup, which
// also knows the language and what encloses the line.

export interface Defined {
  name: string;
  /** A `declaration` only points to a definition, or adds to one: a prototype, or Rust's `impl`. */
  kind: "type" | "function" | "value" | "declaration";
}

/** A definition shows itself early in its line, and the cut keeps the patterns below quick on any input. */
const HEAD_LENGTH = 160;

const pattern = (source: string): RegExp => new RegExp(`^${source}`, "u");
const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const NAME = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
const OWNER = `(?:${NAME}(?:::|[.:]))*`;
const MODIFIER = anyOf(`abstract actual annotation async case companion const data declare default enum expect export
  extern fileprivate final implicit indirect infix inline inner internal lazy local mutating opaque open operator
  override partial private protected pub public readonly ref sealed static suspend typedef unsafe value`);
const MODIFIERS = String.raw`(?:(?:${MODIFIER}(?:\(\w+\)|\[\w+\])?|@\w+) +)*`;
const KEYWORD =
  anyOf(String.raw`actor class contract data def defimpl defmacro defmodule defp defprotocol enum extension
  fn fun func function\*? impl interface macro_rules! message mixin module namespace newtype object proc procedure
  protocol record struct sub subroutine trait type typealias union`);
const STATEMENT = anyOf(`and assert await case catch defer delete do echo elif else elseif for foreach from go guard if
  import in lock match new not or print raise return select switch synchronized throw try unless until use using when
  while with yield`);
/** As in `struct stat info;`, `object value = …` and the `type Name,` of an import. */
const TYPE_USE = String.raw`(?:struct|enum|union) (?!class )\w+[ *]+\w+(?:[;,)\[(]| =)|(?:object|type) \w+[;,]|object \w+ =`;
/** A line of a long comment, such as "object that holds the state". */
const PROSE = String.raw`[a-z]+ (?:[a-z]+[,.]? ){2}[a-z]|.*[a-z]\.$`;

/** Each pattern sees a trimmed line and captures the name. They go by shape, so one list serves every language. */
const ANYWHERE = [
  // A keyword, perhaps with a receiver or type parameters.
  String.raw`${MODIFIERS}(?!${TYPE_USE}|${PROSE})${KEYWORD}(?:<[^>]*>)? +(?:\([^)]*\) *|<[^>]*> *)?${OWNER}(${NAME})`,
  // A function or a type that is given a name.
  String.raw`${MODIFIERS}(?:let |var )?${OWNER}(${NAME}) *(?:=|:|<-) *(?:async )?(?:function\b|\([^()]*\)(?::[^=]+)? *=> *\{?$|(?:struct|enum|union) *[({])`,
  // A return type or modifiers, a name, then parameters.
  String.raw`(?!${STATEMENT}\b)(?=\w)(?:(?!:)[\w:.<>\[\]?]+(?<!:),?[ *&]+)+(?:${NAME}::)*(?!${STATEMENT}\b)(${NAME})(?:<[^()]*>)?\((?:[^;]*$|.*(?:=>|\}$))`,
  // A method or a shell function, with nothing before its name.
  String.raw`(?!${STATEMENT}\b|func(?:tion)?\b)#?(${NAME})(?:<[^()]*>)? ?\([^()"']*\)(?::[^=;]+)? *\{$`,
].map(pattern);

const AT_MARGIN = [
  ...ANYWHERE,
  ...[
    String.raw`${MODIFIERS}(?:const|let|val|var) (?!.*(?:require|import)\()(${NAME})`,
    String.raw`# *define +(${NAME})\(`,
    // Haskell, Lisp, Objective-C and SQL.
    `(${NAME})'? ::`,
    String.raw`\(def\S* \(?([^\s()]+)`,
    String.raw`(?:[-+] ?\([^)]*\) ?|@(?:interface|implementation|protocol) )(${NAME})`,
    `(?:CREATE|create) (?:OR REPLACE |or replace )?[A-Za-z]+ (?:IF NOT EXISTS |if not exists )?${OWNER}(${NAME})`,
  ].map(pattern),
];

function nameByShape(head: string, isIndented: boolean): string | undefined {
  for (const shape of isIndented ? ANYWHERE : AT_MARGIN) {
    const name = shape.exec(head)?.[1];
    if (name) return name;
  }
  return undefined;
}

export const headOf = (line: string): string => line.trim().slice(0, HEAD_LENGTH);

/** The name that a line of source seems to define, judged by that line alone. */
export const nameDefinedBy = (line: string): string | undefined => nameByShape(headOf(line), /^\s/.test(line));

const TYPE_WORD =
  /\b(class|struct|interface|enum|trait|module|namespace|object|protocol|record|union|extension|actor|contract|defmodule|mixin|message|mod|type|typealias|data) (?:[\w$]+(?:::|\.))*$/;
const NOT_A_NAME =
  /^(if|else|elif|for|foreach|while|switch|catch|return|try|do|new|throw|import|from|using|package|use|await|super|with|assert|typeof|sizeof|function|func|case|default|extends|implements|throws|where|require|include|print|raise|yield|goto|then|public|private|protected|finally|except|export)$/;

/** Definitions that a keyword gives away at any depth. They are tried before the general shapes above. */
const BY_KEYWORD: [RegExp, Defined["kind"]][] = [
  [
    pattern(String.raw`(?:class|struct) [A-Z_]{3,} (?!final\b|extends\b|implements\b)(${NAME}) ?(?::|\{|final\b|$)`),
    "type",
  ],
  [pattern(String.raw`(?:\w+ )*@interface (${NAME}) ?\{`), "type"],
  [pattern(String.raw`(?:unsafe )?impl\b(?:<.*?> | )(?:.* for )?&?(?:${NAME}::)*(${NAME})`), "declaration"],
  [pattern(String.raw`(?:\w+ )?def (?:${NAME}\.)?(${NAME}[?!]?)`), "function"],
  [pattern(String.raw`(?:pub(?:\(.*?\))? )?mod (${NAME}) \{`), "type"],
  [
    pattern(String.raw`(?:[\w.]+ = )*(?:const |let |var |local )?(?:${NAME}\.)*(${NAME}) *[=:] *(?:async )?function\b`),
    "function",
  ],
  [pattern(String.raw`(?:[^=]*[(,] ?|return )function (${NAME}) ?\(`), "function"],
];
/** A function that JavaScript gives a name at any depth: as it is, or through a wrapper such as `useCallback`. */
const NAMED_CLOSURE = pattern(
  String.raw`(?:export )?(?:const|let|var) (${NAME})(?::[^=]+)? = (?:(?:(?:React|_)\.)?${NAME}(?:<.*>)?\()*(?:async )?(?:function\b|(?:${NAME}|(?:<.*>)?\((?:[^()]|\([^()]*\))*\)(?::[^=]+)?) ?=>|(?<=useCallback\(|async )\(?$)`,
);
/** At the top of a file, or directly inside a type. */
const VALUES = [
  `# *define +(${NAME})`,
  String.raw`typedef .*?(?:\(\*|[ *])(${NAME})(?:\)\(.*|(?:\[.*\])?;)$`,
  `(?:attr_(?:reader|writer|accessor) :|alias(?:_method)? :?)(${NAME}[?!]?)`,
  `var (${NAME}) `,
  String.raw`(?:[a-z]+(?:\(\w+\))? )*(?:const|let|val|var|static|local) (?:mut )?(${NAME}) *[:=]`,
  String.raw`(?:(?:public|private|protected|static|readonly|pub|declare|override|export) )*(?:${NAME}\.)*[#$]?(${NAME})[?!]? *(?::[^:]|=[^=~>])`,
  String.raw`(?!(?:return|import|using|package|use|throw|extern|from|export|local|goto|namespace|pub use|mod|pub mod)\b)(?:[\w.<>\[\]?,]+[ *&]+)+(${NAME})(?:\[.*\])? *(?:=|;|\{)`,
].map(pattern);
/** A method. In a language with braces a call cannot stand directly inside a type, so `name(` there is a definition. */
const METHOD = pattern(
  String.raw`(?:@\w+ )*(?:(?:[\w.<>\[\]?,()]|::)+[ *&]+)*?[*#~]?(?:${NAME}(?:\.|::))*(${NAME})\??(?:(?:<.*>)? ?\(|<$)`,
);
/** A C function, whose return type may stand on the line above. */
const TOP_FUNCTION = pattern(String.raw`(?:[\w:<>,]+[ *&]+)*(?:${NAME}::)*(${NAME}) ?\(`);
/** An enum's member, or a property whose brace is on the next line. */
const BARE_MEMBER = [
  String.raw`(${NAME})(?:,|$| += |(?<=^\p{Lu}\w*) ?[{;])`,
  `(?:public|private|protected|internal) .* (${NAME})$`,
].map(pattern);
const FUNCTION_POINTER = pattern(String.raw`(?:\w+[ *]+)+\((?:\w+ )?\* ?(${NAME})\) ?(?:\(|$)`);
const IMPORT = /= *(?:require|import) ?[("]/;
const CONTROL = /^(?:if|else|for|while|switch|return|throw|new|super|this)\b/;
/** In Go, a field, a method of an interface and a line of a group all begin with their name. */
const GO_MEMBER = pattern(String.raw`(${NAME})(?:(\()|[ ,]|$)`);
const SHELL_FUNCTION = pattern(String.raw`(?:function |(?=[\w:-]+ ?\( ?\)))([\w:-]+)`);
const POWERSHELL_FUNCTION = /^(?:function|filter) (?:\w+:)?([\w-]+)/i;
const OWN_FIELD = pattern(String.raw`(?:self|this)\.#?(${NAME}) *(?::[^=]+)?=[^=]`);
const CONSTRUCTOR = /^(?:__init__|constructor)$/;
/** A block inside a type that holds more members. Any other, such as Java's `static {`, holds statements. */
export const HOLDS_MEMBERS = /\b(?:struct|union|enum|namespace|extern|class|interface|object|declare|impl)\b|!/;
/** Languages in which a class's body may hold calls, so that `name(` there need not be a method. */
export const CALLS_IN_BODY = /^(?:py\w?|rb|rake|exs?|lua|cr)$/;
const SHELL = /^(?:(?:ba|z)?sh|bats)$/;
export const C_FAMILY = /^(?:c|h|cc|cpp|cxx|hh|hpp|hxx|inl|ipp|tcc|m|mm)$/;
/** No call in these ends in a block, so `name(…) {` is a method even inside a function. */
const NO_TRAILING_BLOCKS = /^(?:[cm]?[jt]sx?|vue|svelte|java)$/;
const JAVASCRIPT = /^(?:[cm]?[jt]sx?|vue|svelte)$/;

/** A function in a form that only its language has. */
function functionOfLanguage(head: string, language: string): string | undefined {
  if (SHELL.test(language)) return SHELL_FUNCTION.exec(head)?.[1];
  if (/^psm?1$/.test(language)) return POWERSHELL_FUNCTION.exec(head)?.[1];
  return JAVASCRIPT.test(language) ? NAMED_CLOSURE.exec(head)?.[1] : undefined;
}

/** Rewrites that remove annotations and other clutter before a name, so that the patterns match. */
const SIMPLIFICATIONS: [RegExp, string][] = [
  [/@[\w.]+\((?:[^()]|\([^()]*\))*\) +/g, ""],
  [/\b(pub|private|fileprivate|internal|public)\([\w :]+\) /g, "$1 "],
  [/^(?:@(?!interface\b|implementation\b|protocol\b)\w+ )+(?=\w)/, ""],
  // Of several keywords in a row, as in `abstract interface class`, the last says what is defined.
  [/\b(?:(?:base|interface|mixin|enum|record|fun|extension) )+(?=(?:class|struct|interface|mixin|type) \p{Lu})/u, ""],
  [/\bextern "" /, "extern "],
  [/\bclass (func|var) /, "static $1 "],
  [/\bcompanion object \{/, "object Companion {"],
  [/(?<=\w)<(?:[^<>]|<[^<>]*>)*>\??(?=::|\.\w)/g, ""],
];
export const simplify = (head: string): string =>
  SIMPLIFICATIONS.reduce((text, [shape, plain]) => text.replace(shape, plain), head);

function firstName(patterns: RegExp[], head: string): string | undefined {
  return patterns.map((one) => one.exec(head)?.[1]).find((name) => name && !NOT_A_NAME.test(name));
}

/** What a line defines. `head` is its start, without comments or the contents of strings, and `parent` encloses it. */
export function recognise(
  head: string,
  indent: number,
  parent: Defined | undefined,
  language: string,
): Defined | undefined {
  if (parent?.name === "" && /^\w+(\[.*\])? (struct|interface) ?\{/.test(head))
    return { name: /\w+/.exec(head)?.[0] ?? "", kind: "type" };
  const [, member, call] = (language === "go" && parent?.kind === "type" && GO_MEMBER.exec(head)) || [];
  if (member) return { name: member, kind: call ? "function" : "value" };
  if (/^(export default|module\.exports =) (\w+\()?\{$/.test(head))
    return { name: head.startsWith("export") ? "default" : "exports", kind: "type" };
  const own = functionOfLanguage(head, language);
  if (own) return { name: own, kind: "function" };
  if (C_FAMILY.test(language) && /^(?:\w+ )*(?:struct|enum|union) ?\{/.test(head)) return undefined;
  const pointer = C_FAMILY.test(language) && parent?.kind !== "function" && FUNCTION_POINTER.exec(head)?.[1];
  if (pointer) return { name: pointer, kind: "value" };
  if (IMPORT.test(head) || head === "end") return undefined;
  for (const [shape, kind] of BY_KEYWORD) {
    const name = shape.exec(head)?.[1];
    if (name) return { name, kind };
  }
  const shapeName = nameByShape(head, indent > 0);
  if (shapeName) {
    const before = head.slice(0, positionOf(shapeName, head));
    const after = head.slice(before.length + shapeName.length);
    // In C and C#, these words may begin a function's or a variable's type.
    const isUse = C_FAMILY.test(language)
      ? /^\(|^[ *]+\w+[^:]*[=(;[]/.test(after)
      : language === "cs" && before.endsWith("object ");
    if (TYPE_WORD.test(before) && !isUse)
      return { name: shapeName, kind: C_FAMILY.test(language) && after === ";" ? "declaration" : "type" };
    const isValue = /\b(const|let|val|var) $/.test(before) && !/=>|\bfunction\b/.test(after);
    const hasKeyword =
      /\b(fn|fun|func|function\*?|def\w*|sub|proc|macro_rules!) /.test(before) ||
      (/^ ?[=:].*=>/.test(after) && !before.includes("("));
    const isMethod = NO_TRAILING_BLOCKS.test(language) && /^\([^()]*\)[^()=]*\{$/.test(after);
    const mayStandHere = (parent?.kind !== "function" || isMethod) && !isUse && !NOT_A_NAME.test(shapeName);
    if (hasKeyword || mayStandHere) return { name: shapeName, kind: isValue ? "value" : "function" };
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

/** The owners that the line itself names, as in `Stack::push` or a Go receiver. */
export function ownerOnLine(head: string, name: string): string[] {
  const receiver = /^func \((?:\w+ )?\*?(\w+)/.exec(head)?.[1];
  const prefix = /(?:[\w$]+(?:::|[.:]))+$/.exec(head.slice(0, positionOf(name, head)))?.[0] ?? "";
  return receiver
    ? [receiver]
    : prefix.split(/[.:]+/).filter((part) => part && !/^(self|prototype|module)$/.test(part));
}
