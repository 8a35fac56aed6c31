// The body of a request, which pi hands to extensions untyped.
import type { Api, Model } from "@mariozechner/pi-ai";
import { type ExtensionAPI, ExtensionRunner } from "@mariozechner/pi-coding-agent";

export interface PayloadBlock {
  text?: string;
  name?: string;
  tool_use_id?: string;
  cache_control?: unknown;
}

export interface AnthropicPayload {
  tools?: PayloadBlock[];
  system?: string | PayloadBlock[];
  messages: { role: string; content: string | PayloadBlock[] }[];
}

/** Undefined for another provider's request. */
export function asAnthropicPayload(payload: unknown, model: Model<Api> | undefined): AnthropicPayload | undefined {
  const body = payload as AnthropicPayload | undefined;
  return model?.api === "anthropic-messages" && Array.isArray(body?.messages) ? body : undefined;
}

export interface OpenAiItem {
  role?: string;
  content?: string | { type: string; text?: string; prompt_cache_breakpoint?: unknown }[];
}

export interface OpenAiPayload {
  prompt_cache_key?: string;
  /** Only in the Responses API. */
  input?: OpenAiItem[];
}

/** Not Codex's, which finds a session's cache by a header. */
const OPENAI_APIS = ["openai-completions", "openai-responses", "azure-openai-responses"];

export function asOpenAiPayload(payload: unknown, model: Model<Api> | undefined): OpenAiPayload | undefined {
  return model && OPENAI_APIS.includes(model.api) ? (payload as OpenAiPayload | undefined) : undefined;
}

/** Where the providers' protocols keep the tools and the system prompt. */
interface AnyPayload {
  tools?: unknown;
  toolConfig?: unknown;
  system?: unknown;
  instructions?: unknown;
  system_instruction?: unknown;
  config?: { tools?: unknown; systemInstruction?: unknown };
  messages?: unknown;
  input?: unknown;
}

/** What comes before the history, in a request to any provider. */
export function headOf(payload: unknown): { tools: unknown; system: unknown } {
  const body = (payload ?? {}) as AnyPayload;
  const turns = [body.messages, body.input].find(Array.isArray) ?? [];
  const firstTurn = turns.findIndex((turn) => turn?.role !== "system" && turn?.role !== "developer");
  const opening = turns.slice(0, Math.max(firstTurn, 0));
  const system = body.system ?? body.instructions ?? body.system_instruction ?? body.config?.systemInstruction;
  return {
    // OpenAI's newest models get their tools in an item before the system prompt.
    tools: body.tools ?? body.toolConfig ?? body.config?.tools ?? opening.find((turn) => turn.tools),
    system: [system, ...opening.filter((turn) => !turn.tools)],
  };
}

/** Passes the description of each tool in a request to any provider through `edit`. */
export function editDescriptions(payload: unknown, edit: (tool: string, description: string) => string): void {
  function visit(node: unknown): void {
    if (typeof node !== "object" || !node) return;
    const tool = node as { name?: unknown; description?: unknown };
    if (typeof tool.name === "string" && typeof tool.description === "string") {
      tool.description = edit(tool.name, tool.description);
    } else for (const inner of Object.values(node)) visit(inner);
  }
  visit(headOf(payload).tools);
}

type Listeners = WeakMap<object, (payload: unknown) => void>;

const LISTENERS = Symbol.for("pi-subagent.payload-listeners");
/** The map hangs on the prototype, since `/reload` evaluates this module again. */
const runner = ExtensionRunner.prototype as ExtensionRunner & { [LISTENERS]?: Listeners };

function intercept(): Listeners {
  const listeners: Listeners = new WeakMap();
  const emit = runner.emitBeforeProviderRequest;
  runner.emitBeforeProviderRequest = async function (this: ExtensionRunner, payload) {
    const { sessionManager } = this.createContext();
    const sent = await emit.call(this, payload);
    listeners.get(sessionManager)?.(sent);
    return sent;
  };
  return listeners;
}

/** Shows `listener` each request as it is sent. A hook would miss what the extensions after ours do to it. */
export function onFinalPayload(pi: ExtensionAPI, listener: (payload: unknown) => void): void {
  runner[LISTENERS] ??= intercept();
  const listeners = runner[LISTENERS];
  // pi skips the runner unless some extension has this hook.
  pi.on("before_provider_request", (_event, ctx) => void listeners.set(ctx.sessionManager, listener));
}
