// What the two hosts differ in when it comes to money.
import { type AssistantMessage, getApiProviders, type Usage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";
import { writableTree } from "./tree.ts";

export interface Receipt {
  kind?: string;
  provider?: string;
  model?: string;
  usage?: Usage;
}

/** What pi itself stored of the request behind an entry. The old types know only a response's. */
export function receiptOf(entry: SessionEntry): Receipt {
  const stored = (entry.type === "message" ? entry.message : entry) as Receipt & { responseModel?: string };
  const { kind, provider, model, responseModel, usage } = stored;
  return { kind, provider, model: responseModel ?? model, usage };
}

/** The dollars that an entry adds to pi's own footer. */
export function dollarsInFooter(entry: SessionEntry): number {
  const isResponse = entry.type === "message" && entry.message.role === "assistant";
  return newHost || isResponse ? (receiptOf(entry).usage?.cost?.total ?? 0) : 0;
}

export function isSubscription({ modelRegistry }: ExtensionContext, provider: string): boolean {
  if (!newHost) return modelRegistry.authStorage.get(provider)?.type === "oauth";
  // Here some logins are billed by the token, and only the runtime, which is not public, tells them apart.
  const { runtime } = modelRegistry as unknown as { runtime: { isUsingSubscription(provider: string): boolean } };
  return runtime.isUsingSubscription(provider);
}

/** The new host ends a run for each retry and compaction, and has a later event, which the old types lack. */
export function onPromptEnd(pi: ExtensionAPI, listener: () => void): void {
  pi.on((newHost ? "agent_settled" : "agent_end") as "agent_end", listener);
}

/** Symbols, since providers outlive this module on `/reload`. */
const WATCHED = Symbol.for("pi-subagent.watched-provider");
const RECEIVER = Symbol.for("pi-subagent.receipt-receiver");

type MarkedSignal = AbortSignal & { [RECEIVER]?: (response: AssistantMessage, systemPrompt?: string) => void };

interface Summary {
  kind: string;
  response: AssistantMessage;
  systemPrompt?: string;
}

/** pi makes its providers anew whenever it reads the models again. */
function watchProviders(): void {
  for (const api of getApiProviders()) {
    if (WATCHED in api) continue;
    const { streamSimple } = api;
    Object.assign(api, { [WATCHED]: true });
    api.streamSimple = (model, context, options) => {
      const stream = streamSimple(model, context, options);
      const receive = (options?.signal as MarkedSignal | undefined)?.[RECEIVER];
      if (receive) void stream.result().then((response) => receive(response, context.systemPrompt));
      return stream;
    };
  }
}

/** The old host throws away the usage of its summaries. Their requests carry the signal that the event before them shows. */
export function watchSummaries(pi: ExtensionAPI, listener: (summary: Summary, tree: SessionManager) => void): void {
  if (newHost) return;
  const watch = (kind: string) => (event: { signal: MarkedSignal }, ctx: ExtensionContext) => {
    const tree = writableTree(ctx);
    watchProviders();
    event.signal[RECEIVER] = (response, systemPrompt) => listener({ kind, response, systemPrompt }, tree);
  };
  pi.on("session_before_compact", watch("compaction"));
  pi.on("session_before_tree", watch("branch_summary"));
}
