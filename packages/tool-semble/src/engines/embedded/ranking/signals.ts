/** The weight of each signal; 0 turns it off. Each has its row in docs/reference/search-benchmarks.md. */
export const SIGNALS = {
  /** Forms of one word match each other. On or off. */
  stemming: 1,
  /** "json reader" also looks for `JsonReader`. On or off. */
  joinedWords: 1,
  /** BM25 of the chunk's whole file. The chunk's own BM25 has the weight 1. */
  wholeFile: 1,
  /** The query's terms are in names that the chunk defines. */
  definedTerms: 0.5,
  /** The chunk defines an identifier that the query spells out. */
  definedSymbol: 1,
  /** The query covers the file's name. */
  fileName: 1,
  /** An `index`, `mod` or `init` file goes by the name of its folder. On or off. */
  entryFile: 1,
  /** The query's terms are in the path. */
  path: 1,
  /** Large files hold the main implementations. */
  fileSize: 0.5,
  /** The share of its score that a test, an example or vendored code loses. */
  sideFile: 0.5,
  /** The share of its score that a chunk loses for each better one in its file. */
  spread: 0.5,
};

export type Signals = typeof SIGNALS;
