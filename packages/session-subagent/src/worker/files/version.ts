// What one file holds right now.
import { createHash } from "node:crypto";
import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { readFile } from "node:fs/promises";
import type { FileVersion } from "../../branch/format.ts";
import { git } from "../../host/git.ts";

const MAX_FILE_BYTES = 10_000_000;
const GIT_TIMEOUT_MS = 30_000;

/** Writing an index would run the user's hooks, put a split one inside `.git`, or mark files as never changing. */
const SETTINGS = ["hooksPath=/dev/null", "fsmonitor=false", "splitIndex=false", "ignoreStat=false", "safecrlf=false"];
export const QUIET = SETTINGS.flatMap((setting) => ["-c", `core.${setting}`]);

export function quietGit(args: string[], cwd: string, env?: Record<string, string>, input?: string): Promise<string> {
  return git([...QUIET, ...args], { cwd, env, input, signal: AbortSignal.timeout(GIT_TIMEOUT_MS) });
}

export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

export function canKeep(file: string, stat: Stats): boolean {
  try {
    if (stat.isFile()) accessSync(file, constants.R_OK);
    return stat.isSymbolicLink() || (stat.isFile() && stat.size <= MAX_FILE_BYTES);
  } catch {
    return false;
  }
}

const modeOf = (stat: Stats): string => (stat.mode & 0o100 ? "100755" : "100644");

/** Stands in for content that is not kept. A folder here is a repository of its own. */
export function stampOf(stat: Stats): FileVersion {
  if (stat.isDirectory()) return { mode: "160000", stamp: "repository" };
  return { mode: modeOf(stat), stamp: `${stat.size}@${stat.mtimeMs}` };
}

/** Stores the content in the repository at `root`, if there is one and git works. Never throws. */
export async function versionOf(file: string, root: string | undefined): Promise<FileVersion | undefined> {
  const stat = statOf(file);
  if (!stat) return undefined;
  if (!canKeep(file, stat)) return stampOf(stat);
  const mode = modeOf(stat);
  const blob = root && (await quietGit(["hash-object", "-w", "--", file], root).catch(() => ""));
  if (blob) return { mode, blob: blob.trim() };
  return readFile(file).then(
    (content) => ({ mode, stamp: createHash("sha256").update(content).digest("base64url") }),
    () => stampOf(stat),
  );
}
