// The hooks that lock a worker's files and keep its list of changed files true.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { isSpawnTool } from "../../branch/reader.ts";
import { FILE_TEXT } from "../../config/wording.ts";
import type { Crew, Worker } from "../crew.ts";
import { Locks } from "./locks.ts";
import { targetOf } from "./paths.ts";
import { type Call, logOf, Timeline } from "./timeline.ts";

/** They write nothing in the project, or only through calls that pass these hooks themselves. */
const HARMLESS = new Set([
  ...["read", "grep", "find", "ls", "git_read", "diff", "semble_search", "semble_find_related", "scratchpad", "task"],
  ...["get_skill_detail", "search_tools", "describe_tools", "execute_tool", "tool_search", "codemode"],
]);

interface CrewFiles {
  locks: Locks;
  /** By working folder. */
  timelines: Map<string, Timeline>;
}

const filesByCrew = new WeakMap<Crew, CrewFiles>();

function mayWrite(crew: Crew, { start, trunk }: Worker, tool: string): boolean {
  if (HARMLESS.has(tool) || isSpawnTool(tool)) return false;
  if (tool !== "bash" || start.kind !== "read") return true;
  return crew.settings(trunk).readOnly.value.every((mode) => mode === "prompt");
}

export function filesOf(crew: Crew, cwd: string): { locks: Locks; timeline: Timeline } {
  const files: CrewFiles = filesByCrew.get(crew) ?? { locks: new Locks(), timelines: new Map() };
  filesByCrew.set(crew, files);
  const { locks, timelines } = files;
  const timeline = timelines.get(cwd) ?? new Timeline();
  timelines.set(cwd, timeline);
  return { locks, timeline };
}

export function watchFiles(pi: ExtensionAPI, crew: Crew, worker: Worker): void {
  const { locks, timeline } = filesOf(crew, worker.cwd);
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
    if (call.file && isError && !changed) locks.withdraw(call.file, worker);
  }

  pi.on("tool_call", async ({ toolName, toolCallId, input }) => {
    if (!mayWrite(crew, worker, toolName)) return undefined;
    const path = (toolName === "edit" || toolName === "write") && "path" in input ? String(input.path) : undefined;
    const file = path && targetOf(path, worker.cwd);
    const holder = file && locks.claim(file, worker);
    if (holder) return { block: true, reason: FILE_TEXT.held(path, holder.start.worker) };
    const call = { worker, file };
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
    const log = logOf(worker);
    const notice = setTimeout(() => Object.assign(log, { gap: log.gap ?? FILE_TEXT.unfinished }), 5000);
    await Promise.all(settling);
    clearTimeout(notice);
    if (log.gap === FILE_TEXT.unfinished) log.gap = undefined;
  });
}

/** Call it when the worker ends. Its locks outlive each of its sessions. */
export function releaseFiles(crew: Crew, worker: Worker): void {
  const files = filesByCrew.get(crew);
  files?.locks.release(worker);
  files?.timelines.get(worker.cwd)?.leave(worker);
}

/** Call it when a worktree is removed. */
export function forgetFolder(crew: Crew, cwd: string): void {
  filesByCrew.get(crew)?.timelines.delete(cwd);
}
