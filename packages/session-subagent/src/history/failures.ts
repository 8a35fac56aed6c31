// Finds the lines of a long output that say what went wrong.
import { stripVTControlCharacters } from "node:util";
import { sliceText } from "./content.ts";

const MAX_LINE_CHARS = 300;
const MAX_PER_RANK = 300;
const DETAIL_LINES = 4;

const OPENS_AS_PASS = /^\W{0,12}(?:[✓✔√✅]|(?:ok|OK|PASS|PASSED|Passed|SKIP|RUN|通过|成功)(?:[\s:：\]】]|$))/;
const ENDS_AS_PASS =
  /\b(?:PASSED|SKIPPED|XFAIL)\b|(?:\.\.\.|:| -) ?(?:ok|pass|passed)\s*$|(?<![未不没有])(?:通过|成功)\s*$/;
const VERDICT =
  /\b(?:FAIL|FAILED|FAILURE)\b|^\s*(?:not ok\b|[✗✘✕✖×❌●] |\d+\) |Failed |panic:)|panicked at|\bAssertion\w*|\berror(?:\[E\d+\]| [A-Z]+\d+)|:\d+\)?: (?:fatal )?error\b|Segmentation fault|(?:测试|断言|编译|用例)失败|[未不]通过/;
const ERROR =
  /\b(?:ERROR|FATAL|Traceback)\b|ERR!|(?:Error|Exception|\berror|\bfatal)(?: \[\w+\])?:|^E {2,}|^\s*\d+:\d+\s+error\b|\b[1-9]\d* (?:failed|failing|errors?)\b|undefined reference|\*\*\* |失败|(?:错误|异常)[:：]/;
const MENTION = /\b(?:errors?|fail(?:s|ed|ure|ing)?|exception|fatal|denied|timed out|not found)\b|错误|异常/i;

/** A lower rank is shown first. A line that differs from an earlier one only in its numbers ranks as a repeat. */
const SIGNS = [
  { pattern: VERDICT, first: 0, repeat: 3 },
  { pattern: ERROR, first: 1, repeat: 5 },
  { pattern: MENTION, first: 4, repeat: undefined },
];
/** Among source code, only what a runner or a compiler starts a line with. */
const SIGNS_AMONG_SOURCE = [
  {
    pattern:
      /^(?:-* ?FAIL(?:ED)?[ :]|\s*(?:not ok\b|[✗✘✕✖×❌●] )|E {2,}|panic:|Traceback |error(?:\[E\d+\])?: |\S+[:(]\d+[\d:,]*\)?: (?:fatal )?error[: ])|\.\.\. FAILED$/,
    first: 0,
    repeat: 3,
  },
];
const DETAIL_RANK = 2;

export interface Failure {
  rank: number;
  /** Where the text lies in the output, in characters. */
  start: number;
  end: number;
  text: string;
}

export class FailureFinder {
  readonly found: Failure[] = [];
  /** Where the first line lies that looks like a failure and was not kept. */
  firstDropped = Number.POSITIVE_INFINITY;
  private readonly counts = new Map<number, number>();
  private readonly shapes = new Set<string>();
  private readonly signs: typeof SIGNS;
  private detailsLeft = 0;

  constructor(hasSource = false) {
    this.signs = hasSource ? SIGNS_AMONG_SOURCE : SIGNS;
  }

  add(raw: string, lineNumber: number, start: number): void {
    const line = stripVTControlCharacters(raw).trimEnd();
    if (!line) return;
    const isPass =
      OPENS_AS_PASS.test(line) || (ENDS_AS_PASS.test(line) && !/^\W*(?:FAIL|not ok|E )|Error: /.test(line));
    if (isPass) {
      this.detailsLeft = 0;
      return;
    }
    const sign = this.signs.find(({ pattern }) => pattern.test(line));
    const isDetail = this.detailsLeft-- > 0;
    if (!sign && !isDetail) return;

    const from = line.length > MAX_LINE_CHARS && sign ? Math.max(0, line.search(sign.pattern) - 100) : 0;
    const part = sliceText(line, from, from + MAX_LINE_CHARS);
    const shape = part.replace(/\d+/g, "0");
    const own = this.shapes.has(shape) ? sign?.repeat : sign?.first;
    const rank = isDetail ? Math.min(own ?? DETAIL_RANK, DETAIL_RANK) : own;
    if (rank === undefined || (this.counts.get(rank) ?? 0) >= MAX_PER_RANK) {
      if (sign) this.firstDropped = Math.min(this.firstDropped, start);
      return;
    }
    if (rank < DETAIL_RANK) this.detailsLeft = DETAIL_LINES;
    this.counts.set(rank, (this.counts.get(rank) ?? 0) + 1);
    this.shapes.add(shape);
    const text = `${lineNumber}: ${from > 0 ? "…" : ""}${part}${from + MAX_LINE_CHARS < line.length ? "…" : ""}`;
    // A copy, since a slice would hold on to the whole chunk that it came from.
    this.found.push({ rank, start, end: start + raw.length, text: structuredClone(text) });
  }
}

/** The most telling failures that fit in `room` characters, in the order of the output. */
export function pickFailures(failures: Failure[], room: number): Failure[] {
  let used = 0;
  return [...failures]
    .sort((a, b) => a.rank - b.rank)
    .filter(({ text }) => {
      used += text.length + 1;
      return used <= room;
    })
    .sort((a, b) => a.start - b.start);
}
