// What /workers knows of each worker, and its row in the list.
import type { ExtensionCommandContext, ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Outcome, Start } from "../branch/format.ts";
import { higherKind, launchedIn, outcomeIn, startIn, undoneRounds } from "../branch/reader.ts";
import { BACKGROUND_TEXT } from "../config/wording.ts";
import type { Progress } from "../contract.ts";
import type { Crew } from "../worker/crew.ts";
import { progressOf } from "../worker/progress.ts";
import { count, dollars, plainLine } from "./text.ts";

/** Tells the trunk what the user did. `launched` is a round whose report the text promises. */
export type Tell = (ctx: ExtensionContext, text: string, launched?: Start) => void;

export interface Desk {
  crew: Crew;
  ctx: ExtensionCommandContext;
  tell: Tell;
}

export interface Row extends Pick<Start, "worker" | "kind" | "task"> {
  status: Progress["status"] | "killed" | "undone";
  model: string;
  /** Over all its rounds. */
  steps: number;
  cost: number;
  /** By round, from the first. One that has not ended, or is in another session, has none. */
  outcomes: (Outcome | undefined)[];
  /** How many rounds have been undone. */
  undone: number;
}

function gather(entries: SessionEntry[]): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const entry of entries) {
    const outcome = outcomeIn(entry);
    const seen = outcome ?? startIn(entry) ?? launchedIn(entry);
    if (!seen) continue;
    const { worker, kind, task, round = 1 } = seen;
    const blank = { status: "killed" as const, model: "", steps: 0, cost: 0, outcomes: [], undone: 0 };
    const row: Row = rows.get(worker) ?? { worker, kind, task, ...blank };
    row.kind = higherKind(row.kind, kind);
    while (row.outcomes.length < round) row.outcomes.push(undefined);
    // A report that stands in for a lost outcome has no model.
    if (outcome && (outcome.model || outcome.cause !== BACKGROUND_TEXT.interrupted)) row.outcomes[round - 1] = outcome;
    rows.set(worker, row);
  }
  return rows;
}

export function listWorkers({ crew, ctx }: Desk): Row[] {
  const entries = [...crew.ownTree.getEntries(), ...ctx.sessionManager.getEntries()];
  const undos = undoneRounds(entries);
  const rows = [...gather(entries).values()].map((row): Row => {
    const running = crew.running.get(row.worker);
    const live = running && progressOf(running);
    const rounds = [...row.outcomes, live].flatMap((round) => round ?? []);
    const undone = undos.get(row.worker) ?? 0;
    return {
      ...row,
      undone,
      status: live?.status ?? (undone >= row.outcomes.length ? "undone" : (row.outcomes.at(-1)?.status ?? "killed")),
      model: rounds.findLast(({ model }) => model)?.model ?? "",
      steps: rounds.reduce((sum, { steps }) => sum + steps, 0),
      cost: rounds.reduce((sum, { cost }) => sum + cost, 0),
    };
  });
  return rows.sort((a, b) => Number(a.worker.slice(1)) - Number(b.worker.slice(1)));
}

export function rowText({ worker, kind, status, cost, task }: Row): string {
  const bill = status === "killed" ? "?" : dollars(cost);
  return `${worker.padEnd(4)} ${kind.padEnd(5)} ${status.padEnd(7)} ${bill.padStart(7)}  ${plainLine(task)}`;
}

export function factsOf({ status, model, steps, outcomes }: Row): string {
  if (status === "killed") return "Its session ended before it did.";
  const files = [...new Set(outcomes.flatMap((outcome) => outcome?.files ?? []))];
  const rounds = outcomes.length > 1 && count(outcomes.length, "round");
  const facts = [model, count(steps, "step"), rounds, outcomes.at(-1)?.cause, files.join(", ")];
  return plainLine(facts.filter(Boolean).join(" · "));
}
