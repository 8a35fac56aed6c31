// Tools that are active, and so the session's to use, but that the model is not shown.
import type { AgentContext, AgentToolResult, AgentToolUpdateCallback } from "@mariozechner/pi-agent-core";
import { validateToolArguments } from "@mariozechner/pi-ai";
import type { AgentSession, ExtensionAPI, ExtensionContext, ToolInfo } from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { capturedSession } from "./capture.ts";
import { newHost } from "./pi.ts";

/** Only the new host fills in `exposure` and `promptGuidelines`. */
export type Tool = Omit<ToolInfo, "sourceInfo"> & { exposure?: string; promptGuidelines?: string[] };

/** What the model sees of the active tools. The names are those of the new host's `prepareLoadout`. */
export type View = (active: string[]) => { hiddenDeclarations: string[]; descriptions?: Record<string, string> };

export const DISCOVERY_TOOLS = ["codemode", "tool_search"];

/** The tools that another tool may run: the active ones, and those that pi's own discovery tools reach. */
export function callableTools(pi: ExtensionAPI, active: string[], ctx: ExtensionContext): Tool[] {
  const names = new Set(active);
  const canDiscover = DISCOVERY_TOOLS.some((name) => names.has(name));
  const isCallable = ({ name, exposure }: Tool): boolean =>
    names.has(name) ? exposure !== "model-only" : canDiscover && (exposure === "codemode" || exposure === "deferred");
  const old = capturedSession(ctx);
  return pi
    .getAllTools()
    .filter(isCallable)
    .map((tool) => ({ promptGuidelines: old?.getToolDefinition(tool.name)?.promptGuidelines, ...tool }));
}

/** False only on the old host, in the session whose `/reload` first loaded us. */
export const canHideTools = (ctx: ExtensionContext): boolean => Boolean(newHost ?? capturedSession(ctx));

/** For the definition of a tool, which the new host then asks what to show. */
export function viewOnNewHost(view: View): object {
  return { prepareLoadout: ({ declared }: { declared: Tool[] }) => view(declared.map(({ name }) => name)) };
}

/** The old host's two private methods that turn the active tools into a prompt and a request. */
interface OldSession {
  _rebuildSystemPrompt?(active: string[]): string;
  agent: { createContextSnapshot?(): AgentContext };
}

/** Returns the way to undo it, which `/reload` needs. */
export function viewOnOldHost(ctx: ExtensionContext, view: View): () => void {
  const session = capturedSession(ctx) as OldSession | undefined;
  const rebuild = session?._rebuildSystemPrompt?.bind(session);
  const snapshot = session?.agent.createContextSnapshot?.bind(session.agent);
  if (!session || !rebuild || !snapshot) return () => {};
  session._rebuildSystemPrompt = (active) => {
    const hidden = new Set(view(active).hiddenDeclarations);
    return rebuild(active.filter((name) => !hidden.has(name)));
  };
  session.agent.createContextSnapshot = () => {
    const { tools = [], ...context } = snapshot();
    const { hiddenDeclarations, descriptions = {} } = view(tools.map(({ name }) => name));
    const hidden = new Set(hiddenDeclarations);
    const shown = tools.filter(({ name }) => !hidden.has(name));
    return {
      ...context,
      // The others stay the session's own objects, which a worker marks as it runs.
      tools: shown.map((tool) => {
        const description = descriptions[tool.name];
        return description ? { ...tool, description } : tool;
      }),
    };
  };
  return () => {
    delete session._rebuildSystemPrompt;
    delete session.agent.createContextSnapshot;
  };
}

type Result = AgentToolResult<unknown>;

interface Call {
  parentToolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<unknown>;
}

interface NewContext {
  executeTool(name: string, args: unknown, options: object): Promise<{ result: Result; isError: boolean }>;
}

const oneAtATime = pLimit(1);

const failure = (error: unknown): Result => ({
  content: [{ type: "text", text: error instanceof Error ? error.message : String(error) }],
  details: {},
});

async function runOnOldHost(session: AgentSession, { args, signal, onUpdate, ...names }: Call): Promise<Result> {
  const tool = session.agent.state.tools.find(({ name }) => name === names.toolName);
  if (!tool) throw new Error(`Tool ${names.toolName} not found`);
  const call = { ...names, toolCallId: `${names.parentToolCallId}/1` };
  const prepared = (tool.prepareArguments?.(args) ?? args) as Call["args"];
  const input = validateToolArguments(tool, { type: "toolCall", id: "", name: tool.name, arguments: prepared });
  const verdict = await session.extensionRunner.emitToolCall({ type: "tool_call", ...call, input });
  if (verdict?.block) throw new Error(verdict.reason || `${tool.name} was blocked.`);

  const execute = async (): Promise<Result> => {
    signal?.throwIfAborted();
    return tool.execute(call.toolCallId, input, signal, onUpdate);
  };
  const outcome = await (tool.executionMode === "sequential" ? oneAtATime(execute) : execute()).then(
    (result) => ({ ...result, isError: false }),
    (error) => ({ ...failure(error), isError: true }),
  );
  const change = await session.extensionRunner.emitToolResult({ type: "tool_result", ...call, input, ...outcome });
  const { content = outcome.content, details = outcome.details, isError = outcome.isError } = change ?? {};
  // The old host takes only a throw for a failure.
  if (isError) throw new Error(content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n"));
  return { ...outcome, content, details };
}

/** Runs a tool as pi would for the model: the schema, every gate, the tool, every result hook. */
export async function runTool(ctx: ExtensionContext, call: Call): Promise<Result & { isError?: boolean }> {
  const old = capturedSession(ctx);
  if (old) return runOnOldHost(old, call);
  const { toolName, args, signal, onUpdate } = call;
  const { result, isError } = await (ctx as unknown as NewContext).executeTool(toolName, args, { signal, onUpdate });
  // Not its `usage`, which pi has counted already.
  return { content: result.content, details: result.details, terminate: result.terminate, isError };
}
