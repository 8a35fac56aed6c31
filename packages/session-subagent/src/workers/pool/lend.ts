// Gives a round what it needs, and runs it. This file and all below it load when the first worker is spawned.

import type { SideBySide } from "../check/side-by-side.ts";
import { runRound } from "../round.ts";
import { attempt, type SessionNeeds, thinkingLevelOf } from "../session.ts";
import type { Round, SpawnCall, SpawnDetails } from "../state.ts";
import type { Roster } from "./choose.ts";

export { brief, openRound } from "./open.ts";

interface Lender extends Roster, SessionNeeds {
  sideBySide: SideBySide;
  /** Starts a round with no tool call, and resolves to its outcome. */
  run(call: SpawnCall): Promise<SpawnDetails>;
}

export async function lendAndRun(pool: Lender, round: Round): Promise<SpawnDetails> {
  const { trunkPi, notebook, toolset, failedModels, sideBySide } = pool;
  const tracker = pool.trackerFor(round.trunk);
  const { kind, mode, role } = round.start;
  await toolset.awaitServers(round);
  return runRound(round, {
    attempt: (choice, prompt, isContinuation) => attempt(round, pool, choice, prompt, isContinuation),
    thinkingLevelOf: (choice) => thinkingLevelOf(trunkPi, round, choice),
    failedModels,
    tracker,
    notebook,
    ladder: {
      trunkPi,
      timeline: tracker.home,
      sideBySide,
      entries: () => pool.entries(round.trunk),
      handOver: (task, stronger) =>
        pool.run({ kind, args: { task, mode, role: role?.name }, ctx: round.trunk, parent: round, stronger }),
    },
  });
}
