// Holds a read worker's shell to the modes that `readOnly` lists.

import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
  type ExtensionAPI,
  type ExtensionContext,
  type ToolInfo,
} from "@mariozechner/pi-coding-agent";
import type { ReadOnlyMode, Settings } from "../contract.ts";
import { lazy } from "../host/lazy.ts";
import { copyPiSettings } from "../host/resources.ts";
import { textOf } from "../text/content.ts";
import { findHidden } from "./hidden.ts";
import { createSandbox, findSandboxProblem, type Sandbox } from "./sandbox.ts";
import { READ_ONLY_TEXT } from "./wording.ts";

const commandList = lazy(() => import("./commands.ts"));

/** PowerShell has its own quoting and its own `sort` and `find`. This much means the same there as in bash. */
const PLAIN_WORDS = /^(git|rg|ls|cat|pwd)( +(-[\w-]+|\w[\w./:-]*|\.[\w./-]*))*$/;

interface Enforcement {
  /** What `auto` became, and the other enforcing modes. */
  modes: Set<ReadOnlyMode>;
  /** Why the sandbox cannot be used, if it was wanted. */
  problem?: string;
}

async function resolveModes(listed: ReadOnlyMode[], isPisBash: boolean): Promise<Enforcement> {
  const wantsSandbox = listed.includes("auto") || listed.includes("sandbox");
  const problem = wantsSandbox ? (isPisBash ? await findSandboxProblem() : READ_ONLY_TEXT.foreignShell) : undefined;
  const modes = new Set(listed.map((mode) => (mode !== "auto" ? mode : problem ? "commands" : "sandbox")));
  modes.delete("prompt");
  return { modes, problem };
}

function originOfBash(pi: ExtensionAPI): ToolInfo["sourceInfo"] | undefined {
  return pi.getAllTools().find(({ name }) => name === "bash")?.sourceInfo;
}

/** What is in force, for the user. */
export async function describeReadOnly(pi: ExtensionAPI, { readOnly, sandboxNetwork }: Settings): Promise<string> {
  const { modes, problem } = await resolveModes(readOnly.value, originOfBash(pi)?.source === "builtin");
  if (modes.has("sandbox") && problem) return `every command is refused, as there is no sandbox: ${problem}`;
  const names = [...modes].map((mode) => (mode === "sandbox" && sandboxNetwork ? "sandbox with network" : mode));
  return (names.join(" and ") || "prompt") + (problem ? `, as there is no sandbox: ${problem}` : "");
}

/** A cloned project can hold a bare repository, whose configuration names programs for git to run. */
function restrainGit(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    GIT_OPTIONAL_LOCKS: "0",
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: "safe.bareRepository",
    [`GIT_CONFIG_VALUE_${count}`]: "explicit",
  };
}

/** The call itself is never changed, so hooks and the transcript see the command as the model wrote it. */
export function enforceReadOnly(
  pi: ExtensionAPI,
  { readOnly, sandboxNetwork }: Settings,
  onHidden: (command: string, reason: string) => void,
): void {
  let ownPath: string | undefined;
  let sandbox: Sandbox | undefined;

  function replaceBash(ctx: ExtensionContext): void {
    const settings = copyPiSettings(ctx);
    const shellPath = settings.getShellPath();
    const exec: BashOperations["exec"] = async (command, cwd, options) => {
      if (!(await resolveModes(readOnly.value, true)).modes.has("sandbox")) {
        return createLocalBashOperations({ shellPath }).exec(command, cwd, {
          ...options,
          env: restrainGit(options.env),
        });
      }
      sandbox ??= createSandbox({ network: sandboxNetwork, shellPath });
      return sandbox.exec(command, cwd, options);
    };
    const commandPrefix = settings.getShellCommandPrefix();
    // Registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    pi.registerTool(createBashToolDefinition(ctx.cwd, { commandPrefix, operations: { exec } }));
    pi.setActiveTools(active);
    ownPath = originOfBash(pi)?.path;
  }

  // Not while loading: pi takes two extensions with one tool name for an error.
  pi.on("session_start", (_event, ctx) => {
    if (originOfBash(pi)?.source === "builtin") replaceBash(ctx);
  });
  pi.on("session_shutdown", () => sandbox?.remove());

  pi.on("tool_result", ({ toolName, input, content, isError }) => {
    const command = String(input.command);
    const why = sandbox && toolName === "bash" && findHidden(command, textOf(content), isError, sandboxNetwork);
    if (!why) return undefined;
    onHidden(command, READ_ONLY_TEXT.denial(why));
    // First, since the end of a result says how the command ended.
    return { content: [{ type: "text", text: `${READ_ONLY_TEXT.sandboxed(why)}\n${textOf(content)}` }] };
  });

  let written: unknown;
  pi.on("tool_execution_start", ({ args }) => {
    written = args?.command;
  });

  pi.on("tool_call", async ({ toolName, input }) => {
    if (toolName !== "bash" && toolName !== "powershell") return;
    const isOurs = toolName === "bash" && ownPath !== undefined && originOfBash(pi)?.path === ownPath;
    const { modes, problem } = await resolveModes(readOnly.value, isOurs);
    if (modes.has("sandbox") && problem) return { block: true, reason: READ_ONLY_TEXT.noSandbox(problem) };
    if (!modes.has("commands")) return;
    const command = "command" in input ? input.command : undefined;
    if (typeof command !== "string") return { block: true, reason: READ_ONLY_TEXT.refusal(READ_ONLY_TEXT.unparsed) };
    const objection =
      toolName === "powershell" && !PLAIN_WORDS.test(command)
        ? READ_ONLY_TEXT.powershell
        : (await commandList()).findObjection(command);
    const isWrapped = typeof written === "string" && written !== command;
    if (objection)
      return { block: true, reason: (isWrapped ? READ_ONLY_TEXT.wrapped : READ_ONLY_TEXT.refusal)(objection) };
  });
}
