import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeContext } from "../src/config/schemas.ts";
import { cutText, describeOutput } from "../src/context/cut.ts";
import { ruleFor } from "../src/context/truncation.ts";

const cut = (text, options = {}) => cutText([text], { keep: "failures", chars: 8000, path: "/full.txt", ...options });
const run = (line, at, failure) =>
  Array.from({ length: 1800 }, (_, i) => (i + 1 === at ? failure : line(i))).join("\n");
const word = (n) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

const FAILURES = [
  " FAIL  test/sum.test.ts > adds",
  "\x1b[31mFAIL\x1b[0m sum",
  "  ● sum › adds",
  "   × adds 3ms",
  "not ok 900 - adds",
  "FAILED test_sum.py::test_adds - assert 'PASSED' == 1",
  "--- FAIL: TestAdds (0.00s)",
  "test sum::adds ... FAILED",
  "error[E0308]: mismatched types",
  "sum.ts(3,1): error TS2322: Type 'string' is not assignable",
  "sum.c:3:1: error: expected ';'",
  "AssertionError: expected 1 to be 2",
  "测试失败：加法",
  "用例 900 未通过",
];
const NOISE = [
  (n) => `  ✓ throws Error: FAILED ${word(n)}`,
  (n) => `test_error.py::test_${word(n)} error PASSED`,
  (n) => `test error ${word(n)} ... ok`,
  (n) => `handles the error of ${word(n)}`,
  (n) => `ERROR: expected refusal of ${word(n)}`,
  (n) => `错误处理 ${word(n)} 通过`,
];

test.each(FAILURES)("%j is kept wherever it stands among 1,800 lines that speak of errors", async (failure) => {
  for (const line of NOISE) {
    for (const at of [1, 30, 60, 900, 1700, 1760, 1800]) {
      const text = await cut(run(line, at, failure));
      expect(text.replace(/.\[\d+m/g, "")).toContain(failure.replace(/.\[\d+m/g, ""));
    }
  }
});

test("a failure comes with its line number and the lines that explain it", async () => {
  const text = await cut(run((n) => `ok ${n}`, 900, "not ok 900\r\n  expected: 1\r\n  actual: 2\r"));
  expect(text).toContain("900: not ok 900\n901:   expected: 1\n902:   actual: 2\n[End");
});

test("it says so when not all failures fit", async () => {
  expect(await cut(run((n) => `FAIL ${word(n)}`))).toContain("did not fit");
});

test("a failure is found inside one huge line", async () => {
  const text = await cut(`${"😀".repeat(50_250)} AssertionError: 1 is not 2 ${"😀".repeat(50_000)}`);
  expect(text).toMatch(/lines 1-1 of 1\..*AssertionError: 1 is not 2/s);
});

test("the note names exactly the lines that are missing", async () => {
  const text = await cut(`${run((n) => `line ${n + 1}`)}\n`);
  const [before, from, to, after] = /(\d+)\n\[.*lines (\d+)-(\d+) of 1800\..*\nline (\d+)/
    .exec(text)
    .slice(1)
    .map(Number);
  expect([from, to]).toEqual([before + 1, after - 1]);
});

test("any text is cut to size and stays well formed, however it arrives", async () => {
  const part = fc.tuple(fc.constantFrom("😀", "a", "\r\n", "FAIL 😀\n", "error x\n", "错"), fc.nat(1500));
  const keeps = fc.constantFrom("head", "tail", "ends", "failures");
  const property = fc.asyncProperty(
    fc.array(part),
    keeps,
    fc.integer({ min: 1000, max: 9000 }),
    async (parts, keep, chars) => {
      const chunks = parts.map(([text, count]) => text.repeat(count));
      const text = await cutText(chunks, { keep, chars, path: "/full.txt" });
      expect(text.length).toBeLessThanOrEqual(chars);
      expect(text.isWellFormed()).toBe(true);
      expect(text).toBe(await cut(chunks.join(""), { keep, chars }));
    },
  );
  await fc.assert(property, { seed: 5 });
});

test("rules merge tool by tool, and * reaches only tools with no rule of their own", () => {
  const { truncate } = mergeContext([
    { truncate: { bash: { chars: 2000 }, diff: { chars: 3000 }, "*": { chars: 5000 } } },
    { truncate: { bash: { keep: "tail" } } },
  ]);
  expect(["bash", "diff", "task", "read", "fetch"].map((tool) => ruleFor(tool, truncate))).toMatchObject([
    { keep: "tail", chars: 2000 },
    { keep: "ends", chars: 3000 },
    { keep: "all" },
    { keep: "head", chars: 32_000 },
    { keep: "ends", chars: 5000 },
  ]);
});

test.each([
  ["sed -n 1,200p a.py; cat b.py && git -C x diff", "isAsked hasSource"],
  ["cd src && echo --- && (rg -A9 x; /bin/cat a) | head -400", "isAsked hasSource"],
  ['for f in $(python list.py); do nl "$f"; done', "isAsked hasSource"],
  ["git ls-files | xargs -n 1 cat; timeout 5 sed -n 1p a; bash -c 'cat a'", "isAsked hasSource"],
  ["timeout 60 env CI=1 make tail", "hasLog"],
  ["cat build.log", "isAsked hasLog"],
  ["pytest 2>&1 | tail -300", "isAsked hasLog"],
  ["pytest; git diff", "isAsked hasSource hasLog"],
  ["CI=1 npm test -- $(cat files)", "hasLog"],
  ["sed -Ei s/a/b/ x && node t.js", "hasLog"],
  ["cat > x <<E\na\nE\nnode t.js", "hasLog"],
  ["cat x 2>/dev/null", "isAsked hasSource"],
  ["git commit -m x", "hasLog"],
  ["echo 'unclosed", "hasLog"],
])("the output of %j: %s", (command, traits) => {
  expect(
    Object.entries(describeOutput(command))
      .flatMap(([trait, holds]) => (holds ? trait : []))
      .join(" "),
  ).toBe(traits);
});

test("among source code, only a runner's own lines are possible failures", async () => {
  const source = (n) => ["    except KeyError:", "    raise AssertionError(error)", "  # FAIL if it fails"][n % 3];
  const text = await cut(run(source, 900, "FAILED test_a.py::test_b"), { hasSource: true });
  expect(/Possible failures.*\n(.*)/.exec(text)[1]).toBe("900: FAILED test_a.py::test_b");
  expect(await cut(run(source), { hasSource: true })).not.toContain("ossible failures");
});
