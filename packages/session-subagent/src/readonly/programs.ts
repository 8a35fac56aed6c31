// The programs that the `commands` mode allows, each with the options and scripts under which it only reads.

export const notKnownToRead = (what: string): string => `\`${what}\` is not known to only read`;
const notKnownToPrint = (program: string): string => `this ${program} script is not known to only print`;
const notWrittenOut = (word: string): string => `${word} must be written out`;
const couldBeOption = (word: string): string => `${word} could be an option; start it with ./ or put it after --`;

/** What can be told of an argument before the shell has expanded it. */
export interface Arg {
  /** As the model wrote it. */
  source: string;
  /** Its value if `isKnown`. Otherwise what every value starts with. */
  text: string;
  isKnown: boolean;
  /** It may become several arguments, or none. */
  isMany: boolean;
}

/** Throws a `Refusal` unless the program only reads when given these arguments. */
type Rule = (args: Arg[], program: string) => void;

export class Refusal extends Error {}

export function refuse(why: string): never {
  throw new Refusal(why);
}

function mayBeOption({ text, isKnown }: Arg): boolean {
  return isKnown ? /^-./s.test(text) : text === "" || text.startsWith("-");
}

export function literal(arg: Arg): string {
  return arg.isKnown ? arg.text : refuse(notWrittenOut(arg.source));
}

interface Parsed {
  options: { name: string; value?: Arg }[];
  operands: Arg[];
}

/**
 * `allowed` lists options in full, so an abbreviation is refused. `-e=` takes a value, and `-U?` may have one attached.
 * `-0` stands for any count, such as `-20`. With `inOrder`, the first operand ends the options.
 */
function parseOptions(program: string, args: Arg[], allowed: string, inOrder = false): Parsed {
  const listed = new Set(allowed.split(/\s+/));
  const { options, operands }: Parsed = { options: [], operands: [] };
  const rest = args.values();

  function take(name: string, attached: string | undefined, arg: Arg): void {
    if (!["", "=", "?"].some((mark) => listed.has(name + mark))) refuse(notKnownToRead(`${program} ${name}`));
    if (attached !== undefined) return void options.push({ name, value: { ...arg, text: attached } });
    const value: Arg | undefined = listed.has(`${name}=`) ? rest.next().value : undefined;
    // If some version of the program takes no value for this option, it would read the value as another option.
    if (value && (value.isMany || mayBeOption(value))) refuse(couldBeOption(value.source));
    options.push({ name, value });
  }

  for (const arg of rest) {
    const { text } = arg;
    if (!mayBeOption(arg)) {
      operands.push(arg);
      if (inOrder) break;
    } else if (!arg.isKnown && !/^--[\w-]+=/.test(text)) refuse(couldBeOption(arg.source));
    else if (text === "--") break;
    else if (text.startsWith("--")) take(text.replace(/=.*/s, ""), /=(.*)/s.exec(text)?.[1], arg);
    else if (/^-\d+$/.test(text) && listed.has("-0")) options.push({ name: text });
    else {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        const takesRest = listed.has(`${name}=`) || listed.has(`${name}?`);
        take(name, (takesRest && text.slice(at + 1)) || undefined, arg);
        if (takesRest) break;
      }
    }
  }
  return { options, operands: [...operands, ...rest] };
}

/** For a program that has no way to write or to run another. */
const anyArguments: Rule = () => {};

function only(allowed: string): Rule {
  return (args, program) => void parseOptions(program, args, allowed);
}

function each(names: string, rule: Rule): [string, Rule][] {
  return names.split(/\s+/).map((name) => [name, rule]);
}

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

const sed: Rule = (args, program) => {
  const allowed = "-n -E -r -s -u -z -e= --quiet --silent --regexp-extended --expression=";
  const { options, operands } = parseOptions(program, args, allowed, true);
  // GNU sed reads options after an operand, and BSD sed does not. With none there, the two agree.
  const hasEnded = args[args.length - operands.length - 1]?.text === "--";
  const late = hasEnded ? undefined : operands.find(mayBeOption);
  if (late && !(late.isKnown && late.text === "--")) refuse(couldBeOption(late.source));
  const given = options.flatMap(({ value }) => value ?? []);
  for (const script of given.length > 0 ? given : operands.slice(0, 1)) {
    if (literal(script).replace(SED_STEP, "") !== "") refuse(notKnownToPrint(program));
  }
};

