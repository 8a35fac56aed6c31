import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { DEFAULT_MAX_MEGABYTES } from "../../settings.ts";
import { untilAborted } from "../abort.ts";
import type { Content, Engine, Hit, Request } from "../engine.ts";
import { Corpus } from "./corpus.ts";
import { type MatcherCache, withSeparator } from "./ignore-rules.ts";
import { kindOfFile } from "./languages.ts";
import { createPause, holds, listScope, MEGABYTE } from "./scope.ts";

/** The part of an index query that says which files count. */
interface View {
  root: string;
  accept(file: string): boolean;
}

const cannotSearch = (name: string): string =>
  `Cannot search ${name}: it is ignored, binary, minified, unreadable, too large or of an unknown type. Use read.`;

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
    const isWanted = holds(content);
    const { files, bytes } = await listScope(scope, isWanted, maxMegabytes, matchers, pause);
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
      answer(request, kindOfFile(request.file) ?? "all", (view) => {
        const { file, line, topK } = request;
        const lines = corpus.linesOf(file);
        if (!view.accept(file) || lines === undefined) throw new Error(cannotSearch(basename(file)));
        if (line > lines) throw new Error(`Line ${line} is past the end of ${basename(file)}, at line ${lines}.`);
        return corpus.index.findRelated({ file, line, topK, ...view });
      }),
  };
}
