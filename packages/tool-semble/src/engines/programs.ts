// The one place that starts git and semble.
import { dirname } from "node:path";
import type { Result } from "execa";
import { once } from "./once.ts";

const loadExeca = once(() => import("execa"));

/** On Windows a bare name is looked for in the working folder first, where a project could put its own `git`. */
const START_FOLDER = process.platform === "win32" ? dirname(process.execPath) : undefined;

interface RunOptions {
  env?: Record<string, string>;
  cancelSignal?: AbortSignal;
}

/** Runs a program from `PATH` to its end, whatever its exit code. Paths in `args` must be absolute. */
export async function runProgram(
  name: string,
  args: string[],
  options: RunOptions = {},
): Promise<Result<{ stdin: "ignore"; reject: false }>> {
  const { execa } = await loadExeca();
  return execa(name, args, { ...options, cwd: START_FOLDER, stdin: "ignore", reject: false });
}
