import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execaSync } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { diffTool, gitReadTool } from "../src/tools/git.ts";
import { pathsInRevision } from "../src/tools/git-gates.ts";

async function run(tool, cwd, args) {
  return (await tool.execute("id", args, undefined, undefined, { cwd })).content[0].text;
}

/** A new repository, and a program that leaves a marker when it runs. */
function createRepository(files) {
  const root = mkdtempSync(join(tmpdir(), "pi-git-")).replaceAll("\\", "/");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  vi.stubEnv("GIT_CONFIG_GLOBAL", `${root}/config`);
  writeFiles(root, { config: "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n" });
  writeFileSync(`${root}/program`, `#!/bin/sh\ntouch "${root}/ran"\nexit 1\n`, { mode: 0o755 });
  const cwd = `${root}/project`;
  writeFiles(cwd, files);
  const git = (...args) => execaSync("git", args, { cwd, reject: false }).stdout;
  git("init");
  git("add", ".");
  return { root, cwd, git, program: `${root}/program`, hasRun: () => existsSync(`${root}/ran`) };
}

test.each([
  ["HEAD~2:src/a:b.ts", ["src/a:b.ts"]],
  [":.env", [".env"]],
  [":2:.env", [".env"]],
  ["HEAD:../.env", ["../.env"]],
  ["HEAD:a..origin/main:.env", ["a", ".env"]],
  ["main@{2026-01-01 12:00}:.env", [".env"]],
  ["HEAD^{/fix: typo}", []],
  [":/fix: typo", []],
  ["main...HEAD", []],
])("the revision %s names the files %j", (revision, paths) => {
  expect(pathsInRevision(revision)).toEqual(paths);
});

test("diff works before the first commit", async () => {
  const { cwd } = createRepository({ a: "one\n" });
  expect(await run(diffTool, cwd, {})).toContain("+one");
});

test("in a subfolder, paths are relative to it and nothing above it is hidden", async () => {
  const { cwd, git } = createRepository({ "src/a": "one\n", "src/b": "\0", ".gitignore": "*.log\n" });
  git("commit", "-m", "Start");
  writeFiles(cwd, { top: "new\n", "src/x.log": "" });
  const src = join(cwd, "src");
  expect(await run(diffTool, src, {})).toContain("../top");
  expect(await run(gitReadTool, src, { action: "show", path: join(src, "a") })).toBe("one");
  expect(await run(gitReadTool, src, { action: "show", path: "b" })).toContain("is binary");
  await expect(run(diffTool, src, { path: "x.log" })).rejects.toThrow("ignored");
  await expect(run(gitReadTool, src, { action: "show", path: "typo" })).rejects.toThrow("does not exist");
  await expect(run(gitReadTool, src, { action: "show", path: "[id].tsx" })).rejects.toThrow("does not exist");
});

test("the user's settings hide and colour nothing, and a path may be a mention", async () => {
  const { cwd, git } = createRepository({ top: "one\n", "src/a": "", "src/@b": "scoped", "src/b": "" });
  git("commit", "-m", "Start");
  for (const setting of ["diff.relative true", "log.showRoot false", "blame.coloring highlightRecent"]) {
    git("config", ...setting.split(" "));
  }
  vi.stubEnv("GIT_LITERAL_PATHSPECS", "1");
  writeFiles(cwd, { top: "two\n", new: "", "src/a": "three\n" });
  const src = join(cwd, "src");
  expect(await run(gitReadTool, src, { action: "show" })).toContain("+one");
  expect(await run(gitReadTool, cwd, { action: "blame", path: "top" })).not.toContain("\x1b");
  expect(await run(diffTool, src, {})).toMatch(/\.\.\/new\n.*\+two/s);
  expect(await run(diffTool, src, { path: "@a" })).toContain("+three");
  expect(await run(gitReadTool, src, { action: "log", path: "@a" })).toContain("Start");
  expect(await run(gitReadTool, src, { action: "show", path: "@b" })).toBe("scoped");
});

test("a long log goes on from its offset, and a merge shows what it brought", async () => {
  const { cwd, git } = createRepository({ a: "one\n" });
  for (let index = 1; index <= 41; index++) git("commit", "--allow-empty", "-m", `Step ${index}`);
  expect(await run(gitReadTool, cwd, { action: "log" })).toMatch(/Step 2\n.*offset=41/);
  expect(await run(gitReadTool, cwd, { action: "log", offset: 41 })).toMatch(/^.*Step 1$/);
  git("switch", "-c", "side");
  writeFiles(cwd, { a: "two\n" });
  git("commit", "-am", "Side");
  git("switch", "main");
  git("merge", "--no-ff", "--no-edit", "side");
  expect(await run(gitReadTool, cwd, { action: "show" })).toContain("+two");
});

test("a signature is not checked", async () => {
  const { root, cwd, git, program, hasRun } = createRepository({ a: "one\n" });
  git("commit", "-m", "Start");
  const signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n";
  writeFiles(root, { commit: git("cat-file", "commit", "HEAD").replace("\n\n", signature) });
  git("update-ref", "HEAD", git("hash-object", "-w", "-t", "commit", `${root}/commit`));
  git("config", "gpg.program", program);
  git("config", "log.showSignature", "true");
  git("config", "format.pretty", "%G?");
  for (const action of ["log", "show"]) expect(await run(gitReadTool, cwd, { action })).toContain("Start");
  expect(hasRun()).toBe(false);
  git("log");
  expect(hasRun()).toBe(true);
});

test("a submodule's own filter is not run", async () => {
  const inner = createRepository({ a: "one\n", ".gitattributes": "a filter=x\n" });
  inner.git("commit", "-m", "Start");
  const { cwd, git, program, hasRun } = createRepository({});
  git("-c", "protocol.file.allow=always", "submodule", "add", inner.cwd, "sub");
  git("commit", "-m", "Start");
  git("-C", "sub", "config", "filter.x.process", program);
  git("config", "filter.other.clean", program);
  writeFiles(cwd, { "sub/a": "two\n" });
  expect(await run(gitReadTool, cwd, { action: "status" })).toContain("submodules are not checked");
  expect(await run(diffTool, cwd, {})).toContain("submodules are not checked");
  expect(hasRun()).toBe(false);
  git("status");
  expect(hasRun()).toBe(true);
});

test("a partial clone fetches nothing", async () => {
  const { root, cwd, git, program, hasRun } = createRepository({ a: "one\n" });
  git("commit", "-m", "Start");
  git("config", "uploadpack.allowFilter", "true");
  const clone = `${root}/clone`;
  git("clone", "--filter=blob:none", "--no-checkout", pathToFileURL(cwd).href, clone);
  git("-C", clone, "config", "remote.origin.uploadpack", program);
  await expect(run(gitReadTool, clone, { action: "show", path: "a" })).rejects.toThrow(/fetch/);
  expect(hasRun()).toBe(false);
  git("-C", clone, "show", "HEAD:a");
  expect(hasRun()).toBe(true);
});
