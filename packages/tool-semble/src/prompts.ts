export const SEARCH_PROMPT = {
  description:
    'Names (Class.method other_name) give each whole definition and every use; "quoted text" every exact match; other words ranked chunks. Lines are numbered. path: file or folder.',
  promptSnippet: "Find definitions, uses and code; one call in place of grep, then sed or read",
};

export const RELATED_PROMPT = {
  description: "Find code like that at file_path:line.",
  promptSnippet: "Find similar code",
};

export const NO_MATCH =
  "No matches. Ignored, minified and unknown files and those over 1 MB are skipped. For docs or config, set content.";

export const LOOKUP = {
  owner: (name: string): string => `[in ${name}]`,
  shortened: "[Some lines are left out.]",
  undefined: (name: string, path: string): string => `No definition of ${name} was found${path && ` in ${path}`}.`,
  elsewhere: (name: string): string =>
    `${name} was not found as written. It may be inherited: those above have its last name.`,
  others: "Also defined:",
  more: (count: number, what: string): string => `${count} more ${what} are not listed. Give a narrower path.`,
  matches: (text: string): string => `Matches of ${JSON.stringify(text)}`,
  usesOf: (name: string): string => `Uses of the name ${name}`,
  searched: (content: string, folder: string): string =>
    (content === "all" ? "code, docs and config" : content) + (folder && ` under ${folder}`),
  uses(
    title: string,
    count: number,
    { skipped, isListed, searched }: { skipped: number; isListed: boolean; searched: string },
  ): string {
    const extent =
      skipped > 0
        ? `incomplete: ${skipped} large, minified or unreadable files were skipped`
        : `complete in ${searched}`;
    return `${title}: ${count}, ${extent}${isListed ? "" : "; by file (give one as path for its lines)"}`;
  },
};

export const OUTPUT_CUT = "[Cut at the output limit. Lower top_k, or read the last range.]";

export const LOCAL_NOTE = "[From local files. An extension replaces read, which may see other files.]";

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
  end: (path: string): string => `[Only the end is shown. Full output: ${path}]`,
  moreFiles: (lines: number, files: number): string => `${files} more files: ${lines} (-c lists each)`,
  notices: (count: number): string => `Not counted: ${count} binary-file notices or warnings`,
  best: "Best matches:",
};

export const READ_GUARD = {
  refusal: (lines: number): string =>
    `Not read: ${lines} lines. Give semble_search the names you need, or read a range (offset, limit). Its outline:`,
};
