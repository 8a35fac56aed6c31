// What a worker is told of the conversation that spawned it, and what gives way when that is too long.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, ImageContent, Message, Model, TextContent } from "@mariozechner/pi-ai";
import { convertToLlm, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import { ENTRY, type Mode, OUR_PREFIX, type Outcome } from "../branch/format.ts";
import { BACKGROUND, findRequest, taskIn } from "../branch/history.ts";
import { outcomeOfResult, readStored } from "../branch/reader.ts";
import { affordableWindow } from "../cache/profile.ts";
import { SPAWN_TOOLS } from "../contract.ts";
import { type SaveText, saverFor } from "../economy/outputs.ts";
import { disown } from "../economy/thinking.ts";
import { NO_USAGE } from "../host/answer.ts";
import { notify } from "../host/current.ts";
import { answeringModel } from "../host/models.ts";
import { EDITORS, SHELLS } from "../host/tools.ts";
import { blocksOf, sliceText, textOf } from "../text/content.ts";
import { estimateTokens, IMAGE_TOKENS, lengthFor, sizeOf } from "../text/tokens.ts";
import { asksQuestion } from "./report.ts";
import type { Shared } from "./shared.ts";
import { describeCall } from "./watch.ts";
import { BRIEF_TEXT, REPORT_TEXT } from "./wording.ts";

interface Quote {
  /** `other` is a summary, `!` output or a report. */
  source: "user" | "assistant" | "other";
  /** Who said it. */
  label?: string;
  text: string;
  images: ImageContent[];
}

/** The shares of the budget that the latest request, the first, and the answer that the latest follows may claim first. */
const SHARES = { latest: 0.4, first: 0.15, answer: 0.15 };
const NEWER_SHARE = 0.4;
/** An earlier request up to this size stays whole. Of a longer one, this much stays, and its rules. */
const BRIEF_TOKENS = 100;
/** The user's rules may take this much on top of the budget, before they crowd anything out. */
const RULE_TOKENS = 2000;
const RULE =
  /\b(never|always|must|only|avoid|don['’]?t|do not|should(n['’]?t)?|make sure|instead of|no longer)\b|不要|不得|不能|不准|禁止|别|必须|务必|只能/i;

export const sizeOfQuote = ({ text, images }: Quote): number => estimateTokens(text) + images.length * IMAGE_TOKENS;

const sizeOfQuotes = (quotes: Quote[]): number => quotes.reduce((sum, quote) => sum + sizeOfQuote(quote), 0);

/**
 * Splits off the newest quotes, which pass whole. The split moves only when they outgrow their share of `budget`.
 * Until then each worker's history starts with the last one's, and is read from the cache.
 */
