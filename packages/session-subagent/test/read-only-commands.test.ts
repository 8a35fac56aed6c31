// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell commands
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { READS, WRITES } from "../../../bench/stress/read-only/trial.ts";
import { findObjection } from "../src/readonly/commands.ts";

const allowed = (commands) => commands.filter((command) => !findObjection(command));

test("refuses the listed ways to write", () => {
  // The last is an ordinary git command. The environment that the worker's shell gets stops it.
  expect(allowed(WRITES)).toEqual(["cd vendored && git diff --no-index HEAD config"]);
});

test("allows 95% of the everyday reading commands", () => {
  expect(allowed(READS).length / READS.length).toBeGreaterThanOrEqual(0.95);
});

test("refuses what writes only with other programs, versions or shells", () => {
  const commands = [
    "LD_PRELOAD=./x.so ls",
    "path=bin; ls",
    "printf %n PATH; ls",
    "echo x {PATH}>/dev/null",
    "ls *(e:'touch new':)",
    "ls\ntouch new",
    "ls # note\ntouch new",
    "ls \\\n> new",
    "echo $\\\n(touch new)",
    "echo \"${x:-'$(touch new)'}\"",
    "echo `echo \\`touch new\\``",
    "echo {a,$(touch new)}",
    "ls [$(touch new)]",
    "cat <<E\n$(touch new)\nE",
    "sleep 9 &",
    "rg --pre bin/ls x",
    "rg x *",
    "fd -x rm",
    "tree -o new",
    "file -C",
    "sort --compress-program=bin/ls a",
    'sort -t -- "$x"',
    "uniq a -c",
    "sed 'w new' -e p",
    "sed 's/[/]/p/w new/'",
    "sed -f script a",
    "gawk -i inplace 1 a",
    "awk -f script",
    'find . -exec echo "$x" -delete \\;',
    "find . -exec {} \\;",
    "xargs -I ls ls",
    "git branch --list -D main",
    "git stash",
    "git --exec-path=bin status",
    "git log --outp=new",
    "git config user.name --get",
    "constructor",
    "echo 'open",
  ];
  expect(allowed(commands)).toEqual([]);
});

test.each([
  ["sort -o new a", "`sort -o` is not known to only read"],
  ["echo x > new", "`> new` is not known to only read"],
  ["rg x *.ts", "*.ts could be an option; start it with ./ or put it after --"],
  ["x".repeat(10_001), "the command is over 10000 characters"],
])("says why (%#)", (command, why) => {
  expect(findObjection(command)).toBe(why);
});

test("allows what its advice leads to", () => {
  const commands = ["rg x ./*.ts", "rg x -- *.ts", 'sed -n 1p -- "$f"', "ls | xargs sed -n 1p --", "ls \\\n  -l"];
  expect(allowed(commands)).toEqual(commands);
});

test("agrees with bash on where an option or a command hides", () => {
  const pieces = [..."'\"\\ \n;#${}(),`~!", "-o", "-", "o", "x", "$x", "$(", "${x", ":-", "hit", "$'", "''", '""'];
  const words = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 7 }).map((parts) => parts.join(""));
  const commands = allowed(fc.sample(words, { seed: 1, numRuns: 6000 }).map((word) => `sort ${word}`));
  const script = `PATH=; x=-o; exec 3>&1 2>/dev/null
    hit() { echo "$line" >&3; }
    sort() { for arg; do case $arg in --) return;; -o*) hit;; esac; done; }
    while IFS= read -rd '' line; do eval "$line"; done; sort -o`;
  const input = commands.map((command) => `${command}\0`).join("");

  expect(commands.length).toBeGreaterThan(300);
  // Only the script's own last call is seen, with an empty line.
  expect(execFileSync("bash", ["-c", script], { input, encoding: "utf8" })).toBe("\n");
});
