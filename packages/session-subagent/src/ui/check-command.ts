// Offers /check, and says once how to set a check. The rest loads on first use.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { notify } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { outcomeIn, roundOf } from "../store/reader.ts";
import { plain } from "../text/terminal.ts";
import { findCheck } from "../workers/check/check.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { type Command, spell } from "./commands.ts";

const actions = lazy(() => import("./check-actions.ts"));

export function createCheckCommand(pi: ExtensionAPI, pool: Pool): Command {
  /** Holds the run of /check that has not ended. */
  const runs = new Set<AbortController>();
  const command: Command = {
    name: "check",
    description: "Set, run or switch off the command that judges workers' changes",
    run: async (scope, args) => (await actions()).runCheckCommand({ ...scope, runs, name: spell(pi, command) }, args),
  };
  pi.on("session_shutdown", () => {
    for (const run of runs) run.abort();
    runs.clear();
  });

  let hasHinted = false;
  /** The rounds that pi has run since it started. */
  const seen = new Set<string>();
  pool.events.on("spawn", ({ start }) => seen.add(roundOf(start)));
  pool.events.on("end", ({ trunk, parent, check, signal }, outcome) => {
    if (hasHinted || !outcome.passed || parent || check || signal.aborted || !trunk.hasUI) return;
    if (findCheck(trunk, pool.settings(trunk)).command !== undefined) return;
    hasHinted = true;
    const earlier = pool.entries(trunk).flatMap((entry) => outcomeIn(entry) ?? []);
    // A pass from before pi was restarted has had its hint.
    if (earlier.some((one) => one.passed && !seen.has(roundOf(one)))) return;
    const example = outcome.passed.endsWith("…") ? "COMMAND" : plain(outcome.passed);
    notify(trunk, `To have every change tested, and mended if it fails: ${spell(pi, command)} ${example}`);
  });
  return command;
}
