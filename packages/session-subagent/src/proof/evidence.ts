// What a round's commands and edits prove: the failures that stand, and the passes that hold for the files as they are now.

import { dirname, relative } from "node:path";
import type { Failure, FileChange, Proof } from "../branch/format.ts";
import { netChanges } from "../changes/log.ts";
import { statOf } from "../changes/store.ts";
import { oneLine } from "../text/content.ts";
import { isFailure, type Stage } from "./stages.ts";

export const COMMAND_LENGTH = 120;

/** The latest result of one command. */
interface Result {
  stage: Stage;
  /** The number of the call that ran it. */
  call: number;
  /** What has changed since. */
  changes: FileChange[];
}

const isFresh = ({ changes }: Result): boolean => netChanges(changes).length === 0;

/** A file that is gone changed when its folder did. */
const changedAt = (file: string): number => statOf(file)?.ctimeMs ?? changedAt(dirname(file));

/** The stage under which a change came about. A tie goes against a test run, which takes far longer than the clock's tick. */
function findWriter(writers: Stage[], { path }: FileChange): Stage | undefined {
  if (writers.length <= 1 || writers.some(({ startedAt }) => startedAt === undefined))
    return writers.findLast(({ role }) => role !== "test") ?? writers[0];
  const at = changedAt(path);
  const begun = writers.filter(({ startedAt = 0, role }) => (role === "test" ? startedAt < at : startedAt <= at));
  const latest = begun.filter(({ startedAt }) => startedAt === begun.at(-1)?.startedAt);
  // As in `pytest | tee log`.
  return latest.find(({ role }) => role === "test") ?? latest.at(-1) ?? writers[0];
}

export class Evidence {
  /** By the command and the folder in which it ran. */
  private readonly results = new Map<string, Result>();
  /** By the absolute path of their file, each with the time at which that file had last changed. */
  private readonly failedEdits = new Map<string, { call: string; changedAt?: number; isFinal?: boolean }>();
  private calls = 0;
  /** The number of the worker's own last call. */
  private lastCall = 0;

  /** Changes, by absolute path, that came after all that was noted so far. */
  noteChanges(changes: FileChange[]): void {
    const counted = changes.filter(({ isIgnored }) => !isIgnored);
    if (counted.length > 0) for (const result of this.results.values()) result.changes = result.changes.concat(counted);
  }

  /** `failedCall` describes the call, if it failed. */
  noteEdit(file: string, failedCall?: string): void {
    if (failedCall) this.failedEdits.set(file, { call: failedCall, changedAt: statOf(file)?.ctimeMs });
    else this.failedEdits.delete(file);
  }

  /** One shell command, run in `cwd`, and the changes that came about while it ran. */
  noteCommand(command: string, cwd: string, stages: Stage[], changes: FileChange[], isCheck = false): void {
    const call = ++this.calls;
    if (!isCheck) this.lastCall = call;
    const writers = stages.filter(({ mayWrite }) => mayWrite);
    const byWriter = new Map<Stage | undefined, FileChange[]>();
    for (const change of changes) {
      const writer = change.isObserved ? findWriter(writers, change) : undefined;
      if (!byWriter.get(writer)?.push(change)) byWriter.set(writer, [change]);
    }
    for (const [at, stage] of stages.entries()) {
      // What a test run or the check leaves behind is no change.
      if (stage.role !== "test" && !isCheck) this.noteChanges(byWriter.get(stage) ?? []);
      const mayBeOutdated =
        stage.startedAt === undefined && stages.slice(at + 1).some((one) => one.role !== "test" && byWriter.has(one));
      // The check stands for its stages, so of those only a pass counts, which mends an earlier failure.
      if (stage.status === 0 ? !mayBeOutdated : isFailure(stage) && !isCheck) this.noteResult(stage, cwd, call);
    }
    if (provesAll(stages) && this.results.get(command.trim())?.call !== call)
      this.noteResult({ command: command.trim(), folder: cwd, status: 0, role: "other", mayWrite: false }, cwd, call);
    this.noteChanges(byWriter.get(undefined) ?? []);
  }

  private noteResult(stage: Stage, cwd: string, call: number): void {
    const folder = relative(cwd, stage.folder);
    const command = folder ? `cd ${folder} && ${stage.command}` : stage.command;
    const last = this.results.get(command);
    // In a loop, one text with a variable in it stands for several commands.
    if (last?.call === call && isFailure(last.stage) && stage.command.includes("$")) return;
    this.results.delete(command);
    this.results.set(command, { stage, call, changes: [] });
  }

  /** Whether `command` has passed on the files as they are now. */
  hasPassed(command: string): boolean {
    const result = this.results.get(command.trim());
    return result?.stage.status === 0 && isFresh(result);
  }

  /** Whether a change to the files would alter what it says. */
  get dependsOnFiles(): boolean {
    return [...this.results.values()].some(({ stage }) => stage.role === "test" || isFailure(stage));
  }

  /** Call it before the files on which the calls ran are taken away. */
  leaveFiles(): void {
    this.forgetPasses();
    this.dropMendedEdits();
    for (const edit of this.failedEdits.values()) edit.isFinal = true;
  }

  private dropMendedEdits(): void {
    for (const [file, edit] of this.failedEdits)
      if (!edit.isFinal && statOf(file)?.ctimeMs !== edit.changedAt) this.failedEdits.delete(file);
  }

  forgetPasses(): void {
    for (const [command, { stage }] of this.results) if (stage.status === 0) this.results.delete(command);
  }

  sumUp(): Proof {
    const all = [...this.results].map(([command, result]) => ({
      ...result,
      command: oneLine(command, COMMAND_LENGTH),
      isFresh: isFresh(result),
    }));
    const failures = all
      .filter(({ stage }) => isFailure(stage))
      .map(
        ({ stage, command, call, isFresh }): Failure => ({
          kind: stage.role === "test" ? "test" : call === this.lastCall ? "last command" : "command",
          command,
          status: stage.status,
          isOutdated: !isFresh || undefined,
        }),
      );
    this.dropMendedEdits();
    const edits = [...this.failedEdits.values()].map(({ call }): Failure => ({ kind: "edit", command: call }));
    const tests = all.filter(({ stage }) => stage.role === "test" && stage.status === 0);
    const passed = tests.findLast((test) => test.isFresh)?.command;
    return { failures: [...failures, ...edits], passed, isUntested: (tests.length > 0 && !passed) || undefined };
  }
}

/** Whether every stage is known to have passed, but for those that only look. */
export const provesAll = (stages: Stage[]): boolean =>
  stages.at(-1)?.status === 0 && stages.every(({ status, role }) => status === 0 || role === "looks");