const awk: Rule = (args, program) => {
  const [script] = parseOptions(program, args, "-F= -v=").operands;
  const text = script ? literal(script) : "";
  // Output is redirected only after `print`. Before it, `>` compares and `|` is part of a pattern.
  const printing = /print.*/s.exec(text)?.[0].replace(/\|\||>=/g, "") ?? "";
  if (/system|getline|extension|@|\\\n/.test(text) || /[>|]/.test(printing)) refuse(notKnownToPrint(program));
};

const HISTORY = `-0 -n= -S= -G= -L= -U? -M? -C? -B? -p -u -s -w -b -i -E -F -P -R -W -r -z -m -c -e -t -g -a
  --oneline --graph --all --branches --tags --remotes --decorate --no-decorate --format --pretty --abbrev --abbrev-commit
  --date= --since= --until= --after= --before= --author= --committer= --grep= --invert-grep --all-match --max-count= --skip=
  --follow --first-parent --merges --no-merges --reverse --topo-order --date-order --left-right --cherry-pick --not --count
  --ancestry-path --full-history --parents --max-parents --pickaxe-regex --regexp-ignore-case --stat --shortstat --numstat
  --dirstat --summary --compact-summary --name-only --name-status --raw --patch --no-patch --unified --word-diff
  --color-words --color --no-color --cached --staged --merge-base --no-index --diff-filter= --find-renames --no-renames
  --ignore-all-space --ignore-space-change --ignore-blank-lines --function-context --check --quiet --exit-code --relative
  --no-ext-diff --no-textconv --no-commit-id --root --porcelain --line-porcelain --numbered --email`;
const GREP = `-0 -e= -A= -B= -C= -m= -n -i -w -v -l -L -c -h -H -o -q -p -W -I -E -F -P -z --line-number --ignore-case --count
  --word-regexp --files-with-matches --name-only --extended-regexp --fixed-strings --perl-regexp --cached --untracked
  --and --or --not --all-match --heading --break --color --no-color --show-function --max-depth=`;
const REFS = `-l --list --contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= --color --no-color`;
const CONFIG_READS = "-l --list --get --get-all --get-regexp";

/** Given a name, `branch` and `tag` create it, unless they were told to list. */
function listing(allowed: string): Rule {
  return (args, program) => {
    const { options, operands } = parseOptions(program, args, allowed);
    const isListing = options.some(({ name }) => name === "-l" || name === "--list");
    if (operands[0] && !isListing) refuse(notKnownToRead(`${program} ${operands[0].source}`));
  };
}

const config: Rule = (args, program) => {
  const allowed = `${CONFIG_READS} --global --local --system --show-origin --show-scope`;
  const { options, operands } = parseOptions(program, args, allowed, true);
  const isOneKey = operands.length === 1 && operands.every((key) => literal(key).includes("."));
  if (!isOneKey && !options.some(({ name }) => CONFIG_READS.split(" ").includes(name))) {
    refuse(notKnownToRead(`${program} without --get`));
  }
};

/** `bare` checks a call that names no subcommand. */
function subcommands(rules: [string, Rule][], bare?: Rule): Rule {
  const byName = new Map(rules);
  return (args, program) => {
    const name = args[0] ? literal(args[0]) : "";
    const rule = byName.get(name);
    if (rule) rule(args.slice(1), `${program} ${name}`);
    else if (bare && args.every(({ text }) => text.startsWith("-"))) bare(args, program);
    else refuse(notKnownToRead(`${program} ${name}`.trim()));
  };
}

