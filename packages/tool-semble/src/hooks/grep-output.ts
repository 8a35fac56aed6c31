import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { BashToolDetails } from "@mariozechner/pi-coding-agent";
import { locate } from "../paths.ts";
import type { GrepCommand } from "./grep-command.ts";
import { summarise, tally } from "./grep-flood.ts";

/** Below this, a model that gets a summary pays more to ask again than the matches cost. */
const FLOOD_CHARS = 20_000;
const MAX_BYTES = 50_000_000;

/** Sums up a flood from the whole output. `shown` is what the model would get, which pi may have cut. */
export async function floodAnswer(
  grep: GrepCommand,
  shown: string,
  details: BashToolDetails | undefined,
  cwd: string,
): Promise<{ text: string; details: BashToolDetails } | undefined> {
  const { truncation, fullOutputPath: saved } = details ?? {};
  // If another extension has edited the result, perhaps to hide a secret, the saved file must not undo that.
  if (truncation && !(saved && shown.startsWith(truncation.content))) return;
  const output = saved ? await readBounded(saved) : shown;
  if (output.length <= FLOOD_CHARS) return;
  const counted = tally(output, await fileFinder(grep.paths, cwd));
  if (!counted) return;

  const fullOutputPath = saved ?? join(tmpdir(), `pi-grep-${randomUUID()}.log`);
  if (!saved) await writeFile(fullOutputPath, output, { mode: 0o600, flag: "wx" });
  return { text: summarise(counted, grep.patterns, fullOutputPath), details: { fullOutputPath } };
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
