// What the trunk and all its workers share.

import type { EventEmitter } from "node:events";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import type { LimitFunction } from "p-limit";
import type { SettingsStore } from "../config/settings.ts";
import type { Kind, ModeQuery, Progress } from "../contract.ts";
import { openStore } from "../files/store.ts";
import { Tracker } from "../files/tracking.ts";
import { notify } from "../host/current.ts";
import type { Outcome } from "../store/format.ts";
import type { SharedState } from "../store/notebook.ts";
import { plain } from "../text/terminal.ts";
import type { Round } from "./state.ts";

export interface Shared {
  /** The trunk's. */
  pi: ExtensionAPI;
  settings: SettingsStore;
  state: SharedState;
  /** Holds the branches when no orchestrator offers the session's own tree. */
  ownTree: SessionManager;
  running: Map<string, Round>;
  events: EventEmitter<{ spawn: [Round]; end: [Round, Outcome]; progress: [Progress] }>;
  lastNumber: number;
  /** When each model last gave way to the next, by `provider/id`. */
  failedAt: Map<string, number>;
  /** Holds the workers beyond `limits.parallel`. */
  queue?: LimitFunction;
  tracker?: Tracker;
  /** The checks that wait for the last of the workers that run side by side. */
  dueChecks: Set<string>;
  /** The tools that an extension registered while it served a worker, by that worker's kind. */
  broughtTools: Record<Kind, string[]>;
  /** What the orchestrator says of the session, if it is installed. */
  askOrchestrator(trunk: ExtensionContext): ModeQuery;
  /** The user has switched all three packages off. */
  isPlain(trunk: ExtensionContext): boolean;
  /** Closes the session of the last worker, which is left open while pi keeps its cache warm. */
  stopWarming?(): void;
  /** Sets this extension up inside a worker. */
  equip(pi: ExtensionAPI, round: Round): void;
}

/** Those of the trunk's `active` tools that the orchestrator does not hide from it. */
export function usableInTrunk(shared: Shared, active: string[], trunk: ExtensionContext): string[] {
  const allowed = shared.askOrchestrator(trunk).trunkTools?.();
  return allowed ? active.filter((name) => allowed.includes(name)) : active;
}

/** Made on first use, which is also when the store cleans itself. */
export function trackerOf(shared: Shared, trunk: ExtensionContext): Tracker {
  if (shared.tracker) return shared.tracker;
  const [id, file] = [trunk.sessionManager.getSessionId(), trunk.sessionManager.getSessionFile()];
  openStore(file !== undefined);
  shared.tracker = new Tracker(trunk.cwd, file ? { id, file } : undefined, (text) =>
    notify(trunk, plain(text), "warning"),
  );
  return shared.tracker;
}

/** Every entry that may hold a worker. */
export const allEntries = ({ ownTree }: Shared, trunk: ExtensionContext): SessionEntry[] => [
  ...trunk.sessionManager.getEntries(),
  ...ownTree.getEntries(),
];
