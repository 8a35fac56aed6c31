// What a worker is told of other workers.
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Outcome } from "../branch/format.ts";
import { handedOffBy, outcomesIn } from "../branch/reader.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { conclusionOf, footerOf, listFiles } from "./report.ts";

const RECENT_WORKERS = 3;

function lineOn(outcome: Outcome, isQuoted: boolean): string {
  const { worker, kind, status, files } = outcome;
  const changed = files.length > 0 ? ` Changed: ${listFiles(files)}` : "";
  return `- ${worker} (${kind}, ${status})${isQuoted ? "." : `: ${conclusionOf(outcome)}`}${changed}`;
}

function reportOn(worker: string, outcome: Outcome | undefined): string {
  return `${BRIEF_TEXT.reportOf(worker)}\n${outcome ? `${outcome.report}\n\n${footerOf(outcome)}` : BRIEF_TEXT.noReport}`;
}

/** A line on the last few workers of `path`, then the whole report of each in `entries` that the task names. */
export function writeBriefing(task: string, path: SessionEntry[], entries: SessionEntry[], reader?: string): string {
  const known = outcomesIn(entries);
  known.delete(reader ?? "");
  const earlier = [...outcomesIn(path).values()].flatMap((outcome) =>
    outcome && outcome.worker !== reader ? outcome : [],
  );
  // An answer is quoted with the conversation.
  const answered = path.flatMap((entry) => (entry.type === "message" && handedOffBy(entry.message)) || []);
  const named = [...new Set(task.toLowerCase().match(/\bw\d+\b/g))].filter((worker) => known.has(worker));
  const recent = earlier.slice(-RECENT_WORKERS).filter(({ worker }) => !named.includes(worker));
  return [
    ...(recent.length > 0
      ? [
          [
            BRIEF_TEXT.recentWorkers,
            ...recent.map((one) => lineOn(one, one.final === true && answered.includes(one.worker))),
          ].join("\n"),
        ]
      : []),
    ...named.map((worker) => reportOn(worker, known.get(worker))),
  ].join("\n\n");
}
