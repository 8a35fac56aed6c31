// What the user has told or answered a worker, for a round that would not inherit it.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { ENTRY } from "../../store/format.ts";
import { STANDING, STEERING } from "../../store/history.ts";
import { textOf } from "../../text/content.ts";
import type { Round } from "../state.ts";

const textsOf = (entries: SessionEntry[], customType: string): string[] =>
  entries.flatMap((one) => (one.type === "custom_message" && one.customType === customType ? textOf(one.content) : []));

/**
 * A round inherits the trunk's stored path. That lacks the notices which still wait, `untold`, and for a worker's worker
 * also those that were stored after its parent began. Empty if there are none.
 */
export function retellNotices({ start, origin, trunk, parent }: Round, untold: string[]): string {
  if (start.mode === "fresh" && !start.takesOver) return "";
  const branch = trunk.sessionManager.getBranch();
  const inherited = branch.findIndex(({ id }) => id === origin.path.at(-1)?.id);
  const stored = inherited < 0 ? [] : textsOf(branch.slice(inherited + 1), ENTRY.notice);
  // A worker that takes over does not get its parent's transcript. In the foreground, pi's queue brings it the corrections.
  const read = start.takesOver && parent?.isBackground ? textsOf(parent.branch.entries, ENTRY.message) : [];
  const news = [...read.filter((text) => text.startsWith(STEERING)), ...stored, ...untold];
  return news.length > 0 ? ["# What the user has just said and done", STANDING, ...news].join("\n") : "";
}
