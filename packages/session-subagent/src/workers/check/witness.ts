// Feeds a round's evidence with its commands and edits, and with what changes in its folder meanwhile.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { type Author, lineage, type Timeline } from "../../files/tracking.ts";
import { realPath } from "../../host/paths.ts";
import { SHELLS } from "../../host/tools.ts";
import type { Proof } from "../../store/format.ts";
import { Evidence } from "./evidence.ts";
import { type Runs, takeStages } from "./shell.ts";
import type { Stage } from "./stages.ts";

export class Witness {
  readonly evidence = new Evidence();
  private timeline?: Timeline;
  /** How many of the timeline's changes have been passed to the evidence. */
  private cursor = 0;

  /** From now on the round works in the folder of `timeline`. */
  follow(timeline: Timeline): void {
    if (timeline !== this.timeline) [this.timeline, this.cursor] = [timeline, timeline.history.length];
  }

  /** The changes before index `end` of the timeline's history that have not been passed to the evidence yet. */
  private take(end = this.timeline?.history.length ?? 0) {
    const changes = this.timeline?.history.slice(this.cursor, end) ?? [];
    this.cursor = Math.max(this.cursor, end);
    return changes;
  }

  /** `start` is the length that the history had as the command began. */
  noteCommand(command: string, cwd: string, stages: Stage[], start: number, isCheck = false): void {
    this.evidence.noteChanges(this.take(start));
    this.evidence.noteCommand(command, realPath(cwd), stages, this.take(), isCheck);
  }

  async sumUp(cwd: string): Promise<Proof> {
    if (this.evidence.dependsOnFiles) await this.catchUp();
    return this.evidence.sumUp(realPath(cwd));
  }

  async hasPassed(command: string): Promise<boolean> {
    if (this.evidence.hasPassed(command)) await this.catchUp();
    return this.evidence.hasPassed(command);
  }

  /** If it cannot be known what has changed, nothing counts as passed. */
  private async catchUp(): Promise<void> {
    if (!(await this.timeline?.catchUp())) this.evidence.forgetPasses();
    this.evidence.noteChanges(this.take());
  }
}

interface Witnessed extends Author {
  parent?: Witnessed;
  witness: Witness;
}

/** Register it after the hooks that follow files, so that a command's changes are known by the time it sees the result. */
export function watchCommands(pi: ExtensionAPI, round: Witnessed, timeline: Timeline, runs: Runs): void {
  round.witness.follow(timeline);
  const starts = new Map<string, number>();
  pi.on(
    "tool_call",
    ({ toolName, toolCallId }) => void (SHELLS.includes(toolName) && starts.set(toolCallId, timeline.history.length)),
  );
  pi.on("tool_result", (result) => {
    const start = starts.get(result.toolCallId);
    if (start === undefined) return;
    starts.delete(result.toolCallId);
    const stages = takeStages(runs, result, realPath(round.cwd));
    for (const { witness, cwd } of lineage(round))
      if (cwd === round.cwd) witness.noteCommand(String(result.input.command), cwd, stages, start);
  });
}
