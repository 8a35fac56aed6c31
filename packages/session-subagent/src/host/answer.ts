// Gives a session a response without a request. A tool result's `terminate` would leave `-p` and `/copy` with no text.

import type { Agent, AgentMessage, StreamFn } from "@mariozechner/pi-agent-core";
import {
  type AssistantMessage,
  createAssistantMessageEventStream,
  type TextContent,
  type ToolCall,
  type Usage,
} from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";
import { hasMethod, sessionOf } from "./reach.ts";

export const NO_USAGE: Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
};

interface Answer {
  block: TextContent | ToolCall;
  /** Stored on the response. */
  marks: object;
}

/** The old host takes the last response's `totalTokens` for the size of the context, even if that is 0. It bills by the rest. */
function usageOf(text: string, history: AgentMessage[]): Usage {
  const before = history.findLast((message) => message.role === "assistant")?.usage.totalTokens ?? 0;
  return { ...NO_USAGE, totalTokens: host.trustsEmptyUsage ? before + Math.ceil(text.length / 4) : 0 };
}

function streamOf(message: AssistantMessage, block: Answer["block"]): ReturnType<StreamFn> {
  const stream = createAssistantMessageEventStream();
  const part = { contentIndex: 0, partial: message };
  stream.push({ type: "start", partial: { ...message, content: [] } });
  if (block.type === "toolCall") {
    stream.push({ type: "toolcall_start", ...part });
    stream.push({ type: "toolcall_end", toolCall: block, ...part });
    stream.push({ type: "done", reason: "toolUse", message });
    return stream;
  }
  const { text } = block;
  // Clients of JSON and RPC mode draw an answer from its deltas.
  stream.push({ type: "text_start", ...part, partial: { ...message, content: [{ type: "text", text: "" }] } });
  stream.push({ type: "text_delta", delta: text, ...part });
  stream.push({ type: "text_end", content: text, ...part });
  stream.push({ type: "done", reason: "stop", message });
  return stream;
}

/**
 * A run takes its stream function as it starts, so ours stands in only for that moment. Summaries use the same member,
 * and the new host authenticates them by its identity. Returns a function that undoes this.
 */
function intercept(agent: Agent, find: (history: AgentMessage[]) => Answer | undefined): () => void {
  const answering =
    (ask: StreamFn): StreamFn =>
    (model, context, options) => {
      const history = agent.state.messages;
      const answer = options?.signal?.aborted ? undefined : find(history);
      if (!answer) return ask(model, context, options);
      const { block } = answer;
      const message: AssistantMessage = {
        role: "assistant",
        content: [block],
        api: model.api,
        provider: model.provider,
        model: model.id,
        usage: usageOf(block.type === "text" ? block.text : "", history),
        stopReason: block.type === "text" ? "stop" : "toolUse",
        timestamp: Date.now(),
        ...answer.marks,
      };
      return streamOf(message, block);
    };
  const originals = { prompt: agent.prompt, continue: agent.continue };
  for (const [name, run] of Object.entries(originals)) {
    function runAnswering(...args: unknown[]): unknown {
      const ask: StreamFn = Reflect.get(agent, host.streamMember);
      Reflect.set(agent, host.streamMember, answering(ask));
      try {
        return Reflect.apply(run, agent, args);
      } finally {
        Reflect.set(agent, host.streamMember, ask);
      }
    }
    Object.assign(agent, { [name]: runAnswering });
  }
  return () => void Object.assign(agent, originals);
}

/** Before each request of the session, `find` may give the response in the provider's place. */
export function answerInPlace(
  pi: ExtensionAPI,
  find: (history: AgentMessage[], ctx: ExtensionContext) => Answer | undefined,
): void {
  let undo: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    const agent = sessionOf(ctx)?.agent;
    if (agent && hasMethod(agent, host.streamMember)) undo ??= intercept(agent, (history) => find(history, ctx));
  });
  pi.on("session_shutdown", () => undo?.());
}
