// One compaction: where to cut, the summary, and its entry.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Bill, ENTRY, FORMAT_VERSION } from "../branch/format.ts";
import { COMPACTION_TEXT } from "../config/wording.ts";
import { askExtensions, askOnce, type Preparation, storeCompaction } from "../host/compaction.ts";
import { boundedTranscript, fullTranscript } from "./compaction-transcript.ts";
import { textOf } from "./content.ts";
import type { SaveText } from "./outputs.ts";
import type { Count } from "./tokenizer.ts";

const SUMMARY_TOKENS = 12_000;
const SUMMARY_SHARE = 0.2;
const PATIENCE_MS = 5 * 60_000;

export interface Job {
  model: Model<Api>;
  messages: AgentMessage[];
  /** The index of the first message to keep. */
  cut: number;
  firstKeptEntryId: string;
  tokensBefore: number;
  settings: Preparation["settings"];
  /** What follows the summary, word for word. */
  pins: string[];
  count: Count;
  save: SaveText;
}

/** The job as pi would describe it to an extension. */
function prepare({ messages, cut, firstKeptEntryId, tokensBefore, settings }: Job): Preparation {
  const dropped = messages.slice(0, cut);
  const calls = dropped.flatMap((m) => (m.role === "assistant" ? m.content.filter((b) => b.type === "toolCall") : []));
  const pathsOf = (tool: string): Set<string> =>
    new Set(calls.flatMap(({ name, arguments: args }) => (name === tool && args?.path ? [String(args.path)] : [])));
  return {
    firstKeptEntryId,
    tokensBefore,
    settings,
    messagesToSummarize: dropped.filter(({ role }) => role !== "compactionSummary"),
    previousSummary: dropped.find((message) => message.role === "compactionSummary")?.summary,
    turnPrefixMessages: [],
    isSplitTurn: false,
    fileOps: { read: pathsOf("read"), written: pathsOf("write"), edited: pathsOf("edit") },
  };
}

/** Returns the compacted messages, or nothing if an extension cancels. If it throws, the history is as it was. */
export async function compact(pi: ExtensionAPI, ctx: ExtensionContext, job: Job): Promise<AgentMessage[] | undefined> {
  const { model, messages, firstKeptEntryId, tokensBefore } = job;
  const signal = AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(ctx.signal ? [ctx.signal] : [])]);
  const preparation = prepare(job);
  // A signal of their own: the meter bills every request that carries it, and ours is billed below.
  const verdict = await askExtensions(ctx, preparation, AbortSignal.any([signal]));
  signal.throwIfAborted();
  if (verdict?.cancel) return undefined;
  if (verdict?.compaction) return storeCompaction(ctx, messages, verdict.compaction);

  const dropped = messages.slice(0, job.cut);
  // Before anything is paid for: with no way back to the full text, nothing may be dropped.
  const path = job.save(fullTranscript(dropped));
  const content = COMPACTION_TEXT.transcript(boundedTranscript(dropped, model.contextWindow, job.count));
  const maxTokens = Math.min(model.maxTokens, SUMMARY_TOKENS, Math.floor(model.contextWindow * SUMMARY_SHARE));
  const { usage, stopReason, errorMessage, ...response } = await askOnce(
    ctx,
    model,
    { systemPrompt: COMPACTION_TEXT.system, messages: [{ role: "user", content, timestamp: Date.now() }] },
    { maxTokens, signal },
  );
  const subagent: Bill = { version: FORMAT_VERSION, provider: response.provider, model: response.model, usage };
  const text = textOf(response.content).trim();
  if (stopReason !== "stop" || !text) {
    if (usage.totalTokens > 0) pi.appendEntry(ENTRY.usage, { subagent });
    throw new Error(errorMessage ?? (text ? "the summary was cut short" : "the summary was empty"));
  }

  const { read, written, edited } = preparation.fileOps;
  const modified = new Set([...written, ...edited]);
  const details = {
    readFiles: [...read].filter((file) => !modified.has(file)),
    modifiedFiles: [...modified],
    subagent,
  };
  const summary = [text, COMPACTION_TEXT.fullText(path), ...job.pins].join("\n\n");
  return storeCompaction(ctx, messages, { summary, firstKeptEntryId, tokensBefore, details }, usage);
}
