// How changes/ runs git: without the user's hooks, and with no trace in their index.

import { resolve } from "node:path";
import { type GitOptions, type GitResult, outputOf, runGit } from "../host/git.ts";
import { realPath } from "../host/paths.ts";

const TIMEOUT_MS = 30_000;
const SETTINGS = ["hooksPath=/dev/null", "fsmonitor=false", "splitIndex=false", "ignoreStat=false", "safecrlf=false"];
const QUIET = ["--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", `core.${setting}`])];

export const quietGit = (args: string[], options: GitOptions): Promise<GitResult> =>
  runGit([...QUIET, ...args], options);

/** The output of a command, less its last newline. Throws if it fails, or takes too long. */
export async function askGit(args: string[], cwd: string, options: Omit<GitOptions, "cwd"> = {}): Promise<string> {
  return outputOf(await quietGit(args, { cwd, signal: AbortSignal.timeout(TIMEOUT_MS), ...options })).replace(
    /\n$/,
    "",
  );
}

/** Items as a command reads them under `-z`. */
export const nulSeparated = (items: string[]): string => items.map((item) => `${item}\0`).join("");

/** The items that a command prints under `-z`. */
export const listOfGit = async (args: string[], cwd: string): Promise<string[]> =>
  (await askGit(args, cwd)).split("\0").filter(Boolean);

/** The top of the work tree that holds `cwd`. */
export async function findRoot(cwd: string): Promise<string | undefined> {
  try {
    return realPath(resolve(await askGit(["rev-parse", "--show-toplevel"], cwd, { env: { LC_ALL: "C" } })));
  } catch (error) {
    if (/not a git repository \(or any|git is not installed/.test(String(error))) return undefined;
    throw error;
  }
}

/** The bytes of each of `blobs` that the repository has. */
export async function readBlobs(blobs: string[], root: string): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  if (blobs.length === 0) return found;
  const { bytes } = await quietGit(["cat-file", "--batch"], {
    cwd: root,
    input: `${blobs.join("\n")}\n`,
    maxMegabytes: 500,
  });
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf("\n", at) + 1;
    const [id = "", , size] = bytes.toString("latin1", at, start - 1).split(" ");
    if (size) found.set(id, bytes.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return found;
}
