// What changed in a work tree between two looks. git names the files, and their own times say which have changed.

import { existsSync, type Stats } from "node:fs";
import { join, posix, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FileChange, FileVersion } from "../branch/format.ts";
import { foldersOf, permissionsOf, withFolders } from "./folders.ts";
import { askGit, listOfGit, readBlobs } from "./git.ts";
import { isBehindLink, isChange, keep, MAX_FILE_BYTES, REPOSITORY, stampOf, statOf, versionOf } from "./store.ts";

/** One look keeps this much. The rest get a stamp. */
const ROOM = { files: 2000, bytes: 200_000_000 };
const STATUS = "status --porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=all".split(" ");
/** Files for which git may hold other bytes of the same size. */
const CONVERTED = ["filter", "working-tree-encoding"];
/** Fewer files than this are cheaper to copy than to ask git about. */
const FEW = 20;
/** A log up to this size is kept once, since a command may remove it. */
const SMALL_LOG_BYTES = 1_000_000;

/** A file as it was at the last look. A `blob` here is known to hold its exact bytes, so it is copied only if needed. */
export interface Seen {
  version: FileVersion;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

/** Picks the changes that are not worth keeping or telling. */
export type IsNoise = (change: { file: string; before?: Seen; size: number }) => boolean;

export const seenAs = (version: FileVersion, { size, mtimeMs, ctimeMs }: Stats): Seen => ({
  version,
  size,
  mtimeMs,
  ctimeMs,
});

const isWithin = (paths: Set<string>, path: string): boolean =>
  path !== "." && (paths.has(path) || isWithin(paths, posix.dirname(path)));

function crowdsLast<T>(files: Map<string, T>): Map<string, T> {
  const byFolder = new Map<string, [string, T][]>();
  for (const file of files) {
    const top = file[0].slice(0, file[0].indexOf("/") + 1);
    if (!byFolder.get(top)?.push(file)) byFolder.set(top, [file]);
  }
  return new Map([...byFolder.values()].sort((a, b) => a.length - b.length).flat());
}

export class Snapshots {
  readonly root: string;
  /** By the path from `root`. */
  readonly seen: Map<string, Seen>;
  /** As of the last look. */
  untracked = new Set<string>();
  ignored = new Set<string>();
  /** The permissions of the folders that hold what was seen, by absolute path. */
  private folders = new Map<string, number | undefined>();
  private dirty = new Set<string>();
  private tracked: string[] = [];
  private indexFile?: string;
  private listing?: string;

  constructor(root: string, seen = new Map<string, Seen>()) {
    this.root = root;
    this.seen = seen;
  }

  /** Takes note of the files as they are now, for the next `look` to compare with. Returns what has changed. */
  async settle(isNoise?: IsNoise): Promise<string[]> {
    const stale = await this.findStale();
    const blobs = stale.size > FEW ? await this.findExactBlobs(stale) : new Map<string, string>();
    const room = { ...ROOM };
    for (const [path, stat] of stale) {
      const blob = blobs.get(path);
      if (!stat) this.seen.delete(path);
      else if (blob)
        this.seen.set(
          path,
          seenAs(
            { mode: stampOf(stat).mode, permissions: stat.mode & 0o7777, blob, isShared: stat.nlink > 1 || undefined },
            stat,
          ),
        );
      else
        this.record(path, stat, this.isSeenOrLarge(path, stat) && this.isNoisy(path, stat, isNoise) ? undefined : room);
    }
    return [...stale.keys()];
  }

  /** The changes since the last look, by absolute path. `also` are followed even if git ignores them. */
  async look({
    isNoise,
    also = [],
    room = { ...ROOM },
  }: {
    isNoise?: IsNoise;
    also?: string[];
    room?: typeof ROOM;
  } = {}): Promise<FileChange[]> {
    const [wasIgnored, oldFolders] = [this.ignored, this.folders];
    const stale = await this.findStale(also);
    const olds = new Map([...stale.keys()].map((path) => [path, this.seen.get(path)]));
    await this.keepBlobs(
      [...olds.values()].flatMap((old) => (old?.version.blob ? old : [])),
      { ...room },
    );

    return [...stale].flatMap(([path, stat]) => {
      const before = olds.get(path)?.version;
      // A file that has only stopped being ignored was not created.
      const isSilent = stat && (this.isNoisy(path, stat, isNoise) || (!before && isWithin(wasIgnored, path)));
      if (stat) this.record(path, stat, isSilent && this.isSeenOrLarge(path, stat) ? undefined : room);
      else this.seen.delete(path);
      const [file, after] = [join(this.root, path), this.seen.get(path)?.version];
      const placed = (version: FileVersion | undefined, folders: typeof oldFolders): FileVersion | undefined =>
        version &&
        withFolders(version, before && after ? [] : foldersOf(file, this.root).map((one) => folders.get(one)));
      const change = { path: file, before: placed(before, oldFolders), after: placed(after, this.folders) };
      return !isSilent && isChange(change) ? change : [];
    });
  }

