// Shows the answer to a side question at once. It can enter the conversation only when the other work has ended.

import { type ExtensionContext, getMarkdownTheme } from "@mariozechner/pi-coding-agent";
import { Markdown } from "@mariozechner/pi-tui";
import { host, notify } from "../host/current.ts";
import type { Outcome } from "../store/format.ts";
import { canReceive } from "../store/visit.ts";
import { plain, plainLine } from "../text/terminal.ts";
import { findingsOf } from "../workers/footer.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { clip, rows } from "./drawing.ts";

/** The rest of the screen is for the work that still runs. */
const SCREEN_SHARE = 0.4;

const keyOf = (worker: string): string => `subagent-answer-${worker}`;

function show(outcome: Outcome, ctx: ExtensionContext): void {
  const { worker, status, report, cause } = outcome;
  const heading = status === "done" ? `${worker} answers:` : `${worker} ${status}:`;
  const text = plain([report, cause].filter(Boolean).join("\n\n"));
  if (host.outputMode(ctx) !== "terminal") {
    notify(ctx, `${heading}\n${text}`);
    return;
  }
  // The report may claim a success, and its footer comes only later. Outside a terminal, `showAlarms` has told these.
  const alarms = findingsOf(outcome).filter(({ level }) => level === "alarm" || level === "warning");
  // A notice would be overwritten by the next one, and would stay beside the report when that comes.
  ctx.ui.setWidget(keyOf(worker), (tui, theme) =>
    rows((width) => {
      const lines = new Markdown(text, 1, 0, getMarkdownTheme()).render(width);
      const height = Math.floor(tui.terminal.rows * SCREEN_SHARE);
      const rest = lines.length > height ? [theme.fg("dim", ` /workers ${worker} shows the rest`)] : [];
      const warnings = alarms.map((one) => clip(theme.fg("warning", ` ${plainLine(one.text)}`), width));
      return [theme.fg("accent", ` ${heading}`), ...lines.slice(0, height), ...rest, ...warnings];
    }),
  );
}

export function showSideAnswers(pool: Pool): void {
  pool.events.on("end", ({ isBackground, trunk }, outcome) => {
    if (isBackground && outcome.final && !canReceive(trunk)) show(outcome, trunk);
  });
  pool.events.on("delivered", ({ worker, final }, ctx) => {
    if (final && host.outputMode(ctx) === "terminal") ctx.ui.setWidget(keyOf(worker), undefined);
  });
}
