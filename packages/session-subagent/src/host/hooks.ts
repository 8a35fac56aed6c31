// Puts our work before and after the user's hooks on tools, in whatever order the extensions were loaded.
// The search package stands alone, so it has its own copy of this in hooks/host.ts.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import type {
  ExtensionAPI,
  ExtensionContext,
  ExtensionRunner,
  ToolCallEvent,
  ToolCallEventResult,
  ToolDefinition,
  ToolResultEvent,
} from "@mariozechner/pi-coding-agent";
import { ONLY_ASKED } from "../contract.ts";
import { sessionOf } from "./reach.ts";

/** Runs a result through the `tool_result` hooks of every extension. */
export type RunHooks = (result: ToolResultEvent) => Promise<ToolResultEvent>;

/**
 * `around` gets each result as the tool gave it, calls `runHooks` once, and returns what the model is sent. So text that
 * it adds first is seen by every hook, and text that it cuts or saves afterwards has passed them all.
 */
export function aroundResultHooks(
  pi: ExtensionAPI,
  around: (result: ToolResultEvent, runHooks: RunHooks, ctx: ExtensionContext) => Promise<ToolResultEvent>,
): void {
  const wrapped = new WeakSet<ExtensionRunner>();
  // This event comes before any result, so the runner is wrapped in time. /reload makes a new runner, so the wrap is never removed.
  pi.on("tool_call", (_event, ctx) => {
    const runner = sessionOf(ctx)?.extensionRunner;
    if (!runner || wrapped.has(runner)) return;
    wrapped.add(runner);
    const emit = runner.emitToolResult.bind(runner);
    const runHooks: RunHooks = async (result) => {
      const change = await emit(result);
      // pi types the details that a hook returns as unknown.
      return change ? ({ ...result, ...change } as ToolResultEvent) : result;
    };
    runner.emitToolResult = async (result) => {
      const sent = await around(result, runHooks, runner.createContext());
      return sent === result ? undefined : sent;
    };
  });
  // pi passes a result to its runner only if some extension has this hook.
  pi.on("tool_result", () => undefined);
}

/** The result with another text. The new host's structured copy of the old text goes, as it does after any hook. */
export function withText(result: ToolResultEvent, text: string): ToolResultEvent {
  const images = result.content.filter(({ type }) => type !== "text");
  return Object.assign({ ...result }, { content: [{ type: "text", text }, ...images], structuredContent: undefined });
}

/** Blocks a call unless the session's gates would let the model `read` each of these paths. */
export async function askGatesToRead(
  paths: string[],
  { toolCallId }: Pick<ToolCallEvent, "toolCallId">,
  ctx: ExtensionContext,
): Promise<ToolCallEventResult | undefined> {
  for (const [index, path] of [...new Set(paths)].entries()) {
    const refuse = (why: string): ToolCallEventResult => ({ block: true, reason: `Cannot read ${path}: ${why}` });
    const runner = sessionOf(ctx)?.extensionRunner;
    if (!runner) return refuse("this version of pi gives no way to ask for permission. Use read.");
    const input = { path };
    const read = { type: "tool_call", toolName: "read", toolCallId: `${toolCallId}/read${index}`, input } as const;
    const verdict = await runner.emitToolCall(Object.assign(read, { [ONLY_ASKED]: true }));
    if (verdict?.block) return refuse(verdict.reason || "an extension blocked it.");
    const isRedirected = resolve(ctx.cwd, input.path) !== resolve(ctx.cwd, path);
    if (isRedirected) return refuse(`an extension reads ${input.path} in its place.`);
  }
  return undefined;
}

export interface OwnCall {
  signal?: AbortSignal;
  /** Wraps the wait for the gates, which may ask the user. */
  whileAsking?<T>(answer: Promise<T>): Promise<T>;
  /** Awaited once the gates have let it through. */
  onStart?(): Promise<void>;
  onUpdate?(partial: AgentToolResult<unknown>): void;
}

/** Runs a tool for our own code, through the same hooks as a model's call. Throws the reason if a gate blocks it. */
export async function callThroughHooks(
  ctx: ExtensionContext,
  tool: Pick<ToolDefinition, "name"> & { execute: unknown },
  input: Record<string, unknown>,
  { signal, whileAsking = (answer) => answer, onStart, onUpdate }: OwnCall,
): Promise<ToolResultEvent> {
  const runner = sessionOf(ctx)?.extensionRunner;
  if (!runner) throw new Error("this version of pi gives no way to ask for permission");
  const call = { toolName: tool.name, toolCallId: `own_${randomUUID()}`, input, [ONLY_ASKED]: true };
  const verdict = await whileAsking(runner.emitToolCall({ type: "tool_call", ...call }));
  if (verdict?.block) throw new Error(verdict.reason || "an extension blocked it");
  signal?.throwIfAborted();
  await onStart?.();
  // Each tool has its own type of input, and the caller gives this one's.
  const execute = tool.execute as ToolDefinition["execute"];
  const outcome = await execute.call(tool, call.toolCallId, input, signal, onUpdate, runner.createContext()).then(
    // The new host returns a failure, and the old one throws it.
    (result) => ({ isError: false, ...result }),
    ({ message }: Error) => ({
      content: [{ type: "text" as const, text: message }],
      details: undefined,
      isError: true,
    }),
  );
  const result: ToolResultEvent = { type: "tool_result", ...call, ...outcome };
  // pi types the details that a hook returns as unknown.
  return { ...result, ...(await runner.emitToolResult(result)) } as ToolResultEvent;
}
