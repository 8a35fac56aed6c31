// The message that opens a round: what other workers did, what this one has missed, and its task.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { handOverSkills } from "../../context/skills.ts";
import type { Prompt } from "../../host/session.ts";
import type { Outcome, Start } from "../../store/format.ts";
import { findRequest, headedTask, messagesOn, STANDING, skillsIn } from "../../store/history.ts";
import { handedOffBy, outcomeIn, outcomesIn, roundOf, roundsIn, undoneIn } from "../../store/reader.ts";
import { listFiles, oneLine, textOf } from "../../text/content.ts";
import { estimateTokens } from "../../text/tokens.ts";
import { WHILE_PLANNING } from "../directing/plan.ts";
import { footerOf } from "../footer.ts";
import { conclusionOf } from "../report.ts";
import type { LastRound, Worker } from "../worker.ts";
import { retell } from "./inherit.ts";
import type { Origin } from "./origin.ts";
import { type Bounds, cutText } from "./quotes.ts";

const RECENT_WORKERS = 3;
const TASK_LENGTH = 80;

/**
 * One line on a worker. `rounds` are those of all workers on this path. With `isQuoted`, the reader already has its
 * report, so the conclusion is left out.
 */
function describeWorker(last: Outcome, isQuoted: boolean, rounds: Outcome[], undone: Map<string, unknown>): string {
  const { worker, kind, status } = last;
  function changed(isUndone: boolean): string {
    const own = rounds.filter((round) => round.worker === worker && undone.has(roundOf(round)) === isUndone);
    const files = [...new Set(own.flatMap((round) => round.files))];
    return files.length > 0 ? ` Changed: ${listFiles(files)}${isUndone ? " (since undone by the user)" : ""}` : "";
  }
  const changes = [changed(false), changed(true)].filter(Boolean).join(".");
  return `- ${worker} (${kind}, ${status})${isQuoted ? "." : `: ${conclusionOf(last)}`}${changes}`;
}

function quoteReport(worker: string, outcome: Outcome | undefined): string {
  const report = outcome
    ? `${outcome.report}\n\n${footerOf(outcome)}`
    : "None: it is still running, or was interrupted.";
  return `# Report of ${worker}\n${report}`;
}

/**
 * A read worker's report to the trunk is research for the next task. If the task is the user's own words, it cannot
 * name those workers, so this finds them, from the user's last two requests.
 */
function findResearchers(task: string, path: SessionEntry[]): string[] {
  if (findRequest(messagesOn(path))?.text !== task) return [];
  const prompts = path.flatMap((entry, at) => (entry.type === "message" && entry.message.role === "user" ? at : []));
  return path.slice(prompts.at(-2)).flatMap((entry) => {
    const outcome = outcomeIn(entry);
    return outcome?.kind === "read" && !outcome.final ? outcome.worker : [];
  });
}

/**
 * A line on each of the last few workers on `path`, then the whole report of each worker that the task names or builds
 * on. `reader` is left out.
 */
export function writeBriefing(task: string, path: SessionEntry[], entries: SessionEntry[], reader?: string): string {
  const known = outcomesIn(entries);
  known.delete(reader ?? "");
  const earlier = [...outcomesIn(path).values()].flatMap((outcome) =>
    outcome && outcome.worker !== reader ? outcome : [],
  );
  // A report that was handed off is already in the quoted conversation.
  const answered = path.flatMap((entry) => (entry.type === "message" && handedOffBy(entry.message)) || []);
  const undone = undoneIn(entries);
  const wanted = [
    ...(task.toLowerCase().match(/\bw\d+\b/g) ?? []),
    ...findResearchers(task, path).slice(-RECENT_WORKERS),
  ];
  const named = [...new Set(wanted)].filter((worker) => known.has(worker));
  const recent = earlier.slice(-RECENT_WORKERS).filter(({ worker }) => !named.includes(worker));
  const rounds = path.flatMap((entry) => outcomeIn(entry) ?? []);
  const lines = recent.map((one) =>
    describeWorker(one, one.final === true && answered.includes(one.worker), rounds, undone),
  );
  return [
    ...(lines.length > 0 ? [["# Recent workers", ...lines].join("\n")] : []),
    ...named.map((worker) => quoteReport(worker, known.get(worker))),
  ].join("\n\n");
}

function messagesIn(entry: SessionEntry): AgentMessage[] {
  if (entry.type === "custom_message") return [{ ...entry, role: "custom", timestamp: 0 }];
  if (entry.type === "branch_summary") return [{ ...entry, role: "branchSummary", timestamp: 0 }];
  return entry.type === "message" ? [entry.message] : [];
}

