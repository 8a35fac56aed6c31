// Which changes to files belong to which prompt.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { EDITS_ENTRY, type Edits, type FileLog, type Revert } from "../branch/format.ts";
import { launchedIn, noticeIn, outcomeIn, readStored, roundOf } from "../branch/reader.ts";
import { textOf } from "../text/content.ts";
import { concernsUndo } from "./store.ts";

/** What a round, or a step of the trunk, changed. */
export interface Piece {
  key: string;
  /** The id of the entry that began its prompt, and that prompt's words. */
  promptId: string;
  prompt: string;
  /** Missing while a background worker runs, or if its session ended first. */
  fileLog?: FileLog;
}

/** Oldest first. A background worker belongs to the prompt that started it. */
export function piecesOn(path: SessionEntry[], entries: SessionEntry[]): Piece[] {
  const outcomes = new Map(
    entries.flatMap((entry) => outcomeIn(entry) ?? []).map((outcome) => [roundOf(outcome), outcome]),
  );
  const pieces = new Map<string, Piece>();
  let [promptId, prompt] = ["", ""];
  for (const entry of path) {
    const direct = noticeIn(entry)?.launched ?? [];
    if (direct[0]) [promptId, prompt] = [entry.id, direct[0].task];
    if (entry.type === "message" && entry.message.role === "user")
      [promptId, prompt] = [entry.id, textOf(entry.message.content)];

    const edits =
      entry.type === "custom" && entry.customType === EDITS_ENTRY ? readStored<Edits>(entry.data) : undefined;
    if (edits) pieces.set(entry.id, { key: entry.id, promptId, prompt, fileLog: edits.fileLog });
    for (const round of [...direct, ...[launchedIn(entry) ?? outcomeIn(entry) ?? []].flat()]) {
      const key = roundOf(round);
      const outcome = outcomes.get(key);
      const fileLog = outcome?.fileLog;
      const mayHaveChanged = outcome ? fileLog && concernsUndo(fileLog) : round.kind !== "read";
      if (mayHaveChanged && !pieces.has(key)) pieces.set(key, { key, promptId, prompt, fileLog });
    }
  }
  return [...pieces.values()];
}

/** What /undo or /redo acts on: the latest prompt that is not undone, or what the latest undo took back. */
export function nextToRevert(pieces: Piece[], undone: Map<string, Revert>, direction: Revert["direction"]): Piece[] {
  if (direction === "undo") {
    const standing = pieces.filter(({ key }) => !undone.has(key));
    return standing.filter(({ promptId }) => promptId === standing.at(-1)?.promptId);
  }
  const onPath = new Set(pieces.map(({ key }) => key));
  const latest = [...undone].findLast(([key]) => onPath.has(key))?.[1];
  return pieces.filter(({ key }) => latest && undone.get(key) === latest);
}
