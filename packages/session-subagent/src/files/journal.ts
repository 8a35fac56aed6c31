// A running session's changes to files, on disk as they happen, so that /undo still knows them after `kill -9`.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimes } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { realPath } from "../host/paths.ts";
import type { FileChange, FileLog, FileVersion } from "../store/format.ts";
import { AFTER_THE_KILL, addChanges, MAIN_SESSION, workerOf } from "./log.ts";
import { type Baseline, openSnapshots } from "./snapshots.ts";
import { isChange, isRunning, statOf, storePath, versionOf } from "./store.ts";

/** Paths are absolute. A `key` names a round of a worker that the trunk spawned, or a step of the trunk. */
type Line =
  | { baseline: Baseline; isFirst: boolean }
  | { key: string; changes: FileChange[]; since?: number }
  | { calls: { key: string; since?: number; file?: string; before?: FileVersion }[] };

/** While a call runs, the file's time is renewed this often. It then tells when pi died. */
const HEARTBEAT_MS = 1000;

const prefixOf = (sessionId: string): string => `${basename(sessionId)}.`;

export class Journal {
  private readonly file: string;
  private readonly onError: (error: Error) => void;
  private heartbeat?: NodeJS.Timeout;
  /** After a line that is missing or cut off, later ones would mislead. */
  private hasFailed = false;

  constructor(sessionId: string, onError: (error: Error) => void) {
    this.file = storePath("journals", `${prefixOf(sessionId)}${process.pid}.${randomUUID()}`);
    this.onError = onError;
  }

  write(line: Line): void {
    if (this.hasFailed) return;
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      appendFileSync(this.file, `${JSON.stringify(line)}\n`, { mode: 0o600 });
    } catch (error) {
      this.hasFailed = true;
      clearInterval(this.heartbeat);
      this.onError(error as Error);
      return;
    }
    if (!("calls" in line)) return;
    clearInterval(this.heartbeat);
    const beat = (): void => utimes(this.file, new Date(), new Date(), () => {});
    this.heartbeat = line.calls.length > 0 ? setInterval(beat, HEARTBEAT_MS).unref() : undefined;
  }

  /** Call it once the session holds all that is here. */
  remove(): void {
    clearInterval(this.heartbeat);
    if (statOf(this.file)) rmSync(this.file);
  }
}

/**
 * The journals of this session that no running pi is writing. One with our own pid is from before a reload or a reboot.
 */
export function findAbandonedJournals(sessionId: string): string[] {
  const [folder, prefix] = [storePath("journals"), prefixOf(sessionId)];
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const pid = Number.parseInt(name.slice(prefix.length), 10);
    return name.startsWith(prefix) && (pid === process.pid || !isRunning(pid)) ? join(folder, name) : [];
  });
}

/**
 * What each round or step had changed when pi died. Later changes go to the calls that were still running, marked as
 * uncertain.
 */
export async function replayJournal(
  file: string,
  cwd: string,
  isSkipped: (file: string) => boolean,
): Promise<Map<string, FileLog>> {
  const diedBy = statSync(file).mtimeMs + 2 * HEARTBEAT_MS;
  // What follows the last line break was cut off by the kill.
  const lines: Line[] = readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const logs = new Map<string, FileLog>();
  function add(key: string, changes: FileChange[], since?: number, gap?: string): void {
    const own = changes.map((change) => ({ ...change, path: relative(realPath(cwd), change.path) }));
    logs.set(key, { changes: addChanges(logs.get(key)?.changes ?? [], own), since, gap });
  }
  for (const line of lines) if ("changes" in line) add(line.key, line.changes, line.since);

  const calls = lines.findLast((line) => "calls" in line)?.calls ?? [];
  function withSuspects(change: FileChange, others: string[] = []): FileChange {
    // A rename or a new mode leaves `mtimeMs` as it was.
    const { mtimeMs = 0, ctimeMs = 0 } = statOf(change.path) ?? {};
    const alsoRunning = Math.max(mtimeMs, ctimeMs) > diedBy ? [...others, AFTER_THE_KILL] : others;
    return { ...change, at: diedBy, alsoRunning: alsoRunning.length > 0 ? alsoRunning : undefined };
  }
  for (const { key, since, file: path, before } of calls)
    if (path) add(key, [withSuspects({ path, before, after: versionOf(path) })].filter(isChange), since);

  const commands = new Map(calls.filter((call) => !call.file).map(({ key, since }) => [key, since]));
  if (commands.size === 0) return logs;
  try {
    const first = lines.findLastIndex((line) => "baseline" in line && line.isFirst);
    if (first < 0) throw new Error("pi was killed during a command that was not followed");
    const snapshots = await openSnapshots(cwd, isSkipped);
    for (const line of lines.slice(first)) if ("baseline" in line) snapshots.restore(line.baseline);
    const changes = (await snapshots.scan()).filter(({ path }) => !calls.some((call) => call.file === path));
    for (const [key, since] of commands) {
      const others = [...commands.keys()].flatMap((other) => (other === key ? [] : (workerOf(other) ?? MAIN_SESSION)));
      const observed = changes.map((change) => ({ ...withSuspects(change, others), isObserved: true }));
      add(key, observed, since);
    }
  } catch (error) {
    for (const [key, since] of commands) add(key, [], since, (error as Error).message);
  }
  return logs;
}
