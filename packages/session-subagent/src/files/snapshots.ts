// Finds what changed in a folder between two scans. git lists the files, and their sizes and times show which have
// changed.

import type { Stats } from "node:fs";
import { homedir } from "node:os";
import { join, posix, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { pathWithin, realPath } from "../host/paths.ts";
import type { FileChange, FileVersion } from "../store/format.ts";
import { foldersOf, permissionsOf, withFolders } from "./folders.ts";
import { findRoot, GIT_TIMEOUT_MS, quietGit, readBlobs } from "./git.ts";
import { findArrivals, Listing, type RepositoryState } from "./listing.ts";
import { isBehindLink, isChange, keep, MAX_FILE_BYTES, REPOSITORY, stampOf, statOf, versionOf } from "./store.ts";

/**
 * One scan copies this much at most. Of any other file it notes only the size and time, so that a change is still
 * named.
 */
const ROOM = { files: 100_000, bytes: 1_000_000_000 };
/** Ignored files are mostly the output of builds, so they get less. */
const IGNORED_ROOM = { files: 2000, bytes: 50_000_000 };
const SMALL_IGNORED_BYTES = 1_000_000;
/** The time for listing a folder that is no repository, and the time for its first copy. */
const PLAIN_FOLDER_MS = 3000;
/** Up to this many files are quicker to copy than to ask git about. */
const ALWAYS_COPIED = 20;
/** Removing a nested repository removes its blobs too, so the files of a small one are copied. */
const ALWAYS_COPIED_IF_NESTED = 200;

/**
 * A file as it was at the last scan. A `blob` here is known to hold its exact bytes, so it is copied only if it
 * changes.
 */
export interface Seen {
  version: FileVersion;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  /** The nested repository that has its blob. */
  repository?: string;
  isIgnored?: boolean;
}

/**
 * What one scan found to be new. The journal keeps each of these, so that after a kill the next pi can rebuild the last
 * state.
 */
export interface Baseline {
  seen: [string, Seen | null][];
  /** By the repository's path from the root, with a slash at its end. The root's own is "". */
  repositories: [string, RepositoryState][];
}

export const seenAs = (version: FileVersion, { size, mtimeMs, ctimeMs }: Stats): Seen => ({
  version,
  size,
  mtimeMs,
  ctimeMs,
});

/** Files that are new or not as they were seen, with their present state. */
type Stale = Map<string, Stats | undefined>;

const isWithin = (paths: Set<string>, path: string): boolean =>
  path !== "." && (paths.has(path) || isWithin(paths, posix.dirname(path)));

/**
 * Puts the top folders with the most files last, so that a limit on copying hits dependencies before the user's own
 * files.
 */
function largestFoldersLast(files: Stale): Stale {
  const byFolder = new Map<string, [string, Stats | undefined][]>();
  for (const file of files) {
    const top = file[0].slice(0, file[0].indexOf("/") + 1);
    if (!byFolder.get(top)?.push(file)) byFolder.set(top, [file]);
  }
  return new Map([...byFolder.values()].sort((a, b) => a.length - b.length).flat());
}

/** Snapshots of the repository that tracks `cwd`, or else of `cwd` itself. */
export async function openSnapshots(cwd: string, isSkipped?: (file: string) => boolean): Promise<Snapshots> {
  const [folder, root] = [realPath(cwd), await findRoot(cwd)];
  const isIgnored = root && root !== folder && (await quietGit(["check-ignore", "."], { cwd })).exitCode === 0;
  if (root && !isIgnored) return new Snapshots(root, new Map(), { isSkipped });
  if (pathWithin(folder, realPath(homedir())) !== undefined)
    throw new Error("commands are not followed in the home folder, or above it");
  return new Snapshots(folder, new Map(), { isSkipped, isRepository: false });
}

export class Snapshots {
  readonly root: string;
  /** By the path from `root`. A nested repository is here as its `.git`. */
  readonly seen: Map<string, Seen>;
  /** As of the last scan. */
  untracked = new Set<string>();
  ignored = new Set<string>();
  /** A pull or a checkout changed files before the last scan. Those files are not among its changes. */
  hasArrivals = false;
  /** By the same keys as `Baseline.repositories`. */
  private listings: Map<string, Listing>;
  private repositories = new Map<string, RepositoryState>();
  /** The permissions of the folders that hold what was seen, by absolute path. */
  private folders = new Map<string, number | undefined>();
  private news = new Set<string>();
  private readonly isSkipped: (file: string) => boolean;

  constructor(
    root: string,
    seen = new Map<string, Seen>(),
    { isSkipped = (_file: string): boolean => false, isRepository = true } = {},
  ) {
    this.root = root;
    this.seen = seen;
    this.isSkipped = isSkipped;
    this.listings = new Map([["", new Listing(root, isRepository)]]);
  }

  get isRepository(): boolean {
    return this.listings.get("")?.isRepository === true;
  }

  /** What has become known since the last call. */
  takeBaseline(): Baseline {
    const seen = [...this.news].map((path): [string, Seen | null] => [path, this.seen.get(path) ?? null]);
    this.news.clear();
    return { seen, repositories: [...this.repositories] };
  }

  restore({ seen, repositories }: Baseline): void {
    for (const [path, file] of seen) {
      if (file) this.seen.set(path, file);
      else this.seen.delete(path);
    }
    this.repositories = new Map(repositories);
  }

  /** Takes note of the files as they are now, for the next `scan` to compare with. Returns what has changed. */
  async settle(): Promise<string[]> {
    const stale = await this.findStale();
    const uncopied = new Map(stale);
    for (const [prefix, listing] of this.listings) {
      const sizeOf = (path: string): number | undefined => stale.get(prefix + path)?.size;
      if (
        stale.size <= ALWAYS_COPIED ||
        listing.tracked.filter(sizeOf).length <= (prefix ? ALWAYS_COPIED_IF_NESTED : ALWAYS_COPIED)
      )
        continue;
      for (const [path, blob] of await listing.findExactBlobs(sizeOf)) {
        const stat = stale.get(prefix + path);
        if (!stat || stat.size > MAX_FILE_BYTES) continue;
        const version = { ...stampOf(stat), stamp: undefined, blob, isShared: stat.nlink > 1 || undefined };
        this.seen.set(prefix + path, { ...seenAs(version, stat), repository: prefix || undefined });
        uncopied.delete(prefix + path);
      }
    }
    this.copy(uncopied, Date.now() + (this.isRepository ? GIT_TIMEOUT_MS : PLAIN_FOLDER_MS));
    return [...stale.keys()];
  }

  /** The changes since the last scan, by absolute path. The paths in `also` are followed even in an ignored folder. */
  async scan(also: string[] = []): Promise<FileChange[]> {
    const [earlier, oldFolders] = [this.repositories, this.folders];
    const stale = await this.findStale(also);
    const olds = new Map([...stale.keys()].map((path) => [path, this.seen.get(path)]));
    await this.excludeArrivals(earlier, olds);
    await this.copyBlobs([...olds.values()].flatMap((old) => (old?.version.blob ? old : [])));
    this.copy(stale, Date.now() + GIT_TIMEOUT_MS);

    const wasHidden = new Set([...earlier].flatMap(([prefix, one]) => one.ignoredFolders.map((path) => prefix + path)));
    return [...olds].flatMap(([path, old]) => {
      const [file, now] = [join(this.root, path), this.seen.get(path)];
      // A file whose folder has only stopped being ignored was not created.
      if (!old && isWithin(wasHidden, path) && !also.includes(path)) return [];
      const placed = (version: FileVersion | undefined, folders: typeof oldFolders): FileVersion | undefined =>
        version && withFolders(version, old && now ? [] : foldersOf(file, this.root).map((one) => folders.get(one)));
      const change = {
        path: file,
        before: placed(old?.version, oldFolders),
        after: placed(now?.version, this.folders),
      };
      return isChange(change) ? { ...change, isIgnored: (now ?? old)?.isIgnored } : [];
    });
  }

  /**
   * Removes from `olds` the files that only a pull or a checkout changed. If one was then edited too, its old version
   * becomes the pulled one.
   */
  private async excludeArrivals(
    earlier: Map<string, RepositoryState>,
    olds: Map<string, Seen | undefined>,
  ): Promise<void> {
    this.hasArrivals = false;
    for (const [prefix, { head, uncommitted }] of this.repositories) {
      const was = earlier.get(prefix);
      if (!head || !was?.head || was.head === head) continue;
      const cwd = join(this.root, prefix);
      const [wasUncommitted, isUncommitted] = [new Set(was.uncommitted), new Set(uncommitted)];
      for (const path of await findArrivals(cwd, was.head, head)) {
        if (wasUncommitted.has(path) || !olds.delete(prefix + path)) continue;
        this.hasArrivals = true;
        if (!isUncommitted.has(path)) continue;
        const { exitCode, bytes } = await quietGit(["cat-file", "--filters", `${head}:${path}`], { cwd });
        const permissions = (statOf(join(cwd, path))?.mode ?? 0o644) & 0o7777;
        const version = exitCode === 0 ? keep({ bytes, isLink: false, permissions }) : undefined;
        olds.set(prefix + path, version && { version, size: bytes.length, mtimeMs: 0, ctimeMs: 0 });
      }
    }
  }

  private copy(files: Stale, deadline: number): void {
    const rooms = { usual: { ...ROOM }, ignored: { ...IGNORED_ROOM } };
    for (const [path, stat] of files) {
      const old = this.seen.get(path);
      this.seen.delete(path);
      if (!stat) continue;
      const isIgnored = this.ignored.has(path) || undefined;
      const isOptional = isIgnored && !old?.version.hash;
      const room = isOptional ? rooms.ignored : rooms.usual;
      const maxBytes = Math.min(room.bytes, isOptional ? SMALL_IGNORED_BYTES : MAX_FILE_BYTES);
      const fits = room.files > 0 && stat.size <= maxBytes && Date.now() < deadline;
      const version =
        posix.basename(path) === ".git"
          ? { mode: REPOSITORY, stamp: "repository" }
          : (fits && versionOf(join(this.root, path), stat, old)) || stampOf(stat);
      if (version.hash) [room.files, room.bytes] = [room.files - 1, room.bytes - stat.size];
      this.seen.set(path, { ...seenAs(version, stat), isIgnored });
    }
  }

  /** Copies into our store what only git had. Each of `olds` gets its new version in place. */
  private async copyBlobs(olds: Seen[]): Promise<void> {
    let room = ROOM.bytes;
    const queue = olds.toSorted((a, b) => (b.repository ?? "").localeCompare(a.repository ?? ""));
    for (let first = queue.at(-1); first; first = queue.at(-1)) {
      // In batches, so that memory does not grow with the size of the change.
      const batch: Seen[] = [];
      for (
        let bytes = 0;
        bytes < MAX_FILE_BYTES && queue.length > 0 && queue.at(-1)?.repository === first.repository;
      ) {
        batch.push(...queue.splice(-1));
        bytes += batch.at(-1)?.size ?? 0;
      }
      const blobs = room > 0 ? batch.flatMap(({ version }) => version.blob ?? []) : [];
      // The repository may be gone.
      const found = await readBlobs(blobs, join(this.root, first.repository ?? "")).catch(() => undefined);
      for (const old of batch) {
        const { blob = "", mode, permissions, isShared } = old.version;
        const bytes = found?.get(blob);
        room -= old.size;
        old.version = bytes
          ? keep({ bytes, isLink: false, permissions, isShared })
          : { mode, permissions, stamp: `${old.size}@${old.mtimeMs}` };
      }
    }
  }

  private async findStale(also: string[] = []): Promise<Stale> {
    const listing = this.list();
    // It is awaited only later. Until then Node would treat a failure as an unhandled rejection.
    listing.catch(() => {});
    // Lets git start, so that it lists while we compare.
    await sleep(1);
    const stale: Stale = new Map();
    const base = this.root + sep;
    for (const [path, { size, mtimeMs, ctimeMs, version }] of this.seen) {
      const stat = statOf(base + path);
      if (stat && version.mode === REPOSITORY) continue;
      if (stat?.ctimeMs === ctimeMs && stat.mtimeMs === mtimeMs && stat.size === size) continue;
      stale.set(path, stat?.isDirectory() || isBehindLink(base + path) ? undefined : stat);
    }
    await listing;
    const addNew = (path: string, mayBeBehindLink: boolean): void => {
      const stat = this.seen.has(path) || this.isSkipped(base + path) ? undefined : statOf(base + path);
      if (!stat || (stat.isDirectory() && posix.basename(path) !== ".git")) return;
      if (!(mayBeBehindLink && isBehindLink(base + path))) stale.set(path, stat);
    };
    for (const [prefix, { tracked, state }] of this.listings) {
      const uncommitted = new Set(state.uncommitted);
      for (const path of tracked) addNew(prefix + path, uncommitted.has(path));
      if (prefix) addNew(`${prefix}.git`, false);
    }
    for (const path of [...this.untracked, ...this.ignored, ...also]) addNew(path, false);

    const folders = new Set(this.folders.keys());
    for (const path of stale.keys()) {
      this.news.add(path);
      for (const folder of foldersOf(base + path, this.root)) folders.add(folder);
    }
    this.folders = new Map([...folders].map((folder) => [folder, permissionsOf(folder)]));
    return largestFoldersLast(stale);
  }

  private async list(): Promise<void> {
    const signal = AbortSignal.timeout(this.isRepository ? GIT_TIMEOUT_MS : PLAIN_FOLDER_MS);
    const inTurn = pLimit(4);
    const listings = new Map<string, Listing>();
    const visit = async (prefix: string): Promise<void> => {
      const listing = this.listings.get(prefix) ?? new Listing(join(this.root, prefix), true);
      await inTurn(() => listing.refresh(signal));
      listings.set(prefix, listing);
      const nested = listing.nested.filter((path) => !this.isSkipped(join(listing.folder, path)));
      await Promise.all(nested.map((path) => visit(`${prefix}${path}/`)));
    };
    await visit("");
    const all = (group: "untracked" | "ignored"): Set<string> =>
      new Set([...listings].flatMap(([prefix, listing]) => listing[group].map((path) => prefix + path)));
    [this.listings, this.untracked, this.ignored] = [listings, all("untracked"), all("ignored")];
    this.repositories = new Map([...listings].map(([prefix, { state }]) => [prefix, state]));
  }
}
