// Keeps what files held, as git objects: one file now, all that changed since the last look, and the diff between.

import { createHash } from "node:crypto";
import { accessSync, constants, copyFileSync, lstatSync, mkdtempSync, rmSync, type Stats, utimesSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, posix, resolve, sep } from "node:path";
import pLimit from "p-limit";
import type { FileChange, FileVersion, Outcome } from "../branch/format.ts";
import { type GitOptions, type GitResult, outputOf, runGit } from "../host/git.ts";
import { realPath } from "./paths.ts";

export function hasSameContent(a: FileVersion | undefined, b: FileVersion | undefined): boolean {
  return a?.blob === b?.blob && a?.stamp === b?.stamp;
}

export function isChange({ before, after }: FileChange): boolean {
  return !hasSameContent(before, after) || before?.mode !== after?.mode;
}

const MAX_FILE_BYTES = 10_000_000;
const GIT_TIMEOUT_MS = 30_000;

/** Writing an index would run the user's hooks, put a split one inside `.git`, or mark files as never changing. */
const SETTINGS = ["hooksPath=/dev/null", "fsmonitor=false", "splitIndex=false", "ignoreStat=false", "safecrlf=false"];
const QUIET = SETTINGS.flatMap((setting) => ["-c", `core.${setting}`]);

/** Runs git without the user's hooks, and with no trace in their index. */
export const quietGit = (args: string[], options: GitOptions): Promise<GitResult> =>
  runGit([...QUIET, ...args], options);

/** The output of a command that a worker's step waits for. Throws if it fails, or takes too long. */
export async function askGit(
  args: string[],
  cwd: string,
  env?: Record<string, string>,
  input?: string,
): Promise<string> {
  return outputOf(await quietGit(args, { cwd, env, input, signal: AbortSignal.timeout(GIT_TIMEOUT_MS) }));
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
function stampOf(stat: Stats): FileVersion {
  if (stat.isDirectory()) return { mode: "160000", stamp: "repository" };
  return { mode: modeOf(stat), stamp: `${stat.size}@${stat.mtimeMs}` };
}

/** Stores the content in the repository at `root`, if there is one and git works. Never throws. */
export async function versionOf(file: string, root: string | undefined): Promise<FileVersion | undefined> {
  const stat = statOf(file);
  if (!stat) return undefined;
  if (!canKeep(file, stat)) return stampOf(stat);
  const mode = modeOf(stat);
  const blob = root && (await askGit(["hash-object", "-w", "--", file], root).catch(() => ""));
  if (blob) return { mode, blob: blob.trim() };
  return readFile(file).then(
    (content) => ({ mode, stamp: createHash("sha256").update(content).digest("base64url") }),
    () => stampOf(stat),
  );
}

/** Of untracked files, one look stores this much. The rest get a stamp. */
const MAX_NEW = { files: 2000, bytes: 100_000_000 };
const STATUS = "status --porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=dirty".split(" ");
const RAW_DIFF = /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;

export interface Repository {
  root: string;
  index: string;
}

export async function findRepository(cwd: string): Promise<Repository | undefined> {
  try {
    const found = await askGit(["rev-parse", "--show-toplevel", "--git-path", "index"], cwd, { LC_ALL: "C" });
    const [root = "", index = ""] = found.split("\n");
    return { root: realPath(resolve(root)), index: resolve(realPath(cwd), index) };
  } catch (error) {
    if (/not a git repository \(or any/.test(String(error))) return undefined;
    throw error;
  }
}

/** The copy brings git's stat cache, which git trusts only for files older than the index itself. */
export function copyIndex(index: string, copy: string): void {
  const stat = statOf(index);
  if (!stat) return;
  copyFileSync(index, copy);
  utimesSync(copy, stat.atime, Math.floor(stat.mtimeMs / 1000));
}

/** Reads what `git diff-tree -r -z --no-renames` prints. */
export function parseChanges(diff: string): FileChange[] {
  return [...diff.matchAll(RAW_DIFF)].map(([, oldMode = "", newMode = "", oldBlob, newBlob, path = ""]) => ({
    path,
    before: Number(oldMode) ? { mode: oldMode, blob: oldBlob } : undefined,
    after: Number(newMode) ? { mode: newMode, blob: newBlob } : undefined,
  }));
}

function isWithin(paths: Set<string>, path: string): boolean {
  return path !== "." && (paths.has(path) || isWithin(paths, posix.dirname(path)));
}

export class Snapshots {
  private readonly root: string;
  private readonly index = join(mkdtempSync(join(tmpdir(), "pi-subagent-index-")), "index");
  private tree?: string;
  private ignored = new Set<string>();
  /** The files that are followed outside the index. */
  private stamps = new Map<string, FileVersion>();

  constructor({ root, index }: Repository) {
    this.root = root;
    copyIndex(index, this.index);
  }

  /** The changes since the last look, by absolute path. The first look has nothing to compare with. */
  async look(): Promise<FileChange[] | undefined> {
    const { tree, ignored, stamps } = this;
    await this.update();
    if (!tree || !this.tree) return undefined;
    const diff = tree === this.tree ? "" : await this.git(["diff-tree", "-r", "-z", "--no-renames", tree, this.tree]);
    const changes = new Map(parseChanges(diff).map((change) => [change.path, change]));
    for (const [path, before] of stamps) changes.set(path, { ...changes.get(path), path, before });
    for (const [path, after] of this.stamps) changes.set(path, { ...changes.get(path), path, after });
    // A file that has only stopped being ignored was not created.
    return [...changes.values()]
      .filter((change) => isChange(change) && (change.before || !isWithin(ignored, change.path)))
      .map((change) => ({ ...change, path: join(this.root, change.path) }));
  }

  dispose(): void {
    rmSync(dirname(this.index), { recursive: true, force: true });
  }

  private git(args: string[], paths: string[] = []): Promise<string> {
    const env = { GIT_INDEX_FILE: this.index, GIT_OPTIONAL_LOCKS: "1" };
    return askGit(args, this.root, env, paths.map((path) => `${path}\0`).join(""));
  }

  private async update(): Promise<void> {
    const lines = (await this.git(STATUS)).split("\0").filter((line) => line && line[1] !== " ");
    const states = new Map(lines.map((line) => [line.slice(3).replace(/\/$/, ""), line.slice(0, 2)]));
    const stamped = this.stamps;
    for (const path of stamped.keys()) if (statOf(join(this.root, path))?.isFile()) states.set(path, "??");
    [this.ignored, this.stamps] = [new Set(), new Map()];
    const [stored, removed, room] = [[] as string[], [] as string[], { ...MAX_NEW }];
    for (const [path, state] of states) {
      if (state === "!!") {
        this.ignored.add(path);
        continue;
      }
      const file = join(this.root, path);
      const isNew = state === "??";
      const stat = /[^U]D/.test(state) ? undefined : statOf(file);
      const fits = stat && (!isNew || (room.files > 0 && room.bytes >= stat.size && !stamped.has(path)));
      const isSubmodule = !isNew && stat?.isDirectory();
      if (fits && (isSubmodule || canKeep(file, stat))) {
        stored.push(path);
        if (isNew) [room.files, room.bytes] = [room.files - 1, room.bytes - stat.size];
        continue;
      }
      if (stat) this.stamps.set(path, stampOf(stat));
      if (!isNew) removed.push(path);
    }
    if (removed.length > 0) await this.git(["update-index", "--force-remove", "-z", "--stdin"], removed);
    if (stored.length > 0) await this.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], stored);
    if (!this.tree || stored.length + removed.length > 0) {
      this.tree = (await this.git(["write-tree", "--missing-ok"])).trim();
    }
  }
}

