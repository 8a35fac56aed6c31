// What /workers knows of each worker: its row in the list, and its transcript.
import type { ImageContent } from "@mariozechner/pi-ai";
import type {
  ExtensionCommandContext,
  ExtensionContext,
  SessionEntry,
  ThemeColor,
} from "@mariozechner/pi-coding-agent";
import type { Progress } from "../contract.ts";
import type { Activity, Notice, Outcome, Start } from "../store/format.ts";
import { headedTask } from "../store/history.ts";
import {
  findTranscript,
  higherKind,
  launchedIn,
  outcomeIn,
  roundOf,
  startIn,
  titleOf,
  undoneIn,
} from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import { count, dollars, plain, plainLine } from "../text/terminal.ts";
import { SESSION_ENDED } from "../workers/pool/background.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { progressOf } from "../workers/progress.ts";

/** Tells the trunk what the user did. `stored` goes into the session with the text. */
export type Tell = (
  ctx: ExtensionContext,
  text: string,
  stored?: Pick<Notice, "launched" | "changes" | "check">,
) => void;

export interface CommandScope {
  pool: Pool;
  ctx: ExtensionCommandContext;
  tell: Tell;
  /** Those that came with the command. */
  images?: ImageContent[];
}

export interface WorkerRow extends Pick<Start, "worker" | "kind" | "task"> {
  status: Progress["status"] | "killed" | "undone";
  model: string;
  /** Over all its rounds. */
  steps: number;
  cost: number;
  /** By round, from the first. One that has not ended, or is in another session, has none. */
  outcomes: (Outcome | undefined)[];
}

/** Each worker as /workers, /cost and /tree name it: by its id, its most powerful kind and its first task. */
export function gatherWorkers(entries: SessionEntry[]): Map<string, WorkerRow> {
  const rows = new Map<string, WorkerRow>();
  for (const entry of entries) {
    const outcome = outcomeIn(entry);
    const seen = outcome ?? startIn(entry) ?? launchedIn(entry);
    if (!seen) continue;
    const { worker, kind, round = 1 } = seen;
    const blank = { status: "killed" as const, model: "", steps: 0, cost: 0, outcomes: [] };
    const row: WorkerRow = rows.get(worker) ?? { worker, kind, task: titleOf(seen), ...blank };
    row.kind = higherKind(row.kind, kind);
    while (row.outcomes.length < round) row.outcomes.push(undefined);
    // A worker that was killed is given a made-up outcome later, with no model. It should still show as killed.
    if (outcome && (outcome.model || outcome.cause !== SESSION_ENDED)) row.outcomes[round - 1] = outcome;
    rows.set(worker, row);
  }
  return rows;
}

/** A round's cost, less that of the workers that it spawned, which have rows of their own. */
function ownCost(worker: string, round: Activity | undefined): number {
  const others = round?.bill?.filter((charge) => charge.worker && charge.worker !== worker) ?? [];
  return Math.max(
    0,
    others.reduce((rest, { cost }) => rest - cost, round?.cost ?? 0),
  );
}

export function listWorkers({ pool, ctx }: { pool: Pool; ctx: ExtensionContext }): WorkerRow[] {
  const entries = [...pool.ownTree.getEntries(), ...ctx.sessionManager.getEntries()];
  const undone = undoneIn(entries);
  const rows = [...gatherWorkers(entries).values()].map((row): WorkerRow => {
    const running = pool.running.get(row.worker);
    const live = running && progressOf(running);
    const rounds = [...row.outcomes, live].flatMap((round) => round ?? []);
    const changing = row.outcomes.flatMap((outcome) => (outcome?.files.length ? roundOf(outcome) : []));
    const isUndone = changing.length > 0 && changing.every((key) => undone.has(key));
    return {
      ...row,
      status: live?.status ?? (isUndone ? "undone" : (row.outcomes.at(-1)?.status ?? "killed")),
      model: rounds.findLast(({ model }) => model)?.model ?? "",
      steps: rounds.reduce((sum, { steps }) => sum + steps, 0),
      cost: [...row.outcomes, running?.activity].reduce((sum, round) => sum + ownCost(row.worker, round), 0),
    };
  });
  return rows.sort((a, b) => Number(a.worker.slice(1)) - Number(b.worker.slice(1)));
}

