// Gives each spawn call its placement: the models to try, and the point of the session tree where its branch starts.
import type { ExtensionContext, ToolCallEvent } from "@mariozechner/pi-coding-agent";
import {
  PLACEMENT,
  type Placement,
  type Services,
  SPAWN_TOOLS,
  TIERS,
  type Tier,
} from "../../session-subagent/src/contract.ts";
import { type Catalogue, capTiers, createRouter, resolveTiers, type Tiers } from "./routing.ts";
import { findTrunkTools, notify, type Session } from "./session.ts";

/** The models for a task and its place in the session tree. Undefined while the trunk does not delegate. */
export function place(session: Session, ctx: ExtensionContext, task: string, tier?: Tier): Placement | undefined {
  const { services, state } = session;
  if (!services || !findTrunkTools(session, ctx)) return undefined;
  const tiers = readTiers(session, services, ctx);
  reportProblems(session, tiers, ctx);
  const route = createRouter(tiers, ctx.model, state.tier);
  return { models: route(task, tier), workspace: services.forkWorkspace(ctx), route, isPinned: Boolean(state.tier) };
}

/** Attaches a placement to a spawn call. The spawn tool opens the branch. */
export function placeWorker(session: Session, event: ToolCallEvent, ctx: ExtensionContext): undefined {
  if (!Object.values(SPAWN_TOOLS).includes(event.toolName)) return;
  // pi has checked the arguments against the spawn tool's schema.
  const input = event.input as { task?: string; tier?: Tier; [PLACEMENT]?: Placement };
  input[PLACEMENT] = place(session, ctx, input.task ?? "", input.tier);
}

export function readTiers({ state }: Session, services: Services, ctx: ExtensionContext): Tiers {
  const catalogue: Catalogue = {
    trunk: ctx.model,
    findModel: (name) => services.parseModelName(name, ctx.modelRegistry.getAll()),
    usable: ctx.modelRegistry.getAvailable(),
  };
  return capTiers(resolveTiers(services.settings(ctx).routing, catalogue), state.maxTier);
}

function reportProblems({ reported }: Session, tiers: Tiers, ctx: ExtensionContext): void {
  for (const problem of TIERS.flatMap((tier) => tiers[tier].problems)) {
    if (!reported.has(problem)) notify(ctx, problem, "warning");
    reported.add(problem);
  }
}
