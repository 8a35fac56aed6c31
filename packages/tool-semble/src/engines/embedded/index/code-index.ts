import type { Hit } from "../../engine.ts";
import { parseQuery, type Query } from "../ranking/query.ts";
import { rank } from "../ranking/rank.ts";
import { SIGNALS, type Signals } from "../ranking/signals.ts";
import { type Chunk, IndexedFile } from "./indexed-file.ts";
import { type Stemmer, stem } from "./terms.ts";

export interface Lookup {
  topK: number;
  /** The folder that path signals are relative to. */
  root: string;
  accept: (file: string) => boolean;
}

/** Ranked search over the texts that it is given, by absolute path. It does no I/O. */
export class CodeIndex {
  readonly #files = new Map<string, IndexedFile>();
  readonly #signals: Signals;
  readonly #stemmer: Stemmer;

  /** The benchmark passes other signals, to measure what each one adds. */
  constructor(signals: Signals = SIGNALS) {
    this.#signals = signals;
    this.#stemmer = signals.stemming ? stem : (word) => word;
  }

  set(file: string, text: string): void {
    this.#files.set(file, new IndexedFile(file, text, this.#stemmer));
  }

  delete(file: string): void {
    this.#files.delete(file);
  }

  search({ query, ...lookup }: Lookup & { query: string }): Hit[] {
    return this.#find(this.#parse(query), lookup);
  }

  /** Chunks like the one at the line, which is itself left out. A blank line between chunks goes with the one above. */
  findRelated({ file, line, ...lookup }: Lookup & { file: string; line: number }): Hit[] {
    const source = this.#files.get(file);
    const chunk = source?.chunks.findLast(({ start }) => start <= line) ?? source?.chunks[0];
    if (!source || !chunk) return [];
    return this.#find(this.#parse(source.code(chunk)), lookup, chunk);
  }

  #parse(text: string): Query {
    return parseQuery(text, this.#stemmer, this.#signals);
  }

  #find(query: Query, { topK, root, accept }: Lookup, except?: Chunk): Hit[] {
    const files = [...this.#files.values()].filter(({ path }) => accept(path));
    const ranked = rank(files, query, topK, { root, signals: this.#signals, stemmer: this.#stemmer, except });
    return ranked.map(({ file, chunk }) => ({
      file: file.path,
      start: chunk.start,
      end: chunk.end,
      code: file.code(chunk),
    }));
  }
}
