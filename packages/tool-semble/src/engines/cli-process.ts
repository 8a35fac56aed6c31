import { setImmediate as nextTurn } from "node:timers/promises";
import { withFileMutationQueue } from "@mariozechner/pi-coding-agent";
import { untilAborted } from "./abort.ts";
import { runProgram } from "./programs.ts";

const MAX_ERROR_CHARS = 600;

// semble's dependency model2vec 0.10 accepts tokenizers 1.0, but cannot load a model with it.
const INSTALL = '`uv tool install semble --with "tokenizers<1"` or `pip install semble "tokenizers<1"`';
const WRONG_TOKENIZERS = "'tokenizers.Tokenizer' object has no attribute";

export interface Invocation {
  /** The subcommand and its arguments. The folder goes after them. */
  args: string[];
  folder: string;
  timeoutSeconds: number;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Outcome {
  failed: boolean;
  stdout: string;
  stderr: string;
}

/** Drops the frames of a Python traceback, which are indented, and keeps the cause. */
export function describeFailure(stderr: string): string {
  if (stderr.includes(WRONG_TOKENIZERS)) return `semble cannot use its tokenizers version. Reinstall with ${INSTALL}.`;
  const lines = stderr.split(/\r?\n/);
  const cause = lines.slice(lines.findLastIndex((line) => line.startsWith("  ")) + 1).join("\n");
  return `semble failed: ${(cause.trim() || stderr.trim()).slice(0, MAX_ERROR_CHARS)}`;
}

/** Runs semble, one call at a time for each folder, since it saves a folder's index without a lock. */
export async function runSemble(invocation: Invocation): Promise<Outcome> {
  const seconds = invocation.timeoutSeconds;
  const deadline = AbortSignal.timeout(seconds * 1000);
  const signal = AbortSignal.any(invocation.signal ? [invocation.signal, deadline] : [deadline]);
  try {
    return await untilAborted(
      withFileMutationQueue(invocation.folder, () => spawnSemble(invocation, signal)),
      signal,
    );
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new Error(`semble gave no answer in ${seconds} s. Narrow path, or raise PI_SEMBLE_TIMEOUT.`);
  }
}

async function spawnSemble({ args, folder, env }: Invocation, cancelSignal: AbortSignal): Promise<Outcome> {
  // If the previous call has just failed, this pause lets its caller abort this one.
  await nextTurn();
  cancelSignal.throwIfAborted();
  const result = await runProgram("semble", [...args, folder], { env, cancelSignal });
  if (result.code === "ENOENT") {
    throw new Error(`semble is not on the PATH. Install it with ${INSTALL}.`);
  }
  const ending = result.originalMessage || result.signal || `exit code ${result.exitCode}`;
  return { failed: result.failed, stdout: result.stdout, stderr: result.stderr || ending };
}
