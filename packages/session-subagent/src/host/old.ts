// pi 0.73, the last release under its first name. It will not change again, so its private members are safe to use.

import { setTimeout as sleep } from "node:timers/promises";
import type { Agent, AgentContext, AgentToolResult, ThinkingLevel } from "@mariozechner/pi-agent-core";
import { type AssistantMessage, getApiProviders, validateToolArguments } from "@mariozechner/pi-ai";
import {
  type AgentSession,
  type BuildSystemPromptOptions,
  createAgentSession,
  type ExtensionAPI,
  type ExtensionContext,
  SettingsManager,
} from "@mariozechner/pi-coding-agent";
import pLimit from "p-limit";
import { announceCompaction } from "./compaction.ts";
import type { Host, NestedCall } from "./host.ts";
import { appendToPrompt, editWholePrompt } from "./prompt.ts";
import { onSignal, PERSIST_MEMBER, sessionOf } from "./reach.ts";
import { activateTools } from "./tools.ts";
import { historyAt, writableTree } from "./tree.ts";

/** pi 0.73 goes on from a timer, 100 ms after it has compacted an overflow away. */
const OVERFLOW_RESTART_MS = 110;

/** Every private member that is used here. */
interface Insides {
  /** pi 0.73 stores messages, and tells extensions of them, from this queue, which can be a step behind the run. */
  _agentEventQueue: Promise<void>;
  waitForRetry(): Promise<void>;
  /** What `prompt` passes to `before_agent_start`. */
  _baseSystemPrompt: string;
  _baseSystemPromptOptions: BuildSystemPromptOptions;
  /** These two turn the active tools into a prompt and a request. */
  _rebuildSystemPrompt?(active: string[]): string;
  agent: { createContextSnapshot?(): AgentContext };
  /** The tools that a session was created with. It registers no others. */
  _allowedToolNames?: Set<string>;
}

const insidesOf = (session: AgentSession): Insides => session as unknown as Insides;

function reach(ctx: ExtensionContext): AgentSession {
  const session = sessionOf(ctx);
  if (!session) throw new Error("This is not pi 0.73 as it was released: its session cannot be reached.");
  return session;
}

/** pi 0.73 sends another model's thinking and text as two items with one id, which the Responses API refuses. */
function renameTwinItems(pi: ExtensionAPI): void {
  pi.on("before_provider_request", ({ payload }) => {
    // pi hands the body over untyped.
    const { input } = Object(payload) as { input?: { type?: string; id?: string }[] };
    const seen = new Set<string | undefined>();
    for (const item of Array.isArray(input) ? input : []) {
      if (item.type !== "message" || !item.id) continue;
      if (seen.has(item.id)) item.id += `_${seen.size}`;
      seen.add(item.id);
    }
    return payload;
  });
}

/** pi 0.73's `prompt` waits neither for the queue of events nor for what follows an overflow. */
async function runToEnd(session: AgentSession, run: () => Promise<void>): Promise<void> {
  let willRestart = false;
  const unsubscribe = session.subscribe((event) => {
    if (event.type === "compaction_end") willRestart = event.willRetry;
  });
  try {
    await run();
    for (await insidesOf(session)._agentEventQueue; willRestart; await insidesOf(session)._agentEventQueue) {
      willRestart = false;
      await sleep(OVERFLOW_RESTART_MS);
      await session.agent.waitForIdle();
      await insidesOf(session).waitForRetry();
    }
  } finally {
    unsubscribe();
  }
}

/** pi 0.73 awaits no extension at the end of a run, only the agent's own listeners. */
const beforeRunEnds: Host["beforeRunEnds"] = (pi, handler) => {
  let unsubscribe: (() => void) | undefined;
  pi.on("agent_start", (_event, ctx) => {
    const { agent } = reach(ctx);
    unsubscribe ??= agent.subscribe(async (event) => {
      if (event.type !== "turn_end" || event.toolResults.length > 0 || event.message.role !== "assistant") return;
      if (!["error", "aborted"].includes(event.message.stopReason) && !agent.hasQueuedMessages()) await handler(ctx);
    });
  });
  pi.on("session_shutdown", () => void unsubscribe?.());
};

