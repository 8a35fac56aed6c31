// Finds all that a worker said and did, in this session or in those that it was forked from.
import { existsSync, readFileSync } from "node:fs";
import { parseSessionEntries, type SessionEntry, type SessionManager } from "@mariozechner/pi-coding-agent";
import type { Start } from "./format.ts";
import { endsBranch, startIn, startsVisit } from "./reader.ts";

export interface Round {
  start: Start;
  /** From its task to its end, or to its last step if it was killed. */
  entries: SessionEntry[];
  /** All the entries of the session that holds it. */
  session: SessionEntry[];
}

export interface Transcript {
  /** Oldest first. Empty if no session holds the worker. */
  rounds: Round[];
  /** An earlier session's file that is gone. */
  missingFile?: string;
}

export function roundsIn(session: SessionEntry[], worker: string): Round[] {
  const rounds: Round[] = [];
  for (const entry of session) {
    const start = startIn(entry);
    const entries = rounds.at(-1)?.entries;
    const tip = entries?.at(-1);
    if (start?.worker === worker) rounds.push({ start, entries: [entry], session });
    else if (!start && entry.parentId === tip?.id && !endsBranch(tip) && !startsVisit(entry)) entries?.push(entry);
  }
  return rounds;
}

/** `/fork` copies one path only, so a worker's earlier rounds stay behind in the parent's file. */
export function findTranscript(worker: string, trees: Pick<SessionManager, "getEntries" | "getHeader">[]): Transcript {
  const rounds = trees.flatMap((tree) => roundsIn(tree.getEntries(), worker));
  const nextRound = (): number => (rounds[0] ? (rounds[0].start.round ?? 1) : Number.POSITIVE_INFINITY);
  const seen = new Set<string>();
  for (let file = trees[0]?.getHeader()?.parentSession; file && nextRound() > 1 && !seen.has(file); ) {
    if (!existsSync(file)) return { rounds, missingFile: file };
    seen.add(file);
    const all = parseSessionEntries(readFileSync(file, "utf8"));
    const entries = all.filter((entry) => entry.type !== "session");
    rounds.unshift(...roundsIn(entries, worker).filter(({ start }) => (start.round ?? 1) < nextRound()));
    file = all.find((entry) => entry.type === "session")?.parentSession;
  }
  return { rounds };
}
