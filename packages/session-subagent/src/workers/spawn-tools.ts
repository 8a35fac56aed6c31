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
import type { Round, SpawnCall } from "./state.ts";

/** Every request of the trunk pays for these, so they are short. */
const DESCRIPTIONS = {
  read: {
    description: `Run a worker that investigates and changes nothing. Workers can ask the user themselves. Calls in one response run in parallel. All arguments are optional:
task: default is the user's latest request, word for word. Name a worker (w1) to attach its report.
final: its report is your answer; you get a turn only if it has trouble.
resume: "auto" reuses the last worker if that is cheaper; "w1" goes on with w1.
tier: its model's strength.
mode: what it sees of this chat: fork (default) the text, fork_full tool results too, fresh nothing.
role: a preset, if any are listed.
background: the report comes later.
step: a plan step, whose status follows it.`,
    promptSnippet: "Delegate a question",
  },
  write: {
    description:
      'Run a worker that edits files and runs commands. Same arguments, and isolate: in a git clone, merged when done. Only worth it if builds or git commands would clash. check: the command X, if the user says "until X passes".',
    promptSnippet: "Delegate work",
  },
  full: { description: "Run a worker that has every tool.", promptSnippet: "Delegate anything" },
};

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

/**
 * Looks in the agent's messages first, since the old host may not have stored the request yet, and then in the
 * session, since a compaction may have dropped it.
 */
function latestRequest(ctx: ExtensionContext): string | undefined {
  const request = findRequest(sessionOf(ctx)?.agent.state.messages ?? []);
  return (request ?? findRequest(messagesOn(ctx.sessionManager.getBranch())))?.text;
}

/**
 * `extrasOf` adds fields to a tool's definition, such as how it is drawn. `parent` is the round that owns this
 * session, and is missing in the trunk.
 */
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
      ...DESCRIPTIONS[kind],
      parameters: kind === "read" ? parameters : writerParameters,
      prepareArguments: withTask,
      ...extrasOf(kind),
      execute(id, args, signal, onUpdate, ctx) {
        return spawn({
          id,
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
      if (roles.length === 0) return undefined;
      const lines = roles.map(({ name, description }) => name + (description && `: ${description}`));
      return host.addSection(event, "roles", ["Roles for workers (role):", ...lines].join("\n- "));
    },
  };
}
