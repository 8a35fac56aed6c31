import type { Chunk, IndexedFile } from "../index/indexed-file.ts";
import type { Stemmer } from "../index/terms.ts";
import { matchTerms, sum } from "./bm25.ts";
import { placesFrom } from "./paths.ts";
import type { Query } from "./query.ts";
import type { Signals } from "./signals.ts";

export interface Ranked {
  file: IndexedFile;
  chunk: Chunk;
  score: number;
}

export interface Ranking {
  /** The folder that paths are judged from, so that a project inside `examples/` is not an example. */
  root: string;
  signals: Signals;
  stemmer: Stemmer;
  /** A chunk to leave out. */
  except?: Chunk;
}

/** Ties go by place, so that the order in which files were indexed never shows. */
function bestFirst(a: Ranked, b: Ranked): number {
  if (a.score !== b.score) return b.score - a.score;
  if (a.file !== b.file) return a.file.path < b.file.path ? -1 : 1;
  return a.chunk.start - b.chunk.start;
}

/** Each signal is scaled to about 1 before its weight. A chunk with none of the query's terms is never ranked. */
export function rank(files: IndexedFile[], query: Query, topK: number, ranking: Ranking): Ranked[] {
  const { root, signals, stemmer, except } = ranking;
  const matches = matchTerms(files, query.terms);
  const rarityOf = (term: string): number => matches.rarity.get(term) ?? 0;
  const placeOf = placesFrom(root, stemmer);
  const best = { file: 0, size: 0, chunk: 0, names: Number.MIN_VALUE };
  for (const [file, match] of matches.files) {
    best.size = Math.max(best.size, Math.log1p(file.chunks.length));
    best.file = Math.max(best.file, match.text);
    for (const { text, names } of match.chunks.values()) {
      best.chunk = Math.max(best.chunk, text);
      best.names = Math.max(best.names, names);
    }
  }

  const ranked = [...matches.files].flatMap(([file, match]) => {
    const place = placeOf(file);
    const name = signals.entryFile && place.entryOf ? place.entryOf : file.nameTerms;
    const fileScore =
      (signals.wholeFile * match.text) / best.file +
      (signals.fileSize * Math.log1p(file.chunks.length)) / best.size +
      (signals.path * sum(place.terms, rarityOf)) / matches.totalRarity +
      (signals.fileName * name.filter(rarityOf).length) / Math.max(1, name.length);
    const kept = place.isSide && !query.wantsSideFiles ? 1 - signals.sideFile : 1;

    return [...match.chunks]
      .filter(([chunk]) => chunk !== except)
      .map(([chunk, { text, names }]): Ranked => {
        const symbols = query.symbols.filter((symbol) => chunk.names.includes(symbol)).length;
        const chunkScore =
          text / best.chunk +
          (signals.definedTerms * names) / best.names +
          (signals.definedSymbol * symbols) / Math.max(1, query.symbols.length);
        return { file, chunk, score: kept * (fileScore + chunkScore) };
      })
      .sort(bestFirst)
      .slice(0, topK)
      .map((hit, better) => ({ ...hit, score: hit.score * (1 - signals.spread) ** better }));
  });
  return ranked.sort(bestFirst).slice(0, topK);
}
