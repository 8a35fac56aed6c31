// Draws the /workers screen: the list, or one worker's transcript.
import type { Theme, ThemeColor } from "@mariozechner/pi-coding-agent";
import { type Input, truncateToWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import { count, plain } from "./text.ts";
import { factsOf, type Row, rowText } from "./workers-list.ts";
import type { Passage } from "./workers-transcript.ts";

const FOLDED_LINES = 4;
const COLORS: Partial<Record<Row["status"], ThemeColor>> = {
  running: "success",
  queued: "muted",
  undone: "muted",
  partial: "warning",
  stopped: "warning",
  failed: "error",
  killed: "error",
};

/** It outlives the component, which gives way to dialogs. */
export interface View {
  rows: Row[];
  row: Row;
  /** Set while a transcript is open. */
  passages?: Passage[];
  /** The first line shown. Undefined while the transcript follows its end. */
  top?: number;
  /** As last drawn. */
  lastTop: number;
  height: number;
  isUnfolded?: boolean;
  draft?: Input;
  confirming?: "stop" | "undo";
  isActing?: boolean;
  answer?: { line: string; failed?: boolean };
}

const wrapped = new WeakMap<Passage, { key: string; lines: string[] }>();

function linesOf(passage: Passage, width: number, isUnfolded: boolean, theme: Theme): string[] {
  const key = `${width} ${isUnfolded}`;
  const known = wrapped.get(passage);
  if (known?.key === key) return known.lines;
  const isFolded = passage.folds && !isUnfolded;
  const text = isFolded ? passage.text.slice(0, width * (FOLDED_LINES + 2)) : passage.text;
  const all = wrapTextWithAnsi(text, width);
  const shown = isFolded && all.length > FOLDED_LINES + 1 ? [...all.slice(0, FOLDED_LINES), "…"] : all;
  const lines = shown.map((line) => theme.fg(passage.color, line));
  wrapped.set(passage, { key, lines });
  return lines;
}

function drawList({ rows, row, height }: View, theme: Theme): string[] {
  const at = rows.indexOf(row);
  const top = Math.max(0, Math.min(at - Math.floor(height / 2), rows.length - height));
  const running = rows.filter(({ status }) => status === "running").length;
  const lines = rows.slice(top, top + height).map((each) => {
    const text = rowText(each).replace(each.status, (status) => theme.fg(COLORS[each.status] ?? "text", status));
    return each === row ? `${theme.fg("accent", "→")} ${theme.bold(text)}` : `  ${text}`;
  });
  const title = `${count(rows.length, "worker")}, ${running} running (${at + 1}/${rows.length})`;
  return [theme.bold(title), ...lines, theme.fg("muted", factsOf(row))];
}

function drawTranscript(view: View, passages: Passage[], width: number, theme: Theme): string[] {
  const lines = passages.flatMap((passage) => linesOf(passage, width, view.isUnfolded ?? false, theme));
  view.lastTop = Math.max(0, lines.length - view.height);
  const top = Math.min(view.top ?? view.lastTop, view.lastTop);
  const shown = lines.slice(top, top + view.height);
  const place = `${top + 1}-${top + shown.length}/${lines.length} · ${factsOf(view.row)}`;
  return [theme.bold(rowText(view.row)), ...shown, theme.fg("muted", place)];
}

function drawFoot({ row, draft, confirming, answer, passages }: View, width: number, theme: Theme): string[] {
  const wrap = (color: ThemeColor, text: string): string[] => wrapTextWithAnsi(theme.fg(color, plain(text)), width);
  if (draft) return [...wrap("accent", `Message to ${row.worker} (enter sends, esc cancels)`), ...draft.render(width)];
  if (confirming) return wrap("warning", `${confirming === "stop" ? "Stop" : "Undo"} ${row.worker}? y/n`);
  const moves = passages
    ? "↑↓ scroll · ←→ page · g/e start/end · o unfold · esc back"
    : "↑↓ ←→ move · enter read · esc close";
  const acts = "m message · s stop · u undo · j jump";
  const help = `${moves} · ${acts}`;
  return [
    ...(answer ? wrap(answer.failed ? "error" : "success", answer.line) : []),
    ...wrap("dim", help.length > width ? `${moves}\n${acts}` : help),
  ];
}

export function draw(view: View, width: number, theme: Theme): string[] {
  const rule = theme.fg("border", "─".repeat(width));
  const body = view.passages ? drawTranscript(view, view.passages, width, theme) : drawList(view, theme);
  return [rule, ...body, ...drawFoot(view, width, theme), rule].map((line) => truncateToWidth(line, width, "…"));
}
