// sed and awk take a script, which can write a file or run a command.
import { READ_ONLY_TEXT as TEXT } from "../config/wording.ts";
import { literal, mayBeOption, parseOptions, type Rule, refuse } from "./options.ts";

/** A pattern up to its delimiter. Versions of sed disagree on a delimiter inside brackets, so none may stand there. */
function pattern(end: string): string {
  const opening = String.raw`\[(?:\^\]|\]|\^(?!\])|(?![\]^]))`;
  const brackets = String.raw`${opening}(?:\[:[a-z]+:\]|[^\][\n${end}])*\]`;
  return String.raw`(?:\\.|${brackets}|[^\\[\n${end}])*[${end}]`;
}

const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/${pattern("/")}I?)`;
const SUBSTITUTIONS = [..."/|#,@"].map(
  (end) => String.raw`s[${end}]${pattern(end)}(?:\\.|[^\\\n${end}])*[${end}][gpiI\d]*`,
);
const ACTION = `(?:[pPdDqQnNgGhHxl=]|${SUBSTITUTIONS.join("|")}) *(?=[;}\\n]|$)`;
const SED_STEP = new RegExp(String.raw`[\s;}]+|(?:${ADDRESS}(?:, *${ADDRESS})? *)?(?:! *)?(?:\{|${ACTION})`, "gy");

export const sed: Rule = (args, program) => {
  const allowed = "-n -E -r -s -u -z -e= --quiet --silent --regexp-extended --expression=";
  const { options, operands } = parseOptions(program, args, allowed, true);
  // GNU sed reads options after an operand, and BSD sed does not. With none there, the two agree.
  const hasEnded = args[args.length - operands.length - 1]?.text === "--";
  const late = hasEnded ? undefined : operands.find(mayBeOption);
  if (late && !(late.isKnown && late.text === "--")) refuse(TEXT.mayBeOption(late.source));
  const given = options.flatMap(({ value }) => value ?? []);
  for (const script of given.length > 0 ? given : operands.slice(0, 1)) {
    if (literal(script).replace(SED_STEP, "") !== "") refuse(TEXT.script(program));
  }
};

export const awk: Rule = (args, program) => {
  const [script] = parseOptions(program, args, "-F= -v=").operands;
  const text = script ? literal(script) : "";
  // Output is redirected only after `print`. Before it, `>` compares and `|` is part of a pattern.
  const printing = /print.*/s.exec(text)?.[0].replace(/\|\||>=/g, "") ?? "";
  if (/system|getline|extension|@|\\\n/.test(text) || /[>|]/.test(printing)) refuse(TEXT.script(program));
};
