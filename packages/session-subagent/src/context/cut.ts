// Cuts a long output to a size, in one pass, and keeps the lines that say what went wrong.

import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Command, parse } from "unbash";
import type { Keep } from "../config/schemas.ts";
import { sliceText } from "../text/content.ts";

/** Programs that print files, or the part of their input that the model chose. */
const VIEWERS =
  /^(?:cat|sed|head|tail|nl|awk|gawk|bat|less|more|cut|tac|pr|rg|ag|[ef]?grep|diff|jq|yq|ls|tree|find|fd|wc|xxd|type|get-content|gc|select-string)$/i;
const GIT_VIEWS = ["diff", "show", "log", "blame", "grep", "status", "ls-files", "cat-file"];
/** Programs that print next to nothing. */
const QUIET = /^(?:cd|pushd|popd|echo|printf|pwd|export|set|exit|true|test|\[|mkdir|mv|cp|rm|touch)$/;
/** Programs that run another, with their options, numbers and variables. */
const WRAPPING = /^(?:xargs|timeout|time|env|sudo|nice|command|(?:ba|z)?sh|-.*|\d+\w?|\{\}|\w+=.*)$/;
const LOG_FILE = /\.(?:log|out)(?:\.\d+)?$|(?:^|[\\/])outputs[\\/]\d+\.txt$/i;

interface Output {
  /** The model chose what to see, with a program such as `cat`, `grep` or `head`. */
  isAsked: boolean;
  /** Some of it comes straight from files, other than logs. */
  hasSource: boolean;
  /** Some of it is a program's log. */
  hasLog: boolean;
}

/** The commands of each pipeline, at any depth, but not those whose output becomes a word of another. */
function pipelinesIn(node: unknown): Command[][] {
  if (typeof node !== "object" || !node) return [];
  if (!("type" in node)) return Object.values(node).flatMap(pipelinesIn);
  if (node.type === "Command") return [[node as Command]];
  if (node.type === "Word") return [];
  const inner = Object.values(node).flatMap(pipelinesIn);
  if (node.type !== "Pipeline" || !("commands" in node) || !Array.isArray(node.commands)) return inner;
  // Each command of a leading group starts a pipeline of its own.
  const [first, ...rest] = node.commands.map(pipelinesIn);
  return (first ?? []).map((start) => [...start, ...rest.flat(2)]);
}

const wordsOf = ({ args }: Command): string[] => args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
const programOf = ({ name }: Command): string => basename(name?.value ?? "true");

function isViewer(command: Command): boolean {
  const words = [programOf(command), ...wordsOf(command).flatMap((word) => word.split(/\s+/))];
  const [program = "", ...args] = words.slice(words.findIndex((word) => !WRAPPING.test(word)));
  return program === "git" ? args.some((word) => GIT_VIEWS.includes(word)) : VIEWERS.test(program);
}

/** `sed -i` and `cat > file` show nothing. */
function onlyEdits(command: Command): boolean {
  const isInPlace =
    programOf(command) === "sed" && wordsOf(command).some((word) => /^(?:-[a-zA-Z]*i|--in-place)/.test(word));
  const isRedirected = command.redirects.some(
    (one) => one.type === "Redirect" && !one.descriptor && /^>>?$/.test(one.operator),
  );
  return isInPlace || (isRedirected && isViewer(command));
}

export function describeOutput(script: string): Output {
  const pipelines = pipelinesIn(parse(script).commands).filter((commands) => !commands.every(onlyEdits));
  const sources = pipelines.flatMap(([first]) => (first && !QUIET.test(programOf(first)) ? first : []));
  const isSource = (command: Command): boolean =>
    isViewer(command) && !wordsOf(command).some((word) => LOG_FILE.test(word));
  return {
    isAsked: pipelines.flat().some(isViewer),
    hasSource: sources.some(isSource),
    hasLog: sources.length === 0 || !sources.every(isSource),
  };
}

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
/** Every pattern above contains one of these, so one quick test rules out thousands of lines. */
const ANY_SIGN =
  /fail|err|exception|fatal|denied|timed out|not found|not ok|panic|assert|segmentation|traceback|undefined ref|\*\*\* |\d\) |e {2}|[✗✘✕✖×❌●]|失败|通过|错误|异常/i;

interface Failure {
  rank: number;
  /** Where the text lies in the output, in characters. */
  start: number;
  end: number;
  text: string;
}

class FailureFinder {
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

  mayFindIn(text: string): boolean {
    return this.detailsLeft > 0 || ANY_SIGN.test(text);
  }