/** pi 0.73 fixes a run's tools straight after these hooks. Each start of a session has a new runner, so there is nothing to undo. */
const afterPromptHooks: Host["afterPromptHooks"] = (pi, settle) => {
  pi.on("session_start", (_event, ctx) => {
    const runner = reach(ctx).extensionRunner;
    const emit = runner.emitBeforeAgentStart.bind(runner);
    runner.emitBeforeAgentStart = (...args) => emit(...args).finally(() => settle(ctx));
  });
};

/** pi 0.73 fires no `before_agent_start` for a run that a custom message starts, so what that adds could be lost. */
async function preparePrompt(ctx: ExtensionContext, text: string): Promise<void> {
  const session = reach(ctx);
  const { _baseSystemPrompt: base, _baseSystemPromptOptions: options } = insidesOf(session);
  const result = await session.extensionRunner.emitBeforeAgentStart(text, undefined, base, options);
  session.agent.state.systemPrompt = result?.systemPrompt ?? base;
}

/** A later extension can still cancel a fork or a move, so these stop only where the shutdown would come too late. */
const beforeSessionIsLost: Host["beforeSessionIsLost"] = (pi, stop) => {
  // With no session file, it forks by emptying the live tree, before it says that the session ends.
  pi.on("session_before_fork", (_event, ctx) => (ctx.sessionManager.getSessionFile() ? undefined : stop(ctx)));
  // pi 0.73 moves during a run, and would store the results at the new place, where no call matches them.
  pi.on("session_before_tree", (_event, ctx) => (ctx.isIdle() ? undefined : stop(ctx)));
  // pi 0.73's terminal drops its listener as it starts to quit. With no other, signal-exit kills the process at once.
  onSignal(pi, "SIGTERM", ({ hasUI }) => hasUI, stop);
};

const addHeaders: Host["addHeaders"] = (pi, headersFor) => {
  let restore: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    if (restore) return;
    const { agent } = reach(ctx);
    const { streamFn } = agent;
    agent.streamFn = (model, context, options) =>
      streamFn(model, context, { ...options, headers: { ...options?.headers, ...headersFor(ctx) } });
    restore = () => Object.assign(agent, { streamFn });
  });
  pi.on("session_shutdown", () => void restore?.());
};

/** A run takes a list of the tools as it starts, and reads that same list at each step. */
function openToolList(session: AgentSession): (names: string[]) => void {
  const { agent, _allowedToolNames: allowed } = insidesOf(session);
  const snapshot = agent.createContextSnapshot?.bind(agent);
  let running: AgentContext | undefined;
  if (snapshot) {
    agent.createContextSnapshot = () => {
      running = snapshot();
      return running;
    };
  }
  return (names) => {
    for (const name of names) allowed?.add(name);
    activateTools(session, names);
    running?.tools?.splice(0, Number.POSITIVE_INFINITY, ...(snapshot?.().tools ?? []));
  };
}

const applyView: Host["applyView"] = (ctx, view) => {
  const session = insidesOf(reach(ctx));
  const rebuild = session._rebuildSystemPrompt?.bind(session);
  const snapshot = session.agent.createContextSnapshot?.bind(session.agent);
  if (!rebuild || !snapshot) return () => {};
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
};

type Result = AgentToolResult<unknown>;

const oneAtATime = pLimit(1);

const failure = (error: unknown): Result => ({
  content: [{ type: "text", text: error instanceof Error ? error.message : String(error) }],
  details: {},
});

