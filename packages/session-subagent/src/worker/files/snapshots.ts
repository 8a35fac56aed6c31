// Finds what changed in a work tree since the last look, through a private copy of git's index.
import { copyFileSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix, resolve } from "node:path";
import type { FileChange, FileVersion } from "../../branch/format.ts";
import { isChange } from "./log.ts";
import { realPath } from "./paths.ts";
import { canKeep, quietGit, stampOf, statOf } from "./version.ts";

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
    const found = await quietGit(["rev-parse", "--show-toplevel", "--git-path", "index"], cwd, { LC_ALL: "C" });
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
    return quietGit(args, this.root, env, paths.map((path) => `${path}\0`).join(""));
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
