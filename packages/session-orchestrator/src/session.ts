import { isDeepStrictEqual } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import {
  KINDS,
  type Kind,
  type OrchestratorMode,
  type Services,
  SPAWN_TOOLS,
} from "../../session-subagent/src/contract.ts";
import { delegates, readState, STATE_ENTRY, type State } from "./state.ts";

export const OFF_FLAG = "no-orchestrator";

/** What the trunk gains in light mode. */
const WORKING_TOOLS = ["bash", "edit", "write"];

/** What the hooks and the command share. */
export interface Session {
  pi: ExtensionAPI;
  state: State;
  /** `state` has changed since it was last stored. */
  isUnsaved?: boolean;
  /** The model of each running worker. */
  working: Map<string, string>;
  /** Whether `state` and `services` have been read. */
  isOpen?: boolean;
  /** Unset while the sub-agent package is missing. */
  services?: Services;
  /** The system prompt as pi holds it now, which `before_agent_start` does not show on the old host. */
  readLivePrompt: () => string;
  /** The faults in settings that were reported since pi started. */
  reported: Set<string>;
}

export function createSession(pi: ExtensionAPI): Session {
  return { pi, state: readState([]), readLivePrompt: () => "", reported: new Set(), working: new Map() };
}

export function saveState(session: Session, change: Partial<State>): void {
  const state = { ...session.state, ...change };
  if (!session.isUnsaved && isDeepStrictEqual(state, session.state)) return;
  session.state = state;
  session.isUnsaved = false;
  session.pi.appendEntry(STATE_ENTRY, state);
}

export function findSpawnableKinds(tools: string[]): Kind[] {
  return KINDS.filter((kind) => tools.includes(SPAWN_TOOLS[kind]));
}

export function modeOf({ state, services }: Session, ctx: ExtensionContext): OrchestratorMode {
  return state.mode ?? state.firstMode ?? services?.settings(ctx).orchestrator ?? "strict";
}

/** The trunk's tools, or nothing while it is not restricted. Asked each time, since tools can register late. */
export function findTrunkTools(session: Session, ctx: ExtensionContext): string[] | undefined {
  const tools = delegates(modeOf(session, ctx)) ? listTrunkTools(session, ctx) : [];
  return findSpawnableKinds(tools).length > 0 ? tools : undefined;
}

export function listTrunkTools(session: Session, ctx: ExtensionContext): string[] {
  const { services } = session;
  if (!services) return [];
  const available = modeOf(session, ctx) === "light" ? services.toolsOf("full", ctx) : [];
  return [...new Set([...services.toolsOf("trunk", ctx), ...available.filter((name) => WORKING_TOOLS.includes(name))])];
}

export function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else process.stderr.write(`${message}\n`);
}
