// What a role does to a worker: it chooses its model and narrows its tools.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { nearest } from "../config/nearest.ts";
import { resolveRoleModel } from "../config/roles-model.ts";
import { foldName } from "../config/roles-parse.ts";
import { findUnknownTools, LOOKING_TOOLS, narrowTools } from "../config/roles-tools.ts";
import { toolsOf } from "../config/tools-config.ts";
import { ROLE_TEXT } from "../config/wording.ts";
import type { Kind, Placement, Role } from "../contract.ts";
import { oneLine } from "../history/content.ts";
import type { Crew } from "../worker/crew.ts";
import { nameOf } from "../worker/models.ts";
import { grantedTools } from "../worker/toolset.ts";
import type { SpawnCall } from "./call.ts";

const QUOTED_LENGTH = 200;

/** Throws if there is no such role, or if `resumed` started with another. */
export function findRole(crew: Crew, { args, ctx, parent }: SpawnCall, resumed?: Start): Role | undefined {
  const name = foldName(oneLine(args.role ?? "", QUOTED_LENGTH));
  if (resumed && name && name !== resumed.role?.name) throw new Error(ROLE_TEXT.kept(resumed.worker));
  if (resumed || !name) return resumed?.role;
  const roles = crew.settings.roles(parent?.trunk ?? ctx);
  const role = roles.find((one) => one.name === name);
  if (role) return role;
  const names = roles.map((one) => one.name);
  throw new Error(ROLE_TEXT.unknown(name, nearest(name, names)));
}

/** Puts the role's model first, unless the call names a tier. Adds to `notes` if it cannot. */
export function placeRole(
  placement: Placement,
  { args, ctx }: SpawnCall,
  role: Role | undefined,
  notes: string[],
): Placement {
  if (!role?.model || args.tier) return placement;
  const available = {
    own: ctx.model,
    routed: placement.route(args.task, "low"),
    usable: ctx.modelRegistry.getAvailable(),
  };
  const { choice, tier, isMissing } = resolveRoleModel(role.model, available);
  if (isMissing) notes.push(ROLE_TEXT.noModel(oneLine(role.model, QUOTED_LENGTH)));
  const rest = placement.route(args.task, tier);
  return { ...placement, models: choice ? [choice, ...rest.filter((one) => nameOf(one) !== nameOf(choice))] : rest };
}

/** A worker that may read and has a shell can already search, unless the user has taken these tools away by name. */
function findStandIns(crew: Crew, kind: Kind, trunk: ExtensionContext, granted: string[]): string[] {
  if (!granted.includes("bash") || !granted.includes("read")) return [];
  const { tools } = crew.settings(trunk);
  const common = { ...tools.common, value: [...LOOKING_TOOLS, ...tools.common.value] };
  const available = grantedTools(crew, "full", trunk).filter((name) => LOOKING_TOOLS.includes(name));
  return toolsOf(kind, { ...tools, common }, available);
}

/** What the role leaves of `granted`. Adds to `notes` what it asks for in vain. */
export function toolsForRole(
  crew: Crew,
  { kind, role }: Start,
  trunk: ExtensionContext,
  granted: string[],
  notes: string[],
): string[] {
  if (!role) return granted;
  const list = (entries: string[]): string => oneLine(entries.join(", ").replace(/\p{Cc}/gu, "?"), QUOTED_LENGTH);
  const { tools, missing } = narrowTools(role, granted, findStandIns(crew, kind, trunk, granted));
  if (missing.length > 0) notes.push(ROLE_TEXT.noTools(list(missing)));
  const unknown = findUnknownTools(
    role,
    crew.pi.getAllTools().map(({ name }) => name),
  );
  if (unknown.length > 0)
    crew.settings.tell(trunk, [`The role "${role.name}" names tools that pi does not have: ${list(unknown)}.`]);
  return tools;
}
