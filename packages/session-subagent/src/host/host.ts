// All that differs between the two versions of pi. It is written in the old one's types, which both understand.

import type { AgentToolResult, AgentToolUpdateCallback, ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Context, Model, SimpleStreamOptions, Usage } from "@mariozechner/pi-ai";
import type {
  AgentSession,
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  CompactionResult,
  CreateAgentSessionOptions,
  ExtensionAPI,
  ExtensionContext,
  ExtensionFactory,
  SessionBeforeCompactEvent,
  SessionEntry,
  SessionManager,
  SettingsManager,
} from "@mariozechner/pi-coding-agent";
import type { PromptEdits } from "./prompt.ts";
import type { PrivateMember } from "./reach.ts";
import type { Tool, View } from "./tools.ts";

export interface NestedCall {
  parentToolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<unknown>;
}

export type Preparation = SessionBeforeCompactEvent["preparation"];
type WarmingAction = "warm" | "stop";
export type OutputMode = "terminal" | "stream" | "print";

export interface Host {
  privateMembers: PrivateMember[];
  /** Mends what this host gets wrong, in the trunk's session or a worker's. */
  mendSession(pi: ExtensionAPI, isWorker: boolean): void;

  // The user's set-up.
  outputMode(ctx: ExtensionContext): OutputMode;
  settingsInMemory(settings: object, ctx: ExtensionContext): SettingsManager;
  /** The level that this host has for a name in `THINKING_LEVELS`. */
  thinkingLevel(name: string): ThinkingLevel;

  // A worker's session.
  /** New instances of pi's own extensions that supply these of `DISCOVERY_TOOLS`. */
  discoveryExtensions(tools: string[]): ExtensionFactory[];
  /** With the trunk's models, which gives a worker `--api-key`, and the providers that extensions registered. */
  createSession(trunk: ExtensionContext, options: CreateAgentSessionOptions): Promise<AgentSession>;
  /** Fires `session_start`. Without a UI, pi denies every confirmation. */
  startExtensions(
    session: AgentSession,
    trunk: ExtensionContext,
    bindings: Parameters<AgentSession["bindExtensions"]>[0],
  ): Promise<void>;
  /** Returns a function that gives the session more tools, from its next request on. Call it once extensions have started. */
  openToolList(session: AgentSession): (names: string[]) => void;
  /** Resolves once `run`, its retries and its overflow recovery are over, and every message is stored. */
  runToEnd(session: AgentSession, run: () => Promise<void>): Promise<void>;
  /** The prefixes of the tools of MCP servers that are still connecting. */
  pendingServers(pi: ExtensionAPI): string[];

  // The trunk's run.
  /** Resolves once the session has stored every message that its run has made. */
  untilStored(ctx: ExtensionContext): Promise<void>;
  /** Idle, and neither compacting nor waiting to retry. */
  isAtRest(ctx: ExtensionContext): boolean;
  /** Awaits `handler` when a run has nothing left to do. A follow-up that it sends makes the run go on. */
  beforeRunEnds(pi: ExtensionAPI, handler: (ctx: ExtensionContext) => Promise<void>): void;
  /** Calls `listener` when a prompt is over, with its retries and compactions. */
  onPromptEnd(pi: ExtensionAPI, listener: () => void): void;
  /** Calls `settle` after the last `before_agent_start` hook, where the host gives the orchestrator no other way. */
  afterPromptHooks(pi: ExtensionAPI, settle: (ctx: ExtensionContext) => void): void;
  /** Brings the system prompt up to date for a run that a custom message starts. */
  preparePrompt(ctx: ExtensionContext, text: string): Promise<void>;
  /** Calls `stop` wherever the run's place in the tree, or the terminal, would go before `session_shutdown`. */
  beforeSessionIsLost(pi: ExtensionAPI, stop: (ctx: ExtensionContext) => Promise<void>): void;
  /** The agent's member that asks the provider. */
  streamMember: string;
  /** Whether a response with no usage makes the host take the context for empty. */
  trustsEmptyUsage: boolean;

  // A request.
  editPrompt(event: BeforeAgentStartEvent, edits: PromptEdits): BeforeAgentStartEventResult | undefined;
  addSection(event: BeforeAgentStartEvent, name: string, text: string): BeforeAgentStartEventResult | undefined;
  /** Adds to the headers of each of the session's requests. */
  addHeaders(pi: ExtensionAPI, headersFor: (ctx: ExtensionContext) => Record<string, string> | undefined): void;
  /** The session's method through which every change to the active tools passes. */
  loadoutMethod: string;
  /** Whether `--tools` and its like leave the session a tool of this name, even one that it has not registered. */
  allowsTool(ctx: ExtensionContext, name: string): boolean;
  /** Every tool, with its guidelines and exposure. */
  describeTools(pi: ExtensionAPI, ctx: ExtensionContext): Tool[];
  /** From now on, shows the model what `view` says. An active tool must also carry `viewHook(view)`. Returns a function that undoes this. */
  applyView(ctx: ExtensionContext, view: View): () => void;
  /** Runs a tool as pi would for the model: the schema, every gate, the tool, every result hook. */
  runTool(ctx: ExtensionContext, call: NestedCall): Promise<AgentToolResult<unknown> & { isError?: boolean }>;

  // Compaction inside a run, which `ctx.compact()` would abort.
  /** pi's own settings as they are now, with any change made at run time. */
  compactionSettings(pi: ExtensionAPI, ctx: ExtensionContext): Preparation["settings"];
  /** One request with the session's credentials. */
  ask(
    ctx: ExtensionContext,
    model: Model<Api>,
    context: Context,
    options: SimpleStreamOptions,
  ): Promise<AssistantMessage>;
  appendCompaction(tree: SessionManager, compaction: CompactionResult & { fromHook?: boolean; usage?: Usage }): string;
  /** Has the session take up the compaction `id`. Returns whether this run will still send the history that it began with. */
  adoptCompaction(ctx: ExtensionContext, id: string): Promise<boolean>;

  // Money.
  /** Whether pi's own footer counts this entry's usage. */
  isInFooter(entry: SessionEntry): boolean;
  /** Whether the host bills a cache write that lasts an hour at the price of five minutes. */
  underpricesHourWrites: boolean;
  /** It can change the thinking level within a conversation and keep the cache, on models that allow that. */
  changesEffortInPlace: boolean;
  isSubscription(ctx: ExtensionContext, provider: string): boolean;
  /** Calls `listener` with each of pi's summaries whose usage it would throw away. */
  watchSummaries(
    pi: ExtensionAPI,
    listener: (kind: string, response: AssistantMessage, tree: SessionManager) => void,
  ): void;
  /** Appends a copy of `entry`, if it is one of pi's own records of usage. */
  copyUsage(tree: SessionManager, entry: SessionEntry): void;
  /** Missing if the host never keeps a cache warm. */
  warmer?: Warmer;
}

export interface Warmer {
  /** Whether the session would refresh its cache if it were left open. */
  isScheduled(session: AgentSession): boolean;
  /** Whether the user's setting, as it is now, allows a refresh between runs. */
  mayRunIdle(pi: ExtensionAPI): boolean;
  /** What pi decides for a prompt of this size: between runs, or in one, where another request is certain. */
  decide(model: Model<Api>, promptTokens: number, phase: "idle" | "streaming"): WarmingAction;
  /** Before each refresh, `decide` may overrule pi. */
  onDecision(pi: ExtensionAPI, decide: (ctx: ExtensionContext) => WarmingAction | undefined): void;
}
