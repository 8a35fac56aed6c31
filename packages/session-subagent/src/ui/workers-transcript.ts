// A worker's transcript, as passages for a person to read.
import type { SessionEntry, ThemeColor } from "@mariozechner/pi-coding-agent";
import { outcomeIn, startIn } from "../branch/reader.ts";
import { findTranscript } from "../branch/transcript.ts";
import { textOf } from "../history/content.ts";
import { plain } from "./text.ts";
import type { Desk, Row } from "./workers-list.ts";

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

function read(entry: SessionEntry): Passage[] {
  const start = startIn(entry);
  if (start) return passage(`${start.round ? "Resumed" : "Task"}: ${start.task}`, "accent");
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

/** The same entry gives the same passages, so the screen wraps each only once. */
const known = new WeakMap<SessionEntry, Passage[]>();

export function transcriptOf({ crew, ctx }: Desk, { worker, outcomes }: Row): Passage[] {
  const { rounds } = findTranscript(worker, [ctx.sessionManager, crew.ownTree]);
  if (rounds.length === 0) {
    const reports = outcomes.flatMap((outcome) => passage(outcome?.report ?? "", "text"));
    return [
      ...passage("Its steps are not stored: it ran without the orchestrator, or elsewhere.", "muted"),
      ...reports,
    ];
  }
  return rounds
    .flatMap(({ entries }) => entries)
    .flatMap((entry) => {
      const passages = known.get(entry) ?? read(entry);
      known.set(entry, passages);
      return passages;
    });
}
