import { readFile, stat } from "node:fs/promises";
import { type ExtensionAPI, isToolCallEventType } from "@mariozechner/pi-coding-agent";
import { once } from "../engines/once.ts";
import { locate } from "../paths.ts";
import { READ_GUARD } from "../prompts.ts";
import { isLocalCall } from "./local-call.ts";
import type { SearchTracker } from "./search-tracker.ts";

const MAX_FILE_BYTES = 10_000_000;
const MAX_OUTLINE_ENTRIES = 30;
const MAX_ENTRY_CHARS = 60;

/** Keeps a refusal out of the denied calls in a worker's report. */
const DETOUR_CHANNEL = "pi-subagent:detour";

const languages = once(() => import("../engines/embedded/languages.ts"));
const outliner = once(() => import("../engines/embedded/chunking/outline.ts"));

export function registerReadGuard(pi: ExtensionAPI, tracker: SearchTracker, LINE_THRESHOLD: number): void {
  pi.on("tool_call", async (event, { cwd }) => {
    if (!isToolCallEventType("read", event)) return;
    const { path, offset, limit } = event.input;
    if (typeof offset === "number" || typeof limit === "number") return;
    if (!pi.getActiveTools().includes("semble_search") || !isLocalCall(pi, event)) return;
    try {
      const file = (await locate(path, cwd)).path;
      const reason = tracker.covers(file) ? undefined : await refusalFor(file, LINE_THRESHOLD);
      if (!reason) return;
      pi.events.emit(DETOUR_CHANNEL, event.toolCallId);
      return { block: true, reason };
    } catch {
      // A throw would block the call, and read has its own words for a missing or unreadable file.
      return;
    }
  });
}

async function refusalFor(file: string, threshold: number): Promise<string | undefined> {
  const { contentKindOf } = await languages();
  const info = await stat(file);
  if (contentKindOf(file) !== "code" || !info.isFile() || info.size > MAX_FILE_BYTES) return;
  const text = new TextDecoder().decode(await readFile(file));
  const lines = text.split("\n").length - (text.endsWith("\n") ? 1 : 0);
  if (lines <= threshold || text.includes("\0")) return;
  const { outline } = await outliner();
  return [READ_GUARD.refusal(lines), ...shortOutline(outline(file, text))].join("\n");
}

/** Takes definitions at even steps from the first to the last, so that no part of the file is left out. */
export function shortOutline(definitions: { line: number; text: string }[]): string[] {
  const count = Math.min(definitions.length, MAX_OUTLINE_ENTRIES);
  const step = (definitions.length - 1) / Math.max(count - 1, 1);
  const entries = Array.from({ length: count }, (_, index) => definitions[Math.round(index * step)] ?? [])
    .flat()
    .map(({ line, text }) => `${line}: ${[...text.trim()].slice(0, MAX_ENTRY_CHARS).join("")}`);
  return count < definitions.length ? [READ_GUARD.sample(count, definitions.length), ...entries] : entries;
}
