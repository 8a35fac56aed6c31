import { withFileMutationQueue } from "@mariozechner/pi-coding-agent";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;
const MAX_ERROR_CHARS = 600;

// semble's dependency model2vec 0.10 accepts tokenizers 1.0, but cannot load a model with it.
const INSTALL = '`uv tool install semble --with "tokenizers<1"` or `pip install semble "tokenizers<1"`';
const WRONG_TOKENIZERS = "'tokenizers.Tokenizer' object has no attribute";

export interface Invocation {
  /** The subcommand and its arguments. The folder goes after them. */
  args: string[];
  folder: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export interface Outcome {
  failed: boolean;
  stdout: string;
  stderr: string;
}

export function parseTimeout(setting: string | undefined): number {
  const seconds = setting?.trim() ? Number(setting) : DEFAULT_TIMEOUT_SECONDS;
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new Error(`PI_SEMBLE_TIMEOUT must be seconds, above 0 and up to ${MAX_TIMEOUT_SECONDS}, not "${setting}".`);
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
  const seconds = parseTimeout(process.env.PI_SEMBLE_TIMEOUT);
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = AbortSignal.any(invocation.signal ? [invocation.signal, deadline] : [deadline]);
  signal.throwIfAborted();

  return new Promise((resolve, reject) => {
    // Answers at once, even while the call still waits its turn.
    signal.addEventListener("abort", () => {
      const timedOut = `semble gave no answer in ${seconds} s. Narrow path, or raise PI_SEMBLE_TIMEOUT.`;
      reject(new Error(deadline.aborted ? timedOut : "Search aborted."));
    });
    withFileMutationQueue(invocation.folder, () => spawnSemble(invocation, signal)).then(resolve, reject);
  });
}

async function spawnSemble({ args, folder, env }: Invocation, cancelSignal: AbortSignal): Promise<Outcome> {
  const { execa } = await import("execa");
  cancelSignal.throwIfAborted();
  const result = await execa("semble", [...args, folder], { env, cancelSignal, stdin: "ignore", reject: false });
  if (result.code === "ENOENT") {
    throw new Error(`semble is not on the PATH. Install it with ${INSTALL}.`);
  }
  const ending = result.originalMessage || result.signal || `exit code ${result.exitCode}`;
  return { failed: result.failed, stdout: result.stdout, stderr: result.stderr || ending };
}
