import { StringEnum } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { MODES } from "../branch/format.ts";
import { outcomeOfResult } from "../branch/reader.ts";
import { SPAWN_TEXT } from "../config/wording.ts";
import { KINDS, SPAWN_TOOLS, TIERS } from "../contract.ts";
import { storeCallsBeforeTheyRun } from "../host/pi.ts";
import type { Crew, Worker } from "../worker/crew.ts";

const parameters = Type.Object({
  task: Type.String(),
  mode: Type.Optional(StringEnum(MODES)),
  tier: Type.Optional(StringEnum(TIERS)),
  resume: Type.Optional(Type.String()),
  background: Type.Optional(Type.Boolean()),
});

/** Loaded once, so that calls made together go on in their order. */
let spawner: Promise<typeof import("./spawn.ts")> | undefined;

/** `parent` is the worker whose session `pi` is, if it is not the trunk's. */
export function registerSpawnTools(pi: ExtensionAPI, crew: Crew, parent?: Worker): void {
  storeCallsBeforeTheyRun(pi);
  for (const kind of KINDS) {
    pi.registerTool({
      name: SPAWN_TOOLS[kind],
      label: `Spawn ${kind} worker`,
      ...SPAWN_TEXT[kind],
      parameters,
      async execute(_id, args, signal, _onUpdate, ctx) {
        spawner ??= import("./spawn.ts");
        const { spawnWorker } = await spawner;
        return spawnWorker(crew, { kind, args, ctx, parent, signal });
      },
    });
  }
  // Throwing would mark it too, but would lose the details.
  pi.on("tool_result", (result) => {
    const outcome = outcomeOfResult(result);
    return outcome?.status === "failed" || outcome?.status === "stopped" ? { isError: true } : undefined;
  });
}
