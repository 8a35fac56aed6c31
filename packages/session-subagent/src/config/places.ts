// Where settings and roles are looked for: the user's folder, and the project's folders up to its repository's root.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { SettingsScope } from "../contract.ts";
import { realPath } from "../host/paths.ts";

export interface Places {
  agentDir: string;
  cwd: string;
  /** Asked of a project's folder. The files of one that is not trusted can only restrict. */
  isTrusted(folder: string): boolean;
}

type Folders = Pick<Places, "agentDir" | "cwd">;

export const settingsIn = (folder: string): string => join(folder, ".pi", "agent");
export const rolesIn = (folder: string): string => join(folder, ".pi", "agents");

/** From the repository's root down to `cwd`. Outside a repository, only `cwd`. */
export function projectFolders(cwd: string): string[] {
  const home = realPath(homedir());
  const folders: string[] = [];
  // A repository of dotfiles in the home folder does not make one project of everything in it.
  for (let folder = cwd; folder !== folders[0] && realPath(folder) !== home; folder = dirname(folder)) {
    folders.unshift(folder);
    if (existsSync(join(folder, ".git"))) return folders;
  }
  return [cwd];
}

/** When pi runs in the home folder, the project's settings are the user's own. */
const hasOwnSettings = (folder: string, agentDir: string): boolean =>
  existsSync(settingsIn(folder)) && realPath(settingsIn(folder)) !== realPath(agentDir);

/** The project's folders that have settings or roles, the outermost first. */
export function foldersWithFiles({ agentDir, cwd }: Folders): string[] {
  return projectFolders(cwd).filter((folder) => hasOwnSettings(folder, agentDir) || existsSync(rolesIn(folder)));
}

/** The nearest of the project's folders that has the settings file `name`. */
export function folderWith(name: string, { agentDir, cwd }: Folders): string | undefined {
  return projectFolders(cwd).findLast(
    (folder) => hasOwnSettings(folder, agentDir) && existsSync(join(settingsIn(folder), name)),
  );
}

/** The file to save in. A new file in `cwd` would hide one further up, so that one is taken if it exists. */
export function fileToSave(name: string, scope: SettingsScope, places: Folders): string {
  return join(scope === "user" ? places.agentDir : settingsIn(folderWith(name, places) ?? places.cwd), name);
}
