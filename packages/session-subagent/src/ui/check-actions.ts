// What /check does: it sets the session's check, switches it off, or runs it.

import { stripVTControlCharacters } from "node:util";
import { matchesKey } from "@mariozechner/pi-tui";
import { CHECK_LENGTH } from "../config/schemas.ts";
import { answer, host, notify } from "../host/current.ts";
import { onAbort } from "../host/reach.ts";
import { CHECK_ENTRY, CHECK_SETTING_ENTRY, type CheckSetting, FORMAT_VERSION } from "../store/format.ts";
import { plain } from "../text/terminal.ts";
import { findCheck, runCheck } from "../workers/check/check.ts";
import type { StepResult } from "../workers/state.ts";
import { rows } from "./drawing.ts";
import { describeRun, drawCheck } from "./steps.ts";
import type { CommandScope } from "./workers-list.ts";

interface Scope extends CommandScope {
  runs: Set<AbortController>;
  /** As the user types it. */
  name: string;
}

const WIDGET_KEY = "subagent-check";

async function setCheck({ pool, ctx, name }: Scope, command: string | null): Promise<void> {
  if (command && command.length > CHECK_LENGTH)
    return notify(ctx, `A check has at most ${CHECK_LENGTH} characters. Put it in a script, and name that.`, "error");
  const setting: CheckSetting = { version: FORMAT_VERSION, command };
  pool.trunkPi.appendEntry(CHECK_SETTING_ENTRY, setting);
  const said = command ? `The check for this session is: ${plain(command)}\n${name} runs it now.` : undefined;
  await answer(ctx, said ?? "The check is off for this session.");
}

/** Calls `stop` on Esc, on an RPC client's `abort`, and on Ctrl+C where pi is headless. Returns the undoing. */
function listenForStop({ ctx }: Scope, stop: () => void): () => void {
  if (host.outputMode(ctx) === "terminal")
    return ctx.ui.onTerminalInput((data) => void (matchesKey(data, "escape") && stop()));
  if (ctx.hasUI) return onAbort(ctx, stop);
  process.once("SIGINT", stop);
  return () => process.off("SIGINT", stop);
}

async function runAndShow(scope: Scope, command: string): Promise<void> {
  const { pool, ctx, tell, runs } = scope;
  const { ui, cwd } = ctx;
  const isTerminal = host.outputMode(ctx) === "terminal";
  const stopper = new AbortController();
  function showLive(result: StepResult): void {
    if (!isTerminal || stopper.signal.aborted) return;
    ui.setWidget(WIDGET_KEY, (_tui, theme) => {
      const view = drawCheck(command, result, { cwd, isExpanded: false });
      return rows((width) => [...view.render(width), theme.fg("dim", " Esc stops the check.")]);
    });
  }

  runs.add(stopper);
  const stopListening = listenForStop(scope, () => stopper.abort());
  showLive({ content: [], isError: false, isPartial: true });
  const { run } = await runCheck(pool.trunkPi, ctx, command, {
    signal: stopper.signal,
    onUpdate: (result) => showLive({ ...result, isError: false, isPartial: true }),
  });
  stopListening();
  // The session has ended, and there is nowhere left to store or show it.
  if (!runs.delete(stopper)) return;
  pool.trunkPi.appendEntry(CHECK_ENTRY, run);
  tell(ctx, `The user ran the check. ${describeRun(run)}`, { check: run });
  if (isTerminal) return ui.setWidget(WIDGET_KEY, undefined);
  await answer(ctx, plain(`${stripVTControlCharacters(run.output).trimEnd()}\n${describeRun(run)}`.trimStart()));
}

export async function runCheckCommand(scope: Scope, args: string): Promise<void> {
  if (args) return setCheck(scope, args.toLowerCase() === "off" ? null : args);
  const { pool, ctx, runs, name } = scope;
  const { command, file } = findCheck(ctx, pool.settings(ctx));
  if (!command)
    return answer(
      ctx,
      `${command === null ? "The check is off" : "No check is set"}. Set one like this: ${name} npm test`,
    );
  if (runs.size > 0) return notify(ctx, "The check is already running.", "error");

  const shown = answer(ctx, plain(`The check, ${file ? `from ${file}` : "set for this session"}: ${command}`));
  const running = runAndShow(scope, command);
  // The terminal takes no prompt until a command has returned.
  if (host.outputMode(ctx) !== "terminal") await Promise.all([shown, running]);
}
