// A round's pi session on one model: its history, the user's extensions and ours, its run and its end.

import type { AgentMessage, ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import {
  type AgentSession,
  type CustomEntry,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
  SessionManager,
} from "@mariozechner/pi-coding-agent";
import { findRoleRefusal } from "../config/role-grants.ts";
import { prefaceWithSections } from "../context/context-files.ts";
import { fittingFor } from "../context/prompt.ts";
import { isOnlyThinking, withoutThinking } from "../context/thinking.ts";
import type { ModelChoice } from "../contract.ts";
import { isWarming } from "../cost/cache/profile.ts";
import { watchFiles } from "../files/hooks.ts";
import { host, notify } from "../host/current.ts";
import { answeringModel } from "../host/models.ts";
import { copyPiSettings, lendResources } from "../host/resources.ts";
import { copyEntry, type Prompt, promptToEnd, stopExtensions, untilAborted, watchEntries } from "../host/session.ts";
import { isMcpTool } from "../host/tools.ts";
import { writableTree } from "../host/tree.ts";
import { enforceReadOnly } from "../readonly/enforce.ts";
import { ENTRY, OUR_PREFIX } from "../store/format.ts";
import { foldPath } from "../store/history.ts";
import { endsBranch, isSpawnTool, startIn } from "../store/reader.ts";
import { recordWarming } from "../store/writer.ts";
import { blocksOf } from "../text/content.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import { type Runs, replaceBash } from "./check/shell.ts";
import { watchCommands } from "./check/witness.ts";
import { createWorkerUi } from "./dialogs.ts";
import { chooseExtensions, reusableExtensions } from "./extensions.ts";
import type { Shared } from "./mode.ts";
import { findReport } from "./report.ts";
import type { Round } from "./state.ts";
import { countEntry, supervise, watchCalls } from "./supervise.ts";
import { findRefusal, updateTools } from "./toolset.ts";
import { READ_AGENT_CONSTRAINTS, SUB_AGENT_OUTPUT_GUIDELINES } from "./wording.ts";

interface Seed {
  inherited: Message[];
  /** From its branch: its earlier rounds, and this one so far if another model began it. */
  past: SessionEntry[];
  /** What precedes a task, unless it came with an earlier one. */
  preface(task: string): Message[];
}

/** An entry of the branch, as the worker's own session had it. */
function restore(entry: SessionEntry): SessionEntry {
  if (entry.type === "custom_message" && [ENTRY.task, ENTRY.message].some((type) => type === entry.customType)) {
    const message: Message = { role: "user", content: blocksOf(entry.content), timestamp: Date.parse(entry.timestamp) };
    return { ...entry, type: "message", message };
  }
  const isBare = entry.type === "message" && entry.message.role === "assistant" && isOnlyThinking(entry.message);
  return isBare && entry.message.role === "assistant" ? { ...entry, message: withoutThinking(entry.message) } : entry;
}

type StateCopier = (worker: SessionManager) => void;

/** A gate may read its state from the session's entries. Each call copies those that the trunk has gained since the last. */
function createStateCopier(trunk: ExtensionContext): StateCopier {
  const copied = new Set<SessionEntry>();
  return (worker) => {
    for (const entry of foreignEntries(trunk.sessionManager).filter((one) => !copied.has(one))) {
      copied.add(entry);
      worker.appendCustomEntry(entry.customType, entry.data);
    }
  };
}

const foreignEntries = foldPath<CustomEntry[]>(
  () => [],
  (entries, entry) => entry.type === "custom" && !entry.customType.startsWith(OUR_PREFIX) && entries.push(entry),
);

/** Masks and compactions are replayed as entries, not applied, so that the session sends what it sent before. */
function seedSession(round: Round, { inherited, past, preface }: Seed, copyState: StateCopier): SessionManager {
  const { cwd, start, branch } = round;
  const manager = SessionManager.inMemory(cwd);
  manager.newSession({ id: start.session });
  copyState(manager);
  for (const message of inherited) manager.appendMessage(message);

  const ids = new Map<string, string>();
  for (const entry of past.filter((one) => !endsBranch(one))) {
    const task = startIn(entry)?.task;
    for (const message of task === undefined ? [] : preface(task)) manager.appendMessage(message);
    const before = manager.getLeafEntry();
    copyEntry(manager, restore(entry), (id) => ids.get(id) ?? id);
    const copy = manager.getLeafEntry();
    if (!copy || copy === before) continue;
    // The cache's age is read from these.
    copy.timestamp = entry.timestamp;
    ids.set(entry.id, copy.id);
    branch.copies.set(copy.id, entry.id);
  }
  for (const message of preface(start.task)) manager.appendMessage(message);
  return manager;
}

/** It comes before the user's gates, so that they ask about no call that is refused anyway. */
function guard(pi: ExtensionAPI, shared: Shared, round: Round, copyState: StateCopier): void {
  watchCalls(pi, round);
  pi.on("tool_call", ({ toolName }, ctx) => {
    copyState(writableTree(ctx));
    const reason = findRefusal(shared, round, toolName);
    return reason ? { block: true, reason } : undefined;
  });
}

function equip(pi: ExtensionAPI, shared: Shared, round: Round): void {
  shared.equip(pi, round);
  const settings = shared.settings(round.trunk);
  const isShellReadOnly =
    (round.start.kind === "read" || round.start.role?.isReadOnly === true) &&
    settings.readOnly.value.some((mode) => mode !== "prompt");
  const runs: Runs = new Map();
  if (isShellReadOnly) enforceReadOnly(pi, settings, (open) => replaceBash(pi, runs, open));
  else replaceBash(pi, runs);
  watchFiles(pi, round.tracker, round, isShellReadOnly);
  watchCommands(pi, round, round.tracker.timelineOf(round.cwd), runs);
  obeyWarmingSetting(pi, shared, round);
}

export function thinkingLevelOf(shared: Shared, { start }: Round, choice: ModelChoice): ThinkingLevel {
  const ofRole = start.role?.thinking ? host.thinkingLevel(start.role.thinking) : undefined;
  return choice.thinkingLevel ?? ofRole ?? shared.pi.getThinkingLevel();
}

async function openSession(
  shared: Shared,
  round: Round,
  history: Omit<Seed, "preface">,
  choice: ModelChoice,
): Promise<AgentSession> {
  const { trunk, cwd, tools, start } = round;
  const { lent, lostTools } = chooseExtensions(shared, trunk);
  updateTools(shared, round, lostTools, tools.length === 0 ? round.activity.notes : []);
  const ownTools = tools.filter((tool) => !round.barred.includes(tool));
  const refusal = findRoleRefusal(start.role, ownTools);
  if (refusal) throw new Error(refusal);
  const copyState = createStateCopier(trunk);
  const resourceLoader = await lendResources(trunk, {
    cwd,
    extensions: lent,
    tools,
    onNewTools: (names) => shared.broughtTools[start.kind].push(...names.filter((name) => !isMcpTool(name))),
    first: (pi) => guard(pi, shared, round, copyState),
    last: [
      ...(round.isolation ? [round.isolation.redirect] : []),
      ...reusableExtensions(shared.pi).flatMap(({ factory }) => factory ?? []),
      (pi) => equip(pi, shared, round),
    ],
    instructions: [
      SUB_AGENT_OUTPUT_GUIDELINES,
      ...(round.start.kind === "read" && !round.start.isShared ? [READ_AGENT_CONSTRAINTS] : []),
      ...(round.isolation?.instructions ?? []),
    ],
  });
  const { agentsFiles } = resourceLoader.getAgentsFiles();
  const preface = prefaceWithSections(
    agentsFiles,
    fittingFor(shared.settings(trunk).context, answeringModel(trunk, choice.model), false),
  );
  return host.createSession(trunk, {
    settingsManager: copyPiSettings(trunk),
    cwd,
    tools: [...tools, ...gatewayToolsOf(shared.pi)],
    resourceLoader,
    sessionManager: seedSession(round, { ...history, preface }, copyState),
    model: choice.model,
    thinkingLevel: thinkingLevelOf(shared, round, choice),
  });
}

function closeOrKeepWarm(shared: Shared, round: Round, session: AgentSession): void {
  const { start, trunk, branch } = round;
  if (!round.isAuto || start.worktree || round.signal.aborted || !host.warmer?.isScheduled(session)) {
    session.dispose();
    return;
  }
  shared.stopWarming?.();
  watchEntries(session, (entry) => {
    if (isWarming(entry)) recordWarming(trunk, start.worker, branch.entries, entry);
  });
  shared.stopWarming = () => {
    shared.stopWarming = undefined;
    session.dispose();
  };
}

/** A worker has a copy of pi's settings, which misses a later change. */
function obeyWarmingSetting(pi: ExtensionAPI, shared: Shared, { trunk }: Round): void {
  host.warmer?.onDecision(pi, (ctx) =>
    ctx.isIdle() && (!host.warmer?.mayRunIdle(shared.pi) || shared.isPlain(trunk)) ? "stop" : undefined,
  );
}

/** Calls of these may overlap. */
const LOOKING = /^(?:read|grep|find|ls|git_read|diff|semble_\w+|get_skill_detail|search_tools|describe_tools)$/;

interface Attempt {
  /** What this session added. */
  messages: AgentMessage[];
  failure?: string;
}

/** A tool can register, or be switched on, in the middle of a round. */
function keepToolsUpToDate(shared: Shared, round: Round, session: AgentSession): void {
  const addTools = host.openToolList(session);
  // pi leaves a server's tools undeclared unless the user said otherwise.
  if (round.tools.some(isMcpTool)) addTools(round.tools.filter(isMcpTool));
  session.agent.subscribe((event) => {
    if (event.type !== "turn_end" || event.toolResults.length === 0 || round.signal.aborted) return;
    const added = updateTools(shared, round, chooseExtensions(shared, round.trunk).lostTools);
    if (added.length > 0) addTools(added);
  });
}

async function converse(shared: Shared, round: Round, session: AgentSession, prompt: Prompt, signal: AbortSignal) {
  const { start, trunk } = round;
  const ended = new AbortController();
  await host.startExtensions(session, trunk, {
    uiContext: createWorkerUi(round, ended.signal),
    onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
  });
  keepToolsUpToDate(shared, round, session);
  await promptToEnd(session, prompt, signal).finally(() => ended.abort());
}

/** pi runs the calls of a response at once, unless one of their tools is marked. It may make its tools anew at any turn. */
function keepCallsInOrder({ agent }: AgentSession): void {
  agent.subscribe(({ type }) => {
    for (const tool of type === "turn_start" ? agent.state.tools : []) {
      if (!LOOKING.test(tool.name) && !isSpawnTool(tool.name)) tool.executionMode = "sequential";
    }
  });
}

function findFailure(messages: AgentMessage[], crash: string | undefined): string | undefined {
  const { text, end: last } = findReport(messages);
  const hasEnded = last?.stopReason === "stop" || last?.stopReason === "length";
  // A finished report stands, even if an extension hangs or throws after it.
  if (hasEnded && text) return undefined;
  if (crash) return crash;
  if (last?.stopReason === "error") return last.errorMessage ?? "the provider failed";
  return hasEnded ? "the model gave an empty answer" : "an extension ended it before its report";
}

export async function attempt(
  shared: Shared,
  round: Round,
  choice: ModelChoice,
  history: Omit<Seed, "preface">,
  prompt: Prompt,
): Promise<Attempt> {
  const opening = openSession(shared, round, history, choice);
  const session = await untilAborted(opening, round.signal);
  const messages: AgentMessage[] = [];
  const lookForEntries = watchEntries(session, (entry) => {
    round.branch.record(entry);
    countEntry(round, entry);
    if (entry.type === "message") messages.push(entry.message);
  });
  keepCallsInOrder(session);
  const supervision = supervise(session, round, shared.running);
  const signal = AbortSignal.any([round.signal, supervision.silence]);
  const disconnect = round.inbox.connect(session.agent);

  const crash = await untilAborted(converse(shared, round, session, prompt, signal), signal).then(
    () => undefined,
    (error: Error) => error.message,
  );
  supervision.end();
  disconnect();
  await stopExtensions(session);
  lookForEntries();
  const failure = findFailure(messages, supervision.silence.reason ?? crash);
  if (failure) session.dispose();
  else closeOrKeepWarm(shared, round, session);
  return { messages, failure };
}
