// What a worker is told of the conversation that spawned it.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, Message, Model } from "@mariozechner/pi-ai";
import { convertToLlm, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../../config/schemas.ts";
import { saverFor } from "../../context/outputs.ts";
import { disown } from "../../context/thinking.ts";
import { SPAWN_TOOLS } from "../../contract.ts";
import { affordableWindow } from "../../cost/cache/profile.ts";
import { NO_USAGE } from "../../host/answer.ts";
import { notify } from "../../host/current.ts";
import { answeringModel } from "../../host/models.ts";
import { EDITORS, SHELLS } from "../../host/tools.ts";
import { ENTRY, type Mode, OUR_PREFIX, type Outcome } from "../../store/format.ts";
import { CONVERSATION, findRequest, STEERING } from "../../store/history.ts";
import { outcomeOfResult, readStored } from "../../store/reader.ts";
import { blocksOf, textOf } from "../../text/content.ts";
import { sizeOfAll } from "../../text/tokens.ts";
import { describeCall } from "../denials.ts";
import { type Block, type Bounds, fitQuotes, type Quote, sizeOfQuotes } from "./quotes.ts";

export const CUT_TO_FIT = "Its window could not hold all of the latest messages. It got the path of their full text.";

/**
 * The share of a model's window that inherited messages may fill. The rest is for the worker's prompt and its own
 * work.
 */
export const INHERITED_SHARE = 0.5;
/** How far back brief talk is followed, since a user may ask a few questions about a plan before approving it. */
const TALK = { exchanges: 4, tokens: 1500 };

/** The tokens that a worker on `model` may start with. A router's window is that of the model that it last chose. */
export function roomIn(ctx: ExtensionContext, model: Model<Api> | undefined): number {
  const answering = model && answeringModel(ctx, model);
  return (answering ? affordableWindow(answering) : Number.POSITIVE_INFINITY) * INHERITED_SHARE;
}

/** The user's words get half of `room`, which is a quarter of the window. */
export function boundsFor(
  { inheritance, inheritTokens }: ContextSettings,
  trunk: ExtensionContext,
  room: number,
): Bounds {
  return { room, words: room / 2, budget: inheritance ? inheritTokens : room, save: saverFor(trunk) };
}

/**
 * Runs `write`. If the text that it leaves out cannot be saved to a file, runs it again, cutting only what the window
 * cannot hold.
 */
export function withOrWithoutSaving<T>(bounds: Bounds, write: (bounds: Bounds) => T): T {
  try {
    return write(bounds);
  } catch {
    return write({ ...bounds, budget: bounds.room, save: () => "a file that could not be written" });
  }
}

/** Tells the user now, and the trunk in the footer. */
export function warnOnce(trunk: ExtensionContext, worker: string, notes: string[], warning: string): void {
  if (notes.includes(warning)) return;
  notes.push(warning);
  notify(trunk, `${worker}: ${warning}`, "warning");
}

/** `fork_full` replays the messages from `replayFrom` on. Those before it are quoted, as all are under `fork`. */
export function inherit(history: AgentMessage[], mode: Mode, task: string, bounds: Bounds, replayFrom = 0): Message[] {
  if (mode === "fresh") return [];
  return withOrWithoutSaving(bounds, (within) =>
    mode === "fork" ? asOneMessage(retell(history, task, within)) : replayWithin(history, replayFrom, within),
  );
}

/**
 * The conversation is quoted in one user message. A model that got the trunk's turns as its own would carry on as the
 * trunk.
 */
function asOneMessage(blocks: Block[]): Message[] {
  const content: Block[] = [{ type: "text", text: CONVERSATION }, ...blocks];
  return blocks.length > 0 ? [{ role: "user", content, timestamp: 0 }] : [];
}

/** The index of the user's latest request, or of the first of the `!` commands just before it. */
function startOfExchange(history: AgentMessage[]): number {
  const [first] = findRequest(history)?.messages ?? [];
  let start = first ? history.indexOf(first) : 0;
  while (history[start - 1]?.role === "bashExecution") start--;
  return start;
}

/**
 * Whether a message is the result of work on files. A worker that failed, asked a question or changed no file does not
 * count: its task may still be open.
 */
function isWork(message: AgentMessage): boolean {
  if (message.role !== "toolResult") return false;
  const outcome = outcomeOfResult(message);
  const isOpen = outcome && (outcome.status !== "done" || outcome.isQuestion || outcome.files.length === 0);
  return !isOpen && [...EDITORS, SPAWN_TOOLS.write, SPAWN_TOOLS.full].includes(message.toolName);
}

/**
 * The index of the first message that the worker gets in full: that of the exchange before the latest request or, if
 * that one was only brief talk, of the exchange that it talked about.
 */
function startOfRecent(history: AgentMessage[]): number {
  const latest = startOfExchange(history);
  let start = latest;
  for (let exchanges = 0; start > 0 && exchanges < TALK.exchanges; exchanges++) {
    const since = history.slice(start, latest);
    if (since.some(isWork) || sizeOfQuotes(since.flatMap(quote)) > TALK.tokens) break;
    start = startOfExchange(history.slice(0, start));
  }
  return start;
}

/** Quotes a conversation. The user's latest request is left out if it is `task`, which follows anyway. */
export function retell(history: AgentMessage[], task: string, bounds: Bounds): Block[] {
  const request = findRequest(history);
  const given: AgentMessage[] = request?.text === task ? request.messages : [];
  const start = startOfRecent(history);
  const recent = history.slice(start).filter((message) => !given.includes(message));
  return fitQuotes(history.slice(0, start).flatMap(quote), recent.flatMap(quote), bounds);
}

/** What the user writes to a worker is stored as a notice in the trunk, and as a message on that worker's branch. */
function isUsers(message: AgentMessage): boolean {
  if (message.role !== "custom") return message.role === "user";
  const { customType, content } = message;
  return customType === ENTRY.notice || (customType === ENTRY.message && textOf(content).startsWith(STEERING));
}

function labelOf(message: AgentMessage): string {
  if (message.role === "user") return "User: ";
  if (message.role === "assistant") return "Main session: ";
  if (message.role === "bashExecution") return "The user's shell: ";
  const worker =
    message.role === "custom" && message.customType === ENTRY.report && readStored<Outcome>(message.details)?.worker;
  return worker ? `${worker}: ` : "";
}

/** Lists the trunk's own edits and commands, since they may have changed files that the worker relies on. */
function describeOwnWork({ content }: Message): string {
  const calls = (Array.isArray(content) ? content : []).flatMap((block) =>
    block.type === "toolCall" && [...EDITORS, ...SHELLS].includes(block.name)
      ? describeCall(block.name, Object(block.arguments))
      : [],
  );
  return calls.length > 0 ? `\n[It ran: ${calls.join("; ")}]` : "";
}

function quote(original: AgentMessage): Quote[] {
  // Other extensions add their messages again, inside the worker.
  if (original.role === "custom" && !original.customType.startsWith(OUR_PREFIX)) return [];
  const [message] = convertToLlm([original]);
  if (!message || message.role === "toolResult") return [];
  const text = (textOf(message.content) + describeOwnWork(message)).trim();
  const images = message.role === "user" ? blocksOf(message.content).filter((block) => block.type === "image") : [];
  return text || images.length > 0 ? [{ isUsers: isUsers(original), label: labelOf(original), text, images }] : [];
}

/** Replays as many of the newest messages as fit, and quotes the rest, so that the user's words still arrive. */
function replayWithin(history: AgentMessage[], from: number, bounds: Bounds): Message[] {
  const sizes = history.map((message) => sizeOfAll([message]));
  let size = sizes.slice(from).reduce((sum, one) => sum + one, 0);
  if (from === 0 && size <= bounds.room) return replay(history);
  const reserved = Math.min(bounds.words, sizeOfQuotes(history.flatMap(quote)));
  let start = from;
  while (start < history.length && (size > bounds.room - reserved || history[start]?.role === "toolResult")) {
    size -= sizes[start++] ?? 0;
  }
  const recent = Math.min(start, startOfRecent(history));
  const quoted = fitQuotes(history.slice(0, recent).flatMap(quote), history.slice(recent, start).flatMap(quote), {
    ...bounds,
    room: bounds.room - size,
  });
  const content = "[The tool calls and results up to here are left out, to fit your window.]";
  const note: Message[] = start > from ? [{ role: "user", content, timestamp: 0 }] : [];
  return [...asOneMessage(quoted), ...note, ...replay(history.slice(start))];
}

const DELEGATED = "Delegated. You are the worker. What the user said above binds you, but do only the task at the end.";

/**
 * Copies messages as they are, but for their token usage: pi would take the trunk's size for the worker's, and
 * compact.
 */
function replay(history: AgentMessage[]): Message[] {
  const messages = convertToLlm(history).map((message) =>
    message.role === "assistant" ? { ...disown(message), usage: NO_USAGE } : message,
  );
  const last = messages.at(-1);
  const openCalls = last?.role === "assistant" ? last.content.filter((block) => block.type === "toolCall") : [];
  const answers = openCalls.map(({ id, name }): Message => {
    const content: Block[] = [{ type: "text", text: DELEGATED }];
    return { role: "toolResult", toolCallId: id, toolName: name, content, isError: false, timestamp: 0 };
  });
  return [...messages, ...answers];
}
