// Which changes to files belong to which prompt, and which of them /undo and /redo come to next.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { FileChange, FileLog } from "../../store/format.ts";
import {
  editsIn,
  launchedIn,
  noticeIn,
  outcomeIn,
  roundOf,
  type StoredUndo,
  undoneIn,
  undosIn,
} from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import { concernsUndo, netChanges, workerOf } from "../log.ts";

/** What a round, or a step of the trunk, changed. */
export interface Piece {
  key: string;
  /** The worker's name, if it is a round. */
  worker?: string;
  /** The id of the entry that began its prompt, and that prompt's words. */
  promptId: string;
  prompt: string;
  /** When it came onto the trunk. */
  timestamp: string;
  /** Missing while a background worker runs, or if no record of it is left. */
  fileLog?: FileLog;
}

/** The changes of each round, from its outcome or, if it was killed, from what was recovered. */
export function fileLogsIn(entries: SessionEntry[]): Map<string, FileLog | undefined> {
  const logs = new Map<string, FileLog | undefined>();
  for (const entry of entries) {
    const [outcome, edits] = [outcomeIn(entry), editsIn(entry)];
    const key = outcome ? roundOf(outcome) : edits?.key;
    if (key) logs.set(key, logs.get(key) ?? (outcome ?? edits)?.fileLog);
  }
  return logs;
}

/** Oldest first. A background worker belongs to the prompt that started it. */
export function piecesOn(path: SessionEntry[], entries: SessionEntry[]): Piece[] {
  const logs = fileLogsIn(entries);
  const pieces = new Map<string, Piece>();
  let [promptId, prompt] = ["", ""];
  for (const entry of path) {
    const direct = noticeIn(entry)?.launched ?? [];
    if (entry.type === "message" && entry.message.role === "user")
      [promptId, prompt] = [entry.id, textOf(entry.message.content)];
    // A task that the user sent straight to a worker is a prompt of its own, even in the middle of another.
    const own = direct[0] ? { promptId: entry.id, prompt: direct[0].task } : { promptId, prompt };
    function add(key: string, fileLog?: FileLog): void {
      if (!pieces.has(key))
        pieces.set(key, { key, worker: workerOf(key), ...own, timestamp: entry.timestamp, fileLog });
    }

    const edits = editsIn(entry);
    if (edits) add(edits.key, edits.fileLog);
    for (const round of [...direct, ...[launchedIn(entry) ?? outcomeIn(entry) ?? []].flat()]) {
      const [key, fileLog] = [roundOf(round), logs.get(roundOf(round))];
      if (logs.has(key) ? fileLog && concernsUndo(fileLog) : round.kind !== "read") add(key, fileLog);
    }
  }
  return [...pieces.values()];
}

/** The changes of `logs`, oldest first. Workers that ran side by side each have a copy of what changed under both. */
export function inOrder(logs: (FileLog | undefined)[]): FileChange[] {
  const changes = logs.flatMap((log) => log?.changes ?? []);
  const unique = new Map(changes.map((change, index) => [change.at ? `${change.at} ${change.path}` : index, change]));
  return [...unique.values()].sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
}

interface Undoable {
  pieces: Piece[];
  /** The prompt was undone before, and these pieces hold only the files that had to be left then. */
  isRetry: boolean;
}

/** The prompts that /undo may act on, latest first. */
export function findUndoable(pieces: Piece[], entries: SessionEntry[]): Undoable[] {
  const [undone, latest] = [undoneIn(entries), undosIn(entries).at(-1)];
  const prompts = new Map<string, Undoable>();
  for (const piece of pieces) {
    const undo = undone.get(piece.key);
    // Files that an undo had to leave are tried again, but not after a further undo, which has changed what they build
    // on.
    const left = new Set(undo?.isOfWorker || undo?.id === latest?.id ? undo?.left : []);
    if (undo && left.size === 0) continue;
    const changes = piece.fileLog?.changes.filter(({ path }) => left.has(path)) ?? [];
    const prompt = prompts.get(piece.promptId) ?? { pieces: [], isRetry: true };
    prompt.pieces.push(undo ? { ...piece, fileLog: { changes, since: piece.fileLog?.since } } : piece);
    prompt.isRetry &&= undo !== undefined;
    prompts.set(piece.promptId, prompt);
  }
  return [...prompts.values()].reverse();
}

/** The latest undo on this path. `isOver` says that a later prompt changed files, so it cannot be redone. */
export function findRedoable(
  pieces: Piece[],
  entries: SessionEntry[],
): { undo: StoredUndo; pieces: Piece[]; isOver: boolean } | undefined {
  const onPath = new Set(pieces.map(({ key }) => key));
  const undo = undosIn(entries).findLast(({ keys }) => keys.some((key) => onPath.has(key)));
  if (!undo) return undefined;
  const undone = undoneIn(entries);
  const isNewWork = ({ key, timestamp, fileLog }: Piece): boolean =>
    timestamp > undo.timestamp && !undone.has(key) && netChanges(fileLog?.changes ?? []).length > 0;
  return { undo, pieces: pieces.filter(({ key }) => undo.keys.includes(key)), isOver: pieces.some(isNewWork) };
}
