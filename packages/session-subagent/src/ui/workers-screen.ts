// Answers /workers: in text, or with a screen that steps aside whenever a dialog needs its place.

import type { SessionEntry, Theme, ThemeColor } from "@mariozechner/pi-coding-agent";
import { type Component, Input, type KeyId, matchesKey, truncateToWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import { answer, host, notify } from "../host/current.ts";
import { shareScreen } from "../host/screen.ts";
import { isThinkingHidden } from "../host/thinking.ts";
import { count, plain } from "../text/terminal.ts";
import type { Round } from "../workers/state.ts";
import { rows } from "./drawing.ts";
import { revertPrompt } from "./revert.ts";
import { Steps } from "./steps.ts";
import { act, type Verb } from "./workers-actions.ts";
import {
  type CommandScope,
  listWorkers,
  type Passage,
  passagesOf,
  rowText,
  summaryOf,
  transcriptOf,
  type WorkerRow,
} from "./workers-list.ts";

const FOLDED_LINES = 4;
const COLORS: Partial<Record<WorkerRow["status"], ThemeColor>> = {
  running: "success",
  queued: "muted",
  undone: "muted",
  partial: "warning",
  stopped: "warning",
  failed: "error",
  killed: "error",
};

/** Kept outside the component, which is closed whenever a dialog needs the screen, and made again afterwards. */
interface ScreenState {
  rows: WorkerRow[];
  row: WorkerRow;
  /** Set while a transcript is open. */
  transcript?: ReturnType<typeof transcriptOf>;
  live?: Round["live"];
  steps: Steps;
  cwd: string;
  /** The first line shown. Undefined while the transcript follows its end. */
  top?: number;
  /** The value of `top` that shows the transcript's end, as of the last frame. */
  lastTop: number;
  height: number;
  isUnfolded?: boolean;
  /** Starts as pi's setting. pi's key for that does not reach pi while this screen is open, so it toggles this. */
  hidesThinking: boolean;
  draft?: Input;
  confirming?: "stop" | "undo";
  isActing?: boolean;
  answer?: { line: string; failed?: boolean };
}

function drawPassages(passages: Passage[], isUnfolded: boolean, theme: Theme): Component {
  return rows((width) =>
    passages.flatMap(({ text, color, folds }) => {
      const isFolded = folds && !isUnfolded;
      const all = wrapTextWithAnsi(isFolded ? text.slice(0, width * (FOLDED_LINES + 2)) : text, width);
      const shown = isFolded && all.length > FOLDED_LINES + 1 ? [...all.slice(0, FOLDED_LINES), "…"] : all;
      return shown.map((line) => theme.fg(color, line));
    }),
  );
}

function drawList({ rows, row, height }: ScreenState, theme: Theme): string[] {
  const at = rows.indexOf(row);
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), rows.length - height));
  const running = rows.filter(({ status }) => status === "running").length;
  const lines = rows.slice(top, top + height).map((each) => {
    const text = rowText(each).replace(each.status, (status) => theme.fg(COLORS[each.status] ?? "text", status));
    return each === row ? `${theme.fg("accent", "→")} ${theme.bold(text)}` : `  ${text}`;
  });
  const title = `${count(rows.length, "worker")}, ${running} running (${at + 1}/${rows.length})`;
  return [theme.bold(title), ...lines, theme.fg("muted", summaryOf(row))];
}

function drawTranscript(
  view: ScreenState,
  { entries, standIn }: ReturnType<typeof transcriptOf>,
  width: number,
  theme: Theme,
): string[] {
  const isExpanded = view.isUnfolded ?? false;
  const drawOther = (entry: SessionEntry): Component | undefined =>
    entry.type === "message" ? undefined : drawPassages(passagesOf(entry), isExpanded, theme);
  const parts = [
    drawPassages(standIn, isExpanded, theme),
    ...view.steps.draw(entries, view.live, {
      theme,
      cwd: view.cwd,
      isExpanded,
      hidesThinking: view.hidesThinking,
      drawOther,
    }),
  ];
  const lines = parts.flatMap((part) => part.render(width));
  view.lastTop = Math.max(0, lines.length - view.height);
  const top = Math.min(view.top ?? view.lastTop, view.lastTop);
  const shown = lines.slice(top, top + view.height);
  const place = `${top + 1}-${top + shown.length}/${lines.length} · ${summaryOf(view.row)}`;
  return [theme.bold(rowText(view.row)), ...shown, theme.fg("muted", place)];
}

