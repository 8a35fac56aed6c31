// The new host resumes a session with the tools that its history ends with. After `pi remove`, that would be only `read`.
import type { Message } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";

/** The old types have no such message, and the old host writes none. */
interface SystemMessage {
  role: string;
  toolsAdded?: { name: string }[];
  toolsRemoved?: { name: string }[];
  leftByOrchestrator?: boolean;
}

const systemMessageIn = (entry?: SessionEntry): SystemMessage[] =>
  entry?.type === "message" && String(entry.message.role) === "system" ? [entry.message] : [];

/** The type is read-only, but the object is the session's own manager. */
const treeOf = (ctx: ExtensionContext): SessionManager => ctx.sessionManager as SessionManager;

/** Ends the history with the tools that pi would have without us. */
export function leaveUsualTools(pi: ExtensionAPI, ctx: ExtensionContext, withheld: string[], lent: string[]): void {
  const messages = ctx.sessionManager.getBranch().flatMap(systemMessageIn);
  const recorded = new Set<string>();
  for (const { toolsAdded = [], toolsRemoved = [] } of messages) {
    for (const { name } of toolsRemoved) recorded.delete(name);
    for (const { name } of toolsAdded) recorded.add(name);
  }
  const toolsAdded = pi
    .getAllTools()
    .flatMap(({ name, description, parameters }) =>
      withheld.includes(name) && !recorded.has(name) ? { name, description, parameters } : [],
    );
  if (messages.length === 0 || toolsAdded.length === 0 || !ctx.sessionManager.getSessionFile()) return;
  const toolsRemoved = lent.flatMap((name) => (recorded.has(name) ? { name } : []));
  const message: unknown = {
    role: "system",
    content: "",
    toolsAdded,
    toolsRemoved,
    leftByOrchestrator: true,
    timestamp: Date.now(),
  };
  treeOf(ctx).appendMessage(message as Message);
}

/** Steps back over what `leaveUsualTools` left, so that no request changes. */
export function takeBackUsualTools(ctx: ExtensionContext): void {
  const leaf = ctx.sessionManager.getLeafEntry();
  if (leaf?.parentId && systemMessageIn(leaf)[0]?.leftByOrchestrator) treeOf(ctx).branch(leaf.parentId);
}
