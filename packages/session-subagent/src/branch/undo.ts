import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { ENTRY, FORMAT_VERSION, type Undo } from "./format.ts";

/** How many of each worker's rounds are undone. Files do not move with /tree, so every branch counts. */
export function undoneRounds(entries: SessionEntry[]): Map<string, number> {
  const rounds = new Map<string, number>();
  for (const entry of entries) {
    const undo = entry.type === "custom" && entry.customType === ENTRY.undo ? (entry.data as Undo) : undefined;
    if (undo?.version === FORMAT_VERSION) rounds.set(undo.worker, undo.rounds);
  }
  return rounds;
}
