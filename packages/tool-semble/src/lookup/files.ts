// The files of an exact search: every one that git tracks or that no ignore file hides, whatever its type.
import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { attempt, isMinified, statOf } from "../engines/embedded/corpus.ts";
import { isIgnoredUnder, ruleSourceFor } from "../engines/embedded/ignore-rules.ts";
import { kindOfFile } from "../engines/embedded/languages.ts";
import { createPause, holds, listScope, MEGABYTE, maxBytesOf } from "../engines/embedded/scope.ts";
import { isGenerated } from "../engines/embedded/walk.ts";
import type { SearchRequest } from "../engines/engine.ts";
import { runProgram } from "../engines/programs.ts";
import { isSecret } from "../engines/secrets.ts";
import { isWithin } from "../paths.ts";

/** What an exact search leaves out of its list. */
export interface Gaps {
  /** These hold a match, but are minified, large or of an unknown type, or the match lies beside a key. */
  unlisted: string[];
  /** Files and folders that were not read. */
  unread: string[];
  /** How many files are secret, or hidden by `.ignore` or `.sembleignore`. Nothing is told of their contents. */
  withheld: number;
}

/** These hold only a tool's own records, so an answer is complete without them. */
const RECORDS = /^(?:\.(?:git|hg|svn|jj|semble|\w+_cache)|__pycache__)$/;
/** As in git, a file is binary if it has a zero byte this early. */
const SNIFFED_BYTES = 8000;

export const isNotebook = (file: string): boolean => /\.ipynb$/i.test(file);

interface Tracked {
  file: string;
  /** A sparse checkout may have left it out. */
  isSparse: boolean;
}

async function trackedUnder(folder: string): Promise<Tracked[]> {
  // A repository's own settings could name a program as its monitor.
  const args = ["-C", folder, "-c", "core.fsmonitor=false", "ls-files", "-z", "-t", "--recurse-submodules"];
  const { failed, stdout } = await runProgram("git", args);
  const rows = failed ? [] : stdout.split("\0").filter(Boolean);
  // Each row is a letter for the file's state, a space and its path.
  return rows.map((row) => ({ file: join(folder, row.slice(2)), isSparse: row[0] === "S" }));
}

/** Whether a sparse checkout has left the file out, or it is a submodule that is not checked out. */
function isAbsent({ file, isSparse }: Tracked): boolean {
  const stats = statOf(file);
  return stats ? stats.isDirectory() && attempt(() => readdirSync(file))?.length === 0 : isSparse;
}

/** Undefined for a binary file. */
function encodingOf(file: string): string | undefined {
  const buffer = Buffer.allocUnsafe(SNIFFED_BYTES);
  const descriptor = openSync(file, "r");
  try {
    const start = buffer.subarray(0, readSync(descriptor, buffer));
    const mark = start.toString("hex", 0, 2);
    if (mark === "fffe" || mark === "feff") return mark === "fffe" ? "utf-16le" : "utf-16be";
    // Source may hold a zero byte in a string.
    return start.includes(0) && !kindOfFile(file) ? undefined : "utf-8";
  } finally {
    closeSync(descriptor);
  }
}

async function listFiles({ scope, content, signal, onProgress }: SearchRequest, maxMegabytes: number, gaps: Gaps) {
  if (scope.isFile) return [scope.path];
  const files = new Set<string>();
  const isWanted = (file: string): boolean => basename(file) !== ".git" && (content === "all" || holds(content)(file));
  const isSkipped = (folder: string): boolean => {
    // A project's own code may lie in a `dist`.
    if (!isGenerated(folder) || basename(folder) === "dist") return false;
    if (!RECORDS.test(basename(folder))) gaps.unread.push(folder);
    return true;
  };
  const onUnopened = (path: string): void => {
    const target = attempt(() => realpathSync.native(path));
    // A link to a place inside the scope hides nothing, since the walk gets there anyway.
    if (target && (target === path || !isWithin(scope.path, target))) gaps.unread.push(path);
  };
  const pause = createPause(signal, (text) => onProgress?.(text));
  const [{ files: walked, oversized }, tracked, rules] = await Promise.all([
    listScope(scope, isWanted, maxMegabytes, new Map(), pause, { isSkipped, countsBytes: false, onUnopened }),
    trackedUnder(scope.path),
    ruleSourceFor(scope.path),
  ]);
  for (const file of [...walked.keys(), ...oversized]) files.add(file);
  for (const one of tracked) {
    const { file } = one;
    await pause(() => `Listing files: ${files.size}`);
    if (files.has(file)) continue;
    if (isAbsent(one)) gaps.unread.push(file);
    // git also tracks symlinks, which may lead out of the folder.
    if (!isWanted(file) || attempt(() => realpathSync.native(file)) !== file) continue;
    if (isIgnoredUnder(scope.path, file, { ...rules, skipsGitRules: true })) gaps.withheld++;
    else files.add(file);
  }
  // Known types come first, so that data files cannot use up the limit on size.
  const isOwn = (file: string): boolean => !file.slice(scope.path.length).includes(`${sep}dist${sep}`);
  const [first, last]: [string[], string[]] = [[], []];
  for (const file of [...files].sort()) (walked.has(file) && isOwn(file) && kindOfFile(file) ? first : last).push(file);
  return [...first, ...last];
}

/** The text of each file that `matches`, with Unix line ends. */
export async function readMatching(
  request: SearchRequest,
  matches: (file: string, text: string) => boolean,
  maxMegabytes: number,
): Promise<{ texts: Map<string, string>; gaps: Gaps }> {
  const { query, scope, signal, onProgress } = request;
  const pause = createPause(signal, (text) => onProgress?.(text));
  const texts = new Map<string, string>();
  const gaps: Gaps = { unlisted: [], unread: [], withheld: 0 };
  let room = maxMegabytes * MEGABYTE;

  function read(file: string, size: number): void {
    const encoding = encodingOf(file);
    if (!encoding && !scope.isFile) return;
    if (!encoding || size > room) return void gaps.unread.push(file);
    room -= size;
    const bytes = readFileSync(file);
    const text = new TextDecoder(encoding).decode(bytes).replaceAll("\r\n", "\n");
    // UTF-16 without a byte-order mark reads as letters with zeros between them.
    if (!matches(file, text.replaceAll("\0", ""))) {
      // Older encodings, such as Latin-1, agree with UTF-8 only on ASCII.
      if (encoding === "utf-8" && /\P{ASCII}/u.test(query) && !isUtf8(bytes)) gaps.unread.push(file);
      return;
    }
    const isSource = (kindOfFile(file) || isNotebook(file)) && !isMinified(file, text);
    if (size <= maxBytesOf(scope) && !text.includes("\0") && (scope.isFile || isSource)) texts.set(file, text);
    else gaps.unlisted.push(file);
  }

  for (const file of await listFiles(request, maxMegabytes, gaps)) {
    await pause(() => `Reading: ${texts.size} files match`);
    const stats = statOf(file);
    if (!stats?.isFile()) continue;
    try {
      if (!scope.isFile && isSecret({ file, code: "" })) gaps.withheld++;
      else read(file, stats.size);
    } catch {
      gaps.unread.push(file);
    }
  }
  return { texts, gaps };
}
