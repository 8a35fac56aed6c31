import { join } from "node:path";
import { type ExtensionContext, getAgentDir, type ToolCallEvent } from "@mariozechner/pi-coding-agent";
import {
  PLACEMENT,
  type Placement,
  type Services,
  SPAWN_TOOLS,
  TIERS,
  type Tier,
} from "../../session-subagent/src/contract.ts";
import { isDearer } from "./detect.ts";
import { capTiers, createRouter, nameModel, resolveTiers, type Tiers } from "./routing.ts";
import { findTrunkTools, notify, type Session, saveState } from "./session.ts";

/** Attaches the models and the place in the session tree to a spawn call. The spawn tool opens the branch. */
export function placeWorker(session: Session, event: ToolCallEvent, ctx: ExtensionContext): undefined {
  const { services } = session;
  if (!services || !Object.values(SPAWN_TOOLS).includes(event.toolName) || !findTrunkTools(session, ctx)) return;
  const tiers = readTiers(session, services, ctx);
  reportProblems(session, tiers, ctx);
  announceDearerModels(session, tiers, ctx);
  // pi has checked the arguments against the spawn tool's schema.
  const input = event.input as { task?: string; tier?: Tier; [PLACEMENT]?: Placement };
  const route = createRouter(tiers, ctx.model);
  input[PLACEMENT] = { models: route(input.task ?? "", input.tier), workspace: services.forkWorkspace(ctx), route };
}

export function readTiers({ state }: Session, services: Services, ctx: ExtensionContext): Tiers {
  const catalogue = { trunk: ctx.model, all: ctx.modelRegistry.getAll(), usable: ctx.modelRegistry.getAvailable() };
  return capTiers(resolveTiers(services.settings(ctx).routing, catalogue), state.maxTier);
}

function reportProblems({ reported }: Session, tiers: Tiers, ctx: ExtensionContext): void {
  for (const problem of TIERS.flatMap((tier) => tiers[tier].problems)) {
    if (!reported.has(problem)) notify(ctx, problem, "warning");
    reported.add(problem);
  }
}

/** Covers every tier, not only this task's, since a worker can fall back to those above. */
function announceDearerModels(session: Session, tiers: Tiers, ctx: ExtensionContext): void {
  for (const tier of TIERS) {
    const model = tiers[tier].choices[0]?.model;
    if (tiers[tier].by !== "name" || !model || !ctx.model || !isDearer(model, ctx.model)) continue;
    const name = nameModel(model);
    if (session.state.told.includes(name)) continue;
    saveState(session, { told: [...session.state.told, name] });
    const advice = `To choose another, set "${tier}" in ${join(getAgentDir(), "model-routing.json")}, or use /orchestrator max.`;
    notify(
      ctx,
      `The ${tier} tier runs on ${name}, which costs more than this session's model. Only a spawn that names the tier gets it. ${advice}`,
      "warning",
    );
  }
}
