// The notes and the plan. Tool results store each change once, so a session grows only by what was written.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { StringEnum } from "@mariozechner/pi-ai";
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { SPAWN_TOOLS } from "../contract.ts";
import { ENTRY, type StepChange } from "./format.ts";

const VERSION = 1;
const CARRIERS = ["scratchpad", "task", ENTRY.report, ENTRY.notice, ENTRY.end, ...Object.values(SPAWN_TOOLS)];

export const STATUS = StringEnum(["pending", "in_progress", "done", "failed"] as const);

const STAMP = Type.Object({ version: Type.Literal(VERSION), seq: Type.Integer() });

const EDIT = Type.Union([
  Type.Object({ op: Type.Literal("set"), key: Type.String(), value: Type.String() }),
  Type.Object({ op: Type.Literal("delete"), key: Type.String() }),
  Type.Object({ op: Type.Literal("plan"), steps: Type.Array(Type.String()) }),
  // `plan` is the `seq` of the plan that was meant, so that an update never lands on another.
  // `worker` is the one whose start or end made the update, if no call of `task` did.
  Type.Object({
    op: Type.Literal("update"),
    plan: Type.Integer(),
    step: Type.Integer(),
    status: STATUS,
    worker: Type.Optional(Type.String()),
  }),
]);

type Edit = Static<typeof EDIT>;

/** Of two changes to one thing, the higher `seq` wins. Each has its own version, as spawn results carry them too. */
export type Change = Edit & Static<typeof STAMP>;

export interface PlanStep {
  readonly text: string;
  readonly status: Static<typeof STATUS>;
}

export interface Notebook {
  notes(): ReadonlyMap<string, string>;
  /** A new array after each change to the plan. */
  plan(): readonly PlanStep[];
  /** The `seq` of the change that made the plan. */
  planSeq(): number;
  /** Applies an edit at once. The caller stores the change in its tool result. */
  commit<E extends Edit>(edit: E): E & Static<typeof STAMP>;
  /** Replaces the state with what `messages` hold. Their order, and repeats, do not matter. */
  rebuild(messages: AgentMessage[]): void;
  /** `listener` gets each new change, and no argument after a rebuild. Returns the function that unsubscribes. */
  subscribe(listener: (change?: Change) => void): () => void;
}

const isChange = (value: unknown): value is Change => Value.Check(STAMP, value) && Value.Check(EDIT, value);

/** The changes that `messages` hold, each once, oldest first. Those of an unknown version or shape are skipped. */
export function changesIn(messages: AgentMessage[]): Change[] {
  const found = new Map<string, Change>();
  for (const message of messages) {
    if (message.role !== "toolResult" && message.role !== "custom") continue;
    if (!CARRIERS.includes(message.role === "custom" ? message.customType : message.toolName)) continue;
    const { changes, step, background } = Object(message.details);
    for (const change of [changes, step, background?.step].flat().filter(isChange))
      found.set(JSON.stringify(change), change);
  }
  // Branches that never saw each other can share a number. The text then decides, so that input order never does.
  return [...found].sort(([textA, a], [textB, b]) => a.seq - b.seq || (textA < textB ? -1 : 1)).map(([, c]) => c);
}

/** The step of today's plan that has this number. Throws, with the reason, if there is none. */
export function findStep(state: Notebook, step: number): PlanStep {
  const plan = state.plan();
  if (plan.length === 0) throw new Error("There is no plan yet.");
  const found = plan[step - 1];
  if (!found) throw new Error(`No step ${step}: the plan has steps 1 to ${plan.length}.`);
  return found;
}

export const beginStep = (state: Notebook, step: number, worker: string): StepChange =>
  state.commit({ op: "update", plan: state.planSeq(), step, status: "in_progress", worker });

export const endStep = (state: Notebook, { plan, step, worker }: StepChange, isDone: boolean): StepChange =>
  state.commit({ op: "update", plan, step, status: isDone ? "done" : "failed", worker });

/** Gives `status` to the steps of today's plan that `changes` finished. The caller stores the changes. */
export function moveFinishedSteps(state: Notebook, changes: Change[], status: PlanStep["status"]): Change[] {
  const plan = state.planSeq();
  const steps = changes.flatMap((one) =>
    one.op === "update" && one.plan === plan && one.status === "done" ? one.step : [],
  );
  return [...new Set(steps)]
    .filter((step) => state.plan()[step - 1]?.status !== status)
    .map((step) => state.commit({ op: "update", plan, step, status }));
}

/** One for a session: the trunk and its workers hold the same object. */
export function createNotebook(): Notebook {
  const notes = new Map<string, string>();
  const listeners = new Set<(change?: Change) => void>();
  let plan: PlanStep[] = [];
  let planSeq = 0;
  // A rebuild never lowers it, because the user may return to a branch whose changes have higher numbers.
  let lastSeq = 0;

  function apply(change: Change): void {
    lastSeq = Math.max(lastSeq, change.seq);
    if (change.op === "set") notes.set(change.key, change.value);
    else if (change.op === "delete") notes.delete(change.key);
    else if (change.op === "plan") {
      plan = change.steps.map((text) => ({ text, status: "pending" }));
      planSeq = change.seq;
    } else if (change.plan === planSeq) {
      plan = plan.map((step, index) => (index + 1 === change.step ? { ...step, status: change.status } : step));
    }
  }

  return {
    notes: () => notes,
    plan: () => plan,
    planSeq: () => planSeq,
    commit(edit) {
      const stamp: Static<typeof STAMP> = { version: VERSION, seq: lastSeq + 1 };
      const change = { ...stamp, ...edit };
      apply(change);
      for (const listener of listeners) listener(change);
      return change;
    },
    rebuild(messages) {
      notes.clear();
      plan = [];
      planSeq = 0;
      for (const change of changesIn(messages)) apply(change);
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}
