// The order behind /review: a fresh reader gets the diff and the user's requests, and nothing of how the work was done.

import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import { diffOfSession, type Pending } from "../../files/session-diff.ts";
import { askGatesToRead, callThroughHooks } from "../../host/hooks.ts";
import { noticeIn, outcomeIn, roundOf, startIn } from "../../store/reader.ts";
import { textOf } from "../../text/content.ts";
import type { Pool } from "../pool/pool.ts";
import type { Order } from "./director.ts";

const INSTRUCTIONS = `You did not write these changes. Look for faults: wrong behaviour, a request that is not met, a case or a caller that was missed, a test that proves nothing. Read around a change where you need to.
Answer with numbered findings, the worst first. Each starts with path:line, and says what is wrong and when it shows. Leave out praise and matters of taste. If you find nothing, say so in a line.`;

/**
 * The work that the trunk may not have stored yet: its workers that run, those whose reports wait for it, and those that
 * have ended while it waits for others, since pi stores the results of one response together.
 */
export function pendingWork(pool: Pool, ctx: ExtensionContext): Pending[] {
  const entries = pool.entries(ctx);
  const path = ctx.sessionManager.getBranch();
  const last = path.findLastIndex((entry) => entry.type === "message" && entry.message.role === "assistant");
  const openStep = ctx.isIdle() ? [] : path.slice(last).map(({ id }) => id);
  const starts = entries.flatMap((entry) => startIn(entry) ?? []);
  const called = new Set(starts.filter(({ from = "" }) => openStep.includes(from)).map(roundOf));
  const ended = entries.flatMap((entry) => outcomeIn(entry) ?? []).filter((one) => called.has(roundOf(one)));
  const running = [...pool.running.values()].filter(({ parent, isolation }) => !parent && !isolation);
  return [
    ...ended,
    ...pool.undelivered,
    ...running.map(({ start, activity }) => ({ ...start, fileLog: activity.fileLog })),
  ].flatMap((round) => (round.fileLog ? { key: roundOf(round), fileLog: round.fileLog } : []));
}

/** A notice tells what the user sent straight to a worker, or undid. */
function usersWordsIn(entry: SessionEntry): string[] {
  if (entry.type === "message") return entry.message.role === "user" ? [textOf(entry.message.content)] : [];
  return entry.type === "custom_message" && noticeIn(entry) ? [textOf(entry.content)] : [];
}

/** Undefined if nothing has changed. The diff passes the user's gates and hooks, as it would if a tool had sent it. */
export async function orderReview(pool: Pool, ctx: ExtensionContext, focus: string): Promise<Order | undefined> {
  const mayShow = async (path: string): Promise<boolean> =>
    !(await askGatesToRead([path], { toolCallId: "review" }, ctx));
  const diff = await diffOfSession(ctx, { entries: pool.entries(ctx), pending: pendingWork(pool, ctx), mayShow });
  if (!diff) return undefined;
  const execute = async () => ({ content: [{ type: "text" as const, text: diff }], details: undefined });
  const { content } = await callThroughHooks(ctx, { name: "diff", execute }, {}, {});

  const stored = ctx.sessionManager.getBranch().flatMap(usersWordsIn);
  const requests = [...stored, ...pool.untold].map((text) => `<user>\n${text}\n</user>`);
  return {
    kind: "read",
    text: `Review this session's changes.${focus ? ` Focus: ${focus}` : ""}`,
    args: { mode: "fresh", tier: "high" },
    attachment: [INSTRUCTIONS, "# The user's requests", ...requests, "# The changes", textOf(content)].join("\n\n"),
  };
}
