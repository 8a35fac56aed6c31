// Gives each change in one working folder to the calls that were running when it happened.
import { relative } from "node:path";
import type { FileChange, FileLog, FileVersion } from "../../branch/format.ts";
import { FILE_TEXT } from "../../config/wording.ts";
import { lineage, type Worker } from "../crew.ts";
import { addChanges, isChange } from "./log.ts";
import { lockKey, realPath } from "./paths.ts";
import { findRepository, type Repository, Snapshots } from "./snapshots.ts";
import { versionOf } from "./version.ts";

export interface Call {
  worker: Worker;
  /** The one file of an `edit` or `write`. Any other call is a command, and may change any file. */
  file?: string;
  before?: FileVersion;
}

export function logOf({ activity }: Worker): FileLog {
  activity.fileLog ??= { changes: [] };
  return activity.fileLog;
}

/** What happens in a worktree is nothing to the workers outside it, until it is applied. */
const lineageHere = (worker: Worker): Worker[] => lineage(worker).filter(({ cwd }) => cwd === worker.cwd);

export class Timeline {
  /** The workers that have made a call here, and have not ended. */
  readonly workers = new Set<Worker>();
  private readonly calls = new Set<Call>();
  private queue: Promise<void> = Promise.resolve();
  private repository?: Repository;
  private snapshots?: Snapshots;

  begin(call: Call): Promise<void> {
    this.workers.add(call.worker);
    return this.inTurn(call, async () => {
      if (!call.file || this.commanders().length > 0) await this.look(call);
      // Without git, an edit is still known by its path.
      else this.repository ??= await findRepository(call.worker.cwd).catch(() => undefined);
      if (call.file) call.before = await versionOf(call.file, this.repository?.root);
      if (this.workers.has(call.worker)) this.calls.add(call);
    });
  }

  /** Resolves to whether the call's file, if it has one, changed. */
  async end(call: Call, hasFailed = false): Promise<boolean> {
    let changed = false;
    await this.inTurn(call, async () => {
      if (this.commanders().length > 0) await this.look(call);
      if (!this.calls.delete(call) || !call.file) return;
      const change = { path: call.file, before: call.before, after: await versionOf(call.file, this.repository?.root) };
      changed = isChange(change);
      // A failed edit may have written before it was stopped, or a command may have.
      if (changed) this.credit([call.worker, ...(hasFailed ? this.commanders() : [])], [change]);
      for (const other of this.calls) if (other.file === call.file) other.before = change.after;
    });
    return changed;
  }

  /** Runs `write` between two calls' steps, and gives the changes that it returns to `worker` alone. */
  record(worker: Worker, write: () => Promise<FileChange[]>): Promise<void> {
    const turn = this.queue.then(async () => {
      if (this.commanders().length > 0) await this.look({ worker });
      const changes = await write();
      this.credit([worker], changes);
      if (this.commanders().length > 0) await this.look({ worker }, changes);
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  leave(worker: Worker): void {
    this.workers.delete(worker);
    for (const call of this.calls) if (call.worker === worker) this.calls.delete(call);
    if (this.workers.size === 0) this.queue = this.queue.then(() => this.forget()).catch(() => {});
  }

  /** One step at a time, so that the set of running calls is fixed between two looks. Never rejects. */
  private inTurn({ worker }: Call, step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: Error) => this.noteGap([worker], error.message));
    return this.queue;
  }

  private commanders(): Worker[] {
    return [...new Set([...this.calls].flatMap(({ worker, file }) => (file ? [] : worker)))];
  }

  private async look(cause: Call, known: FileChange[] = []): Promise<void> {
    const commanders = this.commanders();
    try {
      this.repository ??= await findRepository(cause.worker.cwd);
      if (!this.repository) return;
      this.snapshots ??= new Snapshots(this.repository);
      const changes = await this.snapshots.look();
      if (!changes) return this.noteGap(commanders, FILE_TEXT.newRepository);
      const edited = new Set([...this.calls].flatMap(({ file }) => (file ? lockKey(file) : [])));
      for (const { path } of known) edited.add(lockKey(path));
      const unclaimed = changes.filter(({ path }) => !edited.has(lockKey(path)));
      if (unclaimed.length > 0) this.credit(commanders, unclaimed);
    } catch (error) {
      this.noteGap(cause.file ? commanders : [...commanders, cause.worker], (error as Error).message);
      this.forget();
    }
  }

  /** One of `suspects` made the changes. That is certain for a worker who is, or spawned, each of them. */
  private credit(suspects: Worker[], changes: FileChange[]): void {
    for (const worker of new Set(suspects.flatMap(lineageHere))) {
      const others = suspects.filter((suspect) => !lineage(suspect).includes(worker));
      const doubt = others.length > 0 && { alsoRunning: others.map(({ start }) => start.worker) };
      const cwd = realPath(worker.cwd);
      const own = changes.map((change) => ({ ...change, path: relative(cwd, change.path), ...doubt }));
      const log = logOf(worker);
      log.changes = addChanges(log.changes, own);
      worker.activity.files = [...new Set(log.changes.map(({ path }) => path))];
    }
  }

  private noteGap(workers: Worker[], reason: string): void {
    for (const worker of workers.flatMap(lineageHere)) logOf(worker).gap ??= reason.split("\n", 1)[0]?.slice(0, 200);
  }

  private forget(): void {
    const { snapshots } = this;
    [this.snapshots, this.repository] = [undefined, undefined];
    snapshots?.dispose();
  }
}