function drawFoot({ row, draft, confirming, answer, transcript }: ScreenState, width: number, theme: Theme): string[] {
  const wrap = (color: ThemeColor, text: string): string[] => wrapTextWithAnsi(theme.fg(color, plain(text)), width);
  if (draft) return [...wrap("accent", `Message to ${row.worker} (enter sends, esc cancels)`), ...draft.render(width)];
  if (confirming) return wrap("warning", `${confirming === "stop" ? "Stop" : "Undo"} ${row.worker}? y/n`);
  const moves = transcript
    ? "↑↓ scroll · ←→ page · g/e start/end · o unfold · esc back"
    : "↑↓ ←→ move · enter read · esc close";
  const acts = "m message · s stop · u undo · j jump";
  const help = `${moves} · ${acts}`;
  return [
    ...(answer ? wrap(answer.failed ? "error" : "success", answer.line) : []),
    ...wrap("dim", help.length > width ? `${moves}\n${acts}` : help),
  ];
}

function drawScreen(view: ScreenState, width: number, theme: Theme): string[] {
  const rule = theme.fg("border", "─".repeat(width));
  const body = view.transcript ? drawTranscript(view, view.transcript, width, theme) : drawList(view, theme);
  return [rule, ...body, ...drawFoot(view, width, theme), rule].map((line) => truncateToWidth(line, width, "…"));
}

const REFRESH_MS = 250;
/** The share of the terminal's rows for the list or transcript. Its frame, our widget and pi's footer need the rest. */
const SCREEN_SHARE = 0.5;

type Exit = "close" | "jump" | "aside";

function refresh(scope: CommandScope, view: ScreenState): void {
  const { worker, status } = view.row;
  view.rows = listWorkers(scope);
  view.row = view.rows.find((row) => row.worker === worker) ?? view.row;
  view.live = scope.pool.running.get(worker)?.live;
  const isLive = status !== view.row.status || scope.pool.running.has(worker);
  if (view.transcript && isLive) view.transcript = transcriptOf(scope, view.row);
}

function move(view: ScreenState, by: number): void {
  if (view.transcript) {
    const top = Math.max(0, Math.min(view.top ?? view.lastTop, view.lastTop) + by);
    view.top = top < view.lastTop ? top : undefined;
  } else {
    view.row = view.rows[Math.max(0, Math.min(view.rows.length - 1, view.rows.indexOf(view.row) + by))] ?? view.row;
  }
}

async function perform(scope: CommandScope, view: ScreenState, verb: Verb, text?: string): Promise<void> {
  Object.assign(view, { isActing: true, answer: { line: "Working…" } });
  view.answer = await act(scope, verb, view.row, text);
  view.isActing = false;
  if (view.transcript) view.transcript = transcriptOf(scope, view.row);
}

function compose(scope: CommandScope, view: ScreenState): void {
  const draft = new Input();
  const close = (): unknown => Object.assign(view, { draft: undefined });
  draft.focused = true;
  draft.onEscape = close;
  draft.onSubmit = (text) => {
    close();
    void perform(scope, view, "send", text);
  };
  view.draft = draft;
}

function press(scope: CommandScope, view: ScreenState, data: string): Exit | undefined {
  const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
  const { confirming, draft, transcript, height } = view;
  if (!view.isActing) view.answer = undefined;
  view.confirming = undefined;
  if (draft) draft.handleInput(data);
  else if (confirming) void (is("y") && perform(scope, view, confirming));
  else if (is("ctrl+c") || (is("escape", "q") && !transcript)) return "close";
  else if (is("escape", "q")) view.transcript = undefined;
  else if (is("up", "down")) move(view, is("up") ? -1 : 1);
  else if (is("left", "pageUp")) move(view, -height);
  else if (is("right", "pageDown")) move(view, height);
  else if (is("g", "home")) move(view, Number.NEGATIVE_INFINITY);
  else if (is("e", "end")) move(view, Number.POSITIVE_INFINITY);
  else if (is("enter")) Object.assign(view, { transcript: transcriptOf(scope, view.row), top: undefined });
  else if (is("o", "ctrl+o")) view.isUnfolded = !view.isUnfolded;
  else if (view.isActing) return undefined;
  else if (is("m")) compose(scope, view);
  else if (is("s", "u")) view.confirming = is("s") ? "stop" : "undo";
  else if (is("j")) return "jump";
  return undefined;
}

