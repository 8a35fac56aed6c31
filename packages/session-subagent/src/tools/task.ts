import { StringEnum } from "@mariozechner/pi-ai";
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import { TOOL_TEXT } from "../config/wording.ts";
import { dropBlanks } from "./blanks.ts";
import { type PlanStep, resultOf, type SharedState, STATUS, type StateDetails } from "./shared-state.ts";

const MAX_STEPS = 100;
const MAX_STEP_LENGTH = 2000;

const parameters = Type.Object({
  action: StringEnum(["plan", "update", "list"] as const),
  steps: Type.Optional(Type.Array(Type.String())),
  step: Type.Optional(Type.Integer()),
  status: Type.Optional(STATUS),
});

type Args = Static<typeof parameters>;

const formatStep = ({ status, text }: PlanStep, index: number): string => `${index + 1}. [${status}] ${text}`;

function setPlan(state: SharedState, { steps }: Args) {
  if (!steps?.length) throw new Error("plan needs steps.");
  if (steps.length > MAX_STEPS) throw new Error(`The plan has ${steps.length} steps; the limit is ${MAX_STEPS}.`);
  const bad = steps.findIndex((text) => !text.trim() || text.length > MAX_STEP_LENGTH);
  if (bad >= 0) throw new Error(`Step ${bad + 1} must have 1 to ${MAX_STEP_LENGTH} characters of text.`);
  const replaces = state.plan().some(({ status }) => status !== "done") ? " It replaces an unfinished plan." : "";
  return resultOf(`Saved a ${steps.length}-step plan.${replaces}`, state.commit({ op: "plan", steps }));
}

function updateStep(state: SharedState, { step, status }: Args) {
  if (step === undefined || !status) throw new Error("update needs step and status.");
  const plan = state.plan();
  if (plan.length === 0) throw new Error("There is no plan yet.");
  const current = plan[step - 1];
  if (!current) throw new Error(`No step ${step}: the plan has steps 1 to ${plan.length}.`);
  const change = state.commit({ op: "update", plan: state.planSeq(), step, status });
  // The text shows the caller which step it hit, in case another session has replaced the plan.
  return resultOf(formatStep({ ...current, status }, step - 1), change);
}

export function createTaskTool(state: SharedState): ToolDefinition<typeof parameters, StateDetails> {
  return {
    name: "task",
    label: "Task",
    ...TOOL_TEXT.task,
    parameters,
    prepareArguments: dropBlanks(parameters),
    async execute(_id, args) {
      if (args.action === "plan") return setPlan(state, args);
      if (args.action === "update") return updateStep(state, args);
      return resultOf(state.plan().map(formatStep).join("\n") || "No plan.");
    },
  };
}
