// Reads what we stored: single entries, and a worker's whole transcript.

import { existsSync, readFileSync } from "node:fs";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { parseSessionEntries, type SessionEntry, type SessionManager } from "@mariozechner/pi-coding-agent";
import { KINDS, type Kind, SPAWN_TOOLS } from "../contract.ts";
import {
  type Bill,
  type CacheNote,
  CHECK_ENTRY,
  type CheckRun,
  EDITS_ENTRY,
  type Edits,
  ENTRY,
  FORMAT_VERSION,
  type HandedOff,
  type MaskBatch,
  type Notice,
  OUR_PREFIX,
  type Outcome,
  REVERT_ENTRY,
  type Revert,
  type Start,
} from "./format.ts";
import { migrate, migrateType } from "./migrations.ts";

const SPAWN_TOOL_NAMES = Object.values(SPAWN_TOOLS);

export const isSpawnTool = (name: string): boolean => SPAWN_TOOL_NAMES.includes(name);

/** What an earlier release stored never changes, so it is migrated once. */
const migrated = new WeakMap<object, object>();

/**
 * Stored data in today's format. Undefined if it is missing (pi's own error results have none) or from a later release.
 */
export function readStored<T extends { version: number }>(data: unknown, entryId?: string): T | undefined {
  const stored = Object(data);
  const version: unknown = stored.version;
  if (typeof version !== "number" || version < 1 || version > FORMAT_VERSION) return undefined;
  if (version === FORMAT_VERSION) return stored;
  if (!migrated.has(stored)) migrated.set(stored, migrate(stored, entryId));
  // Only our own code writes these entries, so their version tells their shape.
  return migrated.get(stored) as T;
}

function readCustomEntry<T extends { version: number }>(entry: SessionEntry, customType: string): T | undefined {
  const isWanted = entry.type === "custom" && migrateType(entry.customType) === customType;
  return isWanted ? readStored(entry.data, entry.id) : undefined;
}

function dataOf(entry: SessionEntry): unknown {
  if (entry.type === "message")
    return entry.message.role === "toolResult" && isSpawnTool(entry.message.toolName) && entry.message.details;
  if (entry.type === "custom") return entry.customType.startsWith(OUR_PREFIX) && entry.data;
  return entry.type === "custom_message" && entry.customType.startsWith(OUR_PREFIX) && entry.details;
}

/** What to tell the user of a session that a later release has written to. */
export function describeNewerFormat(entries: SessionEntry[]): string | undefined {
  const version = entries.map((entry) => Object(dataOf(entry)).version).find((one) => one > FORMAT_VERSION);
  if (!Number.isInteger(version)) return undefined;
  return `A newer release of the sub-agent extension wrote to this session (format ${version}; this one reads up to ${FORMAT_VERSION}). Its workers, their costs and its masking are not read. Update the extension.`;
}

export function startIn(entry: SessionEntry): Start | undefined {
  return entry.type === "custom_message" && entry.customType === ENTRY.task ? readStored(entry.details) : undefined;
}

export const endsBranch = (entry?: SessionEntry): boolean => entry?.type === "custom" && entry.customType === ENTRY.end;

/** The key of one round of a worker, such as `w1#2`. */
export const roundOf = ({ worker, round = 1 }: Pick<Start, "worker" | "round">): string => `${worker}#${round}`;

export const higherKind = (a: Kind, b: Kind): Kind => (KINDS.indexOf(b) > KINDS.indexOf(a) ? b : a);

/** The workers whose report this response of the trunk is. Undefined if a model wrote it. */
export const handedOffBy = (message?: AgentMessage & HandedOff): string[] | undefined => message?.handedOffBy;

export function launchedIn(entry: SessionEntry): Start | undefined {
  const result = entry.type === "message" && entry.message.role === "toolResult" ? entry.message : undefined;
  return result && isSpawnTool(result.toolName) ? readStored(result.details?.background) : undefined;
}

export function noticeIn(entry: SessionEntry): Notice | undefined {
  return entry.type === "custom_message" && entry.customType === ENTRY.notice ? readStored(entry.details) : undefined;
}

/** A worker that takes over is given the failed tries as its task, which would make a poor name. */
export const titleOf = ({ task, takesOver }: Pick<Start, "task" | "takesOver">): string =>
  takesOver ? `(took over from ${takesOver.split("#")[0]})` : task;

export function maskIn(entry: SessionEntry): MaskBatch | undefined {
  return readCustomEntry(entry, ENTRY.mask);
}

export function cacheNoteIn(entry: SessionEntry): CacheNote | undefined {
  return readCustomEntry(entry, ENTRY.cache);
}

export function billOf(entry: SessionEntry): Bill | undefined {
  const holder = entry.type === "compaction" ? entry.details : entry.type === "custom" ? entry.data : undefined;
  return readStored(Object(holder).subagent);
}

export function checkRunIn(entry: SessionEntry): CheckRun | undefined {
  return readCustomEntry(entry, CHECK_ENTRY);
}

export function editsIn(entry: SessionEntry): Edits | undefined {
  return readCustomEntry(entry, EDITS_ENTRY);
}

