// What the user can do to one worker. Each gives a line for the user, or throws the reason why not.

import { resolve } from "node:path";
import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import { ENTRY, FORMAT_VERSION, type Undo } from "../branch/format.ts";
import { findTranscript, roundsIn } from "../branch/transcript.ts";
import { forkWorkspace } from "../branch/writer.ts";
import { BY_THE_USER, WORKERS_TEXT } from "../config/wording.ts";
import { type ModelChoice, PLACEMENT, type Placement } from "../contract.ts";
import { textOf } from "../history/content.ts";
import { lockKey, realPath } from "../worker/files/paths.ts";
import { listFiles } from "../worker/report.ts";
import type { Desk, Row } from "./workers-list.ts";

const THINKING_SUFFIX = /:(off|minimal|low|medium|high|xhigh|max)$/i;

async function stop({ crew }: Desk, { worker }: Row): Promise<string> {
  const running = crew.running.get(worker);
  if (!running) throw new Error("it is not running");
  running.stop(BY_THE_USER);
  return `Stopped ${worker}.`;
}

/** No tool call brings a placement here, so the worker gets the tree and the model that it had. */
function placeAsBefore({ crew, ctx }: Desk, { worker, model: name }: Row): Placement {
  const { rounds } = findTranscript(worker, [ctx.sessionManager, crew.ownTree]);
  const reply = rounds
    .flatMap(({ entries }) => entries.flatMap((entry) => (entry.type === "message" ? entry.message : [])))
    .findLast((message) => message.role === "assistant");
  const last = name || (reply && `${reply.provider}/${reply.model}`);
  const model = ctx.modelRegistry.getAll().find(({ provider, id }) => `${provider}/${id}` === last);
  const routed = Object.values(crew.settings(ctx).routing).flatMap(({ value }) => value);
  const level = THINKING_SUFFIX.exec(routed.find((entry) => entry.replace(THINKING_SUFFIX, "") === last) ?? "")?.[1];
  const own: ModelChoice[] = model ? [{ model, thinkingLevel: level?.toLowerCase() as ThinkingLevel | undefined }] : [];
  const models = ctx.model && ctx.model.id !== model?.id ? [...own, { model: ctx.model }] : own;
  const isApart = roundsIn(crew.ownTree.getEntries(), worker).length > 0;
  return {
    models,
    route: () => models,
    workspace: isApart ? { tree: crew.ownTree, forkId: null } : forkWorkspace(ctx),
  };
}

async function send(desk: Desk, row: Row, text: string): Promise<string> {
  const { crew, ctx, tell } = desk;
  const { worker, kind } = row;
  if (!text.trim()) throw new Error("the message is empty");
  const { spawnWorker } = await import("../spawn/spawn.ts");
  const running = crew.running.get(worker);
  if (running) {
    running.inbox.send(text);
    tell(ctx, WORKERS_TEXT.messaged(worker, text));
    return `${worker} will read it before its next step.`;
  }
  // `pi -p` would end before a report came from the background.
  const args = { task: text, resume: worker, background: ctx.hasUI, [PLACEMENT]: placeAsBefore(desk, row) };
  const { content, details } = await spawnWorker(crew, { kind, args, ctx });
  const result = textOf(content);
  tell(
    ctx,
    `${WORKERS_TEXT.messaged(worker, text)}\n${result}`,
    "background" in details ? details.background : undefined,
  );
  return ctx.hasUI ? `${worker} goes on, in the background.` : result;
}

async function undo({ crew, ctx, tell }: Desk, { worker, kind, outcomes, undone }: Row): Promise<string> {
  if (crew.running.has(worker)) throw new Error("it is still running");
  const rounds = outcomes.slice(undone);
  if (kind !== "read" && rounds.includes(undefined)) throw new Error("this session has no record of all its changes");
  const gap = rounds.find((round) => round?.fileLog?.gap)?.fileLog?.gap;
  if (gap) throw new Error(`its list of changes may be incomplete: ${gap}`);
  const changes = rounds.flatMap((round) => round?.fileLog?.changes ?? []);
  if (changes.length === 0) throw new Error(undone > 0 ? "it is already undone" : "no change of its was recorded");
  function holderOf(file: string): string | undefined {
    return [...crew.running.values()].find(({ cwd, activity }) => {
      const folder = realPath(cwd);
      return activity.files.some((path) => lockKey(resolve(folder, path)) === lockKey(file));
    })?.start.worker;
  }
  const { undoChanges } = await import("../worker/files/undo.ts");
  await undoChanges(ctx.cwd, changes, holderOf);
  crew.pi.appendEntry<Undo>(ENTRY.undo, { version: FORMAT_VERSION, worker, rounds: outcomes.length });
  const files = listFiles(changes.map(({ path }) => path));
  tell(ctx, WORKERS_TEXT.undone(worker, files));
  return `Undid ${worker}: ${files}`;
}

async function jump({ crew, ctx }: Desk, { worker }: Row): Promise<string> {
  const tip = roundsIn(ctx.sessionManager.getEntries(), worker).at(-1)?.entries.at(-1);
  if (!tip) throw new Error("its branch is not in this session's tree");
  // Moving would stop them, or bring their reports to the wrong branch.
  if (!ctx.isIdle() || crew.running.size > 0) throw new Error("the trunk or a worker is still running");
  const { cancelled } = await ctx.navigateTree(tip.id, { summarize: false });
  if (cancelled) throw new Error("another extension cancelled the move");
  return `You are on ${worker}'s branch. /tree leads back.`;
}

const ACTIONS = { stop, send, undo, jump };
const PHRASES = { stop: "stop", send: "message", undo: "undo", jump: "jump to" };
export type Verb = keyof typeof ACTIONS;

/** Never rejects. */
export async function act(desk: Desk, verb: Verb, row: Row, text = ""): Promise<{ line: string; failed?: boolean }> {
  try {
    return { line: await ACTIONS[verb](desk, row, text) };
  } catch (error) {
    return { line: `Cannot ${PHRASES[verb]} ${row.worker}: ${(error as Error).message}`, failed: true };
  }
}
