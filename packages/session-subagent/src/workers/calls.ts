// All that happens before and after a worker's tool call, in order.
// pi runs the hooks of a call, and then those of its result, in the order in which they were registered.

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
  // 1. The call is noted: for the screen, and for the footer if it is denied or is an edit that fails.
  noteCalls(pi, round);
  pi.on("tool_call", ({ toolName }, ctx) => {
    // 2. What the user's gates have stored in the trunk since the last call is copied here, where they will look for it.
    copyState(writableTree(ctx));
    // 3. A tool that this round may not use, or that an extension has switched off, is refused.
    const reason = toolset.findRefusal(round, toolName);
    return reason ? { block: true, reason } : undefined;
  });
}

// 4. The user's own extensions judge the call. Later, they see its whole result before anything below cuts or saves it.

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
  const isReadOnly =
    (start.kind === "read" || start.role?.isReadOnly === true) &&
    settings.readOnly.value.some((mode) => mode !== "prompt");
  const runs: Runs = new Map();
  return [
    // 5. An isolated worker's paths into the user's folder are turned towards its own copy.
    ...(isolation ? [isolation.redirect] : []),
    // 6. Search may refuse a blind read of a long file, and shortens what grep prints.
    ...search,
    (pi) => {
      // 7. A file that `diff` or `git_read` names is put to the user's gates as a `read`.
      gateGitTools(pi);
      // 8. A call that copies one of masking's placeholders is refused.
      refuseMaskedCopies(pi, scope);
      // 9. A saved output that the call names, and that is gone, is written again.
      restoreOutputs(pi, trunk);
      // 10. A read worker's command is checked, or sandboxed. Every worker's bash tells the status of each stage.
      if (isReadOnly) enforceReadOnly(pi, settings, (open) => replaceBash(pi, runs, open));
      else replaceBash(pi, runs);
      // 11. Files are looked at before and after the call. A write over a change that the worker has not seen is refused.
      watchFiles(pi, tracker, round, isReadOnly);

      // The tool runs.

      // 12. A command's statuses, and the changes that it made, become evidence.
      watchCommands(pi, round, tracker.timelineOf(round.cwd), runs);
      // 13. The result of a worker that failed is marked as an error.
      markFailedSpawns(pi);
      // 14. A `read` of a folder becomes its listing. That is done before the user's hooks see the result.
      listFolders(pi, scope);
      // 15. A long result is cut, and saved whole.
      truncateResults(pi, scope);
    },
  ];
}

/** Calls of these may overlap. */
const LOOKING = /^(?:read|grep|find|ls|git_read|diff|semble_\w+|get_skill_detail|search_tools|describe_tools)$/;

/** pi runs the calls of a response at once, unless one of their tools is marked. It may make its tools anew at any turn. */
export function keepCallsInOrder({ agent }: AgentSession): void {
  agent.subscribe(({ type }) => {
    for (const tool of type === "turn_start" ? agent.state.tools : []) {
      if (!LOOKING.test(tool.name) && !isSpawnTool(tool.name)) tool.executionMode = "sequential";
    }
  });
}
