// `/orchestrator` and its arguments.
import type { ExtensionCommandContext, ExtensionContext } from "@mariozechner/pi-coding-agent";
import {
  ORCHESTRATOR_MODES,
  type OrchestratorMode,
  type Services,
  TIERS,
  type Tier,
  TOOL_LISTS,
} from "../../session-subagent/src/contract.ts";
import { abbreviateTools, findOrphans } from "./restrict.ts";
import { nameModel, type TierModels } from "./routing.ts";
import { findSpawnableKinds, listTrunkTools, modeOf, notify, type Session, saveState } from "./session.ts";
import { delegates, type State } from "./state.ts";
import { showStatus } from "./status.ts";
import { reportObstacle, switchMode } from "./switch.ts";
import { readTiers } from "./workspace.ts";

const MODES: Record<OrchestratorMode, string> = {
  strict: "This session plans, and workers do the work",
  light: "This session does small work itself, and delegates the rest",
  off: "This session has its own tools, with search, workers and smaller prompts",
  plain: "All three extensions are off: requests are plain pi's",
};
const SWITCHES = Object.entries({
  ...MODES,
  on: "The same as strict",
  tools: "Hand tools to the main session or to workers",
  trust: "Trust this project's settings and roles, for good",
  ...Object.fromEntries(TIERS.map((tier) => [`tier ${tier}`, `Run every worker on the ${tier} tier`])),
  "tier auto": "Let each task get its own tier",
  ...Object.fromEntries(
    TIERS.map((tier) => [`max ${tier}`, tier === "high" ? "Allow every tier" : `Run no worker above the ${tier} tier`]),
  ),
}).map(([value, description]) => ({ value, label: value, description }));
const DETECTED = {
  name: "detected by name",
  price: "detected by price",
  trunk: "this session's model",
  cap: "capped by /orchestrator max",
};
const LABEL_WIDTH = 14;
/** Matches one line of a row: as many words as fit beside a label in 80 columns, or one longer word whole. */
const ROW_LINE = /\S.{0,59}(?= |$)|\S+/g;

export function registerCommand(session: Session): void {
  session.pi.registerCommand("orchestrator", {
    description: "Show the mode, tiers, check and tools, or change them",
    // With a whole word typed, Enter must run it, not complete it.
    getArgumentCompletions: (prefix) =>
      SWITCHES.filter(({ value }) => value !== prefix.toLowerCase() && value.startsWith(prefix.toLowerCase())),
    handler: (args, ctx) => runCommand(session, args.trim(), ctx),
  });
}

async function runCommand(session: Session, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const word = args.toLowerCase();
  if (/^tools(\s|$)/.test(word)) {
    const { handOutTools } = await import("./hand-out.ts");
    return handOutTools(session, args.slice("tools".length).trim(), ctx);
  }
  if (word === "trust") return trustProject(session, ctx);
  if (/^max(\s|$)/.test(word)) return capTier(session, word.slice("max".length).trim(), ctx);
  if (/^tier(\s|$)/.test(word)) return pinTier(session, word.slice("tier".length).trim(), ctx);
  const wanted = word === "on" ? "strict" : ORCHESTRATOR_MODES.find((mode) => mode === word);
  if (word && !wanted) {
    const usage = `Use /orchestrator, alone or with ${ORCHESTRATOR_MODES.join(", ")}, tier, max, tools or trust.`;
    return notify(ctx, `Unknown argument ${JSON.stringify(args)}. ${usage}`, "error");
  }
  if (wanted) {
    // A run keeps the prompt that it started with, so its tools must not change under it.
    if (!ctx.isIdle()) notify(ctx, `The orchestrator switches to ${wanted} when this run ends.`, "info");
    await ctx.waitForIdle();
    switchMode(session, wanted, ctx);
  }
  if (reportObstacle(session, ctx)) return;
  const mode = modeOf(session, ctx);
  const others = ORCHESTRATOR_MODES.filter((other) => other !== mode).join(", ");
  const state = delegates(mode) ? `on (${mode})` : mode === "off" ? "off" : "off (plain)";
  const headline = `The orchestrator is ${state}. ${MODES[mode]}.\nOther modes: ${others}.`;
  const { services } = session;
  const details =
    services && !word
      ? [
          ...describeTiers(session, services, ctx),
          ...describeCheck(services, ctx),
          ...describeTools(session, services, ctx),
          ...(await describeReadOnly(services, ctx)),
        ]
      : [];
  notify(ctx, [headline, ...details].join("\n"), "info");
}

