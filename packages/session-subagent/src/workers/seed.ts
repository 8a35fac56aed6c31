// Fills a new pi session with what its worker already knows, so that it sends the same bytes as before and finds its cache.

import type { Message } from "@mariozechner/pi-ai";
import {
  type CustomEntry,
  type ExtensionContext,
  type SessionEntry,
  SessionManager,
} from "@mariozechner/pi-coding-agent";
import { isOnlyThinking, withoutThinking } from "../context/thinking.ts";
import { copyEntry } from "../host/session.ts";
import { ENTRY, OUR_PREFIX } from "../store/format.ts";
import { foldPath } from "../store/history.ts";
import { endsBranch, startIn } from "../store/reader.ts";
import { blocksOf } from "../text/content.ts";
import type { Round } from "./state.ts";

export interface Seed {
  inherited: Message[];
  /** From its branch: its earlier rounds, and this one so far if another model began it. */
  past: SessionEntry[];
  /** What precedes a task, unless it came with an earlier one. */
  preface(task: string): Message[];
}

/** An entry of the branch, as the worker's own session had it. */
function restore(entry: SessionEntry): SessionEntry {
  if (entry.type === "custom_message" && [ENTRY.task, ENTRY.message].some((type) => type === entry.customType)) {
    const message: Message = { role: "user", content: blocksOf(entry.content), timestamp: Date.parse(entry.timestamp) };
    return { ...entry, type: "message", message };
  }
  const isBare = entry.type === "message" && entry.message.role === "assistant" && isOnlyThinking(entry.message);
  return isBare && entry.message.role === "assistant" ? { ...entry, message: withoutThinking(entry.message) } : entry;
}

export type StateCopier = (worker: SessionManager) => void;

/** A gate may read its state from the session's entries. Each call copies those that the trunk has gained since the last. */
export function createStateCopier(trunk: ExtensionContext): StateCopier {
  const copied = new Set<SessionEntry>();
  return (worker) => {
    for (const entry of foreignEntries(trunk.sessionManager).filter((one) => !copied.has(one))) {
      copied.add(entry);
      worker.appendCustomEntry(entry.customType, entry.data);
    }
  };
}

const foreignEntries = foldPath<CustomEntry[]>(
  () => [],
  (entries, entry) => entry.type === "custom" && !entry.customType.startsWith(OUR_PREFIX) && entries.push(entry),
);

/** Masks and compactions are replayed as entries, not applied, so that the session sends what it sent before. */
export function seedSession(round: Round, { inherited, past, preface }: Seed, copyState: StateCopier): SessionManager {
  const { cwd, start, branch } = round;
  const manager = SessionManager.inMemory(cwd);
  manager.newSession({ id: start.session });
  copyState(manager);
  for (const message of inherited) manager.appendMessage(message);

  const ids = new Map<string, string>();
  for (const entry of past.filter((one) => !endsBranch(one))) {
    const task = startIn(entry)?.task;
    for (const message of task === undefined ? [] : preface(task)) manager.appendMessage(message);
    const before = manager.getLeafEntry();
    copyEntry(manager, restore(entry), (id) => ids.get(id) ?? id);
    const copy = manager.getLeafEntry();
    if (!copy || copy === before) continue;
    // The cache's age is read from these.
    copy.timestamp = entry.timestamp;
    ids.set(entry.id, copy.id);
    branch.copies.set(copy.id, entry.id);
  }
  for (const message of preface(start.task)) manager.appendMessage(message);
  return manager;
}
