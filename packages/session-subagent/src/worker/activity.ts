// Watches what a worker really does, for the footer of its report.

import type { AgentSession, SessionEntry } from "@mariozechner/pi-coding-agent";
import { LIMIT_TEXT } from "../config/wording.ts";
import { addToBill, chargeOf } from "../cost/charge.ts";
import { oneLine, textOf } from "../history/content.ts";
import { EDITORS, SHELLS } from "../host/launch.ts";
import { watchRefusals } from "../host/session.ts";
import { lineage, type Worker } from "./crew.ts";

/** The arguments that say most about a call, best first. */
const SUBJECTS = ["command", "query", "pattern", "path", "file_path", "task", "id", "action", "name"];
const CALL_LENGTH = 120;
const REASON_LENGTH = 200;

export function countEntry(worker: Worker, entry: SessionEntry): void {
  const charge = chargeOf(entry, worker.activity.model);
  const dollars = charge?.cost ?? 0;
  const message = entry.type === "message" ? entry.message : undefined;
  // A request that was refused or called off is no step.
  const isStep = message?.role === "assistant" && (message.content.length > 0 || message.usage.totalTokens > 0);
  worker.budget.charge(dollars);
  for (const { activity } of lineage(worker)) {
    activity.cost += dollars;
    if (charge) activity.bill = addToBill(activity.bill ?? [], { ...charge, worker: worker.start.worker });
    if (isStep) activity.steps++;
  }
}

export function describeCall(tool: string, args: Record<string, unknown>): string {
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === "string") ?? "";
  return oneLine(`${tool} ${subject}`, CALL_LENGTH);
}

/** Notes the latest call, those that were denied, and how the last command and the last edit ended. */
export function watchCalls(session: AgentSession, worker: Worker): void {
  const commands = new Map<string, string>();
  const edits = new Map<string, string>();

  function deny(tool: string, input: Record<string, unknown>, reason: string): void {
    const call = oneLine(`${tool} ${input.command ?? input.path ?? ""}`, CALL_LENGTH);
    for (const { activity } of lineage(worker)) activity.denied.push({ call, reason: oneLine(reason, REASON_LENGTH) });
  }

  watchRefusals(session, ({ toolCallId, toolName, input }, reason) => {
    commands.delete(toolCallId);
    edits.delete(toolCallId);
    deny(toolName, input, reason);
  });
  session.agent.subscribe((event) => {
    if (event.type === "tool_execution_start") {
      const { toolName, toolCallId, args } = event;
      worker.step = describeCall(toolName, Object(args));
      const active = session.getActiveToolNames();
      const reached = toolName === "execute_tool" && typeof args?.id === "string" ? args.id : toolName;
      if (!active.includes(toolName)) deny(toolName, args ?? {}, LIMIT_TEXT.notItsTool);
      else if (!active.includes(reached)) deny(reached, Object(args.params), LIMIT_TEXT.notItsTool);
      else if (SHELLS.includes(toolName)) commands.set(toolCallId, oneLine(String(args?.command), CALL_LENGTH));
      else if (EDITORS.includes(toolName)) edits.set(toolCallId, worker.step);
    }
    if (event.type !== "message_end" || event.message.role !== "toolResult") return;
    const { toolCallId, isError, content } = event.message;
    if (edits.has(toolCallId)) worker.activity.failedEdit = isError ? edits.get(toolCallId) : undefined;
    edits.delete(toolCallId);
    const command = commands.get(toolCallId);
    if (!command) return;
    commands.delete(toolCallId);
    const exit = /Command (exited with code \d+|timed out|aborted)[^\n]*\s*$/.exec(textOf(content))?.[1] ?? "failed";
    worker.activity.failedCommand = isError ? { command, exit } : undefined;
  });
}
