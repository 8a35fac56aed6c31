// Finds a worker's earlier rounds on its branch, so that it can go on.
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { pathTo } from "../branch/path.ts";
import { higherKind, outcomesIn } from "../branch/reader.ts";
import { findTranscript, type Round } from "../branch/transcript.ts";
import { RESUME_TEXT } from "../config/wording.ts";
import { type Kind, SPAWN_TOOLS } from "../contract.ts";
import { findWarming } from "../host/cache.ts";
import type { Crew } from "../worker/crew.ts";

export interface Resumed {
  /** Of its first round, and of its latest. */
  first: Start;
  start: Start;
  kind: Kind;
  /** All its rounds, and then the latest refresh of its cache, if one came after them. */
  past: SessionEntry[];
  /** The path from which it was first spawned. Empty if that is gone. */
  origin: SessionEntry[];
  /** When it got its latest task. */
  lastTaskAt: string;
  lastResponse?: AssistantMessage;
  tip: SessionEntry;
}

function findRounds(crew: Crew, trunk: ExtensionContext, worker: string): Round[] {
  if (crew.running.has(worker)) throw new Error(RESUME_TEXT.running(worker));
  const { rounds, missingFile } = findTranscript(worker, [trunk.sessionManager, crew.ownTree]);
  if (rounds[0] && !rounds[0].start.round) return rounds;
  const known = [...outcomesIn([...trunk.sessionManager.getEntries(), ...crew.ownTree.getEntries()]).keys()];
  if (!known.includes(worker)) throw new Error(RESUME_TEXT.unknown(worker, known.slice(-10)));
  throw new Error(missingFile ? RESUME_TEXT.fileGone(worker, missingFile) : RESUME_TEXT.notStored(worker));
}

/** `rounds` must start with a worker's first. */
export function readRounds(rounds: Round[], trunk: ExtensionContext): Resumed {
  const entries = rounds.flatMap((round) => round.entries);
  const [first, last, task, tip] = [rounds[0], rounds.at(-1), entries[0], entries.at(-1)] as [
    Round,
    Round,
    SessionEntry,
    SessionEntry,
  ];
  const stored = trunk.sessionManager.getEntries();
  const warming = findWarming(stored, first.start.worker);
  return {
    first: first.start,
    start: last.start,
    kind: rounds.map(({ start }) => start.kind).reduce(higherKind),
    past: warming && warming.timestamp > tip.timestamp ? [...entries, warming] : entries,
    origin: task.parentId ? pathTo(first.session, task.parentId) : pathTo(stored, first.start.from ?? ""),
    lastTaskAt: last.entries[0]?.timestamp ?? "",
    lastResponse: entries
      .flatMap((entry) => (entry.type === "message" ? entry.message : []))
      .findLast((message) => message.role === "assistant"),
    tip,
  };
}

/** Throws, with the reason, if `name` cannot be resumed through the spawn tool of `kind`. */
export function findResumed(crew: Crew, trunk: ExtensionContext, name: string, kind: Kind): Resumed {
  const resumed = readRounds(findRounds(crew, trunk, name.trim().toLowerCase()), trunk);
  // Or a read tool would get past a gate on the tools that write.
  if (higherKind(kind, resumed.kind) !== kind) {
    throw new Error(RESUME_TEXT.otherKind(resumed.start.worker, SPAWN_TOOLS[resumed.kind]));
  }
  return resumed;
}