/** Tells a worker that the user has undone its changes. It is said once, in the first round after the undo. */
function describeUndone(last: Start, entries: SessionEntry[]): string {
  const undone = undoneIn(entries);
  if (!undone.has(roundOf(last))) return "";
  const rounds = roundsIn(entries, last.worker).filter((round) =>
    round.entries.some((entry) => outcomeIn(entry)?.files.length),
  );
  const taken = rounds.filter(({ start }) => undone.has(roundOf(start)));
  return taken.length === rounds.length
    ? "The user has undone your changes to files."
    : `The user has undone your changes to files for: ${taken.map(({ start }) => oneLine(start.task, TASK_LENGTH)).join("; ")}`;
}

/** What the user, the trunk and other workers have said and done since the worker's last task. */
function catchUp({ start, timestamp, known }: LastRound, { origin, entries, bounds }: Opening): Prompt {
  const { task, path, above } = origin;
  // An entry has the time at which it was stored. A follow-up's message has the earlier one at which it was typed.
  // After a move with /tree, the path may also hold older messages of the user's that the worker never got.
  const isNew = (entry: SessionEntry): boolean =>
    !known.has(entry.id) &&
    (entry.timestamp > timestamp || (entry.type === "message" && entry.message.role === "user"));
  const since = start.mode === "fresh" ? [] : [...path, ...above].filter(isNew);
  const isOwn = (message: AgentMessage): boolean => handedOffBy(message)?.join() === start.worker;
  // The worker knows its own answer, so that is emptied. The message stays, since it marks the end of an exchange.
  const history = since.flatMap(messagesIn).map((message) => (isOwn(message) ? { ...message, content: [] } : message));
  const { skills, rest, room } = handOverSkills(history, skillsIn(history), task, bounds.room);
  const blocks = retell(rest, task, { ...bounds, room });
  const parts = [
    describeUndone(start, entries),
    ...skills.map(({ content }) => textOf(content)),
    blocks.length > 0 && `# The conversation since your last task\n${STANDING}\n${textOf(blocks)}`,
    writeBriefing(task, since, entries, start.worker),
  ];
  return { text: parts.filter(Boolean).join("\n\n"), images: blocks.filter((block) => block.type === "image") };
}

/**
 * The rules that can differ from round to round. They go with the task, so that the system prompt stays cached.
 * `before` is the worker's last round.
 */
function describeTerms(start: Start, before: Start | undefined, cwd: string): string {
  const terms = [
    before?.isGuest && !start.isGuest && !start.worktree && describeMoveOut(cwd),
    start.kind === "read" &&
      (start.isShared || before) &&
      "This task is read only: run only what reads, tests too, and never edit, write, move, delete, install or change git's state.",
    start.kind !== "read" &&
      before &&
      (before.kind === "read" ? "This task is not read only: you may change files." : "You may change files."),
    start.final
      ? "Your report goes to the user: answer briefly."
      : before?.final && "This report is for the main session.",
  ];
  return terms.filter(Boolean).join(" ");
}

export const withRole = (task: string, role: Start["role"]): string =>
  role?.instructions ? `# Your role: ${role.name}\n${role.instructions}\n\n${task}` : task;

/** A task is cut only if it does not fit the worker's context window. */
function fitTask(text: string, { room, save, onCut }: Bounds): string {
  const fitted = cutText(text, room, save);
  if (fitted !== text) onCut?.();
  return fitted;
}

interface Opening {
  attachment?: string;
  /** The command that will judge its changes. */
  check?: string;
  origin: Origin;
  cwd: string;
  /** All that the session has stored, on any path. */
  entries: SessionEntry[];
  bounds: Bounds;
}

export function writePrompt({ last }: Worker, start: Start, opening: Opening): Prompt {
  const { origin, cwd, bounds } = opening;
  const request = findRequest(origin.history);
  const task = fitTask([start.task, opening.attachment].filter(Boolean).join("\n\n"), bounds);
  const room = bounds.room - estimateTokens(task);
  const news = last && catchUp(last, { ...opening, bounds: { ...bounds, room } });
  const parts = [
    news?.text,
    describeTerms(start, last?.start, cwd),
    start.isPlanned && WHILE_PLANNING,
    opening.check &&
      `This check runs when you report. The user sees its result, and a failure comes back to you, so you need not run it or tests that it covers: ${opening.check}`,
    withRole(headedTask(start.worker, task), last ? undefined : start.role),
  ];
  return {
    text: parts.filter(Boolean).join("\n\n"),
    images: [...(news?.images ?? []), ...(request?.text === start.task ? request.images : [])],
  };
}

/** For a worker that last ran in an isolated clone, and now works outside it. */
export function describeMoveOut(cwd: string): string {
  return `The worktree that you were in is no longer yours. You now work in ${cwd}.`;
}
