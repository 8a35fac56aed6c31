// The new host connects to MCP servers in the background, and its first prompt waits only for those with direct tools.
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSession, ExtensionAPI } from "@mariozechner/pi-coding-agent";

/** As long as pi's own first prompt waits. */
const WAIT_MS = 10_000;
const POLL_MS = 20;

export const isMcpTool = (name: string): boolean => /^mcp__|^(list|read)_mcp_resource/.test(name);

/** Resolves to what is still missing when time is up, and to nothing after an abort. */
async function waitFor(findMissing: () => string[], signal: AbortSignal): Promise<string[]> {
  for (let waited = 0; !signal.aborted; waited += POLL_MS) {
    const missing = findMissing();
    if (missing.length === 0 || waited >= WAIT_MS) return missing;
    await sleep(POLL_MS);
  }
  return [];
}

/** Waits for the trunk's servers that `isWanted` picks by their tools' prefix. Returns those that are not done. */
export function awaitServers(
  pi: ExtensionAPI,
  isWanted: (prefix: string) => boolean,
  signal: AbortSignal,
): Promise<string[]> {
  // The old host has no such method.
  const api = pi as { getPendingNamespaces?(): { namespace: { name: string } }[] };
  const pending = (): string[] => api.getPendingNamespaces?.().map(({ namespace }) => namespace.name) ?? [];
  return waitFor(() => pending().filter((name) => isWanted(`${name}__`)), signal);
}

/** pi leaves a server's tools undeclared unless the user said otherwise. Returns those that never came. */
export async function activateMcpTools(session: AgentSession, tools: string[], signal: AbortSignal): Promise<string[]> {
  const wanted = tools.filter(isMcpTool);
  if (wanted.length === 0) return [];
  const missing = await waitFor(() => wanted.filter((name) => !session.getToolDefinition(name)), signal);
  signal.throwIfAborted();
  session.setActiveToolsByName([...new Set([...session.getActiveToolNames(), ...wanted])]);
  return missing;
}
