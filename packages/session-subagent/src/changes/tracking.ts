// Which worker changed which file: the locks, and each change in a folder given to the calls that were running.

import { dirname, join, relative } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type ToolCallEvent,
} from "@mariozechner/pi-coding-agent";
import {
  type Activity,
  EDITS_ENTRY,
  type Edits,
  type FileChange,
  type FileLog,
  type FileVersion,
  FORMAT_VERSION,
  type Start,
} from "../branch/format.ts";
import { isSpawnTool } from "../branch/reader.ts";
import { lockKey, pathWithin, realPath, targetOf } from "../host/paths.ts";
import { EDITORS } from "../host/tools.ts";
import { findNeighbours, isLog, type Neighbours, names, OTHER_PI } from "./blame.ts";
import { findRoot } from "./git.ts";
import { type IsNoise, Snapshots } from "./snapshots.ts";
import { concernsUndo, hasSameContent, isChange, versionOf } from "./store.ts";
import { FILE_TEXT } from "./wording.ts";

/** A worker's round, as far as files are concerned. */
export interface Author {
  start: Pick<Start, "worker">;
  /** The worker that spawned it, if the trunk did not. */
  parent?: Author;
  cwd: string;
  activity: Activity;
  firstCallAt?: number;
}

/** The worker, its parent, and so on. */
export function lineage<T extends { parent?: T }>(worker: T): T[] {
  return [worker, ...(worker.parent ? lineage(worker.parent) : [])];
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
  const keepsMode = next.before?.mode === next.after?.mode && next.before?.permissions === next.after?.permissions;
  const after =
    keepsMode && first.after && next.after
      ? { ...next.after, mode: first.after.mode, permissions: first.after.permissions, folders: first.after.folders }
      : next.after;
  const before = first.before && { ...first.before, folders: next.before?.folders ?? first.before.folders };
  return { ...first, before, after };
}

/** Joins a file's changes into one, unless someone else changed it in between. `added` names each path once. */
function addChanges(earlier: FileChange[], added: FileChange[]): FileChange[] {
  const all = [...earlier];
  const latest = new Map(all.map((change, index) => [change.path, { change, index }]));
  for (const next of added) {
    const last = latest.get(next.path);
    const isCertain = !last?.change.alsoRunning && !next.alsoRunning;
    if (last && isCertain && hasSameContent(last.change.after, next.before)) all[last.index] = chain(last.change, next);
    else all.push(next);
  }
  return all.filter(isChange);
}

interface Call {
  author: Author;
  /** The one file of an `edit` or `write`. Any other call is a command, and may change any file. */
  file?: string;
  command?: string;
  before?: FileVersion;
}

function logOf({ activity, firstCallAt }: Author): FileLog {
  activity.fileLog ??= { changes: [], since: firstCallAt };
  return activity.fileLog;
}

/** What happens in a worktree is nothing to the workers outside it, until it is applied. */
const lineageHere = (author: Author): Author[] => lineage(author).filter(({ cwd }) => cwd === author.cwd);

const authorsOf = (calls: Call[]): Author[] => [...new Set(calls.map(({ author }) => author))];

export class Timeline {
  /** The workers that have made a call here, and have not ended. */
  readonly authors = new Set<Author>();
  private readonly calls = new Set<Call>();
  /** What `edit` and `write` have changed. None of it is a log. */
  private readonly written = new Set<string>();
  private readonly cwd: string;
  /** The trunk's. */
  private readonly sessionFile?: string;
  private queue: Promise<void> = Promise.resolve();
  private snapshots?: Snapshots;
  private lookedAt = 0;

  constructor(cwd: string, sessionFile?: string) {
    this.cwd = cwd;
    this.sessionFile = sessionFile;
  }

  begin(call: Call): Promise<void> {
    this.authors.add(call.author);
    for (const author of lineage(call.author)) author.firstCallAt ??= Date.now();
    return this.inTurn(call, async () => {
      if (!call.file || this.commands().length > 0) await this.look(call.file ? undefined : call.author);
      if (call.file) call.before = versionOf(call.file);
      if (this.authors.has(call.author)) this.calls.add(call);
    });
  }

