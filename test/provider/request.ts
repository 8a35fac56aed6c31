import type { Block, Body, Request } from "./types.ts";

const TASK_HEADING = /^# Task for (w\d+)\n([\s\S]*)/m;

export function blocksOf(content: string | Block[] | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textOf(content: string | Block[] | undefined): string {
  return blocksOf(content)
    .map((block) => block.text ?? textOf(block.content))
    .filter(Boolean)
    .join("\n");
}

export function describeRequest(body: Body, signal: AbortSignal, sent: object = body): Request {
  const sinceReply = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const task = body.messages
    .filter(({ role }) => role === "user")
    .flatMap(({ content }) => blocksOf(content))
    .map((block) => TASK_HEADING.exec(block.text ?? ""))
    .findLast(Boolean);
  return {
    body,
    sent,
    signal,
    model: body.model,
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name }) => name),
    text: body.messages.map(({ content }) => textOf(content)).join("\n"),
    results: sinceReply
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === "tool_result")
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true })),
    worker: task ? { id: task[1], task: task[2].trim() } : undefined,
  };
}
