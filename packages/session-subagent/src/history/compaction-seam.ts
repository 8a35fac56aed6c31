// Mends a compacted history, in the same way in every request, whoever compacted it.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { type ExtensionContext, getLatestCompactionEntry, type SessionEntry } from "@mariozechner/pi-coding-agent";
import { billOf } from "../branch/reader.ts";
import { identityOf } from "../host/compaction.ts";
import { findPins } from "./compaction-cut.ts";
import { bindsThinking, unsign } from "./thinking.ts";

const PIN_TOKENS = 20_000;
const PIN_SHARE = 0.125;

interface Seam {
  /** The time of its compaction. */
  timestamp: number;
  /** The identities of the messages that the compaction kept. */
  kept: Set<string>;
  /** What a summary that is not ours lacks. */
  pins: string[];
}

const messagesOf = (entries: SessionEntry[]): AgentMessage[] =>
  entries.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));

function splitAt(branch: SessionEntry[], firstKeptId: string): [dropped: AgentMessage[], kept: AgentMessage[]] {
  const index = branch.findIndex(({ id }) => id === firstKeptId);
  const cut = index < 0 ? branch.length : index;
  return [messagesOf(branch.slice(0, cut)), messagesOf(branch.slice(cut))];
}

/** Reads the whole branch, so a pin outlasts any number of compactions. */
export function pinsAt(ctx: ExtensionContext, branch: SessionEntry[], firstKeptId: string, task?: string): string[] {
  const budget = Math.min(PIN_TOKENS, (ctx.model?.contextWindow ?? 0) * PIN_SHARE);
  return findPins(...splitAt(branch, firstKeptId), budget, task);
}

function readSeam(ctx: ExtensionContext, timestamp: number, task?: string): Seam {
  const branch = ctx.sessionManager.getBranch();
  const entry = getLatestCompactionEntry(branch);
  if (!entry) return { timestamp, kept: new Set(), pins: [] };
  const before = branch.slice(0, branch.indexOf(entry));
  const kept = new Set(splitAt(before, entry.firstKeptEntryId)[1].map(identityOf));
  return { timestamp, kept, pins: billOf(entry) ? [] : pinsAt(ctx, before, entry.firstKeptEntryId, task) };
}

/**
 * The function returns the index after the last response that predates the compaction, or 0 if nothing is compacted.
 * It edits the request's own copies in place: given new objects, the new host would rewrite its system messages.
 */
export function createMender(task?: string): (messages: AgentMessage[], ctx: ExtensionContext) => number {
  let seam: Seam | undefined;
  return (messages, ctx) => {
    const summary = messages.find((message) => message.role === "compactionSummary");
    if (!summary) return 0;
    if (seam?.timestamp !== summary.timestamp) seam = readSeam(ctx, summary.timestamp, task);
    summary.summary = [summary.summary, ...seam.pins].join("\n\n");
    let freshFrom = messages.indexOf(summary) + 1;
    for (const [index, message] of messages.entries()) {
      if (message.role !== "assistant") continue;
      if (!seam.kept.has(identityOf(message))) break;
      if (bindsThinking(message)) message.content = unsign(message).content;
      freshFrom = index + 1;
    }
    return freshFrom;
  };
}
