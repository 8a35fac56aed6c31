import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parseGrep } from "../src/hooks/grep-command.ts";
import { summarise, tally } from "../src/hooks/grep-flood.ts";
import { sumUpFlood } from "../src/hooks/grep-output.ts";
import { isPlainPhrase, rankedAnswer } from "../src/hooks/grep-ranked.ts";

const parse = (command) => parseGrep(command, {});

function folderWith(files) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "pi-hooks-")));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return dir;
}

test.each([
  ['grep -r "a b" ./src', ["a b"], ["./src"]],
  ["grep --recursive -ni --color=never 'a|b;c&d' src lib", ["a|b;c&d"], ["src", "lib"]],
  ["grep foo src -Rn --include=*.ts", ["foo"], ["src"]],
  ["grep -rne a -e b", ["a", "b"], ["."]],
  ['rg -n -t ts -- "-x \\"你好\\"" my\\ dir', ['-x "你好"'], ["my dir"]],
  ['rg "end$"', ["end$"], ["."]],
])("%s is recognised", (command, patterns, paths) => {
  expect(parse(command)).toMatchObject({ patterns, paths });
});

test.each([
  ...["-c", "-o", "-l", "-L", "-v", "-q", "-h", "-z", "-C3", "-A 2", "-3", "-m1", "--count", "--color=always"].map(
    (flag) => `grep -r ${flag} a src`,
  ),
  ...[
    "| head",
    "&",
    ";",
    "&& ls",
    "\nls",
    "> out",
    "2>/dev/null",
    "$(pwd)",
    '"`pwd`"',
    "$HOME",
    "*.ts",
    "{a,b}",
    '"',
  ].map((tail) => `grep -r a src ${tail}`),
  ...["grep a file", "rg -r new old", "rg -I a", "rg --files", "rg --json a", "rg", "A=1 rg a", "! rg a", "rg a -"],
])("%j is left alone", (command) => {
  expect(parse(command)).toBeUndefined();
});

test("rg is left alone when a configuration file may add options", () => {
  expect(parseGrep("rg a", { RIPGREP_CONFIG_PATH: "rc" })).toBeUndefined();
});

test("any quoted pattern arrives intact", () => {
  const survives = (text) => parse(`rg -- '${text.replaceAll("'", "'\\''")}' src`).patterns[0] === text;
  fc.assert(fc.property(fc.string(), survives), { seed: 1 });
});

test("only a description counts as a plain phrase", () => {
  const phrases = ["retry failed uploads", "Parse the HTTP header", "function that signs tokens", "重试失败的上传"];
  const others = ["retry", "parseHeader", "class Upload", "def retry", "retry.*upload", "^a b", "a_b c", "DROP TABLE"];
  expect([...phrases, ...others].filter(isPlainPhrase)).toEqual(phrases);
});

test("ranked chunks follow the command's paths and filters, or are not given", async () => {
  const cwd = folderWith({});
  for (const name of ["a", "b"]) mkdirSync(join(cwd, name));
  const search = async ({ scope }) =>
    ["x.ts", "x.py", "gen/y.py"].map((name) => ({ file: join(scope.path, name), start: 1, end: 1, code: "code" }));
  const files = async (command) => (await rankedAnswer({ search }, parse(command), cwd))?.match(/^\S+(?=:1-1)/gm);

  expect(await files("grep -r x a b --include=*.py --exclude-dir=gen")).toEqual(["a/x.py", "b/x.py"]);
  expect(await files("rg x a -g '*.ts'")).toEqual(["a/x.ts"]);
  for (const command of ["rg x -t py", "rg x -g '!*.ts'", "grep -r x --exclude=x.ts", "rg x -g '*.go'"]) {
    expect(await files(command), command).toBeUndefined();
  }
});

test("a summary stays under 4,000 characters, and its counts add up", () => {
  const shape = fc.record({ files: fc.integer({ min: 1, max: 3000 }), name: fc.nat(300), width: fc.nat(500) });
  const holds = ({ files, name, width }) => {
    const lines = Array.from(
      { length: files * 2 },
      (_, i) => `${"d".repeat(name)}${i % files}.ts:${"x".repeat(width)}`,
    );
    const counted = tally(lines.join("\n"), (line) => line.split(":")[0]);
    const text = summarise(counted, ["x"], "full.log");
    const counts = [...text.matchAll(/^(?:\S+|\d+ more files): (\d+)/gm)].map((match) => Number(match[1]));
    expect(text.length).toBeLessThan(4000);
    expect(text).toContain(`${files * 2} matching lines in ${files} file`);
    expect(counts.reduce((a, b) => a + b)).toBe(files * 2);
  };
  fc.assert(fc.property(shape, holds), { seed: 1, numRuns: 20 });
});

test.skipIf(process.platform === "win32")("a flood is counted only if every line has a certain file", async () => {
  const cwd = folderWith({ "a:b.ts": "", c: "", "c:1": "", "lone.ts": "key: value\r\n" });
  async function summary(command, text) {
    const raw = { toolName: "bash", content: [{ type: "text", text }] };
    const result = await sumUpFlood(parse(command), raw, async (same) => same, cwd);
    if (result === raw) return undefined;
    rmSync(result.details.fullOutputPath);
    return result.content[0].text;
  }
  const flood = "a:b.ts:1:key: value\n".repeat(1900);

  expect(await summary("rg key", `${flood}Binary file x matches\n`)).toMatch(/\na:b.ts: 1900\nNot counted: 1 /);
  expect(await summary("rg -n key lone.ts", "1:key: value\r\n".repeat(1900))).toContain("\nlone.ts: 1900\n");
  expect(await summary("rg key", `${flood}[cut]\n`)).toBeUndefined();
  expect(await summary("rg key", `${flood}c:1:key\n`)).toBeUndefined();
});
