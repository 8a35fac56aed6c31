// Gives a pi session our tools and our pipeline. The trunk and every worker get the same.

import type { ExtensionAPI, ToolDefinition } from "@mariozechner/pi-coding-agent";
import type { TSchema } from "@sinclair/typebox";
import type { SettingsStore } from "../config/settings.ts";
import { saverFor } from "../context/outputs.ts";
import { runPipeline } from "../context/pipeline.ts";
import { fixToolOrder } from "../context/prompt.ts";
import type { Scope } from "../context/stage.ts";
import { watchMisses } from "../cost/cache/misses.ts";
import { priceHourWrites } from "../cost/meter.ts";
import { host } from "../host/current.ts";
import { messagesOn } from "../store/history.ts";
import type { Notebook } from "../store/notebook.ts";
import { findUnanswered } from "../tools/ask-user.ts";
import { hideUnusableTools, offerToolsOnDemand } from "../tools/gateway.ts";
import { diffTool, gitReadTool } from "../tools/git.ts";
import { createScratchpadTool, createTaskTool } from "../tools/notes.ts";
import type { Director } from "./directing/director.ts";
import { pinPlan } from "./directing/plan.ts";
import { findAnswer, handOff } from "./hand-off.ts";
import { askOrchestrator, isPlain, usableInTrunk } from "./mode.ts";
import { offerRoles, registerSpawnTools, type Spawn, type SpawnLook } from "./spawn-tools.ts";
import type { Round } from "./state.ts";

/** The state that our tools share between the trunk and its workers. */
export interface Equipment {
  trunkPi: ExtensionAPI;
  settings: SettingsStore;
  notebook: Notebook;
  spawn: Spawn;
  director: Director;
}

/** How the tools are drawn. Only the trunk has a screen. */
interface Looks {
  ofSpawn: SpawnLook;
  withLook<P extends TSchema, D>(tool: ToolDefinition<P, D>): ToolDefinition<P, D>;
}

/** What the pipeline may know of a session. `worker` is missing for the trunk. */
export function scopeOf({ trunkPi, settings, notebook, director }: Equipment, worker?: Scope["round"]): Scope {
  return {
    trunkPi,
    round: worker,
    isPlain: (ctx) => !worker && isPlain(trunkPi, ctx),
    usable: (active, ctx) => (worker ? active : usableInTrunk(trunkPi, active, ctx)),
    activateGranted: (ctx) => (worker ? undefined : askOrchestrator(trunkPi, ctx).equipTrunk?.()),
    isAnswered: (messages) =>
      worker
        ? findUnanswered(messages) !== undefined
        : director.willCall(messages) || findAnswer(messages) !== undefined,
    hasPlan: () => notebook.plan().length > 0,
    settings: (ctx) => settings(worker?.trunk ?? ctx).context,
    tellOnce: (ctx, notice) => settings.tell(worker?.trunk ?? ctx, [notice]),
    saver: (ctx) => saverFor(worker?.trunk ?? ctx),
  };
}

export function equipSession(
  pi: ExtensionAPI,
  scope: Scope,
  { settings, notebook, spawn, director }: Equipment,
  { round, looks }: { round?: Round; looks?: Looks },
): void {
  host.mendSession(pi, round !== undefined);
  const register = <P extends TSchema, D>(tool: ToolDefinition<P, D>): void =>
    pi.registerTool(looks?.withLook(tool) ?? tool);
  register(createScratchpadTool(notebook));
  register(createTaskTool(notebook, round && messagesOn(round.worker.past)));
  register(gitReadTool);
  register(diffTool);
  const hiding = round ? {} : hideUnusableTools(pi, scope);
  registerSpawnTools(pi, spawn, (kind) => ({ ...looks?.ofSpawn(kind), ...hiding }), round);
  offerToolsOnDemand(pi, scope);

  runPipeline(pi, scope, {
    roles: offerRoles(pi, settings, round),
    handOff: round ? undefined : handOff(pi, director),
    plan: pinPlan((ctx) => round?.trunk ?? ctx),
  });
  fixToolOrder(pi, scope);
  priceHourWrites(pi);
  watchMisses(pi, round);
}
