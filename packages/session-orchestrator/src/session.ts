import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { KINDS, type Kind, type Services, SPAWN_TOOLS } from "../../session-subagent/src/contract.ts";
import { readState, STATE_ENTRY, type State } from "./state.ts";

export const OFF_FLAG = "no-orchestrator";

/** What the hooks and the command share. */
export interface Session {
  pi: ExtensionAPI;
  state: State;
  /** Unset while the sub-agent package is missing. */
  services?: Services;
  /** The system prompt as pi holds it now, which `before_agent_start` does not show on the old host. */
  readLivePrompt: () => string;
  /** The faults in settings that were reported since pi started. */
  reported: Set<string>;
}

export function createSession(pi: ExtensionAPI): Session {
  return { pi, state: readState([]), readLivePrompt: () => "", reported: new Set() };
}

export function saveState(session: Session, change: Partial<State>): void {
  const state = { ...session.state, ...change };
  if (isDeepStrictEqual(state, session.state)) return;
  session.state = state;
  session.pi.appendEntry(STATE_ENTRY, state);
}

export function findSpawnableKinds(tools: string[]): Kind[] {
  return KINDS.filter((kind) => tools.includes(SPAWN_TOOLS[kind]));
}

/** The trunk's tools, or nothing while pi is to be left plain. Asked each time, since tools can register late. */
export function findTrunkTools({ services, state }: Session, ctx: ExtensionContext): string[] | undefined {
  if (!services || state.enabled === false) return undefined;
  const tools = services.toolsOf("trunk", ctx);
  return findSpawnableKinds(tools).length > 0 ? tools : undefined;
}

export function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else process.stderr.write(`${message}\n`);
}
