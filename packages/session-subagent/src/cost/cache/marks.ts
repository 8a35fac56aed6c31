// Marks the ends of stable history in a request, for the caches that find a prefix only at a mark.

import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../../config/schemas.ts";
import { host } from "../../host/current.ts";
import { answeringModel } from "../../host/models.ts";
import type { AnthropicPayload, OpenAiItem, OpenAiPart, OpenAiPayload, PayloadBlock } from "../../host/payload.ts";
import { CONVERSATION } from "../../store/history.ts";
import { profileOf } from "./profile.ts";

const MAX_MARKS = 4;
const LOOKBACK_BLOCKS = 20;
const MAX_ID_LENGTH = 64;

type Messages = AnthropicPayload["messages"];

const blocksIn = (message?: Messages[number]): PayloadBlock[] =>
  Array.isArray(message?.content) ? message.content : [];

/** The messages before the first response, which masking never touches. */
function openingOf(messages: Messages): PayloadBlock[][] {
  const firstResponse = messages.findIndex(({ role }) => role === "assistant");
  return (firstResponse < 0 ? messages : messages.slice(0, firstResponse)).map(blocksIn);
}

/** The end of what a worker inherited, which the next worker's history starts with too. */
function findInherited(messages: Messages): PayloadBlock | undefined {
  return openingOf(messages)
    .find((blocks) => blocks[0]?.text?.startsWith(CONVERSATION))
    ?.at(-1);
}

function findResult(messages: Messages, callId: string | undefined): PayloadBlock | undefined {
  // pi rewrites the id of a call that another provider's model made.
  const ids = [callId, callId?.replace(/[^\w-]/g, "_").slice(0, MAX_ID_LENGTH)];
  const isIt = (block: PayloadBlock): boolean => ids.includes(block.tool_use_id);
  return callId ? blocksIn(messages.findLast((message) => blocksIn(message).some(isIt))).find(isIt) : undefined;
}

/**
 * Anthropic looks for a cached prefix only 20 blocks back from a mark. Returns the end of the previous request, if it
 * lies further back: behind a response with many calls, or behind the `unasked` responses that no model wrote.
 * Anthropic's own API counts a run of calls or results as one block, but promises that for no other host of Claude.
 * So we count every block: a mark that was not needed costs nothing.
 */
function findOutOfReach(messages: Messages, unasked: number): PayloadBlock | undefined {
  let left = unasked;
  const response = messages.findLastIndex(({ role }) => role === "assistant" && left-- === 0);
  const added = messages.slice(response).flatMap(blocksIn).length;
  // The message just before a response may be empty, and only set its effort.
  return response > 0 && added >= LOOKBACK_BLOCKS
    ? blocksIn(messages.findLast((message, at) => at < response && blocksIn(message).length > 0)).at(-1)
    : undefined;
}

/** `boundaries` holds the ids of the last calls before the masking boundaries, the newest first. */
export function addBreakpoints(
  { tools = [], system, messages }: AnthropicPayload,
  boundaries: string[],
  unasked = 0,
): void {
  const head = [...tools, ...(Array.isArray(system) ? system : [])].filter((block) => block.cache_control);
  const marked: PayloadBlock[] = [];
  for (const message of messages) for (const block of blocksIn(message)) if (block.cache_control) marked.push(block);
  // If pi set no mark, caching is off. Ours copy pi's, since Anthropic refuses a longer lifetime after a shorter one.
  const mark = marked.at(-1)?.cache_control;
  if (!mark) return;
  const stable = [
    findOutOfReach(messages, unasked),
    ...boundaries.map((id) => findResult(messages, id)),
    // When results are first masked, the history changes right after its opening, so the cache must hold that much.
    boundaries.length < 2 ? openingOf(messages).flat().at(-1) : undefined,
    findInherited(messages),
  ];
  const room = MAX_MARKS - marked.length - Math.min(head.length, 1);
  const added = [...new Set(stable)]
    .flatMap((block) => (block && !block.cache_control ? block : []))
    .slice(0, Math.max(room, 0));
  for (const block of added) block.cache_control = mark;
  // One mark after the tools and the system prompt caches both, so earlier marks there can make room for ours.
  const excess = head.length + marked.length + added.length - MAX_MARKS;
  for (const block of head.slice(0, -1).slice(0, Math.max(excess, 0))) delete block.cache_control;
}

const MAX_KEY_LENGTH = 64;

/** Whether this session's requests to `model` get our marks. A ChatGPT login refuses them. */
export function takesMarks(ctx: ExtensionContext, model: Model<Api>, settings: ContextSettings): boolean {
  const { marks } = profileOf(model);
  return marks === "openai"
    ? settings.openAiCache && !host.isSubscription(ctx, model.provider)
    : marks !== undefined && settings.breakpoints;
}

function markEnd(item: OpenAiItem | undefined): void {
  if (!item) return;
  const key = item.output === undefined ? "content" : "output";
  const parts = item[key];
  const blocks: OpenAiPart[] = typeof parts === "string" ? [{ type: "input_text", text: parts }] : (parts ?? []);
  const last = blocks.at(-1);
  if (!last) return;
  last.prompt_cache_breakpoint = { mode: "explicit" };
  item[key] = blocks;
}

/** By itself, GPT-5.6 and later keeps only a whole request. It writes at the last three marks, and reads at any. */
export function addOpenAiBreakpoints({ input = [] }: OpenAiPayload, boundaries: string[]): void {
  const firstTurn = input.findIndex(({ role }) => role !== "developer" && role !== "system");
  markEnd(input.slice(0, firstTurn).findLast(({ content }) => content));
  markEnd(input.find(({ content }) => Array.isArray(content) && content[0]?.text?.startsWith(CONVERSATION)));
  // pi joins a call's id to that of its item.
  for (const id of boundaries)
    markEnd(input.findLast(({ call_id, output }) => output !== undefined && call_id === id.split("|")[0]));
}

/** OpenAI keeps the caches of different keys apart, and pi's key is the session's id. Workers share `key` instead. */
export function shareKey(payload: OpenAiPayload, ctx: ExtensionContext, key: string): void {
  if (payload.prompt_cache_key === ctx.sessionManager.getSessionId())
    payload.prompt_cache_key = key.slice(0, MAX_KEY_LENGTH);
}

/**
 * OpenRouter keeps the requests of one `x-session-id` with one provider, and pi sends the session's own id. A worker
 * sends the trunk's instead, so that it reaches the provider that holds what other workers cached.
 */
export function shareRoute(pi: ExtensionAPI, trunk: ExtensionContext): void {
  host.addHeaders(pi, (ctx) => {
    const model = answeringModel(ctx);
    const isOpenRouter = model?.provider === "openrouter" || model?.baseUrl.includes("openrouter.ai");
    return isOpenRouter ? { "x-session-id": trunk.sessionManager.getSessionId() } : undefined;
  });
}
