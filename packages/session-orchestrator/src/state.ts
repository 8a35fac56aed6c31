import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { OrchestratorMode, Tier } from "../../session-subagent/src/contract.ts";

export const STATE_ENTRY = "orchestrator-state";

/** What is kept with the session. */
export interface State {
  version: 1;
  /** Unset until the user chooses. */
  mode?: OrchestratorMode;
  /** The mode of its first prompt. A later edit of the settings is for new sessions. */
  firstMode?: OrchestratorMode;
  /** Whether `mode` delegates. In sessions from 0.1.0 it stands alone, for `strict` or `off`. */
  enabled?: boolean;
  /** The dearest tier that a worker may run on. Unset means `high`. */
  maxTier?: Tier;
  /** The tier that every worker runs on. Unset, each task gets its own. */
  tier?: Tier;
  /** Tools that we have switched off. */
  withheld: string[];
  /** Tools that are active only because the trunk's set names them. */
  lent: string[];
  /** The tools that the user has had a notice about. */
  told: string[];
}

/** The newest state on any branch, so that a move in the tree keeps the user's choice. */
export function readState(entries: SessionEntry[]): State {
  const states = entries.flatMap((entry) =>
    entry.type === "custom" && entry.customType === STATE_ENTRY ? [entry.data as State | undefined] : [],
  );
  return states.findLast((state) => state?.version === 1) ?? { version: 1, withheld: [], lent: [], told: [] };
}

export const delegates = (mode: OrchestratorMode): boolean => mode === "strict" || mode === "light";

export function chosenMode({ mode, enabled }: State): OrchestratorMode | undefined {
  return mode ?? (enabled === undefined ? undefined : enabled ? "strict" : "off");
}
