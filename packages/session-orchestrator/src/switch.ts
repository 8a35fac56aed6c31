import type { ExtensionContext, SessionStartEvent } from "@mariozechner/pi-coding-agent";
import { SERVICES_CHANNEL, type Services } from "../../session-subagent/src/contract.ts";
import { releaseTrunk, restrictTrunk } from "./restrict.ts";
import { findTrunkTools, notify, OFF_FLAG, type Session, saveState } from "./session.ts";
import { readState } from "./state.ts";

const NO_PACKAGE = `The orchestrator is off: it needs pi-extension-session-subagent. Install that from where you got this package:
  in a clone:         pi install ./packages/session-subagent
  from your registry: pi install npm:pi-extension-session-subagent`;
const NO_SPAWN_TOOL =
  'The orchestrator is off: this session would have no spawn tool. Check --tools, and "mainExtra" in tools.json.';

export function startSession(session: Session, event: SessionStartEvent, ctx: ExtensionContext): void {
  session.state = readState(ctx.sessionManager.getEntries());
  session.readLivePrompt = () => ctx.getSystemPrompt();
  session.pi.events.emit(SERVICES_CHANNEL, (services: Services) => {
    session.services = services;
  });
  // The flag stays set through /reload and /resume, where a choice made since then wins.
  const flagDecides = event.reason === "startup" || session.state.enabled === undefined;
  if (flagDecides && session.pi.getFlag(OFF_FLAG)) saveState(session, { enabled: false });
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

export function switchMode(session: Session, enabled: boolean, ctx: ExtensionContext): void {
  // While off, the active tools are plain pi's own, so older notes on them no longer hold.
  const afresh = enabled && session.state.enabled === false ? { withheld: [], lent: [] } : {};
  saveState(session, { enabled, ...afresh });
  applyMode(session, ctx);
}

export function applyMode(session: Session, ctx: ExtensionContext): void {
  if (!restrictTrunk(session, ctx)) releaseTrunk(session);
}

/** Says why the orchestrator cannot run though it is wanted, and returns whether that is so. */
export function reportObstacle(session: Session, ctx: ExtensionContext): boolean {
  if (session.state.enabled === false || findTrunkTools(session, ctx)) return false;
  if (session.services) notify(ctx, NO_SPAWN_TOOL, "warning");
  else notify(ctx, NO_PACKAGE, "error");
  return true;
}
