// `scratchpad` and `task`: the notes and the plan that the trunk and its workers share.

import type { AgentMessage, AgentToolResult } from "@mariozechner/pi-agent-core";
import { StringEnum } from "@mariozechner/pi-ai";
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import { dropBlanks } from "../host/tools.ts";
import {
  type Change,
  changesIn,
  createNotebook,
  findStep,
  type Notebook,
  type PlanStep,
  STATUS,
} from "../store/notebook.ts";

type StateDetails = { changes: Change[] } | undefined;

function resultOf(text: string, change?: Change): AgentToolResult<StateDetails> {
  return { content: [{ type: "text", text }], details: change && { changes: [change] } };
}

const MAX_NOTES = 200;
const MAX_KEY = 200;
const MAX_VALUE = 50_000;
/** A list shows notes up to this length whole, which saves a call for each. */
const MAX_LISTED = 100;

const noteParameters = Type.Object({
  action: StringEnum(["set", "get", "list", "delete"] as const),
  key: Type.Optional(Type.String()),
  value: Type.Optional(Type.String()),
});

function listNotes(state: Notebook): string {
  const lines = [...state.notes()].map(([key, value]) =>
    value.length > MAX_LISTED || value.includes("\n") ? `${key} (${value.length} characters)` : `${key}: ${value}`,
  );
  return lines.join("\n") || "No notes.";
}

function setNote(state: Notebook, key: string, value: string | undefined) {
  if (!value?.trim()) throw new Error("set needs a value. To remove a note, use delete.");
  if (value.length > MAX_VALUE) throw new Error(`The value has ${value.length} characters; the limit is ${MAX_VALUE}.`);
  const exists = state.notes().has(key);
  if (!exists && state.notes().size >= MAX_NOTES) throw new Error(`The limit is ${MAX_NOTES} notes. Delete one first.`);
  return resultOf(exists ? "Replaced." : "Saved.", state.commit({ op: "set", key, value }));
}

export function createScratchpadTool(state: Notebook): ToolDefinition<typeof noteParameters, StateDetails> {
  return {
    name: "scratchpad",
    label: "Scratchpad",
    description: "Notes shared by the session and its workers.",
    promptSnippet: "Shared notes",
    parameters: noteParameters,
    prepareArguments: dropBlanks(noteParameters),
    async execute(_id, { action, key, value }) {
      if (action === "list") return resultOf(listNotes(state));
      if (!key?.trim()) throw new Error(`${action} needs a key.`);
      if (key.length > MAX_KEY || /[\r\n]/.test(key)) {
        throw new Error(`A key is one line of at most ${MAX_KEY} characters.`);
      }
      if (action === "set") return setNote(state, key, value);
      const note = state.notes().get(key);
      if (note === undefined) throw new Error(`No note ${JSON.stringify(key)}. Use list to see the keys.`);
      return action === "get" ? resultOf(note) : resultOf("Deleted.", state.commit({ op: "delete", key }));
    },
  };
}

const MAX_STEPS = 100;
const MAX_STEP_LENGTH = 2000;

const planParameters = Type.Object({
  action: StringEnum(["plan", "update", "list"] as const),
  steps: Type.Optional(Type.Array(Type.String())),
  step: Type.Optional(Type.Integer()),
  status: Type.Optional(STATUS),
});

type Args = Static<typeof planParameters>;

const formatStep = ({ status, text }: PlanStep, index: number): string => `${index + 1}. [${status}] ${text}`;

function setPlan(state: Notebook, { steps }: Args) {
  if (!steps?.length) throw new Error("plan needs steps.");
  if (steps.length > MAX_STEPS) throw new Error(`The plan has ${steps.length} steps; the limit is ${MAX_STEPS}.`);
  const bad = steps.findIndex((text) => !text.trim() || text.length > MAX_STEP_LENGTH);
  if (bad >= 0) throw new Error(`Step ${bad + 1} must have 1 to ${MAX_STEP_LENGTH} characters of text.`);
  const replaces = state.plan().some(({ status }) => status !== "done") ? " It replaces an unfinished plan." : "";
  return resultOf(`Saved a ${steps.length}-step plan.${replaces}`, state.commit({ op: "plan", steps }));
}

function updateStep(state: Notebook, { step, status }: Args) {
  if (step === undefined || !status) throw new Error("update needs step and status.");
  const current = findStep(state, step);
  const change = state.commit({ op: "update", plan: state.planSeq(), step, status });
  // The text shows the caller which step it hit, in case another session has replaced the plan.
  return resultOf(formatStep({ ...current, status }, step - 1), change);
}

/**
 * `past` is given in a worker: the messages of its earlier rounds. A plan that it makes while another's is open is its
 * own, and is stored as `own`, where the shared state does not look.
 */
export function createTaskTool(
  shared: Notebook,
  past?: AgentMessage[],
): ToolDefinition<typeof planParameters, StateDetails | { own: StateDetails }> {
  const own = createNotebook();
  own.rebuild(
    (past ?? []).flatMap((message) =>
      message.role === "toolResult" ? { ...message, details: message.details?.own } : [],
    ),
  );
  let madeSeq = changesIn(past ?? []).findLast(({ op }) => op === "plan")?.seq;
  const isOthers = (): boolean =>
    shared.planSeq() !== madeSeq &&
    shared.plan().some(({ status }) => status === "pending" || status === "in_progress");
  return {
    name: "task",
    label: "Task",
    description: "The shared plan. plan takes steps; update takes step (from 1) and status.",
    promptSnippet: "Track the plan",
    parameters: planParameters,
    prepareArguments: dropBlanks(planParameters),
    async execute(_id, args) {
      const state = own.plan().length > 0 || (past && args.action === "plan" && isOthers()) ? own : shared;
      if (args.action === "list") return resultOf(state.plan().map(formatStep).join("\n") || "No plan.");
      const result = args.action === "plan" ? setPlan(state, args) : updateStep(state, args);
      if (state === own) return { ...result, details: { own: result.details } };
      if (args.action === "plan") madeSeq = shared.planSeq();
      return result;
    },
  };
}
