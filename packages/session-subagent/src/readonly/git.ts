// The parts of git that only read. An alias cannot take a built-in command's name, so none is ever run.
import { READ_ONLY_TEXT as TEXT } from "../config/wording.ts";
import { anyArguments, each, literal, only, parseOptions, type Rule, refuse } from "./options.ts";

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
    if (operands[0] && !isListing) refuse(TEXT.notListed(`${program} ${operands[0].source}`));
  };
}

const config: Rule = (args, program) => {
  const allowed = `${CONFIG_READS} --global --local --system --show-origin --show-scope`;
  const { options, operands } = parseOptions(program, args, allowed, true);
  const isOneKey = operands.length === 1 && operands.every((key) => literal(key).includes("."));
  if (!isOneKey && !options.some(({ name }) => CONFIG_READS.split(" ").includes(name))) {
    refuse(TEXT.notListed(`${program} without --get`));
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
    else refuse(TEXT.notListed(`${program} ${name}`.trim()));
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

export const git: Rule = (args, program) => {
  const allowed = "-C= -P --no-pager --no-optional-locks --version";
  subcommand(parseOptions(program, args, allowed, true).operands, program);
};
