// The three tools that stand in for a catalogue.
import { defineTool, type ExtensionContext, type ToolDefinition } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { nearest } from "../config/nearest.ts";
import { GATEWAY_TEXT as TEXT } from "../config/wording.ts";
import { SETTLE_TOOLS } from "../contract.ts";
import { runTool, type Tool } from "../host/hidden-tools.ts";
import { rankTools } from "./rank.ts";

const RESULTS = 8;
const SUMMARY_LENGTH = 200;
const MAX_QUERY = 1000;
const MAX_ID = 200;
const MAX_IDS = 20;

export interface Catalogue {
  list(ctx: ExtensionContext): Tool[];
  isDirect(name: string): boolean;
}

const reply = (text: string) => ({ content: [{ type: "text" as const, text }], details: undefined });

function search(tools: Tool[], query: string): string {
  if (!query.trim()) return tools.map(({ name }) => name).join("\n") || TEXT.none;
  const found = rankTools(tools, query.slice(0, MAX_QUERY));
  const lines = found.slice(0, RESULTS).map(({ name, description = "" }) => {
    const summary = description.replace(/\s+/g, " ").trim();
    return `${name}: ${summary.length > SUMMARY_LENGTH ? `${summary.slice(0, SUMMARY_LENGTH)}…` : summary}`;
  });
  return [...lines, TEXT.searchOn].join("\n");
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
    throw new Error(`${TEXT.notObject} ${(error as Error).message}`);
  }
  if (typeof value !== "object" || !value || Array.isArray(value)) throw new Error(TEXT.notObject);
  return { ...value };
}

/** `reachesTools` makes the new host wait for the MCP servers that a call may need. */
const reaching = (reachesTools: (input: { id?: string; ids?: string[] }) => unknown): object => ({ reachesTools });

export function createGatewayTools({ list, isDirect }: Catalogue): ToolDefinition[] {
  function toolsFor(input: object, ctx: ExtensionContext): Tool[] {
    (input as { [SETTLE_TOOLS]?: () => void })[SETTLE_TOOLS]?.();
    return list(ctx);
  }

  function explainMissing(tools: Tool[], wanted: string): string {
    const id = wanted.slice(0, MAX_ID);
    if (isDirect(id)) return TEXT.direct(id);
    const names = tools.map(({ name }) => name);
    const near = new Set([nearest(id, names) ?? [], ...rankTools(tools, id).map(({ name }) => name)].flat());
    return TEXT.unknown(id, [...near].slice(0, 3));
  }

  return [
    defineTool({
      name: "search_tools",
      label: "Search tools",
      ...TEXT.search_tools,
      ...reaching(() => "all"),
      parameters: Type.Object({ query: Type.String() }),
      execute: async (_id, input, _signal, _onUpdate, ctx) => reply(search(toolsFor(input, ctx), input.query)),
    }),
    defineTool({
      name: "describe_tools",
      label: "Describe tools",
      ...TEXT.describe_tools,
      ...reaching(({ ids }) => ids),
      parameters: Type.Object({ ids: Type.Array(Type.String(), { minItems: 1, maxItems: MAX_IDS }) }),
      async execute(_id, input, _signal, _onUpdate, ctx) {
        const tools = toolsFor(input, ctx);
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
      ...TEXT.execute_tool,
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
        const tools = toolsFor(input, ctx);
        if (!tools.some(({ name }) => name === input.id)) throw new Error(explainMissing(tools, input.id));
        return runTool(ctx, { parentToolCallId, toolName: input.id, args: { ...input.params }, signal, onUpdate });
      },
    }),
  ];
}