function splitQuotes(quotes: Quote[], budget: number): [older: Quote[], newer: Quote[]] {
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
function findSkills(quotes: Quote[]): number[] {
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

type Block = TextContent | ImageContent;

/** The rest of a model's window is for the worker's prompt and its own work. */
export const INHERITED_SHARE = 0.5;
const RETOLD_SHARE = 0.25;
/** A plan may be questioned a few times before it is approved. */
const TALK = { exchanges: 4, tokens: 1500 };

export interface Bounds {
  /** The tokens that the worker's model has room for. */
  room: number;
  /** The tokens of older conversation that `fork` aims for. Skills come on top. */
  budget: number;
  save: SaveText;
  /** Called if `room` cuts what is being acted on. */
  onCut?(): void;
}

/** The tokens that a worker on `model` may start with. A router's window is that of the model that it last chose. */
export function roomIn(ctx: ExtensionContext, model: Model<Api> | undefined): number {
  const answering = model && answeringModel(ctx, model);
  return (answering ? affordableWindow(answering) : Number.POSITIVE_INFINITY) * INHERITED_SHARE;
}

export function boundsFor(shared: Shared, trunk: ExtensionContext, room: number): Bounds {
  const { inheritance, inheritTokens } = shared.settings(trunk).context;
  return { room: Math.max(room, 0), budget: inheritance ? inheritTokens : room, save: saverFor(trunk) };
}

/** Tells the user now, and the trunk in the footer. */
export function tellOfCut(trunk: ExtensionContext, worker: string, notes: string[]): void {
  if (notes.includes(REPORT_TEXT.cutToFit)) return;
  notes.push(REPORT_TEXT.cutToFit);
  notify(trunk, `${worker}: ${REPORT_TEXT.cutToFit}`, "warning");
}

/** `task` is left out of the background if it is the user's request. */
export function inherit(history: AgentMessage[], mode: Mode, task: string, bounds: Bounds): Message[] {
  if (mode === "fresh") return [];
  return withOrWithoutSaving(bounds, (within) =>
    mode === "fork" ? asBackground(retell(history, task, within)) : replayWithin(history, within),
  );
}

/** One message that quotes the conversation. Given the trunk's turns as its own, a model carries on with them. */
function asBackground(blocks: Block[]): Message[] {
  const content: Block[] = [{ type: "text", text: BACKGROUND }, ...blocks];
  return blocks.length > 0 ? [{ role: "user", content, timestamp: 0 }] : [];
}

/** Where the exchange that ends `history` starts, with the `!` commands that led up to it. */
function startOfExchange(history: AgentMessage[]): number {
  const [first] = findRequest(history)?.messages ?? [];
  let start = first ? history.indexOf(first) : 0;
  while (history[start - 1]?.role === "bashExecution") start--;
  return start;
}

/** A worker that failed, or only asked, has left what it was given still to do. */
function isWork(message: AgentMessage): boolean {
  if (message.role !== "toolResult") return false;
  const outcome = outcomeOfResult(message);
  const isOpen = outcome && (outcome.status !== "done" || asksQuestion(outcome));
  return !isOpen && [...EDITORS, SPAWN_TOOLS.write, SPAWN_TOOLS.full].includes(message.toolName);
}

/** Where what is being acted on starts: the latest request, the exchange before it, and what that only talks about. */
function startOfMatter(history: AgentMessage[]): number {
  const latest = startOfExchange(history);
  let start = latest;
  for (let exchanges = 0; start > 0 && exchanges < TALK.exchanges; exchanges++) {
    const since = history.slice(start, latest);
    if (since.some(isWork) || sizeOfQuotes(since.flatMap(quote)) > TALK.tokens) break;
    start = startOfExchange(history.slice(0, start));
  }
  return start;
}

/** With nowhere to save what is left out, only the window may cut. */
export function withOrWithoutSaving<T>(bounds: Bounds, write: (bounds: Bounds) => T): T {
  try {
    return write(bounds);
  } catch {
    return write({ ...bounds, budget: bounds.room, save: () => BRIEF_TEXT.notSaved });
  }
}

/** Quotes a conversation: what is being acted on whole, and the rest within the budget. */
export function retell(history: AgentMessage[], task: string, { room, budget, save, onCut }: Bounds): Block[] {
  const request = findRequest(history);
  const given: AgentMessage[] = request?.text === task ? request.messages : [];
  const start = startOfMatter(history);
  const matter = history.slice(start).flatMap((message) => (given.includes(message) ? [] : quote(message)));
  const fits = sizeOfQuotes(matter) <= room;
  if (!fits) onCut?.();
  const earlier = history.slice(0, start).flatMap(quote);
  const left = room - sizeOfQuotes(matter);
  const [older, newer] = fits ? splitQuotes(earlier, Math.min(left, budget)) : [[...earlier, ...matter], []];
  const skills = sizeOfQuotes(findSkills(older).flatMap((index) => older[index] ?? []));
  const limit = fits ? Math.min(left - sizeOfQuotes(newer), budget * (1 - NEWER_SHARE) + skills) : room;
  const bounded = boundQuotes(older, limit, save).flatMap((one) => one ?? []);
  const missing = older.length - bounded.length;
  const note = missing > 0 ? [BRIEF_TEXT.leftOut(missing, save(older.map(textOfQuote).join("\n\n")))] : [];
  return [
    ...note.map((text): Block => ({ type: "text", text })),
    ...[...bounded, ...newer, ...(fits ? matter : [])].flatMap((one): Block[] => [
      { type: "text", text: textOfQuote(one) },
      ...one.images,
    ]),
  ];
}

const textOfQuote = ({ label = "", text }: Quote): string => label + text;

/** A summary, a notice of ours, and a worker's briefing and task say themselves what they are. */
function labelOf(message: AgentMessage): string {
  if (message.role === "assistant") return BRIEF_TEXT.assistant;
  if (message.role === "user" && (message.timestamp === 0 || taskIn(textOf(message.content)))) return "";
  if (message.role === "user" || message.role === "bashExecution") return BRIEF_TEXT.user;
  const worker =
    message.role === "custom" && message.customType === ENTRY.report && readStored<Outcome>(message.details)?.worker;
  return worker ? `${worker}: ` : "";
}

/** A trunk that works itself changes the files under its workers. */
function describeOwnWork({ content }: Message): string {
  const calls = (Array.isArray(content) ? content : []).flatMap((block) =>
    block.type === "toolCall" && [...EDITORS, ...SHELLS].includes(block.name)
      ? describeCall(block.name, Object(block.arguments))
      : [],
  );
  return calls.length > 0 ? `\n${BRIEF_TEXT.ownWork(calls.join("; "))}` : "";
}

function quote(original: AgentMessage): Quote[] {
  // Other extensions add their messages again, inside the worker.
  if (original.role === "custom" && !original.customType.startsWith(OUR_PREFIX)) return [];
  const [message] = convertToLlm([original]);
  if (!message || message.role === "toolResult") return [];
  const text = (textOf(message.content) + describeOwnWork(message)).trim();
  const images = message.role === "user" ? blocksOf(message.content).filter((block) => block.type === "image") : [];
  const source = original.role === "user" || original.role === "assistant" ? original.role : "other";
  return text || images.length > 0 ? [{ source, label: labelOf(original), text, images }] : [];
}

/** What is too old to fit is retold, so that the first request and the user's rules still arrive. */
function replayWithin(history: AgentMessage[], bounds: Bounds): Message[] {
  const sizes = history.map((message) => convertToLlm([message]).reduce((sum, sent) => sum + sizeOf(sent), 0));
  let total = sizes.reduce((sum, size) => sum + size, 0);
  if (total <= bounds.room) return replay(history);
  const room = bounds.room * RETOLD_SHARE;
  let start = 0;
  while (start < history.length && (total > bounds.room - room || history[start]?.role === "toolResult")) {
    total -= sizes[start++] ?? 0;
  }
  const note: Message = { role: "user", content: BRIEF_TEXT.resultsLeftOut, timestamp: 0 };
  const onCut = start > startOfMatter(history) ? bounds.onCut : undefined;
  const retold = asBackground(retell(history.slice(0, start), "", { ...bounds, room, onCut }));
  return [...retold, note, ...replay(history.slice(start))];
}

/** With the trunk's usage, a worker would take the trunk's size for its own, and compact. */
function replay(history: AgentMessage[]): Message[] {
  const messages = convertToLlm(history).map((message) =>
    message.role === "assistant" ? { ...disown(message), usage: NO_USAGE } : message,
  );
  const last = messages.at(-1);
  const openCalls = last?.role === "assistant" ? last.content.filter((block) => block.type === "toolCall") : [];
  const answers = openCalls.map(({ id, name }): Message => {
    const content: Block[] = [{ type: "text", text: BRIEF_TEXT.delegated }];
    return { role: "toolResult", toolCallId: id, toolName: name, content, isError: false, timestamp: 0 };
  });
  return [...messages, ...answers];
}
