// Three tools that stand in for a session's many extra tools. pi's active set stays as it is, and remains the
// one record of what the session may use: only what the model is shown changes.
import {
  defineTool,
  type ExtensionAPI,
  type ExtensionContext,
  type ToolDefinition,
} from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { isExtraTool } from "../config/tools.ts";
import type { Scope } from "../context/stage.ts";
import { GATEWAY_TOOLS } from "../contract.ts";
import { host } from "../host/current.ts";
import { DISCOVERY_TOOLS, type Tool, type View, viewHook } from "../host/tools.ts";
import { estimateTokens } from "../text/tokens.ts";
import { nearest } from "../text/words.ts";
import { rankTools, summariseKinds } from "./gateway-search.ts";

const SEARCH_DESCRIPTION = "Find more tools by keywords: service, action, object.";
const NOT_AN_OBJECT = "params must be a JSON object.";
const RESULTS = 8;
const SUMMARY_LENGTH = 200;
const MAX_QUERY = 1000;
const MAX_ID = 200;
const MAX_IDS = 20;

interface Catalogue {
  list(ctx: ExtensionContext): Tool[];
  isDirect(name: string): boolean;
}

const reply = (text: string) => ({ content: [{ type: "text" as const, text }], details: undefined });

function search(tools: Tool[], query: string): string {
  if (!query.trim()) return tools.map(({ name }) => name).join("\n") || "None.";
  const found = rankTools(tools, query.slice(0, MAX_QUERY));
  const lines = found.slice(0, RESULTS).map(({ name, description = "" }) => {
    const summary = description.replace(/\s+/g, " ").trim();
    return `${name}: ${summary.length > SUMMARY_LENGTH ? `${summary.slice(0, SUMMARY_LENGTH)}…` : summary}`;
  });
  return [...lines, "[If none fits, try other words, or an empty query for all ids.]"].join("\n");
}

function describe({ name, description, promptGuidelines = [], parameters }: Tool): string {
  return [`## ${name}`, description, ...promptGuidelines.map((line) => `- ${line}`), JSON.stringify(parameters)].join(
    "\n",
  );
}

function parseParams(params: unknown): Record<string, unknown> {
  let value = params ?? {};
  try {
    if (typeof value === "string") value = JSON.parse(value.trim() || "{}");
  } catch (error) {
    throw new Error(`${NOT_AN_OBJECT} ${(error as Error).message}`);
  }
  if (typeof value !== "object" || !value || Array.isArray(value)) throw new Error(NOT_AN_OBJECT);
  return { ...value };
}

/** `reachesTools` makes the new host wait for the MCP servers that a call may need. */
const reaching = (reachesTools: (input: { id?: string; ids?: string[] }) => unknown): object => ({ reachesTools });

function createGatewayTools({ list, isDirect }: Catalogue): ToolDefinition[] {
  function explainMissing(tools: Tool[], wanted: string): string {
    const id = wanted.slice(0, MAX_ID);
    if (isDirect(id)) return `Call ${id} directly.`;
    const names = tools.map(({ name }) => name);
    const near = new Set([nearest(id, names) ?? [], ...rankTools(tools, id).map(({ name }) => name)].flat());
    const hint = near.size > 0 ? ` Nearest: ${[...near].slice(0, 3).join(", ")}` : "";
    return `This session has no tool ${JSON.stringify(id)}.${hint}`;
  }

  return [
    defineTool({
      name: "search_tools",
      label: "Search tools",
      description: SEARCH_DESCRIPTION,
      promptSnippet: "Find more tools",
      ...reaching(() => "all"),
      parameters: Type.Object({ query: Type.String() }),
      execute: async (_id, input, _signal, _onUpdate, ctx) => reply(search(list(ctx), input.query)),
    }),
    defineTool({
      name: "describe_tools",
      label: "Describe tools",
      description: "Get tools' schemas and rules, before use.",
      promptSnippet: "Get their schemas",
      ...reaching(({ ids }) => ids),
      parameters: Type.Object({ ids: Type.Array(Type.String(), { minItems: 1, maxItems: MAX_IDS }) }),
      async execute(_id, input, _signal, _onUpdate, ctx) {
        const tools = list(ctx);
        const parts = [...new Set(input.ids)].map((id) => {
          const tool = tools.find(({ name }) => name === id);
          return tool ? describe(tool) : explainMissing(tools, id);
        });
        return reply(parts.join("\n\n"));
      },
    }),
    defineTool({
      name: "execute_tool",
      label: "Execute tool",
      description: "Run a found tool, with its arguments in params.",
      promptSnippet: "Run one",
      ...reaching(({ id }) => [id]),
      parameters: Type.Object({
        id: Type.String(),
        params: Type.Optional(Type.Object({}, { additionalProperties: true })),
      }),
      // Models often send a free-form object as a string of JSON.
      prepareArguments(args) {
        const { params, ...rest } = Object(args);
        return { ...rest, params: parseParams(params) };
      },
      async execute(parentToolCallId, input, signal, onUpdate, ctx) {
        const tools = list(ctx);
        if (!tools.some(({ name }) => name === input.id)) throw new Error(explainMissing(tools, input.id));
        return host.runTool(ctx, { parentToolCallId, toolName: input.id, args: { ...input.params }, signal, onUpdate });
      },
    }),
  ];
}

