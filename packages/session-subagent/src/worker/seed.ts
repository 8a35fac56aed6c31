// The history that a worker's session starts with.
import type { Message } from "@mariozechner/pi-ai";
import { type SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import { ENTRY, OUR_PREFIX } from "../branch/format.ts";
import { endsBranch, startIn } from "../branch/reader.ts";
import { blocksOf } from "../history/content.ts";
import { isOnlyThinking, unsign } from "../history/thinking.ts";
import { unstoredPlanMode } from "../host/plan-mode.ts";
import { copyEntry } from "../host/tree.ts";
import type { Worker } from "./crew.ts";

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
  return isBare && entry.message.role === "assistant" ? { ...entry, message: unsign(entry.message) } : entry;
}

/** Masks and compactions are replayed as entries, not applied, so that the session sends what it sent before. */
export async function seedSession(worker: Worker, { inherited, past, preface }: Seed): Promise<SessionManager> {
  const { cwd, trunk, start, branch } = worker;
  const manager = SessionManager.inMemory(cwd);
  manager.newSession({ id: start.session });
  // Extensions restore themselves from their entries, so a mode that the user switched on holds in the worker too.
  const stored = trunk.sessionManager.getBranch().filter((entry) => entry.type === "custom");
  for (const { customType, data } of [...stored, ...(await unstoredPlanMode(trunk))]) {
    // A copy, as if read from the file: an extension may change what it restored.
    if (!customType.startsWith(OUR_PREFIX))
      manager.appendCustomEntry(customType, JSON.parse(JSON.stringify({ data })).data);
  }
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
