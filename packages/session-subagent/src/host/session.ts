// A worker's pi session, from its start to its end.
import { setTimeout as sleep } from "node:timers/promises";
import type { ImageContent } from "@mariozechner/pi-ai";
import {
  type AgentSession,
  type CreateAgentSessionOptions,
  createAgentSession,
  type ExtensionContext,
  type ExtensionUIContext,
  type ToolCallEvent,
  type ToolCallEventResult,
} from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";
import { copyPiSettings } from "./resources.ts";

const WIND_DOWN_MS = 2000;
const SHUTDOWN_MS = 10_000;
/** The old host goes on from a timer, 100 ms after it has compacted an overflow away. */
const OVERFLOW_RESTART_MS = 110;

/** Sharing the trunk's registry gives a worker `--api-key`, and the providers that extensions registered. */
export async function createSession(
  trunk: ExtensionContext,
  options: CreateAgentSessionOptions,
): Promise<AgentSession> {
  const { modelRegistry } = trunk;
  // The new host takes the runtime behind the registry, which it does not offer in public.
  const models = newHost
    ? { modelRuntime: (modelRegistry as unknown as { runtime: unknown }).runtime }
    : { modelRegistry, authStorage: modelRegistry.authStorage };
  // The new host lets `codemode` reach every MCP tool unless some name in the list starts like theirs.
  const tools = options.tools && [...options.tools, "mcp__"];
  const settingsManager = copyPiSettings(trunk);
  const { session } = await createAgentSession({ ...options, ...models, tools, settingsManager });
  return session;
}

/** Fires `session_start`. Without a UI, pi denies every confirmation. */
export async function startExtensions(
  session: AgentSession,
  trunk: ExtensionContext,
  bindings: { uiContext?: ExtensionUIContext; onError(error: { extensionPath: string; error: string }): void },
): Promise<void> {
  // Only the new host tells extensions which mode pi is in.
  const mode = { mode: (trunk as { mode?: string }).mode };
  await session.bindExtensions({ ...bindings, ...mode });
}

export interface Prompt {
  text: string;
  images: ImageContent[];
}

/** Sends the prompt, and resolves once retries and overflow recovery are over and every message is stored. */
export async function promptToEnd(session: AgentSession, { text, images }: Prompt, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const abort = (): void => {
    session.abortCompaction();
    void session.abort();
  };
  signal.addEventListener("abort", abort);
  // An abort while pi prepares a run, or waits to start another, finds nothing to stop.
  session.agent.subscribe(({ type }) => void (type === "agent_start" && signal.aborted && abort()));
  let willRestart = false;
  const unsubscribe = session.subscribe((event) => {
    if (event.type === "compaction_end") willRestart = event.willRetry;
  });
  try {
    await session.prompt(text, { images, expandPromptTemplates: false, source: "extension" });
    // The old host's `prompt` does not wait for its private queue of events, from which it stores and compacts.
    const old = session as unknown as { _agentEventQueue: Promise<void>; waitForRetry(): Promise<void> };
    while (!newHost) {
      await old._agentEventQueue;
      if (!willRestart) break;
      willRestart = false;
      await sleep(OVERFLOW_RESTART_MS);
      await session.agent.waitForIdle();
      await old.waitForRetry();
    }
  } finally {
    unsubscribe();
    signal.removeEventListener("abort", abort);
  }
}

/** Gives `work` a moment to wind down after an abort, and then goes on without it: a tool may ignore its signal. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => reject(new Error("it did not stop in time")), WIND_DOWN_MS);
    };
    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  });
}

/** A refusal that only points to a cheaper way to the same thing, as the search package's read guard does. */
type Verdict = ToolCallEventResult & { isDetour?: boolean };

/** Calls `listener` for each call that an extension blocks. No event says so: the first refusal ends the handlers. */
export function watchRefusals(session: AgentSession, listener: (call: ToolCallEvent, reason: string) => void): void {
  const runner = session.extensionRunner;
  const emit = runner.emitToolCall.bind(runner);
  runner.emitToolCall = async (call) => {
    const verdict: Verdict | undefined = await emit(call).catch((error) => {
      listener(call, String(error?.message ?? error));
      throw error;
    });
    if (verdict?.block && !verdict.isDetour) listener(call, verdict.reason ?? "no reason given");
    return verdict;
  };
}

export async function stopExtensions(session: AgentSession): Promise<void> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), SHUTDOWN_MS - WIND_DOWN_MS);
  const shutdown = session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  // pi reports a handler that throws. One that hangs must not hold up the report.
  await untilAborted(shutdown, patience.signal).catch(() => {});
  clearTimeout(timer);
}
