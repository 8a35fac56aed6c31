// Finds the role files: the user's, and then the project's, which win.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Role } from "../contract.ts";
import { type Places, readText } from "./loader.ts";
import { parseRole } from "./roles-parse.ts";

const MAX_FILES = 200;
/** Not a folder's README, nor the hidden files that editors and macOS leave. */
const ROLE_FILE = /^(?!\.|readme\.md$).+\.md$/i;

function readFolder(folder: string, problems: string[]): Role[] {
  const report = (path: string, problem: string): void =>
    void problems.push(`${path}: ${problem}`.replace(/\p{Cc}/gu, "?"));

  function attempt<T>(path: string, read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      report(path, `${error instanceof Error ? error.message : error}. It is ignored.`);
      return [];
    }
  }

  const files = attempt(folder, () => {
    const found = existsSync(folder) ? readdirSync(folder).filter((file) => ROLE_FILE.test(file)) : [];
    if (found.length > MAX_FILES) throw new Error(`it has more than the limit of ${MAX_FILES} roles`);
    return found.sort();
  });
  const owners = new Map<string, string>();
  return files.flatMap((file) =>
    attempt(join(folder, file), () => {
      const text = readText(join(folder, file));
      if (text === undefined) throw new Error("it is a link to nothing");
      const role = parseRole(text, file.slice(0, -".md".length), (problem) => report(join(folder, file), problem));
      if (owners.has(role.name)) throw new Error(`${owners.get(role.name)} has the name "${role.name}" too`);
      owners.set(role.name, file);
      return [role];
    }),
  );
}

/** In the order of their names. Never throws: what cannot be used is left out, and told in `problems`. */
export function loadRoles({ agentDir, cwd, isProjectTrusted }: Places): { roles: Role[]; problems: string[] } {
  const problems: string[] = [];
  const folders = [join(agentDir, "agents"), ...(isProjectTrusted ? [join(cwd, ".pi", "agents")] : [])];
  const byName = new Map(folders.flatMap((folder) => readFolder(folder, problems)).map((role) => [role.name, role]));
  return { roles: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}
