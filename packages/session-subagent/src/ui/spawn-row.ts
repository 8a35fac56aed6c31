// How a spawn looks: while it runs, when it has ended, and as the report of a background worker.

import { type ExtensionAPI, getMarkdownTheme, type Theme } from "@mariozechner/pi-coding-agent";
import { Box, type Component, Markdown } from "@mariozechner/pi-tui";
import pLimit from "p-limit";
import { ENTRY, type Outcome, type Start } from "../branch/format.ts";
import { readStored } from "../branch/reader.ts";
import type { Kind, Progress } from "../contract.ts";
import { lazy } from "../host/lazy.ts";
import type { SpawnLook } from "../spawn/tools.ts";
import { textOf } from "../text/content.ts";
import { plain, plainLine } from "../text/terminal.ts";
import { conclusionOf, footerOf, isAnswer } from "../worker/report.ts";
import { expandHint, factsOf, fold, mark, paint, paintPatch, rows, wrap } from "./drawing.ts";

const patcher = lazy(() => import("../changes/patch.ts"));

const CONCLUSION_LINES = 3;
const FOOTER_LINES = 4;
const PATCH_LINES = 2000;

/** One key expands every spawn of a session, and each diff takes time. */
const patchQueue = pLimit(2);
const patches = new WeakMap<Outcome, { text?: string }>();

/** Starts reading the diff, and returns the holder in which it will be. */
function loadPatch(outcome: Outcome, cwd: string, onLoad: () => void): { text?: string } {
  const patch = patches.get(outcome) ?? {};
  if (patches.has(outcome) || outcome.files.length === 0) return patch;
  patches.set(outcome, patch);
  void patchQueue(async () => (await patcher()).patchOf(cwd, outcome))
    .catch((error) => `No diff: ${error?.message ?? error}`)
    .then((text) => {
      patch.text = text;
      onLoad();
    });
  return patch;
}

function drawTitle(kind: Kind, task: unknown, isExpanded: boolean, theme: Theme): Component {
  const [name, text] = [theme.bold(theme.fg("toolTitle", `${kind} worker`)), typeof task === "string" ? task : ""];
  return rows((width) =>
    isExpanded ? wrap(`${name} ${plain(text)}`.split("\n"), width) : [`${name} ${plainLine(text)}`],
  );
}

function drawStatus(state: Progress | Outcome, theme: Theme): string {
  const head = `${mark(state.status, theme)} ${theme.bold(state.worker)} ${state.round ? "resumed, " : ""}${state.status}`;
  return state.status === "queued" ? head : head + theme.fg("muted", ` · ${factsOf(state)}`);
}

function drawDiff(patch: string, theme: Theme): string[] {
  const lines = paintPatch(patch, theme);
  const rest = lines.splice(PATCH_LINES).length;
  return ["", ...lines, ...(rest > 0 ? [theme.fg("dim", `${rest} more lines of the diff are not shown.`)] : [])];
}

function drawOutcome(outcome: Outcome, isExpanded: boolean, theme: Theme, cwd: string, redraw: () => void): Component {
  const { report, cause, files } = outcome;
  const head = [
    drawStatus(outcome, theme),
    ...(cause ? paint(isExpanded ? cause : plainLine(cause), "warning", theme) : []),
  ];
  // What the trunk is told, less the first line, which the status has.
  const footer = paint(footerOf(outcome), "muted", theme).slice(1);
  if (!isExpanded) {
    // An answer follows whole, and no one else tells the user of its footer.
    const isHandedOff = isAnswer(outcome);
    const conclusion = report && !isHandedOff ? paint(conclusionOf(outcome), "toolOutput", theme) : [];
    const hidden = [...(conclusion.length > 0 ? ["the report"] : []), ...(files.length > 0 ? ["the diff"] : [])];
    const hint = hidden.length > 0 ? [expandHint(hidden.join(" and "), theme)] : [];
    return rows((width) => {
      const lines = wrap(conclusion, width);
      // The last line takes the rest, so that it is cut with an ellipsis.
      const rest = lines.splice(CONCLUSION_LINES - 1).join(" ");
      return [
        ...head,
        ...lines,
        ...(rest ? [rest] : []),
        ...fold(footer, FOOTER_LINES, isHandedOff, theme).render(width),
        ...hint,
      ];
    });
  }
  const body = new Markdown(plain(report), 0, 0, getMarkdownTheme());
  const patch = loadPatch(outcome, cwd, redraw);
  const above = (width: number): string[] => [...wrap(head, width), ...body.render(width), ...wrap(footer, width)];
  const bare = rows(above);
  const whole = rows((width) => [...above(width), ...wrap(drawDiff(patch.text ?? "", theme), width)]);
  return { render: (width) => (patch.text ? whole : bare).render(width), invalidate: () => {} };
}

export const spawnLook: SpawnLook = (kind) => ({
  renderCall: (args, theme, { expanded }) => drawTitle(kind, Object(args).task, expanded, theme),
  renderResult({ content, details }, { expanded }, theme, { cwd, invalidate, isError }) {
    const outcome = readStored<Outcome>(details);
    if (outcome) return drawOutcome(outcome, expanded, theme, cwd, invalidate);
    const { progress, background }: { progress?: Progress; background?: Start } = Object(details);
    if (background)
      return rows(() => [`${theme.fg("dim", "→")} ${theme.bold(background.worker)} sent to the background`]);
    if (!progress)
      return fold(paint(textOf(content), isError ? "error" : "toolOutput", theme), FOOTER_LINES, expanded, theme);
    const step = progress.status === "running" ? paint(progress.step || "thinking", "toolOutput", theme) : [];
    return rows(() => [drawStatus(progress, theme), ...step]);
  },
});

/** pi gives a message's renderer neither the working folder nor a way to ask for another frame. */
export function renderMessages(pi: ExtensionAPI, redraw: () => void): void {
  let cwd = "";
  pi.on("session_start", (_event, ctx) => {
    cwd = ctx.cwd;
  });
  function boxed(theme: Theme, ...parts: Component[]): Component {
    const box = new Box(1, 1, (line) => theme.bg("customMessageBg", line));
    for (const part of parts) box.addChild(part);
    return box;
  }
  pi.registerMessageRenderer(ENTRY.report, ({ details }, { expanded }, theme) => {
    const outcome = readStored<Outcome>(details);
    if (!outcome) return undefined;
    const title = drawTitle(outcome.kind, outcome.task, expanded, theme);
    return boxed(theme, title, drawOutcome(outcome, expanded, theme, cwd, redraw));
  });
  // Seen on a visit to a worker's branch.
  for (const type of [ENTRY.task, ENTRY.message]) {
    pi.registerMessageRenderer(type, ({ content }, _options, theme) =>
      boxed(theme, fold(paint(textOf(content), "customMessageText", theme), 0, true, theme)),
    );
  }
}
