// A round's pi session on one model: its history, the user's extensions and ours, its run and its end.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Message } from "@mariozechner/pi-ai";
import { type AgentSession, type ExtensionAPI, type SessionEntry, SessionManager } from "@mariozechner/pi-coding-agent";
import { ENTRY, OUR_PREFIX } from "../branch/format.ts";
import { endsBranch, isSpawnTool, startIn } from "../branch/reader.ts";
import { recordWarming } from "../branch/writer.ts";
import { isWarming } from "../cache/profile.ts";
import { watchFiles } from "../changes/tracking.ts";
import type { ModelChoice } from "../contract.ts";
import { prefaceWithSections } from "../economy/context-files.ts";
import { fittingFor } from "../economy/prompt.ts";
import { isOnlyThinking, withoutThinking } from "../economy/thinking.ts";
import { host, notify } from "../host/current.ts";
import { answeringModel } from "../host/models.ts";
import { copyPiSettings, loadResources } from "../host/resources.ts";
import {
  activateMcpTools,
  copyEntry,
  type Prompt,
  promptToEnd,
  stopExtensions,
  untilAborted,
  watchEntries,
} from "../host/session.ts";
import { enforceReadOnly } from "../readonly/enforce.ts";
import { blocksOf, listFiles } from "../text/content.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import { watchChecks } from "./checks.ts";
import { createWorkerUi, dismissDialogsAfterRun } from "./dialogs.ts";
import { reusableExtensions, toolsKeptOut, workerResources } from "./extensions.ts";
import { findReport } from "./report.ts";
import type { Round } from "./round.ts";
import type { Shared } from "./shared.ts";
import { createAdmission } from "./toolset.ts";
import { countEntry, noteDenial, supervise, watchCalls } from "./watch.ts";
import { READ_AGENT_CONSTRAINTS, REPORT_TEXT, ROUND_TEXT, SUB_AGENT_OUTPUT_GUIDELINES } from "./wording.ts";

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

/** Masks and compactions are replayed as entries, not applied, so that the session sends what it sent before. */
async function seedSession(round: Round, { inherited, past, preface }: Seed): Promise<SessionManager> {
  const { cwd, trunk, start, branch } = round;
  const manager = SessionManager.inMemory(cwd);
  manager.newSession({ id: start.session });
  // Extensions restore themselves from their entries, so a mode that the user switched on holds in the worker too.
  const stored = trunk.sessionManager.getBranch().filter((entry) => entry.type === "custom");
  for (const { customType, data } of [...stored, ...(await host.unstoredEntries(trunk))]) {
    // A copy, as if read from the file: an extension may change what it restored.
    if (!customType.startsWith(OUR_PREFIX))
      manager.appendCustomEntry(customType, JSON.parse(JSON.stringify({ data })).data);
  }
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
function guard(pi: ExtensionAPI, round: Round): void {
  dismissDialogsAfterRun(pi, round);
  watchCalls(pi, round);
  watchChecks(pi, round);
  pi.on("tool_call", ({ toolName }) =>
    round.barred.includes(toolName) ? { block: true, reason: ROUND_TEXT.notNow(toolName) } : undefined,
  );
}

function equip(pi: ExtensionAPI, shared: Shared, round: Round): void {
  shared.equip(pi, round);
  const settings = shared.settings(round.trunk);
  const isShellReadOnly =
    (round.start.kind === "read" || round.start.role?.isReadOnly === true) &&
    settings.readOnly.value.some((mode) => mode !== "prompt");
  if (isShellReadOnly)
    enforceReadOnly(pi, settings, (command, reason) => noteDenial(round, "bash", { command }, reason));
  watchFiles(pi, round.tracker, round, isShellReadOnly);
  obeyWarmingSetting(pi, shared, round);
}

async function openSession(
  shared: Shared,
  round: Round,
  history: Omit<Seed, "preface">,
  choice: ModelChoice,
): Promise<AgentSession> {
  const resources = await workerResources(shared, round.trunk);
  const lost = toolsKeptOut(shared.pi, resources);
  round.tools = round.tools.filter((name) => !lost.includes(name));
  const { trunk, cwd, tools } = round;
  const reusable = reusableExtensions(shared.pi);
  const isBuiltIn = (name: string): boolean =>
    shared.pi.getAllTools().some((tool) => tool.name === name && tool.sourceInfo.path.startsWith("builtin:"));

  const resourceLoader = await loadResources(trunk, resources, {
    cwd,
    builtInTools: tools.filter(isBuiltIn),
    first: (pi) => guard(pi, round),
    factories: [
      ...(round.isolation ? [round.isolation.redirect] : []),
      ...reusable.flatMap(({ factory }) => factory ?? []),
      (pi) => equip(pi, shared, round),
    ],
    instructions: [
      SUB_AGENT_OUTPUT_GUIDELINES,
      ...(round.start.kind === "read" && !round.start.isShared ? [READ_AGENT_CONSTRAINTS] : []),
      ...(round.isolation?.instructions ?? []),
    ],
  });
  const thinking = round.start.role?.thinking;
  const { agentsFiles } = resourceLoader.getAgentsFiles();
  const preface = prefaceWithSections(
    agentsFiles,
    fittingFor(shared.settings(trunk).context, answeringModel(trunk, choice.model), false),
  );
  return host.createSession(trunk, {
    settingsManager: copyPiSettings(trunk, round.isolation?.shellPrefix),
    cwd,
    tools: [...tools, ...gatewayToolsOf(shared.pi)],
    resourceLoader,
    sessionManager: await seedSession(round, { ...history, preface }),
    model: choice.model,
    thinkingLevel:
      choice.thinkingLevel ?? (thinking ? host.thinkingLevel(thinking) : undefined) ?? shared.pi.getThinkingLevel(),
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

async function converse(round: Round, session: AgentSession, prompt: Prompt, signal: AbortSignal) {
  const { start, trunk } = round;
  await host.startExtensions(session, trunk, {
    uiContext: createWorkerUi(round),
    onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
  });
  const missing = await activateMcpTools(session, round.tools, signal);
  if (missing.length > 0) round.activity.notes.push(REPORT_TEXT.unconnected(listFiles(missing)));
  await promptToEnd(session, prompt, signal);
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
  host.admitTools(session, createAdmission(shared, round, session));
  const supervision = supervise(session, round);
  const signal = AbortSignal.any([round.signal, supervision.silence]);
  const disconnect = round.inbox.connect(session.agent);

  const crash = await untilAborted(converse(round, session, prompt, signal), signal).then(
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
