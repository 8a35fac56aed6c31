// The allow-list: each program that may run, with the arguments under which it only reads.
import { READ_ONLY_TEXT as TEXT } from "../config/wording.ts";
import { git } from "./git.ts";
import {
  type Arg,
  anyArguments,
  each,
  literal,
  mayBeOption,
  only,
  parseOptions,
  type Rule,
  refuse,
} from "./options.ts";
import { awk, sed } from "./scripts.ts";

const HARMLESS = `cat head tail wc ls grep egrep fgrep cut tr nl tac rev paste join comm column fold fmt expand diff cmp od
  hexdump strings stat du df basename dirname realpath readlink pwd cd echo true false : exit break continue seq sleep which
  type whoami id uname nproc printenv ps jq cksum md5sum sha1sum sha256sum shasum`;
const RG = `-e= -f= -g= -t= -T= -A= -B= -C= -m= -M= -r= -d= -n -N -i -s -S -w -x -v -l -c -o -q -u -a -H -I -F -P -U -L -0
  --regexp= --glob= --iglob= --type= --type-not= --context= --after-context= --before-context= --max-count= --max-depth=
  --max-columns= --max-filesize= --replace= --sort= --color= --files --files-with-matches --files-without-match --count
  --count-matches --line-number --no-line-number --ignore-case --smart-case --case-sensitive --word-regexp --invert-match
  --fixed-strings --only-matching --multiline --multiline-dotall --pcre2 --hidden --no-ignore --follow --heading --no-heading
  --with-filename --no-filename --no-messages --column --vimgrep --json --stats --trim --null --type-list --version`;
const FD = "-e= -t= -d= -E= -H -I -i -s -g -F -p -a -u -0 --extension= --type= --max-depth= --exclude= --hidden --glob";
const SORT = "-k= -t= -n -r -u -h -f -g -V -b -d -s -z -c -M --reverse --unique --numeric-sort --version-sort --key=";
const FIND_ALONE = /^-(H|L|P|E|o|a|or|and|not|print0?|ls|prune|quit|empty|depth|xdev|executable|readable|true|false)$/;
const FIND_WITH_VALUE =
  /^-(i?(name|path|wholename|regex)|regextype|x?type|(max|min)depth|size|[acm](time|min)|newer(mt)?|perm|user|group|printf)$/;

/** Upper-case names steer the shell and other programs (PATH, LD_PRELOAD, GIT_DIR), and so does zsh's `path`. */
export function checkVariable(name: string): void {
  if (!/^(?!path$)([a-z][a-z\d_]*|LC_[A-Z]+|LANG|TZ|IFS|NO_COLOR)$/.test(name)) refuse(TEXT.variable(name));
}

/** `arg`, once a program has put in place of `token` a text that starts with `start`. */
function substitute(arg: Arg, token: string, start: string, isMany: boolean): Arg {
  const at = literal(arg).indexOf(token);
  return at < 0 ? arg : { ...arg, text: arg.text.slice(0, at) + start, isKnown: false, isMany };
}

const find: Rule = (args, program) => {
  const rest = args.values();
  for (const arg of rest) {
    if (!mayBeOption(arg)) continue;
    if (!arg.isKnown) refuse(TEXT.mayBeOption(arg.source));
    if (FIND_WITH_VALUE.test(arg.text)) {
      const value: Arg | undefined = rest.next().value;
      if (value?.isMany) refuse(TEXT.notLiteral(value.source));
    } else if (arg.text === "-exec") {
      const command: Arg[] = [];
      let end = "";
      for (const word of rest) {
        end = literal(word);
        if (end === ";" || (end === "+" && command.at(-1)?.text === "{}")) break;
        command.push(word);
      }
      // A found path starts with a starting point, so never with a dash.
      checkProgram(command.map((word) => substitute(word, "{}", "./", end === "+")));
    } else if (!FIND_ALONE.test(arg.text)) refuse(TEXT.notListed(`${program} ${arg.text}`));
  }
};

const xargs: Rule = (args, program) => {
  const { options, operands } = parseOptions(
    program,
    args,
    "-0 -r -t -n= -L= -P= -d= -I= --null --no-run-if-empty",
    true,
  );
  if (operands.length === 0) return;
  const tokens = options.flatMap(({ name, value }) => (name === "-I" && value ? [literal(value)] : []));
  const command = tokens.reduce((words, token) => words.map((word) => substitute(word, token, "", false)), operands);
  // Even after -I, since a later -n or -L switches it off.
  checkProgram([...command, { source: TEXT.xargsInput, text: "", isKnown: false, isMany: true }]);
};

/** A second operand is the file to write. */
const uniq: Rule = (args, program) => {
  const { operands } = parseOptions(program, args, "-c -d -D -u -i -f= -s= -w= --count", true);
  if (operands.length > 1 || operands[0]?.isMany) refuse(TEXT.notListed(`${program} IN OUT`));
};

/** `test -v 'a[$(command)]'` runs the command. */
const test: Rule = (args, program) => {
  args.forEach((arg, at) => {
    if (arg.isMany) refuse(TEXT.notLiteral(arg.source));
    const next = args[at + 1];
    const mayBeV = arg.isKnown ? arg.text === "-v" : mayBeOption(arg);
    if (mayBeV && next && literal(next).includes("[")) refuse(TEXT.notListed(`${program} -v`));
  });
};

/** `-v` and `%n` set a variable. */
const printf: Rule = (args, program) => {
  const [format] = parseOptions(program, args, "", true).operands;
  if (format && /%[^%a-zA-Z]*[hjlLtz]*n/.test(literal(format))) refuse(TEXT.notListed(`${program} %n`));
};

const read: Rule = (args, program) => {
  for (const name of parseOptions(program, args, "-r -d=").operands) checkVariable(literal(name));
};

/** Any other operand sets the clock. */
const date: Rule = (args, program) => {
  const setting = parseOptions(program, args, "-u -R -r=").operands.find(({ text }) => !text.startsWith("+"));
  if (setting) refuse(TEXT.notListed(`${program} ${setting.source}`));
};

const timeout: Rule = (args, program) => {
  const [duration, ...command] = parseOptions(program, args, "", true).operands;
  if (duration) literal(duration);
  checkProgram(command);
};

function exactly(...forms: string[]): Rule {
  return (args, program) => {
    const given = args.map(literal).join(" ");
    if (!forms.includes(given)) refuse(TEXT.notListed(`${program} ${given}`.trim()));
  };
}

const RULES = new Map<string, Rule>([
  ...each(HARMLESS, anyArguments),
  ...Object.entries({ git, sed, awk, find, xargs, uniq, test, "[": test, printf, read, date, timeout }),
  ...each("node npm python python3 gcc", exactly("--version")),
  ["rg", only(RG)],
  ["fd", only(FD)],
  ["sort", only(SORT)],
  ["tree", only("-L= -I= -P= -a -d -f -i -h -s -F --dirsfirst --gitignore --noreport --prune")],
  ["file", only("-b -i -L --brief --mime --mime-type")],
  ["env", exactly("")],
  ["set", exactly("-e", "-eu", "-o pipefail", "-euo pipefail")],
  ["command", (args, program) => exactly("-v", "-V")(args.slice(0, 1), program)],
]);

export function checkProgram([name, ...args]: Arg[]): void {
  if (!name) return;
  const program = literal(name);
  (RULES.get(program) ?? refuse(TEXT.notListed(program)))(args, program);
}
