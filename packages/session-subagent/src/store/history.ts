// Reads a path of the session: the user's latest request, the skills that were invoked, and what is masked.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ImageContent, ToolCall, UserMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import { ASK_USER } from "../contract.ts";
import { blocksOf, textOf } from "../text/content.ts";
import type { MaskBatch } from "./format.ts";
import { isSpawnTool, maskIn, outcomeIn, outcomeOfResult, roundOf } from "./reader.ts";

type Tree = ExtensionContext["sessionManager"];

/**
 * Makes a function that sums up a session's current path, for hooks that run at every step.
 * It visits only the entries that are new since its last call, unless the path has moved.
 */
export function foldPath<State>(initial: () => State, add: (state: State, entry: SessionEntry) => void) {
  const folds = new WeakMap<Tree, { leaf?: SessionEntry; state: State }>();
  return (tree: Tree): State => {
    const known = folds.get(tree);
    const added: SessionEntry[] = [];
    let entry = tree.getLeafEntry();
    for (; entry && entry !== known?.leaf; entry = tree.getEntry(entry.parentId ?? "")) added.push(entry);
    const state = entry && known ? known.state : initial();
    for (const next of added.reverse()) add(state, next);
    folds.set(tree, { leaf: tree.getLeafEntry(), state });
    return state;
  };
}

export const currentPath = foldPath<SessionEntry[]>(
  () => [],
  (path, entry) => path.push(entry),
);

/** The entries from the root to `id`, of a session that need not be open. A parent is stored before its children. */
export function pathTo(entries: SessionEntry[], id: string): SessionEntry[] {
  const path: SessionEntry[] = [];
  let wanted: string | null = id;
  for (let index = entries.length - 1; index >= 0 && wanted; index--) {
    const entry = entries[index];
    if (entry?.id !== wanted) continue;
    path.push(entry);
    wanted = entry.parentId;
  }
  return path.reverse();
}

export const messagesOn = (path: SessionEntry[]): AgentMessage[] =>
  path.filter((entry) => entry.type === "message").map(({ message }) => message);

/**
 * A lasting name for a message, which has no id. A call's id is not enough, as some providers reuse them in each
 * response.
 */
export function keyOf(message: AgentMessage): string {
  if (message.role === "toolResult") return `${message.timestamp}:${message.toolCallId}`;
  if (message.role !== "assistant") return `${message.timestamp}:${message.role}`;
  return `${message.timestamp}>${message.content.find((block) => block.type === "toolCall")?.id ?? ""}`;
}

/** Comes before any quoted conversation. Models overlook a rule that is presented to them as background. */
export const STANDING =
  "What the user says here binds you, unless it was only about an earlier request. Later words override earlier ones. Do only the task at the end.";

/** Opens the message in which a worker inherits the conversation. Cache marks find that message by it. */
export const CONVERSATION = `# The user's standing instructions, in the conversation so far\n${STANDING}`;

/** The end of a message that gave a worker its task. Undefined for any other. */
export const taskIn = (text: string): string | undefined => /^# Task for w\d+$.*/ms.exec(text)?.[0];

/** Opens a message of the user to a running worker. */
export const STEERING = "The user says: ";

/** A worker's question and the user's answer, if this is the result of an `ask_user` that got one. */
export function answerIn(message: AgentMessage): string | undefined {
  if (message.role !== "toolResult" || message.toolName !== ASK_USER || !message.details?.answered) return undefined;
  return `${message.details.answered}\n${textOf(message.content)}`;
}

interface UserRequest {
  messages: UserMessage[];
  text: string;
  images: ImageContent[];
}

/** Whether the user's messages before this one have been answered, cancelled or given to a worker. */
function endsRequest(message: AgentMessage): boolean {
  if (message.role === "assistant") return message.stopReason !== "toolUse";
  if (message.role !== "toolResult" || !isSpawnTool(message.toolName)) return false;
  // A read worker's report to the trunk is research for the next task, so the request is still open.
  const outcome = outcomeOfResult(message);
  return outcome?.kind !== "read" || outcome.final === true;
}

/** The user's last message, with those that it adds to: steering is part of the request that it steers. */
export function findRequest(history: AgentMessage[]): UserRequest | undefined {
  const upToLast = history.slice(0, history.findLastIndex(({ role }) => role === "user") + 1);
  const messages = upToLast.slice(upToLast.findLastIndex(endsRequest) + 1).filter((message) => message.role === "user");
  if (messages.length === 0) return undefined;
  return {
    messages,
    text: messages.map(({ content }) => textOf(content)).join("\n\n"),
    images: messages.flatMap(({ content }) => blocksOf(content).filter((block) => block.type === "image")),
  };
}

