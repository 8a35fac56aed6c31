// What a worker is told of other workers.
import type { Outcome } from "../branch/format.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { conclusionOf, footerOf, isAnswer, listFiles } from "./report.ts";

const RECENT_WORKERS = 3;

function lineOn(outcome: Outcome): string {
  const { worker, kind, status, files } = outcome;
  const changed = files.length > 0 ? ` Changed: ${listFiles(files)}` : "";
  // An answer is quoted with the conversation.
  return `- ${worker} (${kind}, ${status})${isAnswer(outcome) ? "." : `: ${conclusionOf(outcome)}`}${changed}`;
}

function reportOn(worker: string, outcome: Outcome | undefined): string {
  return `${BRIEF_TEXT.reportOf(worker)}\n${outcome ? `${outcome.report}\n\n${footerOf(outcome)}` : BRIEF_TEXT.noReport}`;
}

/** A line on the last few of `earlier`, then the whole report of each of `known` that the task names. */
export function writeBriefing(task: string, earlier: Outcome[], known: Map<string, Outcome | undefined>): string {
  const named = [...new Set(task.toLowerCase().match(/\bw\d+\b/g))].filter((worker) => known.has(worker));
  const recent = earlier.slice(-RECENT_WORKERS).filter(({ worker }) => !named.includes(worker));
  return [
    ...(recent.length > 0 ? [[BRIEF_TEXT.recentWorkers, ...recent.map(lineOn)].join("\n")] : []),
    ...named.map((worker) => reportOn(worker, known.get(worker))),
  ].join("\n\n");
}
