// Tells workers that run side by side of each other, so that the trunk need not say it in every task.

import { lineage } from "../../files/tracking.ts";
import { oneLine } from "../../text/content.ts";
import type { Round } from "../state.ts";

const LISTED_WORKERS = 10;
const TASK_LENGTH = 160;

/** The worktree that a round works in. Undefined for the user's own folder. */
const worktreeOf = ({ start, parent }: Round): string | undefined =>
  start.worktree ?? (start.isGuest && parent ? worktreeOf(parent) : undefined);

/** A worker waits for those that it spawns, so they do not run beside it. */
const isBeside = (one: Round, other: Round): boolean =>
  ![...lineage(one)].includes(other) && ![...lineage(other)].includes(one);

/** For each round, those beside it that it has been told of. */
const introduced = new WeakMap<Round, WeakSet<Round>>();

/** Describes the workers that `round` has not been told of yet, and notes that it now has. Empty if there are none. */
export function introduceCompany(round: Round, running: Iterable<Round>): string {
  const known = introduced.get(round) ?? new WeakSet();
  introduced.set(round, known);
  const newcomers = [...running].filter(
    (other) => isBeside(round, other) && !other.signal.aborted && !known.has(other),
  );
  if (newcomers.length === 0) return "";
  for (const other of newcomers) known.add(other);

  const sharesFiles = (other: Round): boolean => worktreeOf(other) === worktreeOf(round);
  const lines = newcomers.slice(0, LISTED_WORKERS).map((other) => {
    const { worker, kind, task } = other.start;
    return `- ${worker} (${sharesFiles(other) ? kind : "in another folder"}): ${oneLine(task, TASK_LENGTH)}`;
  });
  if (newcomers.length > lines.length) lines.push(`- and ${newcomers.length - lines.length} more`);
  const hasWriter = newcomers.some((other) => other.start.kind !== "read" && sharesFiles(other));
  const advice =
    round.start.kind === "read"
      ? "Files may show their half-done work."
      : "You share the folder. You may change the same files, with `edit`. Never revert, stash or commit their changes. Test runs may show their half-done work, so test your own part.";
  return [
    "# Other workers have these tasks, beside you. Leave those to them",
    ...lines,
    ...(hasWriter ? [advice] : []),
  ].join("\n");
}
