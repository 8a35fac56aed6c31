import { createHash } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { CodeIndex } from "./index/code-index.ts";
import { contentKindOf } from "./languages.ts";

/** The coarsest file times (FAT's) move in steps of two seconds. */
const CLOCK_STEP_MS = 2000;
const MINIFIED = { minChars: 2000, meanLineChars: 300 };

interface Version {
  stamp: string;
  size: number;
  hash: string;
  /** False if the file was read so soon after a write that another write could leave the same stamp. */
  isSettled: boolean;
  /** Undefined for a file that is left out of the index. */
  lines: number | undefined;
}

/** The index, and which version of each file it holds. */
export class Corpus {
  readonly index = new CodeIndex();
  private readonly versions = new Map<string, Version>();

  has(file: string): boolean {
    return this.linesOf(file) !== undefined;
  }

  linesOf(file: string): number | undefined {
    return this.versions.get(file)?.lines;
  }

  isCurrent(file: string, stats: Stats): boolean {
    const known = this.versions.get(file);
    return known?.isSettled === true && known.stamp === stampOf(stats);
  }

  /** Reads the file, and indexes it again if its bytes have changed. */
  update(file: string, stats: Stats): void {
    const isSettled = Date.now() - Math.max(stats.mtimeMs, stats.ctimeMs) > CLOCK_STEP_MS;
    const bytes = attempt(() => readFileSync(file));
    if (!bytes) {
      this.remove(file);
      return;
    }
    const hash = createHash("sha1").update(bytes).digest("base64");
    const known = this.versions.get(file);
    const lines = known?.hash === hash ? known.lines : this.store(file, bytes);
    this.versions.set(file, { stamp: stampOf(stats), size: stats.size, hash, isSettled, lines });
  }

  /** Drops the files that `isGone` picks. Returns the bytes that are left outside `kept`. */
  prune(kept: Map<string, Stats>, isGone: (file: string) => boolean): number {
    let bytes = 0;
    for (const [file, { size }] of this.versions) {
      if (kept.has(file)) continue;
      if (isGone(file)) this.remove(file);
      else bytes += size;
    }
    return bytes;
  }

  private remove(file: string): void {
    this.index.delete(file);
    this.versions.delete(file);
  }

  private store(file: string, bytes: Buffer): number | undefined {
    const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
    const isSource = !text.includes("\0") && !isMinified(file, text);
    if (isSource) this.index.set(file, text);
    else this.index.delete(file);
    return isSource ? text.trimEnd().split("\n").length : undefined;
  }
}

/** Returns undefined if the function throws, as it does for a file that is gone or unreadable. */
export function statOf(file: string): Stats | undefined {
  return attempt(() => statSync(file));
}

export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The change time catches a tool that puts the modification time back. */
function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

export function isMinified(file: string, text: string): boolean {
  if (/\.min\.\w+$/i.test(file)) return true;
  // Prose often has a whole paragraph on each line.
  if (text.length < MINIFIED.minChars || contentKindOf(file) === "docs") return false;
  const enoughLines = Math.ceil(text.length / MINIFIED.meanLineChars);
  return text.split("\n", enoughLines).length < enoughLines;
}
