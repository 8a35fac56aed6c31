import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isBashToolResult, type ToolResultEvent, truncateTail } from "@mariozechner/pi-coding-agent";
import { locate } from "../paths.ts";
import type { GrepCommand } from "./grep-command.ts";
import { summarise, tally } from "./grep-flood.ts";
import { type RunHooks, textOf, withText } from "./host.ts";

/** Below this, a model that gets a summary pays more to ask again than the matches cost. */
const FLOOD_CHARS = 20_000;
const MAX_BYTES = 50_000_000;

/**
 * Summarises a very long grep output. The user's hooks first get all of it, even if pi kept only the end, and the
 * summary is made from what they return.
 */
export async function sumUpFlood(
  grep: GrepCommand,
  raw: ToolResultEvent,
  runHooks: RunHooks,
  cwd: string,
): Promise<ToolResultEvent> {
  const logPath = isBashToolResult(raw) ? raw.details?.fullOutputPath : undefined;
  const log = logPath ? await readBounded(logPath).catch(() => "") : "";
  const result = await runHooks(log ? withText(raw, log) : raw);
  const output = textOf(result);
  if (output.length <= FLOOD_CHARS) return result;
  // pi's log file already holds the full output, unless a hook has changed the text.
  const save = async (): Promise<string> => (logPath && output === log ? logPath : saveOutput(output));

  try {
    const counted = tally(output, await fileFinder(grep.paths, cwd));
    if (counted) {
      const fullOutputPath = await save();
      return withText(result, summarise(counted, grep.patterns, fullOutputPath), { fullOutputPath });
    }
  } catch {
    // grep's own result stands.
  }
  // If the sub-agent package put the whole output in, it also cuts it, and does so better.
  const wasCut = log !== "" && textOf(raw) !== log;
  const end = truncateTail(output);
  if (!wasCut || !end.truncated) return result;
  const path = await save().catch(() => "not saved");
  return withText(result, `${end.content}\n\n[Only the end is shown. Full output: ${path}]`);
}

async function saveOutput(output: string): Promise<string> {
  const path = join(tmpdir(), `pi-grep-${randomUUID()}.log`);
  await writeFile(path, output, { mode: 0o600, flag: "wx" });
  return path;
}

async function readBounded(file: string): Promise<string> {
  return (await stat(file)).size > MAX_BYTES ? "" : readFile(file, "utf8");
}

/** Tells which file a line of output came from. Names and code may both hold colons, so the disk decides. */
async function fileFinder(paths: string[], cwd: string): Promise<(line: string) => string | undefined> {
  // The lines of a lone file are printed without its name.
  const [path = "."] = paths;
  const first = await locate(path, cwd);
  const loneLines = new Set(paths.length === 1 && first.isFile ? (await readBounded(first.path)).split("\n") : []);
  const namesWithColon = remembered((folder) => readdirSync(folder).filter((name) => name.includes(":")));
  const exists = remembered((file) => existsSync(resolve(cwd, file)));
  const isAmbiguous = remembered((file) =>
    namesWithColon(dirname(resolve(cwd, file))).some((name) => name.startsWith(`${basename(file)}:`)),
  );

  return (line) => {
    if (loneLines.has(line) || loneLines.has(line.replace(/^\d+:/, ""))) return path;
    const start = /^[a-z]:[\\/]/i.test(line) ? 2 : 1;
    for (let colon = line.indexOf(":", start); colon > 0 && colon < 4096; colon = line.indexOf(":", colon + 1)) {
      const file = line.slice(0, colon);
      if (exists(file)) return isAmbiguous(file) ? undefined : file;
    }
  };
}

function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}
