// Takes changes back out of the work tree, or makes them again, and keeps what others have done since.

import { resolve } from "node:path";
import type { FileLog } from "../branch/format.ts";
import { listFiles } from "../text/content.ts";
import { type Applied, carryOut, planChanges, refuse } from "./apply.ts";
import { isKept } from "./store.ts";
import { FILE_TEXT } from "./wording.ts";

interface Undone extends Applied {
  /** What was left alone, and why, for the user. */
  caveats: string[];
}

/** Reverts `logs` and then makes `again` once more, both oldest first, or throws the reason and changes nothing. */
export async function undoChanges(
  folder: string,
  logs: FileLog[],
  label: string,
  holderOf: (file: string) => string | undefined,
  again: FileLog[] = [],
): Promise<Undone> {
  const backwards = logs.flatMap(({ changes }) => changes).reverse();
  const all = [
    ...backwards.map((change) => ({ ...change, before: change.after, after: change.before })),
    ...again.flatMap(({ changes }) => changes),
  ];
  const unsure = all.filter(({ alsoRunning }) => alsoRunning?.length);
  const unkept = new Set(all.flatMap(({ path, before, after }) => (isKept(before) && isKept(after) ? [] : path)));
  const others = [...new Set(unsure.flatMap(({ alsoRunning }) => alsoRunning ?? []))];
  const gap = logs.find((log) => log.gap)?.gap;
  const caveats = [
    unsure.length > 0 &&
      `Left, as ${others.join(" or ")} may have changed them: ${listFiles(unsure.map(({ path }) => path).sort())}`,
    unkept.size > 0 && `Left, as their content was too large to keep, or unreadable: ${listFiles([...unkept].sort())}`,
    logs.some((log) => log.hasUnfollowed) && FILE_TEXT.unfollowed,
    gap && FILE_TEXT.gap(gap),
  ].flatMap((line) => line || []);

  const changes = all.filter(({ path, alsoRunning }) => !alsoRunning?.length && !unkept.has(path));
  if (changes.length === 0) throw new Error(["no change is known to be its own.", ...caveats].join(" "));
  const plan = await planChanges(folder, changes);

  const held = changes.flatMap(({ path }) => (holderOf(resolve(plan.cwd, path)) ? path : []));
  refuse(
    `${[...new Set(held.map((path) => holderOf(resolve(plan.cwd, path))))].join(" or ")} is running, and holds`,
    held,
  );
  refuse("those lines have changed since", [...plan.conflicts.keys()].reverse());
  const since = Math.min(...[...logs, ...again].map((log) => log.since ?? 0));
  return { ...carryOut(plan, label, since), caveats };
}
