// What both stress runs share: seeded choices, and the steps that a worker takes.
import { createHash } from "node:crypto";
import { blocksOf } from "../../test/provider/request.ts";
import { bash, call } from "../../test/provider/script.ts";
import type { Reply, Request } from "../../test/provider/types.ts";
import { model } from "../../test/support/scratch.ts";
import { messagesOf } from "../../test/support/session-file.ts";

export const MAX_STEPS = 4;

/** A whole number below `bound` that depends only on `key`, and so not on the order in which workers run. */
export function pick(bound: number, ...key: unknown[]): number {
  return createHash("sha256").update(key.join()).digest().readUInt32BE() % bound;
}

const outputOf = (step: number) => `output of step ${step}\n${"a line of a file\n".repeat(100)}`;

/** Workers run on `small`, so a session that resumed on a branch would show it. */
export const PROJECT = {
  files: Object.fromEntries(Array.from({ length: MAX_STEPS }, (_, step) => [`${step}.txt`, outputOf(step)])),
  models: [model("main"), model("small", 1)],
  keepRequests: false,
};
export const ROUTING = { "model-routing.json": { medium: "scripted/small" } };

/** How many tool results the worker has sent back. */
export function finishedSteps({ body }: Request): number {
  return body.messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type === "tool_result").length;
}

export function takeStep(step: number): Reply {
  return step % 2 ? bash(`cat ${step}.txt`) : call("read", { path: `${step}.txt` });
}

/** Whether a branch is one unbroken chain that holds the first `count` steps, in order. */
export function holdsSteps(branch, count: number): boolean {
  const results = messagesOf(branch, "toolResult").slice(0, count);
  const calls = messagesOf(branch, "assistant").flatMap(({ content }) => content.map(({ id }) => id));
  return (
    branch.every((entry, index) => index === 0 || entry.parentId === branch[index - 1].id) &&
    results.length === count &&
    results.every(({ toolCallId, content }, step) => calls.includes(toolCallId) && content[0].text === outputOf(step))
  );
}
