// Our part of pi's status bar: the mode, and the models of the running workers or, if none runs, of a usual task.
// pi itself shows only the session's model.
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
  const usual = readTiers(session, services, ctx)[state.tier ?? "medium"].choices[0]?.model;
  // Without credentials, pi puts a placeholder in the model's place.
  const next = usual && ctx.modelRegistry.hasConfiguredAuth(usual) ? usual.id : "";
  const models = working.size > 0 ? [...working.values()] : [next];
  const names = [...new Set(models.map((model) => model.slice(model.lastIndexOf("/") + 1)))].join(", ");
  return `${mode}${names && ` · workers: ${names}`}${state.tier ? ` (tier ${state.tier})` : ""}`;
}

export function showStatus(session: Session, ctx: ExtensionContext): void {
  if (ctx.hasUI) ctx.ui.setStatus(STATUS_KEY, ctx.ui.theme.fg("dim", `orchestrator: ${describe(session, ctx)}`));
}

export function keepStatus(session: Session): void {
  const { pi, working } = session;
  let open: ExtensionContext | undefined;
  const withdraw = pi.events.on(PROGRESS_CHANNEL, (data) => {
    // Only the sub-agent package emits on this channel.
    const { worker, model, status } = data as Progress;
    const now = status === "running" ? model : undefined;
    if (!open || working.get(worker) === now) return;
    if (now) working.set(worker, now);
    else working.delete(worker);
    showStatus(session, open);
  });
  pi.on("session_start", (_event, ctx) => {
    open = ctx;
  });
  // Another extension may have switched the spawn tools off or on.
  pi.on("agent_start", (_event, ctx) => showStatus(session, ctx));
  pi.on("model_select", (_event, ctx) => showStatus(session, ctx));
  pi.on("session_shutdown", withdraw);
}