  add(raw: string, lineNumber: number, start: number): void {
    if (!this.mayFindIn(raw)) return;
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
function pickFailures(failures: Failure[], room: number): Failure[] {
  let used = 0;
  return [...failures]
    .sort((a, b) => a.rank - b.rank)
    .filter(({ text }) => {
      used += text.length + 1;
      return used <= room;
    })
    .sort((a, b) => a.start - b.start);
}

/** A longer line is searched in pieces, which bounds both memory and the patterns' time. */
const PIECE_CHARS = 2000;
const HEAD_SHARE = { head: 1, tail: 0, ends: 1 / 2, failures: 1 / 3 };

type Chunks = Iterable<string> | AsyncIterable<string>;

export interface Cut {
  keep: Exclude<Keep, "all">;
  chars: number;
  /** Source code is mixed into the text. */
  hasSource?: boolean;
  /** The file that holds the whole text. */
  path: string;
}

function countBreaks(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}

async function scan(
  chunks: Chunks,
  chars: number,
  isWorthALook: (text: string) => boolean,
  visit: (piece: string, line: number, start: number) => void,
) {
  let [first, last, pending] = ["", "", ""];
  let [length, line] = [0, 1];
  for await (const chunk of chunks) {
    first += chunk.slice(0, chars - first.length);
    last = (last + chunk).slice(-chars);
    length += chunk.length;
    pending += chunk;
    while (pending.length >= PIECE_CHARS) take(pending.lastIndexOf("\n", PIECE_CHARS - 1) + 1 || PIECE_CHARS);
  }
  take(pending.length);
  return { first, last, length, lastLine: line };

  function take(end: number): void {
    const block = pending.slice(0, end);
    let [at, number] = [length - pending.length, line];
    for (const piece of isWorthALook(block) ? block.split(/(?<=\n)/) : []) {
      visit(piece, number++, at);
      at += piece.length;
    }
    line += countBreaks(block);
    pending = pending.slice(end);
  }
}

/** Whole lines, unless that would waste over half of the room. */
function headOf(text: string, room: number): string {
  const head = sliceText(text, 0, room);
  const end = head.lastIndexOf("\n") + 1;
  return end > room / 2 ? head.slice(0, end) : head;
}

function tailOf(text: string, room: number): string {
  const tail = sliceText(text, text.length - room);
  const start = tail.indexOf("\n") + 1;
  return start < room / 2 ? tail.slice(start) : tail;
}

const cutNote = (from: number, to: number, total: number, path: string): string =>
  `[Cut in lines ${from}-${to} of ${total}. For those, read with offset=${from} limit=${to - from + 1}. Full output: ${path}]`;

const FAILURES_HEADING = "[Possible failures in the cut:]";

const MORE_FAILURES = "[More possible failures did not fit: search the file.]";

const END_OF_CUT = "[End of cut]";

/** The result is at most `chars` long, its notes included. */
export async function cutText(chunks: Chunks, { keep, chars, hasSource, path }: Cut): Promise<string> {
  const widestNumber = 999_999_999;
  const notes = [
    cutNote(widestNumber, 2 * widestNumber, widestNumber, path),
    FAILURES_HEADING,
    MORE_FAILURES,
    END_OF_CUT,
  ];
  const room = Math.max(0, chars - notes.join("\n\n").length);
  const headRoom = (ends: number): number => Math.floor(ends * HEAD_SHARE[keep]);
  const tailRoom = (ends: number): number => Math.floor(ends) - headRoom(ends);

  // Failures may take half of the room. The head keeps this much however it is rounded to lines.
  const finder = new FailureFinder(hasSource);
  const surelyHead = headRoom(room / 2) / 2 - 1;
  const { first, last, length, lastLine } = await scan(
    chunks,
    chars,
    (text) => keep === "failures" && finder.mayFindIn(text),
    (piece, line, start) => {
      if (start + piece.length > surelyHead) finder.add(piece, line, start);
    },
  );
  if (length <= chars) return first;

  const split = (ends: number) => {
    const [head, tail] = [headOf(first, headRoom(ends)), tailOf(last, tailRoom(ends))];
    const between = finder.found.filter(({ start, end }) => end > head.length && start < length - tail.length);
    return { head, tail, between };
  };
  const picked = pickFailures(split(room / 2).between, room / 2);
  const { head, tail, between } = split(room - picked.reduce((sum, { text }) => sum + text.length + 1, 0));
  const shown = picked.filter((failure) => between.includes(failure));
  const hasMoreFailures = shown.length < between.length || finder.firstDropped < length - tail.length;

  const lineBeforeTail = lastLine - countBreaks(last.slice(-tail.length - 1));
  const total = last.endsWith("\n") ? lastLine - 1 : lastLine;
  return [
    ...(head ? [head.replace(/\r?\n$/, "")] : []),
    cutNote(countBreaks(head) + 1, lineBeforeTail, total, path),
    ...(shown.length > 0 ? [FAILURES_HEADING, ...shown.map(({ text }) => text)] : []),
    ...(hasMoreFailures ? [MORE_FAILURES] : shown.length > 0 ? [END_OF_CUT] : []),
    ...(tail ? [tail] : []),
  ].join("\n");
}
