// The settings that guard the user. A project's file comes with a clone, so it may only tighten them.
import type { Static } from "@sinclair/typebox";
import type { Limits, Settings } from "../contract.ts";
import { DEFAULT_LIMITS } from "./defaults.ts";
import type { Layer } from "./loader.ts";
import type { SUBAGENT_SCHEMA } from "./schemas.ts";

type Safety = Pick<Settings, "limits" | "readOnly" | "sandboxNetwork" | "excludeExtensions">;

export function mergeSafety(layers: Layer<Static<typeof SUBAGENT_SCHEMA>>[]): { safety: Safety; problems: string[] } {
  const user = layers.find(({ scope }) => scope === "user");
  const project = layers.find(({ scope }) => scope === "project");
  const { limits, readOnly, sandboxNetwork = false, excludeExtensions = [] } = user?.value ?? {};
  const safety: Safety = {
    limits: { ...DEFAULT_LIMITS, ...limits },
    readOnly: { value: [readOnly ?? "auto"], files: user && readOnly ? [user.file] : [] },
    sandboxNetwork,
    excludeExtensions: excludeExtensions.map((name) => name.trim()),
  };
  if (!project) return { safety, problems: [] };

  const refused: string[] = [];
  const { value, file } = project;
  for (const name of Object.keys(DEFAULT_LIMITS) as (keyof Limits)[]) {
    const limit = value.limits?.[name] ?? safety.limits[name];
    if (limit > safety.limits[name]) refused.push(`limits.${name}`);
    else safety.limits[name] = limit;
  }
  if (value.readOnly && !safety.readOnly.value.includes(value.readOnly)) {
    if (value.readOnly === "prompt") refused.push("readOnly");
    else
      safety.readOnly = { value: [...safety.readOnly.value, value.readOnly], files: [...safety.readOnly.files, file] };
  }
  if (value.sandboxNetwork && !sandboxNetwork) refused.push("sandboxNetwork");
  safety.sandboxNetwork &&= value.sandboxNetwork ?? true;
  if (value.excludeExtensions) refused.push("excludeExtensions");
  const explain = (key: string): string => `${file}: "${key}" is ignored: only your own subagent.json can loosen it.`;
  return { safety, problems: refused.map(explain) };
}
