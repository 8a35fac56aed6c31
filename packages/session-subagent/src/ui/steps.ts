// Draws a worker's steps with the components that pi draws its own with.

import { stripVTControlCharacters } from "node:util";
import type { AssistantMessage, ToolCall } from "@mariozechner/pi-ai";
import { AssistantMessageComponent, type SessionEntry, type Theme } from "@mariozechner/pi-coding-agent";
import type { Component } from "@mariozechner/pi-tui";
import { createCallView, mapTexts } from "../host/components.ts";
import type { CheckRun } from "../store/format.ts";
import { messagesOn } from "../store/history.ts";
import { checkRunIn } from "../store/reader.ts";
import { plain, plainLine } from "../text/terminal.ts";
import type { Round, StepResult } from "../workers/state.ts";
import { rows } from "./drawing.ts";
import { lookOfTool } from "./tool-rows.ts";

export interface StepsLook {
  theme: Theme;
  cwd: string;
  isExpanded: boolean;
  /** Draws what is no step, such as a task. */
  drawOther(entry: SessionEntry): Component | undefined;
  /** Whether a response is for `drawOther` too. */
  isOther?(entry: SessionEntry): boolean;
}

type CallLook = Pick<StepsLook, "cwd" | "isExpanded">;

const shown = (text: string): string => plain(stripVTControlCharacters(text));

function drawCall(call: ToolCall, result: StepResult | undefined, { cwd, isExpanded }: CallLook): Component {
  const view = createCallView(mapTexts(call, plain), lookOfTool(call.name), cwd);
  if (isExpanded) view.setExpanded(true);
  if (result) {
    const { content = [], details, isError, isPartial } = result;
    const texts = content.filter(({ type }) => type === "text");
    view.updateResult(mapTexts({ content: texts, details, isError }, shown), isPartial);
  }
  return view;
}

export const drawCheck = (command: string, result: StepResult, look: CallLook): Component =>
  drawCall({ type: "toolCall", id: "check", name: "bash", arguments: { command } }, result, look);

export function drawCheckRun({ command, status, output }: CheckRun, look: CallLook): Component {
  const isError = status !== "passed" && status !== "unproven";
  return drawCheck(command, { content: [{ type: "text", text: output }], isError }, look);
}

function drawStoredCheck(entry: SessionEntry, look: StepsLook): Component | undefined {
  const run = checkRunIn(entry);
  return run && drawCheckRun(run, look);
}

const VERDICTS: Record<CheckRun["status"], string> = {
  passed: "It passed",
  failed: "It failed",
  unproven: "It proves nothing, as a stage's status is unknown or files changed while it ran",
  blocked: "It was blocked",
  stopped: "It was stopped",
};

export const describeRun = ({ status, command }: CheckRun): string => `${VERDICTS[status]}: ${plainLine(command)}`;

function drawWords(response: AssistantMessage, { isExpanded }: StepsLook): Component {
  const content = response.content.filter(({ type }) => type === "text" || (isExpanded && type === "thinking"));
  return new AssistantMessageComponent(mapTexts({ ...response, content, stopReason: "stop" }, plain));
}

/** Keeps what it has drawn, since pi asks for every line on each frame. */
export class Steps {
  private readonly drawn = new WeakMap<object, { key: unknown[]; component?: Component }>();

  draw(entries: SessionEntry[], live: Round["live"] | undefined, look: StepsLook): Component[] {
    const messages = messagesOn(entries);
    const results = new Map<string, StepResult>(live?.results);
    for (const message of messages) if (message.role === "toolResult") results.set(message.toolCallId, message);

    const keep = (subject: object, state: unknown, make: () => Component | undefined): Component[] => {
      const key = [state, look.isExpanded, look.theme.fg("text", ""), look.theme.bg("toolSuccessBg", "")];
      let known = this.drawn.get(subject);
      if (!known || key.some((part, at) => part !== known?.key[at])) {
        const made = make();
        known = { key, component: made && rows((width) => made.render(width)) };
        this.drawn.set(subject, known);
      }
      return known.component ? [known.component] : [];
    };
    /** `age` tells the states of a response that is streaming apart. */
    const drawResponse = (response: AssistantMessage, age?: number): Component[] => [
      ...keep(response, age, () => drawWords(response, look)),
      ...response.content.flatMap((block) =>
        block.type === "toolCall"
          ? keep(block, age ?? results.get(block.id), () => drawCall(block, results.get(block.id), look))
          : [],
      ),
    ];

    const streaming = live?.response;
    const isStored = messages.findLast(({ role }) => role === "assistant")?.timestamp === streaming?.timestamp;
    return [
      ...entries.flatMap((entry) =>
        entry.type === "message" && entry.message.role === "assistant" && !look.isOther?.(entry)
          ? drawResponse(entry.message)
          : keep(entry, undefined, () => drawStoredCheck(entry, look) ?? look.drawOther(entry)),
      ),
      ...(live?.check
        ? keep(live.check, undefined, () => live.check && drawCheck(live.check.command, live.check.result, look))
        : []),
      ...(streaming && !isStored ? drawResponse(streaming, live.updates) : []),
    ];
  }
}
