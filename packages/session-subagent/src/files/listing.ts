// Asks git which files a folder holds, and which of them it has exactly. Nothing here writes to the user's repository.

import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeOnce } from "../host/files.ts";
import { askGit, isRepository, listOfGit, readStatus } from "./git.ts";
import { REPOSITORY, statOf, storePath } from "./store.ts";

/** What a later scan needs to know of a repository. Paths start at the repository. */
export interface RepositoryState {
  head?: string;
  /** The files that are not as the last commit has them. */
  uncommitted: string[];
  ignoredFolders: string[];
}

/** With an empty repository of ours, git lists any folder, obeys its ignore files and finds the repositories in it. */
function borrowRepository(folder: string): Record<string, string> {
  const empty = storePath("empty.git");
  writeOnce(join(empty, "HEAD"), "ref: refs/heads/main\n");
  for (const name of ["objects", "refs"]) mkdirSync(join(empty, name), { recursive: true, mode: 0o700 });
  return { GIT_DIR: empty, GIT_WORK_TREE: folder };
}

/** The files of one repository or plain folder, without those of the repositories inside it. */
export class Listing {
  readonly folder: string;
  isRepository: boolean;
  tracked: string[] = [];
  untracked: string[] = [];
  /** Outside ignored folders. */
  ignored: string[] = [];
  nested: string[] = [];
  state: RepositoryState = { uncommitted: [], ignoredFolders: [] };
  private submodules: string[] = [];
  private indexFile?: string;
  private indexTime?: number;

  constructor(folder: string, isRepository: boolean) {
    this.folder = folder;
    this.isRepository = isRepository;
  }

  async refresh(signal: AbortSignal): Promise<void> {
    const { folder } = this;
    const hasRepository = (path: string): boolean => isRepository(join(folder, path));
    this.isRepository ||= hasRepository(".");
    const env = this.isRepository ? undefined : borrowRepository(folder);
    const [{ head, changed, untracked, ignored }] = await Promise.all([
      readStatus(folder, { env, signal }),
      this.isRepository && this.listTracked(),
    ]);
    const files = (paths: string[]): string[] => paths.filter((path) => !path.endsWith("/"));
    const folders = (paths: string[]): string[] =>
      paths.flatMap((path) => (path.endsWith("/") ? path.slice(0, -1) : []));
    this.untracked = files(untracked);
    this.ignored = files(ignored);
    this.nested = [...this.submodules, ...folders(untracked), ...folders(ignored)].filter(hasRepository);
    this.state = {
      head,
      uncommitted: [...changed.map(({ path }) => path), ...this.untracked, ...this.ignored],
      ignoredFolders: folders(ignored).filter((path) => !this.nested.includes(path)),
    };
  }

  private async listTracked(): Promise<void> {
    this.indexFile ??= resolve(this.folder, await askGit(["rev-parse", "--git-path", "index"], this.folder));
    const indexTime = statOf(this.indexFile)?.ctimeMs;
    if (indexTime === this.indexTime) return;
    const lines = await listOfGit(["ls-files", "--stage", "-z"], this.folder);
    const pathsOf = (isSubmodule: boolean): string[] =>
      lines
        .filter((line) => line.startsWith(REPOSITORY) === isSubmodule)
        .map((line) => line.slice(line.indexOf("\t") + 1));
    [this.tracked, this.submodules, this.indexTime] = [pathsOf(false), pathsOf(true), indexTime];
  }

  /** The blob of each file whose exact bytes git has, with no filter and no change of line endings in between. */
  async findExactBlobs(sizeOf: (path: string) => number | undefined): Promise<Map<string, string>> {
    const uncommitted = new Set(this.state.uncommitted);
    const unfiltered = ":(attr:!filter !working-tree-encoding)";
    const lines = await listOfGit(["ls-files", "--stage", "-v", "-z", "--", unfiltered], this.folder);
    const entries = lines.flatMap((line) => {
      // `H` leaves out the files that git is told not to look at.
      const [, blob, path = ""] = /^H 100\d+ (\w+) 0\t(.*)$/s.exec(line) ?? [];
      return blob && sizeOf(path) !== undefined && !uncommitted.has(path) ? { path, blob } : [];
    });
    const input = entries.map(({ blob }) => `${blob}\n`).join("");
    const sizes = (await askGit(["cat-file", "--batch-check=%(objectsize)"], this.folder, { input })).split("\n");
    // A change of line endings changes the size.
    const exact = entries.filter(({ path }, at) => sizes[at] === String(sizeOf(path)));
    return new Map(exact.map(({ path, blob }) => [path, blob]));
  }
}

/** The reflog's names for the moves that bring in commits which already existed. */
const ARRIVAL = /^(pull|checkout|merge|rebase)\b/;
const MAX_MOVES = 500;

/** The files that differ between two positions of HEAD because of a pull or a checkout alone, by git's own record. */
export async function findArrivals(folder: string, from: string, to: string): Promise<string[]> {
  const between = (older: string, newer: string): Promise<string[]> =>
    listOfGit(["diff-tree", "-r", "-z", "--name-only", "--no-renames", older, newer], folder);
  const reflog = await listOfGit(
    ["log", "-g", "-z", `-${MAX_MOVES}`, "--no-show-signature", "--format=%H %gs"],
    folder,
  );
  const commits = reflog.map((line) => line.slice(0, from.length));
  const moves = reflog.slice(0, Math.max(0, commits.indexOf(from))).map((line) => line.slice(from.length + 1));
  if (!moves.some((move) => ARRIVAL.test(move))) return [];
  const arrived = new Set(await between(from, to));
  for (const [at, move] of moves.entries()) {
    if (ARRIVAL.test(move)) continue;
    for (const path of await between(commits[at + 1] ?? from, commits[at] ?? to)) arrived.delete(path);
  }
  return [...arrived];
}
