// The body of a request, which pi hands to extensions untyped.
import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { sessionOf } from "./reach.ts";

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

export interface OpenAiPart {
  type: string;
  text?: string;
  prompt_cache_breakpoint?: unknown;
}

export interface OpenAiItem {
  role?: string;
  content?: string | OpenAiPart[];
  /** Of a tool's result. */
  call_id?: string;
  output?: string | OpenAiPart[];
}

export interface OpenAiPayload {
  prompt_cache_key?: string;
  /** Only in the Responses API. */
  input?: OpenAiItem[];
}

/** Undefined for any other request, also for Codex, which finds a session's cache by a header. */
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

/** Passes each text of the system prompt in a request to any provider, and of later updates to it, through `edit`. */
export function editSystemText(payload: unknown, edit: (text: string) => string): void {
  function editAt(holder: object | undefined, key: string): void {
    const value: unknown = holder && Reflect.get(holder, key);
    if (holder && typeof value === "string") Reflect.set(holder, key, edit(value));
    else if (typeof value === "object" && value) for (const inner of Object.keys(value)) editAt(value, inner);
  }
  const body = (payload ?? {}) as AnyPayload;
  for (const key of ["system", "instructions", "system_instruction"]) editAt(body, key);
  editAt(body.config, "systemInstruction");
  for (const turn of [body.messages, body.input].find(Array.isArray) ?? []) {
    if (turn?.role === "system" || turn?.role === "developer") editAt(turn, "content");
  }
}

/** Shows `listener` each request as it is sent. A hook would miss what the extensions after ours do to it. */
export function onFinalPayload(pi: ExtensionAPI, listener: (payload: unknown) => void): void {
  let undo: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    const agent = sessionOf(ctx)?.agent;
    if (!agent || undo) return;
    const { onPayload } = agent;
    agent.onPayload = async (payload, model) => {
      const sent = (await onPayload?.(payload, model)) ?? payload;
      listener(sent);
      return sent;
    };
    undo = () => Object.assign(agent, { onPayload });
  });
  pi.on("session_shutdown", () => void undo?.());
}
