import { EventEmitter } from "node:events";
import { type ExtensionAPI, type ExtensionContext, SessionManager } from "@mariozechner/pi-coding-agent";
import { createSettingsStore } from "./config/settings.ts";
import { isTakenAway, OUR_TOOLS } from "./config/tools.ts";
import { restoreOutputs, saverFor } from "./context/outputs.ts";
import { runPipeline } from "./context/pipeline.ts";
import { fixToolOrder } from "./context/prompt.ts";
import type { Scope } from "./context/stage.ts";
import { MODE_CHANNEL, type ModeQuery, REUSABLE_CHANNEL, SERVICES_CHANNEL, type Services } from "./contract.ts";
import { type FirstWrites, shareFirstWrite } from "./cost/cache/first-write.ts";
import { watchMisses } from "./cost/cache/misses.ts";
import { createMeter, meterSession, priceHourWrites } from "./cost/meter.ts";
import { host, notify, probeHost } from "./host/current.ts";
import { releaseScreen, shareScreen } from "./host/screen.ts";
import { messagesOn } from "./store/history.ts";
import { createSharedState } from "./store/notebook.ts";
import { describeNewerFormat, messagesWithWorkers, outcomesIn, roundOf } from "./store/reader.ts";
import { recoverFromCutWrite, supportVisits } from "./store/visit.ts";
import { forkWorkspace } from "./store/writer.ts";
import { listFolders } from "./tools/folders.ts";
import { gatewayToolsOf, hideUnusableTools, offerToolsOnDemand } from "./tools/gateway.ts";
import { diffTool, gitReadTool } from "./tools/git.ts";
import { gateGitTools } from "./tools/git-gates.ts";
import { createScratchpadTool, createTaskTool } from "./tools/notes.ts";
import { createCheckCommand } from "./ui/check-command.ts";
import { reportCost } from "./ui/cost-command.ts";
import { greetOnce } from "./ui/greeting.ts";
import { createSpawnLook, renderMessages } from "./ui/spawn-row.ts";
import { withLook } from "./ui/tool-rows.ts";
import { offerUndo } from "./ui/undo-command.ts";
import { showWidget } from "./ui/widget.ts";
import { createTell, registerWorkersCommand } from "./ui/workers-command.ts";
import { findAnswers, handOff, showAlarms } from "./workers/hand-off.ts";
import { type Shared, usableInTrunk } from "./workers/mode.ts";
import { deliverReports } from "./workers/pool/background.ts";
import { forwardSteering, stopWorkersWithSession } from "./workers/pool/interrupt.ts";
import { warmTrunk } from "./workers/pool/warming.ts";
import { offerRoles, registerSpawnTools } from "./workers/spawn-tools.ts";
import type { Round } from "./workers/state.ts";
import { grantedTools } from "./workers/toolset.ts";

/** What every session has, be it the trunk or a worker. */
function equipSession(pi: ExtensionAPI, shared: Shared, round?: Round): void {
  host.mendSession(pi, round !== undefined);
  pi.registerTool(withLook(createScratchpadTool(shared.state)));
  pi.registerTool(withLook(createTaskTool(shared.state, round && messagesOn(round.worker.past))));
  pi.registerTool(withLook(gitReadTool));
  pi.registerTool(withLook(diffTool));
  gateGitTools(pi);
  const scope: Scope = {
    trunkPi: shared.pi,
    round: round && {
      start: round.start,
      trunk: round.trunk,
      activity: round.activity,
      isFromUser: round.isFromUser,
      recall: round.recall,
      lastSent: outcomesIn(round.worker.past).get(round.worker.name)?.sent,
    },
    isPlain: (ctx) => !round && shared.isPlain(ctx),
    usable: (active, ctx) => (round ? active : usableInTrunk(shared, active, ctx)),
    isAnswered: (messages) => !round && findAnswers(messages).length > 0,
    hasPlan: () => shared.state.plan().length > 0,
    settings: (ctx) => shared.settings(round?.trunk ?? ctx).context,
    tellOnce: (ctx, notice) => shared.settings.tell(round?.trunk ?? ctx, [notice]),
    saver: (ctx) => saverFor(round?.trunk ?? ctx),
  };
  registerSpawnTools(pi, shared, createSpawnLook(pi, shared), round ? {} : hideUnusableTools(pi, scope), round);
  listFolders(pi, scope);
  offerToolsOnDemand(pi, scope);
  runPipeline(pi, scope, { roles: offerRoles(pi, shared, round), handOff: round ? undefined : handOff(pi) });
  fixToolOrder(pi, scope);
  restoreOutputs(pi, round?.trunk);
  priceHourWrites(pi);
  watchMisses(pi, round);
}

