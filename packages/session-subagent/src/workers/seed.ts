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

interface Seed {
  inherited: Message[];
  /** The entries of its earlier rounds. After a fallback or a retry, also those of this round so far. */
  past: SessionEntry[];
  /** The sections of context files that `task` needs, less those that came with an earlier task. */
  preface(task: string): Message[];
}

/** An entry of the branch, as the worker's own session had it. */
function restore(entry: SessionEntry): SessionEntry {
  if (entry.type === "custom_message" && [ENTRY.task, ENTRY.message].some((type) => type === entry.customType)) {
    const message: Message = { role: "user", content: blocksOf(entry.content), timestamp: Date.parse(entry.timestamp) };
    return { ...entry, type: "message", message };
  }
  const hasOnlyThinking =
    entry.type === "message" && entry.message.role === "assistant" && isOnlyThinking(entry.message);
  return hasOnlyThinking && entry.message.role === "assistant"
    ? { ...entry, message: withoutThinking(entry.message) }
    : entry;
}

export type StateCopier = (worker: SessionManager) => void;

/**
 * A user's extension may keep its state, such as what the user has allowed, in session entries. The copier gives a
 * worker those that the trunk has gained since it last ran.
 */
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
    // The timestamps tell how old the provider's cache is, so the copy keeps the original's.
    copy.timestamp = entry.timestamp;
    ids.set(entry.id, copy.id);
    branch.copies.set(copy.id, entry.id);
  }
  for (const message of preface(start.task)) manager.appendMessage(message);
  return manager;
}