const equipped = new WeakSet<ExtensionAPI>();

/**
 * The names of the gateway's tools in this session. None if they are switched off, `--tools` leaves them out, or
 * another extension has one of the names.
 */
export const gatewayToolsOf = (pi: ExtensionAPI): string[] => (equipped.has(pi) ? GATEWAY_TOOLS : []);

const tokensOf = (tools: Tool[]): number =>
  estimateTokens(
    JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters, tool.promptGuidelines])),
  );

/** The tools that another tool may run: the active ones, and those that pi's own discovery tools reach. */
function callableTools(pi: ExtensionAPI, active: string[], ctx: ExtensionContext): Tool[] {
  const names = new Set(active);
  const canDiscover = DISCOVERY_TOOLS.some((name) => names.has(name));
  const isCallable = ({ name, exposure }: Tool): boolean =>
    names.has(name) ? exposure !== "model-only" : canDiscover && (exposure === "codemode" || exposure === "deferred");
  return host.describeTools(pi, ctx).filter(isCallable);
}

export function offerToolsOnDemand(pi: ExtensionAPI, scope: Scope): void {
  /**
   * A summary of the kinds of tools that the gateway hides, for the description of `search_tools`. Unset while those
   * tools are shown.
   */
  let kinds: string | undefined;
  let isFixed = false;
  let undo: (() => void) | undefined;
  // The new host declares tools in the history, where one that has since been switched off must stay hidden.
  const hidden = new Set<string>();

  function start(ctx: ExtensionContext): void {
    const extrasOf = (active: string[]): Tool[] =>
      callableTools(pi, scope.usable(active, ctx), ctx).filter(({ name }) => isExtraTool(name));

    const view: View = (active) => {
      if (!GATEWAY_TOOLS.every((name) => active.includes(name))) return { hiddenDeclarations: GATEWAY_TOOLS };
      const extras = extrasOf(active);
      if (!isFixed) {
        const declared = extras.filter(({ name }) => active.includes(name));
        const isLarge = tokensOf(declared) > scope.settings(ctx).toolTokens;
        kinds = isLarge ? summariseKinds(extras.map(({ name }) => name)) : undefined;
      }
      if (kinds === undefined) return { hiddenDeclarations: GATEWAY_TOOLS };
      for (const { name } of extras) hidden.add(name);
      return {
        hiddenDeclarations: [...hidden],
        descriptions: { search_tools: `${SEARCH_DESCRIPTION} Kinds: ${kinds}` },
      };
    };

    const tools = createGatewayTools({
      list() {
        // pi may have held this very call until an MCP server connected.
        scope.activateGranted(ctx);
        return extrasOf(pi.getActiveTools());
      },
      isDirect: (name) => !isExtraTool(name) && scope.usable(pi.getActiveTools(), ctx).includes(name),
    });
    // Registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    for (const tool of tools) pi.registerTool({ ...tool, ...viewHook(view) });
    undo = host.applyView(ctx, view);
    pi.setActiveTools([...new Set([...active, ...GATEWAY_TOOLS])]);
    if (GATEWAY_TOOLS.every((name) => pi.getActiveTools().includes(name))) equipped.add(pi);
  }

  // Registered only now: while extensions load, pi reports two tools of one name as an error.
  pi.on("session_start", (_event, ctx) => {
    const isTaken = pi.getAllTools().some(({ name }) => GATEWAY_TOOLS.includes(name));
    if (scope.settings(ctx).toolsOnDemand && !isTaken) start(ctx);
  });
  // Once a request has gone out with the gateway, it stays, to keep the cache. Until then the active tools may still
  // change.
  pi.on("turn_start", () => {
    isFixed = kinds !== undefined;
  });
  pi.on("session_shutdown", () => undo?.());
}

/**
 * Hides from the trunk what the orchestrator does not let it use. Switching those tools off instead would leave other
 * extensions nothing to switch off, and a killed session with no tools. Returns the hooks for the spawn tools to carry.
 */
export function hideUnusableTools(pi: ExtensionAPI, scope: Scope): object {
  let session: ExtensionContext | undefined;
  let undo: (() => void) | undefined;
  const view: View = (active) => {
    // The new host declares tools in the history, where one that has since been switched off must stay hidden.
    const all = session ? [...new Set([...active, ...pi.getAllTools().map(({ name }) => name)])] : [];
    const usable = new Set(session && scope.usable(all, session));
    return { hiddenDeclarations: all.filter((name) => !usable.has(name)) };
  };
  pi.on("session_start", (_event, ctx) => {
    session = ctx;
    undo ??= host.applyView(ctx, view);
    pi.setActiveTools(pi.getActiveTools());
  });
  pi.on("session_shutdown", () => {
    session = undefined;
    undo?.();
  });
  return viewHook(view);
}
