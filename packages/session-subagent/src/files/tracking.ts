// Gives each change in a folder to the calls that were running. An edit has an author. Any other change was only
// observed.

import { dirname, relative } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { lockKey, pathWithin, realPath } from "../host/paths.ts";
import type { Activity, FileChange, FileLog, FileVersion, Start } from "../store/format.ts";
import { roundOf } from "../store/reader.ts";
import { listFiles } from "../text/content.ts";
import { Journal } from "./journal.ts";
import { addChanges, isUnkept, OTHER_PI, ownFiles, pathsOf } from "./log.ts";
import { wasEditedByAnotherPi } from "./other-pis.ts";
import type { Sight } from "./sight.ts";
import { openSnapshots, type Snapshots } from "./snapshots.ts";
import { isChange, versionOf } from "./store.ts";

/** A worker's round, or a step of the trunk, as far as files are concerned. */
export interface Author {
  start: Pick<Start, "worker" | "round">;
  /** Names a step of the trunk, which is no round. */
  key?: string;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Author;
  cwd: string;
  activity: Activity;
  firstCallAt?: number;
  sight?: Sight;
}

/** The worker, its parent, and so on. */
export function lineage<T extends { parent?: T }>(worker: T): T[] {
  return [worker, ...(worker.parent ? lineage(worker.parent) : [])];
}

export interface Call {
  author: Author;
  /** The one file of an `edit` or `write`. Any other call is a command, and may change any file. */
  file?: string;
  before?: FileVersion;
}

export function logOf({ activity, firstCallAt }: Author): FileLog {
  activity.fileLog ??= { changes: [], since: firstCallAt };
  return activity.fileLog;
}

const authorsOf = (calls: Call[]): Author[] => [...new Set(calls.map(({ author }) => author))];

/**
 * The key under which an author's changes are stored: that of the trunk's step, or of the round that the trunk spawned.
 */
function pieceOf(author: Author): { key: string; since?: number } {
  const top = lineage(author).at(-1) ?? author;
  return { key: top.key ?? roundOf(top.start), since: top.firstCallAt };
}

/**
 * Makes a test for pi's own files, which may lie inside the project. An isolated clone is inside pi's folder, and its
 * files are not pi's.
 */
export function findPisOwn(cwd: string, sessionFile?: string): (file: string) => boolean {
  const agentDir = realPath(getAgentDir());
  const holdsProject = pathWithin(agentDir, realPath(cwd)) !== undefined;
  const sessions = sessionFile && realPath(dirname(sessionFile));
  return (file) =>
    (!holdsProject && file.startsWith(agentDir) && pathWithin(agentDir, file) !== undefined) ||
    (file.endsWith(".jsonl") && dirname(file) === sessions);
}

interface Surroundings {
  /** The user's own folder. Any other is an isolated worker's copy. */
  isHome?: boolean;
  sessionFile?: string;
  journal?: Journal;
  /** Tells the user at once, and only once. */
  warn?(text: string): void;
}

/**
 * Follows one folder. It scans the files as commands begin and end, and records each change for the calls that were
 * running.
 */
export class Timeline {
  /** The workers that have made a call here, and have not ended. */
  readonly authors = new Set<Author>();
  /**
   * Every change seen since the folder was last without workers, by absolute path. Only one that came about under a
   * single worker's commands is `isObserved` here.
   */
  readonly history: FileChange[] = [];
  private isIdle = true;
  private readonly calls = new Set<Call>();
  /** The edits that are running, each with a promise that another worker's edit of the same file waits for. */
  private readonly turns = new Map<Call, { ended: Promise<void>; end(): void }>();
  private readonly cwd: string;
  private readonly around: Surroundings;
  private queue: Promise<unknown> = Promise.resolve();
  private snapshots?: Snapshots;
  /** Why commands are no longer followed here. */
  private givenUp?: Error;
  private scannedAt = 0;
  private changedAt = 0;

  constructor(cwd: string, around: Surroundings = {}) {
    this.cwd = cwd;
    this.around = around;
  }

  async begin(call: Call): Promise<void> {
    this.authors.add(call.author);
    for (const author of lineage(call.author)) author.firstCallAt ??= Date.now();
    if (call.file) await this.awaitTurn(call, call.file);
    await this.step(call, async () => {
      if (!call.file || this.commands().length > 0) await this.scan(call.file ? undefined : call.author);
      if (call.file) call.before = versionOf(call.file);
      if (this.authors.has(call.author)) this.calls.add(call);
      else this.endTurn(call);
    });
  }

