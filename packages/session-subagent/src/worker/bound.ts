// Chooses what a worker inherits of a conversation that is too long to pass on whole.
import type { ImageContent } from "@mariozechner/pi-ai";
import { BRIEF_TEXT } from "../config/wording.ts";
import { sliceText } from "../history/content.ts";
import type { SaveText } from "../history/outputs.ts";
import { estimateTokens, IMAGE_TOKENS, lengthFor } from "../history/tokens.ts";

export interface Quote {
  /** `other` is a summary, `!` output or a report. */
  source: "user" | "assistant" | "other";
  text: string;
  images: ImageContent[];
}

/** The shares of the budget that the latest request, the first, and the answer that the latest follows may claim first. */
const SHARES = { latest: 0.4, first: 0.15, answer: 0.15 };
export const NEWER_SHARE = 0.4;
/** An earlier request up to this size stays whole. Of a longer one, this much stays, and its rules. */
const BRIEF_TOKENS = 100;
/** The user's rules may take this much on top of the budget, before they crowd anything out. */
const RULE_TOKENS = 2000;
const RULE =
  /\b(never|always|must|only|avoid|don['’]?t|do not|should(n['’]?t)?|make sure|instead of|no longer)\b|不要|不得|不能|不准|禁止|别|必须|务必|只能/i;

export const sizeOfQuote = ({ text, images }: Quote): number => estimateTokens(text) + images.length * IMAGE_TOKENS;

export const sizeOfQuotes = (quotes: Quote[]): number => quotes.reduce((sum, quote) => sum + sizeOfQuote(quote), 0);

/**
 * Splits off the newest quotes, which pass whole. The split moves only when they outgrow their share of `budget`.
 * Until then each worker's history starts with the last one's, and is read from the cache.
 */
export function splitQuotes(quotes: Quote[], budget: number): [older: Quote[], newer: Quote[]] {
  let split = 0;
  let room = budget;
  for (const [index, quote] of quotes.entries()) {
    room -= sizeOfQuote(quote);
    if (room >= 0) continue;
    split = index + 1;
    room = budget * NEWER_SHARE;
  }
  return [quotes.slice(0, split), quotes.slice(split)];
}

/** The latest invocation of each skill. A worker that misses a step of one does the work wrong. */
export function findSkills(quotes: Quote[]): number[] {
  const nameIn = ({ source, text }: Quote) =>
    source === "user" ? /^<skill name="([^"]+)"/.exec(text)?.[1] : undefined;
  const latest = new Map(quotes.map((quote, index) => [nameIn(quote), index]));
  latest.delete(undefined);
  return [...latest.values()];
}

/** The start and the end and, of what a user wrote between them, the sentences that give a rule. */
function cut(quote: Quote, tokens: number, room: number, save: () => string): Quote {
  const { text, source } = quote;
  const half = lengthFor(text, tokens / 2);
  const middle = sliceText(text, half, text.length - half);
  if (!middle) return quote;
  const sentences =
    source === "user" ? (text.match(/[^\n.!?。！？]+(?:[.!?]\S[^\n.!?。！？]*)*[.!?。！？]?/g) ?? []) : [];
  const [head, tail] = [sliceText(text, 0, half), sliceText(text, text.length - half)];
  const rules = [...new Set(sentences.filter((sentence) => RULE.test(sentence)).map((sentence) => sentence.trim()))];
  const between = rules.filter((rule) => !head.includes(rule) && !tail.includes(rule)).join("\n");
  const kept = sliceText(between, 0, lengthFor(between, Math.max(0, Math.min(room - tokens, room / 2))));
  return { ...quote, text: `${[head, kept, tail].filter(Boolean).join("\n[…]\n")}\n${BRIEF_TEXT.cut(save())}` };
}

/** The quotes that fit `budget`, in their order. Images of the latest request come on top of it. */
export function boundQuotes(quotes: Quote[], budget: number, save: SaveText): (Quote | undefined)[] {
  const kept: (Quote | undefined)[] = quotes.map(() => undefined);
  const newestFirst = [...quotes.keys()].reverse();
  const requests = newestFirst.filter((index) => quotes[index]?.source === "user");
  const [latest = quotes.length - 1] = requests;
  const answer = newestFirst.find((index) => index < latest && quotes[index]?.source === "assistant");
  let room = budget + (quotes[latest]?.images.length ?? 0) * IMAGE_TOKENS;

  /** Gives a quote up to `tokens`, unless it has more already. Returns whether it is now whole. */
  function grant(index: number | undefined, tokens: number): boolean {
    const quote = quotes[index ?? -1];
    if (index === undefined || !quote || kept[index] === quote) return true;
    const held = kept[index] ? sizeOfQuote(kept[index]) : 0;
    const available = room + held - quote.images.length * IMAGE_TOKENS;
    const allowance = Math.min(tokens, available);
    const isWhole = estimateTokens(quote.text) <= allowance;
    if (!isWhole && (allowance < BRIEF_TOKENS || allowance <= held)) return false;
    const granted = isWhole
      ? quote
      : cut(quote, Math.min(allowance, 0.8 * available), available, () => save(quote.text));
    kept[index] = granted;
    room -= sizeOfQuote(granted) - held;
    return isWhole;
  }

  for (const index of findSkills(quotes).reverse()) grant(index, budget);
  grant(latest, budget * SHARES.latest);
  grant(0, Math.max(BRIEF_TOKENS, budget * SHARES.first));
  const reserve = Math.min(budget * SHARES.answer, estimateTokens(quotes[answer ?? -1]?.text ?? ""));
  const roomWithoutRules = room;
  room += Math.min(budget, RULE_TOKENS);
  for (const index of requests) if (RULE.test(quotes[index]?.text ?? "")) grant(index, BRIEF_TOKENS);
  room = Math.min(room, roomWithoutRules);
  for (const index of requests) if (room > reserve) grant(index, BRIEF_TOKENS);
  grant(answer, reserve);
  grant(latest, budget);
  for (const index of newestFirst) if (!grant(index, budget)) break;
  grant(0, budget);
  return kept;
}
