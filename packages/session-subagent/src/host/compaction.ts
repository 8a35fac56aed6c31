// Compacts inside a run. `ctx.compact()` would abort it.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Context, Model, streamSimple, Usage } from "@mariozechner/pi-ai";
import {
  type CompactionResult,
  DEFAULT_COMPACTION_SETTINGS,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionBeforeCompactEvent,
} from "@mariozechner/pi-coding-agent";
import { capturedSession, untilStored } from "./capture.ts";
import { newHost } from "./pi.ts";
import { type BillingTree, historyAt, writableTree } from "./tree.ts";

export type Preparation = SessionBeforeCompactEvent["preparation"];

/** Tells a message in a request, which is a copy and may have been edited, from the others. */
export function identityOf(message: AgentMessage): string {
  const call = message.role === "assistant" ? message.content.find((block) => block.type === "toolCall") : undefined;
  return `${message.role} ${message.timestamp} ${call?.id ?? ""}`;
}

/** pi's own settings as they are now, with any change made at run time. */
export function piCompactionSettings(pi: ExtensionAPI, ctx: ExtensionContext): Preparation["settings"] {
  // Only the new host shows its settings to extensions.
  const api = pi as unknown as { getSettings(): { compaction?: Partial<Preparation["settings"]> } };
  if (newHost) return { ...DEFAULT_COMPACTION_SETTINGS, ...api.getSettings().compaction };
  const settings = capturedSession(ctx)?.settingsManager.getCompactionSettings();
  return settings ?? { ...DEFAULT_COMPACTION_SETTINGS, enabled: false };
}

/** One request with the session's credentials, which writes no cache. */
export async function askOnce(
  ctx: ExtensionContext,
  model: Model<Api>,
  context: Context,
  options: { maxTokens: number; signal: AbortSignal },
): Promise<AssistantMessage> {
  // The new host's registry can stream, which the old types lack.
  const registry = ctx.modelRegistry as unknown as { streamSimple: typeof streamSimple };
  const stream = capturedSession(ctx)?.agent.streamFn ?? registry.streamSimple.bind(registry);
  return (await stream(model, context, { ...options, cacheRetention: "none" })).result();
}

/** Lets other extensions cancel a compaction or supply it. The new host gives no way to ask them. */
export async function askExtensions(ctx: ExtensionContext, preparation: Preparation, signal: AbortSignal) {
  const branchEntries = ctx.sessionManager.getBranch();
  const event: SessionBeforeCompactEvent = { type: "session_before_compact", preparation, branchEntries, signal };
  return capturedSession(ctx)?.extensionRunner.emit(event);
}

/** The start of the history after the last compaction of each run, which its signal stands for. */
const heads = new WeakMap<object, AgentMessage[]>();

async function startAt(head: AgentMessage[], messages: AgentMessage[], ctx: ExtensionContext): Promise<AgentMessage[]> {
  const [summary, firstKept] = head;
  const identity = firstKept && identityOf(firstKept);
  const index = messages.findLastIndex((m) => m.timestamp === firstKept?.timestamp && identityOf(m) === identity);
  if (summary && index >= 0) return [{ ...summary }, ...messages.slice(index)];
  // Another extension chose the cut, or took that message out.
  await untilStored(ctx);
  return structuredClone(historyAt(ctx.sessionManager.getEntries(), ctx.sessionManager.getLeafId()));
}

/** The old host goes on sending the messages that a run began with, compacted or not. */
export async function currentMessages(messages: AgentMessage[], ctx: ExtensionContext): Promise<AgentMessage[]> {
  const head = ctx.signal && heads.get(ctx.signal);
  return head ? startAt(head, messages, ctx) : messages;
}

/** Stores a compaction, and returns what is left of `messages`. */
export async function storeCompaction(
  ctx: ExtensionContext,
  messages: AgentMessage[],
  { summary, firstKeptEntryId, tokensBefore, details }: CompactionResult,
  usage?: Usage,
): Promise<AgentMessage[]> {
  const tree = writableTree(ctx);
  // The new host takes the bill as well.
  const billing = tree as unknown as BillingTree;
  const id = billing.appendCompaction(summary, firstKeptEntryId, tokensBefore, details, true, usage);
  const history = historyAt(tree.getEntries(), id);
  const head = history.slice(0, 2);
  const session = capturedSession(ctx);
  const compactionEntry = tree.getEntry(id);
  if (session && ctx.signal && compactionEntry?.type === "compaction") {
    heads.set(ctx.signal, head);
    // Later runs start from this.
    session.agent.state.messages = history;
    await session.extensionRunner.emit({ type: "session_compact", compactionEntry, fromExtension: true });
  }
  return startAt(head, messages, ctx);
}
