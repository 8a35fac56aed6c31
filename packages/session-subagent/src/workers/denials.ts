// Notes the calls that a round's footer must name: those that a gate denied, and the edits that failed.

import { resolve } from "node:path";
import type { ExtensionAPI, ToolCallEvent } from "@mariozechner/pi-coding-agent";
import { OUT_OF_DATE } from "../files/hooks.ts";
import { lineage } from "../files/tracking.ts";
import { realPath } from "../host/paths.ts";
import { EDITORS, parentCallOf } from "../host/tools.ts";
import { oneLine, textOf } from "../text/content.ts";
import type { Round } from "./state.ts";

/** The arguments that say most about a call, best first. */
const SUBJECTS = ["command", "query", "pattern", "path", "file_path", "task", "id", "action", "name", "question"];
const CALL_LENGTH = 120;
const REASON_LENGTH = 200;
const NOT_ITS_TOOL = "not one of its tools";

export function describeCall(tool: string, args: Record<string, unknown>): string {
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === "string") ?? "";
  return oneLine(`${tool} ${subject}`, CALL_LENGTH);
}

export function noteDenial(round: Round, tool: string, input: Record<string, unknown>, reason: string): void {
  const call = oneLine(`${tool} ${input.command ?? input.path ?? ""}`, CALL_LENGTH);
  for (const { activity } of lineage(round)) activity.denied.push({ call, reason: oneLine(reason, REASON_LENGTH) });
}

/** Notes the latest call, those that were denied, and the edits that failed. Register it first. */
export function noteCalls(pi: ExtensionAPI, round: Round): void {
  /**
   * The calls that have reached the `tool_call` hooks. pi has no event for a refusal: it is one of these that ends
   * with no `tool_result`.
   */
  const atGates = new Map<string, ToolCallEvent>();
  const edits = new Map<string, { path: string; call: string }>();

  pi.on("tool_execution_start", (event) => {
    if (parentCallOf(event)) return;
    const { toolName, toolCallId, args } = event;
    round.live.step = describeCall(toolName, Object(args));
    const active = pi.getActiveTools();
    const reached = toolName === "execute_tool" && typeof args?.id === "string" ? args.id : toolName;
    if (!active.includes(toolName)) noteDenial(round, toolName, args ?? {}, NOT_ITS_TOOL);
    else if (!active.includes(reached)) noteDenial(round, reached, Object(args.params), NOT_ITS_TOOL);
    else if (EDITORS.includes(toolName))
      edits.set(toolCallId, { path: String(args?.path ?? ""), call: round.live.step });
  });
  pi.on("tool_call", (call) => void atGates.set(call.toolCallId, call));
  pi.on("tool_result", ({ toolCallId }) => void atGates.delete(toolCallId));

  pi.on("tool_execution_end", ({ toolCallId: id, isError, result }) => {
    const [text, edit] = [textOf(result?.content ?? []), edits.get(id)];
    edits.delete(id);
    // On the old host, a call made through `execute_tool` has no end event, so it is found by its parent's id.
    const refused = [...atGates.values()].find((call) => call.toolCallId === id || parentCallOf(call) === id);
    if (refused) atGates.delete(refused.toolCallId);
    // Our own refusal of a stale write only asks the worker to read the file again, so it is not listed as a denial.
    if (refused && text !== OUT_OF_DATE) {
      if (text !== "Operation aborted") noteDenial(round, refused.toolName, refused.input, text);
    } else if (edit && text !== "Operation aborted") {
      const file = realPath(resolve(round.cwd, edit.path));
      for (const { witness } of lineage(round)) witness.evidence.noteEdit(file, isError ? edit.call : undefined);
    }
  });
}
