// A worker has a name, a branch and a history, and outlives each of its rounds.
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Kind } from "../contract.ts";
import { findWarming } from "../cost/cache/profile.ts";
import type { Start } from "../store/format.ts";
import { messagesOn, pathTo } from "../store/history.ts";
import { higherKind, outcomeIn, type StoredRound } from "../store/reader.ts";
import { type Origin, readOrigin } from "./briefing/origin.ts";

/** What all of a worker's rounds have in common. */
export type Traits = Pick<Start, "mode" | "briefing" | "role" | "lane" | "session" | "worktree">;

export interface Worker {
  /** `w1`, `w2` and so on. */
  name: string;
  /** The most capable kind that any of its rounds had. */
  kind: Kind;
  traits: Traits;
  /**
   * The conversation that its first round started from. Later rounds rebuild their opening messages from it, byte for
   * byte, to keep the cache.
   */
  origin: Origin;
  /**
   * The entries of its earlier rounds. If its cache was kept warm after them, the entry of the latest refresh comes
   * last.
   */
  past: SessionEntry[];
  /** Missing in a new worker. */
  last?: LastRound;
}

export interface LastRound {
  start: Start;
  /** When it began. */
  timestamp: string;
  /** The ids of the entries on the trunk's path when it began. The worker has been told of those. */
  known: Set<string>;
  /** The worker's latest response, in whichever round. */
  response?: AssistantMessage;
  /** The model that it was last given, as `provider/id`. That may be a router, so the response may name another. */
  model?: string;
  /** The thinking level that came with that model, if one did. */
  thinkingLevel?: string;
  /** The end of the worker's branch. */
  tip: SessionEntry;
}

/** The trunk's path as a round began, and the path to the round's task. */
function pathsOf({ start, session, entries }: StoredRound, trunk: SessionEntry[]): [SessionEntry[], SessionEntry[]] {
  const toTask = pathTo(session, entries[0]?.parentId ?? "");
  // Without the orchestrator, a branch is not in the trunk's tree. After /fork, it may be in an earlier session's.
  const path = pathTo(session.concat(trunk), start.from ?? "");
  // Without a `from` that these sessions hold, the path to the task is the best that is known.
  return [path.length > 0 ? path : toTask, toTask];
}

/** The origin that was read last in each session. Usually one worker goes on for many prompts. */
const lastRead = new WeakMap<object, { start: Start; origin: Origin }>();

/** Undefined if the conversation that the worker started from is gone. */
function findOrigin(first: StoredRound, tree: object, stored: SessionEntry[]): Origin | undefined {
  const known = lastRead.get(tree);
  if (known?.start === first.start) return known.origin;
  const [path, toTask] = pathsOf(first, stored);
  if (path.length === 0) return undefined;
  const origin = readOrigin(first.start.task, path, toTask);
  lastRead.set(tree, { start: first.start, origin });
  return origin;
}

/**
 * Rebuilds a worker from its stored rounds. Undefined if its first round is missing. `here` is used if the
 * conversation that it started from is gone.
 */
export function readWorker(rounds: StoredRound[], trunk: ExtensionContext, here: Origin): Worker | undefined {
  const entries = rounds.flatMap((round) => round.entries);
  const [first, last, tip] = [rounds[0], rounds.at(-1), entries.at(-1)];
  if (!first || !last || !tip || first.start.round) return undefined;

  const stored = trunk.sessionManager.getEntries();
  const warming = findWarming(stored, first.start.worker);
  const response = messagesOn(entries).findLast((message) => message.role === "assistant");
  const { worker: name, mode, briefing, role, lane, session, worktree } = last.start;
  return {
    name,
    kind: rounds.map(({ start }) => start.kind).reduce(higherKind),
    traits: { mode, briefing, role, lane, session, worktree },
    origin: findOrigin(first, trunk.sessionManager, stored) ?? here,
    past: warming && warming.timestamp > tip.timestamp ? [...entries, warming] : entries,
    last: {
      start: last.start,
      timestamp: last.entries[0]?.timestamp ?? "",
      known: new Set(pathsOf(last, stored)[0].map(({ id }) => id)),
      response,
      model: outcomeIn(tip)?.model || (response && `${response.provider}/${response.model}`),
      thinkingLevel: outcomeIn(tip)?.thinkingLevel,
      tip,
    },
  };
}
