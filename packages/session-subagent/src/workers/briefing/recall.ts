// The conversation that a worker gets before its task, and what it is told again after its own history is compacted.

import type { Message } from "@mariozechner/pi-ai";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../../config/schemas.ts";
import { handOverSkills } from "../../context/skills.ts";
import type { Recalled } from "../../context/stage.ts";
import type { ModelChoice } from "../../contract.ts";
import { CONVERSATION, headedTask } from "../../store/history.ts";
import { startIn } from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import { estimateTokens } from "../../text/tokens.ts";
import type { Round } from "../state.ts";
import { withRole } from "./briefing.ts";
import { boundsFor, CUT_TO_FIT, inherit, retell, roomIn, warnOnce, withOrWithoutSaving } from "./inherit.ts";
import { readOrigin } from "./origin.ts";

/**
 * The messages that come before a worker's first task. They are built again for each model, since its context window
 * sets their size.
 */
export function inheritFor(
  { start, trunk, worker, activity }: Round,
  { model }: ModelChoice,
  settings: ContextSettings,
): Message[] {
  const { history, invoked, task, sentFrom } = worker.origin;
  const bounds = boundsFor(settings, trunk, roomIn(trunk, model));
  const { skills, rest, room } = handOverSkills(history, start.mode === "fresh" ? [] : invoked, task, bounds.room);
  const onCut = start.round ? undefined : () => warnOnce(trunk, start.worker, activity.notes, CUT_TO_FIT);
  const within = { ...bounds, room: Math.max(0, room - estimateTokens(task)), onCut };
  const briefing: Message[] = start.briefing ? [{ role: "user", content: start.briefing, timestamp: 0 }] : [];
  return [...skills, ...inherit(rest, start.mode, task, within, sentFrom), ...briefing];
}

/**
 * The task and the conversation of the round that was running at `time`, or of this one. A summary by pi gets them
 * added at every request, and a later round must add the same text, or it would lose the cache.
 */
export function recall(round: Round, settings: ContextSettings, ctx: ExtensionContext, time?: string): Recalled {
  const tasks = [...round.worker.past, ...round.branch.entries].filter(startIn);
  const opening = tasks.findLast(({ timestamp }) => !time || timestamp <= time);
  const { worker, task, role, mode, preface } = (opening && startIn(opening)) ?? round.start;
  const asOpened = (entries: SessionEntry[]): SessionEntry[] =>
    mode === "fresh" ? [] : entries.filter(({ timestamp }) => !opening || timestamp <= opening.timestamp);
  const { history, invoked } = readOrigin(task, asOpened(round.origin.path), asOpened(round.origin.above));
  const bounds = boundsFor(settings, round.trunk, roomIn(round.trunk, ctx.model));
  const { rest } = handOverSkills(history, invoked, task, Number.POSITIVE_INFINITY);
  return {
    task: [preface, withRole(headedTask(worker, task), role)].filter(Boolean).join("\n\n"),
    skills: invoked.filter(({ block }) => !task.includes(block)),
    conversation(extra) {
      const blocks = withOrWithoutSaving({ ...bounds, extra }, (within) => retell(rest, task, within));
      return blocks.length > 0 ? `${CONVERSATION}\n${textOf(blocks)}` : "";
    },
  };
}
