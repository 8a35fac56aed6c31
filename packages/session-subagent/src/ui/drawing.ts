// Building blocks for all that we draw. A line wider than the terminal crashes pi, so draw through `rows`, which cuts it.
import { keyText, type Theme } from "@mariozechner/pi-coding-agent";
import { type Component, truncateToWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import type { Progress } from "../contract.ts";
import type { PlanStep } from "../store/notebook.ts";
import { count, dollars, duration, plain, shortModelName } from "../text/terminal.ts";

export type Color = Parameters<Theme["fg"]>[0];

const MARKS: Record<Progress["status"] | PlanStep["status"], [string, Color]> = {
  queued: ["○", "dim"],
  pending: ["○", "dim"],
  running: ["●", "accent"],
  in_progress: ["●", "accent"],
  done: ["✓", "success"],
  partial: ["◐", "warning"],
  stopped: ["■", "warning"],
  failed: ["✗", "error"],
};

/** Cuts a line to `width`. pi's own cut resets every style, which would leave the rest of the line with no background. */
export const clip = (line: string, width: number): string =>
  truncateToWidth(line, width, "…").replaceAll("\x1b[0m", "\x1b[39;22m");

/** pi draws every component on each frame, so the lines are kept for as long as the width holds. */
export function rows(draw: (width: number) => string[]): Component {
  let drawn: { width: number; lines: string[] } | undefined;
  return {
    render(width) {
      if (drawn?.width !== width) drawn = { width, lines: draw(width).map((line) => clip(line, width)) };
      return drawn.lines;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}

export const wrap = (lines: string[], width: number): string[] =>
  lines.flatMap((line) => wrapTextWithAnsi(line, Math.max(width, 2)));

export const paint = (text: string, color: Color, theme: Theme): string[] =>
  plain(text)
    .split("\n")
    .map((line) => theme.fg(color, line));

export const expandHint = (what: string, theme: Theme): string =>
  theme.fg("dim", `${keyText("app.tools.expand")} for ${what}`);

/** All the lines, wrapped, or only the first few. */
export function fold(lines: string[], limit: number, isExpanded: boolean, theme: Theme): Component {
  if (isExpanded) return rows((width) => wrap(lines, width));
  const rest = lines.length - limit;
  return rows(() => (rest > 1 ? [...lines.slice(0, limit), expandHint(`${rest} more lines`, theme)] : lines));
}

export function mark(status: keyof typeof MARKS, theme: Theme): string {
  const [sign, color] = MARKS[status] ?? MARKS.pending;
  return theme.fg(color, sign);
}

export const drawStep = ({ status, text }: PlanStep, index: number, theme: Theme): string =>
  `${mark(status, theme)} ${theme.fg(status === "done" ? "dim" : "toolOutput", `${index + 1}. ${text}`)}`;

/** The outcome of a worker that was killed has no `seconds`. */
export function factsOf({
  model,
  steps,
  seconds,
  cost,
}: Pick<Progress, "model" | "steps" | "cost"> & { seconds?: number }) {
  const name = shortModelName(model);
  const time = seconds === undefined ? "" : duration(seconds);
  return [count(steps, "step"), time, dollars(cost), name].filter(Boolean).join(" · ");
}

/** Colours a unified diff, and whatever stands around it. */
export function paintPatch(patch: string, theme: Theme): string[] {
  let isInHunk = false;
  return plain(patch.trimEnd())
    .split("\n")
    .flatMap((line) => {
      isInHunk = line.startsWith("@@") || (isInHunk && /^([ +\\-]|$)/.test(line));
      const file = /^diff --git (?:a\/(.+) b\/\1$|(.*))/.exec(line);
      if (file) return theme.bold(theme.fg("accent", file[1] ?? file[2] ?? ""));
      // They repeat the file's name, or give ids that tell a person nothing.
      if (!isInHunk && /^(index \w+\.\.|(---|\+\+\+) )/.test(line)) return [];
      if (line.startsWith("+")) return theme.fg("toolDiffAdded", line);
      if (line.startsWith("-")) return theme.fg("toolDiffRemoved", line);
      return theme.fg(line.startsWith("@@") ? "dim" : "toolDiffContext", line);
    });
}
