// Drives a pi session from outside: its prompt, its entries, its tools and its end.

import { setTimeout as sleep } from "node:timers/promises";
import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, ImageContent, Model } from "@mariozechner/pi-ai";
import type {
  AgentSession,
  ExtensionAPI,
  ExtensionContext,
  InputSource,
  SessionEntry,
  SessionManager,
} from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";
import { dataOfModel } from "./models.ts";
import { hasMethod, sessionOf } from "./reach.ts";

const WIND_DOWN_MS = 2000;
const SHUTDOWN_MS = 10_000;
/** As long as pi's own first prompt waits for MCP servers. */
const CONNECT_MS = 10_000;
const POLL_MS = 20;

export interface Prompt {
  text: string;
  images: ImageContent[];
}

/** What the user typed, and attached. */
export interface Words {
  text: string;
  images?: ImageContent[];
}

/** Sends the prompt, and resolves once retries and overflow recovery are over and every message is stored. */
export async function promptToEnd(session: AgentSession, { text, images }: Prompt, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const abort = (): void => {
    session.abortCompaction();
    void session.abort();
  };
  signal.addEventListener("abort", abort);
  // An abort while pi prepares a run, or waits to start another, finds nothing to stop.
  session.agent.subscribe(({ type }) => void (type === "agent_start" && signal.aborted && abort()));
  await host
    .runToEnd(session, () => session.prompt(text, { images, expandPromptTemplates: false, source: "extension" }))
    .finally(() => signal.removeEventListener("abort", abort));
}

/**
 * Calls `listener` with every entry that a session gains. No event names them all, so each event looks for new ones.
 * Returns a function that looks at once.
 */
export function watchEntries(session: AgentSession, listener: (entry: SessionEntry) => void): () => void {
  const tree = session.sessionManager;
  let seen = tree.getLeafEntry();
  function look(): void {
    const added: SessionEntry[] = [];
    for (let entry = tree.getLeafEntry(); entry && entry !== seen; entry = tree.getEntry(entry.parentId ?? ""))
      added.push(entry);
    seen = tree.getLeafEntry();
    for (const entry of added.reverse()) listener(entry);
  }
  session.subscribe(({ type }) => {
    look();
    // pi stores a message just after it has told its listeners.
    if (type === "message_end") queueMicrotask(look);
  });
  return look;
}

/** Appends a copy of an entry of another tree. `idOf` gives the copy of an entry that it points at. */
export function copyEntry(tree: SessionManager, entry: SessionEntry, idOf: (original: string) => string): void {
  if (entry.type === "message") {
    // Summaries, which `appendMessage` does not take, are never stored as messages.
    tree.appendMessage(entry.message as Parameters<SessionManager["appendMessage"]>[0]);
  } else if (entry.type === "custom_message") {
    tree.appendCustomMessageEntry(entry.customType, entry.content, entry.display, entry.details);
  } else if (entry.type === "custom") {
    tree.appendCustomEntry(entry.customType, entry.data);
  } else if (entry.type === "compaction") {
    host.appendCompaction(tree, { ...entry, firstKeptEntryId: idOf(entry.firstKeptEntryId) });
  } else host.copyUsage(tree, entry);
}

/** From now on `arrange` orders this session's tools, whoever sets them: no hook follows every change. Returns a function that undoes this. */
export function arrangeTools(ctx: ExtensionContext, arrange: (names: string[]) => string[]): () => void {
  const session = sessionOf(ctx);
  const original: unknown = session && Reflect.get(session, host.loadoutMethod);
  if (!session || typeof original !== "function") return () => {};
  Reflect.set(session, host.loadoutMethod, (names: string[]): unknown => {
    const result = original.call(session, arrange(names));
    const active = session.getActiveToolNames();
    const wanted = arrange(active);
    if (wanted.every((name, index) => name === active[index])) return result;
    // The new host leaves the tools that were already active in their places.
    const { state } = session.agent;
    state.tools = state.tools.toSorted((a, b) => wanted.indexOf(a.name) - wanted.indexOf(b.name));
    return original.call(session, wanted);
  });
  return () => void Reflect.deleteProperty(session, host.loadoutMethod);
}

