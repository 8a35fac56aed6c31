// /diff: printed where there is no terminal, and otherwise on a screen that scrolls.

import type { Theme } from "@mariozechner/pi-coding-agent";
import { type Component, type KeyId, matchesKey, type TUI } from "@mariozechner/pi-tui";
import { diffOfSession } from "../files/session-diff.ts";
import { answer, host, notify } from "../host/current.ts";
import { count, plain } from "../text/terminal.ts";
import { runningLogs } from "../workers/directing/review.ts";
import { clip, paintPatch, wrap } from "./drawing.ts";
import type { CommandScope } from "./workers-list.ts";

/** For the frame, the line of keys, and pi's own status lines. */
const OTHER_ROWS = 8;
const KEYS = "↑↓ scroll · ←→ page · n/p file · esc close";

function createViewer(patch: string, tui: TUI, theme: Theme, close: () => void): Component {
  const files = patch.split(/^(?=diff --git )/m);
  let laidOut = { width: 0, lines: [] as string[], starts: [] as number[] };
  let [top, height] = [0, 0];

  function layOut(width: number): typeof laidOut {
    const parts = files.map((file) => wrap(paintPatch(file, theme), width));
    let next = 0;
    const starts = parts.map(({ length }) => {
      next += length;
      return next - length;
    });
    return { width, lines: parts.flat(), starts };
  }

  return {
    render(width) {
      if (width !== laidOut.width) laidOut = layOut(width);
      const { lines } = laidOut;
      height = Math.max(3, tui.terminal.rows - OTHER_ROWS);
      top = Math.max(0, Math.min(top, lines.length - height));
      const shown = lines.slice(top, top + height);
      const rule = theme.fg("border", "─".repeat(width));
      const place = `${top + 1}-${top + shown.length}/${lines.length} · ${count(files.length, "file")} · ${KEYS}`;
      return [rule, ...shown, theme.fg("dim", place), rule].map((line) => clip(line, width));
    },
    handleInput(data) {
      const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
      if (is("escape", "q", "ctrl+c")) close();
      else if (is("up", "k")) top--;
      else if (is("down", "j")) top++;
      else if (is("left", "pageUp")) top -= height;
      else if (is("right", "pageDown", "space")) top += height;
      else if (is("g", "home")) top = 0;
      else if (is("e", "end")) top = laidOut.lines.length;
      else if (is("n")) top = laidOut.starts.find((start) => start > top) ?? top;
      else if (is("p")) top = laidOut.starts.findLast((start) => start < top) ?? 0;
      tui.requestRender();
    },
    invalidate() {},
  };
}

export async function showDiff({ pool, ctx }: CommandScope, args: string): Promise<void> {
  const isLast = args.toLowerCase() === "last";
  if (args && !isLast) return notify(ctx, "Usage: /diff or /diff last", "error");
  const patch = await diffOfSession(ctx, { entries: pool.entries(ctx), running: runningLogs(pool), isLast });
  if (!patch) return answer(ctx, "This session has changed nothing.");
  if (host.outputMode(ctx) !== "terminal") return answer(ctx, process.stdout.isTTY ? plain(patch) : patch);
  await ctx.ui.custom<void>((tui, theme, _keys, done) => createViewer(patch, tui, theme, done));
}
