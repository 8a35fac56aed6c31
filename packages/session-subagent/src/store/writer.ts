// Writes a worker's branch, through the trunk's own manager, so that `/tree` sees it at once.

import type { UserMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import type { Workspace } from "../contract.ts";
import { copyEntry } from "../host/session.ts";
import { appendAside, isSystemMessage, isUsageEntry, writableTree } from "../host/tree.ts";
import { CHECK_ENTRY, type CheckRun, ENTRY, FORMAT_VERSION, OUR_PREFIX, type Outcome, type Start } from "./format.ts";

const LABEL_TASK_LENGTH = 40;

/** Where a new branch starts: at the trunk's leaf, which during a tool call is the response that made the call. */
export function forkWorkspace(ctx: ExtensionContext): Workspace {
  return { tree: writableTree(ctx), forkId: ctx.sessionManager.getLeafId() };
}

function labelOf({ worker, kind, task, round }: Start): string {
  const characters = [...task.slice(0, 10 * LABEL_TASK_LENGTH).replace(/[\s\p{Cc}]+/gu, " ")];
  const ellipsis = characters.length > LABEL_TASK_LENGTH ? "…" : "";
  return `${worker} ${round ? "resumed" : kind}: ${characters.slice(0, LABEL_TASK_LENGTH).join("").trim()}${ellipsis}`;
}

/** Other extensions restore their state from their entries on any branch, so a worker's must not reach the file. */
function belongsOnBranch(entry: SessionEntry): boolean {
  if (entry.type === "message") return !isSystemMessage(entry.message);
  if (entry.type === "custom") return entry.customType.startsWith(OUR_PREFIX);
  return entry.type === "custom_message" || entry.type === "compaction" || isUsageEntry(entry);
}

/** Writes one round of a worker's transcript. */
export class BranchWriter {
  /** The id on the branch of each entry of the worker's own session. */
  readonly copies = new Map<string, string>();
  /** This round so far. */
  readonly entries: SessionEntry[] = [];
  private readonly tree: SessionManager;
  private taskId = "";
  private firstId: string;
  private tip: string | null;
  private hasSeenTask = false;
  private hasEnded = false;

  /** `originId` is the first entry of a resumed worker's first round. */
  constructor({ tree, forkId }: Workspace, originId?: string) {
    this.tree = tree;
    this.tip = forkId;
    this.firstId = originId ?? "";
  }

  /** Writes the task, which comes before all else. */
  begin(start: Start, prompt: UserMessage["content"]): void {
    this.tip = appendAside(this.tree, this.tip, ENTRY.marker, () => {
      this.taskId = this.tree.appendCustomMessageEntry(ENTRY.task, prompt, true, start);
      this.tree.appendLabelChange(this.taskId, labelOf(start));
    });
    this.entries.push(...[this.tree.getEntry(this.taskId) ?? []].flat());
    this.firstId ||= this.taskId;
  }

  /** Where the branch of a worker that this one spawns would start. */
  fork(): Workspace {
    return { tree: this.tree, forkId: this.tip };
  }

  /** Copies an entry of the worker's own session. */
  record(entry: SessionEntry): void {
    if (this.hasEnded || !belongsOnBranch(entry)) return;
    if (entry.type !== "message" || entry.message.role !== "user") {
      const copy = this.append(() => copyEntry(this.tree, entry, (id) => this.copies.get(id) ?? this.firstId));
      this.copies.set(entry.id, copy);
    } else if (this.hasSeenTask) {
      const { content } = entry.message;
      const details = { version: FORMAT_VERSION };
      const copy = this.append(() => this.tree.appendCustomMessageEntry(ENTRY.message, content, true, details));
      this.copies.set(entry.id, copy);
    } else {
      this.hasSeenTask = true;
      this.copies.set(entry.id, this.taskId);
    }
  }

  recordCheck(run: CheckRun): void {
    this.append(() => this.tree.appendCustomEntry(CHECK_ENTRY, run));
  }

  end(outcome: Outcome): void {
    this.hasEnded = true;
    this.append(() => this.tree.appendCustomEntry(ENTRY.end, outcome));
  }

  private append(write: () => void): string {
    this.tip = appendAside(this.tree, this.tip, ENTRY.marker, write);
    this.entries.push(...[this.tree.getEntry(this.tip) ?? []].flat());
    return this.tip;
  }
}

/**
 * Stores what it cost to keep a worker's cache warm after its round. The entry hangs beside the round's end, so that
 * it is billed to that worker, or off the trunk's path if the branch is kept elsewhere.
 */
export function recordWarming(
  trunk: ExtensionContext,
  worker: string,
  round: SessionEntry[],
  entry: SessionEntry,
): void {
  const tree = writableTree(trunk);
  const lastStep = tree.getEntry(round.at(-1)?.parentId ?? "");
  const noted = { ...entry, note: worker };
  appendAside(tree, lastStep?.id ?? tree.getLeafId(), ENTRY.marker, () => copyEntry(tree, noted, String));
}
