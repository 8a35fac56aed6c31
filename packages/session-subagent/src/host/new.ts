// pi 1.x, checked against its own types. It supplies its modules under the old names, so only types come from the new.

import type * as NewAi from "@earendil-works/pi-ai";
import type * as New from "@earendil-works/pi-coding-agent";
import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Context, Model } from "@mariozechner/pi-ai";
import * as runningAi from "@mariozechner/pi-ai";
import type {
  AgentSession,
  BeforeAgentStartEvent,
  CreateAgentSessionOptions,
  ExtensionAPI,
  ExtensionContext,
  ExtensionFactory,
  SessionEntry,
  SessionManager,
  SettingsManager,
  ToolDefinition,
} from "@mariozechner/pi-coding-agent";
import * as running from "@mariozechner/pi-coding-agent";
import { announceCompaction } from "./compaction.ts";
import type { Host, Warmer } from "./host.ts";
import { appendToPrompt, editWholePrompt } from "./prompt.ts";
import { hasMethod, PERSIST_MEMBER, SESSION_MEMBER, sessionOf } from "./reach.ts";
import { activateTools } from "./tools.ts";

/** What each of the old types is, on this host. */
interface Counterparts {
  module: [typeof running, typeof New];
  ai: [typeof runningAi, typeof NewAi];
  api: [ExtensionAPI, New.ExtensionAPI];
  ctx: [ExtensionContext, New.ExtensionContext];
  toolCtx: [ExtensionContext, Parameters<New.ToolDefinition["execute"]>[4]];
  session: [AgentSession, New.AgentSession];
  options: [CreateAgentSessionOptions, New.CreateAgentSessionOptions];
  bindings: [Parameters<AgentSession["bindExtensions"]>[0], Parameters<New.AgentSession["bindExtensions"]>[0]];
  tree: [SessionManager, New.SessionManager];
  entry: [SessionEntry, New.SessionEntry];
  settings: [SettingsManager, New.SettingsManager];
  factory: [ExtensionFactory, New.ExtensionFactory];
  tool: [ToolDefinition, New.ToolDefinition];
  start: [BeforeAgentStartEvent, New.BeforeAgentStartEvent];
  model: [Model<Api>, NewAi.Model<NewAi.Api>];
  context: [Context, NewAi.Context];
  response: [AssistantMessage, NewAi.AssistantMessage];
}

// The objects are this host's own, and only their declared types are the old host's.
const asNew = <K extends keyof Counterparts>(_kind: K, value: Counterparts[K][0]) =>
  value as unknown as Counterparts[K][1];
const asOld = <K extends keyof Counterparts>(_kind: K, value: Counterparts[K][1]) =>
  value as unknown as Counterparts[K][0];

const sdk = asNew("module", running);
const trustOf = (ctx: ExtensionContext) => ({ projectTrusted: asNew("ctx", ctx).isProjectTrusted() });
const OUTPUT_MODES = { tui: "terminal", json: "stream", rpc: "stream", print: "print" } as const;
const TOOL_FILTER = "_allowedTools";
const LOADOUT_METHOD = "_applyToolLoadout";

function runtimeOf(ctx: ExtensionContext): New.AgentSession["modelRuntime"] | undefined {
  const session = sessionOf(ctx);
  return session && asNew("session", session).modelRuntime;
}

/**
 * pi 1.x stores the system prompt and the tools as a message, after a worker's inherited history. The newest models are
 * sent it there, as an update, and then no two workers share a cached prefix.
 */
function putPromptFirst(pi: New.ExtensionAPI): void {
  pi.on("context_with_system", ({ messages }) => {
    const prompt = messages.find(({ role }) => role === "system");
    return prompt && { messages: [prompt, ...messages.filter((message) => message !== prompt)] };
  });
}

function discoveryExtensions(tools: string[]): ExtensionFactory[] {
  return [
    ...(tools.includes("codemode") ? [sdk.createCodemodeExtension()] : []),
    ...(tools.includes("tool_search") ? [sdk.createToolSearchExtension()] : []),
  ].map((factory) => asOld("factory", factory));
}

function openToolList(session: AgentSession): (names: string[]) => void {
  const added = new Set<string>();
  const isListed: unknown = Reflect.get(session, TOOL_FILTER);
  if (typeof isListed === "function")
    Reflect.set(session, TOOL_FILTER, (name: string) => isListed(name) || added.has(name));
  return (names) => {
    for (const name of names) added.add(name);
    activateTools(session, names);
  };
}

async function createSession(trunk: ExtensionContext, options: CreateAgentSessionOptions): Promise<AgentSession> {
  // pi 1.x lets `codemode` reach every MCP tool unless some name in the list starts like theirs.
  const tools = options.tools && [...options.tools, "mcp__"];
  const { session } = await sdk.createAgentSession({
    ...asNew("options", options),
    tools,
    modelRuntime: runtimeOf(trunk),
  });
  return asOld("session", session);
}

/** Undefined once an extension has returned the prompt as one text. Options leave it open to later extensions. */
function openOptions(event: BeforeAgentStartEvent): New.BeforeAgentStartEvent["systemPromptOptions"] | undefined {
  const options = asNew("start", event).systemPromptOptions;
  return options.forceSystemPrompt === undefined ? options : undefined;
}

const editPrompt: Host["editPrompt"] = (event, edits) => {
  const options = openOptions(event);
  if (!options) return editWholePrompt(event, edits);
  const docs = /^<docs>\n(Pi documentation.*?)\n<\/docs>$/ms.exec(event.systemPrompt)?.[1];
  if (docs && edits.shorten(docs) !== docs) options.sections.docs = edits.shorten(docs);
  options.contextFiles = edits.files.map(({ path, sent }) => ({ path, content: sent }));
  if (edits.addition) options.sections.preloaded_skills = edits.addition;
  return undefined;
};

