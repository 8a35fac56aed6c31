import type { ExtensionCommandContext, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type Services, TIERS, type Tier, TOOL_LISTS } from "../../session-subagent/src/contract.ts";
import { abbreviateTools, findOrphans } from "./restrict.ts";
import { nameModel, type TierModels } from "./routing.ts";
import { findSpawnableKinds, notify, type Session } from "./session.ts";
import { reportObstacle, switchMode } from "./switch.ts";
import { readTiers } from "./workspace.ts";

const SWITCHES = [
  { value: "on", label: "on", description: "Plan here, and let workers do the work" },
  { value: "off", label: "off", description: "Plain pi, with bash, edit and write" },
  { value: "tools", label: "tools", description: "Hand tools to the trunk or to workers" },
];
const DETECTED = { name: "detected by name", price: "detected by price", trunk: "this session's model" };
const LABEL_WIDTH = 14;
/** As many words as fit beside a label in 80 columns. A longer word stays whole. */
const ROW_LINE = /\S.{0,59}(?= |$)|\S+/g;

export function registerCommand(session: Session): void {
  session.pi.registerCommand("orchestrator", {
    description: "Show the tool sets and model tiers, hand out tools, or switch the orchestrator on or off",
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
  if (!["", "on", "off"].includes(word)) {
    return notify(
      ctx,
      `Unknown argument ${JSON.stringify(args)}. Use /orchestrator, alone or with on, off or tools.`,
      "error",
    );
  }
  if (word) {
    // A run keeps the prompt that it started with, so its tools must not change under it.
    if (!ctx.isIdle()) notify(ctx, `The orchestrator switches ${word} when this run ends.`, "info");
    await ctx.waitForIdle();
    switchMode(session, word === "on", ctx);
  }
  if (reportObstacle(session, ctx)) return;
  const headline =
    session.state.enabled === false
      ? "The orchestrator is off: this is plain pi. /orchestrator on switches it on."
      : "The orchestrator is on. /orchestrator off gives plain pi.";
  const { services } = session;
  const details = services && !word ? [...describeTools(session, services, ctx), ...describeTiers(services, ctx)] : [];
  if (services && !word) details.push(...(await describeReadOnly(services, ctx)));
  notify(ctx, [headline, ...details].join("\n"), "info");
}

function describeTools(session: Session, services: Services, ctx: ExtensionContext): string[] {
  const trunk = services.toolsOf("trunk", ctx);
  const orphans = abbreviateTools(findOrphans(session, ctx), session);
  const { tools } = services.settings(ctx);
  return [
    "\nTools",
    formatRow("trunk", trunk),
    ...findSpawnableKinds(trunk).map((kind) => formatRow(`${kind} worker`, services.toolsOf(kind, ctx))),
    ...(orphans.length > 0 ? [formatRow("no one", orphans)] : []),
    "\nTool lists (tools.json)",
    ...TOOL_LISTS.map((list) => formatRow(list, tools[list].value, tools[list].files.join(", then ") || "default")),
  ];
}

function describeTiers(services: Services, ctx: ExtensionContext): string[] {
  const tiers = readTiers(services, ctx);
  const { routing } = services.settings(ctx);
  const describe = (tier: Tier, { choices, by, problems }: TierModels): string[] => {
    const names = choices.map(({ model, thinkingLevel }) =>
      [nameModel(model), thinkingLevel].filter(Boolean).join(":"),
    );
    const source = by === "file" ? routing[tier].files.at(-1) : DETECTED[by];
    return [formatRow(tier, names, source), ...problems.map((problem) => formatRow("", [problem]))];
  };
  return ["\nTiers (model-routing.json)", ...[...TIERS].reverse().flatMap((tier) => describe(tier, tiers[tier]))];
}

async function describeReadOnly(services: Services, ctx: ExtensionContext): Promise<string[]> {
  const source = services.settings(ctx).readOnly.files.join(", then ") || "default";
  return ["\nRead workers (subagent.json)", formatRow("readOnly", [await services.describeReadOnly(ctx)], source)];
}

function formatRow(label: string, names: string[], source?: string): string {
  const lines = names.join(", ").match(ROW_LINE) ?? ["none"];
  return `  ${label.padEnd(LABEL_WIDTH)}${lines.join(`\n  ${" ".repeat(LABEL_WIDTH)}`)}${source ? ` (${source})` : ""}`;
}
