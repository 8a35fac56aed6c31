// The one place that starts git.
import { existsSync } from "node:fs";

export interface GitOptions {
  cwd: string;
  signal?: AbortSignal;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  input?: string | Buffer;
  /** The most output, in megabytes. */
  maxMegabytes?: number;
}

export interface GitResult {
  /** As git wrote them, final newline included. */
  bytes: Buffer;
  stderr: string;
  exitCode: number;
}

/** Runs git to its end, whatever its exit code. Throws if git cannot start or is stopped. */
export async function runGit(
  args: string[],
  { cwd, signal, env, input = "", maxMegabytes = 100 }: GitOptions,
): Promise<GitResult> {
  const { execa } = await import("execa");
  const options = { cwd, env, input, cancelSignal: signal, maxBuffer: maxMegabytes * 1e6 };
  const result = await execa("git", args, { ...options, encoding: "buffer", reject: false, stripFinalNewline: false });
  signal?.throwIfAborted();
  if (result.isMaxBuffer) throw new Error(`git printed more than ${maxMegabytes} MB. Ask for less.`);
  if (result.code === "ENOENT") {
    throw new Error(existsSync(cwd) ? "git is not installed, or not on PATH." : `No such folder: ${cwd}`);
  }
  if (result.exitCode === undefined) throw new Error(result.shortMessage);
  return {
    bytes: Buffer.from(result.stdout),
    stderr: Buffer.from(result.stderr).toString(),
    exitCode: result.exitCode,
  };
}

/** The output of a run that succeeded, untrimmed. Otherwise throws git's own message. */
export function outputOf({ bytes, stderr, exitCode }: GitResult): string {
  const stdout = bytes.toString();
  if (exitCode !== 0) throw new Error(stderr.trim() || stdout.trim() || `git exited with code ${exitCode}.`);
  return stdout;
}