/** Resolves when the user leaves, to the worker that they want to jump to, if any. */
async function browse(scope: CommandScope, opened?: WorkerRow): Promise<WorkerRow | undefined> {
  const rows = listWorkers(scope);
  const row = opened ?? rows.find(({ status }) => status === "running") ?? rows.at(-1);
  if (!row) return undefined;
  const view: ScreenState = {
    rows,
    row,
    steps: new Steps(),
    cwd: scope.ctx.cwd,
    transcript: opened && transcriptOf(scope, opened),
    hidesThinking: isThinkingHidden(),
    lastTop: 0,
    height: 0,
  };
  const { dialogs, queue } = shareScreen(scope.ctx.ui);
  let timer: NodeJS.Timeout | undefined;
  const show = (): Promise<Exit> =>
    dialogs.custom<Exit>((tui, theme, keys, done) => {
      refresh(scope, view);
      timer = setInterval(() => {
        if (queue.pendingCount > 0) return done("aside");
        try {
          refresh(scope, view);
          tui.requestRender();
        } catch {
          // pi's context throws once its session has been replaced.
          done("close");
        }
      }, REFRESH_MS).unref();
      return {
        render(width) {
          view.height = Math.max(3, Math.floor(tui.terminal.rows * SCREEN_SHARE));
          return drawScreen(view, width, theme);
        },
        handleInput(data) {
          if (keys.matches(data, "app.thinking.toggle")) view.hidesThinking = !view.hidesThinking;
          const exit = press(scope, view, data);
          if (exit) done(exit);
          tui.requestRender();
        },
        invalidate() {},
      };
    });
  let exit: Exit = "aside";
  while (exit === "aside") exit = await queue(() => show().finally(() => clearInterval(timer)));
  return exit === "jump" ? view.row : undefined;
}

const FORM = /^(?:(stop|send|undo|jump)\s+)?(w\d+)(?:\s+(.*))?$/is;
const USAGE =
  "Use /workers, /workers w2, /workers stop|undo|jump w2, /workers undo|redo|check|plan|run|diff|review, or /workers send w2 <text>.";

async function say({ ctx }: CommandScope, text: string, failed = false): Promise<void> {
  if (failed) notify(ctx, plain(text), "error");
  else await answer(ctx, plain(text));
}

async function performAndSay(scope: CommandScope, verb: Verb, row: WorkerRow, text?: string): Promise<void> {
  const { line, failed } = await act(scope, verb, row, text);
  await say(scope, line, failed);
}

export async function runCommand(scope: CommandScope, args: string): Promise<void> {
  if (/^undo(\s+skip)?$/i.test(args)) return revertPrompt(scope, /skip$/i.test(args) ? "skip" : "undo");
  if (/^redo$/i.test(args)) return revertPrompt(scope, "redo");
  const [form, word, name, text] = FORM.exec(args) ?? [];
  // The pattern admits no other word.
  const verb = word?.toLowerCase() as Verb | undefined;
  if ((args && !form) || (text && verb !== "send")) return say(scope, USAGE, true);
  const rows = listWorkers(scope);
  const row = rows.find(({ worker }) => worker === name?.toLowerCase());
  if (name && !row) return say(scope, `This session has no worker ${name}.`, true);
  if (rows.length === 0) return say(scope, "This session has no workers yet.");
  if (verb && row) return performAndSay(scope, verb, row, text);
  if (host.outputMode(scope.ctx) === "terminal") {
    const destination = await browse(scope, row);
    return destination && performAndSay(scope, "jump", destination);
  }
  if (!row) return say(scope, rows.map(rowText).join("\n"));
  const { entries, standIn } = transcriptOf(scope, row);
  const texts = [...standIn, ...entries.flatMap(passagesOf)].map(({ text }) => text);
  return say(scope, [rowText(row), summaryOf(row), ...texts].join("\n"));
}
