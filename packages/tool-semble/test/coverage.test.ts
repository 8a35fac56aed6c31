// An answer may call itself complete only if it is.
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { search } from "../src/search.ts";

const KEY = `"-----BEGIN PRIVATE KEY-----\\n${"A".repeat(64)}"`;
const notebook = (source) => JSON.stringify({ cells: [{ cell_type: "code", source }] }, null, 1);

function project(files) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "pi-coverage-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const cwd = join(root, "project");
  writeFiles(cwd, { "ship.py": "def ship():\n    pass\n", ...files });
  async function ask(query, file = "") {
    const scope = { path: join(cwd, file), isFile: file !== "" };
    return (await search({ search: async () => [] }, { query, scope, topK: 5 }, cwd, 64)).text;
  }
  return { cwd, ask };
}

test.each([
  ["a cache", { ".cache/a.py": "ship()", "__pycache__/a.pyc": "\0" }, "ship", /: 0; skipped .cache$/],
  ["a notebook's escapes", { "a.ipynb": notebook(["a\nship()", "\tship()", "\\nship"]) }, "ship", /: 2, complete/],
  ["a notebook's quotes", { "a.ipynb": notebook(['df["price"]']) }, `'df["price"]'`, /: 1, complete/],
  ["UTF-16 with no mark", { "a.sql": Buffer.from("ship()", "utf16le") }, "ship", /: 0; not counting those in a.sql$/],
  ["Latin-1", { "a.txt": Buffer.from("café", "latin1") }, '"café"', /: 0; skipped a.txt$/],
  ["CRLF in the query", { "a.txt": "a\r\nb\r\n" }, '"a\r\nb"', /: 1, complete/],
  ["a use beside a key", { "a.py": `ship(${KEY})` }, "ship", /: 0; not counting those in a.py$/],
  ["a definition with a key", { "a.py": `def sign():\n  k = ${KEY}` }, "sign", /^a.py:1-2\n\[Not shown.*\]\n\nMatches/],
  [
    "a comment after an overloaded function's brace",
    { "a.ts": "function f(a: 1): void;\nfunction f(a) { // Any.\n  go();\n}\nfunction f() {}" },
    "f",
    /\[1 overload.*\n2:.*\n3: {2}go/,
  ],
])("%s", async (_, files, query, answer) => {
  expect(await project(files).ask(query)).toMatch(answer);
});

test("a binary file that is named is not called searched", async () => {
  expect(await project({ "a.log": "\0boom" }).ask('"boom"', "a.log")).toMatch(/; skipped a.log$/);
});

test.skipIf(process.platform === "win32")("a link is named if it leads out of the folder", async () => {
  const { cwd, ask } = project({ "../shared/a.py": "ship()" });
  symlinkSync("../shared", join(cwd, "shared"));
  symlinkSync("ship.py", join(cwd, "same.py"));
  expect(await ask("ship")).toMatch(/: 0; skipped shared$/);
});

test("what git has not checked out is named, and what the user deleted is not", async () => {
  const { cwd, ask } = project({ "sparse.py": "ship()", "deleted.py": "ship()" });
  const git = (...args) => execFileSync("git", args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
  git("init", "--quiet");
  git("add", "--all");
  git("update-index", "--skip-worktree", "sparse.py");
  git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
  writeFiles(join(cwd, "lib"), {});
  for (const name of ["sparse.py", "deleted.py"]) rmSync(join(cwd, name));
  expect(await ask("ship")).toMatch(/: 0; skipped lib, sparse.py$/);
});