const addSection: Host["addSection"] = (event, name, text) => {
  const options = openOptions(event);
  if (!options) return appendToPrompt(event, text);
  options.sections[name] = text;
  return undefined;
};

const warmer: Warmer = {
  isScheduled: (session) => asNew("session", session).cacheWarmingStatus?.state === "scheduled",
  mayRunIdle: (pi) => (asNew("api", pi).getSettings().cacheWarming ?? "idle") === "idle",
  decide: (model, tokens, phase) =>
    asNew("ai", runningAi).evaluateCacheWarming(asNew("model", model), tokens, phase).action,
  onDecision: (pi, decide) =>
    void asNew("api", pi).on("cache_warming_decision", (_event, ctx) => ({ action: decide(asOld("ctx", ctx)) })),
};

export const newHost: Host = {
  privateMembers: [
    SESSION_MEMBER,
    PERSIST_MEMBER,
    {
      name: `AgentSession.${LOADOUT_METHOD}`,
      isPresent: () => hasMethod(sdk.AgentSession.prototype, LOADOUT_METHOD),
      loss: "tools are sent in pi's order, so a change of extensions may cost a cache miss",
    },
    {
      name: `AgentSession.${TOOL_FILTER}`,
      isPresent: (ctx) => TOOL_FILTER in (sessionOf(ctx) ?? { [TOOL_FILTER]: true }),
      loss: "a worker does not get a tool that is registered while it runs",
    },
    {
      name: "Agent.streamFunction",
      isPresent: (ctx) => !sessionOf(ctx) || hasMethod(sessionOf(ctx)?.agent, newHost.streamMember),
      loss: "a hand-off costs one more request",
    },
  ],
  mendSession: (pi, isWorker) => void (isWorker && putPromptFirst(asNew("api", pi))),

  outputMode: (ctx) => OUTPUT_MODES[asNew("ctx", ctx).mode],
  settingsInMemory: (settings, ctx) => asOld("settings", sdk.SettingsManager.inMemory(settings, trustOf(ctx))),
  thinkingLevel: (name) => name as ThinkingLevel,

  discoveryExtensions,
  createSession,
  startExtensions: (session, trunk, bindings) =>
    asNew("session", session).bindExtensions({ ...asNew("bindings", bindings), mode: asNew("ctx", trunk).mode }),
  openToolList,
  runToEnd: (_session, run) => run(),
  pendingServers: (pi) =>
    asNew("api", pi)
      .getPendingNamespaces()
      .map(({ namespace }) => namespace.name),

  untilStored: async () => {},
  isAtRest: (ctx) => ctx.isIdle(),
  beforeRunEnds: (pi, handler) =>
    void asNew("api", pi).on("agent_before_settle", (_event, ctx) => handler(asOld("ctx", ctx))),
  // pi 1.x ends a run for each retry and compaction.
  onPromptEnd: (pi, listener) => void asNew("api", pi).on("agent_settled", listener),
  afterPromptHooks() {},
  preparePrompt: async () => {},
  beforeSessionIsLost() {},
  streamMember: "streamFunction" satisfies keyof New.AgentSession["agent"],
  trustsEmptyUsage: false,

  editPrompt,
  addSection,
  addHeaders(pi, headersFor) {
    asNew("api", pi).on(
      "before_provider_headers",
      ({ headers }, ctx) => void Object.assign(headers, headersFor(asOld("ctx", ctx))),
    );
  },
  loadoutMethod: LOADOUT_METHOD,
  describeTools: (pi) => asNew("api", pi).getAllTools(),
  applyView: () => () => {},
  async runTool(ctx, { toolName, args, signal, onUpdate }) {
    const { result, isError } = await asNew("toolCtx", ctx).executeTool(toolName, args, { signal, onUpdate });
    // The result's `usage` is left out, since pi has already counted it.
    return { content: result.content, details: result.details, terminate: result.terminate, isError };
  },

  compactionSettings: (pi) => ({ ...sdk.DEFAULT_COMPACTION_SETTINGS, ...asNew("api", pi).getSettings().compaction }),
  async ask(ctx, model, context, { maxTokens, signal, cacheRetention, sessionId, reasoning, headers }) {
    const stream = asNew("ctx", ctx).modelRegistry.streamSimple(asNew("model", model), asNew("context", context), {
      maxTokens,
      signal,
      cacheRetention,
      sessionId,
      reasoning,
      headers,
    });
    return asOld("response", await stream.result());
  },
  appendCompaction: (tree, { summary, firstKeptEntryId, tokensBefore, details, fromHook, usage }) =>
    asNew("tree", tree).appendCompaction(summary, firstKeptEntryId, tokensBefore, details, fromHook, usage),
  async adoptCompaction(ctx, id) {
    await announceCompaction(ctx, id);
    return false;
  },

  isInFooter: () => true,
  allowsTool(ctx, name) {
    // Both members are private, and each is missing unless its flag was given.
    const { [TOOL_FILTER]: isListed, _excludedTools: isExcluded } = Object(sessionOf(ctx));
    return isListed?.(name) !== false && isExcluded?.(name) !== true;
  },
  underpricesHourWrites: false,
  changesEffortInPlace: true,
  // Some logins are billed by the token, and only the runtime tells them apart.
  isSubscription: (ctx, provider) => runtimeOf(ctx)?.isUsingSubscription(provider) ?? false,
  watchSummaries() {},
  copyUsage(tree, original) {
    const entry = asNew("entry", original);
    if (entry.type === "usage")
      asNew("tree", tree).appendUsage(entry.kind, entry.provider, entry.model, entry.usage, entry.note);
  },
  warmer,
};
