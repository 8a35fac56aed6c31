// Tells by name the programs that only look, and those that run tests. One that is missing here causes a needless
// notice or a missed tick, but never hides a failure.

import { basename } from "node:path";

const anyOf = (...names: string[]): string => `(?:${names.join("|")})`;

/** A non-zero status of these is an answer, such as "no match", and no failure. */
const LOOKERS = anyOf(
  ..."grep egrep fgrep rg ag ls find fd tree diff cmp cat head tail less wc nl sort uniq cut tr awk jq".split(" "),
  ..."stat file du pwd echo printf read true : test \\[ which type pgrep ps lsof".split(" "),
  "command -v",
  "sed -n",
  "git(?: --no-pager| -C \\S+)* (?:diff|grep|log|show|status|blame|ls-files|rev-parse|check-ignore)",
);

/** With these options, a program of that list changes files or runs another program. */
const ACTING_OPTIONS: Record<string, RegExp> = {
  find: /^-(delete|exec|execdir|ok|okdir|fprint.*|fls)$/,
  fd: /^(-[xX]|--exec.*)$/,
  sed: /^(-[a-zA-Z]*i|--in-place)/,
  sort: /^(-[a-zA-Z]*o|--output)/,
  awk: /^-i/,
};

const TEST_RUNNERS = anyOf(
  ..."pytest py\\.test unittest tox nox jest vitest mocha ava tap rspec phpunit pest ctest bats prove busted".split(
    " ",
  ),
  "(?:node|tsx)(?: -\\S+)* --test",
  "(?:npm|pnpm|yarn|bun)(?: -\\S+)*(?: run)? (?:t|test(?::\\S+)?)",
  "(?:go|cargo|deno|dotnet|swift|mix|dart|flutter|playwright|rake|rails|composer|bazel|sbt|stack|cabal|zig build) test",
  "(?:make|mvnw?|gradlew?)(?: \\S+)* (?:test|check|verify)",
  "cargo nextest run",
  "python[\\d.]* (?:\\S*/)?manage\\.py test",
);

/** Programs that only start the program named after them, such as `npx`. */
const LAUNCHER = anyOf(
  "(?:env|time|nice|xargs|npx|bunx|uvx|pnpm|yarn)(?: -\\S+| \\w+=\\S*)*",
  "timeout(?: -\\S+)* \\S+",
  "(?:uv|poetry|pdm|pipenv|hatch|coverage) run(?: -\\S+)*",
  "(?:npm|pnpm|bundle) exec(?: --)?",
  "python[\\d.]*(?: -[A-Za-ln-z]\\S*)* -m",
);

/** Only this many words of a command are searched for the program's name. */
const LEADING_WORDS = 12;

function isOneOf(names: string): (words: string[]) => boolean {
  const pattern = new RegExp(`^(?:(?:\\S*/)?${LAUNCHER} )*(?:\\S*/)?${names}(?: |$)`);
  return (words) =>
    pattern.test(
      words
        .slice(0, LEADING_WORDS)
        .map((word) => word.replace(/\s/g, "_"))
        .join(" "),
    );
}

const [startsLooker, startsRunner] = [isOneOf(LOOKERS), isOneOf(TEST_RUNNERS)];

const hasActingOption = (words: string[]): boolean =>
  Object.entries(ACTING_OPTIONS).some(
    ([program, option]) => words.some((word) => basename(word) === program) && words.some((word) => option.test(word)),
  );

export const onlyLooks = (words: string[]): boolean =>
  startsLooker(words) && !startsRunner(words) && !hasActingOption(words);

export const isTestRunner = (words: string[]): boolean =>
  startsRunner(words) &&
  !words.some((word) => /^(-h|--help|--version|--collect-only|--co|--list|--no-run)$/.test(word));
