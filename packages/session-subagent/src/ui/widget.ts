// Keeps the plan, and the workers that are running or queued, in view above the editor.

import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI, ExtensionContext, ExtensionUIContext, Theme } from "@mariozechner/pi-coding-agent";
import { visibleWidth } from "@mariozechner/pi-tui";
import type { Progress } from "../contract.ts";
import { emitEvent, host } from "../host/current.ts";
import type { OutputMode } from "../host/host.ts";
import { presentTree } from "../host/tree.ts";
import { messagesOn } from "../store/history.ts";
import { type Change, changesIn, type PlanStep } from "../store/notebook.ts";
import { dollars, duration, plainLine } from "../text/terminal.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { clip, drawStep, mark, paint, rows, wrap } from "./drawing.ts";

const KEY = "subagent-workers";
/** pi binds Ctrl with every letter that is free in a terminal, and on macOS Alt with a letter types a character. */
const BACKGROUND_KEY = "ctrl+\\";
const PLAN_ROWS = 4;
const WORKER_ROWS = 6;
const QUESTION_ROWS = 8;
/** From this width on, a worker's row has room for its model and its step. */
const WIDE = 100;

const isOpen = ({ status }: PlanStep): boolean => status === "pending" || status === "in_progress";

const isOfPlan = ({ op }: Change): boolean => op === "plan" || op === "update";

function drawPlan(plan: readonly PlanStep[], theme: Theme): string[] {
  if (!plan.some(isOpen)) return [];
  const active = plan.findIndex(({ status }) => status === "in_progress");
  const first = Math.max(0, Math.min((active < 0 ? plan.findIndex(isOpen) : active) - 1, plan.length - PLAN_ROWS));
  const tally = (wanted: PlanStep["status"]): number => plan.filter(({ status }) => status === wanted).length;
  const failed = tally("failed") > 0 ? `, ${tally("failed")} failed` : "";
  return [
    theme.fg("muted", `Plan: ${tally("done")} of ${plan.length} done${failed}`),
    ...plan
      .slice(first, first + PLAN_ROWS)
      .map(({ status, text }, index) => drawStep({ status, text: plainLine(text) }, first + index, theme)),
  ];
}

function drawWorker({ worker, kind, task, status, model, step, seconds, cost }: Progress, width: number, theme: Theme) {
  const detail = width >= WIDE ? [step || "thinking", model.slice(model.lastIndexOf("/") + 1)] : [];
  const facts = [
    ...detail.map((text) => stripVTControlCharacters(clip(plainLine(text), Math.floor(width / 5)))),
    duration(seconds),
    dollars(cost),
  ];
  const right = status === "queued" ? "queued" : facts.join(" · ");
  const room = width - visibleWidth(right);
  const left = clip(`${mark(status, theme)} ${theme.bold(worker)} ${kind} ${plainLine(task)}`, room - 2);
  return left + " ".repeat(Math.max(0, room - visibleWidth(left))) + theme.fg("muted", right);
}

function drawQuestion({ worker, question }: Progress, width: number, theme: Theme): string[] {
  if (!question) return [];
  const lines = wrap(paint(`? ${worker} asks: ${question}`, "warning", theme), width);
  return [...lines.slice(0, QUESTION_ROWS), theme.fg("muted", `Answer with /run ${worker} your answer`)];
}

export function drawWidget(
  plan: readonly PlanStep[],
  workers: Progress[],
  width: number,
  theme: Theme,
  canMove = false,
): string[] {
  const [running, queued] = [
    workers.filter((w) => w.status === "running"),
    workers.filter((w) => w.status === "queued"),
  ];
  const counts = [
    running.length > 0 && `${running.length} running`,
    queued.length > 0 && `${queued.length} queued`,
    workers.length > WORKER_ROWS && "all in /workers",
  ];
  const hint = canMove ? ` · ${BACKGROUND_KEY} to background` : "";
  return [
    ...drawPlan(plan, theme),
    ...(workers.length > 0
      ? [clip(theme.fg("muted", `Workers: ${counts.filter(Boolean).join(", ")}${hint}`), width - 2)]
      : []),
    ...[...running, ...queued].slice(0, WORKER_ROWS).map((worker) => drawWorker(worker, width - 2, theme)),
    ...running.flatMap((worker) => drawQuestion(worker, width - 2, theme)),
  ].map((line) => ` ${line}`);
}

/** Returns a function that asks pi for a new frame. */
export function showWidget(pi: ExtensionAPI, pool: Pool): () => void {
  const workers = new Map<string, Progress>();
  let ui: ExtensionUIContext | undefined;
  let mode: OutputMode | undefined;
  let restoreTree: (() => void) | undefined;

  /** A prompt has begun since the plan last changed. */
  let isPlanLeft = false;

  function redraw(): void {
    const plan = isPlanLeft ? [] : pool.notebook.plan();
    if (workers.size === 0 && !plan.some(isOpen)) ui?.setWidget(KEY, undefined);
    else
      ui?.setWidget(KEY, (_tui, theme) =>
        rows((width) => drawWidget(plan, [...workers.values()], width, theme, pool.canMoveToBackground)),
      );
  }

  pi.registerShortcut(BACKGROUND_KEY, {
    description: "Move the running workers to the background",
    handler() {
      pool.moveToBackground();
      redraw();
    },
  });
  pool.events.on("progress", (progress) => {
    if (progress.status === "queued" || progress.status === "running") workers.set(progress.worker, progress);
    else workers.delete(progress.worker);
    redraw();
  });
  pool.notebook.subscribe((change) => {
    if (change && isOfPlan(change)) {
      isPlanLeft = false;
      emitEvent(mode, { type: "subagent_plan", steps: pool.notebook.plan() });
    }
    redraw();
  });
  pi.on("before_agent_start", () => {
    // Workers in the background may still be on it.
    isPlanLeft ||= workers.size === 0;
    redraw();
  });
  function recall(_event: unknown, { sessionManager }: ExtensionContext): void {
    const messages = messagesOn(sessionManager.getBranch());
    isPlanLeft = !changesIn(messages.slice(messages.findLastIndex(({ role }) => role === "user"))).some(isOfPlan);
  }
  pi.on("session_start", recall);
  pi.on("session_tree", recall);
  pi.on("session_start", async (_event, ctx) => {
    mode = host.outputMode(ctx);
    if (mode !== "terminal") return;
    ui = ctx.ui;
    redraw();
    const { arrangeTree } = await import("./tree.ts");
    restoreTree?.();
    restoreTree = presentTree(ctx, arrangeTree);
  });
  pi.on("session_shutdown", () => {
    ui?.setWidget(KEY, undefined);
    ui = undefined;
    restoreTree?.();
  });
  return redraw;
}
