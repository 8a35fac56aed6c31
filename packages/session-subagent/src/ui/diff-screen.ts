// /diff: printed where there is no terminal, and otherwise on a screen that scrolls.

import type { ExtensionContext, Theme } from "@mariozechner/pi-coding-agent";
import { type Component, type KeyId, matchesKey, type TUI } from "@mariozechner/pi-tui";
import { diffOfSession } from "../files/session-diff.ts";
import { answer, host, notify } from "../host/current.ts";
import { shareScreen } from "../host/screen.ts";
import { count, plain } from "../text/terminal.ts";
import { pendingWork } from "../workers/directing/review.ts";
import { isPlain } from "../workers/mode.ts";
import { clip, paintPatch, wrap } from "./drawing.ts";
import type { CommandScope } from "./workers-list.ts";

/** In the editor's place, the viewer would share the rows with widgets, and lose its last lines to them. */
const WHOLE_SCREEN = { overlay: true, overlayOptions: { width: "100%", anchor: "top-left" } } as const;
/** A rule, and the line of keys. */
const OTHER_ROWS = 2;
const KEYS = "↑↓ scroll · ←→ page · n/p file · esc close";

const POLL_MS = 100;

/** `view.top` is the first line in sight. */
function createViewer(patch: string, view: { top: number }, tui: TUI, theme: Theme, close: () => void): Component {
  const files = patch.split(/^(?=diff --git )/m);
  // A file has two parts if the user changed it between two of the session's changes.
  const fileCount = new Set(patch.match(/^diff --git .*/gm)).size;
  let laidOut = { width: 0, lines: [] as string[], starts: [] as number[] };
  let height = 0;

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
      view.top = Math.max(0, Math.min(view.top, lines.length - height));
      const shown = lines.slice(view.top, view.top + height);
      const rule = theme.fg("border", "─".repeat(width));
      const place = `${view.top + 1}-${view.top + shown.length}/${lines.length} · ${count(fileCount, "file")} · ${KEYS}`;
      const blank = Array<string>(height - shown.length).fill("");
      return [...shown, ...blank, rule, theme.fg("dim", place)].map((line) => clip(line, width));
    },
    handleInput(data) {
      const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
      if (is("escape", "q", "ctrl+c")) close();
      else if (is("up", "k")) view.top--;
      else if (is("down", "j")) view.top++;
      else if (is("left", "pageUp")) view.top -= height;
      else if (is("right", "pageDown", "space")) view.top += height;
      else if (is("g", "home")) view.top = 0;
      else if (is("e", "end")) view.top = laidOut.lines.length;
      else if (is("n")) view.top = laidOut.starts.find((start) => start > view.top) ?? view.top;
      else if (is("p")) view.top = laidOut.starts.findLast((start) => start < view.top) ?? 0;
      tui.requestRender();
    },
    invalidate() {},
  };
}

/** A dialog cannot open over the viewer, so the viewer steps aside for it, and comes back at the same line. */
async function browse(patch: string, { ui }: ExtensionContext): Promise<void> {
  const { dialogs, queue } = shareScreen(ui);
  const view = { top: 0 };
  let timer: NodeJS.Timeout | undefined;
  const show = (): Promise<"aside" | "close"> =>
    dialogs.custom((tui, theme, _keys, done) => {
      timer = setInterval(() => queue.pendingCount > 0 && done("aside"), POLL_MS).unref();
      return createViewer(patch, view, tui, theme, () => done("close"));
    }, WHOLE_SCREEN);
  let exit = "aside";
  while (exit === "aside") exit = await queue(() => show().finally(() => clearInterval(timer)));
}

export async function showDiff({ pool, ctx }: CommandScope, args: string): Promise<void> {
  const isLast = args.toLowerCase() === "last";
  if (args && !isLast) return notify(ctx, "Usage: /diff or /diff last", "error");
  const diff = await diffOfSession(ctx, { entries: pool.entries(ctx), pending: pendingWork(pool, ctx), isLast });
  const caveat = isPlain(pool.trunkPi, ctx) ? "\nWhat changes in plain mode is not recorded." : "";
  if (!diff) return answer(ctx, `There are no recorded changes to show.${caveat}`);
  const patch = diff + caveat;
  if (host.outputMode(ctx) !== "terminal") return answer(ctx, process.stdout.isTTY ? plain(patch) : patch);
  await browse(patch, ctx);
}
