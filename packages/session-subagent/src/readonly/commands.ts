// The `commands` mode: walks a parsed command, and refuses all syntax that is not known to be harmless.

import { type ParsedScript, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";
import { type Arg, checkProgram, checkVariable, literal, notKnownToRead, Refusal, refuse } from "./programs.ts";

export const UNPARSED = "the command could not be parsed";
const MAX_LENGTH = 10_000;
/** Control characters, and a line continued in the middle of a word: parsers disagree on these. */
const AMBIGUOUS = /[^\P{Cc}\t\n]|\S\\\n/u;
/** Other forms assign, or evaluate a value as arithmetic or as a prompt, which can run a command. */
const PLAIN_PARAMETER = /^\$\{#?\w+((:?[-+]|[#%/])[\w ./*#%,:-]*)?\}$/;

/** Why a command may not run. Undefined if it only reads. */
export function findObjection(command: string): string | undefined {
  if (command.length > MAX_LENGTH) return `the command is over ${MAX_LENGTH} characters`;
  if (AMBIGUOUS.test(command)) return UNPARSED;
  try {
    checkScript(parse(command));
  } catch (error) {
    return error instanceof Refusal ? error.message : UNPARSED;
  }
}

function checkScript(script: ParsedScript | undefined): void {
  if (!script || script.errors?.length) refuse(UNPARSED);
  checkAll(script.commands);
}

function checkAll(nodes: readonly (SyntaxNode | undefined)[]): void {
  for (const node of nodes) if (node) check(node);
}

function check(node: SyntaxNode): unknown {
  switch (node.type) {
    case "Statement":
      return node.background ? refuse(notKnownToRead("&")) : check(node.command);
    case "AndOr":
    case "Pipeline":
    case "CompoundList":
      return checkAll(node.commands);
    case "Subshell":
    case "BraceGroup":
      return check(node.body);
    case "Redirected":
      return checkAll([node.command, ...node.redirects]);
    case "If":
      return checkAll([node.clause, node.then, ...node.elif, node.else]);
    case "Elif":
      return checkAll([node.clause, node.then]);
    case "While":
      return checkAll([node.clause, node.body]);
    case "For":
      checkVariable(node.name.text);
      return checkAll([...(node.wordlist ?? []), node.body]);
    case "Assignment":
      checkVariable(node.index ? node.text : node.name);
      return check(node.value);
    case "Word":
      return readWord(node);
    case "Redirect":
    case "HereString":
      return checkRedirect(node);
    case "Command": {
      checkAll([...node.prefix, ...node.suffix.filter(({ type }) => type !== "Word")]);
      const words = [...(node.name ? [node.name] : []), ...node.args];
      return checkProgram(
        words.map((word) => (word.type === "Word" ? readWord(word) : refuse(notKnownToRead(word.text)))),
      );
    }
    default:
      return refuse(`${node.type} syntax is not allowed`);
  }
}

function checkRedirect({ operator, descriptor, target }: Exclude<Redirection, { type: "HereDoc" }>): void {
  if (!target || descriptor?.type === "FileDescriptorVariable") refuse(UNPARSED);
  const arg = readWord(target);
  if (operator === "<<<") return;
  const path = literal(arg);
  if (path === "/dev/null" || (operator.endsWith("&") && /^[012-]$/.test(path))) return;
  // For these paths, bash opens a connection.
  if (operator !== "<" || /^\/dev\/(tcp|udp)\//.test(path)) refuse(notKnownToRead(`${operator} ${path}`));
}

/** Checks the commands inside a word, and tells what the word can become. */
function readWord(word: Word): Arg {
  const arg: Arg = { source: word.text, text: "", isKnown: true, isMany: false };
  let maySplit = false;

  function add(part: WordPart, isQuoted: boolean): void {
    const { type, text } = part;
    if (type === "DoubleQuoted") {
      for (const child of part.parts) add(child, true);
    } else if (type === "Literal" || type === "SingleQuoted" || (type === "AnsiCQuoted" && /^\$'\\[tn]'$/.test(text))) {
      if (type === "Literal" && /`|\$[[({]/.test(text.replace(/\\./gs, " "))) refuse(notKnownToRead(text));
      if (arg.isKnown) arg.text += part.value;
    } else if (type === "Glob" || type === "BraceExpansion") {
      // A range of letters can hold a backtick.
      if (/[$`(]|\D\.\.\D/.test(text)) refuse(notKnownToRead(text));
      Object.assign(arg, { isKnown: false, isMany: true });
    } else if (type === "ProcessSubstitution") {
      checkScript(part.script);
      if (arg.isKnown) Object.assign(arg, { text: `${arg.text}/dev/fd/`, isKnown: false });
    } else {
      if (type === "CommandExpansion" && !/^`.*\\/s.test(text)) checkScript(part.script);
      else if (type !== "SimpleExpansion" && !PLAIN_PARAMETER.test(text)) refuse(notKnownToRead(text));
      arg.isKnown = false;
      maySplit ||= !isQuoted || text === "$@";
    }
  }

  const { pos, end, text, value, parts } = word;
  for (const part of parts ?? [{ type: "Literal" as const, pos, end, text, value }]) add(part, false);
  if (maySplit) return { ...arg, text: "", isMany: true };
  return word.text.startsWith("~") ? { ...arg, text: "/", isKnown: false } : arg;
}
