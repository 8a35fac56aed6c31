// Turns what earlier releases stored in a session into today's shapes, as it is read. The file on disk never changes.
// Releases 0.1.0 and 0.2.0 both wrote format 1. The folders that they left are handled in
// files/isolation/old-worktrees.ts.

import {
  type Edits,
  type Failure,
  type FileLog,
  FORMAT_VERSION,
  type MaskBatch,
  type Outcome,
  REVERT_ENTRY,
  type Revert,
} from "./format.ts";

interface FileLogV1 extends FileLog {
  /** Commands ran outside a git repository, where 0.2.0 could not see what they changed. */
  hasUnfollowed?: boolean;
}

interface OutcomeV1 extends Outcome {
  fileLog?: FileLogV1;
  failedCommand?: { command: string; exit: string };
  failedEdit?: string;
  /** These verdicts were read from the output of test runners and compilers. */
  checks?: { kind: "test" | "build"; command: string; passed: boolean; summary: string }[];
}

interface EditsV1 extends Omit<Edits, "key"> {
  fileLog: FileLogV1;
}

/** The data of a `subagent-undo` entry: the user took back what a worker had changed in its first `rounds` rounds. */
interface UndoV1 {
  version: number;
  worker: string;
  rounds: number;
}

interface MaskBatchV1 extends Omit<MaskBatch, "responses"> {
  responses: Record<string, Omit<MaskBatch["responses"][string], "thinking"> & { thinking?: "dropped" | "text" }>;
}

function migrateFileLog({ hasUnfollowed, ...log }: FileLogV1): FileLog {
  if (!hasUnfollowed) return log;
  return { ...log, gap: log.gap ?? "what commands changed was not followed, as this is not a git repository" };
}

function migrateOutcome({ failedCommand, failedEdit, checks = [], fileLog, ...outcome }: OutcomeV1): Outcome {
  const failures: Failure[] = checks
    .filter(({ passed }) => !passed)
    .map(({ command, summary }) => ({ kind: "test", command, status: summary }));
  if (failedCommand) {
    const exit = failedCommand.exit.replace("exited with code ", "");
    failures.push({ kind: "last command", command: failedCommand.command, status: Number(exit) || exit });
  }
  if (failedEdit) failures.push({ kind: "edit", command: failedEdit });
  const passed = outcome.isUntested ? undefined : checks.findLast((run) => run.kind === "test" && run.passed)?.command;
  return { ...outcome, failures, passed, fileLog: fileLog && migrateFileLog(fileLog) };
}

/** A step of the trunk had no key, and undos named it by the id of its entry. */
function migrateEdits(edits: EditsV1, entryId: string): Edits {
  return { key: entryId, ...edits, fileLog: migrateFileLog(edits.fileLog) };
}

function migrateUndo({ version, worker, rounds }: UndoV1): Revert {
  const keys = Array.from({ length: rounds }, (_, index) => `${worker}#${index + 1}`);
  return { version, direction: "undo", keys, isOfWorker: true };
}

/** 0.1.0 could turn a response's thinking into plain text. Today masked thinking is always dropped. */
function migrateMaskBatch(batch: MaskBatchV1): MaskBatch {
  const responses: MaskBatch["responses"] = {};
  for (const [key, { thinking, ...rest }] of Object.entries(batch.responses))
    responses[key] = thinking ? { ...rest, thinking: "dropped" } : rest;
  return { ...batch, responses };
}

/** Tool results hold some of these too, and have no `customType`, so each shape is known by a field of its own. */
function fromFormat1(stored: object, entryId: string): object {
  if ("report" in stored) return migrateOutcome(stored as OutcomeV1);
  if ("fileLog" in stored) return migrateEdits(stored as EditsV1, entryId);
  if ("rounds" in stored) return migrateUndo(stored as UndoV1);
  if ("responses" in stored) return migrateMaskBatch(stored as MaskBatchV1);
  return stored;
}

/** `stored` in today's format. `entryId` is the id of the custom entry that holds it, if one does. */
export function migrate(stored: { version: number }, entryId = ""): { version: number } {
  return stored.version === 1 ? { ...fromFormat1(stored, entryId), version: FORMAT_VERSION } : stored;
}

/** The `customType` that an entry would have if it were written today. */
export const migrateType = (customType: string): string => (customType === "subagent-undo" ? REVERT_ENTRY : customType);
