// The check: which command it is, and one run of it in the user's folder, through the user's gates.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { AllSettings } from "../../config/merge.ts";
import { callThroughHooks, type OwnCall } from "../../host/hooks.ts";
import { realPath } from "../../host/paths.ts";
import { sessionOf } from "../../host/reach.ts";
import { originOfBash } from "../../host/tools.ts";
import { CHECK_SETTING_ENTRY, type CheckRun, type CheckSetting, FORMAT_VERSION } from "../../store/format.ts";
import { checkRunIn, outcomeIn, readStored } from "../../store/reader.ts";
import { oneLine, textOf } from "../../text/content.ts";
import { COMMAND_LENGTH, provesAll } from "./evidence.ts";
import { createBash, type Runs, takeStages } from "./shell.ts";
import { isFailure, type Stage } from "./stages.ts";

/** The session's check, or else that of the settings, with its file. It is null if the user has switched it off. */
export function findCheck(
  { sessionManager }: ExtensionContext,
  { check, checkFile }: AllSettings,
): { command?: string | null; file?: string } {
  const entry = sessionManager
    .getEntries()
    .findLast((one) => one.type === "custom" && one.customType === CHECK_SETTING_ENTRY);
  const setting = entry?.type === "custom" ? readStored<CheckSetting>(entry.data) : undefined;
  return setting ? { command: setting.command } : { command: check, file: checkFile };
}

/** Whether retries have failed to mend `command`, and it has not passed since. */
export function isGivenUp(entries: SessionEntry[], command: string): boolean {
  const results = entries.flatMap((entry) => outcomeIn(entry)?.check ?? checkRunIn(entry) ?? []);
  const decisive = results.findLast(
    (one) => one.command === command && (one.status === "passed" || ("isGivenUp" in one && one.isGivenUp)),
  );
  return decisive !== undefined && decisive.status !== "passed";
}

/** `pi` and `ctx` are the trunk's, whose extensions are all there, whatever a worker is kept from. Never rejects. */
export async function runCheck(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  command: string,
  call: OwnCall,
): Promise<{ run: CheckRun; stages: Stage[] }> {
  let startedAt: number | undefined;
  async function onStart(): Promise<void> {
    await call.onStart?.();
    startedAt = Date.now();
  }
  const end = (status: CheckRun["status"], output: string, stages: Stage[] = []) => ({
    run: { version: FORMAT_VERSION, command, status, output, durationMs: startedAt && Date.now() - startedAt },
    stages,
  });
  const runs: Runs = new Map();
  const bash =
    originOfBash(pi)?.source === "builtin" ? createBash(ctx, runs) : sessionOf(ctx)?.getToolDefinition("bash");
  if (!bash || !pi.getActiveTools().includes("bash")) return end("blocked", "bash is switched off");
  try {
    const result = await callThroughHooks(ctx, bash, { command }, { ...call, onStart });
    const output = textOf(result.content);
    if (call.signal?.aborted) return end("stopped", output);
    const stages = takeStages(runs, result, realPath(ctx.cwd));
    // The output names only the last status.
    const hidden = result.isError
      ? []
      : stages
          .filter(isFailure)
          .map((stage) => `Exited with code ${stage.status}: ${oneLine(stage.command, COMMAND_LENGTH)}`);
    if (result.isError || hidden.length > 0) return end("failed", [output.trimEnd(), ...hidden].join("\n"), stages);
    return end(provesAll(stages) ? "passed" : "unproven", output, stages);
  } catch (error) {
    return end(call.signal?.aborted ? "stopped" : "blocked", (error as Error).message);
  }
}
