// Tells the tracker of each tool call that may change files, in a worker and in the trunk.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@mariozechner/pi-coding-agent";
import { ONLY_ASKED } from "../contract.ts";
import { targetOf } from "../host/paths.ts";
import { EDITORS } from "../host/tools.ts";
import { EDITS_ENTRY, type Edits, FORMAT_VERSION } from "../store/format.ts";
import { editsIn, endsBranch, isSpawnTool, outcomeIn, roundOf } from "../store/reader.ts";
import { findAbandonedJournals, replayJournal } from "./journal.ts";
import { concernsUndo, MAIN_SESSION } from "./log.ts";
import { markEdit } from "./other-pis.ts";
import { versionOf } from "./store.ts";
import { type Author, type Call, findPisOwn, logOf, type Timeline, type Tracker } from "./tracking.ts";

/** They write nothing in the project, or only through calls that pass these hooks themselves. */
const HARMLESS = new Set([
  ...["read", "grep", "find", "ls", "git_read", "diff", "semble_search", "semble_find_related", "scratchpad", "task"],
  ...["get_skill_detail", "search_tools", "describe_tools", "execute_tool", "tool_search", "codemode"],
]);

export const OUT_OF_DATE =
  "Not written: someone else may have changed this file since you saw it. Read it again, or use edit.";
const UNFINISHED = "git was too slow";

async function callOf({ toolName, input }: ToolCallEvent, author: Author): Promise<Call | undefined> {
  if (HARMLESS.has(toolName) || isSpawnTool(toolName)) return undefined;
  const isEditor = EDITORS.includes(toolName) && "path" in input;
  return { author, file: isEditor ? await targetOf(toolName, String(input.path), author.cwd) : undefined };
}

/** The calls of one pi session that have begun and not ended. */
function followCalls(pi: ExtensionAPI) {
  const running = new Map<string, (hasFailed: boolean) => Promise<unknown>>();
  const ending = new Set<Promise<unknown>>();
  async function end({ toolCallId, isError }: { toolCallId: string; isError: boolean }): Promise<void> {
    const ended = running.get(toolCallId)?.(isError);
    running.delete(toolCallId);
    if (!ended) return;
    ending.add(ended);
    await ended;
    ending.delete(ended);
  }
  pi.on("tool_result", end);
  // A call that a later hook blocks has no `tool_result`.
  pi.on("tool_execution_end", end);
  return {
    async begin({ toolCallId, toolName }: ToolCallEvent, call: Call, timelines: Timeline[]): Promise<void> {
      const { file, author } = call;
      running.set(toolCallId, async (hasFailed) => {
        if (file && !hasFailed) markEdit(file);
        await Promise.all(timelines.map((timeline) => timeline.end(call, hasFailed)));
        if (file && !hasFailed && toolName === "write") author.sight?.noteWritten(file, versionOf(file));
      });
      await Promise.all(timelines.map((timeline) => timeline.begin(call)));
      if (file) markEdit(file);
    },
    end,
    /** Returns what is left to wait for. */
    endAll(): Promise<unknown>[] {
      for (const toolCallId of running.keys()) void end({ toolCallId, isError: true });
      return [...ending];
    },
  };
}

export function watchFiles(pi: ExtensionAPI, tracker: Tracker, author: Author, isShellReadOnly: boolean): void {
  const own = tracker.timelineOf(author.cwd);
  own.authors.add(author);
  const calls = followCalls(pi);
  pi.on("tool_call", async (event) => {
    const { toolName, toolCallId, input } = event;
    if (toolName === "read") author.sight?.noteRead(await targetOf(toolName, String(input.path), author.cwd));
    const call = toolName === "bash" && isShellReadOnly ? undefined : await callOf(event, author);
    if (!call) return undefined;
    // An isolated worker's command can reach the user's folder too.
    await calls.begin(event, call, call.file ? [own] : [...new Set([own, tracker.home])]);
    if (toolName !== "write" || !call.file || !author.sight?.isOutOfDate(call.file, call.before)) return undefined;
    await calls.end({ toolCallId, isError: true });
    return { block: true, reason: OUT_OF_DATE };
  });
  pi.on("session_shutdown", async () => {
    const ending = calls.endAll();
    if (ending.length === 0) return;
    // The report may be written before git is done. After five seconds it then says that the list may be incomplete.
    const log = logOf(author);
    const notice = setTimeout(() => Object.assign(log, { gap: log.gap ?? UNFINISHED }), 5000);
    await Promise.all(ending);
    clearTimeout(notice);
    if (log.gap === UNFINISHED) log.gap = undefined;
  });
}

/** Stores what the trunk's own calls change, step by step, for /undo. */
export function watchTrunkFiles(pi: ExtensionAPI, trackerFor: (ctx: ExtensionContext) => Tracker | undefined): void {
  const calls = followCalls(pi);
  let author: Author | undefined;
  pi.on("tool_call", async (event, ctx) => {
    // The check's changes belong to the worker whose work it judges.
    if (ONLY_ASKED in event) return;
    const activity = { model: "", steps: 0, cost: 0, files: [], denied: [], notes: [] };
    author ??= { start: { worker: MAIN_SESSION }, key: randomUUID(), cwd: ctx.cwd, activity };
    const call = await callOf(event, author);
    if (call) await calls.begin(event, call, [trackerFor(ctx)?.home ?? []].flat());
  });
  pi.on("turn_end", (_event, ctx) => {
    const { key, activity, firstCallAt } = author ?? {};
    if (author && firstCallAt) trackerFor(ctx)?.release(author);
    author = undefined;
    const fileLog = activity?.fileLog;
    if (key && fileLog && concernsUndo(fileLog))
      pi.appendEntry<Edits>(EDITS_ENTRY, { version: FORMAT_VERSION, key, fileLog });
  });
}

/** Brings into the session what a killed pi had changed, and had not yet stored there. */
export async function recoverChanges(pi: ExtensionAPI, { cwd, sessionManager }: ExtensionContext): Promise<void> {
  for (const journal of findAbandonedJournals(sessionManager.getSessionId())) {
    const stored = new Set(
      sessionManager.getEntries().flatMap((entry) => {
        // A round's end on its own branch does not count: the kill may have kept its result from the trunk.
        const outcome = endsBranch(entry) ? undefined : outcomeIn(entry);
        return outcome?.fileLog ? roundOf(outcome) : (editsIn(entry)?.key ?? []);
      }),
    );
    for (const [key, fileLog] of await replayJournal(journal, cwd, findPisOwn(cwd, sessionManager.getSessionFile()))) {
      if (!stored.has(key) && concernsUndo(fileLog))
        pi.appendEntry<Edits>(EDITS_ENTRY, { version: FORMAT_VERSION, key, fileLog });
    }
    rmSync(journal, { force: true });
  }
}