export function rowText({ worker, kind, status, cost, task }: WorkerRow): string {
  const bill = status === "killed" ? "?" : dollars(cost);
  return `${worker.padEnd(4)} ${kind.padEnd(5)} ${status.padEnd(7)} ${bill.padStart(7)}  ${plainLine(task)}`;
}

export function summaryOf({ status, model, steps, outcomes }: WorkerRow): string {
  if (status === "killed") return "Its session ended before it did.";
  const files = [...new Set(outcomes.flatMap((outcome) => outcome?.files ?? []))];
  const rounds = outcomes.length > 1 && count(outcomes.length, "round");
  const facts = [model, count(steps, "step"), rounds, outcomes.at(-1)?.cause, files.join(", ")];
  return plainLine(facts.filter(Boolean).join(" · "));
}

export interface Passage {
  text: string;
  color: ThemeColor;
  /** The screen shows only its start, until the user asks for more. */
  folds?: boolean;
}

const passage = (text: string, color: ThemeColor, folds?: boolean): Passage[] =>
  text.trim() ? [{ text: plain(text.trimEnd()), color, folds }] : [];

function callText(name: string, args: Record<string, unknown>): string {
  const values = Object.entries(args ?? {}).map(([key, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return key === "command" || key === "path" ? text : `${key}: ${text}`;
  });
  return `→ ${name} ${values.join("  ")}`;
}

const INHERITED = {
  fork: "the text of the conversation",
  fork_full: "the conversation, with its tool results",
  fresh: "nothing of the conversation",
};

export function passagesOf(entry: SessionEntry): Passage[] {
  const start = startIn(entry);
  if (start && entry.type === "custom_message") {
    const opening = textOf(entry.content).replace(headedTask(start.worker, start.task), "");
    const briefing = [!start.round && INHERITED[start.mode], !start.round && start.briefing, opening.trim()]
      .filter(Boolean)
      .join("\n");
    return [
      ...passage(`${start.round ? "Resumed" : "Task"}: ${start.task}`, "accent"),
      ...passage(briefing && `Briefing: ${briefing}`, "muted", true),
    ];
  }
  const end = entry.type === "custom" && outcomeIn(entry);
  if (end) return passage(`[${[end.status, end.cause].filter(Boolean).join(": ")}]`, "muted");
  if (entry.type === "custom_message") return passage(textOf(entry.content), "accent", true);
  if (entry.type === "compaction") return passage(`[Summarised]\n${entry.summary}`, "dim", true);
  const message = entry.type === "message" ? entry.message : undefined;
  if (message?.role === "toolResult") return passage(textOf(message.content), message.isError ? "error" : "dim", true);
  if (message?.role !== "assistant") return [];
  return message.content.flatMap((block) => {
    if (block.type === "toolCall") return passage(callText(block.name, block.arguments), "warning", true);
    return block.type === "text" ? passage(block.text, "text") : passage(block.thinking, "thinkingText", true);
  });
}

/** A worker's stored steps. If there are none, `standIn` has a note that says so, and the worker's reports. */
export function transcriptOf(
  { pool, ctx }: CommandScope,
  { worker, outcomes }: WorkerRow,
): { entries: SessionEntry[]; standIn: Passage[] } {
  const entries = findTranscript(worker, [ctx.sessionManager, pool.ownTree]).rounds.flatMap((round) => round.entries);
  const note = passage("Its steps are not stored: it ran without the orchestrator, or elsewhere.", "muted");
  return {
    entries,
    standIn:
      entries.length > 0 ? [] : [...note, ...outcomes.flatMap((outcome) => passage(outcome?.report ?? "", "text"))],
  };
}
