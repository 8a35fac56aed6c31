// What a worker is told of the session that spawned it.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ImageContent, Message, TextContent } from "@mariozechner/pi-ai";
import { convertToLlm, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Mode, OUR_PREFIX } from "../branch/format.ts";
import { BRIEF_TEXT, REPORT_TEXT } from "../config/wording.ts";
import { SPAWN_TOOLS } from "../contract.ts";
import { blocksOf, textOf } from "../history/content.ts";
import { type SaveText, saverFor } from "../history/outputs.ts";
import { findRequest } from "../history/request.ts";
import { disown } from "../history/thinking.ts";
import { sizeOf } from "../history/tokens.ts";
import { NO_USAGE } from "../host/answer.ts";
import { EDITORS, SHELLS } from "../host/launch.ts";
import { notify } from "../host/pi.ts";
import { describeCall } from "./activity.ts";
import { boundQuotes, findSkills, NEWER_SHARE, type Quote, sizeOfQuotes, splitQuotes } from "./bound.ts";
import type { Crew } from "./crew.ts";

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

export function boundsFor(crew: Crew, trunk: ExtensionContext, room: number): Bounds {
  const { inheritance, inheritTokens } = crew.settings(trunk).context;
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
  return mode === "fork" ? asBackground(retell(history, task, bounds)) : replayWithin(history, bounds);
}

/** One message that quotes the conversation. Given the trunk's turns as its own, a model carries on with them. */
function asBackground(blocks: Block[]): Message[] {
  const content: Block[] = [{ type: "text", text: BRIEF_TEXT.background }, ...blocks];
  return blocks.length > 0 ? [{ role: "user", content, timestamp: 0 }] : [];
}

/** Where the exchange that ends `history` starts, with the `!` commands that led up to it. */
function startOfExchange(history: AgentMessage[]): number {
  const [first] = findRequest(history)?.messages ?? [];
  let start = first ? history.indexOf(first) : 0;
  while (history[start - 1]?.role === "bashExecution") start--;
  return start;
}

const isWork = (message: AgentMessage): boolean =>
  message.role === "toolResult" && [...EDITORS, SPAWN_TOOLS.write, SPAWN_TOOLS.full].includes(message.toolName);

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

const textOfQuote = ({ source, text }: Quote): string => BRIEF_TEXT[source === "assistant" ? source : "user"] + text;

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
