import { EventEmitter } from "node:events";
import { type ExtensionAPI, type ExtensionContext, SessionManager } from "@mariozechner/pi-coding-agent";
import { messagesWithWorkers, outcomesIn, roundOf } from "./branch/reader.ts";
import { supportVisits } from "./branch/visit.ts";
import { forkWorkspace } from "./branch/writer.ts";
import { createSettingsStore } from "./config/store.ts";
import { isTakenAway, OUR_TOOLS } from "./config/tools-config.ts";
import { BRIEF_TEXT, ROLE_TEXT } from "./config/wording.ts";
import { MODE_CHANNEL, type ModeQuery, REUSABLE_CHANNEL, SERVICES_CHANNEL, type Services } from "./contract.ts";
import { createMeter, meterSession } from "./cost/meter.ts";
import { watchMisses } from "./cost/misses-watch.ts";
import { gatewayToolsOf, offerToolsOnDemand } from "./gateway/offer.ts";
import { compactEarly } from "./history/compaction.ts";
import { checkContinuity } from "./history/continuity.ts";
import { maskHistory } from "./history/masking/hook.ts";
import { saverFor } from "./history/outputs.ts";
import type { Scope } from "./history/scope.ts";
import { truncateResults } from "./history/truncation.ts";
import { priceHourWrites } from "./host/cache.ts";
import { captureSessions } from "./host/capture.ts";
import { switchable } from "./host/pi.ts";
import { shareScreen } from "./host/screen.ts";
import { markStableHistory } from "./prompt/breakpoints.ts";
import { shareOpenAiCache } from "./prompt/openai-cache.ts";
import { serveSkills } from "./prompt/skills/hook.ts";
import { shrinkSystemPrompt } from "./prompt/system.ts";
import { fixToolOrder } from "./prompt/tool-order.ts";
import { deliverReports } from "./spawn/background.ts";
import { findAnswers, handOff } from "./spawn/hand-off.ts";
import { stopWorkersWithSession } from "./spawn/shutdown.ts";
import { forwardSteering } from "./spawn/steering.ts";
import { registerSpawnTools } from "./spawn/tools.ts";
import { diffTool } from "./tools/diff.ts";
import { gitReadTool } from "./tools/git-read.ts";
import { createScratchpadTool } from "./tools/scratchpad.ts";
import { createSharedState } from "./tools/shared-state.ts";
import { createTaskTool } from "./tools/task.ts";
import { reportCost } from "./ui/cost.ts";
import { renderMessages, spawnLook } from "./ui/render-spawn.ts";
import { withLook } from "./ui/render-tools.ts";
import { showCrew } from "./ui/widget.ts";
import { registerWorkersCommand } from "./ui/workers.ts";
import type { Crew, Worker } from "./worker/crew.ts";
import { grantedTools } from "./worker/toolset.ts";

/** What every session has, be it the trunk or a worker. */
function equipSession(pi: ExtensionAPI, crew: Crew, worker?: Worker): void {
  pi.registerTool(withLook(createScratchpadTool(crew.state)));
  pi.registerTool(withLook(createTaskTool(crew.state)));
  pi.registerTool(withLook(gitReadTool));
  pi.registerTool(withLook(diffTool));
  registerSpawnTools(pi, crew, spawnLook, worker);
  const scope: Scope = {
    isWorker: worker !== undefined,
    isPlain: (ctx) => !worker && crew.isPlain(ctx),
    isAnswered: (messages) => !worker && findAnswers(messages).length > 0,
    settings: (ctx) => crew.settings(worker?.trunk ?? ctx).context,
    saver: (ctx) => saverFor(worker?.trunk ?? ctx),
  };
  const unlessPlain = switchable(pi, scope.isPlain);
  if (!worker) handOff(unlessPlain);
  offerToolsOnDemand(pi, scope);
  truncateResults(unlessPlain, scope);
  const task = worker && ROLE_TEXT.before(BRIEF_TEXT.task(worker.start.worker, worker.start.task), worker.start.role);
  compactEarly(unlessPlain, scope, { task, hasPlan: () => crew.state.plan().length > 0 });
  serveSkills(unlessPlain, scope, crew.pi, worker?.trunk);
  if (worker) checkContinuity(pi, outcomesIn(worker.past).get(worker.start.worker)?.sent, worker.activity);
  maskHistory(pi, scope);
  markStableHistory(unlessPlain, scope);
  shareOpenAiCache(unlessPlain, scope, worker);
  fixToolOrder(pi, scope);
  priceHourWrites(pi);
  watchMisses(pi, worker);
  shrinkSystemPrompt(unlessPlain, scope);
}

export default function subagentExtension(pi: ExtensionAPI): void {
  captureSessions();
  const meter = createMeter(pi);
  const crew: Crew = {
    pi,
    settings: createSettingsStore(pi),
    state: createSharedState(),
    ownTree: SessionManager.inMemory(),
    running: new Map(),
    events: new EventEmitter(),
    lastNumber: 0,
    isPlain(ctx) {
      const query: ModeQuery = { ctx };
      pi.events.emit(MODE_CHANNEL, query);
      return query.mode === "plain";
    },
    equip(workerPi, worker) {
      equipSession(workerPi, crew, worker);
      meterSession(workerPi, meter);
      if (!worker.parent) meter.live.set(roundOf(worker.start), { start: worker.start, activity: worker.activity });
    },
  };
  equipSession(pi, crew);
  stopWorkersWithSession(pi, crew);
  forwardSteering(pi, crew);
  deliverReports(pi, crew);
  crew.events.on("end", ({ isBackground }, { worker }) => isBackground && meter.checkpoint(`worker ${worker}`));
  supportVisits(pi);
  registerWorkersCommand(pi, crew);
  meterSession(pi, meter);
  reportCost(pi, meter, crew.state);
  renderMessages(pi, showCrew(pi, crew));

  function rebuildState(_event: unknown, { sessionManager }: ExtensionContext): void {
    crew.state.rebuild(messagesWithWorkers(sessionManager.getEntries(), sessionManager.getBranch()));
  }
  pi.on("session_start", (_event, ctx) => void (ctx.hasUI && shareScreen(ctx.ui)));
  pi.on("session_start", rebuildState);
  pi.on("session_tree", rebuildState);

  const services: Services = {
    settings: crew.settings,
    toolsOf: (holder, ctx) => grantedTools(crew, holder, ctx),
    ownTools: () => [...OUR_TOOLS, ...gatewayToolsOf(pi)],
    isTakenAway: (tool, ctx) => isTakenAway(tool, crew.settings(ctx).tools),
    saveTools: crew.settings.saveTools,
    forkWorkspace,
    describeReadOnly: async (ctx) => (await import("./readonly/enforce.ts")).describeReadOnly(pi, crew.settings(ctx)),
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