/** Waits for the trunk's MCP servers that `isWanted` picks by their tools' prefix. Returns those that are not done in time. */
export async function awaitServers(
  pi: ExtensionAPI,
  isWanted: (prefix: string) => boolean,
  signal: AbortSignal,
): Promise<string[]> {
  for (let waited = 0; !signal.aborted; waited += POLL_MS) {
    const pending = host.pendingServers(pi).filter((name) => isWanted(`${name}__`));
    if (pending.length === 0 || waited >= CONNECT_MS) return pending;
    await sleep(POLL_MS);
  }
  return [];
}

/** Aborts the trunk's run, and resolves once its tool results are stored. */
export async function abortRun(ctx: ExtensionContext): Promise<void> {
  ctx.abort();
  // Only a command's context has `waitForIdle`.
  while (!ctx.isIdle()) await sleep(POLL_MS);
  await host.untilStored(ctx);
}

/** Gives `work` a moment to wind down after an abort, and then goes on without it: a tool may ignore its signal. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => reject(new Error("it did not stop in time")), WIND_DOWN_MS);
    };
    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  });
}

export async function stopExtensions(session: AgentSession): Promise<void> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), SHUTDOWN_MS - WIND_DOWN_MS);
  const shutdown = session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  // pi reports a handler that throws. One that hangs must not hold up the report.
  await untilAborted(shutdown, patience.signal).catch(() => {});
  clearTimeout(timer);
}

const EFFORTS: ThinkingLevel[] = ["minimal", "low", "medium", "high", "xhigh"];

/** Some models take a new effort as a message at the end of the history, which keeps the cache. */
export const keepsCacheThroughEffort = (model: Model<Api>): boolean =>
  host.changesEffortInPlace && dataOfModel(model).compat?.supportsMidConvoEffort === true;

/** One level more, on a model that keeps its cache through such a change. */
export function raiseEffort(model: Model<Api>, level: ThinkingLevel): ThinkingLevel {
  return (keepsCacheThroughEffort(model) && EFFORTS.includes(level) && EFFORTS[EFFORTS.indexOf(level) + 1]) || level;
}

/** Many `input` hooks skip what an extension sends, so the user's own words must not be marked as that. */
const sourceOfUser = (ctx: ExtensionContext): InputSource =>
  ctx.hasUI && host.outputMode(ctx) === "stream" ? "rpc" : "interactive";

/** Sends the user's next prompt. If the trunk is idle, it resolves once that prompt has been answered. */
export async function promptTrunk(
  ctx: ExtensionContext,
  { text, images }: Words,
  source = sourceOfUser(ctx),
): Promise<void> {
  const session = sessionOf(ctx);
  if (!session) throw new Error("this version of pi gives no way to send a prompt and await it");
  await session.prompt(text, { images, source, expandPromptTemplates: false, streamingBehavior: "followUp" });
  await host.untilStored(ctx);
}

/**
 * The user's words as their `input` hooks leave them, for words that reach a model without being a prompt.
 * Throws if a hook takes them for itself.
 */
export async function passInputHooks(ctx: ExtensionContext, { text, images }: Words): Promise<Words> {
  const session = sessionOf(ctx);
  if (!session) throw new Error("this version of pi gives no way to your extensions");
  const result = await session.extensionRunner.emitInput(text, images, sourceOfUser(ctx));
  if (result.action === "handled") throw new Error("one of your extensions took the message");
  return result.action === "transform" ? { text: result.text, images: result.images ?? images } : { text, images };
}

/**
 * `text` with its `/template` or `/skill:name` filled in, as pi would do it. pi exports no function for that, so it
 * queues a follow-up on a stand-in for the session, which keeps the text. Throws if `text` is an extension's command.
 */
export async function expandPrompt(ctx: ExtensionContext, text: string): Promise<string> {
  if (!text.startsWith("/")) return text;
  const session = sessionOf(ctx);
  if (!session || !hasMethod(session, "_queueFollowUp"))
    throw new Error("this version of pi gives no way to expand a template or a skill");
  let expanded = text;
  const standIn: AgentSession = Object.assign(Object.create(session), {
    // The input hooks get the text when it is really sent.
    _runInputHandlers: () => ({ text }),
    _queueFollowUp(result: string) {
      expanded = result;
    },
  });
  await standIn.followUp(text);
  return expanded;
}
