// Which worker changed which file: the locks, and each change in a folder given to the calls that were running.

import { relative } from "node:path";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Activity, FileChange, FileLog, FileVersion, Start } from "../branch/format.ts";
import { isSpawnTool } from "../branch/reader.ts";
import { lockKey, realPath, targetOf } from "./paths.ts";
import { findRepository, hasSameContent, isChange, type Repository, Snapshots, versionOf } from "./store.ts";
import { FILE_TEXT } from "./wording.ts";

/** A worker's round, as far as files are concerned. */
export interface Author {
  start: Start;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Author;
  cwd: string;
  activity: Activity;
}

/** The worker, its parent, and so on. */
export function lineage(author: Author): Author[] {
  return [author, ...(author.parent ? lineage(author.parent) : [])];
}

/** Who holds which file. Each edit is one claim, so a failed edit gives up only its own. */
export class Locks {
  private readonly claims = new Map<string, Author[]>();

  /** Claims `file`, or returns the worker that holds it. A worker may edit what its parent holds. */
  claim(file: string, author: Author): Author | undefined {
    const holders = this.claims.get(lockKey(file)) ?? [];
    const rival = holders.find((holder) => !lineage(author).includes(holder));
    if (!rival) this.claims.set(lockKey(file), [...holders, author]);
    return rival;
  }

  withdraw(file: string, author: Author): void {
    const holders = this.claims.get(lockKey(file)) ?? [];
    if (holders.includes(author)) holders.splice(holders.indexOf(author), 1);
  }

  release(author: Author): void {
    for (const [key, holders] of this.claims) {
      const others = holders.filter((holder) => holder !== author);
      if (others.length > 0) this.claims.set(key, others);
      else this.claims.delete(key);
    }
  }
}

function chain(first: FileChange, next: FileChange): FileChange {
  // A mode that `next` left alone may have been set by someone else in between.
  const keepsMode = first.after && next.after && next.before?.mode === next.after.mode;
  const after = keepsMode ? { ...next.after, mode: first.after?.mode ?? "" } : next.after;
  const alsoRunning = [...new Set([...(first.alsoRunning ?? []), ...(next.alsoRunning ?? [])])];
  return { ...first, after, ...(alsoRunning.length > 0 && { alsoRunning }) };
}

/** Joins a file's changes into one, unless someone else changed it in between. `added` names each path once. */
function addChanges(earlier: FileChange[], added: FileChange[]): FileChange[] {
  const all = [...earlier];
  const latest = new Map(all.map((change, index) => [change.path, { change, index }]));
  for (const next of added) {
    const last = latest.get(next.path);
    if (last && hasSameContent(last.change.after, next.before)) all[last.index] = chain(last.change, next);
    else all.push(next);
  }
  return all.filter(isChange);
}

interface Call {
  author: Author;
  /** The one file of an `edit` or `write`. Any other call is a command, and may change any file. */
  file?: string;
  before?: FileVersion;
}

function logOf({ activity }: Author): FileLog {
  activity.fileLog ??= { changes: [] };
  return activity.fileLog;
}

/** What happens in a worktree is nothing to the workers outside it, until it is applied. */
const lineageHere = (author: Author): Author[] => lineage(author).filter(({ cwd }) => cwd === author.cwd);

export class Timeline {
  /** The workers that have made a call here, and have not ended. */
  readonly authors = new Set<Author>();
  private readonly calls = new Set<Call>();
  private queue: Promise<void> = Promise.resolve();
  private repository?: Repository;
  private snapshots?: Snapshots;

  begin(call: Call): Promise<void> {
    this.authors.add(call.author);
    return this.inTurn(call, async () => {
      if (!call.file || this.commandRunners().length > 0) await this.look(call);
      // Without git, an edit is still known by its path.
      else this.repository ??= await findRepository(call.author.cwd).catch(() => undefined);
      if (call.file) call.before = await versionOf(call.file, this.repository?.root);
      if (this.authors.has(call.author)) this.calls.add(call);
    });
  }

  /** Resolves to whether the call's file, if it has one, changed. */
  async end(call: Call, hasFailed = false): Promise<boolean> {
    let changed = false;
    await this.inTurn(call, async () => {
      if (this.commandRunners().length > 0) await this.look(call);
      if (!this.calls.delete(call) || !call.file) return;
      const change = { path: call.file, before: call.before, after: await versionOf(call.file, this.repository?.root) };
      changed = isChange(change);
      // A failed edit may have written before it was stopped, or a command may have.
      if (changed) this.credit([call.author, ...(hasFailed ? this.commandRunners() : [])], [change]);
      for (const other of this.calls) if (other.file === call.file) other.before = change.after;
    });
    return changed;
  }

  /** Runs `write` between two calls' steps, and gives the changes that it returns to `worker` alone. */
  record(author: Author, write: () => Promise<FileChange[]>): Promise<void> {
    const turn = this.queue.then(async () => {
      if (this.commandRunners().length > 0) await this.look({ author });
      const changes = await write();
      this.credit([author], changes);
      if (this.commandRunners().length > 0) await this.look({ author }, changes);
    });
    this.queue = turn.catch(() => {});
    return turn;
  }

  leave(author: Author): void {
    this.authors.delete(author);
    for (const call of this.calls) if (call.author === author) this.calls.delete(call);
    if (this.authors.size === 0) this.queue = this.queue.then(() => this.forget()).catch(() => {});
  }

