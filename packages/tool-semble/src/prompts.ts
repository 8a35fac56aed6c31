export const SEARCH_PROMPT = {
  description: "Find code by meaning or name. Ranked chunks, not every match. path: file or folder.",
  promptSnippet: "Search code by meaning",
};

export const RELATED_PROMPT = {
  description: "Find code like that at file_path:line.",
  promptSnippet: "Find similar code",
};

export const NO_MATCH =
  "No matches. Ignored, minified and unknown files and those over 1 MB are skipped. For docs or config, set content.";

export const OUTPUT_CUT = "[Cut at the output limit. Lower top_k, or read the last range.]";

export const ABORTED = "Search aborted.";

export const cannotSearch = (name: string): string =>
  `Cannot search ${name}: it is ignored, binary, minified, unreadable, too large or of an unknown type. Use read.`;

export const tooLarge = (megabytes: number, entries: number): string =>
  `Too much to index: over ${megabytes} MB of source or ${entries} entries (PI_SEMBLE_MAX_MB). Give a narrower path.`;

export const GREP_LABELS = {
  noMatch: "[No exact match: exit code 1.] Ranked guesses, not matches, from",
  replaced: "[In place of the exact matches.] Ranked chunks, not every match, from",
  search: (query: string, path: string, content: string): string =>
    `semble search ${JSON.stringify(query)} ${JSON.stringify(path)}${content === "code" ? "" : ` --content ${content}`}`,
  flood: (lines: number, files: number, path: string): string =>
    `[Summary of long output: ${lines} matching lines in ${files} file${files === 1 ? "" : "s"}. Full output: ${path}]`,
  moreFiles: (lines: number, files: number): string => `${files} more files: ${lines} (-c lists each)`,
  notices: (count: number): string => `Not counted: ${count} binary-file notices or warnings`,
  best: "Best matches:",
};

export const READ_GUARD = {
  refusal: (lines: number): string =>
    `Not read: ${lines} lines. Locate the code with semble_search, or read a range (offset, limit).`,
  sample: (shown: number, total: number): string => `${shown} of ${total} definitions:`,
};
