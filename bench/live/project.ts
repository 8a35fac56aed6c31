// A task's project: where its files come from, and its hidden tests.
import { execa } from "execa";
import { type Files, writeFiles } from "../../test/support/scratch.ts";
import type { Check, Task } from "./tasks/task.ts";

const TEST_TIMEOUT_MS = 30_000;

/** A commit's files, or those at `paths`. It changes nothing in the clone. */
export async function readCommit(clone: string, commit: string, ...paths: string[]): Promise<Files> {
  async function git(args: string[], problem: string): Promise<Buffer> {
    // A partial clone would download what it lacks.
    const options = { env: { GIT_ALLOW_PROTOCOL: "" }, encoding: "buffer", stripFinalNewline: false } as const;
    const { stdout, stderr, failed, message } = await execa("git", ["-C", clone, ...args], {
      ...options,
      reject: false,
    });
    if (failed)
      throw new Error(
        `${clone} ${problem}\n${
          Buffer.from(stderr ?? [])
            .toString()
            .trim() || message
        }`,
      );
    return Buffer.from(stdout);
  }

  await git(["rev-parse", "--git-dir"], "is not a git repository.");
  const lacks = `lacks commit ${commit}. It must be a full clone of the right repository, and up to date.`;
  const names = await git(["ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--", ...paths], lacks);
  const files: Files = {};
  for (const name of names.toString().split("\0").filter(Boolean)) {
    files[name] = await git(["cat-file", "blob", `${commit}:${name}`], lacks);
  }
  return files;
}

async function passes(check: Check, cwd: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const [program, ...args] = check.command;
  writeFiles(cwd, check.files ?? {});
  const options = { cwd, env, extendEnv: false, input: check.input ?? "", timeout: TEST_TIMEOUT_MS };
  return check.proof.test((await execa(program, args, options)).stdout);
}

/** Whether each check passes. One that cannot even be written into the project fails. */
export async function runChecks(cwd: string, task: Task, env = process.env): Promise<boolean[]> {
  const results: boolean[] = [];
  for (const check of task.checks) results.push(await passes(check, cwd, env).catch(() => false));
  return results;
}
