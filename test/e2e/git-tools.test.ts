import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, play, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

/** Each case is a tool, its arguments, what the result holds, and whether it is an error. */
async function prepare(host, cases, options) {
  const script = play({ trunk: [together(...cases.map(([tool, args]) => call(tool, args)))] });
  const pi = await setUp(host, { script, extensions: [PACKAGES.subagent], ...options });
  async function check() {
    const { stderr } = await pi.run("Look.");
    expect(pi.results(), stderr).toHaveLength(cases.length);
    for (const [index, [tool, args, pattern, isError = false]] of cases.entries()) {
      const expected = { text: expect.stringMatching(pattern), isError };
      expect.soft(pi.results()[index], `${tool} ${JSON.stringify(args)}`).toEqual(expected);
    }
  }
  return { pi, check };
}

describe.each(ANY_HOST)("git tools on the $name host", (host) => {
  test("read a repository, and neither write nor run what its config names", async () => {
    const cases = [
      ["git_read", { action: "status" }, /## main\nMM 说明.txt\n\?\? new.md\n.*filters.*\n说明.txt$/],
      ["git_read", { action: "log" }, /main\): Second\n.*: Start$/],
      ["git_read", { action: "show" }, /Second.*-one\n\+two/s],
      ["git_read", { action: "show", rev: "HEAD~", path: "说明.txt" }, /^one$/],
      ["git_read", { action: "blame", path: "说明.txt" }, /Not Committed Yet.*four/],
      ["git_read", { action: "branches" }, /\* main/],
      ["git_read", { action: "log", rev: "nope" }, /bad revision 'nope'/, true],
      ["git_read", { action: "show", rev: "--output=ran" }, /Options are not accepted/, true],
      ["diff", {}, /Untracked.*\nnew.md\ndiff --git a\/说明.txt.*-two\n\+four$/s],
      ["diff", { staged: true }, /^diff.*-two\n\+three$/s],
      ["diff", { from: "index" }, /-three\n\+four$/],
      ["diff", { from: "HEAD~", to: "HEAD" }, /^diff.*-one\n\+two$/s],
      ["diff", { from: "same.txt", to: "说明.txt" }, /-same\n\+four$/],
      ["diff", { path: "same.txt" }, /No differences/],
      ["diff", { path: "typo.txt" }, /tracks no file at typo.txt/, true],
      ["diff", { from: "nope" }, /bad revision 'nope'/, true],
      ["diff", { from: "HEAD", to: "--output=ran" }, /Options are not accepted/, true],
    ];
    const files = { "说明.txt": "one\n", "same.txt": "same\n", ".gitattributes": "*.txt diff=x filter=a=b\n" };
    const { pi, check } = await prepare(host, cases, { files, git: true });
    writeFiles(pi.cwd, { "说明.txt": "two\n" });
    pi.git("commit", "-am", "Second");
    writeFiles(pi.cwd, { "说明.txt": "three\n" });
    pi.git("add", ".");
    writeFiles(pi.cwd, { "说明.txt": "four\n", "new.md": "new\n" });
    const marker = join(pi.cwd, "ran");
    const program = join(pi.root, "program").replaceAll("\\", "/");
    writeFileSync(program, "#!/bin/sh\ntouch ran\n", { mode: 0o755 });
    for (const key of ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.a=b.clean"]) {
      pi.git("config", key, program);
    }
    pi.git("config", "filter.a=b.required", "true");
    // A stale time makes plain git refresh the index.
    utimesSync(join(pi.cwd, "same.txt"), 1, 1);
    const index = readFileSync(join(pi.cwd, ".git/index"));

    await check();

    expect(existsSync(marker)).toBe(false);
    expect(readFileSync(join(pi.cwd, ".git/index"))).toEqual(index);
    pi.git("status");
    expect(existsSync(marker), "plain git runs the program").toBe(true);
  });

  test("outside a repository, only two files can be compared", async () => {
    const cases = [
      ["diff", { from: "a", to: "-b" }, /-one\n\+two$/],
      ["diff", { from: "a", to: "c" }, /"c" is neither a file/, true],
      ["diff", {}, /not a git repository/, true],
      ["git_read", { action: "status" }, /not a git repository/, true],
    ];
    await (await prepare(host, cases, { files: { a: "one\n", "-b": "two\n" } })).check();
  });

  test("say when git is missing", async () => {
    const cases = [["git_read", { action: "status" }, /git is not installed/, true]];
    await (await prepare(host, cases, { env: { PATH: "no-such-folder" } })).check();
  });
});
