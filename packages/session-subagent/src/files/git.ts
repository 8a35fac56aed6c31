// How this folder's code runs git: without the user's hooks, and with no trace in their index.

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type GitOptions, type GitResult, outputOf, runGit } from "../host/git.ts";
import { realPath } from "../host/paths.ts";

export const GIT_TIMEOUT_MS = 30_000;
const SETTINGS = ["hooksPath=/dev/null", "fsmonitor=false", "splitIndex=false", "ignoreStat=false", "safecrlf=false"];
const QUIET = ["--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", `core.${setting}`])];

export const isRepository = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The nearest folder, from `folder` up, that is the top of a repository. It does not start git. */
export function findRepository(folder: string): string | undefined {
  if (isRepository(folder)) return folder;
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder));
}

export const quietGit = (args: string[], options: GitOptions): Promise<GitResult> =>
  runGit([...QUIET, ...args], options);

/** The output of a command, less its last newline. Throws if it fails, or takes too long. */
export async function askGit(args: string[], cwd: string, options: Omit<GitOptions, "cwd"> = {}): Promise<string> {
  return outputOf(await quietGit(args, { cwd, signal: AbortSignal.timeout(GIT_TIMEOUT_MS), ...options })).replace(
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

/** A tracked file that differs from the last commit, in the index or in the folder. */
interface StatusEntry {
  path: string;
  isStaged: boolean;
  /** The file in the folder differs from the index. */
  isUnstaged: boolean;
  /** Its mode and blob, as `git update-index --index-info` reads them. A file in conflict has neither. */
  inHead?: string;
  inIndex?: string;
}

interface Status {
  head?: string;
  changed: StatusEntry[];
  /** A folder ends in a slash. Among the untracked, it is a repository of its own. */
  untracked: string[];
  ignored: string[];
}

const STATUS =
  "status --porcelain=v2 -z -b --no-ahead-behind -uall --ignored=matching --no-renames --ignore-submodules=all";

export async function readStatus(cwd: string, options: Omit<GitOptions, "cwd"> = {}): Promise<Status> {
  const status: Status = { changed: [], untracked: [], ignored: [] };
  for (const line of (await askGit(STATUS.split(" "), cwd, options)).split("\0")) {
    const fields = line.split(" ");
    const [kind, states = "", , headMode, indexMode, , headBlob, indexBlob] = fields;
    if (kind === "?") status.untracked.push(line.slice(2));
    else if (kind === "!") status.ignored.push(line.slice(2));
    else if (kind === "#") status.head ??= /^# branch\.oid (\w+)$/.exec(line)?.[1];
    else if (kind === "u") status.changed.push({ path: fields.slice(10).join(" "), isStaged: false, isUnstaged: true });
    else if (kind === "1")
      status.changed.push({
        path: fields.slice(8).join(" "),
        isStaged: states[0] !== ".",
        isUnstaged: states[1] !== ".",
        inHead: `${headMode} ${headBlob}`,
        inIndex: `${indexMode} ${indexBlob}`,
      });
  }
  return status;
}
