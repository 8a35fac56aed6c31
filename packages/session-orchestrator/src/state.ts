import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { OrchestratorMode, Tier } from "../../session-subagent/src/contract.ts";

export const STATE_ENTRY = "orchestrator-state";

/** What is kept with the session. */
export interface State {
  version: 1;
  /** Unset until the user chooses. */
  mode?: OrchestratorMode;
  /**
   * The mode in which the session's first prompt ran, so that a later edit of the settings affects only new sessions.
   */
  firstMode?: OrchestratorMode;
  /** The dearest tier that a worker may run on. Unset means `high`. */
  maxTier?: Tier;
  /** The tier that every worker runs on. Unset, each task gets its own. */
  tier?: Tier;
  /** Tools that we have switched off. */
  withheld: string[];
  /** Tools that we switched on for the trunk, and must switch off again when the orchestrator is turned off. */
  lent: string[];
  /** The tools that the user has had a notice about. */
  told: string[];
}

/** Release 0.1.0 had only the modes `strict` and `off`, and stored the choice as `enabled`. */
function migrate({ enabled, ...state }: State & { enabled?: boolean }): State {
  if (state.mode || enabled === undefined) return state;
  return { ...state, mode: enabled ? "strict" : "off" };
}

/** The newest state on any branch, so that a move in the tree keeps the user's choice. */
export function readState(entries: SessionEntry[]): State {
  const states = entries.flatMap((entry) =>
    entry.type === "custom" && entry.customType === STATE_ENTRY ? [entry.data as State | undefined] : [],
  );
  const newest = states.findLast((state) => state?.version === 1);
  return newest ? migrate(newest) : { version: 1, withheld: [], lent: [], told: [] };
}

export const delegates = (mode: OrchestratorMode): boolean => mode === "strict" || mode === "light";
