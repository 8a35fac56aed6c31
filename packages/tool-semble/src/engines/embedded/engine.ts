import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { cannotSearch, tooLarge } from "../../prompts.ts";
import { DEFAULT_MAX_MEGABYTES } from "../../settings.ts";
import { untilAborted } from "../abort.ts";
import type { Content, Engine, Hit, Request } from "../engine.ts";
import { Corpus, statOf } from "./corpus.ts";
import { type MatcherCache, withSeparator } from "./ignore-rules.ts";
import { contentKindOf } from "./languages.ts";
import { walk } from "./walk.ts";

const MEGABYTE = 1_000_000;
const MAX_FILE_BYTES = MEGABYTE;
const MAX_NAMED_FILE_BYTES = 5 * MEGABYTE;
/** Files and folders of any kind that a walk may meet, for each megabyte of the size limit. */
const ENTRIES_PER_MEGABYTE = 3000;
const SLICE_MS = 20;
const PROGRESS_MS = 200;

/** Cheap to call. Now and then it reports progress and lets the screen and Esc have a turn. */
type Pause = (progress: () => string) => Promise<void> | undefined;

/** The part of an index query that says which files count. */
interface View {
  root: string;
  accept(file: string): boolean;
}

/** One index for every path searched. Each search first compares its own scope with the disk. */
export function createEmbeddedEngine(maxMegabytes: number = DEFAULT_MAX_MEGABYTES): Engine {
  const maxBytes = maxMegabytes * MEGABYTE;
  const matchers: MatcherCache = new Map();
  const waiting = new Set<Request>();
  let corpus = new Corpus();
  let lastTurn: Promise<unknown> = Promise.resolve();

  /** Searches take turns. What one has indexed stays for the next, even if it is aborted halfway. */
  function answer(request: Request, content: Content, query: (view: View) => Hit[]): Promise<Hit[]> {
    const { scope, signal } = request;
    const turn = lastTurn.then(async () => {
      signal?.throwIfAborted();
      const files = await refresh(request, content);
      if (scope.isFile && !(files.size && corpus.has(scope.path))) throw new Error(cannotSearch(basename(scope.path)));
      return query({ root: scope.isFile ? dirname(scope.path) : scope.path, accept: (file) => files.has(file) });
    });
    lastTurn = turn.catch(() => {});
    waiting.add(request);
    return untilAborted(turn, signal).finally(() => waiting.delete(request));
  }

  async function refresh({ scope, signal }: Request, content: Content): Promise<Map<string, Stats>> {
    const pause = createPause(signal, (text) => {
      for (const request of waiting) request.onProgress?.(text);
    });
    const isWanted = (file: string): boolean => {
      const kind = contentKindOf(file);
      return kind !== undefined && (content === "all" || kind === content);
    };

    const files = new Map<string, Stats>();
    let [entries, bytes] = [0, 0];
    for (const file of scope.isFile ? [scope.path] : walk(scope.path, isWanted, matchers)) {
      const stats = file && statOf(file);
      if (stats && stats.size <= (scope.isFile ? MAX_NAMED_FILE_BYTES : MAX_FILE_BYTES)) {
        files.set(file, stats);
        bytes += stats.size;
      }
      const maxEntries = maxMegabytes * ENTRIES_PER_MEGABYTE;
      if (bytes > maxBytes || ++entries > maxEntries) throw new Error(tooLarge(maxMegabytes, maxEntries));
      await pause(() => `Listing files: ${files.size}`);
    }

    const inside = withSeparator(scope.path);
    const otherBytes = corpus.prune(files, (file) => file.startsWith(inside) && isWanted(file));
    if (bytes + otherBytes > maxBytes) {
      corpus = new Corpus();
      matchers.clear();
    }

    const stale = [...files].filter(([file, stats]) => !corpus.isCurrent(file, stats));
    for (const [done, [file, stats]] of stale.entries()) {
      corpus.update(file, stats);
      await pause(() => `Indexing: ${done + 1} of ${stale.length} files`);
    }
    return files;
  }

  return {
    search: (request) =>
      answer(request, request.content, (view) =>
        corpus.index.search({ query: request.query, topK: request.topK, ...view }),
      ),
    findRelated: (request) =>
      answer(request, contentKindOf(request.file) ?? "all", (view) => {
        const { file, line, topK } = request;
        const lines = corpus.linesOf(file);
        if (!view.accept(file) || lines === undefined) throw new Error(cannotSearch(basename(file)));
        if (line > lines) throw new Error(`Line ${line} is past the end of ${basename(file)}, at line ${lines}.`);
        return corpus.index.findRelated({ file, line, topK, ...view });
      }),
  };
}

function createPause(signal: AbortSignal | undefined, report: (text: string) => void): Pause {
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
