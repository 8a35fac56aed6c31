// Starts a session in its mode, switches between modes, and tells the other packages which mode is on.
import type { ExtensionContext, SessionStartEvent } from "@mariozechner/pi-coding-agent";
import {
  type ModeQuery,
  type OrchestratorMode,
  SERVICES_CHANNEL,
  type Services,
  SWITCH_CHANNEL,
} from "../../session-subagent/src/contract.ts";
import { restoreToolOrder } from "./host/tools.ts";
import { equipTrunk, findUsableTools, releaseTools, withdrawOwnTools } from "./restrict.ts";
import { findTrunkTools, modeOf, notify, OFF_FLAG, type Session, saveState } from "./session.ts";
import { delegates, readState } from "./state.ts";
import { showStatus } from "./status.ts";
import { place } from "./workspace.ts";

const NO_PACKAGE = `The orchestrator is off: it needs pi-extension-session-subagent. Install that from where you got this package:
  in a clone:         pi install ./packages/session-subagent
  from your registry: pi install npm:pi-extension-session-subagent`;
const NO_SPAWN_TOOL =
  'The orchestrator is off while this session has no spawn tool. Check --tools, "mainExtra" in tools.json, and extensions that switch tools off.';

/** Reads the stored state and fetches the services. Another package may ask for the mode before our `session_start`. */
function open(session: Session, ctx: ExtensionContext): void {
  session.isOpen = true;
  session.state = readState(ctx.sessionManager.getEntries());
  session.pi.events.emit(SERVICES_CHANNEL, (services: Services) => {
    if (!session.services) services.onTrustChange((current) => applyMode(session, current));
    session.services = services;
  });
}

export function answerModeQuery(session: Session, query: ModeQuery): void {
  if (!session.isOpen) open(session, query.ctx);
  query.mode = modeOf(session, query.ctx);
  query.trunkTools = () => findUsableTools(session, query.ctx);
  query.equipTrunk = () => void equipTrunk(session, query.ctx);
  query.place = (task, tier) => place(session, query.ctx, task, tier);
}

export function startSession(session: Session, event: SessionStartEvent, ctx: ExtensionContext): void {
  open(session, ctx);
  session.readLivePrompt = () => ctx.getSystemPrompt();
  // The flag stays set through /reload and /resume, where a choice made since then wins.
  const flagDecides = event.reason === "startup" || session.state.mode === undefined;
  if (flagDecides && session.pi.getFlag(OFF_FLAG)) saveState(session, { mode: "off" });
  applyMode(session, ctx);
  reportObstacle(session, ctx);
  if (event.reason === "startup") reportLostPrompt(ctx);
}

/** pi takes the word after any extension's flag for its value, and drops it. */
function reportLostPrompt(ctx: ExtensionContext): void {
  const flag = `--${OFF_FLAG}`;
  const lost = process.argv.find((word, index) => process.argv[index - 1] === flag && !/^[-@]/.test(word));
  if (lost) notify(ctx, `pi dropped ${JSON.stringify(lost)}. Put the prompt before ${flag}.`, "error");
}

export function switchMode(session: Session, mode: OrchestratorMode, ctx: ExtensionContext): void {
  saveState(session, { mode });
  applyMode(session, ctx);
  if (mode === "plain") restoreToolOrder(session.pi);
  session.pi.events.emit(SWITCH_CHANNEL, mode);
}

export function applyMode(session: Session, ctx: ExtensionContext): void {
  releaseTools(session, ctx);
  equipTrunk(session, ctx);
  withdrawOwnTools(session, ctx);
  showStatus(session, ctx);
}

/** Says why the orchestrator cannot run though it is wanted, and returns whether that is so. */
export function reportObstacle(session: Session, ctx: ExtensionContext): boolean {
  if (!delegates(modeOf(session, ctx)) || findTrunkTools(session, ctx)) return false;
  if (session.services) notify(ctx, NO_SPAWN_TOOL, "warning");
  else notify(ctx, NO_PACKAGE, "error");
  return true;
}
