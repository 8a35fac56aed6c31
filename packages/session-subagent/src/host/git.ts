// The one place that starts git.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";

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

const NO_GIT = "git is not installed, or not on PATH.";

/**
 * On Windows, execa looks for a bare name in the working folder first, where a project could put its own `git`. It also
 * hands a name that it cannot find to cmd.exe, whose failure would pass for git's.
 */
export function findGit(platform: string = process.platform, path = process.env.PATH ?? ""): string {
  if (platform !== "win32") return "git";
  const folders = path.replaceAll('"', "").split(";").filter(isAbsolute);
  const git = folders.map((folder) => join(folder, "git.exe")).find(existsSync);
  if (!git) throw new Error(NO_GIT);
  return git;
}

/** Runs git to its end, whatever its exit code. Throws if git cannot start or is stopped. */
export async function runGit(
  args: string[],
  { cwd, signal, env, input = "", maxMegabytes = 100 }: GitOptions,
): Promise<GitResult> {
  const { execa } = await import("execa");
  const options = { cwd, env, input, cancelSignal: signal, maxBuffer: maxMegabytes * 1e6 };
  const result = await execa(findGit(), args, {
    ...options,
    encoding: "buffer",
    reject: false,
    stripFinalNewline: false,
  });
  signal?.throwIfAborted();
  if (result.isMaxBuffer) throw new Error(`git printed more than ${maxMegabytes} MB. Ask for less.`);
  if (result.code === "ENOENT") {
    throw new Error(existsSync(cwd) ? NO_GIT : `No such folder: ${cwd}`);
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