  async end(call: Call, hasFailed = false): Promise<void> {
    await this.step(call, async () => {
      if (this.commands().length > 0) await this.scan();
      const edit = call.file && { path: call.file, before: call.before, after: versionOf(call.file) };
      if (!this.calls.delete(call) || !edit || !isChange(edit)) return;
      // A failed edit may have written before it was stopped, or something else may have.
      if (hasFailed) this.credit(authorsOf([call, ...this.commands()]), [{ ...edit, isObserved: true }]);
      else this.credit([call.author], [edit]);
      for (const other of this.calls) if (other.file === call.file) other.before = edit.after;
    });
    this.endTurn(call);
  }

  /**
   * Runs `write` while no call begins or ends. The changes that it returns are recorded for `author` alone, if there is
   * one.
   */
  record<T extends { changes: FileChange[] }>(author: Author | undefined, write: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      if (this.commands().length > 0) await this.scan();
      const written = await write();
      for (const one of author ? lineage(author) : []) one.firstCallAt ??= Date.now();
      this.credit(author ? [author] : [], written.changes);
      if (this.commands().length > 0) await this.scan(undefined, written.changes);
      return written;
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  leave(author: Author): void {
    this.authors.delete(author);
    const own = [...this.calls].filter((call) => call.author === author);
    for (const call of own) this.calls.delete(call);
    for (const call of this.turns.keys()) if (call.author === author) this.endTurn(call);
    if (own.length > 0) this.noteCalls();
    if (this.authors.size > 0) return;
    this.history.length = 0;
    this.isIdle = true;
  }

  /** Brings `history` up to this moment. Resolves to whether it is whole. */
  async catchUp(): Promise<boolean> {
    this.queue = this.queue.then(() => (this.isIdle ? undefined : this.scan()));
    await this.queue;
    return this.isIdle || this.snapshots !== undefined;
  }

  /**
   * pi's queue already puts the writes to one file in order. This wait, as short as one edit, does the same for the
   * copies that we take before and after each, so that two workers' edits are never taken for one.
   */
  private async awaitTurn(call: Call, file: string): Promise<void> {
    const findRival = () =>
      [...this.turns].find(([other]) => other.author !== call.author && lockKey(other.file ?? "") === lockKey(file));
    for (let rival = findRival(); rival; rival = findRival()) await rival[1].ended;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.turns.set(call, { ended, end });
  }

  private endTurn(call: Call): void {
    this.turns.get(call)?.end();
    this.turns.delete(call);
  }

  /** One step at a time, so that the set of running calls is fixed between two scans. Never rejects. */
  private async step({ author }: Call, run: () => Promise<void>): Promise<void> {
    this.queue = this.queue
      .then(run)
      .catch((error: Error) => this.noteGap([author], error))
      .then(() => this.noteCalls());
    await this.queue;
  }

  private noteCalls(): void {
    const calls = [...this.calls].map(({ author, file, before }) => ({ ...pieceOf(author), file, before }));
    this.around.journal?.write({ calls });
  }

  private commands(): Call[] {
    return [...this.calls].filter(({ file }) => !file);
  }

  /**
   * Records what has changed for the running commands, except the `known` changes. `starting` is about to run a
   * command.
   */
  private async scan(starting?: Author, known: FileChange[] = []): Promise<void> {
    const suspects = authorsOf(this.commands());
    const [since, isFirst] = [this.scannedAt, !this.snapshots];
    this.scannedAt = Date.now();
    try {
      if (this.givenUp) throw this.givenUp;
      this.snapshots ??= await openSnapshots(this.cwd, findPisOwn(this.cwd, this.around.sessionFile));
      if (isFirst || this.isIdle) await this.snapshots.settle();
      else this.attributeChanges(await this.snapshots.scan(), suspects, known, since);
      this.isIdle = false;
      const baseline = this.snapshots.takeBaseline();
      this.around.journal?.write({ baseline, isFirst });
    } catch (error) {
      // Otherwise each command would wait for the whole time limit again.
      if ((error as Error).name === "TimeoutError") this.givenUp = new Error("this folder takes too long to list");
      this.noteGap([...suspects, ...(starting ? [starting] : [])], this.givenUp ?? (error as Error));
      this.snapshots = undefined;
      this.isIdle = false;
    }
  }

  private attributeChanges(changes: FileChange[], suspects: Author[], known: FileChange[], since: number): void {
    const edited = new Set(
      [...[...this.calls].flatMap(({ file }) => file ?? []), ...pathsOf(known)].map((file) => lockKey(file)),
    );
    const isUnexplained = ({ path }: FileChange): boolean => !edited.has(lockKey(path));
    for (const change of changes)
      this.history.push({ ...change, isObserved: suspects.length === 1 && isUnexplained(change) });
    if (this.snapshots?.hasArrivals) {
      // The files that a pull brought are not listed, so one entry stands for them.
      this.history.push({ path: this.snapshots.root, after: { mode: "", stamp: String(since) }, isObserved: true });
      for (const author of this.withParents(suspects)) logOf(author).hasArrivals = true;
    }
    if (suspects.length === 0) return;
    const observed = changes.filter(isUnexplained).map((change) => ({
      ...change,
      isObserved: true,
      alsoRunning: wasEditedByAnotherPi(change.path, since) ? [OTHER_PI] : undefined,
    }));
    this.credit(suspects, observed);
  }

  /** The authors and those who spawned them. What happens in an isolated copy is nothing to those outside it. */
  private withParents(authors: Author[]): Set<Author> {
    return new Set(authors.flatMap(lineage).filter(({ cwd }) => this.around.isHome || cwd === this.cwd));
  }

  /**
   * Adds the changes to the logs of `suspects`, whose calls were running, and of their parents. Each log names the
   * suspects outside its own family.
   */
  private credit(suspects: Author[], unstamped: FileChange[]): void {
    if (unstamped.length === 0) return;
    this.changedAt = Math.max(this.changedAt + 1, Date.now());
    const changes = unstamped.map((change) => ({ ...change, at: this.changedAt }));
    for (const author of this.authors) {
      const isOwn = suspects.length === 1 && suspects[0] === author;
      for (const change of changes) author.sight?.noteChange(change, isOwn && !change.alsoRunning);
    }
    for (const author of this.withParents(suspects)) {
      const others = suspects.flatMap((suspect) => (lineage(suspect).includes(author) ? [] : suspect.start.worker));
      const shared = changes.map((change) =>
        others.length > 0 ? { ...change, alsoRunning: [...others, ...(change.alsoRunning ?? [])] } : change,
      );
      if (!author.parent) this.around.journal?.write({ ...pieceOf(author), changes: shared });
      const [cwd, log] = [realPath(author.cwd), logOf(author)];
      log.changes = addChanges(
        log.changes,
        shared.map((change) => ({ ...change, path: relative(cwd, change.path) })),
      );
      author.activity.files = ownFiles(log.changes);
    }
    const lost = changes.filter((change) => isUnkept(change) && !change.isIgnored && change.before);
    if (lost.length > 0 && suspects.length > 0)
      this.around.warn?.(
        `/undo cannot restore ${listFiles(pathsOf(lost).map((file) => relative(realPath(this.cwd), file)))}: no copy could be kept.`,
      );
  }

  private noteGap(authors: Author[], { message }: Error): void {
    const reason = message.split("\n", 1)[0]?.slice(0, 200);
    for (const author of this.withParents(authors)) logOf(author).gap ??= reason;
    this.around.warn?.(`/undo cannot take back what commands change here: ${reason}`);
  }
}

/** One for a session and all its workers. */
export class Tracker {
  /** By working folder. */
  readonly timelines = new Map<string, Timeline>();
  /** That of the user's own folder. */
  readonly home: Timeline;
  private readonly journal?: Journal;

  /** Without `session`, nothing outlasts this pi. */
  constructor(cwd: string, session?: { id: string; file: string }, tell?: (text: string) => void) {
    const told = new Set<string>();
    const warn = (text: string): void => {
      if (!told.has(text)) tell?.(text);
      told.add(text);
    };
    this.journal =
      session &&
      new Journal(session.id, ({ message }) =>
        warn(`/undo will not work, since its store cannot be written: ${message}`),
      );
    this.home = new Timeline(cwd, { isHome: true, sessionFile: session?.file, journal: this.journal, warn });
    this.timelines.set(cwd, this.home);
  }

  timelineOf(cwd: string): Timeline {
    const timeline = this.timelines.get(cwd) ?? new Timeline(cwd);
    this.timelines.set(cwd, timeline);
    return timeline;
  }

  /** Call it when the round ends. */
  release(author: Author): void {
    for (const timeline of this.timelines.values()) timeline.leave(author);
  }

  /** The journal stays if someone is still at work, since their changes are then not in the session. */
  close(): void {
    if (this.home.authors.size === 0) this.journal?.remove();
  }
}