  /** Resolves to whether the call's file, if it has one, changed. */
  async end(call: Call, hasFailed = false): Promise<boolean> {
    let changed = false;
    await this.inTurn(call, async () => {
      if (this.commands().length > 0) await this.look();
      if (!this.calls.delete(call) || !call.file) return;
      const change = { path: call.file, before: call.before, after: versionOf(call.file) };
      changed = isChange(change);
      this.written.add(call.file);
      // A failed edit may have written before it was stopped, or a command may have.
      if (changed) this.credit([call.author, ...(hasFailed ? authorsOf(this.commands()) : [])], [change]);
      for (const other of this.calls) if (other.file === call.file) other.before = change.after;
    });
    return changed;
  }

  /** Runs `write` between two calls' steps. The changes that it returns are `author`'s alone, or nobody's. */
  record<T extends { changes: FileChange[] }>(author: Author | undefined, write: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      if (this.commands().length > 0) await this.look();
      const written = await write();
      if (author) this.credit([author], written.changes);
      if (this.commands().length > 0) await this.look(undefined, written.changes);
      return written;
    });
    this.queue = turn.then(
      () => {},
      () => {},
    );
    return turn;
  }

  leave(author: Author): void {
    this.authors.delete(author);
    for (const call of this.calls) if (call.author === author) this.calls.delete(call);
  }

  /** One step at a time, so that the set of running calls is fixed between two looks. Never rejects. */
  private inTurn({ author }: Call, step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: Error) => this.noteGap([author], error.message));
    return this.queue;
  }

  private commands(): Call[] {
    return [...this.calls].filter(({ file }) => !file);
  }

  /** Gives what has changed to the running commands. `starting` is about to run one. */
  private async look(starting?: Author, known: FileChange[] = []): Promise<void> {
    const commands = this.commands();
    const concerned = [...authorsOf(commands), ...(starting ? [starting] : [])];
    const [since, isNew] = [this.lookedAt, !this.snapshots];
    this.lookedAt = Date.now();
    try {
      const root = this.snapshots?.root ?? (await findRoot(this.cwd));
      if (!root) {
        for (const author of concerned.flatMap(lineageHere)) logOf(author).hasUnfollowed = true;
        return;
      }
      this.snapshots ??= new Snapshots(root);
      const own = new Set(
        [...this.authors].flatMap(({ activity }) => activity.files.map((path) => join(realPath(this.cwd), path))),
      );
      const texts = commands.map(({ command }) => command);
      const isNoise: IsNoise = (change) =>
        this.isPisOwn(change.file) || (!own.has(change.file) && !this.written.has(change.file) && isLog(change, texts));
      if (isNew) this.noteGap(authorsOf(commands), FILE_TEXT.newRepository);
      if (isNew || commands.length === 0) return void (await this.snapshots.settle(isNoise));

      const edited = new Set(
        [...[...this.calls].flatMap(({ file }) => file ?? []), ...known.map(({ path }) => path)].map((file) =>
          lockKey(file),
        ),
      );
      const changes = (await this.snapshots.look({ isNoise })).filter(({ path }) => !edited.has(lockKey(path)));
      if (changes.length > 0) this.blame(commands, changes, await findNeighbours(this.sessionFile, root, since));
    } catch (error) {
      this.noteGap(concerned, (error as Error).message);
      this.snapshots = undefined;
    }
  }

  /** Sessions, and the agent's folder, may lie inside the project. An isolated worker's project lies inside that folder. */
  private isPisOwn(file: string): boolean {
    const agentDir = realPath(getAgentDir());
    const isAgents = pathWithin(agentDir, file) !== undefined && pathWithin(agentDir, realPath(this.cwd)) === undefined;
    return (
      isAgents ||
      (this.sessionFile !== undefined &&
        file.endsWith(".jsonl") &&
        dirname(file) === realPath(dirname(this.sessionFile)))
    );
  }

  /** A command that names a file is taken to have changed it. If none does, any of them may have. */
  private blame(commands: Call[], changes: FileChange[], neighbours: Neighbours): void {
    const groups = new Map<string, { suspects: Author[]; isAlone: boolean; changes: FileChange[] }>();
    for (const change of changes) {
      const naming = commands.filter(({ command }) => names(command, change.path));
      const isTheirs =
        neighbours.files.has(change.path) || neighbours.commands.some((command) => names(command, change.path));
      if (isTheirs && naming.length === 0) continue;
      const suspects = authorsOf(naming.length > 0 ? naming : commands);
      const isAlone = !isTheirs && (naming.length > 0 || neighbours.commands.length === 0);
      const key = `${isAlone} ${suspects.map(({ start }) => start.worker)}`;
      const group = groups.get(key) ?? { suspects, isAlone, changes: [] };
      group.changes.push(change);
      groups.set(key, group);
    }
    for (const { suspects, isAlone, changes } of groups.values())
      this.credit(suspects, changes, isAlone ? [] : [OTHER_PI]);
  }

  /** One of `suspects` or `strangers` made the changes. That is certain for a worker who is, or spawned, each of them. */
  private credit(suspects: Author[], changes: FileChange[], strangers: string[] = []): void {
    for (const author of new Set(suspects.flatMap(lineageHere))) {
      const others = [
        ...suspects.flatMap((suspect) => (lineage(suspect).includes(author) ? [] : suspect.start.worker)),
        ...strangers,
      ];
      const cwd = realPath(author.cwd);
      const own = changes.map((change) => ({
        ...change,
        path: relative(cwd, change.path),
        ...(others.length > 0 && { alsoRunning: others }),
      }));
      const log = logOf(author);
      log.changes = addChanges(log.changes, own);
      author.activity.files = [...new Set(log.changes.flatMap(({ path, alsoRunning }) => (alsoRunning ? [] : path)))];
    }
  }

  private noteGap(authors: Author[], reason: string): void {
    for (const author of authors.flatMap(lineageHere)) logOf(author).gap ??= reason.split("\n", 1)[0]?.slice(0, 200);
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
  private readonly sessionFile?: string;

  constructor(sessionFile?: string) {
    this.sessionFile = sessionFile;
  }

  timelineOf(cwd: string): Timeline {
    const timeline = this.timelines.get(cwd) ?? new Timeline(cwd, this.sessionFile);
    this.timelines.set(cwd, timeline);
    return timeline;
  }

  /** Call it when the round ends. Its locks outlive each of its sessions. */
  release(author: Author): void {
    this.locks.release(author);
    this.timelines.get(author.cwd)?.leave(author);
  }
}