async function runTool(session: AgentSession, { args, signal, onUpdate, ...names }: NestedCall): Promise<Result> {
  const tool = session.agent.state.tools.find(({ name }) => name === names.toolName);
  if (!tool) throw new Error(`Tool ${names.toolName} not found`);
  const call = { ...names, toolCallId: `${names.parentToolCallId}/1` };
  const prepared = (tool.prepareArguments?.(args) ?? args) as NestedCall["args"];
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
  // pi 0.73 takes only a throw for a failure.
  if (isError) throw new Error(content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n"));
  return { ...outcome, content, details };
}

type Receiver = (response: AssistantMessage) => void;

/** pi 0.73 throws away the usage of its summaries. Their requests carry the signal that the event before them shows. */
const watchSummaries: Host["watchSummaries"] = (pi, listener) => {
  const watch = (kind: string) => (event: { signal: AbortSignal }, ctx: ExtensionContext) => {
    const tree = writableTree(ctx);
    watchProviders();
    receivers.set(event.signal, (response) => listener(kind, response, tree));
  };
  pi.on("session_before_compact", watch("compaction"));
  pi.on("session_before_tree", watch("branch_summary"));
};

const receivers = new WeakMap<AbortSignal, Receiver>();
const watchedProviders = new WeakSet<object>();

/** pi 0.73 makes its providers anew whenever it reads the models again. */
function watchProviders(): void {
  for (const api of getApiProviders().filter((one) => !watchedProviders.has(one))) {
    const { streamSimple } = api;
    watchedProviders.add(api);
    api.streamSimple = (model, context, options) => {
      const stream = streamSimple(model, context, options);
      const receive = options?.signal && receivers.get(options.signal);
      if (receive) void stream.result().then(receive);
      return stream;
    };
  }
}

/** pi 0.73 goes on sending the messages that a run began with, compacted or not. */
async function adoptCompaction(ctx: ExtensionContext, id: string): Promise<boolean> {
  const { sessionManager: tree, agent } = reach(ctx);
  if (!ctx.signal) return false;
  // Later runs start from this.
  agent.state.messages = historyAt(tree.getEntries(), id);
  await announceCompaction(ctx, id);
  return true;
}

export const oldHost: Host = {
  privateMembers: [PERSIST_MEMBER],
  mendSession(pi, isWorker) {
    // pi 0.73 stores a response before its tools run only if some `tool_call` handler exists.
    pi.on("tool_call", () => undefined);
    if (isWorker) renameTwinItems(pi);
  },

  outputMode({ hasUI }) {
    // pi 0.73 does not name its mode.
    const isStream = process.argv.some((arg, index, argv) => argv[index - 1] === "--mode" && /^(json|rpc)$/.test(arg));
    return isStream ? "stream" : hasUI ? "terminal" : "print";
  },
  settingsInMemory: (settings) => SettingsManager.inMemory(settings),
  // pi 0.73 would silently take "max" for "off".
  thinkingLevel: (name) => (name === "max" ? "xhigh" : (name as ThinkingLevel)),

  discoveryExtensions: () => [],
  createSession: async ({ modelRegistry }, options) =>
    (
      await createAgentSession({
        ...options,
        modelRegistry,
        authStorage: modelRegistry.authStorage,
      })
    ).session,
  startExtensions: (session, _trunk, bindings) => session.bindExtensions(bindings),
  openToolList,
  runToEnd,
  pendingServers: () => [],

  untilStored: (ctx) => insidesOf(reach(ctx))._agentEventQueue,
  // pi 0.73 calls itself idle while it compacts, or waits to retry.
  isAtRest: (ctx) => ctx.isIdle() && !reach(ctx).isCompacting && !reach(ctx).isRetrying,
  beforeRunEnds,
  onPromptEnd: (pi, listener) => pi.on("agent_end", listener),
  afterPromptHooks,
  preparePrompt,
  beforeSessionIsLost,
  streamMember: "streamFn" satisfies keyof Agent,
  trustsEmptyUsage: true,

  editPrompt: editWholePrompt,
  addSection: (event, _name, text) => appendToPrompt(event, text),
  addHeaders,
  loadoutMethod: "setActiveToolsByName" satisfies keyof AgentSession,
  describeTools: (pi, ctx) =>
    pi
      .getAllTools()
      .map((tool) => ({ promptGuidelines: reach(ctx).getToolDefinition(tool.name)?.promptGuidelines, ...tool })),
  applyView,
  allowsTool: (ctx, name) => insidesOf(reach(ctx))._allowedToolNames?.has(name) ?? true,
  runTool: (ctx, call) => runTool(reach(ctx), call),

  compactionSettings: (_pi, ctx) => reach(ctx).settingsManager.getCompactionSettings(),
  ask: async (ctx, ...request) => (await reach(ctx).agent.streamFn(...request)).result(),
  appendCompaction: (tree, { summary, firstKeptEntryId, tokensBefore, details, fromHook }) =>
    tree.appendCompaction(summary, firstKeptEntryId, tokensBefore, details, fromHook),
  adoptCompaction,

  isInFooter: (entry) => entry.type === "message" && entry.message.role === "assistant",
  underpricesHourWrites: true,
  changesEffortInPlace: false,
  isSubscription: ({ modelRegistry }, provider) => modelRegistry.authStorage.get(provider)?.type === "oauth",
  watchSummaries,
  copyUsage() {},
};
