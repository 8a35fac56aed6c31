// /plan, and the choice that follows each answer while planning.

import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { answer, notify } from "../host/current.ts";
import { promptTrunk } from "../host/session.ts";
import { canReceive } from "../store/visit.ts";
import {
  askToCarryOut,
  findLatestAnswer,
  isPlanning,
  PLANNING_BEGINS,
  PLANNING_ENDS,
  planOf,
  storePlan,
} from "../workers/directing/plan.ts";
import { isPlain } from "../workers/mode.ts";
import { detach } from "./commands.ts";
import type { CommandScope } from "./workers-list.ts";

type Scope = Omit<CommandScope, "ctx"> & { ctx: ExtensionContext };

const [CARRY_OUT, EDIT, GO_ON] = ["Carry it out", "Edit it first", "Go on planning"];
const POLL_MS = 50;

function approve({ pool, ctx }: Scope, plan: string, isEdited: boolean, onChange: () => void): Promise<void> {
  storePlan(pool.trunkPi, "approved", plan);
  onChange();
  return detach(ctx, promptTrunk(ctx, askToCarryOut(isEdited ? plan : undefined)));
}

/** `onChange` is called as soon as the state has changed. */
export async function runPlanCommand(scope: Scope, args: string, onChange: () => void): Promise<void> {
  const { pool, ctx, tell } = scope;
  const word = args.toLowerCase();
  if (word === "off") {
    if ((planOf(ctx)?.state ?? "off") === "off") return answer(ctx, "There is no plan.");
    storePlan(pool.trunkPi, "off");
    onChange();
    return tell(ctx, PLANNING_ENDS);
  }
  if (isPlain(pool.trunkPi, ctx)) return notify(ctx, "There is no planning in plain mode.", "error");
  if (word === "go") {
    const plan = isPlanning(ctx) && canReceive(ctx) ? findLatestAnswer(ctx) : undefined;
    if (plan) return approve(scope, plan, false, onChange);
    return notify(ctx, "There is no finished plan to approve. Usage: /plan [request], /plan go or /plan off", "error");
  }

  if (!isPlanning(ctx)) {
    storePlan(pool.trunkPi, "planning");
    onChange();
    tell(ctx, PLANNING_BEGINS);
  }
  if (args) await detach(ctx, promptTrunk(ctx, args));
  else await answer(ctx, "Planning: nothing is changed until /plan go or /plan off.");
}

export async function offerChoice(scope: Scope, signal: AbortSignal, onChange: () => void): Promise<void> {
  const { ctx } = scope;
  while (!signal.aborted && !canReceive(ctx)) await sleep(POLL_MS);
  const plan = signal.aborted ? undefined : findLatestAnswer(ctx);
  if (!plan) return;
  // A dialog would take the Enter that was meant for the user's next message as an approval.
  if (ctx.ui.getEditorText()) return notify(ctx, "/plan go carries this plan out.");
  const picked = await ctx.ui.select("What now?", [CARRY_OUT, EDIT, GO_ON], { signal });
  const approved =
    picked === EDIT ? (await ctx.ui.editor("Edit the plan", plan))?.trim() : picked === CARRY_OUT && plan;
  if (approved && !signal.aborted) await approve(scope, approved, approved !== plan, onChange);
}
