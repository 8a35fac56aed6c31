// A worker has a name, a branch and a history, and outlives each of its rounds.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { type Invocation, masksIn, messagesOn, pathTo, skillsIn } from "../branch/history.ts";
import { higherKind, outcomeIn, type StoredRound } from "../branch/reader.ts";
import { findWarming } from "../cache/profile.ts";
import type { Kind } from "../contract.ts";
import { applyMasks } from "../economy/masking.ts";
import { historyAt } from "../host/tree.ts";

/** What a worker's first round started from. Each later round derives the same opening from it, byte for byte. */
export interface Origin {
  task: string;
  /** The history of the session that spawned it. */
  history: AgentMessage[];
  /** The skills that the user had invoked, or the model loaded. */
  invoked: Invocation[];
}

/** What all of a worker's rounds have in common. */
export type Traits = Pick<Start, "mode" | "briefing" | "role" | "lane" | "session" | "from" | "worktree">;

export interface Worker {
  /** `w1`, `w2` and so on. */
  name: string;
  /** The highest of its rounds'. */
  kind: Kind;
  traits: Traits;
  origin: Origin;
  /** The entries of its earlier rounds, and then the latest refresh of its cache, if one came after them. */
  past: SessionEntry[];
  /** Missing in a new worker. */
  last?: LastRound;
}

export interface LastRound {
  start: Start;
  /** When it began. */
  timestamp: string;
  /** The worker's latest response, in whichever round. */
  response?: AssistantMessage;
  /** `provider/id`, of the model that it was last given. That may be a router. */
  model?: string;
  /** The end of the worker's branch. */
  tip: SessionEntry;
}

/** The history that the model has at the end of `path`. */
export const historyOn = (path: SessionEntry[]): AgentMessage[] =>
  applyMasks(historyAt(path, path.at(-1)?.id ?? null), masksIn(path));

/** The worker that `rounds` belong to, if they start with its first. `here` stands in for an origin that is gone. */
export function readWorker(rounds: StoredRound[], trunk: ExtensionContext, here: Origin): Worker | undefined {
  const entries = rounds.flatMap((round) => round.entries);
  const [first, last, task, tip] = [rounds[0], rounds.at(-1), entries[0], entries.at(-1)];
  if (!first || !last || !task || !tip || first.start.round) return undefined;

  const stored = trunk.sessionManager.getEntries();
  const path = task.parentId ? pathTo(first.session, task.parentId) : pathTo(stored, first.start.from ?? "");
  const invoked = skillsIn(messagesOn(path));
  const warming = findWarming(stored, first.start.worker);
  const response = messagesOn(entries).findLast((message) => message.role === "assistant");
  const { worker: name, mode, briefing, role, lane, session, from, worktree } = last.start;
  return {
    name,
    kind: rounds.map(({ start }) => start.kind).reduce(higherKind),
    traits: { mode, briefing, role, lane, session, from, worktree },
    origin: path.length > 0 ? { task: first.start.task, history: historyOn(path), invoked } : here,
    past: warming && warming.timestamp > tip.timestamp ? [...entries, warming] : entries,
    last: {
      start: last.start,
      timestamp: last.entries[0]?.timestamp ?? "",
      response,
      model: outcomeIn(tip)?.model || (response && `${response.provider}/${response.model}`),
      tip,
    },
  };
}
