// pi's own bash tool, set up as the user has it, which also tells the exit status of each stage of a command.

import { tmpdir } from "node:os";
import { basename } from "node:path";
import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
  type ExtensionAPI,
  type ExtensionContext,
  getShellConfig,
  type ToolResultEvent,
} from "@mariozechner/pi-coding-agent";
import { realPath } from "../../host/paths.ts";
import { sessionOf } from "../../host/reach.ts";
import { originOfBash } from "../../host/tools.ts";
import type { OpenShell } from "../../readonly/enforce.ts";
import { textOf } from "../../text/content.ts";
import { findStages, needsTracing, type Stage, type Status } from "./stages.ts";
import { type Note, traced } from "./trace.ts";

/** The stages of each command that our bash has run, by the id of its call, until someone takes them. */
export type Runs = Map<string, Stage[]>;

const openLocalShell: OpenShell = async (shellPath) => ({
  operations: createLocalBashOperations({ shellPath }),
  scratch: tmpdir(),
});

export function createBash(
  ctx: ExtensionContext,
  runs: Runs,
  open = openLocalShell,
): ReturnType<typeof createBashToolDefinition> {
  const settings = sessionOf(ctx)?.settingsManager;
  const [shellPath, commandPrefix] = [settings?.getShellPath(), settings?.getShellCommandPrefix()];
  return {
    ...createBashToolDefinition(ctx.cwd, { commandPrefix, shellPath }),
    execute(id, input, ...rest) {
      const exec: BashOperations["exec"] = async (script, cwd, options) => {
        const { operations, scratch } = await open(shellPath);
        let notes: Note[] = [];
        const isTraced = basename(getShellConfig(shellPath).shell) === "bash" && needsTracing(input.command);
        const shell = isTraced ? traced(operations, scratch, (found) => (notes = found)) : operations;
        const note = (status: Status): unknown =>
          runs.set(id, findStages(input.command, realPath(cwd), status, notes, commandPrefix));
        try {
          const result = await shell.exec(script, cwd, options);
          // The old host gives no number for a shell that a signal ended.
          note(result.exitCode ?? "killed");
          return result;
        } catch (error) {
          if ((error as Error).message.startsWith("timeout:")) note("timed out");
          throw error;
        }
      };
      return createBashToolDefinition(ctx.cwd, { commandPrefix, operations: { exec } }).execute(id, input, ...rest);
    },
  };
}

/**
 * Replaces pi's bash tool with ours, unless an extension has already replaced it. Returns a function that tells
 * whether ours is in use.
 */
export function replaceBash(pi: ExtensionAPI, runs: Runs, open?: OpenShell): () => boolean {
  let ownPath: string | undefined;
  // Registered only now: while extensions load, pi reports two tools of one name as an error.
  pi.on("session_start", (_event, ctx) => {
    if (originOfBash(pi)?.source !== "builtin") return;
    // Registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    pi.registerTool(createBash(ctx, runs, open));
    pi.setActiveTools(active);
    ownPath = originOfBash(pi)?.path;
  });
  return () => ownPath !== undefined && originOfBash(pi)?.path === ownPath;
}

type ShellResult = Pick<ToolResultEvent, "toolName" | "toolCallId" | "input" | "content" | "isError">;

/** The stages of a command that has ended. If another shell tool ran it, only the last exit status is known. */
export function takeStages(
  runs: Runs,
  { toolName, toolCallId, input, content, isError }: ShellResult,
  cwd: string,
): Stage[] {
  const own = runs.get(toolCallId);
  runs.delete(toolCallId);
  if (own) return own;
  // pi ends the result of a failed command with this line.
  const [, code, other] =
    /Command (?:exited with code (\d+)|(timed out|aborted))[^\n]*\s*$/.exec(textOf(content)) ?? [];
  if (isError && other === "aborted") return [];
  const status = !isError ? 0 : code ? Number(code) : other ? "timed out" : "failed";
  const command = String(input.command);
  // PowerShell's grammar is not bash's, so its command counts as one stage.
  if (toolName !== "bash") return [{ command, folder: cwd, status, role: "other", mayWrite: true }];
  return findStages(command, cwd, status).map((stage) => ({ ...stage, isElsewhere: true }));
}
