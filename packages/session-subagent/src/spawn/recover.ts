// Finds out what became of a background worker whose report never reached the trunk.
import { existsSync } from "node:fs";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Outcome, Start } from "../branch/format.ts";
import { outcomeIn, roundOf } from "../branch/reader.ts";
import { findTranscript } from "../branch/transcript.ts";
import { BACKGROUND_TEXT, ISOLATION_TEXT } from "../config/wording.ts";
import { worktreeFolder } from "../worker/isolation/worktree.ts";

function interrupted({ version, worker, kind, task, round, worktree }: Start): Outcome {
  const folder = worktree && worktreeFolder(worktree);
  const notes = [BACKGROUND_TEXT.unknown, ...(folder && existsSync(folder) ? [ISOLATION_TEXT.inFolder(folder)] : [])];
  const nothing = { report: "", model: "", steps: 0, cost: 0, files: [], denied: [] };
  const cause = BACKGROUND_TEXT.interrupted;
  return { version, worker, kind, task, round, status: "stopped", cause, notes, ...nothing };
}

/** After `/fork`, its branch ends in the parent's file. After a kill, it has no end. */
export function recoverOutcome(start: Start, tree: ExtensionContext["sessionManager"]): Outcome {
  const { rounds } = findTranscript(start.worker, [tree]);
  const end = rounds.find((round) => roundOf(round.start) === roundOf(start))?.entries.at(-1);
  return (end && outcomeIn(end)) ?? interrupted(start);
}
