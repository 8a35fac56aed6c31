// The conversation that a round starts from. It is read from stored entries alone, so it is the same whenever it is read.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { applyMasks } from "../../context/masking.ts";
import { historyAt } from "../../host/tree.ts";
import { type Invocation, masksIn, messagesOn, skillsIn } from "../../store/history.ts";
import { startIn } from "../../store/reader.ts";
import { blocksOf } from "../../text/content.ts";

export interface Origin {
  task: string;
  /** The trunk's path. */
  path: SessionEntry[];
  /** For a worker that another one spawned: the branches of the workers above it. */
  above: SessionEntry[];
  /** The messages of both, including those that a compaction has dropped. */
  history: AgentMessage[];
  /** The index in `history` of the first message that the spawning session still sends to its own model. */
  sentFrom: number;
  /** The skills that the user had invoked, or the trunk's model loaded. */
  invoked: Invocation[];
}

/**
 * Drops the images of a message that a compaction has removed. They would make the worker need a model that can see.
 */
function withoutImages(message: AgentMessage): AgentMessage {
  if (message.role !== "user") return message;
  return { ...message, content: blocksOf(message.content).filter(({ type }) => type !== "image") };
}

/** What the model is sent at the end of `path`, and what its compactions have dropped before that. */
function readPath(path: SessionEntry[]): { dropped: AgentMessage[]; sent: AgentMessage[] } {
  const read = (entries: SessionEntry[]): AgentMessage[] =>
    applyMasks(historyAt(entries, entries.at(-1)?.id ?? null), masksIn(entries));
  const sent = read(path);
  if (sent[0]?.role !== "compactionSummary") return { dropped: [], sent };
  // With the compactions disguised, pi returns every message. pi must do the reading, since it applies extensions'
  // later edits and removals.
  const all = read(path.map((one) => (one.type === "compaction" ? { ...one, type: "custom", customType: "" } : one)));
  return { dropped: all.slice(0, all.length - (sent.length - 1)).map(withoutImages), sent };
}

/** A worker's first task is stored apart from the reports that it was given. This joins them again. */
function withBriefing(entry: SessionEntry): SessionEntry {
  const start = startIn(entry);
  if (entry.type !== "custom_message" || !start?.briefing || start.round) return entry;
  return { ...entry, content: [{ type: "text", text: start.briefing }, ...blocksOf(entry.content)] };
}

/** `toTask` is the path to the place where the worker's branch begins. */
export function readOrigin(task: string, path: SessionEntry[], toTask: SessionEntry[]): Origin {
  const onPath = new Set(path.map(({ id }) => id));
  const firstTask = toTask.findIndex((entry) => startIn(entry) && !onPath.has(entry.id));
  const above = firstTask < 0 ? [] : toTask.slice(firstTask);
  const [trunk, parents] = [readPath(path), readPath(above.map(withBriefing))];
  const history = [...trunk.dropped, ...trunk.sent, ...parents.dropped, ...parents.sent];
  const sentFrom = history.length - (above.length > 0 ? parents : trunk).sent.length;
  return { task, path, above, history, sentFrom, invoked: skillsIn(messagesOn(path)) };
}