async function callOf({ toolName, input }: ToolCallEvent, author: Author): Promise<Call | undefined> {
  if (HARMLESS.has(toolName) || isSpawnTool(toolName)) return undefined;
  const isEditor = EDITORS.includes(toolName) && "path" in input;
  const file = isEditor ? await targetOf(toolName, String(input.path), author.cwd) : undefined;
  return { author, file, command: "command" in input ? String(input.command) : undefined };
}

/** Stores what the trunk's own calls change, for /undo. It takes no locks. */
export function watchTrunkFiles(pi: ExtensionAPI, trackerFor: (ctx: ExtensionContext) => Tracker | undefined): void {
  const activity: Activity = { model: "", steps: 0, cost: 0, files: [], denied: [], notes: [] };
  const running = new Map<string, () => Promise<unknown>>();
  let author: Author | undefined;
  pi.on("tool_call", async (event, ctx) => {
    author ??= { start: { worker: "the main session" }, cwd: ctx.cwd, activity };
    const call = await callOf(event, author);
    const timeline = call && trackerFor(ctx)?.timelineOf(ctx.cwd);
    if (!call || !timeline) return;
    running.set(event.toolCallId, () => timeline.end(call));
    await timeline.begin(call);
  });
  async function settle({ toolCallId }: { toolCallId: string }): Promise<void> {
    const end = running.get(toolCallId);
    running.delete(toolCallId);
    await end?.();
  }
  pi.on("tool_result", settle);
  pi.on("tool_execution_end", settle);
  pi.on("turn_end", () => {
    const { fileLog } = activity;
    Object.assign(activity, { fileLog: undefined, files: [] });
    author = undefined;
    if (fileLog && concernsUndo(fileLog)) pi.appendEntry<Edits>(EDITS_ENTRY, { version: FORMAT_VERSION, fileLog });
  });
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

  pi.on("tool_call", async (event) => {
    const call = event.toolName === "bash" && isShellReadOnly ? undefined : await callOf(event, author);
    if (!call) return undefined;
    const holder = call.file && locks.claim(call.file, author);
    if (holder) return { block: true, reason: FILE_TEXT.held(String(Object(event.input).path), holder.start.worker) };
    running.set(event.toolCallId, call);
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
