// Fits a quoted conversation into a worker's window. Only size decides what is cut, and the user's words give way last.

import type { ImageContent, TextContent } from "@mariozechner/pi-ai";
import type { SaveText } from "../../context/outputs.ts";
import { endsOf } from "../../text/content.ts";
import { estimateTokens, IMAGE_TOKENS, lengthFor } from "../../text/tokens.ts";

export interface Quote {
  /** The user wrote it. Otherwise it is an answer, a report, a summary or the output of `!`. */
  isUsers: boolean;
  /** Says who is speaking. Empty if the text does. */
  label: string;
  text: string;
  images: ImageContent[];
}

/** All sizes are in tokens. */
export interface Bounds {
  /** What the worker's window has room for. */
  room: number;
  /** What the user's messages may take together. */
  words: number;
  /** What older answers, reports and summaries may take together. */
  budget: number;
  /** If set, what all but the user's messages may take together. */
  extra?: number;
  save: SaveText;
  /** Called if the task, or a recent message that it builds on, does not fit the window. */
  onCut?(): void;
}

export type Block = TextContent | ImageContent;

/** One of the user's older messages is cut to this size. */
const MESSAGE_TOKENS = 2000;
/** A message is never cut shorter than this. */
const SHORTEST_TOKENS = 125;
/** About the size of a line that gives a path. */
const LINE_TOKENS = 40;

/** How many tokens of each quote's text are sent. A quote that is missing here is left out. */
type Allowances = Map<Quote, number>;

function sizeWithin({ text, images }: Quote, allowance: number | undefined): number {
  if (allowance === undefined) return 0;
  const shown = allowance >= MESSAGE_TOKENS ? images.length : 0;
  return Math.min(estimateTokens(text), allowance + LINE_TOKENS) + shown * IMAGE_TOKENS;
}

export const sizeOfQuotes = (quotes: Quote[], allowance = Number.POSITIVE_INFINITY): number =>
  quotes.reduce((sum, quote) => sum + sizeWithin(quote, allowance), 0);

/** Keeps both ends, since a user who pastes a log writes before or after it. */
export function cutText(text: string, tokens: number, save: SaveText): string {
  if (estimateTokens(text) <= tokens + LINE_TOKENS) return text;
  const [start, end] = endsOf(text, lengthFor(text, tokens / 2));
  return `${start}\n[…]\n${end}\n[Cut. Full text: ${save(text)}]`;
}

/** The longest messages shrink first, so that pasted logs never push out a short rule. Then the oldest are left out. */
function allowWords(messages: Quote[], { room, words, budget }: Bounds): Allowances {
  // A huge task may leave no room at all. The user's messages still get a little, since they may hold instructions.
  let left = Math.min(Math.max(words, budget), Math.max(room, MESSAGE_TOKENS));
  let allowance = Math.max(MESSAGE_TOKENS, Math.min(budget, left));
  while (allowance / 2 >= SHORTEST_TOKENS && sizeOfQuotes(messages, allowance) > left) allowance /= 2;
  const allowances: Allowances = new Map();
  for (const message of messages.toReversed()) {
    left -= sizeWithin(message, allowance);
    if (left >= 0) allowances.set(message, allowance);
  }
  return allowances;
}

/**
 * The newest quotes that fit `budget`. Whenever they outgrow it, all of them are dropped at once.
 * Until then each worker's conversation starts with the last one's, and is read from the cache.
 */
function newestWithin(quotes: Quote[], budget: number): Quote[] {
  let first = 0;
  let size = 0;
  for (const [index, quote] of quotes.entries()) {
    size += sizeOfQuotes([quote]);
    if (size > budget) [first, size] = [index + 1, 0];
  }
  return quotes.slice(first);
}

/** A line that gives the path of a file with `quotes`, or the quotes themselves if they are shorter than that line. */
function pointTo(quotes: Quote[], save: SaveText): string {
  const transcript = quotes.map(({ label, text }) => label + text).join("\n\n");
  const tokens = estimateTokens(transcript);
  if (tokens <= LINE_TOKENS) return transcript;
  if (quotes.some(({ isUsers }) => isUsers))
    return `[Older messages, with instructions of the user's. Read them: ${tokens} tokens in ${save(transcript)}]`;
  // A lone message is saved without its label, so that the file can be written again from the session if it is
  // deleted.
  const { label, text } = quotes.length === 1 && quotes[0] ? quotes[0] : { label: "", text: transcript };
  return `${label}[Left out: ${tokens} tokens in ${save(text)}]`;
}

function blocksWithin({ label, text, images }: Quote, allowance: number, save: SaveText): Block[] {
  const quoted = label + cutText(text, allowance, save);
  if (allowance >= MESSAGE_TOKENS || images.length === 0) return [{ type: "text", text: quoted }, ...images];
  return [{ type: "text", text: `${quoted}\n[Images left out: ${images.length}]` }];
}

/** Each run of quotes that are left out becomes a line. If those lines would take more than `room`, one stands for all. */
function render(quotes: Quote[], allowances: Allowances, room: number, save: SaveText): Block[] {
  const isLeftOut = (index: number): boolean => quotes[index] !== undefined && !allowances.has(quotes[index]);
  const endsOfRuns = [...quotes.keys()].filter((index) => isLeftOut(index) && !isLeftOut(index + 1));
  const lineAt = new Set(endsOfRuns.length * LINE_TOKENS > room ? endsOfRuns.slice(-1) : endsOfRuns);
  let run: Quote[] = [];
  return quotes.flatMap((quote, index): Block[] => {
    const allowance = allowances.get(quote);
    if (allowance !== undefined) return blocksWithin(quote, allowance, save);
    run.push(quote);
    if (!lineAt.has(index)) return [];
    const text = pointTo(run, save);
    run = [];
    return [{ type: "text", text }];
  });
}

/** The conversation in its order. Room goes to the user's words, then to `recent`, and last to the rest of `older`. */
export function fitQuotes(older: Quote[], recent: Quote[], bounds: Bounds): Block[] {
  const quotes = [...older, ...recent];
  const allowances = allowWords(
    quotes.filter(({ isUsers }) => isUsers),
    bounds,
  );
  const used = quotes.reduce((sum, quote) => sum + sizeWithin(quote, allowances.get(quote)), 0);
  let left = Math.max(0, Math.min(bounds.room - used, bounds.extra ?? bounds.room));
  for (const quote of recent.toReversed()) {
    const growth = sizeOfQuotes([quote]) - sizeWithin(quote, allowances.get(quote));
    if (growth > left) bounds.onCut?.();
    else {
      allowances.set(quote, Number.POSITIVE_INFINITY);
      left -= growth;
    }
  }
  const others = older.filter(({ isUsers }) => !isUsers);
  const whole = newestWithin(others, Math.min(left, bounds.budget));
  for (const quote of whole) allowances.set(quote, Number.POSITIVE_INFINITY);
  return render(quotes, allowances, Math.min(left - sizeOfQuotes(whole), bounds.budget), bounds.save);
}
