// Signs that a file which changed during a worker's command was not changed by it.

import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ToolCall } from "@mariozechner/pi-ai";
import { getAgentDir, parseSessionEntries } from "@mariozechner/pi-coding-agent";
import { pathWithin, realPath, targetOf } from "../host/paths.ts";
import { EDITORS, SHELLS } from "../host/tools.ts";
import type { IsNoise } from "./snapshots.ts";
import { hashOf, MAX_FILE_BYTES, statOf } from "./store.ts";

const LOG_FILE = /\.log(\.\d+)?$|[\\/]nohup\.out$/i;
/** Source is no log, even if a formatter only adds its last newline. */
const MAY_BE_LOG = /^[^.]+$|log|\.(txt|(std)?(out|err)|output|trace|(nd)?jsonl?|[ct]sv|[\d-]+)$/i;
/** Of a session file: enough for its last calls. */
const TAIL_BYTES = 1_000_000;
/** A session that has written nothing for this long is not taken to be running a command. */
const SILENCE_MS = 10 * 60_000;

export const OTHER_PI = "another pi";

export const names = (command: string | undefined, file: string): boolean => command?.includes(basename(file)) ?? false;

/** Whether an untracked file is a log: by its name, or because it has only grown, and no command names it. */
export function isLog({ file, before, size }: Parameters<IsNoise>[0], commands: (string | undefined)[]): boolean {
  if (LOG_FILE.test(file)) return true;
  if (!MAY_BE_LOG.test(basename(file))) return false;
  if (!before || size <= before.size || commands.length === 0 || commands.some((command) => names(command, file)))
    return false;
  const { hash } = before.version;
  return !hash || (size <= MAX_FILE_BYTES && hashOf(readFileSync(file).subarray(0, before.size)) === hash);
}

/** What other sessions of pi were doing. */
export interface Neighbours {
  /** Those of their `edit` and `write` calls. */
  files: Set<string>;
  commands: string[];
}

function readEnds(file: string, size: number): string[] {
  const descriptor = openSync(file, "r");
  const read = (start: number): string[] => {
    const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
    return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, start)).split("\n");
  };
  try {
    return size > TAIL_BYTES ? [read(0)[0] ?? "", ...read(size - TAIL_BYTES)] : read(0);
  } finally {
    closeSync(descriptor);
  }
}

/** pi stores a response before its calls run, so a session's file shows what was running at any time. */
async function addCalls({ files, commands }: Neighbours, lines: string[], since: number, root: string): Promise<void> {
  const [header, ...entries] = parseSessionEntries(lines.join("\n"));
  if (header?.type !== "session" || pathWithin(root, realPath(header.cwd)) === undefined) return;
  const calls = new Set<ToolCall>();
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant") {
      // A call that was never answered has ended by the next response.
      if (message.timestamp < since) calls.clear();
      if (message.stopReason === "aborted" || message.stopReason === "error") continue;
      for (const block of message.content) if (block.type === "toolCall") calls.add(block);
    } else if (message?.role === "toolResult" && message.timestamp < since) {
      for (const call of calls) if (call.id === message.toolCallId) calls.delete(call);
    }
  }
  for (const { name, arguments: args } of calls) {
    if (EDITORS.includes(name)) files.add(await targetOf(name, String(args?.path), header.cwd));
    if (SHELLS.includes(name)) commands.push(String(args?.command));
  }
}

/** The calls of other sessions, with or without our extensions, that were running in `root` at some time after `since`. */
export async function findNeighbours(ownFile: string | undefined, root: string, since: number): Promise<Neighbours> {
  const neighbours: Neighbours = { files: new Set(), commands: [] };
  const all = join(getAgentDir(), "sessions");
  // pi names a project's folder of sessions for its path.
  const prefix = `--${root.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}-`;
  const projects = existsSync(all) ? readdirSync(all).filter((name) => name.startsWith(prefix)) : [];
  for (const folder of new Set([...projects.map((name) => join(all, name)), ...(ownFile ? [dirname(ownFile)] : [])])) {
    for (const file of existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []) {
      const stat = file.endsWith(".jsonl") && file !== ownFile ? statOf(file) : undefined;
      if (stat?.isFile() && stat.mtimeMs > since - SILENCE_MS)
        await addCalls(neighbours, readEnds(file, stat.size), since, root);
    }
  }
  return neighbours;
}