const history = only(HISTORY);
const subcommand = subcommands(
  [
    ...each("log show diff diff-tree blame shortlog rev-list", history),
    ...each("status ls-files ls-tree cat-file rev-parse merge-base describe name-rev show-ref", anyArguments),
    ...each("for-each-ref check-ignore check-attr count-objects cherry version", anyArguments),
    ["grep", only(GREP)],
    ["branch", listing(`${REFS} -a -r -v --all --remotes --verbose --show-current`)],
    ["tag", listing(`${REFS} -n?`)],
    ["config", config],
    ["stash", subcommands(each("list show", history))],
    ["reflog", subcommands(each("show", history), history)],
    ["remote", subcommands(each("get-url", anyArguments), only("-v --verbose"))],
    ["worktree", subcommands(each("list", anyArguments))],
    ["submodule", subcommands(each("status", only("--recursive --cached")))],
  ],
  only(""),
);

const git: Rule = (args, program) => {
  const allowed = "-C= -P --no-pager --no-optional-locks --version";
  subcommand(parseOptions(program, args, allowed, true).operands, program);
};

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
  if (!/^(?!path$)([a-z][a-z\d_]*|LC_[A-Z]+|LANG|TZ|IFS|NO_COLOR)$/.test(name))
    refuse(`setting ${name} could change what runs; use another, lower-case name`);
}

/** What `arg` can become when a program, such as find, replaces `token` in it with a text that begins with `start`. */
function substitute(arg: Arg, token: string, start: string, isMany: boolean): Arg {
  const at = literal(arg).indexOf(token);
  return at < 0 ? arg : { ...arg, text: arg.text.slice(0, at) + start, isKnown: false, isMany };
}

const find: Rule = (args, program) => {
  const rest = args.values();
  for (const arg of rest) {
    if (!mayBeOption(arg)) continue;
    if (!arg.isKnown) refuse(couldBeOption(arg.source));
    if (FIND_WITH_VALUE.test(arg.text)) {
      const value: Arg | undefined = rest.next().value;
      if (value?.isMany) refuse(notWrittenOut(value.source));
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
    } else if (!FIND_ALONE.test(arg.text)) refuse(notKnownToRead(`${program} ${arg.text}`));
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
  // xargs may append its input even with -I, since a later -n or -L switches -I off.
  checkProgram([...command, { source: "xargs's input", text: "", isKnown: false, isMany: true }]);
};

/** A second operand is the file to write. */
const uniq: Rule = (args, program) => {
  const { operands } = parseOptions(program, args, "-c -d -D -u -i -f= -s= -w= --count", true);
  if (operands.length > 1 || operands[0]?.isMany) refuse(notKnownToRead(`${program} IN OUT`));
};

/** `test -v 'a[$(command)]'` runs the command. */
const test: Rule = (args, program) => {
  args.forEach((arg, at) => {
    if (arg.isMany) refuse(notWrittenOut(arg.source));
    const next = args[at + 1];
    const mayBeV = arg.isKnown ? arg.text === "-v" : mayBeOption(arg);
    if (mayBeV && next && literal(next).includes("[")) refuse(notKnownToRead(`${program} -v`));
  });
};

/** `-v` and `%n` set a variable. */
const printf: Rule = (args, program) => {
  const [format] = parseOptions(program, args, "", true).operands;
  if (format && /%[^%a-zA-Z]*[hjlLtz]*n/.test(literal(format))) refuse(notKnownToRead(`${program} %n`));
};

const read: Rule = (args, program) => {
  for (const name of parseOptions(program, args, "-r -d=").operands) checkVariable(literal(name));
};

/** Any other operand sets the clock. */
const date: Rule = (args, program) => {
  const setting = parseOptions(program, args, "-u -R -r=").operands.find(({ text }) => !text.startsWith("+"));
  if (setting) refuse(notKnownToRead(`${program} ${setting.source}`));
};

const timeout: Rule = (args, program) => {
  const [duration, ...command] = parseOptions(program, args, "", true).operands;
  if (duration) literal(duration);
  checkProgram(command);
};

function exactly(...forms: string[]): Rule {
  return (args, program) => {
    const given = args.map(literal).join(" ");
    if (!forms.includes(given)) refuse(notKnownToRead(`${program} ${given}`.trim()));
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
  (RULES.get(program) ?? refuse(notKnownToRead(program)))(args, program);
}
