// The one loader: any settings file, from the user's folder and then from the project's.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Static, TObject } from "@sinclair/typebox";
import type { SettingsScope } from "../contract.ts";
import { type Fault, parseSettings } from "./parse.ts";

export const MAX_KILOBYTES = 64;
const MAX_FAULTS_SHOWN = 10;

export interface Places {
  agentDir: string;
  cwd: string;
  isProjectTrusted: boolean;
}

/** The valid keys of one file. */
export interface Layer<T> {
  file: string;
  scope: SettingsScope;
  value: T;
}

export function settingsFolder(scope: SettingsScope, { agentDir, cwd }: Places): string {
  return scope === "user" ? agentDir : join(cwd, ".pi", "agent");
}

function findFiles(name: string, places: Places): Omit<Layer<never>, "value">[] {
  const { agentDir, isProjectTrusted } = places;
  const projectDir = settingsFolder("project", places);
  const user = { file: join(agentDir, name), scope: "user" as const };
  if (!isProjectTrusted || !existsSync(projectDir)) return [user];
  // They are one folder when pi runs in the home folder.
  if (existsSync(agentDir) && realpathSync(agentDir) === realpathSync(projectDir)) return [user];
  return [user, { file: join(projectDir, name), scope: "project" }];
}

/** Returns undefined if there is no such file. */
export function readText(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_KILOBYTES * 1024) throw new Error(`it is larger than the limit of ${MAX_KILOBYTES} KB`);
  const bytes = readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 (Windows PowerShell's > writes UTF-16). Save it as UTF-8");
  }
}

export function describeFaults(file: string, text: string, faults: Fault[]): string[] {
  const lineAt = (offset: number) => text.slice(0, offset).split(/\r\n?|\n/).length;
  const shown = faults.slice(0, MAX_FAULTS_SHOWN).map(({ offset, cause }) => `${file}:${lineAt(offset)}: ${cause}`);
  const hidden = faults.length - shown.length;
  return hidden ? [...shown, `${file}: and ${hidden} more.`] : shown;
}

/** The layers of the file `name`, the user's first. What cannot be used is left out and told in `problems`. */
export function loadLayers<Schema extends TObject>(
  name: string,
  schema: Schema,
  places: Places,
): { layers: Layer<Static<Schema>>[]; problems: string[] } {
  const layers: Layer<Static<Schema>>[] = [];
  const problems: string[] = [];
  for (const { file, scope } of findFiles(name, places)) {
    try {
      const text = readText(file) ?? "";
      const { value, faults } = parseSettings(text, schema);
      if (value) layers.push({ file, scope, value });
      problems.push(...describeFaults(file, text, faults));
    } catch (error) {
      problems.push(`${file}: ${error instanceof Error ? error.message : error}. The file is ignored.`);
    }
  }
  return { layers, problems };
}
