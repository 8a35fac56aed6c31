import { nameDefinedBy } from "../definitions.ts";

const MAX_SUMMARY_CHARS = 3900;
const MAX_COUNTS_CHARS = 2600;
const MAX_BEST_MATCHES = 12;
const MAX_MATCH_CHARS = 140;

const GREP_NOTICE = /^(?:grep: |Binary file .* matches$)/;
const RG_NOTICE = /: (?:WARNING: stopped searching binary file|binary file matches \(found)/;
const SIDE_FILE =
  /(?:^|[\\/._-])(?:tests?|specs?|examples?|docs?|dist|vendor|node_modules|md|json|lock)(?:$|[\\/._-])/i;

export interface Tally {
  /** Each file's lines of the output. */
  files: Map<string, string[]>;
  /** Lines such as "Binary file x matches". */
  notices: number;
}

/** Groups the output by file. If even one line cannot be placed, there is no tally: its counts could be wrong. */
export function tally(output: string, fileOf: (line: string) => string | undefined): Tally | undefined {
  const files = new Map<string, string[]>();
  let notices = 0;
  for (const line of output.replace(/\n$/, "").split("\n")) {
    const file = RG_NOTICE.test(line) ? undefined : fileOf(line);
    if (file !== undefined) (files.get(file) ?? files.set(file, []).get(file))?.push(line);
    else if (GREP_NOTICE.test(line)) notices++;
    else return;
  }
  return files.size > 0 ? { files, notices } : undefined;
}

const summaryHeading = (lines: number, files: number, path: string): string =>
  `[Summary of long output: ${lines} matching lines in ${files} file${files === 1 ? "" : "s"}. Full output: ${path}]`;

export function summarise({ files, notices }: Tally, patterns: string[], fullOutputPath: string): string {
  const largestFirst = [...files].sort(([, a], [, b]) => b.length - a.length);
  const total = (entries: [string, string[]][]): number => entries.reduce((sum, [, lines]) => sum + lines.length, 0);
  const counts = fit(
    largestFirst.map(([file, lines]) => `${file}: ${lines.length}`),
    MAX_COUNTS_CHARS,
  );
  const rest = largestFirst.slice(counts.length);
  const head = [
    summaryHeading(total(largestFirst), files.size, fullOutputPath),
    ...counts,
    ...(rest.length > 0 ? [`${rest.length} more files: ${total(rest)} (-c lists each)`] : []),
    ...(notices > 0 ? [`Not counted: ${notices} binary-file notices or warnings`] : []),
    "Best matches:",
  ].join("\n");
  return [head, ...fit(bestMatches(largestFirst, patterns), MAX_SUMMARY_CHARS - head.length)].join("\n");
}

/** Definitions of what was asked for come first, then source before tests, with the files taking turns. */
function bestMatches(files: [string, string[]][], patterns: string[]): string[] {
  const names = patterns.flatMap((pattern) => pattern.toLowerCase().match(/\w{2,}/g) ?? []);
  const weigh = (file: string, line: string): number => {
    const code = (line.startsWith(`${file}:`) ? line.slice(file.length + 1) : line).replace(/^\d+:/, "");
    // Trimmed, so that an indented variable counts as a definition too.
    const defined = nameDefinedBy(code.trim())?.toLowerCase() ?? "";
    return names.includes(defined) ? 8 : names.some((name) => defined.includes(name)) ? 4 : 0;
  };
  return files
    .flatMap(([file, lines]) =>
      lines
        .map((line) => ({ line, score: weigh(file, line) }))
        .sort((a, b) => b.score - a.score)
        .slice(0, MAX_BEST_MATCHES)
        .map(({ line, score }, turn) => ({ file, line, score: score - turn - (SIDE_FILE.test(file) ? 3 : 0) })),
    )
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_BEST_MATCHES)
    .map(({ file, line }) => clip(line.trimEnd(), file.length + MAX_MATCH_CHARS));
}

function clip(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

function fit(lines: string[], budget: number): string[] {
  let used = 0;
  return lines.filter((line) => {
    used += line.length + 1;
    return used <= budget;
  });
}
