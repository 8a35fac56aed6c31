// Turns recorded sizes into files, and into calls that make pi's real tools give results of those sizes.
import { createWriter, tokensOf, type Writer } from "./text.ts";
import type { Call, Prompt, Workload } from "./workload.ts";

export interface Action extends Call {
  number: number;
  input: Record<string, unknown>;
  /** What the call shows or writes. */
  text: string;
  /** The file that holds `text` once the call has run. */
  path: string;
}

export interface Project {
  files: Record<string, string>;
  prompts: Prompt<Action>[];
  actions: Action[];
}

/** About what pi's edit and write say besides the path. */
const CONFIRMATION_TOKENS = 12;
const EDIT_FRAME_TOKENS = 24;

export function buildProject(workload: Workload): Project {
  const writer = createWriter(1);
  const files: Project["files"] = {};
  const actions: Action[] = [];
  function add(call: Call): Action {
    const { before, ...made } = makeCall(call, actions.length, writer);
    const action = { ...call, ...made, number: actions.length };
    if (before !== undefined) files[made.path] = before;
    actions.push(action);
    return action;
  }
  const prompts = workload.prompts.map(({ user, steps }) => ({
    user,
    steps: steps.map((step) => ({ ...step, calls: step.calls.map(add) })),
  }));
  return { files, prompts, actions };
}

/** Each call has a file of its own. `before` is what that holds at the start. */
function makeCall(
  call: Call,
  number: number,
  writer: Writer,
): Pick<Action, "input" | "text" | "path"> & { before?: string } {
  const spare = (input: object): number => call.args - tokensOf(JSON.stringify(input));
  const pathOf = (padding: number): string => `src${"/lib".repeat(Math.max(padding, 0))}/${number}.ts`;

  if (call.tool === "bash") {
    const text = writer.lines(call.result, call.lines);
    const path = `out/${number}`;
    const padding = spare({ command: `cat ${path}` });
    const command = `cat ${path}${padding > 0 ? ` #${writer.words(padding - 1)}` : ""}`;
    return { input: { command }, text, path, before: text };
  }
  if (call.tool === "read") {
    const text = writer.lines(call.result, call.lines, true);
    const range = call.whole ? {} : { offset: 1, limit: call.lines };
    const path = pathOf(spare({ path: pathOf(0), ...range }));
    return { input: { path, ...range }, text, path, before: text };
  }
  const path = pathOf(Math.min(call.result - CONFIRMATION_TOKENS, call.args - EDIT_FRAME_TOKENS - 10));
  if (call.tool === "write") {
    const text = writer.lines(Math.max(spare({ path, content: "" }), 1));
    return { input: { path, content: text }, text, path };
  }
  const size = Math.max(spare({ path, edits: [{ oldText: "", newText: "" }] }), 3);
  const oldText = writer.lines(Math.floor((size - 1) / 2));
  const text = writer.lines(size - Math.floor((size - 1) / 2));
  return { input: { path, edits: [{ oldText, newText: text }] }, text, path, before: oldText };
}
