// Draws a worker's steps with the components that pi draws its own with.

import { stripVTControlCharacters } from "node:util";
import type { AssistantMessage, ToolCall } from "@mariozechner/pi-ai";
import { AssistantMessageComponent, type SessionEntry, type Theme } from "@mariozechner/pi-coding-agent";
import type { Component } from "@mariozechner/pi-tui";
import { createCallView, mapTexts } from "../host/components.ts";
import type { CheckRun } from "../store/format.ts";
import { messagesOn } from "../store/history.ts";
import { checkRunIn } from "../store/reader.ts";
import { duration, plain, plainLine } from "../text/terminal.ts";
import type { Round, StepResult } from "../workers/state.ts";
import { rows } from "./drawing.ts";
import { lookOfTool } from "./tool-rows.ts";

export interface StepsLook {
  theme: Theme;
  cwd: string;
  isExpanded: boolean;
  hidesThinking: boolean;
  /** Draws an entry that is neither a response nor a check, such as a task. */
  drawOther(entry: SessionEntry): Component | undefined;
  /** Whether `drawOther` also draws this response's text. Its thinking is drawn as usual. */
  isOther?(entry: SessionEntry): boolean;
}

type CallLook = Pick<StepsLook, "cwd" | "isExpanded">;

const shown = (text: string): string => plain(stripVTControlCharacters(text));

/** In pi's words. A running command's time moves by whole seconds, so that it is drawn again only that often. */
function describeTime(result: StepResult | undefined): string | undefined {
  const format = (seconds: number): string => (seconds < 60 ? `${seconds.toFixed(1)}s` : duration(seconds));
  if (result?.durationMs !== undefined) return `Took ${format(result.durationMs / 1000)}`;
  return result?.startedAt ? `Elapsed ${format(Math.floor((Date.now() - result.startedAt) / 1000))}` : undefined;
}

function drawCall(call: ToolCall, result: StepResult | undefined, { cwd, isExpanded }: CallLook): Component {
  const time = call.name === "bash" ? describeTime(result) : undefined;
  const view = createCallView(mapTexts(call, plain), lookOfTool(call.name), cwd, time);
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

export function drawCheckRun({ command, status, output, durationMs }: CheckRun, look: CallLook): Component {
  const isError = status !== "passed" && status !== "unproven";
  return drawCheck(command, { content: [{ type: "text", text: output }], isError, durationMs }, look);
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

function drawWords(response: AssistantMessage, types: ("thinking" | "text")[], look: StepsLook): Component {
  const content = response.content.filter((block) => types.some((type) => type === block.type));
  return new AssistantMessageComponent(
    mapTexts({ ...response, content, stopReason: "stop" }, plain),
    look.hidesThinking,
  );
}

/** Keeps what it has drawn, since pi asks for every line on each frame. */
export class Steps {
  private readonly drawn = new WeakMap<object, { key: unknown[]; component?: Component }>();

  draw(entries: SessionEntry[], live: Round["live"] | undefined, look: StepsLook): Component[] {
    const messages = messagesOn(entries);
    const results = new Map<string, StepResult>(live?.results);
    for (const message of messages) if (message.role === "toolResult") results.set(message.toolCallId, message);

    const style = [look.isExpanded, look.hidesThinking, look.theme.fg("text", ""), look.theme.bg("toolSuccessBg", "")];
    /** Draws `subject` again only if its `state` or the style has changed. */
    const keep = (subject: object, state: unknown[], make: () => Component | undefined): Component[] => {
      const key = [...style, ...state];
      let known = this.drawn.get(subject);
      if (!known || key.some((part, at) => part !== known?.key[at])) {
        const made = make();
        known = { key, component: made && rows((width) => made.render(width)) };
        this.drawn.set(subject, known);
      }
      return known.component ? [known.component] : [];
    };
    const stateOf = (result?: StepResult): unknown[] => [result, describeTime(result)];
    /** `updates` counts the changes to a response that is still streaming, as the object stays the same. */
    const drawResponse = (response: AssistantMessage, updates?: number): Component[] => [
      ...keep(response, [updates, "whole"], () => drawWords(response, ["thinking", "text"], look)),
      ...response.content.flatMap((block) => {
        if (block.type !== "toolCall") return [];
        const result = results.get(block.id);
        return keep(block, [updates, ...stateOf(result)], () => drawCall(block, result, look));
      }),
    ];
    const drawEntry = (entry: SessionEntry): Component[] => {
      const drawOther = (): Component[] => keep(entry, [], () => drawStoredCheck(entry, look) ?? look.drawOther(entry));
      if (entry.type !== "message" || entry.message.role !== "assistant") return drawOther();
      const response = entry.message;
      if (!look.isOther?.(entry)) return drawResponse(response);
      return [
        ...keep(response, [undefined, "thinking"], () => drawWords(response, ["thinking"], look)),
        ...drawOther(),
      ];
    };

    const check = live?.check;
    const streaming = live?.response;
    const isStored = messages.findLast(({ role }) => role === "assistant")?.timestamp === streaming?.timestamp;
    return [
      ...entries.flatMap(drawEntry),
      ...(check ? keep(check, stateOf(check.result), () => drawCheck(check.command, check.result, look)) : []),
      ...(streaming && !isStored ? drawResponse(streaming, live.updates) : []),
    ];
  }
}
