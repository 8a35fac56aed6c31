// The files that a search covers, within the limits of size.
import type { Stats } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Content, Target } from "../engine.ts";
import { statOf } from "./corpus.ts";
import { type MatcherCache, ruleSourceFor } from "./ignore-rules.ts";
import { kindOfFile } from "./languages.ts";
import { isGenerated, walk } from "./walk.ts";

export const MEGABYTE = 1_000_000;
const MAX_FILE_BYTES = MEGABYTE;
const MAX_NAMED_FILE_BYTES = 5 * MEGABYTE;
/** Files and folders of any kind that a walk may meet, for each megabyte of the size limit. */
const ENTRIES_PER_MEGABYTE = 3000;
const SLICE_MS = 20;
const PROGRESS_MS = 200;

/** Cheap to call. Now and then it reports progress and lets the screen and Esc have a turn. */
type Pause = (progress: () => string) => Promise<void> | undefined;

export function createPause(signal: AbortSignal | undefined, report: (text: string) => void): Pause {
  let paused = performance.now();
  let reported = paused;
  return (progress) => {
    const now = performance.now();
    if (now - paused < SLICE_MS) return undefined;
    if (now - reported >= PROGRESS_MS) {
      reported = now;
      report(progress());
    }
    return nextTurn().then(() => {
      signal?.throwIfAborted();
      paused = performance.now();
    });
  };
}

export const holds =
  (content: Content) =>
  (file: string): boolean => {
    const kind = kindOfFile(file);
    return kind !== undefined && (content === "all" || kind === content);
  };

interface Listing {
  files: Map<string, Stats>;
  bytes: number;
  /** The files that were left out for their size. */
  oversized: string[];
}

export const maxBytesOf = (scope: Target): number => (scope.isFile ? MAX_NAMED_FILE_BYTES : MAX_FILE_BYTES);

const tooLarge = (megabytes: number, entries: number): string =>
  `Too much to index: over ${megabytes} MB of source or ${entries} entries (PI_SEMBLE_MAX_MB). Give a narrower path.`;

export async function listScope(
  scope: Target,
  isWanted: (file: string) => boolean,
  maxMegabytes: number,
  matchers: MatcherCache,
  pause: Pause,
  { isSkipped = isGenerated, countsBytes = true, onUnopened = (_path: string): void => {} } = {},
): Promise<Listing> {
  const listing: Listing = { files: new Map(), bytes: 0, oversized: [] };
  const maxEntries = maxMegabytes * ENTRIES_PER_MEGABYTE;
  let entries = 0;
  const found = scope.isFile
    ? [scope.path]
    : walk(scope.path, isWanted, await ruleSourceFor(scope.path, matchers), isSkipped, onUnopened);
  for (const file of found) {
    const stats = file && statOf(file);
    if (stats && stats.size <= maxBytesOf(scope)) {
      listing.files.set(file, stats);
      listing.bytes += stats.size;
    } else if (stats) listing.oversized.push(file);
    if ((countsBytes && listing.bytes > maxMegabytes * MEGABYTE) || ++entries > maxEntries)
      throw new Error(tooLarge(maxMegabytes, maxEntries));
    await pause(() => `Listing files: ${listing.files.size}`);
  }
  return listing;
}
