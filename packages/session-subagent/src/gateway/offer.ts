// Decides when the three tools stand in for a session's extra tools. pi's active set stays as it is, and remains the
// one record of what the session may use: only what the model is shown changes.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isExtraTool } from "../config/tools-config.ts";
import { GATEWAY_TEXT } from "../config/wording.ts";
import { GATEWAY_TOOLS } from "../contract.ts";
import type { Scope } from "../history/scope.ts";
import { estimateTokens } from "../history/tokens.ts";
import {
  callableTools,
  canHideTools,
  type Tool,
  type View,
  viewOnNewHost,
  viewOnOldHost,
} from "../host/hidden-tools.ts";
import { summariseKinds } from "./kinds.ts";
import { createGatewayTools } from "./tools.ts";

const equipped = new WeakSet<ExtensionAPI>();

/** None if they are switched off, `--tools` leaves them out, or another extension has one of the names. */
export const gatewayToolsOf = (pi: ExtensionAPI): string[] => (equipped.has(pi) ? GATEWAY_TOOLS : []);

const tokensOf = (tools: Tool[]): number =>
  estimateTokens(
    JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters, tool.promptGuidelines])),
  );

export function offerToolsOnDemand(pi: ExtensionAPI, scope: Scope): void {
  /** The hint of what the catalogue holds. Unset while the extra tools are shown. */
  let kinds: string | undefined;
  let isFixed = false;
  let undo: (() => void) | undefined;
  // The new host declares tools in the history, where one that has since been switched off must stay hidden.
  const hidden = new Set<string>();

  function start(ctx: ExtensionContext): void {
    const extrasOf = (active: string[]): Tool[] =>
      callableTools(pi, active, ctx).filter(({ name }) => isExtraTool(name));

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
      return { hiddenDeclarations: [...hidden], descriptions: { search_tools: GATEWAY_TEXT.searchAmong(kinds) } };
    };

    const tools = createGatewayTools({
      list: () => extrasOf(pi.getActiveTools()),
      isDirect: (name) => !isExtraTool(name) && pi.getActiveTools().includes(name),
    });
    // Registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    for (const tool of tools) pi.registerTool({ ...tool, ...viewOnNewHost(view) });
    undo = viewOnOldHost(ctx, view);
    pi.setActiveTools([...new Set([...active, ...GATEWAY_TOOLS])]);
    if (GATEWAY_TOOLS.every((name) => pi.getActiveTools().includes(name))) equipped.add(pi);
  }

  // Not while loading: pi takes two extensions with one tool name for an error.
  pi.on("session_start", (_event, ctx) => {
    const isTaken = pi.getAllTools().some(({ name }) => GATEWAY_TOOLS.includes(name));
    if (scope.settings(ctx).toolsOnDemand && !isTaken && canHideTools(ctx)) start(ctx);
  });
  // Until a request goes out, the orchestrator or an MCP server may yet change the active set.
  pi.on("turn_start", () => {
    isFixed = kinds !== undefined;
  });
  pi.on("session_shutdown", () => undo?.());
}
