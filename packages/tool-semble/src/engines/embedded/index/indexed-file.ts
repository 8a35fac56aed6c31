import { parse } from "node:path";
import { codeOf, cutIntoChunks, type Span } from "../chunking/chunks.ts";
import { outline, splitLines } from "../chunking/outline.ts";
import { type Stemmer, termsOf, termsOfWord, wordsOf } from "./terms.ts";

export interface Chunk extends Span {
  termCount: number;
  /** The names that it defines. */
  names: string[];
}

/**
 * One file's chunks and its own inverted index. Files share nothing, so replacing one frees all that it held,
 * and a ranking never depends on files outside its scope.
 */
export class IndexedFile {
  readonly path: string;
  readonly chunks: Chunk[];
  /** From the name of the file, without its extension. */
  readonly nameTerms: string[];
  readonly termCount: number;
  readonly #text: string;
  /** Where each term's run starts in `#runs`. A run is its length, then a chunk number for each occurrence. */
  readonly #offsets = new Map<string, number>();
  readonly #runs: Uint32Array;

  constructor(path: string, text: string, stemmer: Stemmer) {
    const lines = splitLines(text);
    const definitions = outline(path, text);
    const nameAt = new Map(definitions.map(({ line, name }) => [line, name]));
    const occurrences = new Map<string, number[]>();
    const listOf = (term: string): number[] => remember(occurrences, term, () => []);
    // Words repeat, and splitting and stemming them is most of the work.
    const listsByWord = new Map<string, number[][]>();

    this.chunks = cutIntoChunks(lines, definitions).map(({ start, end }, number) => {
      const chunk: Chunk = { start, end, termCount: 0, names: [] };
      for (const word of wordsOf(lines.slice(start - 1, end).join("\n"))) {
        const lists = remember(listsByWord, word, () => termsOfWord(word, stemmer).map(listOf));
        for (const list of lists) list.push(number);
        chunk.termCount += lists.length;
      }
      for (let line = start; line <= end; line++) {
        const name = nameAt.get(line);
        if (name === undefined) continue;
        chunk.names.push(name);
        for (const term of termsOf(name, stemmer)) listOf(defined(term)).push(number);
      }
      return chunk;
    });

    this.path = path;
    this.#text = text;
    this.nameTerms = termsOf(parse(path).name, stemmer);
    this.termCount = this.chunks.reduce((sum, chunk) => sum + chunk.termCount, 0);
    // One typed array takes a fraction of the memory of an array for each term.
    this.#runs = new Uint32Array([...occurrences.values()].reduce((sum, list) => sum + list.length + 1, 0));
    let offset = 0;
    for (const [term, list] of occurrences) {
      this.#offsets.set(term, offset);
      this.#runs[offset] = list.length;
      this.#runs.set(list, offset + 1);
      offset += list.length + 1;
    }
  }

  /** The chunk number of each occurrence of the term, in order. */
  occurrences(term: string): Uint32Array | undefined {
    const offset = this.#offsets.get(term);
    if (offset === undefined) return undefined;
    return this.#runs.subarray(offset + 1, offset + 1 + (this.#runs[offset] ?? 0));
  }

  code(span: Span): string {
    return codeOf(splitLines(this.#text), span);
  }
}

/** The form under which a term is indexed when it is part of a defined name. */
export function defined(term: string): string {
  return `=${term}`;
}

/** The value under the key, made and stored on first use. */
export function remember<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = make();
  map.set(key, value);
  return value;
}
