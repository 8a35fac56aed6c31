import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { Corpus } from "../src/engines/embedded/corpus.ts";
import { createEmbeddedEngine } from "../src/engines/embedded/engine.ts";
import { isIgnoredUnder, ruleSourceFor } from "../src/engines/embedded/ignore-rules.ts";
import { isSecret } from "../src/engines/secrets.ts";
import { readSettings } from "../src/settings.ts";

const CODE = "def walrus():\n    pass\n";
const sources = (...paths) => Object.fromEntries(paths.map((path) => [path, CODE]));

function project(files, maxMegabytes = undefined) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-embedded-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(root, files);
  const engine = createEmbeddedEngine(maxMegabytes);
  async function found(path = ".", extra = {}) {
    const scope = { path: join(root, path), isFile: false };
    const hits = await engine.search({ query: "walrus", content: "code", topK: 100, scope, ...extra });
    return [...new Set(hits.map(({ file }) => relative(root, file).replaceAll(sep, "/")))].sort();
  }
  return { root, found };
}

test("ignore files hold without git, from parents too, and the innermost wins", async () => {
  const { root, found } = project({
    ".gitignore": "\uFEFFlib/\r\n*.gen.py\r\nout/*\r\n",
    ".ignore": "a.py",
    ".sembleignore": "b.py",
    "pkg/.gitignore": "!lib/\n/c.py",
    ...sources("a.py", "b.py", "c.py", "lib/d.py", "out/e.py", "node_modules/m/f.py", ".../g.py"),
    ...sources("pkg/c.py", "pkg/x.gen.py", "pkg/lib/d.py", "pkg/lib/x.gen.py"),
  });
  expect(await found("pkg")).toEqual(["pkg/lib/d.py"]);
  for (const folder of ["lib", "out", "node_modules/m"]) expect(await found(folder)).toHaveLength(1);
  expect(await found()).toEqual([".../g.py", "c.py", "pkg/lib/d.py"]);
  writeFiles(root, { ".ignore": "c.py" });
  expect(await found()).toEqual([".../g.py", "a.py", "pkg/lib/d.py"]);
});

test("a repository and its worktree follow info/exclude, and nothing above them", async () => {
  const { found } = project({
    ".gitignore": "a.py",
    "repo/.git/info/exclude": "b.py",
    "repo/.git/worktrees/tree/commondir": "../..\n",
    "tree/.git": "gitdir: ../repo/.git/worktrees/tree\n",
    ...sources("repo/src/a.py", "repo/src/b.py", "tree/a.py", "tree/b.py"),
  });
  expect(await found("repo/src")).toEqual(["repo/src/a.py"]);
  expect(await found("tree")).toEqual(["tree/a.py"]);
});

test("git's global ignore file holds in and outside a repository, and a project's own rules come first", async () => {
  const names = ["a.local.py", "repo/b.local.py", "repo/kept.local.py", "repo/mine/c.py", "repo/src/mine/d.py"];
  const { root, found } = project({
    "xdg/git/ignore": "\uFEFF*.local.py\r\n/mine/\r\n",
    "other-ignore": "d.py",
    "repo/.gitignore": "!kept.local.py",
    ...sources(...names),
  });
  vi.stubEnv("XDG_CONFIG_HOME", join(root, "xdg"));
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(root, "config"));
  vi.stubEnv("HOME", root);
  execFileSync("git", ["init", "--quiet", join(root, "repo")]);
  const shown = ["repo/kept.local.py", "repo/src/mine/d.py"];
  expect(await found()).toEqual(shown);
  expect(await found("repo/mine")).toEqual(["repo/mine/c.py"]);
  // What the semble CLI finds is judged file by file, by the same rules.
  const source = await ruleSourceFor(root);
  expect(names.filter((name) => !isIgnoredUnder(root, join(root, name), source))).toEqual(shown);

  writeFiles(root, { config: "[core]\nexcludesFile = ~/other-ignore\n" });
  expect(await found()).toEqual(names.slice(0, -1));
});

