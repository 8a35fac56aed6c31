// The three spawn tools, as the model sees them. What a call does loads on first use.

import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import { StringEnum } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import type { SettingsStore } from "../config/settings.ts";
import type { Stage } from "../context/stage.ts";
import { KINDS, type Kind, SPAWN_TOOLS, TIERS } from "../contract.ts";
import type { ToolLook } from "../host/components.ts";
import { host } from "../host/current.ts";
import { sessionOf } from "../host/reach.ts";
import { dropBlanks } from "../host/tools.ts";
import { MODES } from "../store/format.ts";
import { findRequest, messagesOn } from "../store/history.ts";
import { isSpawnTool, outcomeOfResult } from "../store/reader.ts";
import { ROLE_TEXT, SPAWN_TEXT } from "./pool/wording.ts";
import type { Round, SpawnCall } from "./state.ts";

const parameters = Type.Object({
  task: Type.Optional(Type.String()),
  final: Type.Optional(Type.Boolean()),
  mode: Type.Optional(StringEnum(MODES)),
  tier: Type.Optional(StringEnum(TIERS)),
  role: Type.Optional(Type.String()),
  resume: Type.Optional(Type.String()),
  background: Type.Optional(Type.Boolean()),
  step: Type.Optional(Type.Integer()),
});

const writerParameters = Type.Object({
  ...parameters.properties,
  isolate: Type.Optional(Type.Boolean()),
  check: Type.Optional(Type.String()),
});

export type SpawnLook = (kind: Kind) => ToolLook;

export type Spawn = (call: SpawnCall) => Promise<AgentToolResult<unknown>>;

/** The old host may not have stored the request yet, and a compaction may have taken it from the agent. */
function latestRequest(ctx: ExtensionContext): string | undefined {
  const request = findRequest(sessionOf(ctx)?.agent.state.messages ?? []);
  return (request ?? findRequest(messagesOn(ctx.sessionManager.getBranch())))?.text;
}

/** `extrasOf` gives what else goes into a definition, such as its look. `parent` is the worker whose session `pi` is, if it is not the trunk's. */
export function registerSpawnTools(
  pi: ExtensionAPI,
  spawn: Spawn,
  extrasOf: (kind: Kind) => object,
  parent?: Round,
): void {
  let session: ExtensionContext | undefined;
  pi.on("session_start", (_event, ctx) => {
    session = ctx;
  });
  /** Filled in before any hook runs, so that routing and other extensions' gates read the real task. */
  function withTask(args: unknown): Static<typeof parameters> {
    const given = dropBlanks(parameters)(args);
    return { ...given, task: given.task ?? parent?.start.task ?? (session && latestRequest(session)) };
  }
  for (const kind of KINDS) {
    pi.registerTool({
      name: SPAWN_TOOLS[kind],
      label: `Spawn ${kind} worker`,
      ...SPAWN_TEXT[kind],
      parameters: kind === "read" ? parameters : writerParameters,
      prepareArguments: withTask,
      ...extrasOf(kind),
      execute(_id, args, signal, onUpdate, ctx) {
        return spawn({
          kind,
          args: Object.assign(args, { task: args.task ?? "" }),
          ctx,
          parent,
          signal,
          onUpdate,
        });
      },
    });
  }
}

/** Marks the result of a worker that failed or was stopped as an error. Throwing would too, but would lose the details. */
export function markFailedSpawns(pi: ExtensionAPI): void {
  pi.on("tool_result", (result) => {
    const outcome = outcomeOfResult(result);
    return outcome?.status === "failed" || outcome?.status === "stopped" ? { isError: true } : undefined;
  });
}

/** Lists the roles in the system prompt of a session that can spawn. */
export function offerRoles(pi: ExtensionAPI, settings: SettingsStore, parent?: Round): Stage {
  return {
    prompt(event, ctx) {
      const roles = pi.getActiveTools().some(isSpawnTool) ? settings.roles(parent?.trunk ?? ctx) : [];
      return roles.length > 0 ? host.addSection(event, "roles", ROLE_TEXT.list(roles)) : undefined;
    },
  };
}
