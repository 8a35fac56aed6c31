// What a worker is told of the session that spawned it.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ImageContent, Message, TextContent, Usage } from "@mariozechner/pi-ai";
import { convertToLlm } from "@mariozechner/pi-coding-agent";
import { type Mode, OUR_PREFIX } from "../branch/format.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { blocksOf, textOf } from "../history/content.ts";
import type { SaveText } from "../history/outputs.ts";
import { disown } from "../history/thinking.ts";
import { sizeOf } from "../history/tokens.ts";
import { boundQuotes, findSkills, NEWER_SHARE, type Quote, sizeOfQuotes, splitQuotes } from "./bound.ts";

type Block = TextContent | ImageContent;

const REQUEST_TOKENS = 6000;
const RETOLD_SHARE = 0.25;

/** With the trunk's counts, a worker would take the trunk's size for its own, and compact. */
const NO_USAGE: Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

export interface Bounds {
  /** The tokens that the worker's model has room for. */
  room: number;
  /** The tokens that `fork` aims for. Skills come on top. */
  budget: number;
  save: SaveText;
}

export function inherit(history: AgentMessage[], mode: Mode, bounds: Bounds): Message[] {
  if (mode === "fresh") return [];
  return mode === "fork" ? retell(history, bounds) : replayWithin(history, bounds);
}

/** One message that quotes the conversation. Given the trunk's turns as its own, a model carries on with them. */
function retell(history: AgentMessage[], { room, budget, save }: Bounds): Message[] {
  const quotes = history.flatMap(quote);
  if (quotes.length === 0) return [];
  const [older, newer] = splitQuotes(quotes, Math.min(room, budget));
  const skills = sizeOfQuotes(findSkills(older).flatMap((index) => older[index] ?? []));
  const request = quotes.findLast(({ source }) => source === "user");
  const requestSize = request && older.includes(request) ? sizeOfQuotes([request]) : 0;
  // The request in hand is what the worker is for, so a long one comes on top of the budget, as skills do.
  const onTop = skills + (requestSize > budget * NEWER_SHARE ? Math.min(requestSize, REQUEST_TOKENS) : 0);
  const limit = Math.min(room - sizeOfQuotes(newer), budget * (1 - NEWER_SHARE) + onTop);
  const bounded = boundQuotes(older, limit, save).flatMap((one) => one ?? []);
  const missing = older.length - bounded.length;
  const note = missing > 0 ? `\n${BRIEF_TEXT.leftOut(missing, save(older.map(textOfQuote).join("\n\n")))}` : "";
  const kept = [...bounded, ...newer];
  const blocks = kept.flatMap((one): Block[] => [{ type: "text", text: textOfQuote(one) }, ...one.images]);
  return [{ role: "user", content: [{ type: "text", text: BRIEF_TEXT.background + note }, ...blocks], timestamp: 0 }];
}

const textOfQuote = ({ source, text }: Quote): string => BRIEF_TEXT[source === "assistant" ? source : "user"] + text;

function quote(original: AgentMessage): Quote[] {
  // Other extensions add their messages again, inside the worker.
  if (original.role === "custom" && !original.customType.startsWith(OUR_PREFIX)) return [];
  const [message] = convertToLlm([original]);
  if (!message || message.role === "toolResult") return [];
  const text = textOf(message.content).trim();
  const images = message.role === "user" ? blocksOf(message.content).filter((block) => block.type === "image") : [];
  const source = original.role === "user" || original.role === "assistant" ? original.role : "other";
  return text || images.length > 0 ? [{ source, text, images }] : [];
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
  return [...retell(history.slice(0, start), { ...bounds, room }), note, ...replay(history.slice(start))];
}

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

/** The user's words in `history`, bounded as a fork's are, as text. Empty if there are none. */
export function retellRequests(history: AgentMessage[], save: SaveText): string {
  const requests = history.flatMap(quote).filter(({ source }) => source === "user");
  const kept = boundQuotes(requests, REQUEST_TOKENS, save).flatMap((one) => one?.text ?? []);
  return kept.length > 0 ? [BRIEF_TEXT.since, ...kept].join("\n") : "";
}
