// `/orchestrator tools`: hands tools to the trunk or to a kind of worker, or takes them back.
import type { ExtensionCommandContext } from "@mariozechner/pi-coding-agent";
import {
  type Grant,
  HOLDER_NAMES,
  HOLDERS,
  type Services,
  type SettingsScope,
} from "../../session-subagent/src/contract.ts";
import { notify, type Session } from "./session.ts";
import { applyMode, reportObstacle } from "./switch.ts";

const USAGE = "Use /orchestrator tools main|read|write +name -name [--project]. A name may be a glob.";
const PLACES = { user: "Save for all projects", project: "Save for this project" };
const MAX_NAME_LENGTH = 199;

interface Change {
  grants: Grant[];
  scope: SettingsScope;
}

/** Reads `write +db_* -db_drop --project`. A name with no sign is given. */
function parseChange(args: string): Change | undefined {
  const words = args.split(/[\s,]+/).filter(Boolean);
  const [first, ...names] = words.filter((word) => word.toLowerCase() !== "--project");
  const holder = HOLDERS.find((one) => [one, HOLDER_NAMES[one]].includes(first?.toLowerCase() ?? ""));
  const isName = (word: string): boolean => /^[+-]?[^+-]/.test(word) && word.length <= MAX_NAME_LENGTH;
  if (!holder || names.length === 0 || !names.every(isName)) return undefined;
  return {
    grants: names.map((word) => ({ holder, name: word.replace(/^[+-]/, ""), isGiven: !word.startsWith("-") })),
    scope: words.length > names.length + 1 ? "project" : "user",
  };
}

function describeGrants(grants: Grant[]): string {
  const groups = HOLDERS.flatMap((holder) => {
    const entries = grants.flatMap((one) => (one.holder === holder ? (one.isGiven ? "+" : "-") + one.name : []));
    return entries.length > 0 ? `${HOLDER_NAMES[holder]} ${entries.join(" ")}` : [];
  });
  return groups.join("; ");
}

async function askForChange(
  session: Session,
  services: Services,
  ctx: ExtensionCommandContext,
): Promise<Change | undefined> {
  const { pickTools } = await import("./picker.ts");
  const grants = await pickTools(session.pi, services, ctx);
  // Only the terminal interface can show a picker.
  if (!grants) notify(ctx, USAGE, "info");
  if (!grants?.length) return undefined;
  const place = await ctx.ui.select(describeGrants(grants), Object.values(PLACES));
  if (place) return { grants, scope: place === PLACES.user ? "user" : "project" };
  notify(ctx, "Nothing is saved.", "info");
  return undefined;
}

export async function handOutTools(session: Session, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const { services } = session;
  if (!services) return notify(ctx, "/orchestrator tools needs the sub-agent package.", "error");
  const change = args ? parseChange(args) : await askForChange(session, services, ctx);
  if (!change) return args ? notify(ctx, USAGE, "error") : undefined;
  // A run keeps the prompt that it started with, so its tools must not change under it.
  if (!ctx.isIdle()) notify(ctx, "The tools change when this run ends.", "info");
  await ctx.waitForIdle();
  try {
    const { file, overridden } = await services.saveTools(change.grants, change.scope, ctx);
    notify(ctx, `Saved in ${file}: ${describeGrants(change.grants)}`, "info");
    if (overridden.length > 0) {
      const advice = "Save it for this project too (--project).";
      notify(ctx, `This project's tools.json overrides ${describeGrants(overridden)}. ${advice}`, "warning");
    }
  } catch (error) {
    return notify(ctx, `Nothing is saved. ${error instanceof Error ? error.message : error}`, "error");
  }
  applyMode(session, ctx);
  reportObstacle(session, ctx);
}