  /** One step at a time, so that the set of running calls is fixed between two looks. Never rejects. */
  private inTurn({ author }: Call, step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: Error) => this.noteGap([author], error.message));
    return this.queue;
  }

  private commandRunners(): Author[] {
    return [...new Set([...this.calls].flatMap(({ author, file }) => (file ? [] : author)))];
  }

  private async look(cause: Call, known: FileChange[] = []): Promise<void> {
    const commandRunners = this.commandRunners();
    try {
      this.repository ??= await findRepository(cause.author.cwd);
      if (!this.repository) return;
      this.snapshots ??= new Snapshots(this.repository);
      const changes = await this.snapshots.look();
      if (!changes) return this.noteGap(commandRunners, FILE_TEXT.newRepository);
      const edited = new Set([...this.calls].flatMap(({ file }) => (file ? lockKey(file) : [])));
      for (const { path } of known) edited.add(lockKey(path));
      const unclaimed = changes.filter(({ path }) => !edited.has(lockKey(path)));
      if (unclaimed.length > 0) this.credit(commandRunners, unclaimed);
    } catch (error) {
      this.noteGap(cause.file ? commandRunners : [...commandRunners, cause.author], (error as Error).message);
      this.forget();
    }
  }

  /** One of `suspects` made the changes. That is certain for a worker who is, or spawned, each of them. */
  private credit(suspects: Author[], changes: FileChange[]): void {
    for (const author of new Set(suspects.flatMap(lineageHere))) {
      const others = suspects.filter((suspect) => !lineage(suspect).includes(author));
      const doubt = others.length > 0 && { alsoRunning: others.map(({ start }) => start.worker) };
      const cwd = realPath(author.cwd);
      const own = changes.map((change) => ({ ...change, path: relative(cwd, change.path), ...doubt }));
      const log = logOf(author);
      log.changes = addChanges(log.changes, own);
      author.activity.files = [...new Set(log.changes.map(({ path }) => path))];
    }
  }

  private noteGap(authors: Author[], reason: string): void {
    for (const author of authors.flatMap(lineageHere)) logOf(author).gap ??= reason.split("\n", 1)[0]?.slice(0, 200);
  }

  private forget(): void {
    const { snapshots } = this;
    [this.snapshots, this.repository] = [undefined, undefined];
    snapshots?.dispose();
  }
}

/** They write nothing in the project, or only through calls that pass these hooks themselves. */
const HARMLESS = new Set([
  ...["read", "grep", "find", "ls", "git_read", "diff", "semble_search", "semble_find_related", "scratchpad", "task"],
  ...["get_skill_detail", "search_tools", "describe_tools", "execute_tool", "tool_search", "codemode"],
]);

/** One for a session and all its workers. */
export class Tracker {
  readonly locks = new Locks();
  /** By working folder. */
  readonly timelines = new Map<string, Timeline>();

  timelineOf(cwd: string): Timeline {
    const timeline = this.timelines.get(cwd) ?? new Timeline();
    this.timelines.set(cwd, timeline);
    return timeline;
  }

  /** Call it when the round ends. Its locks outlive each of its sessions. */
  release(author: Author): void {
    this.locks.release(author);
    this.timelines.get(author.cwd)?.leave(author);
  }
}

export function watchFiles(pi: ExtensionAPI, tracker: Tracker, author: Author, isShellReadOnly: boolean): void {
  const [locks, timeline] = [tracker.locks, tracker.timelineOf(author.cwd)];
  const running = new Map<string, Call>();
  const settling = new Set<Promise<unknown>>();

  async function settle({ toolCallId, isError }: { toolCallId: string; isError: boolean }): Promise<void> {
    const call = running.get(toolCallId);
    if (!call) return;
    running.delete(toolCallId);
    const ending = timeline.end(call, isError);
    settling.add(ending);
    const changed = await ending;
    settling.delete(ending);
    if (call.file && isError && !changed) locks.withdraw(call.file, author);
  }

  pi.on("tool_call", async ({ toolName, toolCallId, input }) => {
    if (HARMLESS.has(toolName) || isSpawnTool(toolName) || (toolName === "bash" && isShellReadOnly)) return undefined;
    const path = (toolName === "edit" || toolName === "write") && "path" in input ? String(input.path) : undefined;
    const file = path && targetOf(path, author.cwd);
    const holder = file && locks.claim(file, author);
    if (holder) return { block: true, reason: FILE_TEXT.held(path, holder.start.worker) };
    const call = { author, file };
    running.set(toolCallId, call);
    await timeline.begin(call);
    return undefined;
  });
  pi.on("tool_result", settle);
  // A call that a later hook blocks has no `tool_result`.
  pi.on("tool_execution_end", settle);
  pi.on("session_shutdown", async () => {
    for (const toolCallId of running.keys()) void settle({ toolCallId, isError: true });
    if (settling.size === 0) return;
    // The report does not wait for ever, so it says this until git is done.
    const log = logOf(author);
    const notice = setTimeout(() => Object.assign(log, { gap: log.gap ?? FILE_TEXT.unfinished }), 5000);
    await Promise.all(settling);
    clearTimeout(notice);
    if (log.gap === FILE_TEXT.unfinished) log.gap = undefined;
  });
}
