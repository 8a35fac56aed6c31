export const SEARCH_PROMPT = {
  description: "Find code by meaning or name. Ranked chunks, not every match. path: file or folder.",
  promptSnippet: "Search code by meaning",
};

export const RELATED_PROMPT = {
  description: "Find code like that at file_path:line.",
  promptSnippet: "Find similar code",
};

export const NO_MATCH = "No matches. Ignored files, JSON, files without an extension and files over 1 MB are skipped.";

export const OUTPUT_CUT = "[Cut at the output limit. Lower top_k, or read the last range.]";