test("well-known credential files are secrets, but not code or samples of such a name", () => {
  const secrets = `credentials.json config/Secrets.yml secrets.prod.yaml .streamlit/secrets.toml k8s/db-secret.yaml
    client_secret_12.apps.json serviceAccountKey.json application_default_credentials.json .docker/config.json token.json`;
  const others = "secrets.py credentials.ts secrets.example.yml secretary.json serviceaccount.yaml docs/secrets.md";
  const hidden = (names) => names.split(/\s+/).filter((name) => isSecret({ file: `/project/${name}`, code: "" }));
  expect(hidden(secrets)).toEqual(secrets.split(/\s+/));
  expect(hidden(others)).toEqual([]);
});

test.skipIf(process.platform === "win32")("what is not source is skipped", async () => {
  const { root, found } = project({
    ...sources("a.py", "b.min.js"),
    "binary.py": `${CODE}\0`,
    "huge.py": CODE.repeat(50_000),
    "bundle.js": "walrus();".repeat(1000),
  });
  symlinkSync(root, join(root, "loop"));
  execFileSync("mkfifo", [join(root, "pipe.py"), join(root, ".gitignore")]);
  expect(await found()).toEqual(["a.py"]);
});

test("an edit that leaves the size and times as they were is seen, and an unreadable file is dropped", () => {
  const { root } = project(sources("a.py"));
  const file = join(root, "a.py");
  const stats = statSync(file);
  const corpus = new Corpus();
  corpus.update(file, stats);
  writeFiles(root, { "a.py": CODE.replace("walrus", "badger") });
  expect(corpus.isCurrent(file, stats)).toBe(false);
  corpus.update(file, stats);
  expect(corpus.index.search({ query: "badger", topK: 1, root, accept: () => true })).toHaveLength(1);
  rmSync(file);
  corpus.update(file, stats);
  expect(corpus.has(file)).toBe(false);
});

test("an abort stops one caller's build, and the other caller finishes it", async () => {
  const { found } = project(sources("a.py", "b.py", "c.py", "d.py"));
  let clock = 0;
  const slow = vi.spyOn(performance, "now").mockImplementation(() => (clock += 500));
  onTestFinished(() => slow.mockRestore());
  const esc = new AbortController();
  const progress = [];
  const stopped = found(".", { signal: esc.signal, onProgress: (text) => text.includes("2 of 4") && esc.abort() });
  const other = found(".", { onProgress: (text) => progress.push(text) });
  await expect(stopped).rejects.toThrow("Search aborted.");
  expect(await other).toHaveLength(4);
  expect(progress[progress.indexOf("Indexing: 2 of 4 files") + 1]).toBe("Listing files: 1");
});

test("paths that fit only one at a time are each answered, and together refused", async () => {
  const filler = "x = 1\n".repeat(100_000);
  const { found } = project({ ...sources("a/a.py", "b/b.py"), "a/big.py": filler, "b/big.py": filler }, 1);
  for (const name of ["a", "b", "a"]) expect(await found(name)).toEqual([`${name}/${name}.py`]);
  await expect(found()).rejects.toThrow("narrower path");
});

test("settings take any letter case", () => {
  const env = { PI_SEMBLE_ENGINE: " Cli ", PI_SEMBLE_GREP: "OFF", PI_SEMBLE_LINE_THRESHOLD: "50" };
  expect(readSettings(env)).toMatchObject({ engine: "cli", grep: "off", lineThreshold: 50, problems: [] });
});

test.each(["soon", "0", "-1", "1e9", "3601"])("a timeout of %s gets one message and the default", (value) => {
  const problems = [expect.stringContaining("PI_SEMBLE_TIMEOUT")];
  expect(readSettings({ PI_SEMBLE_TIMEOUT: value })).toEqual({ ...readSettings({}), problems });
});
