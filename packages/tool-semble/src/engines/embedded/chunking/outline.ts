import { contentKindOf } from "../languages.ts";

export interface Definition {
  /** Counts from 1. */
  line: number;
  text: string;
  name: string;
}

/** A definition shows itself early in its line, and the cut keeps the patterns below quick on any input. */
export const HEAD_LENGTH = 160;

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
].map((source) => new RegExp(`^${source}`, "u"));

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
  ].map((source) => new RegExp(`^${source}`, "u")),
];

const HEADING = /^#{1,6} +(.+)/;

export function splitLines(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r?\n/);
}

/** The definitions of a source file, or the headings of a document. */
export function outline(path: string, text: string): Definition[] {
  const kind = contentKindOf(path);
  if (kind === "config") return [];
  return splitLines(text).flatMap((line, index) => {
    const head = line.trim().slice(0, HEAD_LENGTH);
    if (head === "") return [];
    const name = kind === "docs" ? HEADING.exec(head)?.[1] : nameDefinedBy(head, /^\s/.test(line));
    return name ? [{ line: index + 1, text: head, name }] : [];
  });
}

/** `head` is the start of a line, trimmed. */
export function nameDefinedBy(head: string, isIndented: boolean): string | undefined {
  for (const pattern of isIndented ? ANYWHERE : AT_MARGIN) {
    const name = pattern.exec(head)?.[1];
    if (name) return name;
  }
  return undefined;
}
