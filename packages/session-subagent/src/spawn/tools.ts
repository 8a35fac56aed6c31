import { StringEnum } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { MODES } from "../branch/format.ts";
import { outcomeOfResult } from "../branch/reader.ts";
import { SPAWN_TEXT } from "../config/wording.ts";
import { KINDS, SPAWN_TOOLS, TIERS } from "../contract.ts";
import { saverFor } from "../history/outputs.ts";
import { storeCallsBeforeTheyRun } from "../host/pi.ts";
import type { Crew, Worker } from "../worker/crew.ts";
import { footerOf } from "../worker/report.ts";
import { shortenReport } from "../worker/shorten.ts";
import { spawnWorker } from "./spawn.ts";

const parameters = Type.Object({
  task: Type.String(),
  mode: Type.Optional(StringEnum(MODES)),
  tier: Type.Optional(StringEnum(TIERS)),
});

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
        const details = await spawnWorker(crew, { kind, args, ctx, parent, signal });
        const report = shortenReport(details.report, saverFor(parent?.trunk ?? ctx));
        return { content: [{ type: "text", text: `${report}\n\n${footerOf(details)}`.trim() }], details };
      },
    });
  }
  // Throwing would mark it too, but would lose the details.
  pi.on("tool_result", (result) => {
    const outcome = outcomeOfResult(result);
    return outcome?.status === "failed" || outcome?.status === "stopped" ? { isError: true } : undefined;
  });
}
