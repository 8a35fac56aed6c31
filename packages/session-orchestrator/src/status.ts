// Our part of pi's status bar: the mode, and the model that does the work. pi itself shows only the session's model.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { PROGRESS_CHANNEL, type Progress } from "../../session-subagent/src/contract.ts";
import { findTrunkTools, modeOf, type Session } from "./session.ts";
import { delegates } from "./state.ts";
import { readTiers } from "./workspace.ts";

const STATUS_KEY = "orchestrator";

function describe(session: Session, ctx: ExtensionContext): string {
  const { services, state, working } = session;
  const mode = modeOf(session, ctx);
  if (!services || !findTrunkTools(session, ctx)) return delegates(mode) ? "off" : mode;
  const next = readTiers(session, services, ctx)[state.tier ?? "medium"].choices[0]?.model.id ?? "";
  const models = working.size > 0 ? [...working.values()].map(({ model }) => model) : [next];
  const names = [...new Set(models.map((model) => model.slice(model.lastIndexOf("/") + 1)))].join(", ");
  return `${mode}${names && ` · workers: ${names}`}${state.tier ? ` (tier ${state.tier})` : ""}`;
}

export function showStatus(session: Session, ctx: ExtensionContext): void {
  if (ctx.hasUI) ctx.ui.setStatus(STATUS_KEY, ctx.ui.theme.fg("dim", `orchestrator: ${describe(session, ctx)}`));
}

/** After a change of the model or the tier, what ran last no longer says what will run next. */
export function forgetEndedWorkers({ working }: Session): void {
  for (const [worker, { isRunning }] of working) if (!isRunning) working.delete(worker);
}

export function keepStatus(session: Session): void {
  const { pi, working } = session;
  let open: ExtensionContext | undefined;
  const withdraw = pi.events.on(PROGRESS_CHANNEL, (data) => {
    // Only the sub-agent package emits on this channel.
    const { worker, model, status } = data as Progress;
    const [known, isRunning] = [working.get(worker), status === "running"];
    if (!open || !model || (known?.model === model && known.isRunning === isRunning)) return;
    working.delete(worker);
    forgetEndedWorkers(session);
    if (isRunning || working.size === 0) working.set(worker, { model, isRunning });
    showStatus(session, open);
  });
  pi.on("session_start", (_event, ctx) => {
    open = ctx;
  });
  // Another extension may have switched the spawn tools off or on.
  pi.on("agent_start", (_event, ctx) => showStatus(session, ctx));
  pi.on("model_select", (_event, ctx) => {
    forgetEndedWorkers(session);
    showStatus(session, ctx);
  });
  pi.on("session_shutdown", withdraw);
}
