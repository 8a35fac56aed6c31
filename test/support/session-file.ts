import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseSessionEntries } from "@mariozechner/pi-coding-agent";

/** A session file, by default the newest under pi's agent folder, as a tree. */
export function readSession(agentDir: string, path?: string) {
  const dir = join(agentDir, "sessions");
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
  const file = path ?? join(dir, names.sort().at(-1));
  const entries = parseSessionEntries(readFileSync(file, "utf8")).slice(1);
  const byId = new Map(entries.map((entry) => [entry.id, entry]));

  // A branch starts at a worker's first task message, and holds all that descends from it.
  const owners = new Map<string, string>();
  for (const entry of entries) {
    const owner = entry.customType === "subagent-task" ? entry.details.worker : owners.get(entry.parentId);
    if (owner) owners.set(entry.id, owner);
  }

  function pathTo(id: string) {
    const path = [];
    for (let entry = byId.get(id); entry; entry = byId.get(entry.parentId)) path.push(entry);
    return path.reverse();
  }

  return {
    file,
    entries,
    /** The path that `pi --continue` would resume on. */
    trunk: pathTo(entries.at(-1).id),
    workers: [...new Set(owners.values())],
    branch: (worker: string) => entries.filter((entry) => owners.get(entry.id) === worker),
  };
}

export function messagesOf(entries, role?: string) {
  return entries.flatMap(({ message }) => (message && (!role || message.role === role) ? [message] : []));
}
