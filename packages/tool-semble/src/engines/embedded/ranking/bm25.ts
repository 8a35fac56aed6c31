import { type Chunk, defined, type IndexedFile } from "../index/indexed-file.ts";

/**
 * BM25's parameters. Chunks are alike in length, so `b` is low. In a whole file, repeats of a term say more, so `k1` is
 * high.
 */
const FOR_CHUNKS = { k1: 1.2, b: 0.25 };
const FOR_FILES = { k1: 3, b: 0.5 };

export interface ChunkMatch {
  /** BM25 of the chunk. */
  text: number;
  /** The summed rarity of the query's terms in the names that it defines. */
  names: number;
}

export interface FileMatch {
  /** BM25 of the whole file. */
  text: number;
  chunks: Map<Chunk, ChunkMatch>;
}

export interface Matches {
  files: Map<IndexedFile, FileMatch>;
  /** Each term's inverse frequency among chunks. */
  rarity: Map<string, number>;
  /** The summed rarity of the terms that were found. */
  totalRarity: number;
}

const rarityOf = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

function saturate(count: number, relativeLength: number, { k1, b }: typeof FOR_FILES): number {
  return count / (count + k1 * (1 - b + b * relativeLength));
}

export function sum<Item>(items: Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

function countsByChunk(file: IndexedFile, term: string): Map<Chunk, number> {
  const counts = new Map<Chunk, number>();
  for (const number of file.occurrences(term) ?? []) {
    const chunk = file.chunks[number];
    if (chunk) counts.set(chunk, (counts.get(chunk) ?? 0) + 1);
  }
  return counts;
}

/** Scores every chunk and file that holds one of the terms. */
export function matchTerms(files: IndexedFile[], terms: string[]): Matches {
  const chunkCount = sum(files, (file) => file.chunks.length);
  const termCount = sum(files, (file) => file.termCount);
  const matches: Matches = { files: new Map(), rarity: new Map(), totalRarity: 0 };

  for (const term of terms) {
    const holders = files
      .filter((file) => file.occurrences(term))
      .map((file) => ({ file, counts: countsByChunk(file, term) }));
    const rarity = rarityOf(
      sum(holders, ({ counts }) => counts.size),
      chunkCount,
    );
    const fileRarity = rarityOf(holders.length, files.length);
    matches.rarity.set(term, rarity);
    if (holders.length > 0) matches.totalRarity += rarity;

    for (const { file, counts } of holders) {
      const match: FileMatch = matches.files.get(file) ?? { text: 0, chunks: new Map() };
      matches.files.set(file, match);
      match.text +=
        fileRarity *
        saturate(file.occurrences(term)?.length ?? 0, (file.termCount * files.length) / termCount, FOR_FILES);
      const definers = countsByChunk(file, defined(term));
      for (const [chunk, count] of counts) {
        const scores = match.chunks.get(chunk) ?? { text: 0, names: 0 };
        match.chunks.set(chunk, scores);
        scores.text += rarity * saturate(count, (chunk.termCount * chunkCount) / termCount, FOR_CHUNKS);
        if (definers.has(chunk)) scores.names += rarity;
      }
    }
  }
  return matches;
}
