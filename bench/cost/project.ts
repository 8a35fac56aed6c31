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

/** A text, and the file that holds it. */
export type Source = Pick<Action, "text" | "path">;

export interface Job extends Prompt<Action> {
  /** What the user writes. */
  message: string;
  /** What a worker reads to find its feet. The first prompt has none: plain pi knows as little then. */
  bearings?: Source;
  /** What the trunk reads to check a worker's changes, if there are any. */
  changes?: Source;
  /** The tier that the hand-off asks for. Without one, the routing picks. */
  tier?: string;
  /** The work that follows each failure of the project's check. */
  furtherTries?: Job[];
}

export interface Project {
  files: Record<string, string>;
  prompts: Job[];
  actions: Action[];
}

/** About what pi's edit and write say besides the path. */
const CONFIRMATION_TOKENS = 12;
const EDIT_FRAME_TOKENS = 24;
const BEARINGS_TOKENS = 2500;
const MAX_CHECKED_TOKENS = 2000;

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
  function addSource(path: string, tokens: number): Source {
    files[path] = writer.lines(tokens, undefined, true);
    return { path, text: files[path] };
  }
  const prompts = workload.prompts.map(({ user, steps }, index) => {
    const edits = steps.flatMap(({ calls }) => calls).filter(({ tool }) => tool === "edit" || tool === "write");
    const edited = edits.reduce((sum, { args }) => sum + args, 0);
    return {
      user,
      message: writer.prose(Math.max(user, 1)),
      steps: steps.map((step) => ({ ...step, calls: step.calls.map(add) })),
      bearings: index > 0 ? addSource(`src/bearings/${index}.ts`, BEARINGS_TOKENS) : undefined,
      changes: edited > 0 ? addSource(`src/changes/${index}.ts`, Math.min(edited, MAX_CHECKED_TOKENS)) : undefined,
    };
  });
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
