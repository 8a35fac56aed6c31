// What macOS and Windows do differently, as far as Linux can show it.
import { execFileSync } from "node:child_process";
import fs, { chmodSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { makeClone } from "../src/files/isolation/clone.ts";
import { findGit } from "../src/host/git.ts";
import { explainResult } from "../src/readonly/hidden.ts";
import { createSandbox, findSandboxProblem } from "../src/readonly/sandbox.ts";

afterEach(() => vi.unstubAllEnvs());

function makeFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pi-platforms-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("on Windows, git is taken only from an absolute folder on PATH", () => {
  const [project, installed] = [makeFolder(), makeFolder()];
  for (const folder of [project, installed]) writeFileSync(join(folder, "git.exe"), "");
  const nearby = relative(process.cwd(), project);
  expect(findGit("win32", `;${nearby};"${installed}"`)).toBe(join(installed, "git.exe"));
  expect(() => findGit("win32", nearby)).toThrow("git is not installed");
});

test("a clone keeps an executable bit that only git knows of, and is refused if a link cannot be made", async () => {
  const [root, home] = [makeFolder(), makeFolder()];
  vi.stubEnv("PI_CODING_AGENT_DIR", home);
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  const git = (...args) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: root });
  writeFileSync(join(root, "run.sh"), "true", { mode: 0o755 });
  symlinkSync("run.sh", join(root, "link"));
  for (const command of ["init -q", "add .", "commit -qm first", "config core.fileMode false"])
    git(...command.split(" "));
  chmodSync(join(root, "run.sh"), 0o644);

  const { head, start } = await makeClone(root, join(home, "one"));
  expect(start).toBe(head);

  const refusal = vi.spyOn(fs, "symlinkSync").mockImplementation(() => {
    throw Object.assign(new Error("EPERM: operation not permitted"), { code: "EPERM", syscall: "symlink" });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    refusal.mockRestore();
    syncBuiltinESMExports();
  });
  await expect(makeClone(root, join(home, "two"))).rejects.toThrow("cannot copy the link link (EPERM)");
});

test.each([
  ["touch a", "touch: a: Operation not permitted"],
  ["python3 save.py", "PermissionError: [Errno 1] Operation not permitted: 'a'"],
  ["node save.js", "Error: EPERM: operation not permitted, open 'a'"],
])("on macOS, what the sandbox denies `%s` may be a write", (command, output) => {
  expect(explainResult(command, output, true, false, "darwin")).toMatch(/only in \$TMPDIR.*sockets or the network/);
  expect(explainResult(command, output, true, false, "linux") ?? "").not.toContain("$TMPDIR");
  expect(explainResult("cat log", output, false, false, "darwin")).toBeUndefined();
});

test("a worker whose bash cannot make a here-document is told another way", () => {
  const output = "bash: cannot create temp file for here document: Operation not permitted";
  expect(explainResult("cat <<< a | wc", output, false, false, "darwin")).toContain("printf");
  expect(explainResult("cat log", output, false, false, "darwin")).toBeUndefined();
});

test.skipIf(await findSandboxProblem())("Apple's shims are given a cache file that the sandbox can write", async () => {
  const sandbox = createSandbox({ network: false });
  onTestFinished(() => sandbox.remove());
  const { exitCode } = await sandbox.exec('touch "$xcrun_db"', "/", { onData() {}, env: { PATH: process.env.PATH } });
  expect(exitCode).toBe(0);
});