async function trustProject({ services }: Session, ctx: ExtensionContext): Promise<void> {
  if (!services) return notify(ctx, "/orchestrator trust needs the sub-agent package.", "error");
  notify(ctx, await services.trustProject(ctx), "info");
}

function changeTiers(session: Session, change: Pick<State, "tier" | "maxTier">, ctx: ExtensionContext): void {
  saveState(session, change);
  showStatus(session, ctx);
}

function pinTier(session: Session, word: string, ctx: ExtensionContext): void {
  const wanted = TIERS.find((tier) => tier === word);
  if (wanted || word === "auto") changeTiers(session, { tier: wanted }, ctx);
  else if (word) {
    notify(ctx, `Unknown tier ${JSON.stringify(word)}. Use /orchestrator tier ${TIERS.join("|")}|auto.`, "error");
    return;
  }
  const { state, services } = session;
  const first = state.tier && services && readTiers(session, services, ctx)[state.tier].choices[0];
  const pinned = `Every worker runs on the ${state.tier} tier${first ? `: ${nameModel(first.model)}` : ""}.`;
  notify(ctx, state.tier ? `${pinned} /orchestrator tier auto frees it.` : "Each task gets its own tier.", "info");
}

function capTier(session: Session, word: string, ctx: ExtensionContext): void {
  const maxTier = TIERS.find((tier) => tier === word);
  if (maxTier) changeTiers(session, { maxTier }, ctx);
  const now = session.state.maxTier ?? "high";
  const state = now === "high" ? "Workers may run on any tier." : `No new worker runs above the ${now} tier.`;
  if (maxTier || !word) notify(ctx, state, "info");
  else notify(ctx, `Unknown tier ${JSON.stringify(word)}. Use /orchestrator max ${TIERS.join("|")}.`, "error");
}

function describeTools(session: Session, services: Services, ctx: ExtensionContext): string[] {
  const trunk = listTrunkTools(session, ctx);
  const orphans = abbreviateTools(findOrphans(session, ctx), session);
  const { tools } = services.settings(ctx);
  return [
    "Tools",
    formatRow("main session", trunk),
    ...findSpawnableKinds(trunk).map((kind) => formatRow(`${kind} worker`, services.toolsOf(kind, ctx))),
    ...(orphans.length > 0 ? [formatRow("no one", orphans)] : []),
    // The rows above already show what the default lists give.
    ...TOOL_LISTS.filter((list) => tools[list].files.length > 0).map((list) =>
      formatRow(`${list} list`, tools[list].value, tools[list].files.join(", then ")),
    ),
  ];
}

function describeTiers(session: Session, services: Services, ctx: ExtensionContext): string[] {
  const tiers = readTiers(session, services, ctx);
  const { routing } = services.settings(ctx);
  const describe = (tier: Tier, { choices, by, problems }: TierModels): string[] => {
    const names = choices.map(({ model, thinkingLevel }) =>
      [nameModel(model), thinkingLevel].filter(Boolean).join(":"),
    );
    const source = by === "file" ? routing[tier].files.at(-1) : DETECTED[by];
    return [formatRow(tier, names, source), ...problems.map((problem) => formatRow("", [problem]))];
  };
  const { tier: pinned } = session.state;
  return [
    "Tiers (model-routing.json)",
    ...[...TIERS].reverse().flatMap((tier) => describe(tier, tiers[tier])),
    ...(pinned ? [formatRow("pinned", [pinned], "/orchestrator tier auto frees it")] : []),
  ];
}

function describeCheck(services: Services, ctx: ExtensionContext): string[] {
  const { command, file } = services.checkOf(ctx);
  if (command === null) return ["Check: off for this session"];
  if (!command) return ["Check: none. Set one like this: /check npm test"];
  // The command may come from a project's file, so the terminal must not obey its control characters.
  return [`Check: ${command.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, " ")} (${file ?? "set for this session"})`];
}

async function describeReadOnly(services: Services, ctx: ExtensionContext): Promise<string[]> {
  const source = services.settings(ctx).readOnly.files.join(", then ") || "default";
  return [formatRow("readOnly", [await services.describeReadOnly(ctx)], source)];
}

function formatRow(label: string, names: string[], source?: string): string {
  const lines = names.join(", ").match(ROW_LINE) ?? ["none"];
  return `  ${label.padEnd(LABEL_WIDTH)}${lines.join(`\n  ${" ".repeat(LABEL_WIDTH)}`)}${source ? ` (${source})` : ""}`;
}
