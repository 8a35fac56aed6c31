// How a round that has ended looks: its state, its files, its checks and its report.

import { getMarkdownTheme, type Theme } from "@mariozechner/pi-coding-agent";
import { type Component, Markdown } from "@mariozechner/pi-tui";
import pLimit from "p-limit";
import type { Kind, Progress } from "../contract.ts";
import { lazy } from "../host/lazy.ts";
import type { Outcome } from "../store/format.ts";
import { oneLine } from "../text/content.ts";
import { count, plain, plainLine, shortModelName } from "../text/terminal.ts";
import { findingsOf, footnotesOf, proofOf } from "../workers/footer.ts";
import { conclusionOf, sectionOf } from "../workers/report.ts";
import { expandHint, factsOf, fold, mark, paint, paintPatch, rows, wrap } from "./drawing.ts";

const patcher = lazy(() => import("../files/patch.ts"));

const CONCLUSION_LINES = 3;
const FOOTER_LINES = 4;
const FILE_LINES = 8;
const DOUBT_LENGTH = 500;
const PATCH_LINES = 2000;

/** Ctrl+O expands every spawn of a session at once, and each diff runs git, so only a few are read at a time. */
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

export function drawTitle(kind: Kind, task: unknown, isExpanded: boolean, theme: Theme): Component {
  const [name, text] = [theme.bold(theme.fg("toolTitle", `${kind} worker`)), typeof task === "string" ? task : ""];
  return rows((width) =>
    isExpanded ? wrap(`${name} ${plain(text)}`.split("\n"), width) : [`${name} ${plainLine(text)}`],
  );
}

/** A tick only for work that a check or a test run has passed. Other finished work gets a neutral mark. */
function markOutcome(outcome: Outcome, theme: Theme): string {
  if (outcome.status !== "done") return mark(outcome.status, theme);
  const levels = findingsOf(outcome).map(({ level }) => level);
  if (levels.includes("alarm")) return theme.fg("error", "!");
  if (outcome.isQuestion) return theme.fg("warning", "?");
  if (proofOf(outcome)) return mark("done", theme);
  return levels.includes("warning") || outcome.denied.length > 0 ? theme.fg("warning", "!") : theme.fg("muted", "•");
}

const COLORS = { alarm: "error", warning: "warning", info: "muted", pass: "success" } as const;

function drawFiles({ files, lines = {} }: Outcome, theme: Theme): string[] {
  const drawn = files.slice(0, FILE_LINES).map((path) => {
    const [added, removed] = Object.hasOwn(lines, path) ? (lines[path] ?? []) : [];
    const counts =
      added === undefined
        ? ""
        : ` ${theme.fg("toolDiffAdded", `+${added}`)} ${theme.fg("toolDiffRemoved", `−${removed}`)}`;
    return theme.fg("accent", plainLine(path)) + counts;
  });
  return files.length > FILE_LINES
    ? [...drawn, theme.fg("muted", `${count(files.length - FILE_LINES, "more file")}`)]
    : drawn;
}

/** The files, the findings and the rest of the report's footer, with nothing said twice. */
function drawFacts(outcome: Outcome, theme: Theme): { facts: string[]; notes: string[] } {
  const findings = findingsOf(outcome);
  const notes = footnotesOf(outcome).filter(
    (line) => !line.startsWith("Changed: ") && !findings.some(({ text }) => text === line),
  );
  return {
    facts: [...drawFiles(outcome, theme), ...findings.flatMap(({ text, level }) => paint(text, COLORS[level], theme))],
    notes: notes.flatMap((line) => paint(line, "muted", theme)),
  };
}

const drawDoubts = ({ report }: Outcome, theme: Theme): string[] =>
  ["Risks", "Open Questions"].flatMap((name) => {
    const body = sectionOf(report, name.toLowerCase());
    return body ? paint(`${name}: ${oneLine(body, DOUBT_LENGTH)}`, "warning", theme) : [];
  });

export function drawStatus(state: Progress | Outcome, theme: Theme): string {
  // The steps and the cost include those of the stronger workers that took over.
  const last = "report" in state ? state.check?.tries.at(-1) : undefined;
  const finisher = last?.worker === state.worker ? undefined : last;
  const name = finisher ? `${state.worker} → ${finisher.worker}` : state.worker;
  const head = `${"report" in state ? markOutcome(state, theme) : mark(state.status, theme)} ${theme.bold(name)} ${state.round ? "resumed, " : ""}${state.status}`;
  const stronger = finisher ? ` → ${shortModelName(finisher.model)}` : "";
  return state.status === "queued" ? head : head + theme.fg("muted", ` · ${factsOf(state)}${stronger}`);
}

function drawDiff(patch: string, theme: Theme): string[] {
  const lines = paintPatch(patch, theme);
  const rest = lines.splice(PATCH_LINES).length;
  return ["", ...lines, ...(rest > 0 ? [theme.fg("dim", `${rest} more lines of the diff are not shown.`)] : [])];
}

export interface OutcomeLook {
  theme: Theme;
  cwd: string;
  isExpanded: boolean;
  /** The report follows as the session's answer, so it is not drawn here. */
  isHandedOff: boolean;
  redraw(): void;
}

export function drawOutcome(outcome: Outcome, { theme, cwd, isExpanded, isHandedOff, redraw }: OutcomeLook): Component {
  const { report, cause, files } = outcome;
  const head = [
    drawStatus(outcome, theme),
    ...(cause ? paint(isExpanded ? cause : plainLine(cause), "warning", theme) : []),
  ];
  const { facts, notes } = drawFacts(outcome, theme);
  if (!isExpanded) {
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
        ...wrap([...facts, ...(isHandedOff ? [] : drawDoubts(outcome, theme))], width),
        // After a hand-off no model passes these notes on to the user, so none is folded away.
        ...fold(notes, FOOTER_LINES, isHandedOff, theme).render(width),
        ...hint,
      ];
    });
  }
  const body = new Markdown(isHandedOff ? "" : plain(report), 0, 0, getMarkdownTheme());
  const patch = loadPatch(outcome, cwd, redraw);
  const above = (width: number): string[] => [
    ...wrap(head, width),
    ...body.render(width),
    ...wrap([...facts, ...notes], width),
  ];
  const bare = rows(above);
  const whole = rows((width) => [...above(width), ...wrap(drawDiff(patch.text ?? "", theme), width)]);
  return { render: (width) => (patch.text ? whole : bare).render(width), invalidate: () => {} };
}
