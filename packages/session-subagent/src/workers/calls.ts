// All that happens before and after a worker's tool call, in order.
//
// Steps 1 to 12, before the tool runs, are numbered in the code below: pi runs hooks in the order of their registration.
// The result takes another order, since some steps wrap all of pi's result hooks (see `aroundResultHooks`):
//
// 13. `truncateResults` puts back the part of a command's output that pi has cut, so that the hooks see all of it.
// 14. `listFolders` turns a `read` of a folder into its listing.
// 15. `gateGitTools` says that a git tool read local files, if an extension has replaced `read`.
// 16. Search puts an outline in place of a refused read, or ranked results in place of a grep's.
// 17. `noteCalls` notes that the call was not denied.
// 18. The user's own extensions see the whole result, and may change it.
// 19. `enforceReadOnly` adds a note if the sandbox may have caused the result.
// 20. `watchFiles` records what the call changed.
// 21. `watchCommands` turns a command's exit statuses and changes into evidence.
// 22. `markFailedSpawns` marks the result of a failed worker as an error, and session.ts's meter notes the cost so far.
// 23. Search shortens its own results, and a grep's flood of matches.
// 24. `truncateResults` cuts a long result, and saves the whole.
// 25. `noteCalls` notes a denial or a failed edit for the footer. A refused call skips steps 13 to 24.

import type { AgentSession, ExtensionAPI, ExtensionFactory } from "@mariozechner/pi-coding-agent";
import { refuseMaskedCopies } from "../context/masking.ts";
import { restoreOutputs } from "../context/outputs.ts";
import type { Scope } from "../context/stage.ts";
import { truncateResults } from "../context/truncation.ts";
import type { Settings } from "../contract.ts";
import { watchFiles } from "../files/hooks.ts";
import type { Tracker } from "../files/tracking.ts";
import { writableTree } from "../host/tree.ts";
import { enforceReadOnly } from "../readonly/enforce.ts";
import { readOnlyFor } from "../readonly/modes.ts";
import { isSpawnTool } from "../store/reader.ts";
import { listFolders } from "../tools/folders.ts";
import { gateGitTools } from "../tools/git-gates.ts";
import { type Runs, replaceBash } from "./check/shell.ts";
import { watchCommands } from "./check/witness.ts";
import { noteCalls } from "./denials.ts";
import type { StateCopier } from "./seed.ts";
import { markFailedSpawns } from "./spawn-tools.ts";
import type { Round } from "./state.ts";
import type { Toolset } from "./toolset.ts";

/** First, so that the user's gates ask about no call that is refused anyway. */
export function beforeUsersHooks(pi: ExtensionAPI, round: Round, toolset: Toolset, copyState: StateCopier): void {
  // 1. The call is noted for the screen. A call to a tool that the worker lacks is noted as denied.
  noteCalls(pi, round);
  pi.on("tool_call", ({ toolName }, ctx) => {
    // 2. What the user's gates have stored in the trunk since the last call is copied here, where they will look for it.
    copyState(writableTree(ctx));
    // 3. A tool that this round may not use, or that an extension has switched off, is refused.
    const reason = toolset.findRefusal(round, toolName);
    return reason ? { block: true, reason } : undefined;
  });
}

// 4. The user's own extensions judge the call.

interface Surroundings {
  scope: Scope;
  settings: Settings;
  tracker: Tracker;
  /** The search package, if it is installed. */
  search: ExtensionFactory[];
}

/** Last, so that the user's gates see the call as the model wrote it. */
export function afterUsersHooks(round: Round, { scope, settings, tracker, search }: Surroundings): ExtensionFactory[] {
  const { start, trunk, isolation } = round;
  const readOnly = readOnlyFor(start, settings);
  const runs: Runs = new Map();
  return [
    // 5. An isolated worker's paths into the user's folder are turned towards its own copy.
    ...(isolation ? [isolation.redirect] : []),
    // 6. Search asks the user's gates about the paths in its own calls, and spots a grep or a whole read of a long file.
    ...search,
    (pi) => {
      // 7. A file that `diff` or `git_read` names is put to the user's gates as a `read`.
      gateGitTools(pi);
      // 8. A call that copies one of masking's placeholders is refused.
      refuseMaskedCopies(pi, scope);
      // 9. A saved output that the call names, and that is gone, is written again.
      restoreOutputs(pi, trunk);
      // 10. A read worker's command is checked, or sandboxed. Every worker's bash tells the status of each stage.
      if (readOnly) enforceReadOnly(pi, { ...settings, readOnly }, (open) => replaceBash(pi, runs, open));
      else replaceBash(pi, runs);
      // 11. The state of the files is recorded. A write over a change that the worker has not seen is refused.
      watchFiles(pi, tracker, round, readOnly !== undefined);
      // 12. A command's start is noted, to tell its changes from earlier ones.
      watchCommands(pi, round, tracker.timelineOf(round.cwd), runs);

      // These act only on the result. Of those that wrap the hooks, the last one registered is the outermost.
      markFailedSpawns(pi);
      listFolders(pi, scope);
      truncateResults(pi, scope);
    },
  ];
}

/** These tools change nothing, so their calls may run at the same time. */
const LOOKING = /^(?:read|grep|find|ls|git_read|diff|semble_\w+|get_skill_detail|search_tools|describe_tools)$/;

/**
 * pi runs the calls of a response at the same time, unless one of their tools is marked as sequential.
 * The marks are set at every turn, since pi may have made its tools anew.
 */
export function keepCallsInOrder({ agent }: AgentSession): void {
  agent.subscribe(({ type }) => {
    for (const tool of type === "turn_start" ? agent.state.tools : []) {
      if (!LOOKING.test(tool.name) && !isSpawnTool(tool.name)) tool.executionMode = "sequential";
    }
  });
}
