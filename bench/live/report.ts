// The table of a live run.
import { type Attempt, SIDES } from "./attempt.ts";
import { type Charge, sumOf } from "./spending.ts";

const chargesOf = (attempts: Attempt[]): Charge[] => attempts.flatMap(({ charges }) => charges);

export const dollarsOf = (attempts: Attempt[]): number => sumOf(chargesOf(attempts), "cost");

/** Why no run can follow this one. Such a run did not get what the others got, so it is not compared. */
export function findCutOff({ ending, error, charges }: Attempt): string | undefined {
  if (ending === "cap") return "The cap was reached.";
  if (ending === "interrupted") return "Interrupted.";
  if (ending === "no prices") {
    const { model } = charges.find(({ cost }) => cost === 0) ?? {};
    return `${model} has no prices, so no cap can hold. Give it a "cost" in models.json, or pass --cap none.`;
  }
  return ending === "error" && charges.length === 0 ? `pi got no answer from the model: ${error}` : undefined;
}

function formatRow(cells: (string | number)[], note = ""): string {
  const [first, ...rest] = cells.map(String);
  return `${first?.padEnd(16)}${rest.map((cell) => cell.padStart(9)).join("")}  ${note}`.trimEnd();
}

function figuresOf(attempts: Attempt[]): (string | number)[] {
  const charges = chargesOf(attempts);
  const seconds = attempts.reduce((sum, one) => sum + one.seconds, 0);
  return [dollarsOf(attempts).toFixed(4), Math.round(seconds), charges.length, sumOf(charges, "tokens")];
}

export const HEADER = formatRow(["task", "side", "solved", "dollars", "seconds", "requests", "tokens"]);

function formatSolved({ isSolved, checks }: Attempt): string {
  if (checks.length > 1) return `${checks.filter(Boolean).length}/${checks.length}`;
  return isSolved ? "yes" : "no";
}

export function formatAttempt(attempt: Attempt): string {
  const { task, side, ending } = attempt;
  return formatRow([task, side, formatSolved(attempt), ...figuresOf([attempt])], ending);
}

/** Sums only the tasks that both sides ran without being cut off. */
export function formatTotals(attempts: Attempt[]): string {
  const whole = attempts.filter((attempt) => !findCutOff(attempt));
  const compared = whole.filter(({ task }) => whole.filter((other) => other.task === task).length === SIDES.length);
  const rows = SIDES.map((side) => {
    const own = compared.filter((attempt) => attempt.side === side);
    const solved = `${own.filter(({ isSolved }) => isSolved).length}/${own.length}`;
    const models = new Set(chargesOf(own).flatMap(({ model }) => model ?? []));
    return formatRow(["total", side, solved, ...figuresOf(own)], [...models].join(", "));
  });
  const leftOut = attempts.find((attempt) => !compared.includes(attempt));
  const note = leftOut ? ` The totals leave out ${leftOut.task} on both sides.` : "";
  return [...rows, "", `Spent in all: $${dollarsOf(attempts).toFixed(4)}.${note}`].join("\n");
}
