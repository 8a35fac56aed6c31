// Opens, runs and closes the pi session in which a round works on one model.

import type { AgentMessage, ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { AgentSession, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { findRoleRefusal } from "../config/role-grants.ts";
import { prefaceWithSections } from "../context/context-files.ts";
import { fittingFor } from "../context/prompt.ts";
import type { Scope } from "../context/stage.ts";
import { ASK_USER, type ModelChoice } from "../contract.ts";
import { type FirstWrites, shareFirstWrite } from "../cost/cache/first-write.ts";
import { isWarming } from "../cost/cache/profile.ts";
import { type Meter, meterSession } from "../cost/meter.ts";
import type { TrackerFor } from "../files/session.ts";
import { lineage } from "../files/tracking.ts";
import { answerInPlace } from "../host/answer.ts";
import { host, notify } from "../host/current.ts";
import { answeringModel } from "../host/models.ts";
import { copyPiSettings, lendResources } from "../host/resources.ts";
import { type Prompt, promptToEnd, stopExtensions, untilAborted, watchEntries } from "../host/session.ts";
import { isMcpTool } from "../host/tools.ts";
import type { HandedOff } from "../store/format.ts";
import { answerIn } from "../store/history.ts";
import { outcomesIn, roundOf } from "../store/reader.ts";
import { recordWarming } from "../store/writer.ts";
import { createAskUserTool, findUnanswered } from "../tools/ask-user.ts";
import { gatewayToolsOf } from "../tools/gateway.ts";
import { inheritFor, recall } from "./briefing/recall.ts";
import { afterUsersHooks, beforeUsersHooks, keepCallsInOrder } from "./calls.ts";
import { createWorkerUi } from "./dialogs.ts";
import { type Equipment, equipSession, scopeOf } from "./equip.ts";
import { chooseExtensions, reusableExtensions } from "./extensions.ts";
import { isPlain } from "./mode.ts";
import { findReport } from "./report.ts";
import { createStateCopier, seedSession } from "./seed.ts";
import type { Round } from "./state.ts";
import { countEntry, supervise } from "./supervise.ts";
import type { Toolset } from "./toolset.ts";

const SUB_AGENT_OUTPUT_GUIDELINES = `# You are a worker
Do only your task. Steps and tokens cost money: read just the lines you need, keep changes and tests small, and batch calls, which run in their order (an edit, then its test). Your last message is your report, and all that is passed on: a few plain lines, with paths. Never claim a check that you did not run.
Unless it is for the user, use these ## headings, leaving out empty ones: Conclusion, Findings, Risks, Open Questions, Next Steps.`;

const READ_AGENT_CONSTRAINTS = `# Read only
You may run what only reads: ls, sed -n, grep, find, git log, and tests unless they are refused. Never write, move, delete, install, redirect to a file or change git's state. Put any change under Next Steps.`;

/** What a worker's session needs from outside. */
export interface SessionNeeds extends Equipment {
  toolset: Toolset;
  trackerFor: TrackerFor;
  meter: Meter;
  firstWrites: FirstWrites;
  /** The rounds of the pool, by their worker. */
  running: ReadonlyMap<string, Round>;
  /** Takes over a session that pi keeps warm, and calls `close` when it is no longer worth it. */
  keepWarm(close: () => void): void;
  events: { emit(event: "answered", news: string, trunk: ExtensionContext): void };
}

function letAsk(pi: ExtensionAPI, round: Round, { events }: SessionNeeds): void {
  const { inbox, budget, signal, live } = round;
  async function waitInSight(question: string): Promise<string | undefined> {
    live.question = question;
    return budget.pause(inbox.awaitAnswer(signal)).finally(() => Object.assign(live, { question: undefined }));
  }
  // A tool of that name from one of the user's extensions wins, since theirs are registered first.
  pi.registerTool(
    createAskUserTool(round.trunk, (question) =>
      lineage(round).some(({ isBackground }) => isBackground) ? waitInSight(question) : undefined,
    ),
  );
  // An answer may bind later work too. It is read from the finished message, which has passed the user's hooks.
  pi.on("message_end", ({ message }) => {
    const answer = answerIn(message);
    if (answer) events.emit("answered", `${round.start.worker} asked: ${answer}`, round.trunk);
  });
  answerInPlace(pi, (history) => {
    const text = findUnanswered(history);
    const marks: HandedOff = { handedOffBy: [round.start.worker] };
    return text ? { block: { type: "text", text }, marks } : undefined;
  });
}

function equipWorker(pi: ExtensionAPI, round: Round, scope: Scope, needs: SessionNeeds): void {
  const { trunkPi, meter } = needs;
  equipSession(pi, scope, needs, { round });
  letAsk(pi, round, needs);
  if (!round.worker.last) shareFirstWrite(pi, needs.firstWrites);
  meterSession(pi, meter);
  if (!round.parent) meter.live.set(roundOf(round.start), { start: round.start, activity: round.activity });
  // A worker has a copy of pi's settings, which misses a later change to the one for warming.
  host.warmer?.onDecision(pi, (ctx) =>
    ctx.isIdle() && (!host.warmer?.mayRunIdle(trunkPi) || isPlain(trunkPi, round.trunk)) ? "stop" : undefined,
  );
}

export function thinkingLevelOf(trunkPi: ExtensionAPI, { start }: Round, choice: ModelChoice): ThinkingLevel {
  const ofRole = start.role?.thinking ? host.thinkingLevel(start.role.thinking) : undefined;
  return choice.thinkingLevel ?? ofRole ?? trunkPi.getThinkingLevel();
}

async function openSession(
  round: Round,
  needs: SessionNeeds,
  choice: ModelChoice,
  isContinuation: boolean,
): Promise<AgentSession> {
  const { trunk, cwd, start, worker, activity } = round;
  const { trunkPi, settings, toolset, trackerFor } = needs;
  const { shown: tools, barred } = round.tools;
  const history = {
    inherited: inheritFor(round, choice, settings(trunk).context),
    past: [...worker.past, ...(isContinuation ? round.branch.entries : [])],
  };
  const { lent, lostTools } = chooseExtensions(trunkPi, settings, trunk);
  toolset.update(round, lostTools, tools.length === 0 ? activity.notes : []);
  const refusal = findRoleRefusal(
    start.role,
    tools.filter((tool) => !barred.includes(tool) && tool !== ASK_USER),
  );
  if (refusal) throw new Error(refusal);

  const copyState = createStateCopier(trunk);
  const scope = scopeOf(needs, {
    start,
    trunk,
    activity,
    isFromUser: round.isFromUser,
    recall: (ctx, time) => recall(round, settings(trunk).context, ctx, time),
    lastSent: outcomesIn(worker.past).get(worker.name)?.sent,
  });
  const search = reusableExtensions(trunkPi).flatMap(({ factory }) => factory ?? []);
  const resourceLoader = await lendResources(trunk, {
    cwd,
    extensions: lent,
    tools,
    onNewTools: (names) => toolset.noteBrought(start.kind, names),
    first: (pi) => beforeUsersHooks(pi, round, toolset, copyState),
    last: [
      ...afterUsersHooks(round, { scope, settings: settings(trunk), tracker: trackerFor(trunk), search }),
      (pi) => equipWorker(pi, round, scope, needs),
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
    fittingFor(settings(trunk).context, answeringModel(trunk, choice.model), false),
  );
  return host.createSession(trunk, {
    settingsManager: copyPiSettings(trunk),
    cwd,
    tools: [...tools, ...gatewayToolsOf(trunkPi)],
    resourceLoader,
    sessionManager: seedSession(round, { ...history, preface }, copyState),
    model: choice.model,
    thinkingLevel: thinkingLevelOf(trunkPi, round, choice),
  });
}

function closeOrKeepWarm(round: Round, needs: SessionNeeds, session: AgentSession): void {
  const { start, trunk, branch } = round;
  if (!round.isAuto || start.worktree || round.signal.aborted || !host.warmer?.isScheduled(session)) {
    session.dispose();
    return;
  }
  watchEntries(session, (entry) => {
    if (isWarming(entry)) recordWarming(trunk, start.worker, branch.entries, entry);
  });
  needs.keepWarm(() => session.dispose());
}

export interface Attempt {
  /** What this session added. */
  messages: AgentMessage[];
  failure?: string;
}

/** A tool can register, or be switched on, in the middle of a round. */
function keepToolsUpToDate(round: Round, needs: SessionNeeds, session: AgentSession): void {
  const addTools = host.openToolList(session);
  // By default pi does not show an MCP server's tools to the model, so those that were granted are added here.
  if (round.tools.shown.some(isMcpTool)) addTools(round.tools.shown.filter(isMcpTool));
  session.agent.subscribe((event) => {
    if (event.type !== "turn_end" || event.toolResults.length === 0 || round.signal.aborted) return;
    const added = needs.toolset.update(round, chooseExtensions(needs.trunkPi, needs.settings, round.trunk).lostTools);
    if (added.length > 0) addTools(added);
  });
}

async function converse(round: Round, needs: SessionNeeds, session: AgentSession, prompt: Prompt, signal: AbortSignal) {
  const { start, trunk } = round;
  const ended = new AbortController();
  await host.startExtensions(session, trunk, {
    uiContext: createWorkerUi(round, ended.signal),
    onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
  });
  keepToolsUpToDate(round, needs, session);
  await promptToEnd(session, prompt, signal).finally(() => ended.abort());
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

/** Runs one pi session, from `prompt` until it stops. `isContinuation` says that the round's own entries so far belong in it. */
export async function attempt(
  round: Round,
  needs: SessionNeeds,
  choice: ModelChoice,
  prompt: Prompt,
  isContinuation: boolean,
): Promise<Attempt> {
  const opening = openSession(round, needs, choice, isContinuation);
  const session = await untilAborted(opening, round.signal);
  const messages: AgentMessage[] = [];
  const lookForEntries = watchEntries(session, (entry) => {
    round.branch.record(entry);
    countEntry(round, entry);
    if (entry.type === "message") messages.push(entry.message);
  });
  keepCallsInOrder(session);
  const supervision = supervise(session, round, needs.running);
  const signal = AbortSignal.any([round.signal, supervision.silence]);
  const disconnect = round.inbox.connect(session.agent);

  const crash = await untilAborted(converse(round, needs, session, prompt, signal), signal).then(
    () => undefined,
    (error: Error) => error.message,
  );
  supervision.end();
  disconnect();
  await stopExtensions(session);
  lookForEntries();
  const failure = findFailure(messages, supervision.silence.reason ?? crash);
  if (failure) session.dispose();
  else closeOrKeepWarm(round, needs, session);
  return { messages, failure };
}
