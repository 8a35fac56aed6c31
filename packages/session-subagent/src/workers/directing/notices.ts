// What the user has told or answered a worker, for a round that would not inherit it.

import { STANDING } from "../../store/history.ts";
import { noticeIn } from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import type { Round } from "../state.ts";

/**
 * A round inherits the trunk's stored path. That lacks the notices which still wait, `untold`, and for a worker's worker
 * also those that were stored after its parent began. Empty if there are none.
 */
export function retellNotices({ start, origin, trunk }: Round, untold: string[]): string {
  if (start.mode === "fresh" && !start.takesOver) return "";
  const branch = trunk.sessionManager.getBranch();
  const stored = branch
    .slice(branch.findIndex(({ id }) => id === origin.path.at(-1)?.id) + 1 || branch.length)
    .flatMap((entry) => (entry.type === "custom_message" && noticeIn(entry) ? textOf(entry.content) : []));
  const notices = [...stored, ...untold];
  return notices.length > 0 ? ["# What the user has just said and done", STANDING, ...notices].join("\n") : "";
}
