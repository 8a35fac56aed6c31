// Rebuilds a worker's history from its branch, so that it can go on.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { convertToLlm, type ExtensionContext, type SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { outcomesIn } from "../branch/reader.ts";
import { findTranscript, type Round } from "../branch/transcript.ts";
import { RESUME_TEXT } from "../config/wording.ts";
import { KINDS, type Kind, SPAWN_TOOLS } from "../contract.ts";
import { applyMasks, masksIn } from "../history/masking/apply.ts";
import { bindsThinking, isOnlyThinking, unsign } from "../history/thinking.ts";
import { historyAt } from "../host/tree.ts";
import type { Crew, Past } from "../worker/crew.ts";

export interface Resumed {
  /** Of its latest round. */
  start: Start;
  past: Past;
  /** The history that it inherited, if its branch hangs from that. */
  history?: AgentMessage[];
  /** `provider/id` of the model that it last ran on. */
  model?: string;
  originId: string;
  tip: SessionEntry;
}

function pastOf(entries: SessionEntry[]): Past {
  // Rounds need not hang from each other: they may be in different files.
  const chain = entries.map((entry, index) => ({ ...entry, parentId: entries[index - 1]?.id ?? null }));
  const masked = applyMasks(historyAt(chain, chain.at(-1)?.id ?? null), masksIn(entries));
  // The prompt may have changed since it thought, and a signature would then be refused.
  const own = masked.map((message) =>
    message.role === "assistant" && (bindsThinking(message) || isOnlyThinking(message)) ? unsign(message) : message,
  );
  return { own: convertToLlm(own), isCompacted: entries.some(({ type }) => type === "compaction") };
}

function findRounds(crew: Crew, trunk: ExtensionContext, worker: string): Round[] {
  if (crew.running.has(worker)) throw new Error(RESUME_TEXT.running(worker));
  const { rounds, missingFile } = findTranscript(worker, [trunk.sessionManager, crew.ownTree]);
  if (rounds[0] && !rounds[0].start.round) return rounds;
  const known = [...outcomesIn([...trunk.sessionManager.getEntries(), ...crew.ownTree.getEntries()]).keys()];
  if (!known.includes(worker)) throw new Error(RESUME_TEXT.unknown(worker, known.slice(-10)));
  throw new Error(missingFile ? RESUME_TEXT.fileGone(worker, missingFile) : RESUME_TEXT.notStored(worker));
}

/** Throws, with the reason, if `name` cannot be resumed through the spawn tool of `kind`. */
export function findResumed(crew: Crew, trunk: ExtensionContext, name: string, kind: Kind): Resumed {
  const rounds = findRounds(crew, trunk, name.trim().toLowerCase());
  const entries = rounds.flatMap((round) => round.entries);
  const [first, last, origin, tip] = [rounds[0], rounds.at(-1), entries[0], entries.at(-1)] as [
    Round,
    Round,
    SessionEntry,
    SessionEntry,
  ];
  const { start } = last;
  // Or a read tool would get past a gate on the tools that write.
  if (KINDS.indexOf(start.kind) > KINDS.indexOf(kind)) {
    throw new Error(RESUME_TEXT.otherKind(start.worker, SPAWN_TOOLS[start.kind]));
  }
  const past = pastOf(entries);
  const response = past.own.findLast((message) => message.role === "assistant");
  return {
    start,
    past,
    history: origin.parentId ? historyAt(first.session, origin.parentId) : undefined,
    model: response && `${response.provider}/${response.model}`,
    originId: origin.id,
    tip,
  };
}
