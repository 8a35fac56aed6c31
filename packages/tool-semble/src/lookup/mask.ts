// Takes comments and the contents of strings out of source, so that neither passes for code. Lines keep their numbers.
import { extname } from "node:path";

/** Starts a line that lies inside a string. */
export const IN_STRING = "\u0001";

const LINE_STRINGS = String.raw`"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'`;
const TRIPLE = String.raw`"""(?:[^\\]|\\[^])*?(?:"""|$(?![^]))|'''(?:[^\\]|\\[^])*?(?:'''|$(?![^]))`;
const SLASHES = String.raw`\/\/.*|(?<![\w}/\\])\/\*[^]{0,100000}?\*\/`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,8})'`;
const HEREDOC = String.raw`<<[-~]?["']?(?<tag>[A-Z_]+)\b[^]{0,50000}?\n[ \t]*\k<tag>\b`;
const SHELL_HEREDOC = String.raw`(?<!<)<<-? *["'\\]?(?<tag>[A-Za-z_]\w*)[^]{0,50000}?\n\t*\k<tag>$`;
const PHP_HEREDOC = String.raw`<<<["']?(?<tag>\w+)[^]{0,50000}?\n[ \t]*\k<tag>\b`;
/** A substitution may hold quotes of its own. */
const SHELL_STRING = String.raw`"(?:[^"\\$]|\\[^]|\$(?!\()|\$\((?:[^()]|\([^()]{0,500}\)){0,500}\)){0,5000}"|\$'(?:[^'\\]|\\.){0,5000}'|'[^']{0,5000}'`;
const REGEX = String.raw`(?<=[(=,:!&|?>[] ?|return |^[ \t]{0,40})(?<!<)\/(?![*/ ])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[]){1,500}\/`;

const SYNTAXES: [extensions: string, tokens: string][] = [
  ["py pyi pyw pyx pxd mojo gd jl ex exs nim", `#.*|${TRIPLE}|${LINE_STRINGS}`],
  ["ps1 psm1", String.raw`<#[^]{0,50000}?#>|(?<![$\w{])#.*|${LINE_STRINGS}`],
  ["rb rake cr pl pm r tcl", String.raw`(?<![$\w{])#.*|^=begin[^]*?^=end|${HEREDOC}|${LINE_STRINGS}`],
  ["sh bash bats zsh fish", String.raw`(?<![^\s;])#.*|\\.|${SHELL_HEREDOC}|${SHELL_STRING}`],
  ["lua luau sql hs elm", String.raw`--\[\[[^]*?\]\]|--.*|\[\[[^]{0,50000}?\]\]|${LINE_STRINGS}`],
  [
    "js jsx mjs cjs ts tsx mts cts vue svelte",
    String.raw`${SLASHES}|${LINE_STRINGS}|${REGEX}|${"`"}(?:[^\\${"`"}]|\\[^])*${"`"}`,
  ],
  ["php", String.raw`${SLASHES}|#(?!\[).*|${PHP_HEREDOC}|"(?:[^"\\]|\\[^]){0,5000}"|'(?:[^'\\]|\\[^]){0,5000}'`],
  ["go", `${SLASHES}|${LINE_STRINGS}|\`[^\`]*\``],
  ["rs", String.raw`${SLASHES}|\br(?<tag>#*)"[^]*?"\k<tag>|"(?:[^"\\]|\\[^])*"|${CHARACTER}`],
];
const PATTERNS = new Map(
  SYNTAXES.flatMap(([extensions, tokens]) =>
    extensions.split(" ").map((one) => [one, new RegExp(tokens, "gm")] as const),
  ),
);
const C_LIKE = new RegExp(`${SLASHES}|${TRIPLE}|@"(?:[^"]|"")*"|${LINE_STRINGS}`, "gm");
const COMMENT = /^(?:<?#|\/[/*]|--|=begin)/;

const INTERPRETERS: [RegExp, string][] = [
  [/^#!.*python/, "py"],
  [/^#!.*(node|deno|bun)/, "js"],
  [/^#!.*sh\b/, "sh"],
];

/** The extension that stands for a file's language. Other scripts, and files such as a Makefile, quote as Ruby does. */
export const languageOf = (path: string, text: string): string =>
  extname(path).slice(1).toLowerCase() || (INTERPRETERS.find(([shebang]) => shebang.test(text))?.[1] ?? "rb");

export function maskedLines(language: string, text: string): string[] {
  return text
    .replace(PATTERNS.get(language) ?? C_LIKE, (token) => {
      const breaks = token.replace(/[^\n]+/g, "");
      return COMMENT.test(token) ? breaks : `""${breaks.replaceAll("\n", `\n${IN_STRING}`)}`;
    })
    .split("\n");
}

/** What precedes a string that stands alone on its line, and is no argument. */
const STARTS_STATEMENT = /(?:^|[^(,=[\s]\s*\n)\s*r?$/;

/** Lines without comments and docstrings. Other strings stay, since code names things in them. */
export function linesWithoutProse(language: string, text: string): string[] {
  return text
    .replace(PATTERNS.get(language) ?? C_LIKE, (token, ...rest) => {
      const at = rest.find((value) => typeof value === "number") ?? 0;
      const isDocstring =
        language.startsWith("py") &&
        /^(?:"""|''')/.test(token) &&
        STARTS_STATEMENT.test(text.slice(Math.max(0, at - 200), at));
      return isDocstring || COMMENT.test(token) ? token.replace(/[^\n]+/g, "") : token;
    })
    .split("\n");
}