const MAX_FILES = 200;
const AT_ONCE = 4;
const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv"];

/** A submodule's id names a commit of another repository. */
export const isKept = (version?: FileVersion): boolean =>
  !version || (version.blob !== undefined && version.mode !== "160000");

function modeLines({ before, after }: FileChange): string[] {
  if (!before) return [`new file mode ${after?.mode}`];
  if (!after) return [`deleted file mode ${before.mode}`];
  return before.mode === after.mode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`];
}

async function diffOf(change: FileChange, root: string, emptyBlob: string): Promise<string> {
  const { before, after } = change;
  const path = change.path.replaceAll(sep, "/");
  const blobs = [before?.blob ?? emptyBlob, after?.blob ?? emptyBlob];
  const canDiff = isKept(before) && isKept(after);
  const diff = canDiff ? await askGit([...DIFF, ...blobs, "--"], root).catch(() => undefined) : undefined;
  if (diff === undefined) return `No diff of ${path}: its content was not kept.\n`;
  const [from, to] = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"];
  const head = [`diff --git a/${path} b/${path}`, ...modeLines(change), ""].join("\n");
  const hunks = diff.indexOf("\n@@ ");
  if (hunks >= 0) return `${head}--- ${from}\n+++ ${to}${diff.slice(hunks)}`;
  return diff ? `${head}Binary files ${from} and ${to} differ\n` : head;
}

/** The diff, or a line on why there is none. Never rejects. */
export async function patchOf(cwd: string, { fileLog }: Pick<Outcome, "fileLog">): Promise<string> {
  const changes = fileLog?.changes ?? [];
  if (changes.length === 0) return "No diff: no change was recorded.";
  try {
    const root = (await findRepository(cwd))?.root;
    if (!root) return "No diff: this is not a git repository.";
    const emptyBlob = (await askGit(["hash-object", "-w", "--stdin"], root)).trim();
    const diffs = await pLimit(AT_ONCE).map(changes.slice(0, MAX_FILES), (change) => diffOf(change, root, emptyBlob));
    const rest = changes.length - diffs.length;
    return diffs.join("") + (rest > 0 ? `No diff of ${rest} more files: ${MAX_FILES} are shown.\n` : "");
  } catch (error) {
    return `No diff: ${(error as Error).message.split("\n")[0]}`;
  }
}
