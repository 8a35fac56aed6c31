// Holds a read worker's shell to the modes that `readOnly` lists.

import { tmpdir } from "node:os";
import { type BashOperations, createLocalBashOperations, type ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { ReadOnlyMode, Settings } from "../contract.ts";
import { lazy } from "../host/lazy.ts";
import { originOfBash } from "../host/tools.ts";
import { textOf } from "../text/content.ts";
import { explainResult } from "./hidden.ts";
import { createSandbox, findSandboxProblem, type Sandbox } from "./sandbox.ts";

const commandList = lazy(() => import("./commands.ts"));

/** PowerShell has its own quoting and its own `sort` and `find`. This much means the same there as in bash. */
const PLAIN_WORDS = /^(git|rg|ls|cat|pwd)( +(-[\w-]+|\w[\w./:-]*|\.[\w./-]*))*$/;

const refusal = (why: string): string => `Read only: ${why}. Look another way, or report that it needs a write worker.`;
const refusalOfRewritten = (why: string): string =>
  `Read only: an extension rewrote the command, which the user can prevent with excludeExtensions in subagent.json. Now ${why}.`;

interface Enforcement {
  /** The modes that are enforced, with `auto` resolved and `prompt` left out. */
  modes: Set<ReadOnlyMode>;
  /** Why the sandbox cannot be used, if it was wanted. */
  problem?: string;
}

async function resolveModes(listed: ReadOnlyMode[], isPisBash: boolean): Promise<Enforcement> {
  const wantsSandbox = listed.includes("auto") || listed.includes("sandbox");
  let problem: string | undefined;
  if (wantsSandbox) problem = isPisBash ? await findSandboxProblem() : "the shell tool is not pi's own bash";
  const modes = new Set(listed.map((mode) => (mode !== "auto" ? mode : problem ? "commands" : "sandbox")));
  modes.delete("prompt");
  return { modes, problem };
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

/** Gives the operations that run a command, and a folder in which that command can write. */
export type OpenShell = (shellPath?: string) => Promise<{ operations: BashOperations; scratch: string }>;

/**
 * The call itself is never changed, so hooks and the transcript see the command as the model wrote it.
 * `replaceBash` has pi's bash run through the shell that it is given, and returns a test of whether it does.
 */
export function enforceReadOnly(
  pi: ExtensionAPI,
  { readOnly, sandboxNetwork }: Settings,
  replaceBash: (open: OpenShell) => () => boolean,
): void {
  let sandbox: Sandbox | undefined;
  const isOurBash = replaceBash(async (shellPath) => {
    if ((await resolveModes(readOnly.value, true)).modes.has("sandbox")) {
      sandbox ??= createSandbox({ network: sandboxNetwork, shellPath });
      return { operations: sandbox, scratch: sandbox.temp };
    }
    const exec: BashOperations["exec"] = (command, cwd, options) =>
      createLocalBashOperations({ shellPath }).exec(command, cwd, { ...options, env: restrainGit(options.env) });
    return { operations: { exec }, scratch: tmpdir() };
  });
  pi.on("session_shutdown", () => sandbox?.remove());

  pi.on("tool_result", ({ toolName, input, content, isError }) => {
    const command = String(input.command);
    const note = sandbox && toolName === "bash" && explainResult(command, textOf(content), isError, sandboxNetwork);
    if (!note) return undefined;
    // The note goes first, since the last line of a result is read for the exit status.
    return { content: [{ type: "text", text: `${note}\n${textOf(content)}` }] };
  });

  let written: unknown;
  pi.on("tool_execution_start", ({ args }) => {
    written = args?.command;
  });

  pi.on("tool_call", async ({ toolName, input }) => {
    if (toolName !== "bash" && toolName !== "powershell") return;
    const isOurs = toolName === "bash" && isOurBash();
    const { modes, problem } = await resolveModes(readOnly.value, isOurs);
    if (modes.has("sandbox") && problem)
      return {
        block: true,
        reason: `Read only: readOnly requires a sandbox, and there is none: ${problem}. Use your other tools, and put the command under Next Steps.`,
      };
    if (!modes.has("commands")) return;
    const command = "command" in input ? input.command : undefined;
    if (typeof command !== "string") return { block: true, reason: refusal((await commandList()).UNPARSED) };
    const objection =
      toolName === "powershell" && !PLAIN_WORDS.test(command)
        ? "PowerShell may run only git, rg, ls, cat or pwd, with plain words"
        : (await commandList()).findObjection(command);
    const isRewritten = typeof written === "string" && written !== command;
    if (objection) return { block: true, reason: isRewritten ? refusalOfRewritten(objection) : refusal(objection) };
  });
}
