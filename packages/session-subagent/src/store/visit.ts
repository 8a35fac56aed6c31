// A visit: the user has moved onto a worker's branch with /tree, and goes on from there with the trunk's prompt.

import { appendFileSync, closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import {
  buildSessionContext,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
} from "@mariozechner/pi-coding-agent";
import { host } from "../host/current.ts";
import { sessionOf } from "../host/reach.ts";
import { writableTree } from "../host/tree.ts";
import { ENTRY } from "./format.ts";
import { currentPath, foldPath } from "./history.ts";
import { isSpawnTool, startIn, startsVisit } from "./reader.ts";

const VISITED = "The user has joined a worker. Its steps follow, with tools that you may lack.";

/** The entries of the current path that workers wrote. */
const workersPart = foldPath(
  () => ({ isWorkers: false, entries: [] as SessionEntry[] }),
  (part, entry) => {
    part.isWorkers = startIn(entry) !== undefined || (part.isWorkers && !startsVisit(entry));
    if (part.isWorkers) part.entries.push(entry);
  },
);

/** The user is on a worker's branch, and has said nothing there. News for the trunk would be lost on it. */
export const isLookingAtBranch = (ctx: ExtensionContext): boolean => workersPart(ctx.sessionManager).isWorkers;

/** Whether news for the trunk can be stored now. */
export const canReceive = (ctx: ExtensionContext): boolean => host.isAtRest(ctx) && !isLookingAtBranch(ctx);

/**
 * Prepares a history that includes a worker's steps for the trunk's model. `times` are the timestamps of the worker's
 * responses.
 */
function adopt(messages: AgentMessage[], times: Set<number>): AgentMessage[] {
  return messages.flatMap((message, index): AgentMessage[] => {
    if (message.role !== "assistant") return [message];
    // A provider's signatures are valid only with the worker's prompt. So thinking is removed, and the model is
    // renamed, which makes pi drop the signatures on calls and text.
    const content = message.content.filter(({ type }) => type !== "thinking");
    const own = times.has(message.timestamp) ? { ...message, content, model: `${message.model} (worker)` } : message;
    const next = messages[index + 1];
    if (next?.role !== "custom" || next.customType !== ENTRY.task) return [own];
    // The spawn calls' results are on the trunk, not on this path. Without stand-ins pi would say that the calls
    // failed, and the model would make them again.
    const answers = content.flatMap((block): AgentMessage[] => {
      if (block.type !== "toolCall" || !isSpawnTool(block.name)) return [];
      const answer = { toolCallId: block.id, toolName: block.name, isError: false, timestamp: message.timestamp };
      return [{ role: "toolResult", content: [{ type: "text", text: VISITED }], ...answer }];
    });
    return [own, ...answers];
  });
}

/** pi resumes with the last model that the path names, which would be the worker's. */
function keepModel(ctx: ExtensionContext): void {
  const path = currentPath(ctx.sessionManager);
  const last = path.findLast(
    (entry) => entry.type === "model_change" || (entry.type === "message" && entry.message.role === "assistant"),
  );
  if (!ctx.model || !last || !workersPart(ctx.sessionManager).entries.includes(last)) return;
  writableTree(ctx).appendModelChange(ctx.model.provider, ctx.model.id);
}

/**
 * pi resumes at the file's last line. If the user only looked at a branch, writing there would make pi resume on it.
 */
function keepModelIfResumedHere(_event: unknown, ctx: ExtensionContext): void {
  if (ctx.sessionManager.getEntries().at(-1)?.id === ctx.sessionManager.getLeafId()) keepModel(ctx);
}

export function adoptWorkersSteps(messages: AgentMessage[], ctx: ExtensionContext): AgentMessage[] | undefined {
  const { entries } = workersPart(ctx.sessionManager);
  if (entries.length === 0) return undefined;
  return adopt(
    messages,
    new Set(entries.flatMap((entry) => (entry.type === "message" ? [entry.message.timestamp] : []))),
  );
}

export function supportVisits(pi: ExtensionAPI): void {
  pi.on("before_agent_start", (_event, ctx) => keepModel(ctx));
  pi.on("session_shutdown", keepModelIfResumedHere);
  pi.on("session_tree", (event, ctx) => {
    keepModelIfResumedHere(event, ctx);
    const tree = ctx.sessionManager;
    const isOnBranch = (id?: string | null): boolean => Boolean(id && tree.getBranch(id).some(startIn));
    // The user wrote on a branch and has returned. A marker makes `pi --continue` resume here, and not on that branch.
    if (isOnBranch(tree.getEntries().at(-1)?.id) && !isOnBranch(tree.getLeafId())) pi.appendEntry(ENTRY.marker);
  });
}

/** Whether the file's last line has no end. The old host would write the next entry on that line, and lose it. */
function endsMidLine(file: string): boolean {
  const [descriptor, last] = [openSync(file, "r"), Buffer.alloc(1)];
  const count = readSync(descriptor, last, 0, 1, Math.max(0, fstatSync(descriptor).size - 1));
  closeSync(descriptor);
  return count > 0 && last.toString() !== "\n";
}

/**
 * If pi died between a worker's step and the marker after it, the session opens on the worker's branch. This moves it
 * back to the trunk. A branch that the user chose to work on ends with the user's own entries, and is left alone.
 */
export function recoverFromCutWrite(pi: ExtensionAPI): void {
  pi.on("session_start", async ({ reason }, ctx) => {
    const tree = writableTree(ctx);
    const file = tree.getSessionFile();
    if (!file || (reason !== "startup" && reason !== "resume") || !existsSync(file)) return;
    if (endsMidLine(file)) appendFileSync(file, "\n");

    const { isWorkers, entries } = workersPart(tree);
    const last = isWorkers ? tree.getEntries().findLast((entry) => !entries.includes(entry)) : undefined;
    // A session that was forked from a worker's branch has no marker at all.
    if (!last || (tree.getHeader()?.parentSession && !tree.getEntries().some(isTrunkMarker))) return;
    const before = buildSessionContext(tree.getEntries(), tree.getLeafId()).model;
    tree.branch((isTrunkMarker(last) && last.parentId) || last.id);
    pi.appendEntry(ENTRY.marker);

    const { messages, model: own } = buildSessionContext(tree.getEntries(), tree.getLeafId());
    const session = sessionOf(ctx);
    if (session) session.agent.state.messages = messages;
    const model = own && ctx.modelRegistry.find(own.provider, own.modelId);
    // pi took the worker's model from the branch. Go back to the trunk's, unless the user named another at the start.
    if (session && model && ctx.model?.id === before?.modelId) session.agent.state.model = model;
  });
}

const isTrunkMarker = (entry: SessionEntry): boolean => entry.type === "custom" && entry.customType === ENTRY.marker;
