// Whatever the tree, the worker and the user do, no content is beyond recovery after an undo or an isolated worker.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isolate } from "../src/files/isolation/isolate.ts";
import { mergeLines } from "../src/files/merge.ts";
import { COMMIT, project } from "./project.ts";

const PATHS = ["a", "b.book", "c.env", "d", "d/e", "d/f.env", "out/g", "'日本 語'", "./-x", "'l\nm'"];
const SETUP = `git init -q; printf '*.env\\nout\\n' > .gitignore; git config filter.strip.clean 'sed /output/d'
  printf '*.book filter=strip\\n* text=auto\\n' > .gitattributes; mkdir d out many; (cd many; seq 21 | xargs touch)`;

const path = fc.constantFrom(...PATHS);
const unique = fc.nat();
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(path, unique).map(([to, n]) => `printf 'one ${n}\\r\\noutput ${n}\\nthree\\n' > ${to}`),
  },
  fc.tuple(path, unique).map(([to, n]) => `sed -i 's/three/${n}/' ${to}`),
  fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(path, path).map(([from, to]) => `ln -s ${from} ${to}`),
  fc.tuple(path, path).map(([from, to]) => `ln ${from} ${to}`),
  fc.tuple(path, fc.constantFrom(600, 755)).map(([to, mode]) => `test -f ${to} && chmod ${mode} ${to}`),
  path.map((to) => `rm -r ${to}`),
  fc.constant("mkdir d out"),
  fc.constant(COMMIT),
);
const script = (minLength) =>
  fc.array(step, { minLength, maxLength: minLength + 4 }).map((steps) => `${steps.join("\n")}\n:`);

/** The contents of the regular files under `folder`, outside git's own. */
function contentsIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = join(folder, entry.name);
    if (entry.name === ".git") return [];
    return entry.isDirectory() ? contentsIn(file) : entry.isFile() ? readFileSync(file, "latin1") : [];
  });
}

function expectKept(top, contents) {
  const now = new Set(contentsIn(top));
  expect(contents.filter((content) => !now.has(content))).toEqual([]);
}

test("undo destroys nothing, and changes nothing if it fails", async () => {
  let undone = 0;
  const property = fc.asyncProperty(script(8), script(2), script(0), async (tree, work, edits) => {
    const { top, root, sh, run, w1, undo, state } = project(`${SETUP}\n${tree}`);
    await run(w1, work);
    sh(edits);
    if (!w1.activity.fileLog) return;
    const [contents, before] = [contentsIn(root), state()];
    await undo().then(
      () => undone++,
      () => expect(state()).toBe(before),
    );
    expectKept(top, contents);
  });
  await fc.assert(property, { seed: 14, numRuns: Number(process.env.RUNS ?? 15) });
  expect(undone).toBeGreaterThan(5);
});

test("an isolated worker's merge and clean-up destroy nothing", async () => {
  let merged = 0;
  const property = fc.asyncProperty(script(8), script(2), script(0), async (tree, work, edits) => {
    const { top, root, tracker, sh, w1, state } = project(`${SETUP}\n${tree}`);
    const { finish } = await isolate(tracker, w1, "w1-test");
    sh(work, w1.cwd);
    sh(edits);
    const [contents, before] = [[...contentsIn(root), ...contentsIn(w1.cwd)], state()];
    const { status } = await finish({ status: "done" });
    if (status === "done") merged++;
    else expect(state()).toBe(before);
    // A copy of a file that git has exactly, and that the user has since replaced, is git's to keep.
    const inGit = sh("git cat-file --batch --batch-all-objects");
    expectKept(
      top,
      contents.filter((content) => !inGit.includes(content)),
    );
  });
  await fc.assert(property, { seed: 14, numRuns: Number(process.env.RUNS ?? 10) });
  expect(merged).toBeGreaterThan(3);
});

test("edits to different lines merge, however near", () => {
  const edit = fc.tuple(fc.constantFrom("keep", "mine", "theirs"), fc.constantFrom("", "new\n", "new\nnewer\n"));
  const property = fc.property(fc.array(edit, { maxLength: 8 }), (edits) => {
    const text = (...sides) =>
      Buffer.from(
        edits
          .map(([side, lines], at) => (sides.includes(side) ? lines.replaceAll("\n", `${at}\n`) : `line ${at}\n`))
          .join(""),
      );
    expect(mergeLines(text(), text("mine"), text("theirs"))).toEqual({ bytes: text("mine", "theirs"), isClean: true });
  });
  fc.assert(property, { seed: 14 });
});