  private isSeenOrLarge(path: string, { size }: Stats): boolean {
    return this.seen.has(path) || size > SMALL_LOG_BYTES;
  }

  private isNoisy(path: string, { size }: Stats, isNoise?: IsNoise): boolean {
    return (
      this.untracked.has(path) && isNoise?.({ file: join(this.root, path), before: this.seen.get(path), size }) === true
    );
  }

  private record(path: string, stat: Stats, room?: typeof ROOM): void {
    const fits = room && room.files > 0 && room.bytes >= stat.size;
    const version = (fits && versionOf(join(this.root, path), stat)) || stampOf(stat);
    if (room && version.hash) [room.files, room.bytes] = [room.files - 1, room.bytes - stat.size];
    this.seen.set(path, seenAs(version, stat));
  }

  /** Copies what git holds into our store. */
  private async keepBlobs(olds: Seen[], room: typeof ROOM): Promise<void> {
    const fitting = olds.filter(({ size }, index) => {
      room.bytes -= size;
      return index < room.files && room.bytes >= 0;
    });
    const found = await readBlobs(
      fitting.flatMap(({ version }) => version.blob ?? []),
      this.root,
    );
    for (const old of olds) {
      const { blob = "", mode, permissions, isShared } = old.version;
      const bytes = found.get(blob);
      old.version = bytes
        ? keep({ bytes, isLink: false, permissions, isShared })
        : { mode, permissions, stamp: `${old.size}@${old.mtimeMs}` };
    }
  }

  /** Each file that is new, or not as it was seen, with its present state. Where room is short, crowded folders come last. */
  private async findStale(also: string[] = []): Promise<Map<string, Stats | undefined>> {
    const listing = this.list();
    // Or a failure would go unhandled while the files are compared.
    listing.catch(() => {});
    // Lets git start, so that it lists while we compare.
    await sleep(1);
    const stale = new Map<string, Stats | undefined>();
    const base = this.root + sep;
    for (const [path, { size, mtimeMs, ctimeMs, version }] of this.seen) {
      const stat = statOf(base + path);
      const isFolder = stat?.isDirectory() === true;
      if (isFolder && version.mode === REPOSITORY) continue;
      if (stat?.ctimeMs === ctimeMs && stat.mtimeMs === mtimeMs && stat.size === size) continue;
      stale.set(path, isFolder || isBehindLink(base + path) ? undefined : stat);
    }
    await listing;
    for (const paths of [this.tracked, this.untracked, also]) {
      for (const path of paths) {
        const stat = this.seen.has(path) ? undefined : statOf(base + path);
        const isFile = stat && (!stat.isDirectory() || existsSync(join(base, path, ".git")));
        if (isFile && !(this.dirty.has(path) && isBehindLink(base + path))) stale.set(path, stat);
      }
    }
    this.noteFolders(stale.keys());
    return stale.size > ROOM.files ? crowdsLast(stale) : stale;
  }

  private noteFolders(paths: Iterable<string>): void {
    const all = new Set(this.folders.keys());
    for (const path of paths) for (const folder of foldersOf(join(this.root, path), this.root)) all.add(folder);
    this.folders = new Map([...all].map((folder) => [folder, permissionsOf(folder)]));
  }

  private async list(): Promise<void> {
    const status = await askGit(STATUS, this.root);
    this.indexFile ??= resolve(this.root, await askGit(["rev-parse", "--git-path", "index"], this.root));
    const listing = `${statOf(this.indexFile)?.ctimeMs} ${status}`;
    if (listing === this.listing) return;
    this.tracked = await listOfGit(["ls-files", "-z"], this.root);
    [this.untracked, this.ignored, this.dirty] = [new Set(), new Set(), new Set()];
    for (const line of status.split("\0").filter(Boolean)) {
      const group = line[0] === "?" ? this.untracked : line[0] === "!" ? this.ignored : this.dirty;
      if (line[1] !== " ") group.add(line.slice(3).replace(/\/$/, ""));
    }
    this.listing = listing;
  }

  /** The blob of each file that is as git has it, with no filter and no change of line endings in between. */
  private async findExactBlobs(files: Map<string, Stats | undefined>): Promise<Map<string, string>> {
    const plain = `:(attr:${CONVERTED.map((name) => `!${name}`).join(" ")})`;
    const entries = (await listOfGit(["ls-files", "--stage", "-v", "-z", "--", plain], this.root)).flatMap((line) => {
      // `H` leaves out the files that git is told not to look at.
      const [, blob, path = ""] = /^H 100\d+ (\w+) 0\t(.*)$/s.exec(line) ?? [];
      const size = files.get(path)?.size ?? Number.POSITIVE_INFINITY;
      return blob && size <= MAX_FILE_BYTES && !this.dirty.has(path) ? { path, blob, size } : [];
    });
    const input = entries.map(({ blob }) => `${blob}\n`).join("");
    const sizes = (await askGit(["cat-file", "--batch-check=%(objectsize)"], this.root, { input })).split("\n");
    return new Map(
      entries.filter(({ size }, index) => sizes[index] === String(size)).map(({ path, blob }) => [path, blob]),
    );
  }
}
