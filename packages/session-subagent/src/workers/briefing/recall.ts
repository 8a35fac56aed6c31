// What a worker is told again after its own history has been compacted.

import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import { handOverSkills } from "../../context/skills.ts";
import type { Recalled } from "../../context/stage.ts";
import { CONVERSATION } from "../../store/history.ts";
import { startIn } from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import type { Shared } from "../mode.ts";
import type { Round } from "../state.ts";
import { BRIEF_TEXT } from "../wording.ts";
import { boundsFor, retell, roomIn, withOrWithoutSaving } from "./inherit.ts";
import { readOrigin } from "./origin.ts";

/**
 * The task and the conversation of the round that was running at `time`, or of this one. A summary by pi gets them
 * added at every request, and a later round must add the same text, or it would lose the cache.
 */
export function recall(shared: Shared, round: Round, ctx: ExtensionContext, time?: string): Recalled {
  const tasks = [...round.worker.past, ...round.branch.entries].filter(startIn);
  const opening = tasks.findLast(({ timestamp }) => !time || timestamp <= time);
  const { worker, task, role, mode, company } = (opening && startIn(opening)) ?? round.start;
  const asOpened = (entries: SessionEntry[]): SessionEntry[] =>
    mode === "fresh" ? [] : entries.filter(({ timestamp }) => !opening || timestamp <= opening.timestamp);
  const { history, invoked } = readOrigin(task, asOpened(round.origin.path), asOpened(round.origin.above));
  const bounds = boundsFor(shared, round.trunk, roomIn(round.trunk, ctx.model));
  const { rest } = handOverSkills(history, invoked, task, Number.POSITIVE_INFINITY);
  return {
    task: [company, BRIEF_TEXT.role(BRIEF_TEXT.task(worker, task), role)].filter(Boolean).join("\n\n"),
    skills: invoked.filter(({ block }) => !task.includes(block)),
    conversation(extra) {
      const blocks = withOrWithoutSaving({ ...bounds, extra }, (within) => retell(rest, task, within));
      return blocks.length > 0 ? `${CONVERSATION}\n${textOf(blocks)}` : "";
    },
  };
}
