// Reads and writes a session's tree in the ways that pi does not offer to extensions.

import { appendFileSync, existsSync } from "node:fs";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Usage } from "@mariozechner/pi-ai";
import {
  buildSessionContext,
  type ExtensionContext,
  type SessionEntry,
  type SessionManager,
} from "@mariozechner/pi-coding-agent";

/** The type is read-only, but the object is the session's own manager. */
export const writableTree = (ctx: ExtensionContext): SessionManager => ctx.sessionManager as SessionManager;

/** The new host keeps the system prompt in the history, in messages of a role that the old types lack. */
export const isSystemMessage = (message: AgentMessage): boolean => (message.role as string) === "system";

/** The history as the model has it at `leafId`: compacted, and without the system prompt. */
export function historyAt(entries: SessionEntry[], leafId: string | null): AgentMessage[] {
  return buildSessionContext(entries, leafId).messages.filter((message) => !isSystemMessage(message));
}

function moveLeaf(tree: SessionManager, id: string | null): void {
  if (id === null) tree.resetLeaf();
  else tree.branch(id);
}

/**
 * Runs `append` at `tip`, leaves the tree's leaf where it was, and returns the new tip.
 * pi resumes at a file's last line, so a `marker` entry follows under the leaf, in the same write.
 * A pi without `_persist` writes each entry itself, and leaves `entries` empty.
 */
export function appendAside(tree: SessionManager, tip: string | null, marker: string, append: () => void): string {
  const leaf = tree.getLeafId();
  const file = tree.isPersisted() ? tree.getSessionFile() : undefined;
  const persist = tree._persist;
  const entries: SessionEntry[] = [];
  // pi makes the file only once the conversation has begun, and then writes its header and every entry so far.
  if (!file || existsSync(file)) tree._persist = (entry) => entries.push(entry);
  try {
    moveLeaf(tree, tip);
    append();
    const newTip = tree.getLeafId() as string;
    if (file) {
      moveLeaf(tree, leaf);
      tree.appendCustomEntry(marker);
      if (entries.length > 0) appendFileSync(file, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    }
    return newTip;
  } finally {
    tree._persist = persist;
    moveLeaf(tree, leaf);
  }
}

/** The new host stores what a request of its own cost, in fields and entries that the old types lack. */
export interface Receipt {
  kind?: string;
  provider?: string;
  model?: string;
  usage?: Usage;
  note?: string;
}

export function receiptOf(entry: SessionEntry): Receipt {
  const stored = (entry.type === "message" ? entry.message : entry) as Receipt & { responseModel?: string };
  const { kind, provider, model, responseModel, usage, note } = stored;
  return { kind, provider, model: responseModel ?? model, usage, note };
}

export const isUsageEntry = (entry: SessionEntry): boolean => (entry.type as string) === "usage";

export type TreeNode = ReturnType<SessionManager["getTree"]>[number];

/** In the terminal, pi reads `getTree` only to draw /tree, and builds it anew each time. Returns a function that undoes this. */
export function presentTree(
  ctx: ExtensionContext,
  arrange: (roots: TreeNode[], path: SessionEntry[]) => TreeNode[],
): () => void {
  const tree = writableTree(ctx);
  const { getTree } = tree;
  tree.getTree = () => arrange(getTree.call(tree), tree.getBranch());
  return () => {
    tree.getTree = getTree;
  };
}
