import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { parseModelName } from "./config/model-names.ts";
import { createSettingsStore } from "./config/settings.ts";
import { isTakenAway, OUR_TOOLS } from "./config/tools.ts";
import { refuseMaskedCopies } from "./context/masking.ts";
import { restoreOutputs } from "./context/outputs.ts";
import { truncateResults } from "./context/truncation.ts";
import { REUSABLE_CHANNEL, SERVICES_CHANNEL, type Services } from "./contract.ts";
import { createMeter, meterSession } from "./cost/meter.ts";
import { followFiles } from "./files/session.ts";
import { host, notify, probeHost } from "./host/current.ts";
import { releaseScreen, shareScreen } from "./host/screen.ts";
import { watchPrompts } from "./host/user-input.ts";
import { createNotebook } from "./store/notebook.ts";
import { describeNewerFormat, messagesWithWorkers } from "./store/reader.ts";
import { recoverFromCutWrite, supportVisits } from "./store/visit.ts";
import { forkWorkspace } from "./store/writer.ts";
import { listFolders } from "./tools/folders.ts";
import { gatewayToolsOf } from "./tools/gateway.ts";
import { gateGitTools } from "./tools/git-gates.ts";
import { createCheckCommand } from "./ui/check-command.ts";
import { reportCost } from "./ui/cost-command.ts";
import { createDirectingCommands } from "./ui/directing-commands.ts";
import { greetOnce } from "./ui/greeting.ts";
import { showSideAnswers } from "./ui/side-answers.ts";
import { createSpawnLook, renderMessages } from "./ui/spawn-row.ts";
import { withLook } from "./ui/tool-rows.ts";
import { offerUndo } from "./ui/undo-command.ts";
import { showWidget } from "./ui/widget.ts";
import { createTell, registerWorkersCommand } from "./ui/workers-command.ts";
import { findCheck } from "./workers/check/check.ts";
import { keepTrunkFromWriting } from "./workers/directing/plan.ts";
import { equipSession, scopeOf } from "./workers/equip.ts";
import { showAlarms } from "./workers/hand-off.ts";
import { askOrchestrator, isPlain } from "./workers/mode.ts";
import { deliverReports } from "./workers/pool/background.ts";
import { forwardSteering, stopWorkersWithSession } from "./workers/pool/interrupt.ts";
import { Pool } from "./workers/pool/pool.ts";
import { warmTrunk } from "./workers/pool/warming.ts";
import { markFailedSpawns } from "./workers/spawn-tools.ts";
import { Toolset } from "./workers/toolset.ts";

export default function subagentExtension(pi: ExtensionAPI): void {
  const [settings, notebook, meter] = [createSettingsStore(pi), createNotebook(), createMeter(pi)];
  const toolset = new Toolset(pi, settings);
  const pool: Pool = new Pool({
    trunkPi: pi,
    settings,
    notebook,
    toolset,
    meter,
    trackerFor: (ctx) => trackerFor(ctx),
  });

  const scope = scopeOf(pool);
  equipSession(pi, scope, pool, { looks: { withLook, ofSpawn: createSpawnLook(pi, pool) } });
  // These are the steps of workers/calls.ts that the trunk's own calls need too.
  gateGitTools(pi);
  refuseMaskedCopies(pi, scope);
  restoreOutputs(pi);
  markFailedSpawns(pi);
  listFolders(pi, scope);
  truncateResults(pi, scope);

  keepTrunkFromWriting(pi, (ctx) => toolset.granted("read", ctx));
  host.afterPromptHooks(pi, (ctx) => askOrchestrator(pi, ctx).equipTrunk?.());
  stopWorkersWithSession(pi, pool);
  forwardSteering(pi, pool);
  deliverReports(pi, pool);
  warmTrunk(pi, pool);
  pool.events.on("end", ({ isBackground }, { worker }) => isBackground && meter.checkpoint(`worker ${worker}`));
  pool.events.on("end", ({ parent, trunk }, outcome) => parent || showAlarms(outcome, trunk));
  // After the workers have been stopped, since it clears up after them.
  const trackerFor = followFiles(pi, (ctx) => isPlain(pi, ctx));
  supportVisits(pi);
  recoverFromCutWrite(pi);
  watchPrompts(pi);
  const tell = createTell(pi, pool);
  pool.events.on("answered", (news, ctx) => tell(ctx, news));
  registerWorkersCommand(pi, pool, tell, [
    createCheckCommand(pi, pool),
    ...createDirectingCommands(pi, { pool, tell }),
  ]);
  offerUndo(pi, pool, tell);
  greetOnce(pi);
  showSideAnswers(pool);
  meterSession(pi, meter);
  reportCost(pi, meter, pool);
  renderMessages(pi, showWidget(pi, pool));

  function rebuildState(_event: unknown, { sessionManager }: ExtensionContext): void {
    notebook.rebuild(messagesWithWorkers(sessionManager.getEntries(), sessionManager.getBranch()));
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
    settings,
    toolsOf: (holder, ctx) => toolset.granted(holder, ctx),
    ownTools: () => [...OUR_TOOLS, ...gatewayToolsOf(pi)],
    isTakenAway: (tool, ctx) => isTakenAway(tool, settings(ctx).tools),
    saveTools: settings.saveTools,
    trustProject: settings.trustProject,
    onTrustChange: settings.onTrustChange,
    forkWorkspace,
    parseModelName,
    checkOf: (ctx) => findCheck(ctx, settings(ctx)),
    describeReadOnly: async (ctx) => (await import("./readonly/enforce.ts")).describeReadOnly(pi, settings(ctx)),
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
