// The steps in a spawn's row: the worker's own, and those of each stronger worker that took its task over.

import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { Box, type Component } from "@mariozechner/pi-tui";
import { ENTRY } from "../store/format.ts";
import { checkRunIn, outcomeIn, roundOf, roundsIn, startIn } from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import { plainLine, shortModelName } from "../text/terminal.ts";
import type { Round } from "../workers/state.ts";
import { fold, paint, rows } from "./drawing.ts";
import type { Steps, StepsLook } from "./steps.ts";

export const FOLDED_LINES = 4;

/** One worker's part in a task. */
export interface Rung {
  entries: SessionEntry[];
  running?: Round;
}

/** A spawn's row has no box of its own, since each step has one. */
export function inset(component: Component): Component {
  const box = new Box(1, 0);
  box.addChild(component);
  return box;
}

const isFailedCheck = (entry?: SessionEntry): boolean => entry !== undefined && checkRunIn(entry)?.status === "failed";
const isMessage = (entry: SessionEntry): boolean =>
  entry.type === "custom_message" && entry.customType === ENTRY.message;
const isReport = (entry: SessionEntry): boolean =>
  entry.type === "message" && entry.message.role === "assistant" && entry.message.stopReason === "stop";

/** `first`, and the rounds that took over from it. `readSession` is slow, so it is called only after a failed check. */
export function findRungs(first: Rung, running: ReadonlyMap<string, Round>, readSession: () => SessionEntry[]): Rung[] {
  const start = first.entries[0] && startIn(first.entries[0]);
  if (!start || !isFailedCheck(first.entries.findLast(checkRunIn))) return [first];
  const session = readSession();
  const next = session.map(startIn).find((one) => one?.takesOver === roundOf(start));
  if (!next) return [first];
  const round = running.get(next.worker);
  const own = round?.start.round ? undefined : round;
  const entries = own?.branch.entries ?? roundsIn(session, next.worker)[0]?.entries ?? [];
  return [first, ...findRungs({ entries, running: own }, running, readSession)];
}

/** `hasReport` says that the last report is drawn elsewhere: below the steps, or as the answer. */
export function drawRungs(
  steps: Steps,
  rungs: Rung[],
  hasReport: boolean,
  look: Omit<StepsLook, "drawOther">,
): Component[] {
  const { theme, isExpanded } = look;
  const lastReport = hasReport ? rungs.flatMap(({ entries }) => entries).findLast(isReport) : undefined;
  const heading = (text: string): Component => inset(rows(() => ["", theme.fg("warning", text)]));

  return rungs.flatMap(({ entries, running }) => {
    const start = entries[0] && startIn(entries[0]);
    const model = running?.activity.model ?? entries.map(outcomeIn).at(-1)?.model;
    const lastCheck = running?.live.check ? entries.length : entries.findLastIndex(checkRunIn);
    // Until the check has passed, a report is only a claim, and must not look like the answer.
    const claims = new Set(entries.filter((entry, at) => at < lastCheck && isReport(entry)));

    function drawOther(entry: SessionEntry): Component | undefined {
      if (entry === lastReport) return undefined;
      if (entry.type === "message" && entry.message.role === "assistant") {
        const text = textOf(entry.message.content);
        const claim = `${start?.worker} said, before the check: ${isExpanded ? text : plainLine(text)}`;
        return inset(fold(["", ...paint(claim, "dim", theme)], FOLDED_LINES, isExpanded, theme));
      }
      if (entry.type !== "custom_message" || !isMessage(entry)) return undefined;
      const before = entries.slice(0, entries.indexOf(entry)).findLast((one) => isMessage(one) || checkRunIn(one));
      // The message that asks for another try quotes the check's output, which is drawn just above it.
      if (isFailedCheck(before)) return heading(`↻ The check failed, so ${start?.worker} tries again`);
      return inset(fold(["", ...paint(textOf(entry.content), "muted", theme)], FOLDED_LINES, isExpanded, theme));
    }

    const on = model ? ` on ${shortModelName(model)}` : "";
    const isOther = (entry: SessionEntry): boolean => entry === lastReport || claims.has(entry);
    return [
      ...(start?.takesOver ? [heading(`↑ The check still fails, so ${start.worker} takes over${on}`)] : []),
      ...steps.draw(entries, running?.live, { ...look, drawOther, isOther }),
    ];
  });
}