export default function subagentExtension(pi: ExtensionAPI): void {
  const meter = createMeter(pi);
  const firstWrites: FirstWrites = new Map();
  const shared: Shared = {
    pi,
    settings: createSettingsStore(pi),
    state: createSharedState(),
    ownTree: SessionManager.inMemory(),
    running: new Map(),
    events: new EventEmitter(),
    lastNumber: 0,
    failedAt: new Map(),
    dueChecks: new Set(),
    broughtTools: { read: [], write: [], full: [] },
    askOrchestrator(ctx) {
      const query: ModeQuery = { ctx };
      pi.events.emit(MODE_CHANNEL, query);
      return query;
    },
    isPlain: (ctx) => shared.askOrchestrator(ctx).mode === "plain",
    equip(workerPi, round) {
      equipSession(workerPi, shared, round);
      if (!round.worker.last) shareFirstWrite(workerPi, firstWrites);
      meterSession(workerPi, meter);
      if (!round.parent) meter.live.set(roundOf(round.start), { start: round.start, activity: round.activity });
    },
  };
  equipSession(pi, shared);
  host.afterPromptHooks(pi, (ctx) => shared.askOrchestrator(ctx).equipTrunk?.());
  stopWorkersWithSession(pi, shared);
  forwardSteering(pi, shared);
  deliverReports(pi, shared);
  warmTrunk(pi, shared);
  shared.events.on("end", ({ isBackground }, { worker }) => isBackground && meter.checkpoint(`worker ${worker}`));
  shared.events.on("end", ({ parent, trunk }, outcome) => parent || showAlarms(outcome, trunk));
  supportVisits(pi);
  recoverFromCutWrite(pi);
  const tell = createTell(pi);
  registerWorkersCommand(pi, shared, tell, [createCheckCommand(pi, shared)]);
  offerUndo(pi, shared, tell);
  greetOnce(pi);
  meterSession(pi, meter);
  reportCost(pi, meter, shared);
  renderMessages(pi, showWidget(pi, shared));

  function rebuildState(_event: unknown, { sessionManager }: ExtensionContext): void {
    shared.state.rebuild(messagesWithWorkers(sessionManager.getEntries(), sessionManager.getBranch()));
  }
  pi.on("session_start", (_event, ctx) => {
    probeHost(ctx);
    const newer = describeNewerFormat(ctx.sessionManager.getEntries());
    if (newer) notify(ctx, newer, "warning");
    if (ctx.hasUI) shareScreen(ctx.ui);
  });
  pi.on("session_shutdown", (_event, ctx) => releaseScreen(ctx.ui));
  pi.on("session_start", rebuildState);
  pi.on("session_tree", rebuildState);

  const services: Services = {
    settings: shared.settings,
    toolsOf: (holder, ctx) => grantedTools(shared, holder, ctx),
    ownTools: () => [...OUR_TOOLS, ...gatewayToolsOf(pi)],
    isTakenAway: (tool, ctx) => isTakenAway(tool, shared.settings(ctx).tools),
    saveTools: shared.settings.saveTools,
    trustProject: shared.settings.trustProject,
    onTrustChange: shared.settings.onTrustChange,
    forkWorkspace,
    describeReadOnly: async (ctx) => (await import("./readonly/enforce.ts")).describeReadOnly(pi, shared.settings(ctx)),
  };
  const withdraw = pi.events.on(SERVICES_CHANNEL, (receive) => {
    if (typeof receive === "function") receive(services);
  });
  // The old host keeps listeners through /reload.
  pi.on("session_shutdown", withdraw);
  pi.events.on(REUSABLE_CHANNEL, (list) => {
    if (Array.isArray(list)) list.push({ url: import.meta.url });
  });
}
