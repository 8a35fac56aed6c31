// What a round's commands and edits prove: the failures that stand, and the passes that hold for the files as they are now.

import { dirname, relative } from "node:path";
import { netChanges, pathsOf } from "../../files/log.ts";
import { statOf } from "../../files/store.ts";
import type { Failure, FileChange, Proof } from "../../store/format.ts";
import { oneLine } from "../../text/content.ts";
import { isFailure, type Stage } from "./stages.ts";

export const COMMAND_LENGTH = 120;

/** The latest result of one command. */
interface Result {
  stage: Stage;
  /** The number of the call that ran it. */
  call: number;
  /** What has changed since. */
  changes: FileChange[];
  /** A pass that earns no tick, since something that we could not see may have spoiled it. */
  isInDoubt?: boolean;
}

const isFresh = ({ changes }: Result): boolean => netChanges(changes).length === 0;

/** A file that is gone changed when its folder did. */
const changedAt = (file: string): number => statOf(file)?.ctimeMs ?? changedAt(dirname(file));

/**
 * Which of `writers` made a change, judged by the file's time. If that is unclear, a test run is the last choice,
 * since its changes are overlooked.
 */
function findWriter(writers: Stage[], { path }: FileChange): Stage | undefined {
  if (writers.length <= 1 || writers.some(({ startedAt }) => startedAt === undefined))
    return writers.findLast(({ role }) => role !== "test") ?? writers[0];
  const at = changedAt(path);
  // The clock is coarse. A test run takes a while to start, so a change at its very first moment came before it.
  const begun = writers.filter(({ startedAt = 0, role }) => (role === "test" ? startedAt < at : startedAt <= at));
  const lastPipeline = begun.filter(({ startedAt }) => startedAt === begun.at(-1)?.startedAt);
  // In `pytest | tee log`, the log is left behind by the test run.
  return lastPipeline.find(({ role }) => role === "test") ?? lastPipeline.at(-1) ?? writers[0];
}

/** Groups changes by the stage that made them. Those of unknown origin have the key `undefined`. */
function groupByWriter(stages: Stage[], changes: FileChange[]): Map<Stage | undefined, FileChange[]> {
  const writers = stages.filter(({ mayWrite }) => mayWrite);
  const groups = new Map<Stage | undefined, FileChange[]>();
  for (const change of changes) {
    const writer = change.isObserved ? findWriter(writers, change) : undefined;
    const group = groups.get(writer) ?? [];
    group.push(change);
    groups.set(writer, group);
  }
  return groups;
}

export class Evidence {
  /** Keyed by the command, with a `cd` before it if it ran in another folder. */
  private readonly results = new Map<string, Result>();
  /**
   * Keyed by the file's absolute path. `changedAt` is the file's time at the failure: a later change counts as a
   * repair, unless `isFinal`.
   */
  private readonly failedEdits = new Map<string, { call: string; changedAt?: number; isFinal?: boolean }>();
  /** The files that test runs have created, by absolute path. */
  private readonly leftovers = new Set<string>();
  private calls = 0;
  /** The number of the worker's own last call. */
  private lastCall = 0;

  /** Changes, by absolute path, that came after all that was noted so far. */
  noteChanges(changes: FileChange[]): void {
    const isTidying = ({ path, after }: FileChange): boolean => !after && this.leftovers.has(path);
    const counted = changes.filter((change) => !change.isIgnored && !isTidying(change));
    if (counted.length > 0) for (const result of this.results.values()) result.changes = result.changes.concat(counted);
  }

  /** `failedCall` describes the call, if it failed. */
  noteEdit(file: string, failedCall?: string): void {
    if (failedCall) this.failedEdits.set(file, { call: failedCall, changedAt: statOf(file)?.ctimeMs });
    else {
      this.failedEdits.delete(file);
      this.doubtPasses(({ isElsewhere }) => isElsewhere === true);
    }
  }

  /** One shell command, run in `cwd`, and the changes that came about while it ran. */
  noteCommand(command: string, cwd: string, stages: Stage[], changes: FileChange[], isCheck = false): void {
    const call = ++this.calls;
    if (!isCheck) this.lastCall = call;
    const changesBy = groupByWriter(stages, changes);
    for (const stage of stages) {
      const own = changesBy.get(stage) ?? [];
      if (stage.role === "test" || isCheck) {
        // Files that a test run or the check writes, such as caches, do not make earlier results stale.
        for (const { path, before } of own) if (!before) this.leftovers.add(path);
      } else {
        this.noteChanges(own);
        if (stage.isElsewhere && stage.mayWrite) this.doubtPasses();
      }
      // The check reports its own failure. A pass of one of its stages still counts, as it ends an earlier failure.
      if (stage.status === 0 || (isFailure(stage) && !isCheck)) this.noteResult(stage, cwd, call);
    }
    const hasUnseenTest = stages.some(({ role, status }) => role === "test" && status === undefined);
    if (hasUnseenTest) this.doubtPasses();
    // The whole text is noted too, so that a check which the worker has just run is not run again.
    if (provesAll(stages) && this.results.get(command.trim())?.call !== call) {
      const isElsewhere = stages.some((stage) => stage.isElsewhere);
      const whole = { command: command.trim(), folder: cwd, status: 0, mayWrite: false, isElsewhere };
      this.noteResult({ ...whole, role: "other" }, cwd, call);
    }
    this.noteChanges(changesBy.get(undefined) ?? []);
  }

  private doubtPasses(isAffected: (stage: Stage) => boolean = () => true): void {
    for (const result of this.results.values()) if (isAffected(result.stage)) result.isInDoubt = true;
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
    return result?.stage.status === 0 && isFresh(result) && !result.isInDoubt;
  }

  /** Whether it holds a result that a later change to the files would make stale. */
  get dependsOnFiles(): boolean {
    return [...this.results.values()].some(({ stage }) => stage.role === "test" || isFailure(stage));
  }

  /** Call it before an isolated worker's clone is removed. Passes there prove nothing about the user's folder. */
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

  sumUp(cwd: string): Proof {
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
    const passed = tests.findLast((test) => test.isFresh && !test.isInDoubt)?.command;
    const isUntested = (tests.length > 0 && !tests.some((test) => test.isFresh)) || undefined;
    const untestedFiles =
      isUntested && pathsOf(netChanges(tests.at(-1)?.changes ?? [])).map((file) => relative(cwd, file) || ".");
    return { failures: [...failures, ...edits], passed, isUntested, untestedFiles };
  }
}

/** Whether every stage is known to have passed, but for those that only look. */
export const provesAll = (stages: Stage[]): boolean =>
  stages.at(-1)?.status === 0 && stages.every(({ status, role }) => status === 0 || role === "looks");
