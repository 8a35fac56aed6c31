// Puts our work before and after the user's hooks on tools, in whatever order the extensions were loaded.
// This package stands alone, so it repeats what the sub-agent package has in its host/ folder.
import { resolve } from "node:path";
import {
  AgentSession,
  type ExtensionAPI,
  type ExtensionContext,
  type ExtensionRunner,
  type ToolCallEvent,
  type ToolCallEventResult,
  type ToolResultEvent,
} from "@mariozechner/pi-coding-agent";

/** Runs a result through the `tool_result` hooks of every extension. */
export type RunHooks = (result: ToolResultEvent) => Promise<ToolResultEvent>;

/** Marks a `read` that we make up to ask the user's permission hooks, and that never runs. */
const ONLY_ASKED = Symbol.for("pi-subagent.only-asked");

export const isOnlyAsked = (call: ToolCallEvent): boolean => ONLY_ASKED in call;

const sessions = new WeakMap<object, AgentSession | undefined>();

/**
 * pi gives extensions no way to reach their session. But `ctx.getContextUsage()` calls the session's method of that
 * name, so we replace that method for one call and note its `this`.
 */
function runnerOf(ctx: ExtensionContext): ExtensionRunner | undefined {
  const { prototype } = AgentSession;
  const original = prototype.getContextUsage;
  if (!sessions.has(ctx.sessionManager) && typeof original === "function") {
    prototype.getContextUsage = function (this: AgentSession) {
      sessions.set(ctx.sessionManager, this);
      return undefined;
    };
    try {
      ctx.getContextUsage();
    } finally {
      prototype.getContextUsage = original;
    }
  }
  return sessions.get(ctx.sessionManager)?.extensionRunner;
}

/**
 * `around` gets each result as the tool gave it, calls `runHooks` once, and returns what the model is sent. So text that
 * it adds first is seen by every hook, and text that it cuts or saves afterwards has passed them all.
 */
export function aroundResultHooks(
  pi: ExtensionAPI,
  around: (result: ToolResultEvent, runHooks: RunHooks, ctx: ExtensionContext) => Promise<ToolResultEvent>,
): void {
  const wrapped = new WeakSet<ExtensionRunner>();
  // Every result follows this event. /reload makes a new runner, so there is nothing to undo.
  pi.on("tool_call", (_event, ctx) => {
    const runner = runnerOf(ctx);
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

export const textOf = ({ content }: ToolResultEvent): string =>
  content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");

/** The result with another text. The new host's structured copy of the old text goes, as it does after any hook. */
export function withText(result: ToolResultEvent, text: string, details: unknown = result.details): ToolResultEvent {
  const images = result.content.filter(({ type }) => type !== "text");
  const content = [{ type: "text", text }, ...images];
  return Object.assign({ ...result }, { content, details, structuredContent: undefined });
}

/** Edits the tools' descriptions in a request to any provider. pi has no way to change only the words of its own tool. */
export function editToolDescriptions(payload: unknown, edit: (description: string) => string): void {
  function visit(node: unknown): void {
    if (typeof node !== "object" || !node) return;
    if ("name" in node && "description" in node && typeof node.description === "string")
      node.description = edit(node.description);
    else Object.values(node).forEach(visit);
  }
  const { tools, toolConfig, config, messages, input } = Object(payload);
  // OpenAI's newest models get their tools in an item before the system prompt.
  visit(tools ?? toolConfig ?? config?.tools ?? (messages ?? input)?.[0]?.tools);
}

/** Blocks a call unless the session's permission hooks would let the model `read` each of these paths. */
export async function askGatesToRead(
  paths: string[],
  { toolCallId }: ToolCallEvent,
  ctx: ExtensionContext,
): Promise<ToolCallEventResult | undefined> {
  for (const [index, path] of [...new Set(paths)].entries()) {
    const refuse = (why: string): ToolCallEventResult => ({ block: true, reason: `Cannot read ${path}: ${why}` });
    const runner = runnerOf(ctx);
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