export interface StoredUndo extends Revert {
  /** The id and the time of the entry that holds it. */
  id: string;
  timestamp: string;
}

/** The undos that no redo has reversed, oldest first. Files do not move with /tree, so every branch counts. */
export function undosIn(entries: SessionEntry[]): StoredUndo[] {
  let undos: StoredUndo[] = [];
  for (const entry of entries) {
    const revert = readCustomEntry<Revert>(entry, REVERT_ENTRY);
    if (revert?.direction === "undo") undos.push({ ...revert, id: entry.id, timestamp: entry.timestamp });
    else if (revert?.reverses) undos = undos.filter(({ id }) => id !== revert.reverses);
    else if (revert)
      undos = undos.map((undo) => ({ ...undo, keys: undo.keys.filter((key) => !revert.keys.includes(key)) }));
  }
  return undos.filter(({ keys }) => keys.length > 0);
}

/** The key of each round or step that is undone now, with the latest undo that took some of it back. */
export const undoneIn = (entries: SessionEntry[]): Map<string, StoredUndo> =>
  new Map(undosIn(entries).flatMap((undo) => undo.keys.map((key) => [key, undo] as const)));

/** Whether an entry on a worker's branch shows that the user came there with /tree. Workers never store these kinds. */
export function startsVisit(entry: SessionEntry): boolean {
  if (entry.type === "message") return entry.message.role === "user";
  return entry.type === "model_change" || entry.type === "branch_summary";
}

export function outcomeOfResult({ toolName, details }: { toolName: string; details?: unknown }): Outcome | undefined {
  return isSpawnTool(toolName) ? readStored(details) : undefined;
}

/**
 * An outcome is stored at the branch's end and with the report. Without the orchestrator, or after `/fork`, only the
 * report is there.
 */
export function outcomeIn(entry: SessionEntry): Outcome | undefined {
  if (entry.type === "custom" && entry.customType === ENTRY.end) return readStored(entry.data);
  if (entry.type === "custom_message" && entry.customType === ENTRY.report) return readStored(entry.details);
  return entry.type === "message" && entry.message.role === "toolResult" ? outcomeOfResult(entry.message) : undefined;
}

/** Each worker's latest outcome, oldest first. One that has not ended, or was killed, has none. */
export function outcomesIn(entries: SessionEntry[]): Map<string, Outcome | undefined> {
  const outcomes = new Map<string, Outcome | undefined>();
  for (const entry of entries) {
    const outcome = outcomeIn(entry);
    const worker = (outcome ?? startIn(entry) ?? launchedIn(entry))?.worker;
    // A quick background worker can end before its call's result is stored.
    if (!worker || (launchedIn(entry) && outcomes.has(worker))) continue;
    outcomes.delete(worker);
    outcomes.set(worker, outcome);
  }
  return outcomes;
}

/**
 * Bills count too: in a session without branches, a worker that another one spawned is named only in its parent's bill.
 */
export function highestWorkerNumber(entries: SessionEntry[]): number {
  return [...outcomesIn(entries)]
    .flatMap(([worker, outcome]) => [worker, ...(outcome?.bill ?? []).flatMap((charge) => charge.worker ?? [])])
    .reduce((highest, worker) => Math.max(highest, Number(worker.slice(1))), 0);
}

/** The messages of `path`, and of the branches of the workers that were spawned along it. */
export function messagesWithWorkers(entries: SessionEntry[], path: SessionEntry[]): AgentMessage[] {
  const onPath = new Set(path.map(({ id }) => id));
  const onOpenBranch = new Set<string>();
  const messages: AgentMessage[] = [];
  for (const entry of entries) {
    const parent = entry.parentId ?? "";
    const continuesBranch = onOpenBranch.has(parent) && !startsVisit(entry);
    const isWorkers = !onPath.has(entry.id) && (continuesBranch || (onPath.has(parent) && startIn(entry)));
    // What follows a branch's end is the user's own, from a visit with /tree.
    if (isWorkers && !endsBranch(entry)) onOpenBranch.add(entry.id);
    if (entry.type === "message" && (isWorkers || onPath.has(entry.id))) messages.push(entry.message);
    if (entry.type === "custom_message" && onPath.has(entry.id))
      messages.push({ ...entry, role: "custom", timestamp: 0 });
    // If pi was killed while another worker ran, only the branch's end says that this one finished its step.
    if (isWorkers && endsBranch(entry))
      messages.push({
        role: "custom",
        customType: ENTRY.end,
        content: "",
        display: false,
        details: outcomeIn(entry),
        timestamp: 0,
      });
  }
  return messages;
}

export interface StoredRound {
  start: Start;
  /** From its task to its end, or to its last step if it was killed. */
  entries: SessionEntry[];
  /** All the entries of the session that holds it. */
  session: SessionEntry[];
}

interface Transcript {
  /** Oldest first. Empty if no session holds the worker. */
  rounds: StoredRound[];
  /** An earlier session's file that is gone. */
  missingFile?: string;
}

export function roundsIn(session: SessionEntry[], worker: string): StoredRound[] {
  const rounds: StoredRound[] = [];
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
