// /plan, and the choice that follows each answer while planning.

import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { answer, notify } from "../host/current.ts";
import { expandPrompt, passInputHooks, promptTrunk } from "../host/session.ts";
import { isPromptStarting } from "../host/user-input.ts";
import { canReceive } from "../store/visit.ts";
import { plain } from "../text/terminal.ts";
import {
  askToCarryOut,
  findPlanOnOffer,
  PLANNING_BEGINS,
  PLANNING_ENDS,
  planStateOf,
  storePlan,
} from "../workers/directing/plan.ts";
import { isPlain } from "../workers/mode.ts";
import { detach } from "./commands.ts";
import type { CommandScope } from "./workers-list.ts";

type Scope = Omit<CommandScope, "ctx"> & { ctx: ExtensionContext };

const [CARRY_OUT, EDIT, GO_ON] = ["Carry it out", "Edit it first", "Go on planning"];
const POLL_MS = 50;

function approve({ pool, ctx, images }: Scope, plan: string, isEdited: boolean, onChange: () => void): Promise<void> {
  storePlan(pool.trunkPi, "approved", plan);
  onChange();
  // Our own sentence is not the user's input, and an edited plan has passed their hooks already.
  return detach(ctx, promptTrunk(ctx, { text: askToCarryOut(isEdited ? plan : undefined), images }, "extension"));
}

/** `onChange` is called as soon as the state has changed. */
export async function runPlanCommand(scope: Scope, args: string, onChange: () => void): Promise<void> {
  const { pool, ctx, tell, images } = scope;
  const word = args.toLowerCase();
  const state = planStateOf(ctx);
  if (word === "off") {
    if (state === "off") return answer(ctx, "There is no plan.");
    storePlan(pool.trunkPi, "off");
    onChange();
    return tell(ctx, PLANNING_ENDS);
  }
  if (isPlain(pool.trunkPi, ctx)) return notify(ctx, "There is no planning in plain mode.", "error");
  if (word === "go") {
    if (state === "planning" && (!canReceive(ctx) || isPromptStarting(ctx)))
      return notify(ctx, "The plan is not there yet. Approve it once the answer has come.", "error");
    const plan = state === "planning" ? findPlanOnOffer(ctx) : undefined;
    if (plan) return approve(scope, plan, false, onChange);
    return notify(ctx, "There is no finished plan to approve. Usage: /plan [request], /plan go or /plan off", "error");
  }

  if (state !== "planning") {
    storePlan(pool.trunkPi, "planning");
    onChange();
    tell(ctx, PLANNING_BEGINS);
  }
  const ask = async (): Promise<void> => promptTrunk(ctx, { text: await expandPrompt(ctx, args), images });
  if (args) await detach(ctx, ask());
  // On a screen, the notice that planning has begun says the same.
  else if (state === "planning" || !ctx.hasUI)
    await answer(ctx, "Planning: nothing is changed until /plan go or /plan off.");
}

/** The plan as the user submits it. What they changed passes their `input` hooks, since the plan is pinned as it is stored. */
async function editPlan(ctx: ExtensionContext, plan: string): Promise<string | undefined> {
  let text = plain(plan);
  for (;;) {
    text = (await ctx.ui.editor("Edit the plan, and submit it to carry it out", text))?.trim() ?? "";
    if (!text || text === plan) return text;
    try {
      return (await passInputHooks(ctx, { text })).text;
    } catch (error) {
      notify(ctx, `Cannot approve it: ${(error as Error).message}`, "error");
    }
  }
}

export async function offerChoice(scope: Scope, signal: AbortSignal, onChange: () => void): Promise<void> {
  const { pool, ctx } = scope;
  while (!signal.aborted && !canReceive(ctx)) await sleep(POLL_MS);
  const plan = signal.aborted ? undefined : findPlanOnOffer(ctx);
  // While a planner works in the background, the trunk's answers are only talk.
  if (!plan || [...pool.running.values()].some(({ start }) => start.isPlanned)) return;
  // A dialog would take the Enter that was meant for the user's next message as an approval.
  if (ctx.ui.getEditorText()) return notify(ctx, "/plan go carries this plan out.");
  // Leaving the editor with Esc, or empty, leads back to the choice.
  while (!signal.aborted) {
    const picked = await ctx.ui.select("What now?", [CARRY_OUT, EDIT, GO_ON], { signal });
    if (picked !== CARRY_OUT && picked !== EDIT) return;
    const approved = picked === EDIT ? await editPlan(ctx, plan) : plan;
    if (approved && !signal.aborted) return approve(scope, approved, approved !== plan, onChange);
  }
}