const OPENING = /^<skill name="([^"\n]+)" location="[^"\n]+">\n(?:References are relative to .*\n\n)?/;
const TAGS = /^<skill[ >]|^<\/skill>$/gm;
const CLOSING = "\n</skill>";

export interface Invocation {
  name: string;
  /** From tag to tag. What follows it in the message is the user's own. */
  block: string;
  body: string;
  timestamp: number;
  /** The model loaded it. The user did not invoke it. */
  isLoaded?: boolean;
}

/** pi's own parser stops at the first closing tag, which may belong to an example in the skill. */
function endOfBlock(text: string): number | undefined {
  let depth = 0;
  for (const { 0: tag, index } of text.matchAll(TAGS)) {
    depth += tag === "</skill>" ? -1 : 1;
    if (depth === 0) return index + tag.length;
  }
  return undefined;
}

export function invocationIn(message: AgentMessage): Invocation | undefined {
  if (message.role !== "user") return undefined;
  const { content, timestamp } = message;
  const text = typeof content === "string" ? content : content[0]?.type === "text" ? content[0].text : "";
  const [opening, name] = OPENING.exec(text) ?? [];
  const end = opening && endOfBlock(text);
  if (!opening || !name || !end) return undefined;
  return { name, block: text.slice(0, end), body: text.slice(opening.length, end - CLOSING.length), timestamp };
}

/** The loop is in this module because it runs at every step, and calls between modules are slow under pi's loader. */
export function invocationsIn(messages: AgentMessage[]): [AgentMessage, Invocation][] {
  const found: [AgentMessage, Invocation][] = [];
  for (const message of messages) {
    const invocation = invocationIn(message);
    if (invocation) found.push([message, invocation]);
  }
  return found;
}

/**
 * Each result's call. Some providers give every call the same id, so a result goes with the first that is still open.
 */
export function pairCalls(messages: AgentMessage[]): Map<AgentMessage, ToolCall> {
  const pairs = new Map<AgentMessage, ToolCall>();
  let open: ToolCall[] = [];
  for (const message of messages) {
    if (message.role === "assistant") open = message.content.filter((block) => block.type === "toolCall");
    const index = message.role === "toolResult" ? open.findIndex(({ id }) => id === message.toolCallId) : -1;
    for (const call of index < 0 ? [] : open.splice(index, 1)) pairs.set(message, call);
  }
  return pairs;
}

/**
 * The skills that the user invoked or the model loaded, oldest first. One that was loaded with `read` is named by its
 * path.
 */
export function skillsIn(messages: AgentMessage[]): Invocation[] {
  const calls = pairCalls(messages);
  return messages.flatMap((message) => {
    if (message.role !== "toolResult") return invocationIn(message) ?? [];
    const { name: tool, arguments: args } = calls.get(message) ?? {};
    const isRead = tool === "read" && /(^|[\\/])SKILL\.md$/i.test(String(args?.path));
    if (message.isError || !(isRead || tool === "get_skill_detail")) return [];
    const name = String(!isRead ? args?.name : args?.offset > 1 ? `${args?.path}:${args?.offset}` : args?.path);
    const block = textOf(message.content);
    return { name, block, body: block, timestamp: message.timestamp, isLoaded: true };
  });
}

/** Every invocation on a session's path, compacted or not, oldest first. */
export const invokedOn = foldPath<Invocation[]>(
  () => [],
  (invoked, entry) => {
    const invocation = entry.type === "message" && invocationIn(entry.message);
    if (invocation) invoked.push(invocation);
  },
);

/** A copy of an invocation's message, or of a summary, with `text` in place of `block`. */
export function replaceBlock(message: AgentMessage, block: string, text: string): AgentMessage {
  const swap = (whole: string): string => whole.split(block).join(text);
  if (message.role === "compactionSummary") return { ...message, summary: swap(message.summary) };
  if (message.role !== "user") return message;
  const { content } = message;
  if (typeof content === "string") return { ...message, content: swap(content) };
  return {
    ...message,
    content: content.map((part) => (part.type === "text" ? { ...part, text: swap(part.text) } : part)),
  };
}

/** Every batch of masking on a path, merged into one. */
export interface Masks {
  latest?: MaskBatch;
  outputs: Map<string, string>;
  responses: Map<string, MaskBatch["responses"][string]>;
}

const noMasks = (): Masks => ({ outputs: new Map(), responses: new Map() });

function addBatch(masks: Masks, entry: SessionEntry): Masks {
  const batch = maskIn(entry);
  if (!batch) return masks;
  masks.latest = batch;
  for (const [key, text] of Object.entries(batch.outputs)) masks.outputs.set(key, text);
  for (const [key, edit] of Object.entries(batch.responses)) {
    masks.responses.set(key, { ...masks.responses.get(key), ...edit });
  }
  return masks;
}

export const masksOn = foldPath(noMasks, addBatch);
export const masksIn = (path: SessionEntry[]): Masks => path.reduce(addBatch, noMasks());

/** A response that has lost only its thinking does not count, because its calls' arguments can still be masked. */
export function isMasked(message: AgentMessage, { outputs, responses }: Masks): boolean {
  return responses.get(keyOf(message))?.calls !== undefined || outputs.has(keyOf(message));
}

/** What followed a prompt until the next one, and the reports of its background `rounds`, however late they came. */
export function messagesOfPrompt(path: SessionEntry[], promptId: string, rounds: string[]): AgentMessage[] {
  const rest = path.slice(path.findIndex(({ id }) => id === promptId) + 1);
  const end = rest.findIndex((entry) => entry.type === "message" && entry.message.role === "user");
  const reports = rest.flatMap((entry): AgentMessage[] => {
    const outcome = outcomeIn(entry);
    const isOwn = entry.type === "custom_message" && outcome && rounds.includes(roundOf(outcome));
    return isOwn ? [{ ...entry, role: "custom", timestamp: Date.parse(entry.timestamp) }] : [];
  });
  return [...messagesOn(end < 0 ? rest : rest.slice(0, end)), ...reports];
}

/** A task as it stands in the message that opens a round. */
export const headedTask = (worker: string, task: string): string => `# Task for ${worker}\n${task}`;
