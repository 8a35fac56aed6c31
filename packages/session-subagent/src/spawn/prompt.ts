// The message that opens a round: what the worker has missed, the terms of this round, and its task.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Start } from "../branch/format.ts";
import { handedOffBy, undoneRounds } from "../branch/reader.ts";
import { BRIEF_TEXT, ISOLATION_TEXT, ROLE_TEXT, ROUND_TEXT, WORKERS_TEXT } from "../config/wording.ts";
import { textOf } from "../history/content.ts";
import { findRequest } from "../history/request.ts";
import { estimateTokens } from "../history/tokens.ts";
import type { Prompt } from "../host/session.ts";
import { boundQuotes } from "../worker/bound.ts";
import { writeBriefing } from "../worker/briefing.ts";
import { type Bounds, retell } from "../worker/inherit.ts";
import type { SpawnCall } from "./call.ts";
import type { Resumed } from "./resume.ts";

function messagesIn(entry: SessionEntry): AgentMessage[] {
  if (entry.type === "custom_message") return [{ ...entry, role: "custom", timestamp: 0 }];
  if (entry.type === "branch_summary") return [{ ...entry, role: "branchSummary", timestamp: 0 }];
  return entry.type === "message" ? [entry.message] : [];
}

/** What the user, the trunk and other workers have said and done since the worker's last task. */
function catchUp(
  { start, lastTaskAt }: Resumed,
  { args, ctx }: SpawnCall,
  entries: SessionEntry[],
  bounds: Bounds,
): Prompt {
  // An entry has the time at which it was stored. A follow-up's message has the earlier one at which it was typed.
  const since =
    start.mode === "fresh" ? [] : ctx.sessionManager.getBranch().filter(({ timestamp }) => timestamp > lastTaskAt);
  const isOwn = (message: AgentMessage): boolean => handedOffBy(message)?.join() === start.worker;
  // Its own answer still ends an exchange.
  const history = since.flatMap(messagesIn).map((message) => (isOwn(message) ? { ...message, content: [] } : message));
  const blocks = retell(history, args.task, bounds);
  const parts = [
    undoneRounds(entries).get(start.worker) === (start.round ?? 1) && WORKERS_TEXT.yoursUndone,
    blocks.length > 0 && `${BRIEF_TEXT.since}\n${textOf(blocks)}`,
    writeBriefing(args.task, since, entries, start.worker),
  ];
  return { text: parts.filter(Boolean).join("\n\n"), images: blocks.filter((block) => block.type === "image") };
}

/** `before` is the worker's last round. */
function termsOf(start: Start, before: Start | undefined, cwd: string): string {
  const terms = [
    before?.isGuest && !start.isGuest && !start.worktree && ISOLATION_TEXT.movedOut(cwd),
    start.kind === "read" && start.isShared && ROUND_TEXT.readOnly,
    start.kind !== "read" && before?.kind === "read" && ROUND_TEXT.mayWrite,
    start.final ? ROUND_TEXT.forUser : before?.final && ROUND_TEXT.forTrunk,
  ];
  return terms.filter(Boolean).join(" ");
}

/** Only the worker's window cuts a task. */
function fitTask(text: string, { room, save, onCut }: Bounds): string {
  if (estimateTokens(text) <= room) return text;
  onCut?.();
  return boundQuotes([{ source: "user", text, images: [] }], room, save)[0]?.text ?? BRIEF_TEXT.cut(save(text));
}

export interface Opening {
  start: Start;
  resumed?: Resumed;
  /** Of the session that spawns: its history, and all its entries. */
  history: AgentMessage[];
  entries: SessionEntry[];
  bounds: Bounds;
}

export function writePrompt(call: SpawnCall, { start, resumed, history, entries, bounds }: Opening): Prompt {
  const request = findRequest(history);
  const task = fitTask(start.task, bounds);
  const news = resumed && catchUp(resumed, call, entries, { ...bounds, room: bounds.room - estimateTokens(task) });
  const parts = [
    news?.text,
    termsOf(start, resumed?.start, call.ctx.cwd),
    ROLE_TEXT.before(BRIEF_TEXT.task(start.worker, task), resumed ? undefined : start.role),
  ];
  return {
    text: parts.filter(Boolean).join("\n\n"),
    images: [...(news?.images ?? []), ...(request?.text === start.task ? request.images : [])],
  };
}
